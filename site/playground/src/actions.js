// What the user can do.
import { batch, computed, effect } from "@preact/signals";
import { fragmentOf, readFragment } from "./links.js";
import { fetched } from "./sandbox/engine.js";
import * as state from "./state.js";

const FIRST_SHOWN = "slice";
const ADDRESS_DELAY = 250;

/** Code that is ours, or that this visitor has already run. */
const trusted = new Set();
let startsNewVisit = false;

export function pick(name) {
  visit(() => {
    state.story.value = null;
    show(name);
    if (state.entry.value?.kind === "operator") loadCode(null);
  });
}

export function show(name) {
  const { value: entries } = state.entries;
  const entry =
    [name, FIRST_SHOWN].map((wanted) => entries.find((e) => e.name === wanted)).find(Boolean) ?? entries[0];
  state.shown.value = entry.name;
  reveal(entry, "start");
}

export function reveal({ section, line }, align = "center") {
  batch(() => {
    state.section.value = section;
    state.pointed.value = null;
    state.revealed.value = { section, line, align };
  });
}

export function editSection(text) {
  const { [state.section.value]: _, ...others } = state.edits.value;
  const isOriginal = text === state.sections.value.get(state.section.value);
  state.edits.value = isOriginal ? others : { ...others, [state.section.value]: text };
}

export function switchErrata(ids, isOn) {
  const others = state.off.value.filter((id) => !ids.includes(id));
  state.off.value = isOn ? others : [...others, ...ids].sort();
}

export function loadWitness(code) {
  visit(() => {
    loadCode(code);
    state.resultTab.value = "Result";
  });
}

function loadCode(code) {
  batch(() => {
    state.ownCode.value = code;
    state.isHeld.value = false;
  });
}

export function loadExample() {
  batch(() => {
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
  visit(() => {
    state.story.value = null;
    reveal({ section: state.PROPOSAL, line: 1 }, "start");
    if (!state.sectionText.value.trim()) editSection(state.site.value.proposal);
    state.shown.value = "";
    loadCode(null);
  });
}

export function tell(id, position) {
  const story = state.site.value.stories.find((story) => story.id === id);
  visit(() =>
    apply({ story: id, scene: position, show: story.show, code: story.call, ...story.scenes[position] }),
  );
}

/** `source` is a file's name and text, or null for the site's own spec. */
export function openSource(source) {
  visit(() => apply({ source, show: state.shown.value, code: state.ownCode.value }));
}

export async function fetchSource(url) {
  const address = new URL(url, location.href);
  if (!/^https?:$/.test(address.protocol)) throw new Error("the address must start with https: or http:");
  const onGitHub = address.href.match(/^https:\/\/github\.com\/([^/]+\/[^/]+)\/blob\/([^?#]+)/);
  const response = await fetched(
    onGitHub ? `https://raw.githubusercontent.com/${onGitHub[1]}/${onGitHub[2]}` : address,
  );
  return {
    url: address.href,
    name: address.pathname.split("/").pop() || "index.bs",
    text: await response.text(),
  };
}

function apply({
  source = null,
  edits = {},
  off = state.site.value.off,
  code = null,
  story,
  scene,
  show: name,
}) {
  const stories = source ? [] : state.site.value.stories;
  const told = stories.find(({ id, scenes }) => id === story && scenes[scene ?? 0]);
  state.notice.value = null;
  state.source.value = source;
  state.edits.value = edits;
  state.off.value = off;
  state.story.value = told ? { ...told, scene: scene ?? 0 } : null;
  state.ownCode.value = code;
  state.isHeld.value = code !== null && !trusted.has(code);
  show(name);
  const line = told?.scenes[scene ?? 0].line ?? state.editedLines.value[0];
  if (line) reveal({ section: state.section.value, line });
  // The algorithm may be one that only the edits or the other file define.
  if (name && state.shown.value !== name && (source || Object.keys(edits).length)) state.shown.value = name;
}

async function followLink() {
  try {
    const link = await readFragment(location.hash);
    const story = link.code == null && state.site.value.stories.find(({ id }) => id === link.story);
    if (story) Object.assign(link, { show: story.show, code: story.call, scene: 0 }, story.scenes[0]);
    const url = link.source?.url;
    if (url && url !== state.source.value?.url) askToFetch(link);
    else batch(() => apply(url ? { ...link, source: state.source.value } : link));
  } catch (error) {
    batch(() => apply({}));
    state.notice.value = { text: error.message };
  }
}

function askToFetch(link) {
  batch(() => apply({ show: link.show }));
  const act = async () => {
    try {
      const source = await fetchSource(link.source.url);
      batch(() => apply({ ...link, source }));
    } catch (error) {
      state.notice.value = { text: `${link.source.url} cannot be fetched: ${error.message}` };
    }
  };
  state.notice.value = {
    text: `This link is about the spec at ${link.source.url}`,
    action: { label: "Fetch it", act },
  };
}

const linked = computed(() => {
  const [source, edits, off, story] = [state.source, state.edits, state.off, state.story].map(
    ({ value }) => value,
  );
  const hasEdits = Object.keys(edits).length > 0;
  const hasOwnErrata = String(off) !== String(state.site.value.off);
  return {
    show: state.shown.value,
    story: story?.id,
    scene: story?.scene,
    source: source ? (source.url ? { url: source.url } : source) : undefined,
    edits: hasEdits ? edits : undefined,
    off: hasOwnErrata ? off : undefined,
    // A later release may have another example, so a link that makes a point carries its call.
    code:
      state.ownCode.value ??
      ((source || hasEdits || hasOwnErrata) && state.example.value ? state.example.value : undefined),
  };
});

export async function currentLink() {
  return new URL(await fragmentOf(linked.value), location.href).href;
}

/** A change that the browser's Back button undoes. */
function visit(change) {
  startsNewVisit = true;
  batch(change);
}

/** Reads the state from the address, and from then on keeps the two alike. */
export async function followAddress() {
  const { examples, errata, stories, program } = state.site.value;
  const ours = [
    program,
    ...Object.values(examples),
    ...errata.map((e) => e.witness),
    ...stories.map((s) => s.call),
  ];
  for (const code of ours) trusted.add(code);
  effect(() => {
    if (state.run.value) trusted.add(state.run.value.code);
  });
  await followLink();
  addEventListener("hashchange", followLink);
  effect(() => {
    linked.value;
    if (state.notice.value && !startsNewVisit) return; // keeps a link that has not been followed
    const timer = setTimeout(async () => {
      const link = await currentLink();
      if (link !== location.href) history[startsNewVisit ? "pushState" : "replaceState"](null, "", link);
      startsNewVisit = false;
    }, ADDRESS_DELAY);
    return () => clearTimeout(timer);
  });
}
