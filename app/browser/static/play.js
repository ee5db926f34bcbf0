// The table. The server holds the game; this page shows it, sends the choices and sets the pace.

import { dropStrokes, nextPoint, onStroke, showCanvas, strokesWait } from "./canvas.js";
import { actionButton, choiceButton, isSlip, markHint, noteFocus, onChoice, showChoices } from "./choices.js";
import { $, element, notify, outcome, progressBar, request } from "./dom.js";
import { showFollowing } from "./follow.js";
import { closeMenu, menuIsOpen } from "./menu.js";
import { dropMoments, halt, isShowingMoments, queueMoments } from "./moments.js";
import { offerRules, showScene } from "./page.js";
import { bringIntoSight, showFinder } from "./sight.js";

// How far the agents play at a time, the milliseconds before they do, and how long a tick of a real-time game and a
// moment such as a roll last, as multiples of their usual lengths.
const PACES = {
  slow: { stride: "move", delay: 600, tick: 2, moment: 1.7 },
  normal: { stride: "turn", delay: 350, tick: 1, moment: 1 },
  fast: { stride: "all", delay: 0, tick: 0.4, moment: 0.45 },
  untimed: { stride: "all", delay: 0, tick: null, moment: 1 }, // a step waits for the person, if they have a part in it
};
const NO_HINT = { hint: null, advice: null, hinting: null };

let id = new URLSearchParams(location.hash.slice(1)).get("table"); // of this tab's table at the server
let table = null;
let timer = null;
let busy = false;
let queued = []; // what the person has asked for while a request was under way

const pace = () => PACES[$("pace").value];
const paused = () => $("pause").ariaPressed === "true";
const isMine = () => table.actions.length > 0;
const labelOf = (action) => new Map(table.actions).get(action);

function setPaused(value) {
  $("pause").ariaPressed = value;
  showPrompt();
  schedule();
}

/** Send an order for the position on show. One that is made during another is sent after it, if it is still `valid`. */
async function send(command, more = {}, { byPerson = true, valid = () => true } = {}) {
  if (byPerson || command !== "hint") document.body.dataset.busy = ""; // the page is free while a hint is awaited
  if (busy) return void (byPerson && queued.push({ valid, retry: () => send(command, more) }));
  clearTimeout(timer);
  if (byPerson) dropMoments();
  busy = true;
  const order = { table: id, revision: table.revision, told: table.log.stop, parts: true, ...more };
  const answer = await request(`api/${command}`, order);
  if (answer.table?.news) await announce(answer.table.news);
  if (answer.error || command === "undo") forget();
  if (byPerson) notify(null);
  if (command === "type") offerWords(more.text, answer.nearest);
  if (command === "hint" && !answer.error) showHint(answer.table);
  else if (answer.table) show(answer.table);
  else if (table.hinting) showHint(NO_HINT); // or it would ask a stopped server for ever
  if (answer.error) notify(answer.error, true);
  else if (answer.notice) notify(answer.notice);
  else if (command === "save") notify(`Saved to ${table.file}`);
  busy = false;
  delete document.body.dataset.busy;
  if (answer.error && !byPerson) setPaused(true); // or it would ask again and again
  while (queued.length && !queued[0].valid()) queued.shift();
  if (queued.length) queued.shift().retry();
  else schedule();
}

/** A word that was refused stays in the box, which stops the clock, above those that are spelt most like it. */
function offerWords(refused, nearest = []) {
  if (nearest.length && !$("typed").value) $("typed").value = refused;
  $("nearest").replaceChildren(...nearest.map((word) => choiceButton(word, () => guess(word))));
}

function guess(text) {
  $("typed").value = "";
  if (text.trim()) send("type", { text }, { valid: () => !$("typing").hidden });
}

function forget() {
  queued = [];
  dropStrokes();
}

/** Keep the last picture for a moment, or until a click. Choices made for it are dropped. */
async function announce(news) {
  await halt(table, news, pace().moment);
  $("typed").value = "";
  forget();
}

function show(next) {
  const focus = noteFocus();
  if (next.seat !== table?.seat || next.handover !== null) {
    forget();
    closeMenu(); // it may explain the last person's secret
    $("typed").value = "";
  }
  if (next.revision !== table?.revision) $("nearest").replaceChildren();
  const before = table;
  table = next;
  showScene(table);
  showFinder(table);
  if (!table.following || table.sheet) queueMoments(before, table, pace().moment); // real dice need no second showing
  const settle = showChoices(table, focus);
  showCanvas(table);
  showPrompt();
  showTyping();
  showAdvice();
  if (table.handover !== null) {
    const name = table.names[table.handover];
    $("buttons").replaceChildren(choiceButton(`I am ${name}: show my view`, () => send("reveal")));
  }
  $("ending").hidden = !table.sheet;
  $("review").href = `replay#${new URLSearchParams({ key: table.key, game: 1, seat: table.seat, step: 1e9, review: 1 })}`;
  $("review").hidden = table.key === null;
  $("pause").disabled = Boolean(table.sheet);
  $("hint").disabled = !isMine();
  $("undo").disabled = !table.can_undo;
  settle();
  if (table.following) showFollowing(table, send);
}

