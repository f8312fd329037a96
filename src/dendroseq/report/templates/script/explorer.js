// The explorer's state, and the controls that change it. Files and text are made from the state
// alone: after Back, a browser may put anything into the controls.

import { clustersAt, layOut, readCut } from "dendroseq/cuts.js";
import { colourOf, data, isQuery, LEFT_OUT, rows } from "dendroseq/data.js";
import { aboutCluster, aboutRecord } from "dendroseq/details.js";
import { drawWhole } from "dendroseq/drawing.js";
import { $, counted, element, link, saveFile, swatch, whole } from "dendroseq/html.js";
import { search } from "dendroseq/search.js";
import { View } from "dendroseq/view.js";

const [PAGE, MOST_PRINTED] = [100, 500]; // lines of the table
const state = { linkage: undefined, cut: undefined, clusters: undefined, census: "" };
const actions = { setCut, openRecord, openCluster };
let view, opened, remembering;
let [matches, current] = [[], 0];
let typing = { text: "", before: "" }; // the box's text, and the cut from before it was begun

function setLinkage(name, cut = state.cut?.name) {
  state.linkage = layOut(name);
  $("linkage").value = name;
  if ($("advice")) $("advice").hidden = $("advice").dataset.linkage === name;
  $("drawing").hidden = !state.linkage.children;
  setCut(readCut(state.linkage, cut ?? "").problem ? state.linkage.cuts[0].name : cut);
  view.zoom(0);
}

function setCut(name) {
  applyCut(name);
  $("cut").value = name;
  typing = { text: name, before: name };
  showProblem("");
}

function applyCut(name) {
  state.cut = readCut(state.linkage, name);
  state.clusters = clustersAt(state.linkage, state.cut);
  const { list } = state.clusters;
  const alone = counted(list.filter(({ records }) => records === 1).length, "singleton");
  state.census = $("count").value = `${counted(list.length, "cluster")} (${alone}; cut: ${state.cut.name})`;
  $("clusters").tBodies[0].replaceChildren();
  listMore();
  if (opened === undefined) closeDetails();
  else openRecord(opened, false);
  view.redraw();
  clearTimeout(remembering); // browsers limit how often the history may change
  remembering = setTimeout(remember, 100);
}

function remember() {
  history.replaceState({ linkage: state.linkage.name, cut: state.cut.name }, "");
}

/** The tree follows the text. If that turns out to be no cut, no part of it stays applied. */
function typeCut() {
  const [text, earlier] = [$("cut").value, typing.text];
  const goesOn = text.slice(0, -1) === earlier || earlier.slice(0, -1) === text;
  typing = { text, before: goesOn ? typing.before : state.cut.name };
  const { problem } = readCut(state.linkage, text);
  applyCut(problem ? typing.before : text);
  showProblem(problem ? `${problem} The cut is still ${state.cut.name}.` : "");
}

function showProblem(problem) {
  $("cut").setCustomValidity(problem);
  $("cut-problem").value = problem;
}

function listMore(count = PAGE) {
  const body = $("clusters").tBodies[0];
  for (const cluster of state.clusters.list.slice(body.rows.length, body.rows.length + count)) {
    const open = () => openCluster(cluster);
    const name = data.names[cluster.leader];
    const cells = [
      element("td", { className: "text" }, link(null, swatch(colourOf(cluster.number)), cluster.name)),
      element("td", {}, whole(cluster.records)),
      element("td", {}, whole(cluster.abundance)),
      element("td", { className: "text", title: name }, name),
    ];
    body.append(element("tr", { onclick: open }, ...cells));
  }
  $("more").hidden = body.rows.length === state.clusters.list.length;
}

function showDetails(content) {
  const hadFocus = $("details").parentElement.contains(document.activeElement);
  const back = link(() => closeDetails(true), "← All clusters");
  $("details").replaceChildren(back, ...content);
  [$("details").hidden, $("list").hidden, $("details").scrollTop] = [false, true, 0];
  if (hadFocus) $("details").focus({ preventScroll: true });
}

function closeDetails(withFocus = false) {
  [$("details").hidden, $("list").hidden, opened] = [true, false, undefined];
  view.mark(matches, undefined);
  if (withFocus) $("clusters").querySelector("button").focus();
}

function openRecord(record, withZoom = true) {
  const held = data.records.held[record];
  const row = held < rows ? held : data.outside[held - rows].rows[0];
  opened = record;
  showDetails(aboutRecord(state, actions, record));
  view.mark(matches, record);
  if (withZoom && row >= 0) view.show(row);
}

