// What the table and the replay share. Only the drawing is markup; all other text is set as text.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The server's JSON, which has an `error` if it refused or could not be reached. */
export async function request(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  let response;
  try {
    response = await fetch(path, body && post);
  } catch {
    return { error: "The server has stopped. Start it again in the terminal, then reload this page." };
  }
  return response.json().catch(() => ({ error: "The server failed; the terminal has the details." }));
}

export function notify(text, isError = false) {
  Object.assign($("notice"), { textContent: text ?? "", hidden: !text, className: isError ? "error" : "" });
}

/** Show the parts that both pages have, apart from the drawing. */
export function showScene(scene) {
  const title = `${scene.title} · paleogym`;
  if (document.title !== title) {
    document.title = title;
    $("rules-text").replaceChildren(...scene.rules.split("\n\n").map((text) => element("p", {}, text)));
  }
  showSheet(scene);
  showLog(scene);
}

function nameOf(scene, seat) {
  const name = element("b", {}, element("bdi", {}, scene.names[seat]));
  name.style.color = scene.colours[seat];
  return name;
}

/** A line of the log, as the children of an element. */
export const told = (scene, { seat, text }) => (seat === null ? [text] : [nameOf(scene, seat), ` ${text}.`]);

function showLog(scene) {
  const log = $("log");
  const following = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
  while (log.lastChild && log.lastChild.number >= scene.log.start) log.lastChild.remove();
  for (const { number, seat, text, heading } of scene.log.lines) {
    const className = heading ? "heading" : seat === null ? "news" : "";
    log.append(element("li", { number, className }, ...told(scene, { seat, text })));
  }
  if (following || scene.sheet) requestAnimationFrame(() => (log.scrollTop = log.scrollHeight));
}

function showSheet(scene) {
  $("sheet").hidden = !scene.sheet;
  if (!scene.sheet) return;
  const { rows, truncated } = scene.sheet;
  const winners = rows.filter((row) => row.won).map((row) => scene.names[row.seat]);
  const verdict = truncated ? "The game was cut short" : `${new Intl.ListFormat("en").format(winners) || "Nobody"} won`;
  const lines = rows.map(({ seat, score, won, parts }) => {
    const detail = element("small", {}, parts.map(([name, points]) => `${name}\u00a0${points}`).join(", "));
    const who = element("td", {}, nameOf(scene, seat), won ? " ★" : "", detail);
    return element("tr", {}, who, element("td", {}, String(score)));
  });
  $("sheet").replaceChildren(element("h2", {}, verdict), element("table", {}, ...lines));
}

$("show-rules").onclick = () => $("rules").showModal();
$("close-rules").onclick = () => $("rules").close();

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || $("rules").open) return;
  if (event.target.matches("select, input[type=number]")) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const button = [...document.querySelectorAll("[data-key]")].find((button) => button.dataset.key === key);
  if (!button) return;
  event.preventDefault();
  button.click();
});
