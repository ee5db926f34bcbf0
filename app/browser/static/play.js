// The table. The server holds the game; this page shows it, sends the choices and sets the pace.

import { focusHint, listen, menuIsOpen, showChoices } from "./choices.js";
import { $, element, notify, request, showScene, told } from "./page.js";
import { onStroke, penIsDown } from "./strokes.js";

// How far the agents play at a time, the milliseconds before they do, and how long a tick of a real-time game lasts.
const PACES = {
  slow: { stride: "move", delay: 600, tick: 2 },
  normal: { stride: "turn", delay: 200, tick: 1 },
  fast: { stride: "all", delay: 0, tick: 0.4 },
  untimed: { stride: "all", delay: 0, tick: null }, // a step waits for the person, if they have a part in it
};
const NEWS = 1800; // milliseconds, at the normal pace

let table = null;
let timer = null;
let busy = false;
let automatic = false; // whether the request under way is one that the person did not make
let queued = null; // what the person asked for meanwhile
let pressing = null; // while a pointer is down, a promise of its release

const paused = () => $("pause").getAttribute("aria-pressed") === "true";
const isMine = () => table.actions.length > 0;

function setPaused(value) {
  $("pause").setAttribute("aria-pressed", value);
  showPrompt();
  schedule();
}

/** Send an order for the position on show. One that is made during an automatic step is sent after it.
 * `then` follows it, unless it is refused or brings news. */
async function send(command, more = {}, { byPerson = true, valid = () => true, then = null } = {}) {
  if (busy) {
    if (byPerson && automatic) queued = () => valid() && send(command, more, { then });
    return;
  }
  clearTimeout(timer);
  [busy, automatic] = [true, !byPerson];
  document.body.dataset.busy = "";
  const answer = await request(`/api/${command}`, { revision: table.revision, told: table.log.stop, ...more });
  await pressing; // a drawing that was replaced between press and release would lose the click
  if (then && !answer.error) queued = then;
  if (answer.table?.news) await announce(answer.table.news);
  busy = false;
  if (byPerson) notify(null);
  if (answer.table) show(answer.table);
  if (answer.error) refused(answer, byPerson);
  else acknowledge(command);
  delete document.body.dataset.busy;
  const next = queued;
  queued = null;
  if (!next?.()) schedule();
}

/** Keep the last picture for a moment, or until a click. Choices made for it are dropped. */
async function announce(news) {
  [automatic, queued] = [false, null];
  $("news").replaceChildren(element("span", {}, ...told(table, news)));
  $("news").hidden = false;
  await new Promise((resume) => {
    $("news").onclick = resume;
    setTimeout(resume, NEWS * (PACES[$("pace").value].tick ?? 1));
  });
  $("news").hidden = true;
}

function refused(answer, byPerson) {
  notify(answer.error, true);
  if (!byPerson) setPaused(true); // or it would ask again and again
}

function acknowledge(command) {
  if (command === "save") notify(`Saved to ${table.file}`);
  if (command === "hint") {
    notify(`Hint: ${new Map(table.actions).get(table.hint)}`);
    focusHint();
  }
}

function show(next) {
  if (table?.hint != null && next.hint === null) notify(null);
  table = next;
  showScene(table);
  showChoices(table);
  showPrompt();
  $("turn").hidden = Boolean(table.sheet);
  $("again").hidden = !table.sheet;
  $("pause").disabled = Boolean(table.sheet);
  $("hint").disabled = !isMine();
  $("undo").disabled = !table.can_undo;
}

function showPrompt() {
  const waiting = paused() && (!isMine() || table.tick !== null);
  const text = waiting ? `Paused. ${isMine() ? table.prompt : ""}` : table.prompt;
  if ($("prompt").textContent !== text) $("prompt").textContent = text;
  $("turn").classList.toggle("mine", isMine());
}

/** Let the agents play; or in real time, wait for the person. The clock stops while they read a hint or the rules. */
function schedule() {
  clearTimeout(timer);
  if (busy || table.sheet || paused()) return;
  const pace = PACES[$("pace").value];
  const tick = pace.tick === null ? null : table.tick;
  const mayWait = tick !== null && table.hint === null && table.actions.some(([id]) => id === table.wait);
  if (isMine() && !mayWait) return;
  const step = () => {
    if (tick !== null && (document.hidden || $("rules").open || menuIsOpen())) return;
    if (isMine()) send("act", { action: table.wait }, { byPerson: false });
    else send("advance", { stride: pace.stride }, { byPerson: false });
  };
  timer = setTimeout(step, tick === null ? pace.delay : 1000 * tick * pace.tick);
}

listen({
  // The label says what an id means, so a click that comes late is played only if it still means the same.
  choose: (action, label) => send("act", { action }, { valid: () => new Map(table.actions).get(action) === label }),
  menuClosed: schedule,
});

// A line that is already begun needs only its end.
onStroke((start, end) => {
  const finish = () => penIsDown() && new Map(table.actions).has(end) && send("act", { action: end });
  if (penIsDown()) finish();
  else send("act", { action: start }, { then: finish });
});

addEventListener("pointerdown", (event) => {
  if (!event.target.closest(".lit, .choice") || event.button !== 0) return;
  pressing = new Promise((release) => {
    // The click comes straight after the release. The limit covers a release that the page never hears of.
    addEventListener("pointerup", () => setTimeout(release), { once: true });
    setTimeout(release, 1000);
  });
});

const answer = await request("/api/table");
if (answer.error) {
  notify(answer.error, true);
} else {
  const untimed = $("pace").querySelector("[value=untimed]");
  if (answer.table.real_time) untimed.hidden = false;
  else untimed.remove();
  if ([...$("pace").options].some(({ value }) => value === localStorage[answer.table.title])) {
    $("pace").value = localStorage[answer.table.title];
  }
  $("pace").onchange = () => {
    localStorage[table.title] = $("pace").value;
    schedule();
  };
  $("pause").onclick = () => setPaused(!paused());
  $("hint").onclick = () => send("hint", {}, { valid: isMine });
  for (const command of ["undo", "save"]) $(command).onclick = () => send(command);
  $("again").onclick = () => send("again", { told: 0 });
  $("rules").onclose = schedule;
  document.onvisibilitychange = schedule;
  show(answer.table);
  schedule();
}
