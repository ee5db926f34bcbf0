// Keeping what can be played in sight: scrolling to it, pointing to the rest, and finding a word by typing.

import { $ } from "./dom.js";

const FEW_WORDS = 12; // which need no box to find them

const lit = () => [...$("board").querySelectorAll(".tile.lit, .canvas")];
const words = () => [...$("board").querySelectorAll(".word")];
const sought = () => $("find").value.trim().toLowerCase();

/** The top of the part of the stage in which a tile can be seen, which is under whatever is pinned. */
function ceiling(node) {
  const pinned = node.closest(".rest")?.previousSibling.getBoundingClientRect().bottom ?? 0;
  return Math.max(pinned, $("stage").getBoundingClientRect().top);
}

/** -1 for a tile that is above what can be seen, 1 for one below, and 0 if all but a sliver of it shows. */
function side(node) {
  const view = $("stage").getBoundingClientRect();
  const { top, bottom, height } = node.getBoundingClientRect();
  if (top + height / 4 < ceiling(node)) return -1;
  return bottom - height / 4 > view.bottom ? 1 : 0;
}

/** The nearest choices that are out of sight, for preference below. */
function beyond() {
  const below = lit().filter((node) => side(node) > 0);
  return below.length ? below : lit().filter((node) => side(node) < 0);
}

export function pointToChoices() {
  const missing = beyond();
  $("beyond").hidden = !missing.length;
  if (!missing.length) return;
  const isBelow = side(missing[0]) > 0;
  const count = `${missing.length} more ${missing.length === 1 ? "choice" : "choices"}`;
  $("beyond").textContent = isBelow ? `▼ ${count} below` : `▲ ${count} above`;
}

/** Scroll if none of the choices shows, or if they can all be shown at once. A hint's come before the rest. */
export function bringIntoSight() {
  const hinted = lit().filter((node) => node.matches(".hinted"));
  const choices = hinted.length ? hinted : lit();
  const boxes = choices.map((node) => node.getBoundingClientRect());
  const span = Math.max(...boxes.map((box) => box.bottom)) - Math.min(...boxes.map((box) => box.top));
  const missing = choices.filter(side);
  const room = $("stage").getBoundingClientRect().bottom - Math.max(...choices.map(ceiling));
  if (missing.length === choices.length || span < room - 16) {
    for (const node of missing.reverse()) node.scrollIntoView({ block: "nearest" });
  }
  pointToChoices();
}

export function showFinder(table) {
  $("find").hidden = !table.panels.some((panel) => panel.searchable && panel.tiles.length > FEW_WORDS);
  if ($("find").hidden) $("find").value = "";
  dimOthers();
}

function dimOthers() {
  for (const node of words()) node.classList.toggle("dimmed", !node.tile.title.toLowerCase().includes(sought()));
}

$("find").oninput = () => {
  dimOthers();
  $("board").querySelector(".word:not(.dimmed)")?.scrollIntoView({ block: "nearest" });
};

$("find").onkeydown = (event) => {
  const found = words().filter((node) => node.matches(".lit:not(.dimmed)"));
  const exact = found.find((node) => node.tile.title.toLowerCase() === sought());
  if (event.key !== "Enter" || !sought() || !(exact || found.length === 1)) return;
  (exact ?? found[0]).click();
  $("find").value = "";
  dimOthers();
};

$("beyond").onclick = () => {
  const missing = beyond();
  const isBelow = side(missing[0]) > 0;
  (isBelow ? missing[0] : missing.at(-1)).scrollIntoView({ block: isBelow ? "start" : "end" });
};

$("stage").addEventListener("scroll", pointToChoices);
new ResizeObserver(bringIntoSight).observe($("stage"));
