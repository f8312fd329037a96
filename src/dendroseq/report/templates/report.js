// Nodes are numbered as in SciPy: rows first, then merges. A place is a rank in drawing order.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const rows = data?.sizes.length;
const [LEFT, TOP, READABLE, WIDEST, PAGE] = [18, 50, 11, 24, 100];
const [INK, MUTED] = ["#1f2328", "#656d76"];
const whole = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const colour = (cluster) => data.colours[Math.min(cluster, data.colours.length - 1)];
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

let tree, cut, clusters, clusterOf, homes, tips;
let [pitch, matches, current, dragging, pending] = [0, [], 0, false, false];

function layOut(given) {
  const { children } = given;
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
  return { ...given, count, start, y, order, power: given.squareRootTicks ? 0.5 : 1 };
}

// A cut as the pipeline reads it, or undefined.
function parseCut(text) {
  const name = text.replace(/\s/g, "").toLowerCase();
  const ofRun = tree.cuts.find((each) => each.name === name);
  if (ofRun) return ofRun;
  if (/^k=0*[1-9]\d*$/.test(name)) {
    const merges = Math.max(rows - Number(name.slice(2)), 0);
    const below = tree.heights[merges - 1] ?? 0;
    const position = (below + (tree.heights[merges] ?? below)) / 2;
    return { name, clusters: rows - merges, position };
  }
  const [, digits, percent] = name.match(/^([\d.]+(?:e[-+]?\d+)?)(%?)$/) ?? [];
  const position = percent ? (100 - digits).toFixed(12) / 100 : Number(digits);
  if (!(position >= 0) || (percent && !data.identityCuts)) return undefined;
  const beyond = tree.heights.findIndex((height) => height > position * (1 + data.tie));
  return { name, clusters: beyond < 0 ? 1 : rows - beyond, position };
}

// Clusters count from 1, by falling abundance and then by lowest row.
function applyCut() {
  const root = Int32Array.from(tree.count.keys());
  const firstAbove = 2 * rows - cut.clusters;
  for (let node = firstAbove - 1; node >= rows; node--) {
    for (const child of tree.children[node - rows]) root[child] = root[node];
  }
  const found = new Map();
  for (let row = 0; row < rows; row++) {
    const node = root[row];
    if (!found.has(node)) found.set(node, { node, records: 0, abundance: 0, leader: row });
    const cluster = found.get(node);
    cluster.records += data.copies[row];
    cluster.abundance += data.sizes[row];
    if (data.sizes[row] > data.sizes[cluster.leader]) cluster.leader = row;
  }
  homes = data.placed.map(({ rows: nearest, distance, size }) => {
    const node = root[nearest[0]];
    const near = nearest.length && distance <= cut.position * (1 + data.tie);
    if (!near || nearest.some((row) => root[row] !== node)) return undefined;
    const cluster = found.get(node);
    cluster.records += 1;
    cluster.abundance += size;
    return cluster;
  });
  clusters = [...found.values()].sort((a, b) => b.abundance - a.abundance);
  clusters.forEach((cluster, index) => (cluster.number = index + 1));
  clusterOf = root.map((node) => (node < firstAbove ? found.get(node).number : 0));
}

function setCut(text) {
  const parsed = parseCut(text);
  $("cut").setCustomValidity(parsed ? "" : $("cut").title);
  if (!parsed) return;
  cut = parsed;
  if ($("cut").value !== text) $("cut").value = text;
  applyCut();
  const alone = counted(clusters.filter(({ records }) => records === 1).length, "singleton");
  $("count").value = `${counted(clusters.length, "cluster")} (${alone}; cut: ${cut.name})`;
  $("clusters").tBodies[0].replaceChildren();
  listMore();
  redraw();
}

function listMore() {
  const body = $("clusters").tBodies[0];
  for (const cluster of clusters.slice(body.rows.length, body.rows.length + PAGE)) {
    const line = body.insertRow();
    const name = data.names[cluster.leader];
    for (const text of [cluster.number, whole(cluster.records), whole(cluster.abundance), name]) {
      line.insertCell().textContent = text;
    }
    line.firstChild.className = line.lastChild.className = "text";
    const swatch = Object.assign(document.createElement("i"), { className: "swatch" });
    swatch.style.background = colour(cluster.number);
    line.firstChild.prepend(swatch);
    line.title = name;
    line.onclick = () => show(cluster.node);
  }
  $("more").hidden = body.rows.length === clusters.length;
}

