// Answers the questions of `webnn-spec compare`, which serves this page.
import { Examiner, LOST } from "./examiner.js";

const MILLISECONDS_BETWEEN_SIGNS_OF_LIFE = 500;

/**
 * @param {string} path
 * @param {unknown} body
 */
async function post(path, body) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body) });
  return response.json();
}

/**
 * A module is imported, and anything else runs as a classic script.
 * @param {string} address
 */
async function load(address) {
  if (address.endsWith(".mjs")) return import(`./${address}`);
  await new Promise((resolve, reject) => {
    addEventListener("error", (event) => reject(new Error(`${event.message} (line ${event.lineno})`)));
    document.head.append(Object.assign(document.createElement("script"), { src: address, onload: resolve }));
  });
}

/**
 * @param {{device: string | null, seconds: number, script: string | null}} settings
 * @param {string} implementation
 * @param {(text: string) => void} say
 */
export async function serve({ device, seconds, script }, implementation, say) {
  const examiner = new Examiner(device, seconds);
  const visit = crypto.randomUUID();
  let failed = "script";
  try {
    if (script) await load(script);
    failed = "context";
    await examiner.start();
  } catch (error) {
    await post("hello", { visit, failed, message: /** @type {Error} */ (error).message ?? String(error) });
    throw error;
  }
  await post("hello", { visit, implementation });
  let total = 0;
  /** @type {import("./examiner.js").Answer[]} */
  let answers = [];
  for (;;) {
    const questions = await post("answers", { visit, answers, isLast: true });
    if (!questions) return say(`Done after ${total} cases. The report is in the terminal.`);
    answers = [];
    let reported = performance.now();
    for (const question of questions) {
      answers.push(await examiner.answer(question, question === questions.at(-1)));
      if (answers.at(-1)?.message === LOST) break;
      if (performance.now() - reported > MILLISECONDS_BETWEEN_SIGNS_OF_LIFE) {
        await post("answers", { visit, answers: answers.splice(0), isLast: false });
        reported = performance.now();
      }
    }
    total += questions.length;
    if (questions.length === 1 && total > 1) continue; // Drawing the page takes longer than one case.
    say(`${total} cases so far. Keep this tab in front. If it crashes or hangs, open its address again.`);
  }
}
