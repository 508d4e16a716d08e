// Keeps the user's work in the browser's history, so that reload, Back and Forward lose nothing.
// An entry's state has the work as it was, and its address has it as a link for others.
import { batch, effect } from "@preact/signals";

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
  await arrive();
  addEventListener("popstate", arrive);
  addEventListener("beforeunload", save);
  effect(() => {
    if (keeper.work.value !== saved) saveSoon();
  });
}

/**
 * Makes a change that Back undoes.
 * @param {() => void} change
 */
export function visit(change) {
  save();
  startsEntry = true;
  batch(change);
  save();
}

async function arrive() {
  isArriving = true;
  const own = history.state;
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
