// Importing this module defines navigator.ml and WebNN's interfaces.

import { install } from "./install.js";

export default install();
