// All that is known of one record or one cluster, as elements for the side panel.

import { colourOf, data, isQuery, LEFT_OUT, recordsOf, rows, textOf } from "dendroseq/data.js";
import { copy, counted, element, link, rounded, swatch, whole } from "dendroseq/html.js";

const [MOST_TALLIED, PAGE] = [12, 100];
const { records } = data ?? {};

/** `facts` are pairs of a title and its content. Those without content are dropped. */
function factList(facts) {
  const given = facts.filter(([, content]) => content && content.length !== 0);
  const pair = ([title, content]) => [element("dt", {}, title), element("dd", {}, ...[content].flat())];
  return element("dl", {}, ...given.flatMap(pair));
}

const recordLink = (actions, record) => link(() => actions.openRecord(record), records.ids[record]);

const clusterLink = (actions, cluster) =>
  link(() => actions.openCluster(cluster), swatch(colourOf(cluster.number)), cluster.name);

/** The first few of some records, each a link. */
function someOf(actions, found) {
  const lines = found.slice(0, 5).map((record) => element("div", {}, recordLink(actions, record)));
  return [...lines, ...(found.length > 5 ? [`and ${whole(found.length - 5)} more `] : [])];
}

/** Such as `China (12), France (3)`, from pairs of a name and an amount. */
function tally(pairs) {
  const totals = new Map();
  for (const [name, amount] of pairs) if (name) totals.set(name, (totals.get(name) ?? 0) + amount);
  const ranked = [...totals].sort((a, b) => b[1] - a[1]);
  const shown = ranked.slice(0, MOST_TALLIED).map(([name, total]) => `${name} (${whole(total)})`);
  const more = ranked.length - shown.length;
  return shown.join(", ") + (more ? ` and ${whole(more)} more` : "");
}

function stabilityOf({ cut }, { number }) {
  const share = cut.stability?.[number - 1];
  if (share === undefined) return "known only at the cuts of the run";
  if (share === null) return "";
  return share === 1 ? "1: ties play no part" : `${rounded(share)} of other tie orders give the same`;
}

export function aboutRecord(state, actions, record) {
  const [held, cluster] = [records.held[record], state.clusters.of(records.held[record])];
  const outside = data.outside[held - rows];
  const twins = held >= 0 && held < rows ? recordsOf(held).filter((other) => other !== record) : [];
  const role = isQuery(record) ? "a query" : outside && "placed after the tree was built";
  const none = held === LEFT_OUT ? "none: it was left out" : `none: ${whyUnplaced(state, outside)}`;
  return [
    element("h3", {}, records.ids[record]),
    factList([
      ["Cluster", cluster ? [clusterLink(actions, cluster), `, of ${counted(cluster.records, "record")}`] : none],
      ["Role", role],
      ["Note", textOf(records.notes, record)],
      ["Label", records.labels?.[record]],
      ...data.groupings.map((grouping) => [grouping.title, textOf(grouping, record)]),
      ["Date", records.dates?.[record]],
      ["Sample", textOf(records.samples, record)],
      ["Copies", records.sizes[record] > 1 && whole(records.sizes[record])],
      ["Identical to", someOf(actions, twins)],
      ["Nearest", held !== LEFT_OUT && nearestOf(actions, record, outside)],
      ["Stability", cluster && stabilityOf(state, cluster)],
      ["Description", records.descriptions[record]],
    ]),
  ];
}

function whyUnplaced({ cut }, outside) {
  if (!outside?.rows.length) return "no comparable record is near";
  return outside.distance > cut.position ? "nothing is within the cut" : "two clusters are equally near";
}

function nearestOf(actions, record, outside) {
  const nearest = outside ? outside.rows.flatMap(recordsOf) : [records.nearest[record]];
  if (!(nearest[0] >= 0)) return data.complete && "none is known";
  const groups = data.groupings.slice(0, 1).map((each) => tally(nearest.map((k) => [textOf(each, k), 1])));
  const distance = rounded(outside ? outside.distance : records.toNearest[record]);
  return [...someOf(actions, nearest), [`at ${distance}`, ...groups].filter(Boolean).join("; ")];
}

export function aboutCluster(state, actions, cluster) {
  const { cut, clusters, linkage } = state;
  const index = cluster.number - 1;
  const inside = [...records.held.keys()].filter((k) => clusters.of(records.held[k]) === cluster);
  const members = inside.filter((record) => !isQuery(record));
  const nearest = clusters.list[cut.nearest?.[index] - 1];
  const above = linkage.children?.findIndex((pair) => pair.includes(cluster.node));
  const [change, before] = cut.changes?.[index] ?? [];
  const representative = data.named[cut.representatives?.[index]];
  const ids = () => `${members.map((record) => records.ids[record]).join("\n")}\n`;
  return [
    element("h3", {}, swatch(colourOf(cluster.number)), cluster.name),
    factList([
      ["Records", whole(cluster.records)],
      ["Abundance", cluster.abundance > cluster.records && whole(cluster.abundance)],
      ["Representative", representative >= 0 && recordLink(actions, representative)],
      ...data.groupings.map((each) => [each.title, tally(members.map((k) => [textOf(each, k), 1]))]),
      ["Dates", dateRange(members)],
      ["By sample", data.samples && bySample(members)],
      ["Since last time", change && change + (before.length ? `; was C${before.join(", C")}` : "")],
      ["Queries", someOf(actions, inside.filter(isQuery))],
      ["Diameter", cut.diameters?.[index] > 0 && rounded(cut.diameters[index])],
      ["Nearest cluster", nearest && [clusterLink(actions, nearest), ` at ${rounded(cut.toNearest[index])}`]],
      ["Joins another at", above >= 0 && rounded(linkage.heights[above])],
      ["Stability", stabilityOf(state, cluster)],
    ]),
    element("button", { id: "copy-members", onclick: () => copy(ids(), counted(members.length, "id")) }, "Copy the members"),
    ...memberList(actions, members),
  ];
}

/** A year or a month alone counts only where there is no full date. */
function dateRange(members) {
  const given = members.map((record) => records.dates?.[record]).filter(Boolean).sort();
  const full = given.filter((date) => date.length === "2020-01-31".length);
  const dates = full.length ? full : given;
  return [...new Set([dates[0], dates.at(-1)])].join(" to ");
}

function bySample(members) {
  const { names, starts, columns, copies } = data.samples;
  const entries = (held) => Array.from({ length: starts[held + 1] - starts[held] }, (_, k) => starts[held] + k);
  const every = [...new Set(members.map((record) => records.held[record]))].flatMap(entries);
  return tally(every.map((entry) => [names[columns[entry]], copies[entry]]));
}

function memberList(actions, members) {
  const list = element("ul", { id: "members" });
  const more = element("button", {}, "Show more members");
  more.onclick = () => {
    for (const record of members.slice(list.children.length, list.children.length + PAGE)) {
      const about = [textOf(data.groupings[0], record), records.dates?.[record]].filter(Boolean);
      list.append(element("li", {}, recordLink(actions, record), ` ${about.join(", ")}`));
    }
    more.hidden = list.children.length === members.length;
  };
  more.onclick();
  return [list, more];
}
