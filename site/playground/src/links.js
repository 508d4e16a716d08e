// The state of the page as the fragment of its address. Every release must read every earlier format.
//
// Format 1 has the parameters v=1, show (an algorithm), story (an id), and state: deflated JSON in
// base64url, with any of source {name, text} or {url}, edits {section id: text}, off [erratum id], code,
// and scene (a position in the story). A link that is written by hand, with no state, may leave out v.
// The parameter at names the step or the erratum to scroll to. The site writes it, and the page does not keep it.

const FORMAT = "1";
const MOST_BYTES = 40 * 2 ** 20;

export async function fragmentOf({ show, story, ...state }) {
  const parameters = new URLSearchParams({ v: FORMAT, show, ...(story && { story }) });
  const json = JSON.stringify(state);
  if (json !== "{}") {
    const deflated = new Blob([json]).stream().pipeThrough(new CompressionStream("deflate"));
    const bytes = await new Response(deflated).bytes();
    parameters.set("state", bytes.toBase64({ alphabet: "base64url", omitPadding: true }));
  }
  return `#${parameters}`;
}

/** Throws an error whose message is for the reader. */
export async function readFragment(fragment) {
  const parameters = new URLSearchParams(fragment.slice(1));
  const hasState = parameters.has("state");
  if ((parameters.get("v") ?? (hasState ? null : FORMAT)) !== FORMAT) {
    throw new Error(
      `This link has format ${parameters.get("v") ?? "none"}, and this playground reads format ${FORMAT}.`,
    );
  }
  try {
    const state = hasState ? checked(JSON.parse(await inflated(parameters.get("state")))) : {};
    const [show, story, at] = ["show", "story", "at"].map((name) => parameters.get(name));
    return { ...state, hasState, show, story, at };
  } catch {
    throw new Error("This link is damaged. It may have been cut short when it was copied.");
  }
}

function inflated(text) {
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, controller) {
      if ((size += chunk.length) > MOST_BYTES) throw new RangeError("the state is too large");
      controller.enqueue(chunk);
    },
  });
  const bytes = new Blob([Uint8Array.fromBase64(text, { alphabet: "base64url" })]).stream();
  return new Response(bytes.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).text();
}

function checked({ source, edits, off, code, scene }) {
  const texts = [
    ...(source ? ("url" in source ? [source.url] : [source.name, source.text]) : []),
    ...Object.values(edits ?? {}),
    ...(off ?? []),
    code ?? "",
  ];
  const isWellFormed = texts.every((text) => typeof text === "string") && Array.isArray(off ?? []);
  if (!isWellFormed || !Number.isInteger(scene ?? 0)) throw new TypeError("the state is not well formed");
  return { source, edits: edits && { ...edits }, off, code, scene };
}
