// The spec's source and its Python, side by side.
import { computed } from "@preact/signals";
import { applyFix, editSection, editedFiles, reveal, save, switchErrata, undoEdits } from "../actions.js";
import { Editor } from "../editors/Editor.jsx";
import { bikeshed, python } from "../editors/languages.js";
import { compareLines } from "../editors/lines.js";
import * as state from "../state.js";
import { hover } from "../work.js";
import { Pane } from "./Pane.jsx";

const VERBS = { replace: "replaces this with", precede: "adds", follow: "adds", delete: "deletes this" };

const view = computed(() => (state.view.value?.section === state.section.value ? state.view.value : null));
const isHere = (place) => place?.section === state.section.value;

/**
 * Those of some places in a draft that are in this section, at their lines of now. `anchor` is the old line.
 * A place `isRetyped` if one of its lines has been edited since.
 */
function placed(places, draft) {
  const here = draft?.source === state.source.value ? places.filter(isHere) : [];
  if (!here.length) return [];
  const { moved, changed } = compareLines(state.textIn(draft, state.section.value), state.sectionText.value);
  return here.flatMap((place) => {
    const line = moved.get(place.line);
    const endLine = moved.get(place.endLine) ?? line;
    const isRetyped = changed.some((edited) => line <= edited && edited <= endLine);
    return line ? { ...place, anchor: place.line, line, endLine, isRetyped } : [];
  });
}

const links = computed(() => placed(view.value?.links ?? [], view.value?.draft));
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
  if (broken) return placed([{ section: state.section.value, line: 1, ...broken }], broken.draft);
  return placed(state.reading.value?.problems ?? [], state.reading.value?.draft);
});

const corrections = computed(() => placed(view.value?.corrections ?? [], view.value?.draft));
// The next review may be seconds away.
const reviewed = (part) =>
  computed(() =>
    placed(state.review.value.check?.[part] ?? [], state.review.value.draft).filter(({ isRetyped }) => !isRetyped),
  );
const findings = reviewed("findings");
const fixes = reviewed("fixes");

const lapsed = computed(() => placed(state.reading.value?.lapsed ?? [], state.reading.value?.draft));

const editedLines = computed(() => {
  const original = state.sections.value.get(state.section.value);
  return original ? compareLines(original, state.sectionText.value).changed : [];
});

const fromPin = (part) =>
  computed(() => placed(state.revision.value.changed.flatMap((change) => change[part]), state.revision.value.draft));
const changedLines = fromPin("marks");
const formerSteps = fromPin("were");

const marks = computed(() => [
  ...changedLines.value.map((place) => ({ ...place, kind: "line-changed" })),
  ...editedLines.value.map((line) => ({ line, kind: "line-edited" })),
  ...problems.value.map((problem) => ({ ...problem, kind: "line-problem" })),
  ...corrections.value
    .filter(({ erratum, verb }) => /replace|delete/.test(verb) && !state.off.peek().includes(erratum))
    .map((correction) => ({ ...correction, kind: "line-corrected" })),
]);

// A line that has a problem of reading is marked for that alone.
const isRead = (finding) => !problems.value.some(({ line }) => line === finding.line);

const underlines = computed(() =>
  [...problems.value, ...findings.value.filter((one) => one.fault && !one.isKnown && isRead(one))].map(
    ({ line, fault }) => ({ ...fault, line: line + (fault?.below ?? 0) }),
  ),
);

const remarks = computed(() => {
  const remark = ({ line, endLine = line }, kind, text) => ({
    line: endLine,
    key: kind + text,
    content: <p class={`remark ${kind}`}>{text}</p>,
  });
  const failed = placed([state.failedStep.value], state.run.value?.draft);
  return [
    ...formerSteps.value.map(({ line, text, isDeleted }) => ({
      ...remark({ line }, "former", `${isDeleted ? "Deleted from the pin here" : "In the pin this meant"}: ${text}`),
      isAbove: true,
    })),
    ...corrections.value.map((correction) => ({
      line: correction.verb === "precede" ? correction.line : correction.endLine,
      isAbove: correction.verb === "precede",
      key: [correction.erratum, correction.verb, correction.text, correction.anchor].join(),
      content: <Correction {...correction} />,
    })),
    ...lapsed.value.map(({ id, reason, isFixed, ...place }) =>
      remark(place, isFixed ? "erratum" : "lapsed", `Erratum ${id} no longer applies: ${reason}.`),
    ),
    ...problems.value.map((problem) => remark(problem, "problem", problem.message)),
    ...failed.filter(isRead).map((step) => remark(step, "problem", `Step ${step.step} ${step.error}`)),
    ...findings.value
      .filter(isRead)
      .map((finding) => remark(finding.step ? finding : { line: finding.line }, "finding", finding.message)),
    ...fixes.value.map((fix) => ({
      line: fix.endLine,
      key: JSON.stringify(fix),
      content: (
        <button class="link fix" onClick={() => applyFix(fix)}>
          {fix.title}
        </button>
      ),
    })),
  ];
});

const labels = computed(() => {
  const numbered = links.value.filter((link) => link.step && !isInserted(link));
  const firstOnLine = new Map(numbered.toReversed().map(({ line, step }) => [line, step]));
  return Array.from(firstOnLine, ([line, text]) => ({ line, text }));
});

const pythonLabels = computed(() =>
  (view.value?.links ?? [])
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

function Correction({ erratum, verb, text, anchor }) {
  const isOn = !state.off.value.includes(erratum);
  const isOwn = (link) => link.erratum === erratum && link.anchor === anchor;
  const [, kind = ""] = lit.value.find(([link]) => isOwn(link)) ?? [];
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
      {isEdited && <button onClick={undoEdits}>Undo edits</button>}
      {editedFiles().map((file) => (
        <button onClick={() => save(file)}>{`Save ${file.name}`}</button>
      ))}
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
        key={state.isOutlined.value && state.outline.value}
        name={section}
        label="Spec source"
        language={bikeshed}
        text={state.sectionText.value}
        onChange={state.isOutlined.value ? editSection : null}
        onPoint={(line) => point(linkAt(line), "source")}
        onHover={hover}
        marks={marks.value}
        underlines={underlines.value}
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
