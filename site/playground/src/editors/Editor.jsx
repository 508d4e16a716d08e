import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { indentUnit, syntaxHighlighting } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { useLayoutEffect, useRef } from "preact/hooks";
import * as layers from "./decorations.js";

const fromOutside = Annotation.define();
const NONE = [];

/**
 * A CodeMirror editor. It is read-only without `onChange`, and starts a new history when `name` changes.
 * `onPoint(line, isCursor)` follows the mouse and the cursor, and `revealed` {line, align} scrolls.
 */
export function Editor(props) {
  const { name, text, revealed } = props;
  const element = useRef();
  const editor = useRef();
  const latest = useRef();
  latest.current = props;

  useLayoutEffect(() => {
    editor.current = new EditorView({ parent: element.current, doc: text, extensions: extensions(latest) });
    return () => editor.current.destroy();
  }, [name]);

  useLayoutEffect(() => {
    const old = editor.current.state.doc.toString();
    if (old !== text)
      editor.current.dispatch({ changes: difference(old, text), annotations: fromOutside.of(true) });
  }, [text]);

  for (const kind of ["marks", "highlights", "remarks", "labels"]) {
    const items = props[kind] ?? NONE;
    useLayoutEffect(() => editor.current.dispatch({ effects: layers[kind].set(items) }), [name, items]);
  }

  useLayoutEffect(() => {
    if (revealed) scrollTo(editor.current, revealed);
  }, [revealed]);

  return <div class="editor" ref={element} />;
}

function extensions(latest) {
  const { label, language, onChange, labels } = latest.current;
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
    [layers.marks, layers.highlights, layers.remarks, layers.labels].map(({ field }) => field),
    layers.hangingIndent,
    labels ? layers.labelMargin : [],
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
