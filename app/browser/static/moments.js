// A roll, a conflict, an event and the end each get a moment over the board. The log has the same in words.

import { tileAt } from "./board.js";
import { $, element, icon } from "./dom.js";
import { told, verdict } from "./page.js";

// Milliseconds at the normal pace.
const AT_LEAST = 900;
const A_LETTER = 16;
const HALT = 1800;
const ENDING = 3200;
const MOST_WAITING = 3; // older ones are left to the log

let waiting = [];
let timer = null;
let stressed = null;

export const isShowingMoments = () => timer !== null;

function card(scene, line) {
  const picture = line.picture && element("span", { className: "scene", innerHTML: line.picture });
  return element("span", { className: "moment" }, picture, element("span", {}, ...told(scene, line)));
}

function ending(scene) {
  const sides = new Set(scene.sheet.rows.filter((row) => row.won).map((row) => scene.sides[row.seat]));
  const winners = [...sides].map((side) => icon(`person ${side}`));
  const picture = element("span", { className: "scene" }, icon("points"), ...winners, icon("points"));
  return element("span", { className: "moment ending" }, sides.size && picture, element("b", {}, verdict(scene)));
}

function clear() {
  clearTimeout(timer);
  timer = null;
  stressed?.classList.remove("stressed");
  $("moment").hidden = true;
}

/** In the half of the stage that its tile is not in. */
function showNext() {
  clear();
  const next = waiting.shift();
  if (!next) return void dispatchEvent(new Event("resume"));
  stressed = tileAt(next.tile);
  stressed?.classList.add("stressed");
  const view = $("stage").getBoundingClientRect();
  const box = stressed?.getBoundingClientRect();
  $("moment").classList.toggle("low", Boolean(box) && box.top + box.bottom < view.top + view.bottom);
  $("moment").style.setProperty("--pace", next.pace);
  $("moment").replaceChildren(next.node);
  $("moment").hidden = false;
  timer = setTimeout(showNext, next.length * next.pace);
}

export function dropMoments() {
  waiting = [];
  clear();
}

/** The moments between two scenes of one game. They take no clicks, so the person can play on at once. */
export function queueMoments(before, scene, pace) {
  if (!before || before.seat !== scene.seat || scene.log.stop < before.log.stop) return dropMoments();
  const fresh = scene.log.lines.filter((line) => line.picture && line.number >= before.log.stop && line.text !== scene.news?.text);
  for (const line of fresh) {
    waiting.push({ node: card(scene, line), tile: line.tile, length: AT_LEAST + A_LETTER * line.text.length, pace });
  }
  if (scene.sheet && !before.sheet) waiting.push({ node: ending(scene), length: ENDING, pace });
  waiting = waiting.slice(-MOST_WAITING);
  if (waiting.length && timer === null) showNext();
}

/** News that the table stops for. It covers the board, so that a late click lands on nothing, and a click ends it. */
export async function halt(scene, news, pace) {
  $("news").style.setProperty("--pace", pace);
  $("news").replaceChildren(card(scene, news));
  $("news").hidden = false;
  await new Promise((resume) => {
    $("news").onclick = resume;
    setTimeout(resume, HALT * pace);
  });
  $("news").hidden = true;
}
