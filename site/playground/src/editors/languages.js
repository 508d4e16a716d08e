import { javascriptLanguage } from "@codemirror/lang-javascript";
import { pythonLanguage } from "@codemirror/lang-python";
import { StreamLanguage } from "@codemirror/language";

const IDL_WORDS =
  /^(partial|interface|mixin|dictionary|enum|typedef|includes|optional|required|readonly|attribute|sequence|record)\b/;
const STEP_WORDS = /^(If|if|then|Otherwise|otherwise|Let|let|Set|set|Return|return|While|Switch)\b/;

// A link's brackets and scope are dimmed, so that the step reads as a sentence.
const LINKS = [
  { opening: /^\[=([^=\]]*[/|])?/, closing: "=]", style: "link" },
  { opening: /^\{\{([^{}]*\/)?/, closing: "}}", style: "typeName" },
  { opening: /^\|(?=\w+\|)/, closing: "|", style: "labelName" },
];

function idlToken(stream) {
  if (stream.match(/^\/\/.*/)) return "comment";
  if (stream.match(/^"[^"]*"/)) return "string";
  if (stream.match(IDL_WORDS)) return "keyword";
  if (stream.match(/^[A-Z]\w*/)) return "typeName";
  if (stream.match(/^\d[\w.]*/)) return "number";
  stream.match(/^\w+/) || stream.next();
  return null;
}

function linkToken(stream, state) {
  const { closing, style } = state.link;
  if (stream.match(closing)) {
    state.link = null;
    return "meta";
  }
  stream.skipTo(closing) || stream.skipToEnd();
  return style;
}

export const bikeshed = StreamLanguage.define({
  startState: () => ({ isIdl: false, link: null }),
  copyState: (state) => ({ ...state }),
  token(stream, state) {
    if (stream.sol()) state.link = null;
    if (state.link) return linkToken(stream, state);
    const tag = !(state.isIdl && !stream.match("</script", false)) && stream.match(/^<\/?[a-z][^<>]*>/);
    if (tag) {
      state.isIdl = /^<script[^>]*idl/.test(tag[0]);
      return "meta";
    }
    if (state.isIdl) return idlToken(stream);
    if (stream.sol() && stream.match(/^#+ .*/)) return "heading";
    if (stream.sol() && stream.match(/^\s*(\d+\.|::?)(?=\s|$)/)) return "meta";
    state.link = LINKS.find(({ opening }) => stream.match(opening)) ?? null;
    if (state.link) return "meta";
    if (stream.match(STEP_WORDS)) return "keyword";
    if (stream.match(/^"[^"]*"(?!\w)/, false) && stream.match(/^"\w*"/)) return "string";
    if (stream.match(/^\d+\b/)) return "number";
    stream.match(/^\w+/) || stream.next();
    return null;
  },
});

export { javascriptLanguage as javascript, pythonLanguage as python };
