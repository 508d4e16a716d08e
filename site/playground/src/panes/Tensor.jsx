const MOST_ROWS = 24;
const MOST_COLUMNS = 16;
const MOST_MATRICES = 12;

/** A tensor's type and shape, over one grid for each matrix in it. `values` may be only the first ones. */
export function Tensor({ name, dataType, shape, values, isOutput }) {
  return (
    <figure class={`tensor ${isOutput ? "output" : "input"}`}>
      <figcaption>
        {name} <code>{`${dataType} [${shape.join(", ")}]`}</code>
      </figcaption>
      {values && <Matrices shape={shape.map(Number)} values={values} />}
    </figure>
  );
}

function Matrices({ shape, values }) {
  const [rows, columns] = [1, 1, ...shape].slice(-2);
  const outer = shape.slice(0, -2);
  const largest = Math.max(...values.map((value) => Math.abs(value)).filter(Number.isFinite), 0) || 1;
  const matrices = upTo(Math.min(values.length / (rows * columns), MOST_MATRICES));
  const cellsOf = (matrix, row) => {
    const start = (matrix * rows + row) * columns;
    return values.slice(start, start + Math.min(columns, MOST_COLUMNS));
  };
  const grids = matrices.map((matrix) =>
    upTo(Math.min(rows, MOST_ROWS))
      .map((row) => cellsOf(matrix, row))
      .filter((cells) => cells.length),
  );
  const total = shape.reduce((product, size) => product * size, 1);
  const count = grids.flat(2).length;
  return (
    <div class="matrices">
      {grids.map((grid, matrix) => (
        <table>
          {outer.length > 0 && <caption>[{indexOf(matrix, outer).join(", ")}, :, :]</caption>}
          <tbody>
            {grid.map((cells) => (
              <tr>
                {cells.map((value) => (
                  <Cell value={value} largest={largest} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      ))}
      {count < total && <small>{`${count} of ${total.toLocaleString("en")} values`}</small>}
    </div>
  );
}

function Cell({ value, largest }) {
  const weight = Math.min(Math.abs(value) / largest, 1) || 0;
  return (
    <td class={value < 0 ? "negative" : ""} style={{ "--weight": weight }} title={value} data-value={value}>
      {shortened(value)}
    </td>
  );
}

/** A rounded value keeps its trailing zeros, so that it is not taken for an exact one. */
function shortened(value) {
  if (!/[.e]/.test(value) || value.length <= 7) return value;
  const number = Number(value);
  return Number.isInteger(number) && Math.abs(number) <= 2 ** 24 ? String(number) : number.toPrecision(5);
}

const upTo = (count) => Array.from({ length: Math.ceil(count) }, (_, n) => n);

function indexOf(flat, shape) {
  const strideAfter = (axis) => shape.slice(axis + 1).reduce((product, size) => product * size, 1);
  return shape.map((size, axis) => Math.floor(flat / strideAfter(axis)) % size);
}
