// All that the page knows. `actions.js` changes what the user has chosen, and `work.js` what Python has found.
import { computed, signal } from "@preact/signals";

/** @import { Signal } from "@preact/signals" */
/** @import { Notice, Site, Source, Story, View } from "./types" */

export const PROPOSAL = "proposal";

/** @type {Signal<Site>} */
export const site = signal(null);
/** The sections and algorithms of the text that the edits apply to, and the `source` that they are from. */
export const outline = signal(null);

// What the user has chosen. The browser's history holds these.
/** @type {Signal<Source | null>} */
export const source = signal(null); // null for the site's own spec
export const edits = signal({});
export const off = signal([]);
export const shown = signal("");
export const ownCode = signal(null); // null for the example
export const isHeld = signal(false); // the code is from a link, and waits to be asked for
/** @type {Signal<(Story & { scene: number }) | null>} */
export const story = signal(null);

// Where the user is looking.
export const section = signal("");
/** @type {Signal<{ algorithm: string, step: string, from: string } | null>} */
export const pointed = signal(null);
export const revealed = signal(null);
export const resultTab = signal("Result");
export const reviewTab = signal("Review");
export const position = signal(0);
/** @type {Signal<Notice | null>} */
export const notice = signal(null);
export const question = signal(null);
export const offered = signal(null); // a file that is opened once Python has read it
export const runRequests = signal(0);

// What Python has found. What has lines also has the `draft` in which they count.
export const downloaded = signal(0);
export const phase = signal("loading");
export const answered = signal(null); // the last `wantedRun` that has been dealt with
export const reading = signal(null);
export const broken = signal(null);
/** @type {Signal<View | null>} */
export const view = signal(null);
export const foundExamples = signal({});
/** @type {Signal<{ code: string } | null>} */
export const run = signal(null);
export const trace = signal(null);
export const review = signal({});

export const draft = computed(() => ({ source: source.value, edits: edits.value, off: off.value }));
export const isOutlined = computed(() => outline.value.source === source.value);
export const sections = computed(() => new Map(outline.value.sections));

/** Where an opened file differs from the pin, with later edits, and the `draft` in which its lines count. */
export const revision = computed(() => {
  const { revision: edited, draft } = reading.value ?? {};
  const { changed, gone, source } = outline.value;
  return edited ? { ...edited, draft } : { changed, gone, draft: { source, edits: {} } };
});

const own = (record, key) => (Object.hasOwn(record, key) ? record[key] : null);

export const textIn = ({ edits }, id) => own(edits, id) ?? sections.value.get(id) ?? "";
export const sectionText = computed(() => textIn(draft.value, section.value));

/** What the picker has: the algorithms, those that edits have deleted, and sections that no algorithm leads to. */
export const entries = computed(() => {
  const present = reading.value?.entries ?? outline.value.entries;
  const names = new Set(present.map(({ name }) => name));
  const deleted = outline.value.entries.filter(({ name }) => !names.has(name));
  const algorithms = [...present, ...deleted.map((entry) => ({ ...entry, isDeleted: true }))];
  const changed = revision.value.changed.map(({ section }) => section);
  const bare = [...new Set([...Object.keys(edits.value), ...changed, section.value])].filter(
    (id) => sections.value.has(id) && !algorithms.some(({ section }) => section === id),
  );
  return [...algorithms, ...bare.map((id) => ({ name: `#${id}`, kind: "section", section: id, line: 1 }))];
});
export const entry = computed(() => entries.value.find(({ name }) => name === shown.value));

/** The operator whose call shows what is picked. A new helper is shown by an operator of its section. */
export const exemplified = computed(() => {
  const { kind, name, section } = entry.value ?? {};
  if (kind === "operator") return name;
  const beside = entries.value.find((other) => other.kind === "operator" && other.section === section && !other.isDeleted);
  return own(site.value.callers, shown.value) ?? (kind === "helper" ? beside?.name : null) ?? null;
});

/** Null while the example of a new operator has still to be found. */
export const example = computed(() => {
  const { examples, program } = site.value;
  const { value: operator } = exemplified;
  if (operator) return own(examples, operator) ?? own(foundExamples.value, operator)?.code ?? null;
  return section.value === PROPOSAL ? null : program;
});

export const code = computed(() => ownCode.value ?? example.value);

export const wantedRun = computed(() => ({
  draft: draft.value,
  code: code.value,
  isHeld: isHeld.value,
  request: runRequests.value,
}));

/** What is shown of the run is out of date. */
export const isBehind = computed(() => answered.value !== wantedRun.value);
export const activity = computed(() => (phase.value === "ready" && isBehind.value ? "running" : phase.value));

/** The step that the trace stands at, while the trace is open. */
export const tracedStep = computed(
  () => (resultTab.value === "Trace" && trace.value?.steps[position.value]) || null,
);

/** The step that threw the error which the run has ended with. */
export const failedStep = computed(() => run.value?.failedStep ?? null);
