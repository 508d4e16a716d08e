// All that the page knows. `actions.js` changes what the user has chosen, and `work.js` what Python has found.
import { computed, signal } from "@preact/signals";

export const PROPOSAL = "proposal";

/** site.json: the errata, the examples and the stories. */
export const site = signal(null);
/** The sections and algorithms of the text that the edits apply to. */
export const outline = signal(null);

// What the user has chosen. A link holds these.
export const source = signal(null); // null for the site's own spec
export const edits = signal({});
export const off = signal([]);
export const shown = signal("");
export const ownCode = signal(null); // null for the example
export const story = signal(null);

// Where the user is looking.
export const section = signal("");
export const pointed = signal(null);
export const revealed = signal(null);
export const resultTab = signal("Result");
export const reviewTab = signal("Review");
export const position = signal(0);
export const notice = signal(null);
export const isHeld = signal(false); // the code is from a link, and waits to be asked for
export const runRequests = signal(0);

// What Python has found.
export const downloaded = signal(0);
export const activity = signal("loading");
export const reading = signal(null);
export const broken = signal(null);
export const view = signal(null);
export const foundExamples = signal({});
export const run = signal(null);
export const trace = signal(null);
export const review = signal({});

export const sections = computed(() => new Map(outline.value.sections));
export const entries = computed(() => reading.value?.entries ?? outline.value.entries);
export const entry = computed(() => entries.value.find(({ name }) => name === shown.value));

export const sectionText = computed(() =>
  Object.hasOwn(edits.value, section.value)
    ? edits.value[section.value]
    : (sections.value.get(section.value) ?? ""),
);

export const editedLines = computed(() => {
  const original = new Set(sections.value.get(section.value)?.split("\n"));
  if (section.value === PROPOSAL && original.size <= 1) return [];
  return sectionText.value.split("\n").flatMap((text, index) => (original.has(text) ? [] : [index + 1]));
});

const own = (record, key) => (Object.hasOwn(record, key) ? record[key] : null);

/** Null while the example of a new operator has still to be found. */
export const example = computed(() => {
  const { examples, callers, program } = site.value;
  const operator = entry.value?.kind === "operator" ? shown.value : own(callers, shown.value);
  return operator ? (own(examples, operator) ?? own(foundExamples.value, operator)) : program;
});

export const code = computed(() => ownCode.value ?? example.value);

/** The step that the trace stands at, while the trace is open. */
export const tracedStep = computed(
  () => (resultTab.value === "Trace" && trace.value?.steps[position.value]) || null,
);

export const failedStep = computed(
  () => (run.value?.error && run.value.trace.findLast((step) => step.error)) || null,
);
