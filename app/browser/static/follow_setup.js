// Choose the game that is on a real table, and who sits where.

import { $, element, icon, notify, request, withProgress } from "./dom.js";

const lobby = await withProgress("Loading the games…", request("api/lobby"));
const games = (lobby.games ?? []).filter((game) => !game.real_time);
const options = (values) => values.map((value) => element("option", { value }, String(value)));
const game = () => games.find(({ name }) => name === $("setup").elements.game.value);
const variant = () => game().variants.find(({ label }) => label === $("variant").value);

function showVariants() {
  $("variant").replaceChildren(...options(game().variants.map(({ label }) => label)));
  showCounts();
}

function showCounts() {
  const before = Number($("players").value);
  const { players, player_counts } = variant();
  $("players").replaceChildren(...options(player_counts));
  $("players").value = player_counts.includes(before) ? before : players;
  showSeats();
}

function showSeats() {
  const seats = Array.from({ length: Number($("players").value) }, (_, at) => at + 1);
  const own = Math.min(Number($("own").value) || 1, seats.length);
  const names = [...$("rivals").querySelectorAll("input")].map(({ value }) => value);
  $("own").replaceChildren(...options(seats));
  $("own").value = own;
  const field = (seat, at) => {
    const name = element("input", { value: names[at] ?? "", placeholder: `Player ${seat}`, maxLength: 20 });
    return element("label", {}, `Name in seat ${seat}`, name);
  };
  $("rivals").replaceChildren(...seats.filter((seat) => seat !== own).map(field));
}

async function start(event) {
  event.preventDefault();
  const rivals = [...$("rivals").querySelectorAll("input")].map(({ value }) => value);
  const order = { game: game().name, variant: variant().label, rivals, seat: $("own").selectedIndex };
  const { id, error } = await withProgress("Setting the table…", request("api/follow", order));
  notify(error, true);
  if (!error) location.assign(`${event.submitter.value}#table=${id}`);
}

notify(lobby.error, true);
if (!lobby.error) {
  for (const [at, { name, title, blurb, emblem }] of games.entries()) {
    const radio = element("input", { type: "radio", name: "game", value: name, checked: !at, onchange: showVariants });
    $("games").append(element("label", {}, radio, icon(emblem), element("b", {}, title), element("small", {}, blurb)));
  }
  $("variant").onchange = showCounts;
  $("players").onchange = showSeats;
  $("own").onchange = showSeats;
  $("setup").onsubmit = start;
  $("setup").hidden = false;
  showVariants();
}