function showPrompt() {
  const waiting = paused() && !table.sheet && (!isMine() || table.tick !== null);
  const who = isMine() && table.people.length > 1 ? `${table.names[table.seat]}: ` : "";
  const text = table.sheet ? "The game is over." : `${waiting ? "Paused. " : ""}${who}${table.prompt}`;
  if ($("prompt").textContent !== text) $("prompt").textContent = text;
  $("turn").classList.toggle("mine", isMine());
}

function showTyping() {
  const words = Object.keys(table.typed).sort();
  $("typing").hidden = !words.length;
  if ($("suggestions").words === words.join()) return;
  $("suggestions").words = words.join();
  $("suggestions").replaceChildren(...words.map((value) => element("option", { value })));
}

/** The focus waits on the hint, so that an early Enter plays nothing. */
function askForHint() {
  if (!table.advice) showHint({ ...NO_HINT, hinting: {} });
  $("advice").focus();
  send("hint", {}, { valid: isMine });
}

/** The rest of the page stays as it is, so that the person can go on choosing. */
function showHint({ hint, advice, hinting }) {
  Object.assign(table, { hint, advice, hinting });
  showAdvice();
  markHint();
  if (hint !== null) bringIntoSight();
  if (document.activeElement === $("advice")) $("advice").querySelector(".choice")?.focus();
}

function showAdvice() {
  const { advice, hinting } = table;
  $("advice").hidden = !advice && !hinting;
  if (!advice) return $("advice").replaceChildren(hinting ? progressBar("Working out a hint…", hinting) : "");
  const moves = advice.moves.map(({ action, chance, why }) => {
    const button = actionButton(action);
    if (chance) button.append(" ", element("small", {}, element("b", {}, `${chance}.`), why && ` ${why}`));
    return button;
  });
  $("advice").replaceChildren(element("p", {}, advice.heading), ...moves, advice.method && element("small", {}, advice.method));
}

/** Play a stroke that waits, or let the agents or the clock move on. The clock stops while the person reads or types. */
function schedule() {
  clearTimeout(timer);
  if (busy || table.sheet || table.handover !== null) return;
  const point = isMine() && strokesWait() ? nextPoint() : null;
  if (point !== null) return send("act", { action: point });
  if (table.hinting) return send("hint", {}, { byPerson: false });
  if (table.following) return; // the person enters every move
  const { stride, delay, tick: length } = pace();
  if (stride !== "all" && isShowingMoments()) return;
  const tick = length === null ? null : table.tick;
  const mayWait = tick !== null && table.hint === null && table.actions.some(([id]) => id === table.wait);
  if (paused() || (isMine() && !mayWait)) return;
  const step = () => {
    const typing = [...document.querySelectorAll("#typing:not([hidden]) input, #find:not([hidden])")].some((box) => box.value);
    if (tick !== null && (document.hidden || $("rules").open || menuIsOpen() || (typing && isMine()))) return;
    if (isMine()) send("act", { action: table.wait }, { byPerson: false });
    else send("advance", { stride }, { byPerson: false });
  };
  timer = setTimeout(step, tick === null ? delay : 1000 * tick * length);
}

// The label says what an id means, so a click that comes late is played only if it still means the same.
onChoice((action, label) => send("act", { action }, { valid: () => labelOf(action) === label }));
onStroke(schedule);
offerRules(() => `api/table/guide?table=${id}`);
addEventListener("hashchange", () => location.reload());

const showSetting = (progress) => $("buttons").replaceChildren(progressBar("Loading the rules and the opponents…", progress));
const answer = await outcome(`api/table?${new URLSearchParams({ parts: true, ...(id && { table: id }) })}`, showSetting);
$("buttons").replaceChildren();
if (answer.error) {
  $("prompt").replaceChildren(element("a", { href: "lobby" }, "Go to the lobby"));
  notify(answer.error, true);
} else {
  id = answer.id;
  history.replaceState(null, "", `#table=${id}`);
  if (!answer.table.real_time) $("pace").querySelector("[value=untimed]").remove();
  if ([...$("pace").options].some(({ value }) => value === localStorage[answer.table.title])) {
    $("pace").value = localStorage[answer.table.title];
  }
  $("pace").onchange = () => {
    localStorage[table.title] = $("pace").value;
    schedule();
  };
  $("pause").onclick = () => setPaused(!paused());
  $("hint").onclick = askForHint;
  $("undo").onclick = () => send("undo", {}, { valid: () => table.can_undo });
  $("save").onclick = () => send("save");
  $("again").onclick = (event) => isSlip(event, "again") || send("again", {}, { valid: () => table.sheet });
  $("review").onclick = (event) => !isSlip(event, "review");
  $("typing").onsubmit = (event) => {
    event.preventDefault();
    guess($("typed").value);
  };
  for (const name of ["resume", "visibilitychange", "input"]) addEventListener(name, schedule);
  show(answer.table);
  if (table.key === null && !table.sheet && !table.advice && !table.following) notify("New to this game? Rules explains it in two minutes.");
  schedule();
}
