// What an editor shows besides its text. Each kind is set as a whole, and moves with the text until then.
import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, WidgetType, gutter } from "@codemirror/view";
import { render } from "preact";

function layer(rangesOf, provide) {
  const replace = StateEffect.define();
  const field = StateField.define({
    create: () => RangeSet.empty,
    update(ranges, { changes, effects, newDoc }) {
      const items = effects.find((effect) => effect.is(replace))?.value;
      const within = items?.filter(({ line }) => line >= 1 && line <= newDoc.lines);
      return within
        ? RangeSet.of(
            within.flatMap((item) => rangesOf(item, newDoc)),
            true,
          )
        : ranges.map(changes);
    },
    provide,
  });
  return { field, set: (items) => replace.of(items) };
}

const asDecorations = (field) => EditorView.decorations.from(field);

function lineRanges({ line, endLine = line, kind }, doc) {
  const count = Math.max(Math.min(endLine, doc.lines) - line, 0) + 1;
  return Array.from({ length: count }, (_, n) =>
    Decoration.line({ class: kind }).range(doc.line(line + n).from),
  );
}

class Remark extends WidgetType {
  constructor({ key, content }) {
    super();
    Object.assign(this, { key, content });
  }
  eq(other) {
    return other.key === this.key;
  }
  toDOM() {
    const element = Object.assign(document.createElement("div"), { className: "remark-holder" });
    render(this.content, element);
    return element;
  }
  destroy(element) {
    render(null, element);
  }
}

class Label extends GutterMarker {
  constructor(text) {
    super();
    this.text = text;
  }
  eq(other) {
    return other.text === this.text;
  }
  toDOM() {
    return document.createTextNode(this.text);
  }
}

/** Items {line, endLine, kind} colour lines. Marks last, and highlights follow the pointer. */
export const marks = layer(lineRanges, asDecorations);
export const highlights = layer(lineRanges, asDecorations);

/** Items {line, from, to} underline some columns of a line, or without `from` all of its text. */
export const underlines = layer(({ line, from, to }, doc) => {
  const { text, from: start } = doc.line(line);
  const [first, last] = [from ?? text.search(/\S|$/), Math.min(to ?? text.length, text.length)];
  return first < last ? Decoration.mark({ class: "at-fault" }).range(start + first, start + last) : [];
}, asDecorations);

/**
 * Items {line, isAbove, key, content} put a component below or above a line. One that is below a line belongs
 * to the start of the next: CodeMirror reads a key at the end of a line with a block as deleting the line break.
 */
export const remarks = layer((item, doc) => {
  const next = item.isAbove ? item.line : item.line + 1;
  const [at, side] = next > doc.lines ? [doc.length, 1] : [doc.line(next).from, item.isAbove ? -1 : -2];
  return Decoration.widget({ widget: new Remark(item), block: true, side }).range(at);
}, asDecorations);

/** Items {line, text} stand in the margin. */
export const labels = layer(({ line, text }, doc) => new Label(text).range(doc.line(line).from));
export const labelMargin = gutter({
  class: "step-numbers",
  markers: (view) => view.state.field(labels.field),
});

/** A wrapped line goes on under its own start. */
export const hangingIndent = EditorView.decorations.compute(["doc"], ({ doc }) => {
  const ranges = [];
  for (let number = 1; number <= doc.lines; number++) {
    const { text, from } = doc.line(number);
    const [, spaces, marker] = text.match(/^( *)(\d+\. )?/);
    const style = `--hang: ${Math.min(spaces.length, 24) + (marker?.length ?? 2)}ch`;
    ranges.push(Decoration.line({ attributes: { style } }).range(from));
  }
  return RangeSet.of(ranges);
});
