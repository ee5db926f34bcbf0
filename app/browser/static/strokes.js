// Drawing on a grid of points: a drag is a click at each of its ends, and a line stretches to the pointer.

import { $ } from "./page.js";

let pressed = null; // the action of the point where the pointer went down; the drawing may be replaced meanwhile
let pointer = null;
let stroked = () => {};

export const onStroke = (handler) => (stroked = handler);
export const penIsDown = () => $("board").querySelector(".pen") !== null;

const speckAt = ({ clientX, clientY }) => document.elementFromPoint(clientX, clientY)?.closest(".speck");
const actionOf = (speck) => (speck ? Number(speck.dataset.actions) : null);

function middle(part, svg) {
  const { x, y, width, height } = part.getBoundingClientRect();
  return new DOMPoint(x + width / 2, y + height / 2).matrixTransform(svg.getScreenCTM().inverse());
}

export function stretch() {
  $("stretch")?.remove();
  const svg = $("board").firstElementChild;
  const from = svg?.querySelector(".pen") ?? svg?.querySelector(`.speck[data-actions="${pressed}"]`);
  const to = from && pointer && speckAt(pointer);
  if (!to) return;
  const [start, end] = [middle(from, svg), middle(to, svg)];
  const line = document.createElementNS(svg.namespaceURI, "line");
  const attributes = { id: "stretch", x1: start.x, y1: start.y, x2: end.x, y2: end.y };
  for (const [name, value] of Object.entries(attributes)) line.setAttribute(name, value);
  svg.append(line);
}

addEventListener("pointerdown", (event) => (pressed = event.button === 0 ? actionOf(speckAt(event)) : null));

addEventListener("pointermove", (event) => {
  pointer = event;
  stretch();
});

addEventListener("pointerup", (event) => {
  const [start, end] = [pressed, actionOf(speckAt(event))];
  pressed = null;
  if (start !== null && end !== null && start !== end) stroked(start, end);
  else stretch();
});
