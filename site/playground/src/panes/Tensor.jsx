import { useState } from "preact/hooks";

const AT_FIRST = { rows: 24, columns: 16, matrices: 12 };
const VECTOR_ROW = 10;

/** A tensor's type and shape, over one grid for each matrix in it. `values` may be only the first ones. */
export function Tensor({ name, line, dataType, shape, values, isOutput }) {
  return (
    <figure class={`tensor ${isOutput ? "output" : "input"}`}>
      <figcaption>
        {name} <code>{`${dataType} [${shape.join(", ")}]`}</code> {line && <small>read on line {line}</small>}
      </figcaption>
      {values && <Matrices key={String(shape)} shape={shape.map(Number)} values={values} />}
    </figure>
  );
}

function Matrices({ shape, values }) {
  const [isWhole, setWhole] = useState(false);
  const most = isWhole ? {} : AT_FIRST;
  const isWrapped = shape.length === 1 && shape[0] > AT_FIRST.columns;
  const [rows, columns] = isWrapped
    ? [Math.ceil(shape[0] / VECTOR_ROW), VECTOR_ROW]
    : [1, 1, ...shape].slice(-2);
  const outer = shape.slice(0, -2);
  const largest = Math.max(...values.map((value) => Math.abs(value)).filter(Number.isFinite), 0) || 1;
  const inRows = chunks(values, columns).map((cells) => cells.slice(0, most.columns));
  const grids = chunks(inRows, rows)
    .slice(0, most.matrices)
    .map((grid) => grid.slice(0, most.rows));
  const total = shape.reduce((product, size) => product * size, 1);
  const count = grids.flat(2).length;
  return (
    <div class="matrices">
      {grids.map((grid, matrix) => (
        <table>
          {outer.length > 0 && <caption>[{indexOf(matrix, outer).join(", ")}, :, :]</caption>}
          <tbody>
            {grid.map((cells, row) => (
              <tr>
                {isWrapped && <th scope="row">[{row * columns}]</th>}
                {cells.map((value) => (
                  <Cell value={value} largest={largest} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      ))}
      {count < total && (
        <small>
          {`${count.toLocaleString("en")} of ${total.toLocaleString("en")} values `}
          {count < values.length && (
            <button class="link" onClick={() => setWhole(true)}>
              {values.length < total ? `Show the first ${values.length.toLocaleString("en")}` : "Show all"}
            </button>
          )}
        </small>
      )}
    </div>
  );
}

function Cell({ value, largest }) {
  const weight = Math.min(Math.abs(value) / largest, 1) || 0;
  return (
    <td class={value < 0 ? "negative" : ""} style={{ "--weight": weight }} data-value={value}>
      {value}
    </td>
  );
}

const chunks = (items, size) =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, n) => items.slice(n * size, (n + 1) * size));

function indexOf(flat, shape) {
  const strideAfter = (axis) => shape.slice(axis + 1).reduce((product, size) => product * size, 1);
  return shape.map((size, axis) => Math.floor(flat / strideAfter(axis)) % size);
}
