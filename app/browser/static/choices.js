// The legal actions, as lit parts of the drawing, menus and buttons.

import { $, element } from "./page.js";
import { stretch } from "./strokes.js";

const CROWDED = 24; // lit parts
const SPECKS = 100; // lit parts; so many can only be the points of a grid
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

let labels = new Map();
let hint = null;
let drawn = null;
let opener = null;
const handlers = { choose() {}, menuClosed() {} };

export const listen = (given) => Object.assign(handlers, given);
export const menuIsOpen = () => opener !== null;

const legalIn = (group) => group.dataset.actions.split(" ").map(Number).filter((action) => labels.has(action));
const choices = () => [...document.querySelectorAll("#board .lit, #buttons .choice")];
const keyOf = (choice) => choice?.dataset.actions ?? choice?.dataset.action;

export function showChoices(table) {
  const focused = document.activeElement;
  const byKeyboard = focused.matches(".lit:focus-visible, .choice:focus-visible");
  const key = keyOf(opener ?? focused);
  closeMenu();
  labels = new Map(table.actions);
  hint = table.hint;
  const picture = JSON.stringify([table.svg, table.actions, hint]);
  if (picture === drawn) return;
  drawn = picture;
  $("board").innerHTML = table.svg;

  const groups = [...$("board").querySelectorAll("[data-actions]")].filter((group) => legalIn(group).length);
  const offered = new Set(groups.flatMap(legalIn));
  for (const group of groups) light(group, groups.length > SPECKS);
  $("board").classList.toggle("crowded", groups.length > CROWDED);
  stretch();
  $("buttons").replaceChildren(...[...labels.keys()].filter((action) => !offered.has(action)).map(button));
  if (byKeyboard) choices().find((choice) => keyOf(choice) === key)?.focus();
}

export function focusHint() {
  document.querySelector("#board .hinted, #buttons .hinted")?.focus();
}

function light(group, isSpeck) {
  const actions = legalIn(group);
  const glow = group.querySelector(":scope > :not(title)").cloneNode();
  glow.setAttribute("class", "glow");
  glow.removeAttribute("style");
  group.append(glow);
  group.classList.add("lit");
  group.classList.toggle("speck", isSpeck);
  group.classList.toggle("hinted", actions.includes(hint));
  group.setAttribute("tabindex", "0");
  group.setAttribute("role", "button");
  group.setAttribute("aria-label", actions.map((action) => labels.get(action)).join(", or "));
}

function button(action) {
  const made = element("button", { className: action === hint ? "choice hinted" : "choice" }, labels.get(action));
  made.dataset.action = action;
  made.onclick = () => choose(action);
  return made;
}

function choose(action) {
  handlers.choose(action, labels.get(action));
  closeMenu();
}

function activate(group, point) {
  const actions = legalIn(group);
  if (actions.length === 1) return choose(actions[0]);
  closeMenu();
  const menu = $("menu");
  menu.replaceChildren(...actions.map(button));
  for (const entry of menu.children) entry.setAttribute("role", "menuitem");
  menu.hidden = false;
  menu.style.left = `${Math.max(4, Math.min(point.x + 6, innerWidth - menu.offsetWidth - 4))}px`;
  menu.style.top = `${Math.max(4, Math.min(point.y + 6, innerHeight - menu.offsetHeight - 4))}px`;
  opener = group;
  group.classList.add("open");
  (menu.querySelector(".hinted") ?? menu.firstChild).focus();
}

function closeMenu() {
  if (!opener) return;
  opener.classList.remove("open");
  if ($("menu").contains(document.activeElement)) opener.focus();
  $("menu").hidden = true;
  opener = null;
}

function dismissMenu() {
  if (!opener) return;
  closeMenu();
  handlers.menuClosed();
}

function centre(choice) {
  const box = choice.getBoundingClientRect();
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** The nearest choice in a direction, for preference straight ahead. */
function neighbour(from, [dx, dy]) {
  const start = centre(from);
  const costs = choices().map((choice) => {
    const { x, y } = centre(choice);
    const ahead = (x - start.x) * dx + (y - start.y) * dy;
    const aside = Math.abs((x - start.x) * dy + (y - start.y) * dx);
    return { choice, cost: ahead > 1 ? ahead + 3 * aside : Infinity };
  });
  return costs.reduce((best, next) => (next.cost < best.cost ? next : best), { choice: from, cost: Infinity }).choice;
}

function keyInMenu(key) {
  const entries = [...$("menu").children];
  const at = entries.indexOf(document.activeElement);
  if (key === "Escape") dismissMenu();
  else if (/^[0-9]$/.test(key)) entries[(Number(key) + 9) % 10]?.click();
  else if (key in STEPS) entries.at((at + STEPS[key][0] + STEPS[key][1]) % entries.length).focus();
  else return false;
  return true;
}

function keyOnTable(key, target) {
  const onChoice = choices().includes(target);
  if (key in STEPS) (onChoice ? neighbour(target, STEPS[key]) : choices()[0])?.focus();
  else if ((key === "Enter" || key === " ") && target.matches(".lit")) activate(target, centre(target));
  else return false;
  return true;
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || $("rules").open || event.target.matches("select, #log")) return;
  if (opener ? keyInMenu(event.key) : keyOnTable(event.key, event.target)) event.preventDefault();
});

addEventListener("click", (event) => {
  const group = event.target.closest(".lit");
  if (group) activate(group, { x: event.clientX, y: event.clientY });
  else if (!event.target.closest("#menu")) dismissMenu();
});
