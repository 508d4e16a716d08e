// Keeps what Python has found in step with what the user has chosen.
// One worker compiles and runs. Two others check and compare at length, so that an edit never waits for that.
import { batch, computed, effect, signal } from "@preact/signals";
import { followEntry, openSource, requestRun } from "./actions.js";
import { Died, DownloadFailure, Refusal, downloader } from "./sandbox/engine.js";
import { Lane } from "./sandbox/lane.js";
import * as state from "./state.js";

const TYPING_PAUSE = 120;
const FIRST_RESULT = 700; // about what the first run takes

let runner, checker, comparer;

const { draft, wantedRun } = state;
const wantedCall = signal(null);
const readDraft = signal(null);

/** What is picked. For a helper, that is the last operator that the code calls. */
const reviewed = computed(() => {
  const { kind, name } = state.entry.value ?? {};
  return (kind === "helper" ? state.run.value?.operator : kind !== "section" && name) || null;
});

/** Python takes seconds to start, so this comes before the page is drawn. */
export function startPython() {
  const files = downloader(state.site.value.downloads, (share) => (state.downloaded.value = share));
  const reviewing = {
    onProgress: (progress) => (state.review.value = { ...state.review.value, progress }),
    onError: (error) =>
      (state.review.value = { ...state.review.value, isBusy: false, failure: error.message }),
  };
  runner = new Lane(files, { onError: reportFailure });
  checker = new Lane(files, reviewing);
  comparer = new Lane(files, reviewing);
  runner.start();
}

export function startWork() {
  // A stop within the pause has answered the run.
  afterPause(TYPING_PAUSE, [wantedRun], () => wantedRun.value !== state.answered.value && runner.submit(refresh));
  afterPause(0, [state.section, state.offered, wantedCall], () => runner.submit(refresh));
  afterPause(0, [readDraft, reviewed], () => readDraft.value && startReview());
  effect(() => {
    for (const watched of [draft, reviewed]) watched.value;
    state.review.value = { ...state.review.peek(), isBusy: true, failure: null };
  });
}

export function traceCall(call) {
  wantedCall.value = { call };
}

export function stop() {
  runner.cancel();
  endRun("stopped");
}

/** The review goes on without the run, which may have held up the reading of an edit. */
function endRun(phase) {
  batch(() => {
    state.answered.value = wantedRun.value;
    state.run.value = state.trace.value = state.offered.value = null;
    state.phase.value = phase;
    if (state.isOutlined.value) readDraft.value = draft.value;
  });
}

export function startReview() {
  const { failure, isStopped, ...rest } = state.review.value;
  if (failure || isStopped) state.review.value = { ...rest, isBusy: true };
  checker.submit(check);
  comparer.submit(compare);
}

export function stopComparing() {
  comparer.cancel();
  publish(draft.value, { isStopped: true, progress: null });
}

/** What the checker can tell of a place in the source, once it has the text as it is now. */
export async function hover(line, column) {
  const isCurrent = checker.hasStarted && state.review.value.draft === draft.value && state.review.value.check;
  return isCurrent ? checker.call("hover", { section: state.section.value, line, column }).catch(() => null) : null;
}

function afterPause(delay, signals, act) {
  effect(() => {
    for (const watched of signals) watched.value;
    const timer = setTimeout(act, delay);
    return () => clearTimeout(timer);
  });
}

function reportFailure(error) {
  const isExplained = [Refusal, DownloadFailure, Died].some((kind) => error instanceof kind);
  const act = () => {
    state.notice.value = null;
    requestRun();
    if (state.review.value.failure) startReview();
  };
  batch(() => {
    endRun("failed");
    state.notice.value = {
      text: isExplained ? error.message : `The playground has failed. Your edits are kept. ${error.message}`,
      action: { label: "Try again", act },
    };
  });
}

async function refresh() {
  const isReading = state.offered.value || !state.isOutlined.value;
  state.phase.value = runner.hasStarted ? (isReading ? "reading" : "running") : "loading";
  if (!runner.hasStarted && state.run.value) state.answered.value = null; // its trace went with the old worker
  if (state.offered.value) await consider(state.offered.value);
  const current = draft.value;
  if (!(await open(current.source)) || adoptOrphans()) return;
  state.phase.value = "running";
  const isReadable = await read(current);
  if (draft.value !== current) return;
  if (isReadable) {
    const review = () => draft.value === current && (readDraft.value = current);
    // Workers that have still to start would slow the first result.
    setTimeout(review, checker.hasStarted ? 0 : FIRST_RESULT);
    const view = await runner.call("view", { section: state.section.value });
    if (draft.value !== current) return;
    state.view.value = { ...view, draft: current };
    if (state.code.value === null) await findExample(current);
  }
  const wanted = wantedRun.value;
  if (wanted.draft !== current) return;
  if (!isReadable || wanted.isHeld || wanted.code === null) state.run.value = state.trace.value = null;
  else if (wanted !== state.answered.value) await runCode(wanted);
  state.answered.value = wanted;
  if (wantedCall.value && state.run.value) await loadTrace(wantedCall.value.call);
  if (!runner.hasNextJob) state.phase.value = "ready";
}

