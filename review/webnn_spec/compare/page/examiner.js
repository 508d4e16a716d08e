// Sets what this page's navigator.ml does against what each case expects.
import { described, isAlike, isOnBuilder, Run } from "./runner.js";
import { canHold, differences, encode } from "./tensors.js";

/**
 * A need is a place in opSupportLimits() and what the case asks of it: a data type, or a number.
 * Only what the spec leaves optional is listed.
 * @typedef {[string, string | number]} Need
 * @typedef {{case: Case, needs: Need[], patience?: number}} Question `patience` multiplies its time.
 * @typedef {{kind: string, message?: string, actual?: Outcome | null, position?: number, used?: number,
 *   unenforced?: string[]}} Answer
 * @import {Case, Outcome} from "./runner.js"
 */

const MOST_REPORTED_ELEMENTS = 4096;
export const LOST = "the context was lost";

export class Examiner {
  /** @type {MLContext | undefined} */
  #context;
  /** @type {any} */
  #limits;
  #options;
  #seconds;

  /**
   * @param {string | null} device
   * @param {number} seconds how long one case may take
   */
  constructor(device, seconds) {
    this.#options = device ? { deviceType: device, accelerated: device !== "cpu" } : {};
    this.#seconds = seconds;
  }

  /** Throws if there is no WebNN here. */
  async start() {
    if (!navigator.ml) throw new Error("there is no navigator.ml");
    const context = await navigator.ml.createContext(this.#options);
    context.lost?.then(() => {
      if (this.#context === context) this.#context = undefined;
    });
    this.#context = context;
    this.#limits = context.opSupportLimits();
    return context;
  }

  /**
   * `isAlone` waits for the back end afterwards, so that a late loss of the context is laid to this case.
   * @param {Question} question
   * @returns {Promise<Answer>}
   */
  async answer(question, isAlone = false) {
    const seconds = this.#seconds * (question.patience ?? 1);
    let timer;
    const overdue = new Promise((_, reject) => {
      timer = setTimeout(reject, 1000 * seconds, new Error(`no answer within ${seconds} s`));
    });
    try {
      return await Promise.race([this.#answer(question, isAlone), overdue]);
    } catch (error) {
      this.#context = undefined;
      return { kind: "no-answer", message: /** @type {Error} */ (error).message, actual: null };
    } finally {
      clearTimeout(timer);
    }
  }

  /**
   * @param {Question} question
   * @param {boolean} isAlone
   * @returns {Promise<Answer>}
   */
  async #answer({ case: given, needs }, isAlone) {
    const context = this.#context ?? (await this.start());
    const strange = strangeTypeIn(given);
    if (strange) return { kind: "unsupported", message: `JavaScript has no array of ${strange} here` };
    // A case that uses other objects may well destroy its context, so it gets its own.
    const own = given.calls.every(isOnBuilder) ? undefined : await navigator.ml.createContext(this.#options);
    const run = await new Run(own ?? context).perform(given);
    own?.destroy();
    if (isAlone || (run.error && run.error.name !== "TypeError")) await roundTrip(context);
    if (this.#context !== context) throw new Error(LOST);
    const answer = await judge(given, run);
    const lacks = needs
      .filter(([place, wanted]) => isLeftOut(this.#limits, place, wanted))
      .map(([place, wanted]) => `opSupportLimits().${place} leaves out ${wanted}`);
    // Beyond its limits a browser may refuse. But what it does accept, it must get right.
    if (lacks.length === 0 || answer.kind === "accepts") return answer;
    if (run.error) return { kind: "unsupported", message: lacks[0] };
    return answer.kind === "agree" ? { kind: "unsupported", message: lacks[0], unenforced: lacks } : answer;
  }
}

/** @param {Case} given */
function strangeTypeIn({ inputs = {}, expect }) {
  const tensors = [...Object.values(inputs), ...Object.values(expect.outputs ?? {})];
  return tensors.find((tensor) => "data" in tensor && !canHold(tensor.dataType))?.dataType;
}

/** @param {MLContext} context */
async function roundTrip(context) {
  try {
    (await context.createTensor({ dataType: "float32", shape: [1] })).destroy();
  } catch {
    await new Promise((resolve) => setTimeout(resolve));
  }
}

/**
 * @param {any} limits
 * @param {string} place
 * @param {string | number} wanted
 */
function isLeftOut(limits, place, wanted) {
  const keys = place.split(".");
  if (keys.length > 1 && !(keys[0] in limits)) return true;
  const limit = keys.reduce((inner, key) => inner?.[key], limits);
  if (limit === undefined) return false;
  if (Array.isArray(limit)) return !limit.includes(wanted);
  return typeof limit === "object" ? wanted < limit.min || wanted > limit.max : wanted > limit;
}

/**
 * @param {Case} given
 * @param {Run} run
 * @returns {Promise<Answer>}
 */
async function judge({ calls, expect, outputCount, open: isOpen }, run) {
  if (run.error) {
    const { name, message } = run.error;
    if (name === expect.error && run.stage === calls.length - 1) return { kind: "agree" };
    const isCall = typeof run.stage === "number";
    const inBuilder = isCall ? calls[Number(run.stage)].method !== "build" : run.stage === "inputs";
    const kind = inBuilder || expect.error ? "refuses" : "build";
    return {
      kind,
      message: `${name}: ${message}`,
      actual: { error: name },
      position: isCall ? Number(run.stage) : 0,
    };
  }
  /** @type {(kind: string, message: string, position?: number) => Answer} */
  const departure = (kind, message, position) => ({ kind, message, position, actual: outcomeOf(run) });
  if (expect.error) return departure("accepts", `the call succeeds, and the spec throws ${expect.error}`);
  if ("returns" in expect) {
    const [actual, expected] = [run.returned, expect.returns].map((value) => JSON.stringify(value));
    const message = `it returns ${actual}, not ${expected}`;
    return actual === expected
      ? { kind: "agree" }
      : { kind: "value", message, actual: { returns: run.returned } };
  }
  if ((outputCount ?? run.outputCount) !== run.outputCount) {
    return departure("shape", `the number of outputs is ${run.outputCount}, not ${outputCount}`);
  }
  const outputs = Object.entries(expect.outputs ?? {});
  for (const [name, tensor] of outputs) {
    const actual = run.outputs.get(name);
    if (!isAlike(actual, tensor)) {
      return departure("shape", `${name} is ${described(actual)}, not ${described(tensor)}`);
    }
  }
  let mostUsed;
  for (const [name, tensor] of outputs) {
    const actual = run.values.get(name);
    if (!actual || isOpen) continue;
    const { expected, wrong, used } = await differences(actual, tensor, expect.tolerance);
    mostUsed = Math.max(mostUsed ?? 0, used);
    if (wrong.length > 0) {
      const [n] = wrong;
      const count = `${wrong.length} of ${expected.length} differ`;
      const message = `${name}[${n}] is ${actual[n]}, not ${expected[n]} (${count})`;
      return { ...departure("value", message, n), used };
    }
  }
  return { kind: "agree", used: mostUsed };
}

/** @param {Run} run */
function outcomeOf({ outputs, values }) {
  const entries = Array.from(outputs, ([name, tensor]) => {
    const elements = values.get(name);
    const isShown = elements && elements.length <= MOST_REPORTED_ELEMENTS;
    return [name, isShown ? { ...tensor, data: Array.from(elements, encode) } : tensor];
  });
  return { outputs: Object.fromEntries(entries) };
}
