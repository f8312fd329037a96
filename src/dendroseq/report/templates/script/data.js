// What explorer.py put into the page, and the few ways in which it is looked up.
//
// A *record* is a place in the columns of `data.records`. It *holds* a row of the tree; or, counted
// on from the rows, a sequence in `data.outside` (placed, or a query); or LEFT_OUT.

export const data = JSON.parse(document.getElementById("data").textContent);
export const rows = data?.sizes.length;
export const LEFT_OUT = -1;

export const isQuery = (record) => record >= data.records.firstQuery;

/** A record's text in a column that holds each distinct text once. */
export const textOf = (column, record) => column?.values[column.codes[record]] ?? "";

/** The colour of a cluster, counted from 1. 0 stands for what lies above the cut. */
export const colourOf = (number) => data.colours[Math.min(number, data.colours.length - 1)];

let holders;

/** The records of one row, in input order. */
export function recordsOf(row) {
  if (!holders) {
    holders = Array.from(data.sizes, () => []);
    data.records.held.forEach((held, record) => holders[held]?.push(record));
  }
  return holders[row];
}
