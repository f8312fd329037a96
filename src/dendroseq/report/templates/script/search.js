// Finding records by any of their text, the best match first.

import { data, textOf } from "dendroseq/data.js";

const { ids, labels, descriptions, dates, samples } = data?.records ?? {};
const WORD = /[\p{L}\p{N}_]/u;
let folded;

function about(record) {
  const groups = data.groupings.map((grouping) => textOf(grouping, record));
  const texts = [labels?.[record], ...groups, descriptions[record], dates?.[record]];
  return [...texts, textOf(samples, record)].filter(Boolean).join("\n").toLowerCase();
}

/** 0 if `wanted` is all of the text, 1 if it is whole words of it, 2 if it is a part, else NaN. */
function closeness(text, wanted) {
  let at = text.indexOf(wanted);
  if (at < 0) return NaN;
  if (text === wanted) return 0;
  for (; at >= 0; at = text.indexOf(wanted, at + 1)) {
    if (!WORD.test((text[at - 1] ?? "") + (text[at + wanted.length] ?? ""))) return 1;
  }
  return 2;
}

/** So `ASV_1` gives that record first, then `ASV_1;size=9`, and only then `ASV_17`. */
export function search(text) {
  const wanted = text.toLowerCase();
  folded ??= ids.map((id, record) => [id.toLowerCase(), about(record)]);
  const ranks = [[], [], [], [], [], []];
  folded.forEach(([id, rest], record) => {
    const [own, other] = [closeness(id, wanted), closeness(rest, wanted)];
    if (ids[record] === text) ranks[0].push(record);
    else if (own < 2) ranks[1 + own].push(record);
    else if (other < 2) ranks[3].push(record);
    else if (own === 2 || other === 2) ranks[own === 2 ? 4 : 5].push(record);
  });
  return ranks.flat();
}
