// The tree on the screen: scrolling, zooming, and moving the cut by pointer or by key.

import { nameOfHeight, nextCut } from "dendroseq/cuts.js";
import { data, rows } from "dendroseq/data.js";
import { BOTTOM, draw, ON_SCREEN, scaleOf, TOP } from "dendroseq/drawing.js";
import { $, clamp } from "dendroseq/html.js";

const WIDEST = 24; // pixels per leaf
const SLIP = 8; // pixels that a click may move without being a drag

export class View {
  pitch = 0;
  marks = [];
  chosen = undefined;
  #pending = false;

  /** `state` is the explorer's, and `actions` has its `setCut` and `openRecord`. */
  constructor(state, actions) {
    Object.assign(this, { state, actions });
    $("zoom-in").onclick = () => this.zoom(this.pitch * 2);
    $("zoom-out").onclick = () => this.zoom(this.pitch / 2);
    $("fit").onclick = () => this.zoom(0);
    $("view").onscroll = () => this.redraw();
    $("view").ondblclick = (event) => this.zoom(this.pitch * 4, this.#pointed(event).y);
    $("view").onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(this.pitch * 2 ** clamp(-event.deltaY / 60, -1, 1), this.#pointed(event).y);
    };
    $("view").onclick = (event) => {
      const { x, y } = this.#pointed(event);
      const row = state.linkage.order[Math.floor(this.#placeAt(y))];
      if (x > this.#scale.tips && y > TOP && row >= 0) actions.openRecord(data.named[row], false);
    };
    $("view").onpointerdown = (event) => {
      // A finger on the tree scrolls it. Only on the handle does it move the cut.
      if (event.pointerType === "mouse" && this.#pointed(event).x <= this.#scale.tips + 3) this.#drag(event);
    };
    $("handle").onpointerdown = (event) => this.#drag(event);
    $("handle").onkeydown = (event) => {
      const direction = { ArrowLeft: 1, ArrowUp: 1, ArrowRight: -1, ArrowDown: -1 }[event.key];
      if (!direction) return;
      event.preventDefault();
      actions.setCut(nextCut(state.linkage, state.cut, direction));
    };
    new ResizeObserver(() => this.zoom(this.pitch)).observe($("view"));
  }

  get #scale() {
    return scaleOf(this.state.linkage, $("view").clientWidth);
  }

  get #room() {
    return $("view").clientHeight - TOP - BOTTOM;
  }

  /** Whether there is a tree, and it is on the screen. */
  get #isShown() {
    return this.state.linkage.children && $("view").clientHeight > 0;
  }

  #pointed({ clientX, clientY }) {
    const { left, top } = $("view").getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  #placeAt(y) {
    return (y - TOP + $("view").scrollTop) / this.pitch || 0;
  }

  /** Sets the pixels per leaf, and scrolls `place` to `y`. */
  zoom(wanted, y = TOP + this.#room / 2, place = this.#placeAt(y)) {
    if (!this.#isShown) return;
    this.pitch = clamp(wanted, Math.min(this.#room / rows, WIDEST), WIDEST);
    $("extent").style.height = `${Math.max(rows * this.pitch, this.#room) + TOP + BOTTOM}px`;
    $("view").scrollTop = place * this.pitch + TOP - y;
    this.redraw();
  }

  show(node) {
    if (!this.#isShown) return;
    const { count, start } = this.state.linkage;
    this.zoom(Math.min((0.9 * this.#room) / count[node], 17), undefined, start[node] + count[node] / 2);
  }

  redraw() {
    if (this.#pending) return;
    this.#pending = true;
    requestAnimationFrame(() => {
      this.#pending = false;
      if (this.#isShown) this.#draw();
    });
  }

  #draw() {
    const { clientWidth: width, clientHeight: height, scrollTop: scroll } = $("view");
    const frame = { width, height, scroll, pitch: this.pitch };
    draw($("tree"), this.state, frame, ON_SCREEN, this.marks, this.chosen);
    const { linkage, cut, census } = this.state;
    Object.assign($("handle").style, { left: `${this.#scale.xOf(cut.position)}px`, top: `${TOP}px` });
    Object.assign($("handle"), {
      ariaValueMin: 0,
      ariaValueMax: linkage.reach,
      ariaValueNow: cut.position,
      ariaValueText: census,
    });
  }

  #drag(down) {
    if (down.button) return;
    const [holder, start] = [down.currentTarget, this.#pointed(down).x];
    const grip = holder === $("handle") ? start - this.#scale.xOf(this.state.cut.position) : 0;
    let moved = false;
    holder.setPointerCapture(down.pointerId);
    holder.onpointermove = (event) => {
      const { x } = this.#pointed(event);
      moved ||= Math.abs(x - start) >= SLIP;
      if (moved) this.#moveCutTo(x - grip);
    };
    holder.onlostpointercapture = () => (holder.onpointermove = null);
  }

  /** With as many decimals as a pixel can tell. */
  #moveCutTo(x) {
    const { heightAt, tips } = this.#scale;
    const pixel = heightAt(x - 1) - heightAt(x + 1) || this.state.linkage.reach / tips;
    const digits = clamp(Math.ceil(-Math.log10(pixel / 2)), 0, 100);
    this.actions.setCut(nameOfHeight(heightAt(x), digits));
  }

  /** Highlights the rows of some records, and names one of them by that very record. */
  mark(records, chosen) {
    const { held, ids } = data.records;
    const isRow = (row) => row >= 0 && row < rows;
    const [own, others] = [held[chosen], data.copies[held[chosen]] - 1];
    const nearest = data.outside[own - rows]?.rows[0];
    this.marks = new Set(records.map((record) => held[record]).filter(isRow));
    if (isRow(own)) this.chosen = { row: own, name: ids[chosen] + (others ? ` and ${others} identical` : "") };
    else this.chosen = isRow(nearest) ? { row: nearest, name: `Nearest: ${data.names[nearest]}` } : undefined;
    this.redraw();
  }
}
