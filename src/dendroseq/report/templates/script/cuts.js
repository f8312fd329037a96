// Reading a cut and finding its clusters, just as the pipeline does.
//
// Nodes are numbered as in SciPy: rows first, then merges. A *place* is a rank in drawing order.

import { data, rows } from "dendroseq/data.js";
import { whole } from "dendroseq/html.js";

const isWithin = (distance, height) => distance <= height * (1 + data.tie);

/** A linkage. If it has a tree, each node gets its leaves (`count`), their `start` and its `y`. */
export function layOut(name) {
  const given = { name, ...data.linkages[name] };
  const { children } = given;
  if (!children) return given;
  const nodes = 2 * rows - 1;
  const [count, start, y] = [1, 0, 0].map((value) => new Float64Array(nodes).fill(value));
  const order = new Int32Array(rows);
  children.forEach(([a, b], merge) => (count[rows + merge] = count[a] + count[b]));
  for (let node = nodes - 1; node >= rows; node--) {
    const [a, b] = children[node - rows];
    [start[a], start[b]] = [start[node], start[node] + count[a]];
  }
  for (let row = 0; row < rows; row++) [order[start[row]], y[row]] = [row, start[row] + 0.5];
  children.forEach(([a, b], merge) => (y[rows + merge] = (y[a] + y[b]) / 2));
  return { ...given, count, start, y, order };
}

/** Gives `{ name, clusters, position }`, or `{ problem }` for anything that is not wholly a cut. */
export function readCut(linkage, text) {
  const name = text.trim().toLowerCase().replace(/\s*([=%])\s*/g, "$1");
  const ofRun = linkage.cuts.find((each) => each.name === name);
  if (ofRun) return ofRun;
  if (!linkage.children) {
    const own = linkage.cuts.map((each) => each.name).join(", ");
    return { problem: `There is no tree, so only the cuts of the run are known: ${own}.` };
  }
  if (/^k=\d+$/.test(name)) return byCount(linkage, name, Number(name.slice(2)));

  const [, digits, percent] = name.match(/^((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?)?)(%?)$/) ?? [];
  const position = percent ? (100 - digits).toFixed(12) / 100 : Number(digits);
  const problem = digits ? doubtAbout(position, percent) : notANumber(name);
  if (problem) return { problem };
  const beyond = linkage.heights.findIndex((height) => !isWithin(height, position));
  const clusters = beyond < 0 ? 1 : rows - beyond;
  const same = linkage.cuts.find((each) => each.position === position && each.clusters === clusters);
  return { ...same, name, clusters, position };
}

function byCount({ heights }, name, clusters) {
  if (clusters < 1 || clusters > rows) return { problem: `k must be from 1 to ${whole(rows)}.` };
  const below = heights[rows - clusters - 1] ?? 0;
  return { name, clusters, position: (below + (heights[rows - clusters] ?? below)) / 2 };
}

function notANumber(name) {
  if (/\d,/.test(name)) return "Write one number without a comma, such as 1500 or 1.5.";
  const distance = `a distance (${data.normalized ? 0.03 : 12})`;
  return `A cut is ${distance}${data.identityCuts ? ", an identity (97%)" : ""} or a count (k=5).`;
}

function doubtAbout(height, percent) {
  if (percent && !data.identityCuts) {
    return `These distances are not fractions, so a cut in % has no meaning. Give a distance${
      data.wholeCuts ? `, or run again with the cut in %` : ""
    }.`;
  }
  if (height < 0) return "An identity is at most 100%.";
  if (percent && height > data.unrelated) return "That is an identity: 3% apart is 97%.";
  if (data.normalized && height > 1) {
    return `These distances end at 1.${data.identityCuts ? " For an identity, add %." : ""}`;
  }
  if (data.wholeCuts && height > 0 && height < 1) return "These distances are counts, not fractions.";
}

/**
 * The clusters at a cut. `list` has them by falling abundance and then by lowest row, numbered
 * from 1. `of(held)` is the one that a row or an outside sequence lies in, if any.
 */
export function clustersAt(linkage, cut) {
  const roots = cut.labels ?? rootsAt(linkage, cut.clusters);
  const found = new Map();
  for (let row = 0; row < rows; row++) {
    const node = roots[row];
    if (!found.has(node)) found.set(node, { node, records: 0, abundance: 0, leader: row });
    const cluster = found.get(node);
    cluster.records += data.copies[row];
    cluster.abundance += data.sizes[row];
    if (data.sizes[row] > data.sizes[cluster.leader]) cluster.leader = row;
  }
  const homes = data.outside.map(({ rows: nearest, distance, records, size }) => {
    const node = roots[nearest[0]];
    const near = nearest.length && isWithin(distance, cut.position);
    if (!near || nearest.some((row) => roots[row] !== node)) return undefined;
    const cluster = found.get(node);
    cluster.records += records;
    cluster.abundance += size;
    return cluster;
  });
  const list = [...found.values()].sort((a, b) => b.abundance - a.abundance);
  // Names that came from a previous run are known only at this run's own cuts.
  const prefix = data.followed && !cut.names ? "No. " : "C";
  list.forEach((cluster, index) => {
    Object.assign(cluster, { number: index + 1, name: prefix + (cut.names?.[index] ?? index + 1) });
  });
  return {
    list,
    of: (held) => (held < rows ? found.get(roots[held]) : homes[held - rows]),
    ofNode: (node) => found.get(roots[node]),
  };
}

/** Per node, the highest node above it that lies within the cut. */
function rootsAt({ count, children }, clusters) {
  const roots = Int32Array.from(count.keys());
  for (let node = 2 * rows - clusters - 1; node >= rows; node--) {
    for (const child of children[node - rows]) roots[child] = roots[node];
  }
  return roots;
}

/** How a height is written as a cut, with so many decimals. */
export function nameOfHeight(height, digits) {
  const given = Number(height.toFixed(data.wholeCuts && height < 1 ? 0 : digits));
  const limited = data.normalized ? Math.min(given, 1) : given;
  if (!data.identityCuts || limited > data.unrelated) return String(limited);
  return `${Number((100 - 100 * limited).toFixed(digits))}%`;
}

/** The name of the nearest cut that gives other clusters: higher for 1, lower for -1. */
export function nextCut(linkage, cut, direction) {
  const { heights } = linkage;
  const made = rows - cut.clusters;
  const target = direction > 0 ? heights[made] : (heights.findLast((h) => h < heights[made - 1]) ?? 0);
  if (target === undefined) return cut.name;
  const wanted = rows - heights.filter((height) => isWithin(height, target)).length;
  for (let digits = 0; digits < 14; digits++) {
    const name = nameOfHeight(Math.ceil(target * 10 ** digits - 1e-9) / 10 ** digits, digits);
    if (readCut(linkage, name).clusters === wanted) return name;
  }
  return `k=${wanted}`;
}