function openCluster(cluster) {
  opened = undefined;
  showDetails(aboutCluster(state, actions, cluster));
  view.mark([], undefined);
  view.show(cluster.node);
}

function find() {
  const text = $("search").value.trim();
  const cluster = state.clusters.list.find(({ name }) => name.toLowerCase() === text.toLowerCase());
  matches = text ? search(text) : [];
  if (cluster && data.records.ids[matches[0]] !== text) {
    [current, $("matches").value] = [-1, `Cluster ${cluster.name}`];
    openCluster(cluster);
  } else if (matches.length) {
    goToMatch(0);
  } else {
    $("matches").value = text && "No match";
    closeDetails();
  }
}

function goToMatch(index) {
  if (!matches.length) return;
  current = (index + matches.length) % matches.length;
  $("matches").value = `${whole(current + 1)} of ${whole(matches.length)}`;
  openRecord(matches[current]);
}

/** A link elsewhere on the page, which lies in an element that names its linkage and cut. */
function follow(button) {
  const { linkage, at } = button.closest("[data-linkage]").dataset;
  const { cluster, record, query } = button.dataset;
  const place = data.records.ids.indexOf(record, query === undefined ? 0 : data.records.firstQuery);
  opened = undefined;
  setLinkage(linkage, at);
  if (place >= 0) openRecord(place);
  else if (cluster > 0) openCluster(state.clusters.list[cluster - 1]);
  history.pushState(null, ""); // so that Back returns to the link
  $("explore").scrollIntoView();
  $($("details").hidden ? "linkage" : "details").focus({ preventScroll: true });
}

/** In the form of clusters.tsv; with the names too, where those differ from the numbers. */
function table() {
  // A spreadsheet would run a cell that starts like a formula.
  const asText = (id) => (/^\s*[=+\-@]/.test(id) ? `'${id}` : id);
  const quoted = (cell) => (/["\t\n\r]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const { ids, held } = data.records;
  const cells = ({ number, name } = {}) => [number, ...(state.cut.names ? [name] : [])].join("\t");
  const line = (id, record) =>
    held[record] === LEFT_OUT || isQuery(record)
      ? ""
      : `${quoted(asText(id))}\t${cells(state.clusters.of(held[record]))}\n`;
  return `id\t${cells({ number: state.cut.name, name: "name" })}\n${ids.map(line).join("")}`;
}

function beforePrint() {
  listMore(Math.max(MOST_PRINTED - $("clusters").tBodies[0].rows.length, 0));
  const rest = state.clusters.list.length - $("clusters").tBodies[0].rows.length;
  $("more").dataset.rest = `${counted(rest, "smaller cluster")} not printed.`;
  $("printed").replaceChildren(...(state.linkage.children ? [drawWhole(state, 1000, 76)] : []));
}

export function explore() {
  view = new View(state, actions);
  const stem = () => `${state.linkage.name}-${state.cut.name}`;
  $("linkage").onchange = () => setLinkage($("linkage").value);
  $("cut").oninput = typeCut;
  $("cut").onchange = () => (typing.before = state.cut.name);
  for (const button of document.querySelectorAll("[data-cut]")) {
    button.onclick = () => setCut(button.dataset.cut);
  }
  for (const button of document.querySelectorAll("[data-cluster], [data-record]")) {
    button.onclick = () => follow(button);
  }
  $("search").oninput = find;
  $("search").onkeydown = ({ key, shiftKey }) => {
    if (key === "Enter" && current >= 0) goToMatch(current + (shiftKey ? -1 : 1));
  };
  $("next-match").onclick = () => goToMatch(current + 1);
  $("previous-match").onclick = () => goToMatch(current - 1);
  $("details").onkeydown = ({ key }) => {
    if (key === "Escape") closeDetails(true);
  };
  $("more").onclick = () => listMore();
  $("download").onclick = () => saveFile(`clusters-${stem()}.tsv`, "text/tab-separated-values", table());
  $("save-svg").onclick = () => {
    const text = new XMLSerializer().serializeToString(drawWhole(state, 1000, 650));
    saveFile(`tree-${stem()}.svg`, "image/svg+xml", text);
  };
  addEventListener("beforeprint", beforePrint);
  addEventListener("beforeunload", remember);
  addEventListener("hashchange", remember);

  const { linkage, cut } = history.state ?? {};
  setLinkage(linkage in data.linkages ? linkage : $("linkage").options[0].value, cut);
}
