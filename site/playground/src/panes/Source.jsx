// The spec's source and its Python, side by side.
import { computed } from "@preact/signals";
import { editSection, reveal, switchErrata } from "../actions.js";
import { Editor } from "../editors/Editor.jsx";
import { bikeshed, python } from "../editors/languages.js";
import * as state from "../state.js";
import { findings } from "../work.js";
import { Pane } from "./Pane.jsx";

const VERBS = { replace: "replaces this with", precede: "adds", follow: "adds", delete: "deletes this" };

const view = computed(() => (state.view.value?.section === state.section.value ? state.view.value : null));
const links = computed(() => view.value?.links ?? []);
const isHere = (place) => place?.section === state.section.value;
const linkTo = (place) =>
  place && links.value.find(({ algorithm, step }) => algorithm === place.algorithm && step === place.step);

// An inserted step has the lines of the step beside it, and stands in its erratum's remark.
const isInserted = ({ step }) => /[a-z]/.test(step);

const lit = computed(() =>
  [
    [linkTo(state.failedStep.value), "line-failed"],
    [linkTo(state.tracedStep.value), state.tracedStep.value?.error ? "line-failed" : "line-traced"],
    [linkTo(state.pointed.value), "line-pointed"],
  ].filter(([link]) => link),
);

const problems = computed(() => {
  const { value: broken } = state.broken;
  const all = broken
    ? [{ section: state.section.value, line: 1, ...broken }]
    : (state.reading.value?.problems ?? []);
  return all.filter(isHere);
});

const corrections = computed(() => (state.broken.value ? [] : (view.value?.corrections ?? [])));

const marks = computed(() => [
  ...state.editedLines.value.map((line) => ({ line, kind: "line-edited" })),
  ...problems.value.map((problem) => ({ ...problem, kind: "line-problem" })),
  ...corrections.value
    .filter(({ erratum, verb }) => /replace|delete/.test(verb) && !state.off.peek().includes(erratum))
    .map((correction) => ({ ...correction, kind: "line-corrected" })),
]);

const remarks = computed(() => {
  const remark = ({ line, endLine = line }, kind, text) => ({
    line: endLine,
    key: kind + text,
    content: <Remark kind={kind} text={text} />,
  });
  const isUnread = (finding) => problems.value.some(({ line }) => line === finding.line);
  const { value: failed } = state.failedStep;
  return [
    ...corrections.value.map((correction) => ({
      line: correction.verb === "precede" ? correction.line : correction.endLine,
      isAbove: correction.verb === "precede",
      key: JSON.stringify(correction),
      content: <Correction {...correction} />,
    })),
    ...problems.value.map((problem) => remark(problem, "problem", problem.message)),
    ...(isHere(failed) && !isUnread(failed)
      ? [remark(failed, "problem", `Step ${failed.step} ${failed.error}`)]
      : []),
    ...findings.value
      .filter((finding) => isHere(finding) && !isUnread(finding))
      .map((finding) => remark({ line: finding.line }, "finding", finding.message)),
  ];
});

const labels = computed(() => {
  const numbered = links.value.filter((link) => link.step && !isInserted(link));
  const firstOnLine = new Map(numbered.toReversed().map(({ line, step }) => [line, step]));
  return Array.from(firstOnLine, ([line, text]) => ({ line, text }));
});

const pythonLabels = computed(() =>
  links.value
    .filter(({ python }) => python.length)
    .map(({ python, step }) => ({ line: python[0], text: step })),
);

const sourceHighlights = computed(() =>
  lit.value.filter(([link]) => !isInserted(link)).map(([link, kind]) => ({ ...link, kind })),
);
const pythonHighlights = computed(() =>
  lit.value.flatMap(([link, kind]) => link.python.map((line) => ({ line, kind }))),
);
const revealedSource = computed(() => (isHere(state.revealed.value) ? state.revealed.value : null));

