import { distance } from "fastest-levenshtein";

/**
 * The name that was probably meant, if there is one. A name may have been cut short, or be in the wrong case.
 * @param {string} given
 * @param {string[]} names
 */
export function nearMiss(given, names) {
  const wanted = given.toLowerCase();
  return names
    .map((name) => ({ name, cost: distance(wanted, name.toLowerCase()) }))
    .filter(({ name, cost }) => cost <= Math.max(2, wanted.length / 3) || name.toLowerCase().includes(wanted))
    .sort((one, other) => one.cost - other.cost)[0]?.name;
}
