// What the user can do.
import { batch } from "@preact/signals";
import { visit } from "./address.js";
import { compareLines } from "./editors/lines.js";
import { fetched } from "./sandbox/engine.js";
import { nearMiss } from "./spelling.js";
import * as state from "./state.js";

const FIRST_SHOWN = "slice";

/** What a link shows, until the link's own text has been read, which may define it. */
let sought = null;

const entryNamed = (wanted) => state.entries.value.find(({ name }) => name === wanted);

export function pick(name, goesOn = false) {
  visit(() => {
    state.story.value = state.notice.value = null;
    show(name);
    if (state.entry.value?.kind === "operator") loadCode(null);
  }, goesOn);
}

/** Shows an algorithm from its first change, or else from its start. */
export function show(name) {
  const { changed } = state.revision.value;
  const entry =
    entryNamed(name) ??
    changedOperators()[0] ??
    (changed[0] && entryAt(changed[0])) ??
    entryNamed(FIRST_SHOWN) ??
    state.entries.value[0];
  const { section } = entry;
  const original = state.sections.value.get(section);
  const [edited] = original ? compareLines(original, state.textIn(state.draft.value, section)).changed : [];
  const line = edited ?? changed.find((part) => entryAt(part) === entry)?.line;
  state.shown.value = entry.name;
  if (line) reveal({ section, line });
  else reveal(entry, "start");
}

/** Those whose own steps, IDL or table an opened file has changed. */
export function changedOperators() {
  const entries = state.revision.value.changed.map(entryAt).filter((entry) => entry?.kind === "operator");
  return [...new Set(entries)];
}

export function reveal({ section, line }, align = "center") {
  batch(() => {
    state.section.value = section;
    state.pointed.value = null;
    state.revealed.value = { section, line, align };
  });
}

/** Brings the picker, the source and the review to a place. The call stays if it has to do with the place. */
export function goTo(place, { keepsCall = false } = {}) {
  visit(() => {
    const { value: code } = state.code;
    reveal(place);
    const entry = entryAt(place);
    if (entry.name === state.shown.value) return;
    state.shown.value = entry.name;
    if (keepsCall) state.ownCode.value = code === state.example.value ? null : code;
    else if (entry.kind === "operator") loadCode(null);
  });
  document.getElementById("source").scrollIntoView({ block: "nearest" });
}

function entryAt({ section, line }) {
  const here = state.entries.value.filter((entry) => entry.section === section);
  return (
    here.find((entry) => entry.line <= line && line <= entry.endLine) ??
    here.find((entry) => entry.name === state.shown.value) ??
    here.find((entry) => entry.kind === "operator") ??
    here[0]
  );
}

/** Runs a witness, and shows the operator that it calls, or else `place`. */
export function loadWitness({ code, entry: name }, place) {
  visit(() => {
    const entry = entryNamed(name) ?? (place?.section && entryAt(place));
    if (entry) show(entry.name);
    if (entry && entry.section === place?.section) reveal(place);
    loadCode(code);
    state.resultTab.value = "Result";
  });
}

export function editSection(text) {
  const { [state.section.value]: _, ...others } = state.edits.value;
  const isOriginal = text === state.sections.value.get(state.section.value);
  state.edits.value = isOriginal ? others : { ...others, [state.section.value]: text };
}

/** `from` and `to` are columns of its first and its last line. */
export function applyFix({ line, endLine, from, to, text }) {
  const lines = state.sectionText.value.split("\n");
  lines.splice(line - 1, endLine - line + 1, lines[line - 1].slice(0, from) + text + lines[endLine - 1].slice(to));
  editSection(lines.join("\n"));
}

export function undoEdits() {
  const undo = () => visit(() => editSection(state.sections.value.get(state.section.value)));
  if (state.section.value !== state.PROPOSAL) return undo();
  state.question.value = { text: "This discards what you have written in the proposal.", act: undo };
}

/** The files that have edits: the whole spec, the proposal, or both. Each is a SPEC for the commands. */
export function editedFiles() {
  const isProposal = (id) => id === state.PROPOSAL;
  const edited = Object.keys(state.edits.value);
  const hasProposal = edited.length > 0 && state.textIn(state.draft.value, state.PROPOSAL).trim();
  return [
    !edited.every(isProposal) && { name: state.outline.value.name, holds: (id) => !isProposal(id) },
    hasProposal && { name: "proposal.bs", holds: isProposal },
  ].filter(Boolean);
}

