// The form for a position of a followed game, beside its board. The server says which fields there are, and checks what is entered.

import { showBoard } from "./board.js";
import { $, element, icon, notify, outcome, progressBar, request } from "./dom.js";

const LONG = 28; // letters of an option, past which its field takes a whole line
const SHORT = 8; // and up to which three fields share one
const PAUSE = 250; // milliseconds without a change, after which the board is drawn again

const values = {}; // by key
const conditional = []; // the fields that are shown only while another has some option
const sectionsByTile = new Map();
let timer = null;

const count = (list, item) => list.filter((other) => other === item).length;
const options = (names) => [...new Set(names)].map((name) => element("option", { value: name }, name));

function set(key, value) {
  values[key] = value;
  clearTimeout(timer);
  timer = setTimeout(preview, PAUSE);
  for (const { node, needs } of conditional) {
    node.hidden = ![values[needs[0]]].flat().includes(needs[1]);
    for (const control of node.querySelectorAll("input, select")) control.disabled = node.hidden;
  }
}

function number({ key, label, value, low, high, icon: picture }) {
  const box = element("input", { type: "number", name: key, value, min: low, max: high, required: true });
  box.oninput = () => box.validity.valid && set(key, box.valueAsNumber);
  box.onfocus = () => box.select();
  return element("label", { className: "number" }, picture && icon(picture), label, box);
}

function flag({ key, label, value }) {
  const box = element("input", { type: "checkbox", name: key, checked: value, onchange: () => set(key, box.checked) });
  return element("label", { className: "wide" }, box, label);
}

function one(field) {
  const { key, label, value, nothing } = field;
  const empty = (nothing || value === null) && element("option", { value: "" }, nothing || "Choose…");
  const list = element("select", { name: key, required: !nothing }, empty, ...options(field.options));
  list.value = value ?? "";
  list.onchange = () => set(key, list.value || null);
  const longest = Math.max(...field.options.map((name) => name.length));
  return element("label", { className: longest > LONG ? "wide" : Math.max(longest, label.length) > SHORT ? "" : "short" }, label, list);
}

/** A list from which to add, and a button for each that is chosen, which takes it out again. */
function several(field) {
  const { key, label } = field;
  const list = element("select", { name: key });
  const chosen = element("div", { className: "chosen" });
  const show = (next) => {
    set(key, next);
    const left = field.options.filter((name) => count(next, name) < count(field.options, name));
    list.replaceChildren(element("option", { value: "" }, next.length ? "Add another…" : "None. Add…"), ...options(left));
    chosen.replaceChildren(...next.map(remover));
  };
  const remover = (name, at) => {
    const onclick = () => {
      show(values[key].toSpliced(at, 1));
      list.focus();
    };
    return element("button", { type: "button", className: "choice", "aria-label": `Remove ${name}`, onclick }, `${name} ×`);
  };
  const add = () => list.value && show([...values[key], list.value]);
  // Arrows and letters change a closed list at each key, so by keyboard the choice waits for Enter or Tab.
  let browsing = false;
  list.onkeydown = (event) => {
    browsing = !["Enter", "Tab"].includes(event.key);
    if (browsing || !list.value) return;
    if (event.key === "Enter") event.preventDefault();
    add();
  };
  list.onkeyup = () => {
    browsing = false;
  };
  list.onpointerdown = list.onkeyup;
  list.onchange = () => browsing || add();
  list.onblur = add;
  show(field.value);
  return element("div", { className: "wide" }, element("label", {}, label, list), chosen);
}

function entry(field) {
  values[field.key] = field.value;
  const node = { number, flag, one, several }[field.kind](field);
  if (field.needs) conditional.push({ node, needs: field.needs });
  set(field.key, field.value);
  return node;
}

function section({ title, note, small, tiles, fields }) {
  const entries = element("div", { className: "entries" }, ...fields.map(entry));
  const aside = note && element("p", { className: "aside" }, note);
  const made = element("fieldset", { className: small ? "small" : "" }, element("legend", {}, title), aside, entries);
  for (const tile of tiles) sectionsByTile.set(tile, made);
  return made;
}

/** Small sections and large ones do not share a line. */
const lineBreak = (before, next) => before && before.small !== next.small && element("div", { className: "break" });

/** A game without a board or panels has only its fields to show. */
function draw(scene) {
  $("stage").hidden = Boolean(scene.svg);
  if (scene.svg) return;
  showBoard(scene);
  for (const tile of $("board").querySelectorAll(".tile")) {
    tile.tabIndex = -1; // the keyboard goes through the form itself
    tile.disabled = !sectionsByTile.has(tile.dataset.tile);
  }
}

/** While the form is no possible position, the board stays the last that was, and the page says what is missing. */
async function preview() {
  const asked = timer;
  const { scene, problem, error } = await request("api/preview", order());
  if (asked !== timer) return;
  notify(error, true);
  Object.assign($("problem"), { textContent: problem ?? "", hidden: !problem });
  $("stage").classList.toggle("behind", !scene);
  if (scene) draw(scene);
}

$("board").onclick = ({ target }) => {
  const section = sectionsByTile.get(target.closest(".tile")?.dataset.tile);
  section?.querySelector("input, select").focus({ preventScroll: true });
  section?.scrollIntoView({ block: "nearest" });
};

const table = new URLSearchParams(location.hash.slice(1)).get("table");
$("back").href = `play${location.hash}`;
const showSetting = (progress) => $("notice").replaceChildren(progressBar("Loading the rules…", progress));
notify("Loading the rules…");
const form = await outcome(`api/form?${new URLSearchParams(table ? { table } : {})}`, showSetting);
const order = () => ({ table: form.id, revision: form.revision, values });
notify(form.error, true);
if (!form.error) {
  $("title").textContent = `Edit the board: ${form.scene.title}`;
  $("when").textContent = form.moment;
  $("sections").replaceChildren(...form.sections.flatMap((one, at, all) => [lineBreak(all[at - 1], one), section(one)]).filter(Boolean));
  draw(form.scene);
  $("go").hidden = false;
  $("position").onsubmit = async (event) => {
    event.preventDefault();
    clearTimeout(timer);
    timer = null; // so that a late preview does not take the refusal away
    const { error } = await request("api/edit", order());
    $("problem").hidden = true;
    notify(error, true);
    if (!error) location.assign(`play#table=${form.id}`);
  };
}
