// Runs the published suite for a visitor. Progress outlasts the tab, so a crash costs one case.
import { Examiner } from "./examiner.js";

/**
 * @import {Answer, Question} from "./examiner.js"
 * @typedef {Question & {operation: string, javascript: string}} Published
 * @typedef {{device: string, file: number, agree: number, unsupported: number, cases: number,
 *   found: Record<string, any>}} Progress
 */

const [PROGRESS, UNDER_WAY, FATAL] = ["progress", "under way", "fatal"].map((key) => `webnn-spec ${key}`);

/** @param {string} id */
const element = (id) => /** @type {any} */ (document.getElementById(id));
/** @param {string} key */
const stored = (key) => JSON.parse(localStorage.getItem(key) ?? "null");
/** @type {(key: string, value: unknown) => void} */
const store = (key, value) => localStorage.setItem(key, JSON.stringify(value));

/**
 * @param {{files: string[], seconds: number, suite: string}} settings
 * @param {string} implementation
 * @param {(text: string) => void} say
 */
export function offer(settings, implementation, say) {
  const unfinished = stored(PROGRESS)?.suite === settings.suite && stored(PROGRESS);
  element("controls").hidden = false;
  element("resume").hidden = !unfinished;
  if (unfinished) say("The last run did not finish. If you go on, the case that stopped it has no answer.");
  /** @param {Progress} progress */
  const run = async (progress) => {
    element("resume").hidden = element("save").hidden = element("start").disabled = true;
    try {
      await examine(settings, progress, say);
      finish(progress, implementation, say);
    } catch (error) {
      say(/** @type {Error} */ (error).message);
    }
    element("start").disabled = false;
  };
  element("start").onclick = () => {
    store(FATAL, []);
    run({ device: element("device").value, file: 0, cases: 0, agree: 0, unsupported: 0, found: {} });
  };
  element("resume").onclick = () => {
    store(FATAL, [...stored(FATAL), stored(UNDER_WAY)]);
    run(unfinished);
  };
}

/**
 * @param {{files: string[], seconds: number, suite: string}} settings
 * @param {Progress} progress
 * @param {(text: string) => void} say
 */
async function examine({ files, seconds, suite }, progress, say) {
  const examiner = new Examiner(progress.device, seconds);
  await examiner.start().catch((error) => {
    throw new Error(`This browser has no WebNN (${error.message}). ${element("advice").textContent.trim()}`);
  });
  const fatal = stored(FATAL);
  for (; progress.file < files.length; progress.file++) {
    store(PROGRESS, { ...progress, suite });
    /** @type {Published[]} */
    const questions = await (await fetch(files[progress.file])).json();
    say(`Testing ${questions[0].operation}: ${progress.file + 1} of ${files.length}`);
    for (const [position, question] of questions.entries()) {
      const place = `${progress.file}/${position}`;
      store(UNDER_WAY, place);
      const answer = fatal.includes(place)
        ? { kind: "no-answer", message: "the tab stopped", actual: null }
        : await examiner.answer(question, true);
      count(progress, question, answer);
    }
    show(Object.values(progress.found));
  }
  localStorage.removeItem(PROGRESS);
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

/** @param {any[]} entries */
function show(entries) {
  const items = entries.map((entry) => {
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
 * @param {string} implementation
 * @param {(text: string) => void} say
 */
function finish({ device, cases, agree, unsupported, found }, implementation, say) {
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