export function save({ name, holds }) {
  const texts = [...state.sections.value.keys()].filter(holds).map((id) => state.textIn(state.draft.value, id));
  const href = URL.createObjectURL(new Blob([texts.join("\n").replaceAll("\n", state.outline.value.newline)]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** Does what replaces all of the user's edits, and perhaps their call, but asks first if there are any. */
function replacingWork(doing, act, { keepsCall }) {
  const { story, site, edits } = state;
  const ours = [{}, { [state.PROPOSAL]: site.value.proposal }, story.value?.scenes[story.value.scene].edits];
  const hasEdits = !ours.some((given) => JSON.stringify(given) === JSON.stringify(edits.value));
  const lost = [hasEdits && "edits", !keepsCall && ownCall() !== null && "call"].filter(Boolean);
  if (!lost.length) return visit(act);
  state.question.value = { text: `${doing} discards your ${lost.join(" and your ")}.`, act: () => visit(act) };
}

/** Null if the call is an example or a story's. */
function ownCall() {
  const { value: code } = state.ownCode;
  const ours = [state.example.value, ...state.site.value.stories.map(({ call }) => call)];
  return ours.includes(code) ? null : code;
}

export function switchErrata(ids, isOn) {
  const others = state.off.value.filter((id) => !ids.includes(id));
  state.off.value = isOn ? others : [...others, ...ids].sort();
}

export function loadCode(code) {
  batch(() => {
    state.ownCode.value = code;
    state.isHeld.value = false;
  });
}

export function loadExample() {
  visit(() => {
    state.foundExamples.value = {}; // a new operator's arguments may have changed since
    loadCode(null);
  });
}

export function requestRun() {
  batch(() => {
    state.isHeld.value = false;
    state.runRequests.value += 1;
  });
}

export function stepTo(position) {
  const { steps } = state.trace.value;
  batch(() => {
    state.position.value = Math.max(0, Math.min(position, steps.length - 1));
    if (state.tracedStep.value) reveal(state.tracedStep.value, "nearest");
  });
}

export function newOperator() {
  const start = { section: state.PROPOSAL, line: 1 };
  visit(() => {
    state.story.value = null;
    reveal(start, "start");
    if (!state.sectionText.value.trim()) editSection(state.site.value.proposal);
    state.shown.value = entryAt(start).name;
    loadCode(null);
  });
}

export function sceneOf(story, scene) {
  return { story: story.id, scene, show: story.show, code: story.call, ...story.scenes[scene] };
}

export function tell(story, scene) {
  const keepsCall = story.id === state.story.value?.id;
  const call = keepsCall && ownCall() !== null && { code: ownCall(), isHeld: state.isHeld.value };
  replacingWork("This story", () => apply({ ...sceneOf(story, scene), ...call }), { keepsCall });
}

/** `source` is a file's name and text, or null for the site's own spec. */
export function openSource(source, outline) {
  const act = () => {
    const call = { code: ownCall(), isHeld: state.isHeld.value };
    state.outline.value = { ...outline, source };
    state.reading.value = state.view.value = null;
    const isChanged = outline.changed.length > 0;
    apply({ source, ...call, ...(!isChanged && state.entry.value && { show: state.shown.value }) });
    state.reviewTab.value = isChanged ? "Changed" : "Review";
  };
  replacingWork(`Opening ${source?.name ?? outline.name}`, act, { keepsCall: true });
}

export async function fetchSource(url) {
  const address = new URL(url, location.href);
  if (!/^https?:$/.test(address.protocol)) throw new Error("the address must start with https: or http:");
  const onGitHub = address.href.match(/^https:\/\/github\.com\/([^/]+\/[^/]+)\/blob\/([^?#]+)/);
  const text = await fetched(
    onGitHub ? `https://raw.githubusercontent.com/${onGitHub[1]}/${onGitHub[2]}` : address,
    (response) => response.text(),
    "Check the address. If its server does not let other sites read it, save the file and open it from disk.",
  );
  return { url: address.href, name: address.pathname.split("/").pop() || "index.bs", text };
}

/**
 * Replaces all that the user has chosen.
 * @param {import("./types").Work} work
 */
export function apply({
  source = null,
  edits = {},
  off = state.site.value.off,
  code = null,
  isHeld = false,
  story,
  scene = 0,
  show: name,
}) {
  const stories = source ? [] : state.site.value.stories;
  const told = stories.find(({ id, scenes }) => id === story && scenes[scene]);
  state.notice.value = state.question.value = state.offered.value = null;
  if (JSON.stringify(source) !== JSON.stringify(state.source.value)) {
    state.source.value = source;
    state.review.value = {};
  }
  state.edits.value = edits;
  const { errata } = state.site.value;
  const isOff = ({ id, formerIds }) => [id, ...formerIds].some((known) => off.includes(known));
  state.off.value = errata
    .filter(isOff)
    .map(({ id }) => id)
    .sort();
  state.story.value = told ? { ...told, scene } : null;
  state.ownCode.value = code;
  state.isHeld.value = isHeld;
  sought = null;
  show(name);
  if (told) {
    const { edits: own, line } = told.scenes[scene];
    reveal({ section: own[state.PROPOSAL] ? state.PROPOSAL : state.section.value, line });
  }
  if (state.isOutlined.value && (!name || state.shown.value === name)) return;
  if (state.isOutlined.value && !Object.keys(edits).length) return reportMissing(name);
  state.shown.value = sought = name ?? "";
  if (edits[state.PROPOSAL]) reveal({ section: state.PROPOSAL, line: 1 }, "start");
}

function reportMissing(name) {
  const meant = nearMiss(
    name,
    state.entries.value.map((entry) => entry.name),
  );
  state.notice.value = {
    text: `This spec has no algorithm “${name}”.`,
    action: meant && { label: `Show ${meant}`, act: () => pick(meant) },
  };
}

/** An edit can add, move, rename or delete the algorithm that is picked. `before` was its entry. */
export function followEntry(before) {
  const { value: entry } = state.entry;
  const name = sought;
  sought = null;
  if (name === state.shown.value) {
    show(name);
    if (name && !entry) reportMissing(name);
    return;
  }
  if (entry && !entry.isDeleted) {
    if (entry.section !== before?.section && entry.section !== state.section.value) reveal(entry, "start");
    return;
  }
  const here = state.entries.value.filter(({ section }) => section === state.section.value);
  const isNew = ({ name }) => !state.outline.value.entries.some((old) => old.name === name);
  const heirs = entry ? here.filter((heir) => isNew(heir) && heir.kind === entry.kind) : here;
  const heir = heirs.findLast(({ kind }) => kind === "operator") ?? heirs[0];
  if (heir) state.shown.value = heir.name;
  else if (!entry) show(null);
}