const revealedPython = computed(() => {
  const { value: pointed } = state.pointed;
  if (pointed?.from === "python") return null;
  const { value: revealed } = revealedSource;
  const link = linkTo(pointed ?? state.tracedStep.value) ?? (revealed && linkAt(revealed.line));
  return link?.python.length
    ? {
        line: link.python[0],
        align: !link.step ? "start" : pointed ? "nearest" : (revealed?.align ?? "nearest"),
      }
    : null;
});

const linkAt = (at) => links.value.find((link) => link.line <= at && at <= link.endLine && !isInserted(link));

function point(link, from) {
  const { value: before } = state.pointed;
  if (link && link !== linkTo(before))
    state.pointed.value = { algorithm: link.algorithm, step: link.step, from };
}

function pointAtPython(line, isCursor) {
  const link = links.value.find(({ python }) => python.includes(line));
  if (link && isCursor) reveal(link, "nearest");
  point(link, "python");
}

/** The parser's list of what it expected is long, so it is folded away. */
function Remark({ kind, text }) {
  const [, summary, expected] = text.match(/^(.*?); expected (.{80,})$/) ?? [];
  if (!expected) return <p class={`remark ${kind}`}>{text}</p>;
  return (
    <details class={`remark ${kind}`}>
      <summary>{summary}</summary>
      Expected {expected}
    </details>
  );
}

function Correction({ erratum, verb, text, line }) {
  const isOn = !state.off.value.includes(erratum);
  const [, kind = ""] = lit.value.find(([link]) => link.erratum === erratum && link.line === line) ?? [];
  const { reason } = state.site.value.errata.find(({ id }) => id === erratum) ?? {};
  return (
    <div class={`remark erratum ${isOn ? kind : "is-off"}`} title={reason}>
      <label>
        <input type="checkbox" checked={isOn} onChange={() => switchErrata([erratum], !isOn)} />
        Erratum <b>{erratum}</b> {isOn ? VERBS[verb] : "is off"}
      </label>
      {isOn && text && <pre>{text}</pre>}
    </div>
  );
}

export function SourcePane() {
  const { value: section } = state.section;
  const { name, isPrinted } = state.outline.value;
  const isEdited = Object.hasOwn(state.edits.value, section);
  const tools = (
    <>
      <span class="hint">
        {section === state.PROPOSAL ? "your proposal" : isPrinted ? "printed from the pinned model" : name}
      </span>
      {isEdited && <button onClick={() => editSection(state.sections.value.get(section))}>Undo edits</button>}
      {section !== state.PROPOSAL && (
        <a
          href={`https://www.w3.org/TR/webnn/#${encodeURIComponent(section)}`}
          target="_blank"
          rel="noreferrer"
        >
          At W3C
        </a>
      )}
    </>
  );
  return (
    <Pane id="source" title="Spec source" tools={tools}>
      <Editor
        name={section}
        label="Spec source"
        language={bikeshed}
        text={state.sectionText.value}
        onChange={editSection}
        onPoint={(line) => point(linkAt(line), "source")}
        marks={marks.value}
        highlights={sourceHighlights.value}
        remarks={remarks.value}
        labels={labels.value}
        revealed={revealedSource.value}
      />
    </Pane>
  );
}

export function PythonPane() {
  return (
    <Pane id="python" title="Generated Python" tools={<span class="hint">with the errata applied</span>}>
      <Editor
        name={state.section.value}
        label="Generated Python"
        language={python}
        text={view.value?.python ?? ""}
        onPoint={pointAtPython}
        labels={pythonLabels.value}
        highlights={pythonHighlights.value}
        revealed={revealedPython.value}
      />
      {state.activity.value === "loading" && !view.value && <Loading />}
    </Pane>
  );
}

function Loading() {
  const { value: share } = state.downloaded;
  const megabytes = Object.values(state.site.value.downloads).reduce((sum, size) => sum + size) / 1e6;
  return (
    <label class="loading">
      {share < 1
        ? `Fetching Python: ${(share * megabytes).toFixed(0)} of ${megabytes.toFixed(0)} MB`
        : "Compiling the spec"}
      {share < 1 ? <progress value={share} /> : <progress />}
      <small>It all runs in this tab. Nothing that you write leaves it.</small>
    </label>
  );
}
