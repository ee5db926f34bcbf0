// What all the pages share. Only the server's pictures are markup; all other text is set as text.

const POLL = 300; // milliseconds

export const $ = (id) => document.getElementById(id);

/** Properties with a hyphen, and `role`, are set as attributes. Children that are false or empty are left out. */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") made.setAttribute(name, value);
    else made[name] = value;
  }
  made.append(...children.filter(Boolean));
  return made;
}

export function shape(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export const icon = (name) =>
  shape("svg", { class: "icon", "aria-hidden": true }, shape("use", { href: `#icon-${name.replace(" ", "-")}` }));

export const percent = (chance) => `${Math.round(100 * chance)}%`;

/** The server's JSON, which has an `error` if it refused or could not be reached. */
export async function request(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response;
  try {
    response = await fetch(path, body && post);
  } catch {
    return { error: "The server has stopped. Run paleogym play again, and resume this game from its lobby." };
  }
  return response.json().catch(() => ({ error: "The server failed; the terminal has the details." }));
}

export function notify(text, isError = false) {
  Object.assign($("notice"), { textContent: text ?? "", hidden: !text, className: isError ? "error" : "" });
}

/** A bar for work that the server reports on. `what` says what it is doing. */
export function progressBar(what, { done, compiled }) {
  const bar = element("progress", { "aria-label": what });
  if (done) bar.value = done;
  const why = `Compiling for this computer: ${compiled} parts so far. That happens only the first time, and can take a minute.`;
  return element("div", { className: "progress" }, what, bar, compiled && element("small", {}, why));
}

/** Ask until the answer is more than progress. The server holds each request for a moment. */
export async function outcome(path, showProgress, wanted = () => true) {
  let answer = await request(path);
  while (answer.progress && wanted()) {
    showProgress(answer.progress);
    answer = await request(path);
  }
  return answer;
}

/** Wait for a request that may have to compile a game, with a bar in the notice. */
export async function withProgress(what, answer) {
  const isLate = () => Promise.race([answer.then(() => false), new Promise((resolve) => setTimeout(resolve, POLL, true))]);
  notify(what);
  let before;
  while (await isLate()) {
    const { compiled = 0 } = await request("api/compiled");
    before ??= compiled;
    const bar = progressBar(what, { compiled: compiled - before });
    if (!bar.isEqualNode($("notice").firstChild)) $("notice").replaceChildren(bar);
  }
  notify(null);
  return answer;
}

/** Ask the server to set a table, and go to it. */
export async function sitDown(path, body) {
  if ("busy" in document.body.dataset) return;
  document.body.dataset.busy = "";
  const { id, error } = await withProgress("Setting the table…", request(path, body));
  delete document.body.dataset.busy;
  notify(error, true);
  if (error) $("notice").scrollIntoView({ block: "nearest" });
  else location.assign(`play#table=${id}`);
}

const { svg = "" } = await request("api/icons");
document.body.append(element("div", { id: "icons", innerHTML: svg }));