function download() {
  // A spreadsheet would run a cell that starts like a formula.
  const asText = (id) => (/^\s*[=+\-@]/.test(id) ? `'${id}` : id);
  const quoted = (cell) => (/["\t\n\r]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const { ids, rows: rowOf } = data.records;
  const line = (id, cluster) => `${quoted(asText(id))}\t${cluster ?? ""}\n`;
  const lines = ids.map((id, record) => line(id, clusterOf[rowOf[record]]));
  data.placed.forEach((one, k) => lines.splice(one.line, 0, line(one.id, homes[k]?.number)));
  const href = URL.createObjectURL(new Blob([`id\t${cut.name}\n`, lines.join("")]));
  const link = document.createElement("a");
  Object.assign(link, { href, download: `clusters-${$("linkage").value}-${cut.name}.tsv` }).click();
}

const room = () => $("view").clientHeight - TOP - 8;
const xOf = (height) => tips - (height / tree.reach) ** tree.power * (tips - LEFT);
const heightAt = (x) => clamp((tips - x) / (tips - LEFT), 0, 1) ** (1 / tree.power) * tree.reach;
const placeAt = (y) => (y - TOP + $("view").scrollTop) / pitch;

// Sets the pixels per leaf, and scrolls `place` to `y`.
function zoom(wanted, y = TOP + room() / 2, place = placeAt(y)) {
  tips = Math.round(0.56 * $("view").clientWidth);
  pitch = clamp(wanted, Math.min(room() / rows, WIDEST), WIDEST);
  $("extent").style.height = `${Math.max(rows * pitch, room()) + TOP + 8}px`;
  $("view").scrollTop = place * pitch + TOP - y;
  redraw();
}

function show(node) {
  const count = tree.count[node];
  zoom(Math.min((0.9 * room()) / count, 17), undefined, tree.start[node] + count / 2);
}

function search() {
  const wanted = $("search").value.trim().toLowerCase();
  const { ids, about, rows: rowOf } = data.records;
  const hit = (record) => `${ids[record]} ${about[record]}`.toLowerCase().includes(wanted);
  matches = wanted ? [...new Set(rowOf.filter((_, record) => hit(record)))] : [];
  matches.sort((a, b) => tree.start[a] - tree.start[b]);
  goToMatch(0);
}

function goToMatch(index) {
  current = (index + matches.length) % matches.length;
  const none = $("search").value.trim() ? "No match" : "";
  $("matches").value = matches.length ? `${whole(current + 1)} of ${whole(matches.length)}` : none;
  if (matches.length) show(matches[current]);
  redraw();
}

function redraw() {
  if (!pending) requestAnimationFrame(draw);
  pending = true;
}

function draw() {
  pending = false;
  const { clientWidth: width, clientHeight: height, scrollTop } = $("view");
  Object.assign($("tree"), { width: width * devicePixelRatio, height: height * devicePixelRatio });
  Object.assign($("tree").style, { width: `${width}px`, height: `${height}px` });
  const pen = $("tree").getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "12px system-ui, sans-serif", textBaseline: "middle" });
  const yOf = (place) => TOP + place * pitch - scrollTop;
  const first = Math.max(Math.floor(placeAt(TOP)), 0);
  const last = Math.min(Math.ceil(placeAt(height)), rows);
  drawBranches(pen, yOf, first, last);
  drawMargin(pen, yOf, first, last, width);
  drawAxis(pen, width, height);
}

