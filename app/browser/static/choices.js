// The legal actions, as lit tiles, menus and buttons, for a pointer, a finger or the keyboard.

import { allTiles, tileAt } from "./board.js";
import { $, element } from "./dom.js";
import { closeChoices, closeMenu, menuIsOpen, openMenu } from "./menu.js";
import { bringIntoSight, pointToChoices } from "./sight.js";

const DOUBLE_CLICK = { milliseconds: 400, pixels: 12 };
const MOST_CAPTIONS = 6;
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

let table = null;
let labels = new Map();
let source = null; // the key of the tile from which a move is being made
let lastClick = { time: -Infinity };
let wasChoosing = true; // whether the focus was on a choice when there last were any
let play = () => {};

export const onChoice = (handler) => (play = handler);
const choices = () => [...document.querySelectorAll("#board .lit, #buttons .choice")];

/** Whether this is the second half of a double click, and would do something else than the first half did. */
export function isSlip(event, meaning) {
  if (!event.detail) return false; // the keyboard
  const [last, now] = [lastClick, { time: event.timeStamp, x: event.clientX, y: event.clientY, meaning }];
  const near = Math.hypot(now.x - last.x, now.y - last.y) < DOUBLE_CLICK.pixels;
  if (near && meaning !== last.meaning && (event.detail === 2 || now.time - last.time < DOUBLE_CLICK.milliseconds)) return true;
  lastClick = now;
  return false;
}

export function choiceButton(text, effect) {
  return element("button", { className: "choice", onclick: (event) => isSlip(event, text) || effect() }, text);
}

export function actionButton(action) {
  const label = labels.get(action);
  const made = choiceButton(label, () => choose(action, label));
  made.dataset.action = action;
  made.classList.toggle("hinted", action === table.hint);
  return made;
}

export function markHint() {
  for (const node of document.querySelectorAll(".lit, .choice[data-action]")) {
    node.classList.toggle("hinted", (node.actions ?? [Number(node.dataset.action)]).includes(table.hint));
  }
}

function choose(action, label) {
  closeMenu();
  source = null;
  play(action, label);
}

function light(node, actions, caption) {
  node.actions = actions;
  node.dataset.actions = actions.join(" ");
  node.classList.add("lit");
  node.classList.toggle("hinted", actions.includes(table.hint));
  node.tabIndex = 0;
  const what = actions.length > 1 ? caption || "Choose" : labels.get(actions[0]);
  node.setAttribute("aria-label", node.summary ? `${node.summary}: ${what}` : what);
  if (caption) node.append(element("span", { className: "caption" }, caption));
}

/** A game without panels marks the parts of its drawing that stand for actions. */
function lightDrawing() {
  for (const group of $("board").querySelectorAll("svg [data-actions]")) {
    const actions = group.dataset.actions.split(" ").map(Number).filter((action) => labels.has(action));
    if (!actions.length) continue;
    const glow = group.querySelector(":scope > :not(title)").cloneNode();
    glow.setAttribute("class", "glow");
    glow.removeAttribute("style");
    group.append(glow);
    group.setAttribute("role", "button");
    light(group, actions, "");
  }
}

function lightTiles() {
  for (const tile of $("board").querySelectorAll(".tile")) {
    tile.classList.remove("lit", "hinted", "source");
    tile.querySelector(".caption")?.remove();
    tile.ariaLabel = tile.summary;
    tile.tabIndex = -1;
    delete tile.dataset.actions;
  }
  const offers = Object.entries(table.offers).map(([action, offer]) => ({ ...offer, action: Number(action) }));
  const shown = source ? offers.filter((offer) => offer.tile === source && offer.target) : offers;
  for (const [key, here] of Map.groupBy(shown, (offer) => (source ? offer.target : offer.tile))) {
    light(tileAt(key), here.map((offer) => offer.action), source ? "To here" : here[0].caption);
  }
  if (source) tileAt(source).classList.add("source");
  // The same words on many tiles say nothing new and hide the board, so they wait for the pointer.
  const captions = [...$("board").querySelectorAll(".caption")].map((caption) => caption.textContent);
  $("board").classList.toggle("terse", captions.length > MOST_CAPTIONS && new Set(captions).size === 1);
}

function buttons() {
  if (table.handover !== null) return [];
  if (source) {
    const others = [...labels.keys()].filter((id) => table.offers[id]?.tile === source && !table.offers[id].target);
    return [...others.map((action) => actionButton(action)), choiceButton("Choose another place", () => pick(null))];
  }
  const points = table.panels.flatMap((panel) => panel.canvas?.points.map(([action]) => action) ?? []);
  const lit = [...$("board").querySelectorAll(".lit")].flatMap((node) => node.actions);
  const elsewhere = new Set([...points, ...lit, ...Object.values(table.typed)]);
  const rest = [...labels.keys()].filter((action) => !elsewhere.has(action));
  if (rest.length === 2 && rest[0] === table.wait && table.tick === null && !lit.length) rest.reverse(); // the deed first
  return rest.map((action) => actionButton(action));
}

