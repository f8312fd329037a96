// The tree as SVG: the part that is in view, or all of it for a file or for print.
//
// A *frame* says what to draw: `{ width, height, pitch, scroll }`, where `pitch` is the pixels per
// leaf. Shapes of one colour make one path, so a drawing has few elements however large the tree.

import { colourOf, data, recordsOf, rows } from "dendroseq/data.js";
import { clamp, counted } from "dendroseq/html.js";

export const [LEFT, TOP, BOTTOM, READABLE] = [18, 54, 8, 11];
const [STRIP, NAMES_END, FONT] = [15, 62, "system-ui, sans-serif"];
const TREE = 0.52; // of the width; the rest is for strips and names
const SVG = "http://www.w3.org/2000/svg";
const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: `12px ${FONT}` });
const widthOf = (text) => ruler.measureText(text).width;

export const ON_PAPER = { ink: "#1f2328", muted: "#59636e", paper: "#ffffff", of: (colour) => colour };
export const ON_SCREEN = {
  ink: "var(--ink)",
  muted: "var(--muted)",
  paper: "var(--paper)",
  of: (colour) => `color-mix(in srgb, ${colour} var(--hue), var(--ink))`,
};

/** Between heights and pixels. `tips` is where the leaves end. */
export function scaleOf({ reach, squareRootTicks }, width) {
  const tips = Math.round((width < 520 ? 0.4 : TREE) * width);
  const power = squareRootTicks ? 0.5 : 1;
  return {
    tips,
    xOf: (height) => tips - (Math.min(height, reach) / reach) ** power * (tips - LEFT),
    heightAt: (x) => clamp((tips - x) / (tips - LEFT), 0, 1) ** (1 / power) * reach,
  };
}

/** `marks` are rows to highlight; `chosen` is `{ row, name }` of one that stands out among them. */
export function draw(svg, state, frame, theme, marks = [], chosen = undefined) {
  const { width, height, pitch, scroll } = frame;
  const scene = {
    ...state,
    ...frame,
    ...scaleOf(state.linkage, width),
    theme,
    yOf: (place) => TOP + place * pitch - scroll,
    first: Math.max(Math.floor(scroll / pitch), 0),
    last: Math.min(Math.ceil((height - TOP + scroll) / pitch), rows),
  };
  const layers = [background, branches, strips, clusterBars, highlights, names, axis];
  const pens = layers.map((layer) => {
    const pen = new Pen();
    layer(pen, scene, marks, chosen);
    return pen.elements();
  });
  const font = { "font-family": FONT, "font-size": 12 };
  setAttributes(svg, { width, height, viewBox: `0 0 ${width} ${height}`, ...font });
  svg.replaceChildren(...pens.flat());
  return svg;
}

/** All of the tree in about this height, or with every leaf named if it has at most `mostNamed`. */
export function drawWhole(state, height, mostNamed) {
  const pitch = rows <= mostNamed ? clamp(height / rows, 13, 20) : height / rows;
  const names = rows <= mostNamed ? Math.max(...data.names.map(widthOf)) : 0;
  const width = Math.ceil(Math.max(900, (names + NAMES_END + 20 + 17 * data.groupings.length) / (1 - TREE)));
  const frame = { width, height: Math.ceil(TOP + rows * pitch + BOTTOM), pitch, scroll: 0 };
  const svg = draw(document.createElementNS(SVG, "svg"), state, frame, ON_PAPER);
  const pen = new Pen();
  let y = frame.height + 12;
  pen.text(ON_PAPER.ink, `${state.linkage.title}: ${state.census}`, LEFT - 6, y);
  for (const { title, legend } of data.groupings) {
    let x = LEFT - 6;
    y += 20;
    for (const [name, colour] of [[`${title}:`], ...legend]) {
      const room = widthOf(name) + 28;
      if (x + room > frame.width) [x, y] = [LEFT - 6, y + 16];
      if (colour) pen.box(colour, x, y - 5, 10, 10);
      pen.text(ON_PAPER.ink, name, x + (colour ? 14 : 0), y);
      x += room;
    }
  }
  svg.append(...pen.elements());
  return setAttributes(svg, { height: y + 14, viewBox: `0 0 ${frame.width} ${y + 14}` });
}

