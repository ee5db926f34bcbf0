// A recorded game, step by step. The address holds the place, so a reload or a bookmark comes back to it.

import { $, element, notify, request, showScene } from "./page.js";

const MILLISECONDS_A_STEP = 400;
const FAULTS_SHOWN = 3;

let frame = null;
let wanted = null; // the latest place asked for; scrubbing asks faster than the server draws
let fetching = false;
let timer = null;

async function go(place) {
  wanted = place;
  if (fetching) return;
  fetching = true;
  while (wanted) {
    const asked = wanted;
    const sameLog = frame && asked.game === frame.game && asked.seat === frame.seat;
    const answer = await request(`/api/frame?${new URLSearchParams({ ...asked, told: sameLog ? frame.log.stop : 0 })}`);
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
  if (next.game !== frame?.game) {
    $("seat").replaceChildren(...next.names.map((name, seat) => element("option", { value: seat }, name)));
    $("game").value = next.game;
  }
  frame = next;
  const { game, seat, step, steps, faults } = frame;
  $("board").innerHTML = frame.svg;
  showScene(frame);
  $("file").textContent = frame.file;
  $("games").textContent = $("game").max = frame.games;
  $("seat").value = seat;
  $("scrub").max = steps;
  $("step").textContent = `Step ${step} of ${steps}`;
  $("first").disabled = $("back").disabled = step === 0;
  $("last").disabled = $("next").disabled = step === steps;
  const more = faults.length > FAULTS_SHOWN ? [`…and ${faults.length - FAULTS_SHOWN} more.`] : [];
  notify([...faults.slice(0, FAULTS_SHOWN), ...more].join("\n"), true);
  if (step === steps) run(false);
  if (wanted) return;
  $("scrub").value = step;
  history.replaceState(null, "", `#${new URLSearchParams({ game, seat, step })}`);
}

function run(running) {
  clearInterval(timer);
  timer = running ? setInterval(() => fetching || goBy(1), MILLISECONDS_A_STEP) : null;
  $("run").setAttribute("aria-pressed", running);
  if (running && frame.step === frame.steps) goToStep(0);
}

const place = [...new URLSearchParams(location.hash.slice(1))].filter(([key]) => /^(game|seat|step)$/.test(key));
await go(Object.fromEntries(place));
if (!frame && place.length) await go({}); // the address was that of another file
if (frame) {
  $("first").onclick = () => goToStep(0);
  $("back").onclick = () => goBy(-1);
  $("next").onclick = () => goBy(1);
  $("last").onclick = () => goToStep(frame.steps);
  $("run").onclick = () => run(timer === null);
  $("scrub").oninput = () => goToStep($("scrub").valueAsNumber);
  $("seat").onchange = () => go({ game: frame.game, seat: Number($("seat").value), step: frame.step });
  $("game").onchange = () => $("game").reportValidity() && $("game").value && go({ game: $("game").valueAsNumber });
}
