// The page is driven by `webnn-spec compare`, or else has a published suite beside it.
import { serve } from "./driven.js";
import { offer } from "./visitor.js";

/** @param {string} text */
function say(text) {
  /** @type {HTMLElement} */ (document.getElementById("status")).textContent = text;
}

async function implementation() {
  const hints = await /** @type {any} */ (navigator).userAgentData?.getHighEntropyValues(["fullVersionList"]);
  /** @type {{brand: string, version: string}[]} */
  const brands = hints?.fullVersionList ?? [];
  const named = brands.find(({ brand }) => /^(Google|Microsoft|Opera|Brave)/.test(brand));
  const found = named ?? brands.find(({ brand }) => brand === "Chromium");
  return found ? `${found.brand} ${found.version}` : navigator.userAgent;
}

const settings = await (await fetch("settings.json")).json();
if (settings.files) offer(settings, await implementation(), say);
else serve(settings, await implementation(), say).catch((error) => say(`Stopped: ${error.message}`));