function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

class Pen {
  paths = new Map(); // from a style to its segments: thousands can fall on the same pixels
  texts = [];

  add(style, segment) {
    if (!this.paths.has(style)) this.paths.set(style, new Set());
    this.paths.get(style).add(segment);
  }

  box(colour, x, y, width, height, opacity = 1) {
    const [left, top, wide, high] = [x, y, width, height].map((value) => +value.toFixed(1));
    this.add(`fill:${colour};fill-opacity:${opacity}`, `M${left} ${top}h${wide}v${high}h${-wide}z`);
  }

  text(colour, text, x, y, anchor = "start") {
    const where = { x, y: (y + 4).toFixed(1), "text-anchor": anchor, style: `fill:${colour}` };
    const node = setAttributes(document.createElementNS(SVG, "text"), where);
    node.textContent = text;
    this.texts.push(node);
  }

  elements() {
    const path = ([style, segments]) =>
      setAttributes(document.createElementNS(SVG, "path"), { style, d: [...segments].join("") });
    return [...[...this.paths].map(path), ...this.texts];
  }
}

function background(pen, { theme, width }) {
  pen.box(theme.paper, 0, 0, width, 1e5);
}

function branches(pen, { linkage, clusters, theme, pitch, height, xOf, yOf, tips, first, last }) {
  const { children, heights, start, count } = linkage;
  const x = (node) => Math.round(xOf(node < rows ? 0 : heights[node - rows])) + 0.5;
  const y = (node) => Math.round(clamp(yOf(linkage.y[node]), -2, height + 2)) + 0.5;
  const styles = data.colours.map((colour, number) => {
    // Where branches run together, the small clusters' dark grey would make a black wall.
    const minor = number === data.colours.length - 1;
    const shown = minor ? (pitch < 2 ? colourOf(0) : theme.ink) : theme.of(colour);
    return `fill:none;stroke:${shown};stroke-width:${pitch < 6 ? 1 : 1.4};stroke-linecap:square`;
  });
  const line = (node, x0, y0, x1, y1) => {
    const number = node < 2 * rows - clusters.list.length ? clusters.ofNode(node).number : 0;
    pen.add(styles[Math.min(number, styles.length - 1)], `M${x0} ${y0}L${x1} ${y1}`);
  };
  const waiting = [2 * rows - 2];
  line(waiting[0], LEFT - 6, y(waiting[0]), x(waiting[0]), y(waiting[0]));
  while (waiting.length) {
    const node = waiting.pop();
    if (node < rows || start[node] >= last || start[node] + count[node] <= first) continue;
    if (count[node] * pitch < 1.5) {
      line(node, x(node), y(node), tips, y(node));
      continue;
    }
    const [a, b] = children[node - rows];
    line(node, x(node), y(a), x(node), y(b));
    for (const child of [a, b]) line(child, x(node), y(child), x(child), y(child));
    waiting.push(a, b);
  }
}

/** The places in view, at most one for each pixel. */
function* places({ first, last, pitch }) {
  for (let place = first; place < last; place += Math.ceil(1 / pitch)) yield place;
}

const namesStart = ({ tips }) => tips + 4 + data.groupings.length * (STRIP + 2);

function strips(pen, scene) {
  const { linkage, theme, tips, yOf, pitch } = scene;
  data.groupings.forEach(({ codes, colours }, strip) => {
    for (const place of places(scene)) {
      const records = recordsOf(linkage.order[place]);
      const shares = new Map();
      for (const record of records) {
        const colour = colours[codes[record]];
        shares.set(colour, (shares.get(colour) ?? 0) + STRIP / records.length);
      }
      let x = tips + 4 + strip * (STRIP + 2);
      for (const [colour, share] of shares) {
        pen.box(colour, x, yOf(place), share, Math.ceil(1 / pitch) * pitch + 0.3);
        x += share;
      }
    }
    if (theme === ON_SCREEN) pen.box(theme.muted, tips + 3 + strip * (STRIP + 2), 0, 0.5, 1e5, 0.5);
  });
}

