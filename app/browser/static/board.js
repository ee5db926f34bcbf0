// The board: panels of tiles, laid out by the style sheet. A tile stays the same element while it exists.

import { $, element, icon, shape } from "./dom.js";

const HEX_HEIGHT = 2 / Math.sqrt(3); // in widths
const HEX = "50,1.5 98.5,29.6 98.5,85.8 50,114 1.5,85.8 1.5,29.6";

const sections = new Map(); // by the panel's kind and its first tile
const tiles = new Map(); // by key

export const tileAt = (key) => tiles.get(key);
export const allTiles = () => [...$("board").querySelectorAll(".tile:not([hidden])")];
export const spoken = (row) => (typeof row === "string" ? [row] : row.map((one) => one.meaning || one.text)).filter(Boolean);

export function chip({ icon: name, text, meaning, faded, copies }) {
  const icons = name ? Array.from({ length: copies }, () => icon(name)) : [];
  const made = element("span", { className: faded ? "chip faded" : "chip" }, ...icons, text);
  if (meaning) Object.assign(made, { title: meaning, role: "img", ariaLabel: meaning });
  return made;
}

function fill(node, tile, colours) {
  const outline = tile.at && shape("svg", { class: "outline", viewBox: "0 0 100 115.5" }, shape("polygon", { points: HEX }));
  const head = element(
    "span",
    { className: "head" },
    tile.side !== null && icon(`pawn ${tile.side}`),
    element("b", {}, element("bdi", {}, tile.title)),
    tile.badge && element("span", { className: "badge" }, tile.badge),
  );
  const rows = tile.rows.map((row) => element("span", { className: "row" }, ...(row.map?.(chip) ?? [row])));
  const picture = tile.picture && element("span", { className: "picture", innerHTML: tile.picture });
  node.replaceChildren(...[outline, picture, head, ...rows].filter(Boolean));
  node.classList.toggle("owned", tile.side !== null);
  node.classList.toggle("current", tile.current);
  node.style.setProperty("--ground", tile.colour || null);
  node.style.setProperty("--side", colours[tile.side] ?? null);
  node.tile = tile;
  return node;
}

/** Put these children in place without moving those that are there already, which would take their focus. */
function arrange(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  children.forEach((child, at) => parent.children[at] === child || parent.insertBefore(child, parent.children[at] ?? null));
}

function placeHexes(grid, panel) {
  const [xs, ys] = [0, 1].map((axis) => panel.tiles.map((tile) => tile.at[axis]));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [width, height] = [Math.max(...xs) - left + 1, Math.max(...ys) - top + HEX_HEIGHT];
  grid.style.aspectRatio = width / height;
  for (const { key, at } of panel.tiles) {
    const place = { left: (at[0] - left) / width, top: (at[1] - top) / height, width: 1 / width, height: HEX_HEIGHT / height };
    for (const [name, part] of Object.entries(place)) tiles.get(key).style[name] = `${100 * part}%`;
  }
}

function filterBox(grid) {
  const box = element("input", { type: "search", className: "filter", placeholder: "Find", "aria-label": "Find a word" });
  box.oninput = () => {
    for (const tile of grid.children) tile.hidden = !tile.tile.title.toLowerCase().includes(box.value.trim().toLowerCase());
  };
  box.onkeydown = (event) => {
    const found = [...grid.querySelectorAll(".lit:not([hidden])")];
    const exact = found.find((tile) => tile.tile.title.toLowerCase() === box.value.trim().toLowerCase());
    if (event.key !== "Enter" || !box.value || !(exact || found.length === 1)) return;
    (exact ?? found[0]).click();
    box.value = "";
    box.oninput();
  };
  return box;
}

function newSection(panel, heading) {
  const grid = element("div", { className: "grid" });
  const parts = { title: element(heading), note: element("div", { className: "note" }), grid };
  const filter = panel.kind === "words" && panel.tiles.length > 12 && filterBox(grid);
  const bar = element("div", { className: "bar" }, parts.title, filter);
  return Object.assign(element("section", { className: `panel ${panel.kind}` }, bar, parts.note, grid), { parts, filter });
}

function fillSection(section, panel, children) {
  const { title, note, grid } = section.parts;
  title.textContent = panel.title;
  note.replaceChildren(...panel.note.split("\n\n").filter(Boolean).map((text) => element("p", {}, text)));
  section.style.setProperty("--tile", `${panel.tile_width}px`);
  section.style.setProperty("--count", Math.max(2, panel.tiles.length));
  arrange(grid, children);
  if (section.filter) section.filter.oninput();
  return section;
}

/** Panels that are only read, as in the rules. */
export const plainPanels = (panels) =>
  panels.map((panel) => {
    const children = panel.tiles.map((tile) => fill(element("div", { className: "tile" }), tile, []));
    return fillSection(newSection(panel, "h3"), panel, children);
  });

function liveTile(tile, colours) {
  if (!tiles.has(tile.key)) tiles.set(tile.key, element("button", { className: "tile", "data-tile": tile.key }));
  const [node, json] = [tiles.get(tile.key), JSON.stringify(tile)];
  if (node.json !== json) Object.assign(fill(node, tile, colours), { json });
  node.querySelectorAll(".last").forEach((mark) => mark.remove());
  node.ariaLabel = node.summary = [tile.title, tile.badge, ...tile.rows.flatMap(spoken)].filter(Boolean).join(", ");
  return node;
}

const zones = Object.fromEntries(["stage", "side", "foot"].map((zone) => [zone, element("div", { className: zone })]));

export function showBoard(scene) {
  const keys = new Set(scene.panels.flatMap((panel) => panel.tiles.map((tile) => tile.key)));
  for (const key of tiles.keys()) if (!keys.has(key)) tiles.delete(key);
  $("board").classList.toggle("drawn", Boolean(scene.svg));
  if (scene.svg) return void ($("board").innerHTML = scene.svg);
  const placed = { stage: [], side: [], foot: [] };
  for (const panel of scene.panels) {
    const id = `${panel.kind} ${panel.place} ${panel.title}`;
    if (!sections.has(id)) sections.set(id, newSection(panel, "h2"));
    const section = fillSection(sections.get(id), panel, panel.tiles.map((tile) => liveTile(tile, scene.colours)));
    if (panel.kind === "hexes" && panel.tiles.length) placeHexes(section.parts.grid, panel);
    placed[panel.place].push(section);
  }
  for (const [zone, children] of Object.entries(placed)) arrange(zones[zone], children);
  arrange($("board"), Object.values(zones).filter((zone) => zone.children.length));
  for (const [seat, key] of Object.entries(scene.last_moves)) {
    const tile = tiles.get(key);
    const marks = tile?.querySelector(".last") ?? tile?.appendChild(element("span", { className: "last" }));
    marks?.append(element("span", { title: `Last move: ${scene.names[seat]}` }, icon(`pawn ${scene.sides[seat]}`)));
  }
}
