// A recorded game, step by step. The address holds the place, so a reload or a bookmark comes back to it.

import { allTiles, tileAt } from "./board.js";
import { $, element, notify, request, sitDown, withProgress } from "./dom.js";
import { dropMoments, isShowingMoments, queueMoments } from "./moments.js";
import { offerRules, openLog, showScene } from "./page.js";
import { markStep, showReview } from "./review.js";

const MILLISECONDS_A_STEP = 400;
const FAULTS_SHOWN = 3;

const opened = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const file = opened.key ? { key: opened.key } : {};

let frame = null;
let wanted = null; // the latest place asked for; scrubbing asks faster than the server draws
let mistake = null; // the one that the review has led to
let fetching = false;
let timer = null;

const query = (more = {}) => `${new URLSearchParams({ ...file, game: frame.game, seat: frame.seat, ...more })}`;
const reviewing = () => $("show-review").ariaPressed === "true";

async function go(place) {
  wanted = place;
  if (fetching) return;
  fetching = true;
  while (wanted) {
    const asked = wanted;
    const told = frame && asked.game === frame.game && asked.seat === frame.seat ? frame.log.stop : 0;
    const sent = request(`api/frame?${new URLSearchParams({ ...file, ...asked, told, parts: true })}`);
    const answer = await (frame ? sent : withProgress("Loading the game…", sent));
    if (wanted === asked) wanted = null;
    if (answer.error) {
      notify(answer.error, true);
      run(false);
    } else {
      show(answer);
    }
  }
  fetching = false;
}

const goToStep = (step) => go({ game: frame.game, seat: frame.seat, step });
const goBy = (steps) => goToStep(Math.max(0, Math.min(frame.steps, (wanted?.step ?? frame.step) + steps)));

function show(next) {
  if (next.game !== frame?.game || next.seat !== frame?.seat) {
    $("seat").replaceChildren(...next.names.map((name, seat) => element("option", { value: seat }, name)));
    $("game").value = next.game;
    mistake = null;
  }
  const before = frame;
  frame = next;
  const { seat, step, steps, faults } = frame;
  showScene(frame);
  dropMoments();
  if (before?.step === step - 1) queueMoments(before, frame, 1);
  showMistake(mistake?.step === step ? mistake : null);
  $("games").textContent = $("game").max = frame.games;
  $("games-label").hidden = frame.games === 1;
  $("seat").value = seat;
  $("scrub").max = steps;
  $("step").textContent = `Step ${step} of ${steps}.`;
  $("first").ariaDisabled = $("back").ariaDisabled = step === 0;
  $("last").ariaDisabled = $("next").ariaDisabled = step === steps;
  $("seat").disabled = $("record").disabled = frame.secret;
  $("seat").title = $("record").title = frame.secret ? "This game is in play, so its secrets stay hidden." : "";
  $("branch").disabled = Boolean(frame.sheet);
  const more = faults.length > FAULTS_SHOWN ? [`…and ${faults.length - FAULTS_SHOWN} more.`] : [];
  notify([...faults.slice(0, FAULTS_SHOWN), ...more].join("\n"), true);
  if (step === steps) run(false);
  if (wanted) return;
  $("scrub").value = step;
  showAnalysis();
}

function showAnalysis() {
  $("analysis").hidden = !reviewing();
  if (reviewing()) showReview(frame, query(), visit);
  markStep(frame.step);
  history.replaceState(null, "", `#${query({ step: frame.step, ...(reviewing() && { review: 1 }) })}`);
}

async function visit(step, chosen = null) {
  mistake = chosen;
  await goToStep(step);
  if (chosen) (tileAt(chosen.better.tiles[0]) ?? $("board")).scrollIntoView({ block: "center" });
}

function showMistake(shown) {
  const move = ({ label, chance }) => `${label}. ${chance}.`;
  $("verdict").textContent = shown ? `\nPlayed: ${move(shown.played)}\nBetter: ${move(shown.better)}\n${shown.why}` : "";
  for (const tile of allTiles()) tile.classList.toggle("hinted", Boolean(shown?.better.tiles.includes(tile.tile.key)));
}

function run(running) {
  clearInterval(timer);
  timer = running ? setInterval(() => fetching || isShowingMoments() || goBy(1), MILLISECONDS_A_STEP) : null;
  $("run").ariaPressed = running;
  if (running && frame.step === frame.steps) goToStep(0);
}

async function download(route, suffix) {
  notify("Preparing the file…");
  const response = await fetch(`api/${route}?${query()}`).catch(() => null);
  if (!response?.ok) return notify((await response?.json())?.error ?? "The server has stopped.", true);
  const name = `${frame.file.replace(/\.[^.]*$/, "")}-${frame.game}${suffix}`;
  element("a", { href: URL.createObjectURL(await response.blob()), download: name }).click();
  notify(null);
}

$("show-review").ariaPressed = "review" in opened;
const place = Object.entries(opened).filter(([key]) => /^(game|seat|step)$/.test(key));
await go(Object.fromEntries(place));
if (!frame && place.length) await go({}); // the address was that of another file
if (frame) {
  offerRules(() => `api/frame/guide?${query()}`);
  $("first").onclick = () => goToStep(0);
  $("back").onclick = () => goBy(-1);
  $("next").onclick = () => goBy(1);
  $("last").onclick = () => goToStep(frame.steps);
  $("run").onclick = () => run(timer === null);
  $("scrub").oninput = () => goToStep($("scrub").valueAsNumber);
  $("seat").onchange = () => go({ game: frame.game, seat: Number($("seat").value), step: frame.step });
  $("game").onchange = () => $("game").reportValidity() && $("game").value && go({ game: $("game").valueAsNumber });
  $("gif").onclick = () => download("gif", ".gif");
  $("record").onclick = () => download("record", ".jsonl");
  $("branch").onclick = () => sitDown("api/branch", { ...file, game: frame.game, seat: frame.seat, step: frame.step });
  $("show-review").onclick = () => {
    $("show-review").ariaPressed = !reviewing() || $("stage").scrollTop > 0;
    showAnalysis();
    openLog(false);
    $("stage").scrollTop = 0;
  };
}