/** Ids often differ at their ends, so the middle gives way. */
function shortened(text, pixels) {
  if (widthOf(text) <= pixels) return text;
  const letters = [...text];
  for (let half = Math.ceil((letters.length * pixels) / widthOf(text) / 2); half > 0; half--) {
    const short = `${letters.slice(0, half).join("")}…${letters.slice(-half).join("")}`;
    if (widthOf(short) <= pixels) return short;
  }
  return "";
}

function clusterBars(pen, scene) {
  const { linkage, clusters, theme, yOf, first, last, pitch } = scene;
  const [left, right] = [namesStart(scene), scene.width - NAMES_END];
  for (const cluster of new Set([...places(scene)].map((place) => clusters.of(linkage.order[place])))) {
    const { node, number, records, leader } = cluster;
    const top = yOf(Math.max(linkage.start[node], first));
    const tall = yOf(Math.min(linkage.start[node] + linkage.count[node], last)) - top;
    const [colour, high] = [theme.of(colourOf(number)), Math.max(tall - (tall > 3), 1)];
    pen.box(colour, left, top, right - left, high, 0.1);
    pen.box(colour, right, top, 4, high);
    if (tall < READABLE) continue;
    pen.text(theme.ink, cluster.name, right + 9, top + tall / 2);
    if (pitch >= READABLE) continue;
    const [count, room] = [counted(records, data.noun), right - left - 10];
    const example = shortened(data.names[leader], room - widthOf(`${count}, e.g. `));
    const caption = example.length > 8 || example === data.names[leader] ? `${count}, e.g. ${example}` : count;
    pen.text(theme.muted, widthOf(caption) > room ? records : caption, left + 6, top + tall / 2);
  }
}

function highlights(pen, scene, marks, chosen) {
  const { linkage, yOf, first, last, pitch } = scene;
  const left = namesStart(scene);
  const mark = (row, opacity) => {
    const place = linkage.start[row];
    if (place < first || place >= last) return;
    const wide = scene.width - NAMES_END - left;
    pen.box("#ffc933", left, Math.round(yOf(place)), wide, Math.max(pitch, 2), opacity);
  };
  for (const row of marks) mark(row, 0.2);
  if (chosen) mark(chosen.row, 0.45);
}

function names(pen, scene, _, chosen) {
  const { linkage, theme, yOf, pitch } = scene;
  const left = namesStart(scene) + 6;
  for (const place of pitch >= READABLE ? places(scene) : []) {
    const row = linkage.order[place];
    const name = row === chosen?.row ? chosen.name : data.names[row];
    pen.text(theme.ink, shortened(name, scene.width - NAMES_END - left - 4), left, yOf(place + 0.5));
  }
}

function axis(pen, { linkage, cut, theme, width, height, tips, xOf }) {
  const { reach, squareRootTicks } = linkage;
  pen.box(theme.paper, 0, 0, width, TOP - 1);
  pen.text(theme.muted, `${data.axis}${squareRootTicks ? ", square-root scale" : ""}`, LEFT - 6, 13);
  pen.text(theme.muted, "Cluster", width - NAMES_END, TOP - 14);
  pen.box(theme.muted, LEFT - 6, TOP - 3, tips - LEFT + 7, 1);
  const most = clamp(tips / 55, 3, 7);
  const power = 10 ** Math.floor(Math.log10(reach / most));
  const step = [1, 2, 5, 10].map((each) => each * power).find((each) => reach / each <= most);
  const even = Array.from({ length: reach / step + 1 }, (_, index) => index * step);
  let free = Infinity;
  for (const tick of squareRootTicks ?? even) {
    const text = String(Number(tick.toPrecision(6)));
    if (xOf(tick) + widthOf(text) / 2 > free) continue;
    free = xOf(tick) - widthOf(text) / 2 - 4;
    pen.box(theme.muted, Math.round(xOf(tick)), TOP - 7, 1, 4);
    pen.text(theme.muted, text, xOf(tick), TOP - 20, "middle");
  }
  const dashed = `stroke:${theme.ink};stroke-width:2;stroke-dasharray:6 4`;
  pen.add(dashed, `M${Math.round(xOf(cut.position))} ${TOP}V${height}`);
}
