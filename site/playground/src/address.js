// Keeps the user's work in the browser's history, so that reload, Back and Forward lose nothing.
// An entry's state has the work as it was, and its address has it as a link for others.
import { batch, effect } from "@preact/signals";

const PARKED = "webnn-spec playground";
const PAUSE = 300; // browsers refuse a page that writes its history much more often

/**
 * @typedef {object} Keeper
 * @property {import("@preact/signals").ReadonlySignal<object>} work
 * @property {() => Promise<string>} link gives the address of the work as it is now
 * @property {(work: object) => void} restore
 * @property {(fragment: string) => Promise<boolean>} follow says whether it has followed all of the link
 */

/** @type {Keeper} */
let keeper;
/** @type {object | null} */
let saved = null;
let startsEntry = false;
let isArriving = false;
let isPaused = false;

/**
 * Reads the work from the history, and from then on keeps the two alike.
 * @param {Keeper} given
 */
export async function keepInHistory(given) {
  keeper = given;
  await arrive(takeParked() ?? history.state);
  addEventListener("popstate", () => arrive(history.state));
  addEventListener("beforeunload", save);
  addEventListener("pagehide", park);
  effect(() => {
    if (keeper.work.value !== saved) saveSoon();
  });
}

/**
 * Makes a change that Back undoes.
 * @param {() => void} change
 * @param {boolean} goesOn whether it only carries the last such change further, so that Back undoes both
 */
export function visit(change, goesOn = false) {
  save();
  startsEntry ||= !goesOn;
  batch(change);
  save();
}

/** A reload may take the entry as it was before the last save, so the session's storage carries the work. */
function park() {
  try {
    if (!startsEntry) sessionStorage.setItem(PARKED, JSON.stringify(keeper.work.peek()));
  } catch {
    // Without storage, or room in it, there is still the entry.
  }
}

function takeParked() {
  try {
    const parked = sessionStorage.getItem(PARKED);
    sessionStorage.removeItem(PARKED);
    const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
    return parked && load.type === "reload" ? JSON.parse(parked) : null;
  } catch {
    return null;
  }
}

/** @param {object | null} own the work, if this tab has been here before */
async function arrive(own) {
  isArriving = true;
  if (own) keeper.restore(own);
  // A link that has not been followed stays in the history.
  startsEntry = !own && !(await keeper.follow(location.hash));
  saved = own ? null : keeper.work.peek();
  isArriving = false;
  save();
}

function saveSoon() {
  if (isPaused) return;
  isPaused = true;
  save();
  setTimeout(() => {
    isPaused = false;
    if (keeper.work.peek() !== saved) saveSoon();
  }, PAUSE);
}

async function save() {
  const work = keeper.work.peek();
  if (isArriving || work === saved) return;
  history[startsEntry ? "pushState" : "replaceState"](work, "");
  [saved, startsEntry] = [work, false];
  const link = await keeper.link();
  if (work === saved && !isArriving) history.replaceState(work, "", link);
}