function pick(key) {
  source = key;
  render();
  restoreFocus(null, true);
}

function render() {
  if (table.svg) lightDrawing();
  else lightTiles();
  // Buttons that are the same stay, so that a press which began on one is not lost when the clock ticks.
  const fresh = buttons();
  const html = fresh.map((button) => button.outerHTML).join("");
  if ($("buttons").innerHTML !== html) $("buttons").replaceChildren(...fresh);
  pointToChoices();
}

/** Where the keyboard is, to be given to `showChoices` after the board has changed. */
export function noteFocus() {
  closeChoices();
  const node = document.activeElement;
  const idle = node === document.body || node === $("prompt");
  if (!idle) wasChoosing = node.matches(".lit, #turn .choice, #news, #hint, #advice, #undo");
  return { node, text: node.textContent };
}

export function showChoices(next, focus) {
  const moved = next.revision !== table?.revision;
  [table, labels] = [next, new Map(next.actions)];
  if (moved) source = null;
  render();
  return () => restoreFocus(focus, moved);
}

function restoreFocus(focus, moved) {
  if (menuIsOpen() || $("rules").open) return;
  const order = ["#typing:not([hidden]) input", ".canvas", ".lit:not(.word)", "#buttons .choice", ".lit"];
  const all = order.flatMap((path) => [...document.querySelectorAll(path)]);
  const same = all.find((node) => node === focus?.node) ?? all.find((node) => node.textContent === focus?.text);
  const ending = document.querySelector("#ending:not([hidden]) > :not([hidden])");
  if (focus && focus.node !== document.body && document.activeElement === document.body) wasChoosing = true; // its node has gone
  if (wasChoosing || !focus) (same ?? all[0] ?? ending ?? $("prompt")).focus({ preventScroll: true });
  if (moved) bringIntoSight();
}

function activate(node, event) {
  const offers = node.actions.map((action) => table.offers[action] ?? { direct: true });
  const direct = offers.length === 1 && (source ? !offers[0].confirm : offers[0].direct);
  if (isSlip(event, direct ? labels.get(node.actions[0]) : node)) return;
  if (direct) choose(node.actions[0], labels.get(node.actions[0]));
  else if (!source && offers.some((offer) => offer.target)) pick(node.tile.key);
  else explain(node);
}

const explain = (node) => openMenu(node, node.matches(".lit") ? node.actions.map((action) => actionButton(action)) : []);

function centre(node) {
  const box = node.getBoundingClientRect();
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** The nearest tile or button in a direction, for preference straight ahead. */
function neighbour(from, [dx, dy]) {
  const start = centre(from);
  const costs = [...new Set([...allTiles(), ...choices()])].map((node) => {
    const { x, y } = centre(node);
    const ahead = (x - start.x) * dx + (y - start.y) * dy;
    const aside = Math.abs((x - start.x) * dy + (y - start.y) * dx);
    return { node, cost: ahead > 1 ? ahead + 3 * aside : Infinity };
  });
  return costs.reduce((best, next) => (next.cost < best.cost ? next : best), { node: from, cost: Infinity }).node;
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog, select, input, #log")) return;
  const onBoard = target.matches(".tile, .lit, #buttons .choice");
  if (key in STEPS) (onBoard ? neighbour(target, STEPS[key]) : (choices()[0] ?? allTiles()[0]))?.focus();
  else if (key === "Escape" && source) pick(null);
  else if (key === "?" && target.matches(".tile")) explain(target);
  else if ((key === "Enter" || key === " ") && target.matches("g.lit")) activate(target, event);
  else if (!(key === "Enter" && event.repeat)) return; // a held key must not play move after move
  event.preventDefault();
});

addEventListener("reflow", () => table && render());

// Before the listener that opens an explanation, which goes by whether the tile is lit.
$("board").addEventListener("click", (event) => {
  const node = event.target.closest(".lit, .source");
  if (!node) return;
  event.stopPropagation();
  if (node.matches(".lit")) activate(node, event);
  else if (!isSlip(event, "cancel")) pick(null);
});

$("board").addEventListener("contextmenu", (event) => {
  const tile = event.target.closest(".tile:not(.canvas)");
  if (!tile) return;
  event.preventDefault();
  explain(tile);
});
