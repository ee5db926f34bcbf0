// The board: the server's drawn pieces, with a button for each tile. A tile stays the same element while it exists.

import { $, element, icon } from "./dom.js";

const WIDE_FROM = 860; // pixels of room for the board

const tiles = new Map(); // by key
const scenery = []; // the pieces without a key, in order
const sections = []; // of a game that has panels and no board
const layers = { pinned: element("div", { className: "pinned" }), rest: element("div", { className: "rest" }) };
const unseen = element("div", { className: "unseen" });

let shown = null;
let wasWide = null;

export const tileAt = (key) => tiles.get(key);
export const allTiles = () => [...$("board").querySelectorAll(".tile")];
export const spoken = (row) => (typeof row === "string" ? [row] : row.map((one) => one.meaning || one.text)).filter(Boolean);

export function chip({ icon: name, text, meaning, faded, copies }) {
  const icons = name ? Array.from({ length: copies }, () => icon(name)) : [];
  const made = element("span", { className: faded ? "chip faded" : "chip" }, ...icons, text);
  if (meaning) Object.assign(made, { title: meaning, role: "img", ariaLabel: meaning });
  return made;
}

const summary = (tile) => [tile.title, tile.badge, ...tile.rows.flatMap(spoken)].filter(Boolean).join(", ");

/** Put these children in place without moving those that are there already, which would take their focus. */
function arrange(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  for (const [at, child] of children.entries()) {
    if (parent.children[at] !== child) parent.insertBefore(child, parent.children[at] ?? null);
  }
}

/** A tile in words, for the rules and for a game that draws no board. */
function writeCard(node, tile, colours) {
  const head = element(
    "span",
    { className: "head" },
    tile.side !== null && icon(`pawn ${tile.side}`),
    element("b", {}, element("bdi", {}, tile.title)),
    tile.badge && element("span", { className: "badge" }, tile.badge),
  );
  const rows = tile.rows.map((row) => element("span", { className: "row" }, ...(row.map?.(chip) ?? [row])));
  const picture = tile.picture && element("span", { className: "picture", innerHTML: tile.picture });
  node.replaceChildren(...[picture, head, ...rows].filter(Boolean));
  node.classList.add("card");
  node.classList.toggle("owned", tile.side !== null);
  node.classList.toggle("current", tile.current);
  node.style.setProperty("--ground", tile.colour || null);
  node.style.setProperty("--side", colours[tile.side] ?? null);
  return node;
}

const newSection = (heading) =>
  element("section", { className: "panel" }, element(heading), element("div"), element("div", { className: "grid" }));

function fillSection(section, panel, cards) {
  const [title, note, grid] = section.children;
  title.textContent = panel.title;
  note.replaceChildren(...panel.note.split("\n\n").filter(Boolean).map((text) => element("p", {}, text)));
  section.style.setProperty("--tile", `${panel.tile_width}px`);
  arrange(grid, cards);
  return section;
}

/** Panels that are only read, as in the rules. */
export const plainPanels = (panels) =>
  panels.map((panel) => fillSection(newSection("h3"), panel, panel.tiles.map((tile) => writeCard(element("div"), tile, []))));

function button(tile, isWord) {
  if (!tiles.has(tile.key)) tiles.set(tile.key, element("button", { className: "tile", "data-tile": tile.key }));
  const node = tiles.get(tile.key);
  node.tile = tile;
  node.summary = summary(tile);
  node.ariaLabel = node.summary;
  node.classList.toggle("word", isWord);
  node.querySelector(".last")?.remove();
  return node;
}

function showCards(scene) {
  const filled = scene.panels.map((panel, at) => {
    const cards = panel.tiles.map((tile) => {
      const changed = JSON.stringify(tile) !== JSON.stringify(tiles.get(tile.key)?.tile);
      const node = button(tile, panel.searchable);
      return changed ? writeCard(node, tile, scene.colours) : node;
    });
    sections[at] ??= newSection("h2");
    return fillSection(sections[at], panel, cards);
  });
  arrange($("board"), filled);
}

/** Lengths are in the board's own units, which the style sheet scales. */
function drawPiece(node, { box: [x, y, width, height], picture, hexagon }) {
  const markup = `<svg viewBox="0 0 ${width} ${height}" aria-hidden="true">${picture}</svg>`;
  if (node.markup !== markup) Object.assign(node, { markup, innerHTML: markup });
  node.classList.add("piece");
  node.classList.toggle("hexagon", hexagon);
  for (const [name, length] of Object.entries({ x, y, width, height })) node.style.setProperty(`--${name}`, length);
  return node;
}

function showPieces(scene, board) {
  const words = new Map(scene.panels.flatMap((panel) => panel.tiles.map((tile) => [tile.key, { tile, panel }])));
  const placed = { pinned: [], rest: [] };
  let count = 0;
  for (const piece of board.pieces) {
    const { key } = piece;
    const { tile = { key, title: key[0]?.toUpperCase() + key.slice(1), rows: [] }, panel } = words.get(key) ?? {};
    if (!key) scenery[count] ??= element("div");
    const node = key ? button(tile, Boolean(panel?.searchable)) : scenery[count++];
    placed[piece.box[1] < board.pinned ? "pinned" : "rest"].push(drawPiece(node, piece));
    words.delete(key);
  }
  const notes = scene.panels.filter((panel) => panel.note).map((panel) => `${panel.title}: ${panel.note}`);
  const told = [...notes, ...[...words.values()].map(({ tile }) => summary(tile))];
  unseen.replaceChildren(...told.map((text) => element("p", {}, text)));
  $("board").style.setProperty("--across", board.width);
  $("board").style.setProperty("--down", board.height);
  $("board").style.setProperty("--pinned", board.pinned);
  arrange(layers.pinned, placed.pinned);
  arrange(layers.rest, placed.rest);
  arrange($("board"), [layers.pinned, layers.rest, unseen]);
  $("stage").style.scrollPaddingTop = `${layers.pinned.offsetHeight + 8}px`;
}

export function showBoard(scene) {
  shown = scene;
  wasWide = $("stage").offsetWidth >= WIDE_FROM;
  const layout = wasWide ? "wide" : "narrow";
  $("board").className = scene.boards ? `pieces ${layout}` : scene.svg ? "drawn" : "cards";
  if (scene.boards) showPieces(scene, scene.boards[layout]);
  else if (scene.svg) $("board").innerHTML = scene.svg;
  else showCards(scene);
  for (const [key, node] of tiles) if (!node.isConnected) tiles.delete(key);
  for (const [seat, key] of Object.entries(scene.last_moves)) {
    const tile = tiles.get(key);
    const marks = tile?.querySelector(".last") ?? tile?.appendChild(element("span", { className: "last" }));
    marks?.append(element("span", { title: `Last move: ${scene.names[seat]}` }, icon(`pawn ${scene.sides[seat]}`)));
  }
}

addEventListener("resize", () => {
  if (!shown || wasWide === $("stage").offsetWidth >= WIDE_FROM) return;
  showBoard(shown);
  dispatchEvent(new Event("reflow"));
});
