// What the table and the replay share: the board, the log, the score sheet, the rules and the keys.

import { chip, plainPanels, showBoard } from "./board.js";
import { $, element, icon, notify, request } from "./dom.js";
import "./menu.js";

let wordGame = false; // then a letter alone is never a shortcut, since the person may be typing a word

const pressed = (id) => $(id).ariaPressed === "true";

export function showScene(scene) {
  document.title = `${scene.title} · paleogym`;
  $("title").textContent = scene.title;
  $("rules-title").textContent = `How to play ${scene.title}`;
  $("status").replaceChildren(...scene.status.map(chip));
  wordGame ||= Object.keys(scene.typed ?? {}).length > 0 || (scene.actions && scene.panels.some((panel) => panel.searchable));
  showBoard(scene);
  showSheet(scene);
  showLog(scene);
}

export function nameOf(scene, seat) {
  const name = element("b", {}, element("bdi", {}, scene.names[seat]));
  name.style.color = scene.colours[seat];
  return name;
}

/** A line of the log, as the children of an element. */
export const told = (scene, { seat, text }) => (seat === null ? [text] : [nameOf(scene, seat), ` ${text}.`]);

function showLog(scene) {
  const log = $("log");
  while (log.lastChild && log.lastChild.number >= scene.log.start) log.lastChild.remove();
  for (const { number, seat, text, heading, changes, picture } of scene.log.lines) {
    const className = heading ? "heading" : seat === null ? "news" : "";
    const effects = changes.flatMap(({ text, gain }) => [" ", element("span", { className: gain ? "gain" : "loss" }, text)]);
    const thumbnail = picture && element("span", { className: "thumbnail", innerHTML: picture, "aria-hidden": true });
    log.append(element("li", { number, className }, thumbnail, ...told(scene, { seat, text }), ...effects));
  }
  if (following) requestAnimationFrame(toLatest);
}

let following = true; // until the reader scrolls back
let scrolled = 0;
const toLatest = () => ($("log").scrollTop = $("log").scrollHeight);
$("log").onscroll = ({ target: log }) => {
  if (log.scrollHeight - log.scrollTop - log.clientHeight < 8) following = true;
  else if (log.scrollTop < scrolled) following = false;
  scrolled = log.scrollTop;
};
new ResizeObserver(() => following && toLatest()).observe($("log"));

export function verdict({ sheet, names }) {
  const winners = sheet.rows.filter((row) => row.won).map((row) => names[row.seat]);
  return sheet.truncated ? "The game was cut short" : `${new Intl.ListFormat("en").format(winners) || "Nobody"} won`;
}

function showSheet(scene) {
  const appears = $("sheet").hidden && scene.sheet;
  $("sheet").hidden = !scene.sheet;
  if (!scene.sheet) return;
  const lines = scene.sheet.rows.map(({ seat, score, won, parts }) => {
    const detail = element("small", {}, parts.map(([name, points]) => `${name}\u00a0${points}`).join(", "));
    const who = element("td", {}, icon(`pawn ${scene.sides[seat]}`), nameOf(scene, seat), won && " ★", detail);
    return element("tr", {}, who, element("td", {}, String(score)));
  });
  $("sheet").replaceChildren(element("h2", {}, verdict(scene)), element("table", {}, ...lines));
  if (appears) $("stage").scrollTop = 0;
}

/** `path` gives the route of the rules of the game on show. */
export function offerRules(path) {
  $("show-rules").onclick = async () => {
    const { panels, error } = await request(path());
    if (error) return notify(error, true);
    $("rules-text").replaceChildren(...plainPanels(panels));
    $("rules").showModal();
    $("rules-body").scrollTop = 0;
  };
}

/** On a narrow screen the log is a few lines, until it is opened in place of the board. */
export function openLog(open) {
  $("show-log").ariaPressed = open;
  document.body.classList.toggle("reading", open);
  following = true;
  toLatest();
}

$("show-log").onclick = () => openLog(!pressed("show-log"));
$("close-rules").onclick = () => $("rules").close();
$("rules").onclose = () => dispatchEvent(new Event("resume"));

addEventListener("click", ({ target }) => {
  if (target.closest("#more label")) return;
  $("show-more").ariaExpanded = target === $("show-more") && $("show-more").ariaExpanded !== "true";
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || $("rules").open) return;
  const letter = event.key.length === 1;
  let key = letter ? event.key.toLowerCase() : event.key;
  if (event.altKey) key = event.code.match(/^Key(.)$/)?.[1].toLowerCase(); // with Alt, a Mac's `key` is an accent
  else if (event.target.matches("input:not([type=range])") || (event.target.matches("select") && letter)) return;
  else if (wordGame && /^\p{L}$/u.test(key)) return document.querySelector("#typing:not([hidden]) input, #find:not([hidden])")?.focus();
  const button = [...document.querySelectorAll("[data-key]")].find((button) => button.dataset.key === key);
  if (!button) return;
  event.preventDefault(); // or an arrow would also change a list that has the focus
  if (!(letter && event.repeat)) button.click(); // a held U must not undo a whole game
});
