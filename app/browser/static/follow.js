// What the table gains while it follows a real game: a pad for the dice and cards, and the way to the form.

import { chip, tileAt } from "./board.js";
import { isSlip } from "./choices.js";
import { $, element, icon, shape } from "./dom.js";

const FILTERED = 12; // a pad with more buttons in words gets a box to find one
const PIPS = [[4], [0, 8], [0, 4, 8], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]]; // of a grid of three by three

const pad = element("div", { id: "pad" });
const more = element("button", { id: "pad-more", tabIndex: -1, hidden: true });
const aside = element("p", { id: "begin", className: "aside" });
const groups = new Map(); // by heading. One that has not changed stays, so that quick clicks all land.
let offered = [];
let send = null;

function setUp() {
  const form = `edit${location.hash}`;
  document.head.append(element("link", { rel: "stylesheet", href: "static/follow.css" }));
  document.body.classList.add("following");
  aside.append("Already under way? ", element("a", { className: "choice", href: form }, "Begin in the middle"));
  $("buttons").after(pad, more);
  pad.onscroll = pointToMore;
  new ResizeObserver(pointToMore).observe(pad);
  new ResizeObserver(showAsked).observe($("stage"));
  $("prompt").before(aside);
  $("save").before(element("a", { id: "edit", href: form }, "Edit the board"));
  $("again").textContent = "Follow another game";
}

const below = () => matches().filter((node) => node.getBoundingClientRect().bottom > pad.getBoundingClientRect().bottom + 12);

/** The button keeps its room at the end of the list, or the list would grow and shrink under it. */
function pointToMore() {
  const count = below().length;
  more.hidden = pad.scrollHeight <= pad.clientHeight + 1;
  more.textContent = count ? `▼ ${count} more below` : "▲ Back to the top";
}

more.onclick = () => (below().length ? below()[0].scrollIntoView({ block: "start" }) : pad.scrollTo(0, 0));

const showAsked = () => document.querySelector(".asked")?.scrollIntoView({ block: "nearest" });

/** Whose entry it is, and for which place, since the person enters everybody's. */
function markAsked({ following: { seat, tile }, sides }) {
  $("prompt").querySelector(".icon")?.remove();
  if (seat !== null) $("prompt").prepend(icon(`pawn ${sides[seat]}`));
  document.querySelector(".asked")?.classList.remove("asked");
  tileAt(tile)?.classList.add("asked");
  showAsked();
}

function die(pips) {
  const dots = PIPS[pips - 1].map((at) => shape("circle", { cx: 7 + 8 * (at % 3), cy: 7 + 8 * Math.floor(at / 3), r: 2.8 }));
  return shape("svg", { class: "face", viewBox: "0 0 30 30", "aria-hidden": true }, ...dots);
}

function button({ names, label, chips, group, key, pips }) {
  const content = [pips && die(pips), ...chips.map(chip)].filter(Boolean);
  const made = element("button", { className: "choice", "aria-label": label }, ...(content.length ? content : [label]));
  made.dataset.names = names.join("|");
  if (key) made.dataset.key = key;
  const valid = () => offered.some((other) => other.group === group && other.names.join() === names.join());
  made.onclick = (event) => isSlip(event, `${group} ${label}`) || send("enter", { names }, { valid });
  return made;
}

function groupOf(heading, outcomes) {
  const json = JSON.stringify(outcomes);
  if (groups.get(heading)?.json !== json) {
    const title = heading && element("small", { "aria-hidden": true }, heading);
    const made = element("div", { json, role: "group", "aria-label": heading || "Choices" }, title, ...outcomes.map(button));
    made.classList.toggle("dice", outcomes[0].pips > 0);
    made.classList.toggle("numbers", outcomes.every(({ label }) => /^\d+$/.test(label)));
    groups.set(heading, made);
  }
  return groups.get(heading);
}

const finder = element("input", { type: "search", placeholder: "Type to find it", "aria-label": "Find it by its words" });
const matches = () => [...pad.querySelectorAll(".choice:not([hidden])")];
finder.oninput = () => {
  const words = finder.value.toLowerCase().split(/\s+/);
  for (const node of pad.querySelectorAll(".choice")) {
    node.hidden = !words.every((word) => node.ariaLabel.toLowerCase().includes(word));
  }
  for (const group of groups.values()) group.hidden = !group.querySelector(".choice:not([hidden])");
  pointToMore();
};
finder.onkeydown = ({ key }) => {
  if (key !== "Enter" || !finder.value) return;
  if (matches().length === 1) matches()[0].click();
  else requestAnimationFrame(() => matches()[0]?.focus()); // later, or this Enter would press it
};

export function showFollowing(table, sender) {
  if (!send) setUp();
  send = sender;
  offered = table.following.outcomes;
  const hadFocus = pad.contains(document.activeElement);
  const wordy = offered.filter(({ label }) => /\p{L}/u.test(label)).length > FILTERED;
  const children = [...Map.groupBy(offered, ({ group }) => group)].map(([heading, outcomes]) => groupOf(heading, outcomes));
  if (wordy) children.unshift(finder);
  for (const child of [...pad.children]) if (!children.includes(child)) child.remove();
  for (const [at, child] of children.entries()) if (pad.children[at] !== child) pad.insertBefore(child, pad.children[at] ?? null);
  finder.value = "";
  finder.oninput();
  pad.scrollTop = 0;
  markAsked(table);
  aside.hidden = !table.following.fresh;
  if (offered.length) $("turn").classList.add("mine");
  if (!pad.contains(document.activeElement) && (hadFocus || [document.body, $("prompt")].includes(document.activeElement))) {
    // On a touch screen, the focus in a box would raise a keyboard over the pad.
    const typing = wordy && matchMedia("(hover: hover)").matches;
    const next = typing ? finder : (matches()[0] ?? document.querySelector("#board .lit, #buttons .choice") ?? $("prompt"));
    next.focus({ preventScroll: true });
  }
}
