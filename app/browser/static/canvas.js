// Drawing on a picture's points. Strokes wait in a queue, so none is lost while another is on its way.

import { tileAt } from "./board.js";
import { notify, shape } from "./dom.js";

const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const overlay = shape("svg", { class: "overlay", viewBox: "0 0 1 1", "aria-hidden": true });

let shown = null;
let canvas = null;
let node = null;
let labels = new Map();
let strokes = []; // each has the points still to play, as [action, x, y], and `whole` until its first is played
let pressed = null;
let cursor = null;
let drawn = () => {};

export const onStroke = (handler) => (drawn = handler);
export const dropStrokes = () => (strokes = []);
export const strokesWait = () => strokes.length > 0;

export function showCanvas(table) {
  shown = table;
  const panel = table.panels.find((panel) => panel.canvas);
  node?.classList.remove("canvas");
  [canvas, node, labels] = [panel?.canvas, panel && tileAt(panel.tiles[0].key), new Map(table.actions)];
  if (!panel) {
    overlay.remove();
    return dropStrokes();
  }
  node.classList.add("canvas");
  node.tabIndex = 0;
  node.append(overlay);
  cursor = canvas.points.find(([action]) => action === table.hint) ?? cursor ?? nearest(0.5, 0.5);
  paint();
}

/** The next point to play, if the position takes one now. A refused stroke is dropped, with the reason. */
export function nextPoint() {
  // The last mark may still need something, such as its thickness.
  if (!strokes.length || (canvas.pen && !canvas.points.some(([action]) => labels.has(action)))) return null;
  const stroke = strokes[0];
  if (stroke.whole && canvas.pen) stroke.points.shift(); // a line that is begun needs only its end
  const [action] = stroke.points.shift();
  stroke.whole = false;
  if (!stroke.points.length) strokes.shift();
  if (labels.has(action)) return action;
  notify(canvas.refusal, true);
  dropStrokes();
  paint();
  return null;
}

function nearest(x, y) {
  const distance = (point) => Math.hypot(point[1] - x, point[2] - y);
  return canvas.points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
}

function pointAt(event) {
  const box = overlay.getBoundingClientRect();
  return nearest((event.clientX - box.x) / box.width, (event.clientY - box.y) / box.height);
}

function paint() {
  const line = ([x1, y1], [x2, y2]) => shape("line", { x1, y1, x2, y2 });
  const start = pressed?.slice(1) ?? (strokes.length ? null : canvas.pen);
  overlay.replaceChildren(
    ...strokes.map(({ from, to }) => line(from.slice(1), to.slice(1))),
    ...(start ? [line(start, cursor.slice(1))] : []),
    shape("circle", { cx: cursor[1], cy: cursor[2], r: 0.022 }),
  );
  node.dataset.cursor = cursor[0];
  node.ariaLabel = `${node.summary}. ${labels.get(cursor[0]) ?? canvas.refusal}`;
}

function add(from, to) {
  const waitsForMore = canvas.pen && !strokes.length && !canvas.points.some(([action]) => labels.has(action));
  if (waitsForMore) notify(canvas.refusal);
  if (!waitsForMore || from !== to) strokes.push({ from, to, points: from === to ? [to] : [from, to], whole: from !== to });
  paint();
  drawn();
}

addEventListener("pointerdown", (event) => {
  if (event.button === 0 && event.target.closest(".canvas")) pressed = cursor = pointAt(event);
});

addEventListener("pointermove", (event) => {
  if (!node || !(pressed || event.target.closest(".canvas"))) return;
  cursor = pointAt(event);
  paint();
});

addEventListener("pointerup", (event) => {
  const from = pressed;
  pressed = null;
  if (!from || !node) return;
  cursor = pointAt(event);
  add(from[0] === cursor[0] ? cursor : from, cursor);
});

addEventListener("reflow", () => shown && showCanvas(shown));
addEventListener("pointercancel", () => (pressed = null));

function key(event) {
  if (event.target !== node || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key in STEPS) {
    const pitch = Math.hypot(canvas.points[1][1] - canvas.points[0][1], canvas.points[1][2] - canvas.points[0][2]);
    cursor = nearest(cursor[1] + pitch * STEPS[event.key][0], cursor[2] + pitch * STEPS[event.key][1]);
    paint();
  } else if (event.key === "Enter" || event.key === " ") {
    if (!event.repeat) add(cursor, cursor);
  } else return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("keydown", key, { capture: true });
