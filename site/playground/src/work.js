// Keeps what Python has found in step with what the user has chosen.
// One worker compiles and runs. Another checks and compares, so that an edit never waits for it.
import { batch, computed, effect, signal } from "@preact/signals";
import { reveal, show } from "./actions.js";
import { Refusal, download } from "./sandbox/engine.js";
import { Lane } from "./sandbox/lane.js";
import * as state from "./state.js";

const TYPING_PAUSE = 120;
const REVIEW_PAUSE = 400;

let runner, reviewer;
let lastRun = null;
let outlined = null;

const draft = computed(() => ({
  source: state.source.value,
  edits: state.edits.value,
  off: state.off.value,
}));
const wantedRun = computed(() => ({
  draft: draft.value,
  code: state.code.value,
  request: state.runRequests.value,
}));
const wantedCall = signal(null);
const readDraft = signal(null);

/** The operator that is picked, or else the last one that the code calls. */
const reviewed = computed(() =>
  state.entry.value?.kind === "operator" ? state.shown.value : (state.run.value?.operator ?? null),
);

export function startWork() {
  const files = download(state.site.value.downloads, (share) => (state.downloaded.value = share));
  runner = new Lane(files, { onError: reportFailure });
  reviewer = new Lane(files, {
    onProgress: (progress) => (state.review.value = { ...state.review.value, progress }),
    onError: (error) =>
      (state.review.value = { ...state.review.value, isBusy: false, failure: error.message }),
  });
  afterPause(TYPING_PAUSE, [wantedRun, state.isHeld], () => runner.submit(refresh));
  afterPause(0, [state.section, wantedCall], () => runner.submit(refresh));
  afterPause(REVIEW_PAUSE, [readDraft, reviewed], () => readDraft.value && reviewer.submit(review));
  effect(() => {
    (draft.value, reviewed.value);
    state.review.value = { ...state.review.peek(), isBusy: true };
  });
}

export function traceCall(call) {
  wantedCall.value = { call };
}

export function stop() {
  lastRun = wantedRun.value;
  runner.stop();
  batch(() => {
    state.run.value = state.trace.value = null;
    state.activity.value = "stopped";
  });
}

export function stopReview() {
  reviewer.stop();
  state.review.value = { failure: "Stopped. The next edit starts it again." };
}

function afterPause(delay, signals, act) {
  effect(() => {
    for (const watched of signals) watched.value;
    const timer = setTimeout(act, delay);
    return () => clearTimeout(timer);
  });
}

function reportFailure(error) {
  batch(() => {
    state.activity.value = "failed";
    state.notice.value = {
      text: error instanceof Refusal ? error.message : `The playground has failed. ${error.message}`,
    };
  });
}

async function refresh() {
  const current = draft.value;
  state.activity.value = runner.hasStarted
    ? current.source === outlined
      ? "running"
      : "reading"
    : "loading";
  if (!runner.hasStarted && state.run.value) lastRun = null; // its trace went with the old worker
  if (!(await open(current.source)) || adoptOrphans() || !(await read(current))) return;
  if (state.code.value === null) {
    const operator = state.shown.value;
    const found = await runner.call("example", { operator });
    state.foundExamples.value = { ...state.foundExamples.value, [operator]: found };
  }
  const view = await runner.call("view", { section: state.section.value });
  if (draft.value !== current) return;
  state.view.value = view;
  if (state.isHeld.value || state.code.value === null) state.run.value = state.trace.value = lastRun = null;
  else if (wantedRun.value !== lastRun) await runCode(wantedRun.value);
  if (wantedCall.value && state.run.value) await loadTrace(wantedCall.value.call);
  readDraft.value = current;
  if (!runner.hasNextJob) state.activity.value = "ready";
}

async function open(source) {
  try {
    const outline = await runner.open(source);
    if (source !== outlined) {
      outlined = source;
      batch(() => {
        state.outline.value = outline;
        state.reading.value = state.view.value = null;
        const proposed = source && outline.entries.find(({ section }) => section === state.PROPOSAL);
        if (proposed) show(proposed.name);
        else if (state.entry.value) show(state.shown.value);
      });
    }
    return true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    batch(() => {
      const { edits = {}, off = state.off.value } = readDraft.value ?? {};
      state.source.value = outlined;
      state.edits.value = edits;
      state.off.value = off;
      state.notice.value = { text: `${source.name} cannot be opened: ${error.message}` };
    });
    return false;
  }
}

/** An old link may edit a section that has since been renamed. As a proposal, its text has the same effect. */
function adoptOrphans() {
  const edits = Object.entries(state.edits.value);
  const { own = [], orphans } = Object.groupBy(edits, ([id]) =>
    state.sections.value.has(id) ? "own" : "orphans",
  );
  if (!orphans || state.source.value !== outlined) return false;
  const texts = [
    state.edits.value[state.PROPOSAL] ?? state.sections.value.get(state.PROPOSAL),
    ...orphans.map(([, text]) => text),
  ];
  state.edits.value = { ...Object.fromEntries(own), [state.PROPOSAL]: texts.join("\n") };
  return true;
}

async function read(current) {
  if (state.activity.value === "reading") state.activity.value = "running";
  const reading = await runner.call("edit", { edits: current.edits, off: current.off });
  if (draft.value !== current) return false;
  batch(() => {
    state.broken.value = reading.broken ?? null;
    if (reading.broken) {
      state.activity.value = "ready";
      state.run.value = state.trace.value = lastRun = null;
      return;
    }
    const pickedSection = state.entry.value?.section;
    state.reading.value = reading;
    followRenaming(pickedSection);
  });
  return !reading.broken;
}

/** An edit can add, move, rename or remove the algorithm that is picked. */
function followRenaming(pickedSection) {
  const { value: entry } = state.entry;
  if (entry) {
    if (entry.section !== pickedSection && entry.section !== state.section.value) reveal(entry, "start");
    return;
  }
  const here = state.entries.value.filter(({ section }) => section === state.section.value);
  const heir = here.findLast(({ kind }) => kind === "operator") ?? here[0];
  if (heir) state.shown.value = heir.name;
  else if (!state.sections.value.has(state.section.value)) show(null);
}

async function runCode(wanted) {
  state.activity.value = "running";
  const run = await runner.callWhile(() => wantedRun.value === wanted, "run", { code: wanted.code });
  lastRun = wanted;
  batch(() => {
    state.run.value = { ...run, code: wanted.code };
    showTrace(run.focus, run.trace);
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

async function review() {
  const current = readDraft.value;
  const operator = reviewed.value;
  const isCurrent = () => draft.value === current && reviewed.value === operator;
  await reviewer.open(current.source);
  await reviewer.call("edit", { edits: current.edits, off: current.off });
  if (!isCurrent()) return;
  const check = operator && (await reviewer.callWhile(isCurrent, "check", { operators: [operator] }));
  if (!isCurrent()) return;
  const earlier = state.review.value.compared === current ? state.review.value.diff : null;
  state.review.value = { isBusy: true, draft: current, operator, check };
  const diff = earlier ?? (await reviewer.callWhile(() => draft.value === current, "diff"));
  if (isCurrent()) state.review.value = { draft: current, compared: current, operator, check, diff };
}

/** The findings that belong to the text as it is now. */
export const findings = computed(() => {
  const { draft: checked, check } = state.review.value;
  return checked === draft.value ? (check?.findings ?? []) : [];
});
