// The lobby: choose a game and who sits where, or go back to an earlier game.

import { $, element, icon, notify, request, sitDown, withProgress } from "./dom.js";

const PERSON = "a person";
const SHOWN = 30; // kept games, until all are asked for
const AGENTS = { heuristic: "heuristic (fixed rules)", mcts: "mcts (search)", champion: "champion (strongest)" };

const lobby = await withProgress("Loading the games…", request("api/lobby"));
const options = (values, text = String) => values.map((value) => element("option", { value }, text(value)));
const game = () => lobby.games.find(({ name }) => name === $("setup").elements.game.value);
const variant = () => game().variants.find(({ label }) => label === $("variant").value);

function showVariants() {
  $("variant").replaceChildren(...options(game().variants.map(({ label }) => label)));
  showCounts();
}

function showCounts() {
  const { players, player_counts } = variant();
  $("players").replaceChildren(...options(player_counts));
  $("players").value = players;
  $("seats").replaceChildren();
  showSeats();
}

function showSeats() {
  const count = Number($("players").value);
  while ($("seats").children.length > count) $("seats").lastChild.remove();
  for (let seat = $("seats").children.length; seat < count; seat++) {
    const holders = options([PERSON, ...variant().opponents], (name) => AGENTS[name] ?? name);
    const holder = element("select", { onchange: showNames }, ...holders);
    holder.selectedIndex = seat ? 1 : 0;
    const name = element("input", { value: `Player ${seat + 1}`, maxLength: 20, "aria-label": `Name in seat ${seat + 1}` });
    $("seats").append(element("div", {}, element("label", {}, `Seat ${seat + 1} `, holder), name));
  }
  showNames();
}

const people = () => [...$("seats").children].filter((seat) => seat.querySelector("select").value === PERSON);

/** A person who has the screen alone is "You". */
function showNames() {
  for (const seat of $("seats").children) {
    const name = seat.querySelector("input");
    name.required = people().length > 1 && people().includes(seat);
    name.hidden = !name.required;
  }
}

function start(event) {
  event.preventDefault();
  const seats = [...$("seats").children].map((seat) => {
    const [holder, name] = [seat.querySelector("select").value, seat.querySelector("input")];
    return holder === PERSON ? { person: name.hidden ? "You" : name.value } : holder;
  });
  sitDown("api/start", { game: game().name, variant: variant().label, seats });
}

async function remove(kept) {
  if (!confirm(`Delete ${kept.file}? That cannot be undone.`)) return;
  const { error } = await request("api/delete", { key: kept.key });
  notify(error, true);
  if (error) return;
  lobby.kept.splice(lobby.kept.indexOf(kept), 1);
  showKept(Math.max(SHOWN, $("kept").querySelectorAll(".entry").length));
}

function keptGame(kept) {
  const { key, title, names, result, variant, stage, fault, time } = kept;
  const when = new Date(1000 * time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const button = (text, onclick) => element("button", { className: "choice", onclick }, text);
  const link = (text, more) => element("a", { className: "choice", href: `replay#${new URLSearchParams({ key, ...more })}` }, text);
  const standing = fault ?? result ?? stage ?? (names.length ? "Not finished" : "A record file");
  const about = [when, names.join(", "), variant !== "Standard" && variant, kept.followed && "On a real table"].filter(Boolean).join(" · ");
  const what = element("div", {}, element("b", {}, title), ` · ${standing}`, element("small", {}, about));
  const emblem = icon(lobby.games.find((game) => title.startsWith(game.title))?.emblem ?? "die");
  const uses = [!result && button("Resume", () => sitDown("api/resume", { key })), link("Replay"), link("Review", { step: 1e9, review: 1 })];
  return element("li", { className: "entry" }, emblem, what, ...(fault ? [] : uses), button("Delete", () => remove(kept)));
}

function showKept(count) {
  const all = element("button", { className: "choice", onclick: () => showKept(Infinity) }, `Show all ${lobby.kept.length}`);
  $("kept").replaceChildren(...lobby.kept.slice(0, count).map(keptGame));
  if (lobby.kept.length > count) $("kept").append(element("li", {}, all));
}

notify(lobby.error, true);
if (!lobby.error) {
  for (const [at, { name, title, blurb, emblem }] of lobby.games.entries()) {
    const radio = element("input", { type: "radio", name: "game", value: name, checked: !at, onchange: showVariants });
    $("games").append(element("label", {}, radio, icon(emblem), element("b", {}, title), element("small", {}, blurb)));
  }
  $("variant").onchange = showCounts;
  $("players").onchange = showSeats;
  $("setup").onsubmit = start;
  $("setup").hidden = false;
  $("library").hidden = !lobby.kept.length;
  $("folder").textContent = lobby.folder;
  showVariants();
  showKept(SHOWN);
}
