// What of the page's state its links and the browser's history hold, and how it comes back from them.
import { batch, computed, effect, signal } from "@preact/signals";
import { apply, fetchSource, reveal, sceneOf, tell } from "./actions.js";
import { keepInHistory, visit } from "./address.js";
import { fragmentOf, readFragment } from "./links.js";
import { nearMiss } from "./spelling.js";
import * as state from "./state.js";

/** @import { Signal } from "@preact/signals" */
/** @import { Notice, Work } from "./types" */

/** Code that is ours, or that this visitor has already run. */
const trusted = new Set();

/**
 * The step or the erratum that a link names, until Python has told where it is.
 * @type {Signal<string | null>}
 */
const soughtPlace = signal(null);

const work = computed(() => ({
  ...state.draft.value,
  show: state.shown.value,
  story: state.story.value?.id,
  scene: state.story.value?.scene,
  code: state.ownCode.value,
  isHeld: state.isHeld.value,
}));

export async function currentLink() {
  const { source, edits, off, show, story, scene, code } = work.value;
  const hasEdits = Object.keys(edits).length > 0;
  const hasOwnErrata = String(off) !== String(state.site.value.off);
  const fragment = await fragmentOf({
    show,
    story,
    scene,
    source: source?.url ? { url: source.url } : (source ?? undefined),
    edits: hasEdits ? edits : undefined,
    off: hasOwnErrata ? off : undefined,
    // A later release may have another example, so a link that makes a point carries its call.
    code: code ?? ((source || hasEdits || hasOwnErrata ? state.example.value : null) || undefined),
  });
  return new URL(fragment, location.href).href;
}

export async function followAddress() {
  const { examples, errata, stories, program } = state.site.value;
  const witnesses = errata.map(({ witness }) => witness?.code);
  for (const code of [program, ...Object.values(examples), ...witnesses, ...stories.map(({ call }) => call)])
    trusted.add(code);
  effect(() => {
    if (state.run.value) trusted.add(state.run.value.code);
  });
  effect(revealSoughtPlace);
  await keepInHistory({ work, link: currentLink, follow, restore: (own) => batch(() => apply(own)) });
}

function revealSoughtPlace() {
  const [sought, view, entry] = [soughtPlace.value, state.view.value, state.entry.value];
  if (!sought || view?.draft !== state.draft.value || view.section !== state.section.value) return;
  soughtPlace.value = null;
  const step = view.links.find(({ step, line }) => step === sought && line >= entry?.line);
  const place = step ?? view.corrections.find(({ erratum }) => erratum === sought);
  if (place) reveal(place);
  if (step) state.pointed.value = { algorithm: step.algorithm, step: step.step, from: "source" };
}

/** @param {string} fragment */
async function follow(fragment) {
  /** @type {Work & { hasState?: boolean, at?: string | null }} */
  let link = {};
  /** @type {Notice | null} */
  let notice = null;
  try {
    link = await readFragment(fragment);
  } catch (error) {
    notice = { text: /** @type {Error} */ (error).message };
  }
  const story = state.site.value.stories.find(({ id }) => id === link.story);
  if (link.story && !story && !link.hasState) notice = missingStory(link.story);
  if (story && !link.hasState) link = sceneOf(story, 0);
  link.isHeld = typeof link.code === "string" && !trusted.has(link.code);
  const url = link.source?.url;
  if (url && url === state.source.value?.url) link.source = state.source.value;
  else if (url) [link, notice] = [{}, offerToFetch(url, link)];
  batch(() => {
    apply(link);
    soughtPlace.value = link.at ?? null;
    state.notice.value ??= notice;
  });
  return !state.notice.value;
}

/** @param {string} id */
function missingStory(id) {
  const { stories } = state.site.value;
  const ids = stories.map((story) => story.id);
  const meant = stories.find((story) => story.id === nearMiss(id, ids));
  return {
    text: `There is no story “${id}”.`,
    action: meant && { label: `Show ${meant.id}`, act: () => tell(meant, 0) },
  };
}

/**
 * @param {string} url
 * @param {Work} link
 */
function offerToFetch(url, link) {
  const act = async () => {
    try {
      const source = await fetchSource(url);
      visit(() => apply({ ...link, source }));
    } catch (error) {
      state.notice.value = {
        text: /** @type {Error} */ (error).message,
        action: { label: "Try again", act },
      };
    }
  };
  return { text: `This link is about the spec at ${url}`, action: { label: "Fetch it", act } };
}
