// How the lines of two versions of a text correspond.
import { diffArrays } from "diff";

const MOST_DIFFERENCES = 1000;

/**
 * Lines count from 1. `changed` are lines of the new text, and `moved` gives an old line's new number.
 * A line that was rewritten has moved, and one that was deleted has not.
 * @param {string} old
 * @param {string} text
 */
export function compareLines(old, text) {
  const [before, after] = [old.split("\n"), text.split("\n")];
  const runs = diffArrays(before, after, { maxEditLength: MOST_DIFFERENCES }) ?? [
    { added: true, removed: false, count: after.length },
  ];
  /** @type {Map<number, number>} */
  const moved = new Map();
  /** @type {number[]} */
  const changed = [];
  /** @type {number[]} */
  let unpaired = [];
  let [from, to] = [1, 1];
  for (const { added, removed, count } of runs) {
    if (!added) unpaired = [];
    for (let n = 0; n < count; n++) {
      if (removed) {
        unpaired.push(from++);
        continue;
      }
      const origin = added ? unpaired.shift() : from++;
      if (origin) moved.set(origin, to);
      if (added) changed.push(to);
      to++;
    }
  }
  return { changed, moved };
}
