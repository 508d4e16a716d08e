// Runs the published suite for a visitor. Progress and results outlast the tab.
import { Examiner } from "./examiner.js";
import { followScheme, switchScheme } from "./scheme.js";

/**
 * @import {Answer, Question} from "./examiner.js"
 * @typedef {Question & {operation: string, javascript: string}} Published
 * @typedef {{files: string[], seconds: number, suite: string}} Settings
 * @typedef {{suite: string, implementation: string, device: string, file: number, agree: number,
 *   unsupported: number, cases: number, found: Record<string, any>}} Progress
 */

const [PROGRESS, UNDER_WAY, CRASHES] = ["progress", "under way", "crashes"].map((key) => `webnn-spec ${key}`);
// One crash may have had another cause.
const CRASHES_TO_BLAME = 2;

/** @param {string} id */
const element = (id) => /** @type {any} */ (document.getElementById(id));
/** @param {string} key */
const stored = (key) => JSON.parse(localStorage.getItem(key) ?? "null");
/** @type {(key: string, value: unknown) => void} */
const store = (key, value) => localStorage.setItem(key, JSON.stringify(value));

/**
 * @param {Settings} settings
 * @param {string} implementation
 * @param {(text: string) => void} say
 */
export function offer(settings, implementation, say) {
  for (const id of ["site", "controls", "legend"]) element(id).hidden = false;
  followScheme();
  element("scheme").onclick = switchScheme;
  // A tab that is closed or reloaded gets this event, and one that crashes does not.
  addEventListener("pagehide", () => store(UNDER_WAY, null));

  /** @param {Progress} progress */
  const run = async (progress) => {
    element("resume").hidden = element("save").hidden = element("start").disabled = true;
    try {
      await examine(settings, progress, say);
      finish(progress, say);
    } catch (error) {
      say(/** @type {Error} */ (error).message);
    }
    element("start").disabled = false;
  };
  element("start").onclick = () => {
    store(CRASHES, []);
    const counts = { file: 0, cases: 0, agree: 0, unsupported: 0, found: {} };
    run({ suite: settings.suite, implementation, device: element("device").value, ...counts });
  };

  /** @type {Progress | null} */
  const earlier = stored(PROGRESS);
  if (earlier?.suite !== settings.suite) return;
  element("device").value = earlier.device;
  if (earlier.file === settings.files.length) {
    show(earlier);
    finish(earlier, say);
  } else if (earlier.implementation === implementation) {
    if (stored(UNDER_WAY)) store(CRASHES, [...stored(CRASHES), stored(UNDER_WAY)]);
    store(UNDER_WAY, null);
    show(earlier);
    Object.assign(element("resume"), { hidden: false, onclick: () => run(earlier) });
    say(`The last run was interrupted after ${earlier.file} of ${settings.files.length} operators.`);
  }
}

/**
 * @param {Settings} settings
 * @param {Progress} progress
 * @param {(text: string) => void} say
 */
async function examine({ files, seconds }, progress, say) {
  const examiner = new Examiner(progress.device, seconds);
  await examiner.start().catch((error) => {
    throw new Error(`This browser has no WebNN (${error.message}). ${element("advice").textContent.trim()}`);
  });
  /** @type {string[]} */
  const crashes = stored(CRASHES);
  store(PROGRESS, progress);
  show(progress);
  while (progress.file < files.length) {
    /** @type {Published[]} */
    const questions = await (await fetch(files[progress.file])).json();
    say(`Testing ${questions[0].operation}: ${progress.file + 1} of ${files.length}`);
    for (const [position, question] of questions.entries()) {
      const place = `${progress.file}/${position}`;
      store(UNDER_WAY, place);
      const answer =
        crashes.filter((crash) => crash === place).length >= CRASHES_TO_BLAME
          ? { kind: "no-answer", message: "the tab crashed", actual: null }
          : await examiner.answer(question, true);
      count(progress, question, answer);
    }
    progress.file++;
    store(UNDER_WAY, null);
    store(PROGRESS, progress);
    show(progress);
  }
}

/**
 * Without the reference nothing can be shrunk, so an entry's witness is the shortest of its cases.
 * @param {Progress} progress
 * @param {Published} question
 * @param {Answer} answer
 */
function count(progress, { case: witness, operation, javascript }, { kind, message = "", actual }) {
  progress.cases++;
  if (kind === "agree" || kind === "unsupported") {
    progress[kind]++;
    return;
  }
  const key = [operation, kind, actual?.error ? message.replace(/\[.*\]|[\d.]+/g, "") : ""].join();
  const known = progress.found[key];
  const { tolerance: _, ...spec } = witness.expect;
  const entry = { operations: [operation], kind, message, witness, spec, actual, javascript };
  const shortest = known && known.javascript.length <= javascript.length ? known : entry;
  progress.found[key] = { ...shortest, cases: (known?.cases ?? 0) + 1 };
}

/** @param {Progress} progress */
function show({ found }) {
  const items = Object.values(found).map((entry) => {
    const item = element("entry").content.cloneNode(true);
    item.querySelector("b").textContent = `${entry.operations[0]}, ${entry.kind}`;
    item.querySelector("span").textContent = `${entry.message} (cases: ${entry.cases})`;
    item.querySelector("pre").textContent = entry.javascript;
    return item;
  });
  element("entries").replaceChildren(...items);
}

/**
 * @param {Progress} progress
 * @param {(text: string) => void} say
 */
function finish({ implementation, device, cases, agree, unsupported, found }, say) {
  const disagreements = Object.values(found);
  const report = {
    format: 1,
    implementation,
    device: device || null,
    cases,
    agree,
    unsupported,
    disagreements,
  };
  const file = new Blob([JSON.stringify(report, null, 2)], { type: "application/json" });
  Object.assign(element("save"), { href: URL.createObjectURL(file), hidden: false });
  const differ = cases - agree - unsupported;
  say(`${implementation}: ${cases} cases; ${agree} agree, ${unsupported} are unsupported, ${differ} differ.`);
}