function drawBranches(pen, yOf, first, last) {
  const paths = new Map(data.colours.map((each) => [each, new Path2D()]));
  // Where branches run together, the small clusters' dark grey would make a black wall.
  if (pitch < 2) paths.delete(data.colours.at(-1));
  const bottom = $("view").clientHeight;
  const x = (node) => Math.round(xOf(node < rows ? 0 : tree.heights[node - rows])) + 0.5;
  const y = (node) => Math.round(clamp(yOf(tree.y[node]), -2, bottom + 2)) + 0.5;
  // Thousands of branches can fall on the same pixels.
  const drawn = new Set();
  const line = (node, x0, y0, x1, y1) => {
    const key = ((x0 * 8192 + y0) * 8192 + x1) * 8192 + y1;
    if (drawn.has(key)) return;
    drawn.add(key);
    const path = paths.get(colour(clusterOf[node])) ?? paths.get(colour(0));
    path.moveTo(x0, y0);
    path.lineTo(x1, y1);
  };
  const waiting = [2 * rows - 2];
  line(waiting[0], LEFT - 6, y(waiting[0]), x(waiting[0]), y(waiting[0]));
  while (waiting.length) {
    const node = waiting.pop();
    if (node < rows || tree.start[node] >= last || tree.start[node] + tree.count[node] <= first) continue;
    if (tree.count[node] * pitch < 1.5) {
      line(node, x(node), y(node), tips, y(node));
      continue;
    }
    const [a, b] = tree.children[node - rows];
    line(node, x(node), y(a), x(node), y(b));
    for (const child of [a, b]) line(child, x(node), y(child), x(child), y(child));
    waiting.push(a, b);
  }
  Object.assign(pen, { lineWidth: pitch < 6 ? 1 : 1.4, lineCap: "square" });
  for (const [strokeStyle, path] of paths) Object.assign(pen, { strokeStyle }).stroke(path);
}

function drawMargin(pen, yOf, first, last, width) {
  const fill = (fillStyle, ...box) => Object.assign(pen, { fillStyle }).fillRect(...box);
  const write = (fillStyle, text, x, y, textAlign = "left") =>
    Object.assign(pen, { fillStyle, textAlign }).fillText(text, x, y);
  const [strip, numbers] = [tips + 4, width - 50];
  const left = strip + (data.groups ? 19 : 0);
  const named = pitch >= READABLE;
  const visible = [];
  for (let place = first; place < last; place += Math.ceil(1 / pitch)) {
    const row = tree.order[place];
    let x = strip;
    data.groups?.counts[row].forEach((count, group) => {
      const share = (16 * count) / data.copies[row];
      if (count) fill(data.groups.colours[group], x, Math.floor(yOf(place)), share, Math.ceil(pitch));
      x += share;
    });
    if (visible.at(-1)?.number !== clusterOf[row]) visible.push(clusters[clusterOf[row] - 1]);
  }
  const captions = [];
  for (const { node, number, records, leader } of visible) {
    const top = yOf(Math.max(tree.start[node], first));
    const tall = yOf(Math.min(tree.start[node] + tree.count[node], last)) - top;
    const box = (x, wide) => [x, top, wide, Math.max(tall - (tall > 3), 1)];
    fill(`${colour(number)}17`, ...box(left, numbers - left));
    fill(colour(number), ...box(numbers, 4));
    if (tall < READABLE) continue;
    write(INK, number, numbers + 9, top + tall / 2);
    if (!named) captions.push([`${counted(records, data.noun)}, e.g. ${data.names[leader]}`, top + tall / 2]);
  }
  for (const [index, row] of matches.entries()) {
    const shade = index === current ? "#ffc933" : "#ffe89a";
    fill(shade, left, yOf(tree.start[row]), numbers - left, Math.max(pitch, 2));
  }
  for (let place = first; named && place < last; place++) {
    captions.push([data.names[tree.order[place]], yOf(place + 0.5)]);
  }
  pen.save();
  pen.rect(left, 0, numbers - left - 4, $("view").clientHeight);
  pen.clip();
  for (const [text, y] of captions) write(named ? INK : MUTED, text, left + 6, y);
  pen.restore();
}

