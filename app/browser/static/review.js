// The review of a game: each seat's chance through it, what moved the viewer's, and their costliest moves.

import { $, element, icon, outcome, percent, progressBar, shape } from "./dom.js";
import { nameOf } from "./page.js";

let asked = null;
let marker = null;
let last = 1;

const signed = (number) => `${number < 0 ? "−" : "+"}${Math.abs(number)}`;

export function markStep(step) {
  for (const end of ["x1", "x2"]) marker?.setAttribute(end, step / last);
}

function chart(frame, review, go) {
  last = Math.max(1, frame.steps);
  const places = (chances) => review.steps.map((step, at) => `${step / last},${1 - chances[at]}`);
  const curve = (seat) => {
    const points = places(review.chances.map((row) => row[seat])).join(" ");
    return shape("polyline", { points, stroke: frame.colours[seat], "stroke-width": seat === frame.seat ? 3 : 1.5 });
  };
  const outline = [...places(review.low), ...places(review.high).reverse()].join(" ");
  const range = shape("polygon", { class: "range", points: outline, fill: frame.colours[frame.seat] });
  const rules = [0.25, 0.5, 0.75].map((y) => shape("line", { class: "rule", x1: 0, x2: 1, y1: y, y2: y }));
  marker = shape("line", { class: "marker", y1: 0, y2: 1 });
  const label = "Each seat's chance of winning, from the first step to the last";
  const box = { viewBox: "0 0 1 1", preserveAspectRatio: "none", role: "img", "aria-label": label };
  const plot = shape("svg", box, ...rules, range, ...frame.names.map((_, seat) => curve(seat)), marker);
  plot.onclick = (event) => {
    const { x, width } = plot.getBoundingClientRect();
    go(Math.round((last * (event.clientX - x)) / width));
  };
  markStep(frame.step);
  const axis = element("div", { className: "axis" }, ...["100%", "50%", "0%"].map((text) => element("span", {}, text)));
  const legend = frame.names.map((_, seat) =>
    element("span", { className: "chip" }, icon(`pawn ${frame.sides[seat]}`), nameOf(frame, seat)),
  );
  return element("div", {}, element("h3", {}, "Chance of winning"), element("div", { className: "chart" }, axis, plot), element("p", { className: "legend" }, ...legend));
}

function causes(frame, review) {
  const [start, end] = [0, -1].map((at) => percent(review.chances.at(at)[frame.seat]));
  const rows = Object.entries(review.causes).map(([cause, change]) =>
    element("tr", {}, element("td", {}, cause), element("td", {}, signed(Math.round(100 * change)))),
  );
  return element("div", {}, element("h3", {}, `From ${start} to ${end}, in percentage points`), element("table", {}, ...rows));
}

function mistakes(review, go) {
  const entries = review.mistakes.map((mistake) => {
    const { when, cost, why, played, better } = mistake;
    const parts = [
      element("small", {}, when),
      `${played.label}. `,
      element("b", {}, cost),
      element("small", {}, `Better: ${better.label}. ${why}`),
    ];
    return element("li", {}, element("button", { className: "choice", onclick: () => go(mistake.step, mistake) }, ...parts));
  });
  const list = entries.length ? element("ol", {}, ...entries) : element("p", {}, "No move was clearly worse than the best one.");
  return element("div", { className: "mistakes" }, element("h3", {}, "Costliest moves"), list);
}

/** Show the progress and then the review. `go(step, mistake)` shows a position. */
export async function showReview(frame, query, go) {
  if (asked === query) return;
  asked = query;
  const title = element("h2", {}, "Review for ", nameOf(frame, frame.seat));
  const showProgress = (progress) => $("analysis").replaceChildren(title, progressBar("Reviewing the game…", progress));
  showProgress({});
  const answer = await outcome(`api/review?${query}`, showProgress, () => asked === query);
  if (asked !== query) return;
  const { review, error } = answer;
  if (error) return $("analysis").replaceChildren(title, element("p", { role: "alert" }, error));
  const how = [
    `The chances come from many games played out by ${review.played_by}, from only what this seat knew.`,
    "A true figure is very likely within the shaded band, or the range in brackets.",
    review.mistakes ? "" : "Moves are not rated in this game.",
  ];
  const parts = [chart(frame, review, go), review.causes && causes(frame, review), review.mistakes && mistakes(review, go)];
  $("analysis").replaceChildren(title, element("p", { className: "aside" }, how.join(" ")), ...parts.filter(Boolean));
}
