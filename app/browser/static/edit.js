// The form for a position of a followed game. The server says which fields there are, and checks what is entered.

import { $, element, notify, outcome, progressBar, request } from "./dom.js";

const LONG = 28; // letters of an option, past which its field takes a whole line

const values = {}; // by key
const conditional = []; // the fields that are shown only while another has some option

const count = (list, item) => list.filter((other) => other === item).length;
const options = (names) => [...new Set(names)].map((name) => element("option", { value: name }, name));

function set(key, value) {
  values[key] = value;
  for (const { node, needs } of conditional) {
    node.hidden = ![values[needs[0]]].flat().includes(needs[1]);
    for (const control of node.querySelectorAll("input, select")) control.disabled = node.hidden;
  }
}

function number({ key, label, value, low, high }) {
  const box = element("input", { type: "number", name: key, value, min: low, max: high, required: true });
  box.oninput = () => box.validity.valid && set(key, box.valueAsNumber);
  box.onfocus = () => box.select();
  return element("label", { className: "number" }, label, box);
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
  return element("label", { className: field.options.some((name) => name.length > LONG) ? "wide" : "" }, label, list);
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

function section({ title, note, small, fields }) {
  const entries = element("div", { className: "entries" }, ...fields.map(entry));
  const aside = note && element("p", { className: "aside" }, note);
  return element("fieldset", { className: small ? "small" : "" }, element("legend", {}, title), aside, entries);
}

const table = new URLSearchParams(location.hash.slice(1)).get("table");
$("back").href = `play${location.hash}`;
const showSetting = (progress) => $("notice").replaceChildren(progressBar("Loading the rules…", progress));
notify("Loading the rules…");
const form = await outcome(`api/form?${new URLSearchParams(table ? { table } : {})}`, showSetting);
notify(form.error, true);
if (!form.error) {
  $("title").textContent = `Edit the board: ${form.title}`;
  $("moment").textContent = form.moment;
  $("sections").replaceChildren(...form.sections.map(section));
  $("go").hidden = false;
  $("position").onsubmit = async (event) => {
    event.preventDefault();
    const { error } = await request("api/edit", { table: form.id, revision: form.revision, values });
    notify(error, true);
    if (!error) location.assign(`play#table=${form.id}`);
  };
}