function drawAxis(pen, width, height) {
  pen.clearRect(0, 0, width, TOP - 1);
  Object.assign(pen, { fillStyle: MUTED, textAlign: "left" });
  pen.fillText(`${data.axis}${tree.squareRootTicks ? ", square-root scale" : ""}`, LEFT - 6, 13);
  pen.fillText("Cluster", width - 50, TOP - 14);
  pen.fillRect(LEFT - 6, TOP - 3, tips - LEFT + 7, 1);
  const power = 10 ** Math.floor(Math.log10(tree.reach / 6));
  const step = [1, 2, 5, 10].map((each) => each * power).find((each) => tree.reach / each <= 7);
  pen.textAlign = "center";
  const even = Array.from({ length: tree.reach / step + 1 }, (_, index) => index * step);
  for (const tick of tree.squareRootTicks ?? even) {
    pen.fillRect(Math.round(xOf(tick)), TOP - 7, 1, 4);
    pen.fillText(Number(tick.toPrecision(6)), xOf(tick), TOP - 16);
  }
  const x = Math.round(xOf(Math.min(cut.position, tree.reach)));
  pen.fillStyle = INK;
  for (let y = TOP; y < height; y += 10) pen.fillRect(x - 0.5, y, 2, 6);
  pen.beginPath();
  pen.roundRect(x - 10, TOP - 9, 21, 14, 7);
  pen.fill();
  for (const grip of [-3, 0, 3]) pen.clearRect(x + grip, TOP - 5, 1, 6);
}

// The dragged height, rounded to what a pixel can tell and to what the pipeline accepts.
function dragTo(x) {
  const height = heightAt(x);
  const pixel = heightAt(x - 1) - heightAt(x + 1) || tree.reach / tips;
  const digits = clamp(Math.ceil(-Math.log10(pixel / 2)), 0, 100);
  const rounded = Number(height.toFixed(data.wholeCuts && height < 1 ? 0 : digits));
  const limited = data.normalized ? Math.min(rounded, 1) : rounded;
  const identity = `${Number((100 - 100 * limited).toFixed(digits))}%`;
  setCut(data.identityCuts ? identity : String(limited));
}

function point({ offsetX: x, offsetY: y }) {
  if (dragging) return dragTo(x);
  $("tree").style.cursor = x <= tips + 3 ? "ew-resize" : "";
  const row = x > tips ? tree.order[Math.floor(placeAt(y))] : undefined;
  const about = data.records.about[data.records.rows.indexOf(row)];
  $("tree").title = row === undefined ? "" : `${data.names[row]}\n${about}`;
}

function chooseLinkage() {
  tree = layOut(data.trees[$("linkage").value]);
  setCut(cut?.name ?? tree.cuts[0].name);
  zoom(0, TOP, 0);
  search();
}

function explore() {
  $("linkage").onchange = chooseLinkage;
  $("cut").oninput = () => setCut($("cut").value);
  for (const button of document.querySelectorAll("[data-cut]")) {
    button.onclick = () => setCut(button.dataset.cut);
  }
  $("search").oninput = search;
  $("search").onkeydown = (event) => {
    if (event.key === "Enter") goToMatch(current + (event.shiftKey ? -1 : 1));
  };
  $("zoom-in").onclick = () => zoom(pitch * 2);
  $("zoom-out").onclick = () => zoom(pitch / 2);
  $("fit").onclick = () => zoom(0);
  $("more").onclick = listMore;
  $("download").onclick = download;
  $("view").onscroll = redraw;
  $("tree").ondblclick = (event) => zoom(pitch * 4, event.offsetY);
  $("tree").onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(pitch * 2 ** clamp(-event.deltaY / 60, -1, 1), event.offsetY);
  };
  $("tree").onpointerdown = (event) => {
    dragging = event.offsetX <= tips + 3;
    $("tree").setPointerCapture(event.pointerId);
  };
  $("tree").onpointermove = point;
  $("tree").onlostpointercapture = () => (dragging = false);
  chooseLinkage();
  new ResizeObserver(() => zoom(pitch)).observe($("view"));
}

for (const frame of document.querySelectorAll(".frame")) {
  frame.onclick = () => {
    $("enlarged").querySelector("img")?.remove();
    $("enlarged").append(frame.firstChild.cloneNode());
    $("enlarged").showModal();
  };
}
if (data) explore();
