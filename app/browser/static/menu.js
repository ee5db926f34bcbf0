// The card that opens on a tile: what it is, and what can be done there. A resting pointer gets the same as a tip.

import { spoken } from "./board.js";
import { $, element } from "./dom.js";

const TIP_DELAY = 600; // milliseconds

let opener = null;
let tipTimer = null;

export const menuIsOpen = () => opener !== null;

function explanation({ title, about, badge, rows }, id) {
  const meanings = [badge, ...rows.flatMap(spoken)].filter(Boolean).map((words) => words.replace(/\.$/, ""));
  return [
    element("b", { id }, title),
    about && element("p", {}, about),
    meanings.length && element("p", { className: "aside" }, `Here: ${meanings.join("; ")}.`),
  ].filter(Boolean);
}

/** Beside its tile and not over it, so that the second half of a double click lands on the tile again. */
function place(card, anchor) {
  card.hidden = false;
  const [box, { offsetWidth: width, offsetHeight: height }] = [anchor.getBoundingClientRect(), card];
  const top = box.bottom + height + 8 <= innerHeight ? box.bottom + 4 : box.top - height - 4;
  const aside = top < 0 && (box.right + width + 8 <= innerWidth ? box.right + 4 : box.left - width - 4);
  card.style.left = `${Math.max(4, Math.min(aside || box.left, innerWidth - width - 4))}px`;
  card.style.top = `${Math.max(4, Math.min(aside ? box.top : top, innerHeight - height - 4))}px`;
}

export function openMenu(anchor, buttons = []) {
  closeMenu();
  hideTip();
  const tile = anchor.tile ?? { title: "Choose", rows: [] };
  const close = element("button", { className: "close", "aria-label": "Close", onclick: dismiss }, "×");
  $("menu").replaceChildren(...explanation(tile, "menu-title"), ...buttons, close);
  place($("menu"), anchor);
  opener = anchor;
  anchor.classList.add("open");
  ($("menu").querySelector(".hinted") ?? buttons[0] ?? close).focus();
}

export function closeMenu() {
  if (!opener) return;
  opener.classList.remove("open");
  if ($("menu").contains(document.activeElement)) opener.focus({ preventScroll: true });
  $("menu").hidden = true;
  opener = null;
}

/** A card that only explains stays open while the game goes on. */
export const closeChoices = () => $("menu").querySelector(".choice") && closeMenu();

function dismiss() {
  if (!opener) return;
  closeMenu();
  dispatchEvent(new Event("resume"));
}

function hideTip() {
  clearTimeout(tipTimer);
  $("tip").hidden = true;
}

$("menu").addEventListener("keydown", (event) => {
  const entries = [...$("menu").querySelectorAll("button")];
  const step = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1, Tab: event.shiftKey ? -1 : 1 }[event.key];
  if (event.key === "Escape") dismiss();
  else if (/^[0-9]$/.test(event.key)) entries[(Number(event.key) + 9) % 10]?.click();
  else if (step) entries.at((entries.indexOf(document.activeElement) + step) % entries.length).focus();
  else return;
  event.preventDefault();
  event.stopPropagation();
});

addEventListener("click", (event) => {
  const tile = event.target.closest("#board .tile");
  if (tile && !tile.matches(".lit, .canvas")) tile === opener ? dismiss() : openMenu(tile);
  else if (!event.target.closest("#menu, .lit")) dismiss();
});

addEventListener("pointerdown", hideTip);
addEventListener("keydown", hideTip);
addEventListener("pointerover", (event) => {
  const tile = event.target.closest("#board .tile");
  if (tile?.contains(event.relatedTarget)) return;
  hideTip();
  if (!tile?.tile.about || event.pointerType !== "mouse") return;
  tipTimer = setTimeout(() => {
    if (opener || !tile.isConnected) return;
    $("tip").replaceChildren(...explanation(tile.tile, "tip-title"));
    place($("tip"), tile);
  }, TIP_DELAY);
});
