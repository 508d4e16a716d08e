import type { Reference } from "./install.js";

declare const reference: Reference;
export default reference;
