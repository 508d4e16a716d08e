import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { indentUnit, syntaxHighlighting } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState } from "@codemirror/state";
import { BlockType, EditorView, hoverTooltip, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { render } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import * as layers from "./decorations.js";

const fromOutside = Annotation.define();
const HOVER_PAUSE = 600;
const NONE = [];
const LAYERS = ["marks", "underlines", "highlights", "remarks", "labels"];

/**
 * A CodeMirror editor. It is read-only without `onChange`, and has one history for each `name`.
 * `onPoint(line, isCursor)` follows the mouse and the cursor, and `revealed` {line, align} scrolls.
 * `onHover(line, column)` promises the {paragraphs, python} of a tooltip, or null.
 */
export function Editor(props) {
  const { name, text, revealed } = props;
  const element = useRef();
  const editor = useRef();
  const latest = useRef();
  const { current: left } = useRef(new Map());
  latest.current = props;

  useLayoutEffect(() => {
    const state = left.get(name) ?? EditorState.create({ doc: text, extensions: extensions(latest) });
    editor.current = new EditorView({ parent: element.current, state });
    return () => {
      left.set(name, editor.current.state);
      editor.current.destroy();
    };
  }, [name]);

  useLayoutEffect(() => {
    const old = editor.current.state.doc.toString();
    if (old !== text)
      editor.current.dispatch({ changes: difference(old, text), annotations: fromOutside.of(true) });
  }, [name, text]);

  for (const kind of LAYERS) {
    const items = props[kind] ?? NONE;
    useLayoutEffect(() => editor.current.dispatch({ effects: layers[kind].set(items) }), [name, items]);
  }

  useLayoutEffect(() => {
    if (revealed) scrollTo(editor.current, revealed);
  }, [revealed]);

  return <div class="editor" ref={element} />;
}

function extensions(latest) {
  const { label, language, onChange, onHover, labels } = latest.current;
  const lineAt = (view, offset) => view.state.doc.lineAt(offset).number;
  return [
    language,
    syntaxHighlighting(classHighlighter),
    history(),
    indentUnit.of("    "),
    // Tab is left to the browser, so that it moves on, and Mod-Enter to the page.
    keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap, ...searchKeymap]),
    EditorState.readOnly.of(!onChange),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": label }),
    LAYERS.map((kind) => layers[kind].field),
    EditorView.scrollMargins.of(() => ({ bottom: 56 })), // room for a remark under the cursor
    EditorView.scrollHandler.of(scrollWithin),
    layers.hangingIndent,
    labels ? layers.labelMargin : [],
    onHover ? hoverTooltip(tooltipFrom(onHover), { hoverTime: HOVER_PAUSE, hideOnChange: true }) : [],
    EditorView.updateListener.of(({ docChanged, selectionSet, transactions, state, view }) => {
      if (transactions.some((transaction) => transaction.annotation(fromOutside))) return;
      if (docChanged) latest.current.onChange(state.doc.toString());
      if (selectionSet) latest.current.onPoint?.(lineAt(view, state.selection.main.head), true);
    }),
    EditorView.domEventHandlers({
      mousemove({ x, y }, view) {
        latest.current.onPoint?.(lineAt(view, view.posAtCoords({ x, y }, false)), false);
      },
    }),
  ];
}

function tooltipFrom(onHover) {
  return async ({ state }, pos) => {
    const { number, from, text } = state.doc.lineAt(pos);
    const said = await onHover(number, [...text.slice(0, pos - from)].length);
    const create = () => {
      const dom = Object.assign(document.createElement("div"), { className: "reading" });
      render([said.paragraphs.map((paragraph) => <p>{paragraph}</p>), said.python && <pre>{said.python}</pre>], dom);
      return { dom };
    };
    return said && { pos, above: true, create };
  };
}

/** The one change between two texts, so that the view and the cursor stay put. */
function difference(old, text) {
  const most = Math.min(old.length, text.length);
  let start = 0;
  let end = 0;
  while (start < most && old[start] === text[start]) start++;
  while (end < most - start && old.at(-1 - end) === text.at(-1 - end)) end++;
  return { from: start, to: old.length - end, insert: text.slice(start, text.length - end) };
}

function scrollTo(view, { line, align }) {
  const { from } = view.state.doc.line(Math.max(1, Math.min(line, view.state.doc.lines)));
  view.dispatch({
    effects: EditorView.scrollIntoView(from, { y: align, yMargin: align === "start" ? 4 : 48 }),
  });
}

/** Only the user's own cursor may scroll the window. Anything else scrolls the editor alone. */
function scrollWithin(view, { head }, { y: align, yMargin }) {
  if (view.hasFocus && head === view.state.selection.main.head) return false;
  const line = view.lineBlockAt(head);
  const { top, bottom } = Array.isArray(line.type)
    ? line.type.find(({ type }) => type === BlockType.Text)
    : line;
  const { scrollTop, clientHeight } = view.scrollDOM;
  view.scrollDOM.scrollTop = {
    start: top - yMargin,
    center: (top + bottom - clientHeight) / 2,
    nearest: Math.min(Math.max(scrollTop, bottom + yMargin - clientHeight), top - yMargin),
  }[align];
  return true;
}