/** Null if the file is refused. */
async function outlineOf(source) {
  try {
    return await runner.open(source);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    state.notice.value = { text: `${source.name} cannot be opened: ${error.message}` };
    return null;
  }
}

async function consider(offer) {
  const outline = await outlineOf(offer.source);
  if (state.offered.value !== offer) return;
  state.offered.value = null;
  if (outline) openSource(offer.source, outline);
}

async function open(source) {
  const outline = await outlineOf(source);
  if (source !== state.source.value) return false;
  batch(() => {
    if (!outline) {
      state.source.value = state.outline.value.source;
    } else if (!state.isOutlined.value) {
      state.outline.value = { ...outline, source };
      state.reading.value = state.view.value = null;
    }
  });
  return Boolean(outline);
}

/** An old link may edit a section that has since been renamed. As a proposal, its text has the same effect. */
function adoptOrphans() {
  const edits = Object.entries(state.edits.value);
  const { own = [], orphans } = Object.groupBy(edits, ([id]) =>
    state.sections.value.has(id) ? "own" : "orphans",
  );
  if (!orphans) return false;
  const texts = [state.textIn(draft.value, state.PROPOSAL), ...orphans.map(([, text]) => text)];
  state.edits.value = { ...Object.fromEntries(own), [state.PROPOSAL]: texts.join("\n") };
  return true;
}

async function read(current) {
  const reading = await runner.call("edit", { edits: current.edits, off: current.off });
  if (draft.value !== current) return false;
  batch(() => {
    state.broken.value = reading.broken ? { ...reading.broken, draft: current } : null;
    if (reading.broken) return;
    const before = state.entry.value;
    state.reading.value = { ...reading, draft: current };
    followEntry(before);
  });
  return !reading.broken;
}

async function findExample(current) {
  const { value: name } = state.exemplified;
  if (!name || state.foundExamples.value[name]?.draft === current) return;
  const code = await runner.call("example", { operator: name });
  state.foundExamples.value = { ...state.foundExamples.value, [name]: { code, draft: current } };
}

async function runCode(wanted) {
  const operator = (state.ownCode.value === null && state.exemplified.value) || undefined;
  const run = await runner.callWhile(() => wantedRun.value === wanted, "run", {
    code: wanted.code,
    operator,
  });
  batch(() => {
    state.run.value = { ...run, code: wanted.code, draft: wanted.draft };
    showTrace(run.focus, run.trace);
    // The example of an operator that is being written may no longer suit it.
    const { [state.exemplified.value]: found, ...others } = state.foundExamples.value;
    if (run.error && found?.code === wanted.code && found.draft !== wanted.draft)
      state.foundExamples.value = others;
  });
}

async function loadTrace(call) {
  const steps = await runner.call("trace", { call });
  batch(() => {
    wantedCall.value = null;
    state.trace.value = null;
    showTrace(call, steps);
  });
}

/** After an edit the trace stays where it was, unless a step has failed. */
function showTrace(call, steps) {
  const isSameCall = state.trace.value?.steps[0]?.algorithm === steps[0]?.algorithm;
  const failed = steps.findLastIndex((step) => step.error);
  state.position.value =
    failed >= 0 ? failed : isSameCall ? Math.min(state.position.value, steps.length - 1) : 0;
  state.trace.value = { call, steps };
}

/** What is known of a draft's review stays, while the rest of it comes. */
function publish(current, parts) {
  if (draft.value !== current) return;
  const { value: known } = state.review;
  const review = { ...(known.draft === current && known), failure: known.failure, draft: current, ...parts };
  const isWhole = review.operator === reviewed.value && (review.isStopped || (review.diff && !review.diff.isBrief));
  state.review.value = { ...review, isBusy: !(isWhole || review.failure) };
}

/** Whether the text can be read. */
async function hand(lane, current) {
  await lane.open(current.source);
  const { broken } = await lane.call("edit", { edits: current.edits, off: current.off });
  if (broken && draft.value === current) state.broken.value = { ...broken, draft: current };
  return !broken;
}

async function check() {
  const [current, operator] = [readDraft.value, reviewed.value];
  const isWanted = () => draft.value === current && reviewed.value === operator;
  if (!(await hand(checker, current)) || !isWanted()) return;
  const found = operator && (await checker.callWhile(isWanted, "check", { entry: operator }));
  if (isWanted()) publish(current, { operator, check: found });
}

/** A brief search of the picked operator comes first. */
async function compare() {
  const [current, name] = [readDraft.value, reviewed.value];
  const isWanted = () => draft.value === current;
  const { draft: compared, diff: known } = state.review.value;
  if (compared === current && known && !known.isBrief) return;
  if (!(await hand(comparer, current))) return;
  if (isWanted() && state.entries.value.some((entry) => entry.name === name && entry.kind === "operator")) {
    const brief = await comparer.callWhile(isWanted, "diff", { briefly: name });
    if (brief.changes.length) publish(current, { diff: { ...brief, isBrief: true } });
  }
  if (isWanted()) publish(current, { diff: await comparer.callWhile(isWanted, "diff") });
}
