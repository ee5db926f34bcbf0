"""A server on a thread, and a headless Chromium that plays at it by mouse, touch or keyboard."""

import http.client
import json
import shutil
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from paleogym.app.browser import server
from paleogym.app.browser.seats import Person
from paleogym.app.browser.table import Table

expect.set_options(timeout=60_000)

DESKTOP, PHONE = (1280, 800), (390, 720)
HOSTILE = "<script>alert(1)</script>"
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-first-run",
    "--no-proxy-server",
]

# The next thing to press on the way to an action: an entry of the open menu, a button, a lit tile or the picture.
_TARGET = """(action) => ["#menu:not([hidden]) [data-action='ID']", "#buttons [data-action='ID']",
  ".lit[data-actions~='ID']", ".canvas"]
  .map((path) => document.querySelector(path.replace("ID", action))).find(Boolean)"""

# A place where a click lands on it, and that is not where the last one did, which would make a double click.
_AIM = f"""([action, point]) => {{
  const target = ({_TARGET})(action);
  target.scrollIntoView({{ block: "nearest" }});
  const box = target.getBoundingClientRect();
  if (target.matches(".canvas")) return [box.x + point[0] * box.width, box.y + point[1] * box.height];
  for (const down of [0.5, 0.3, 0.7]) for (const across of [0.5, 0.2, 0.8]) {{
    const [x, y] = [box.x + across * box.width, box.y + down * box.height];
    const apart = !window.aimed || Math.hypot(x - aimed[0], y - aimed[1]) > 14;
    if (apart && target.contains(document.elementFromPoint(x, y))) return (window.aimed = [x, y]);
  }}
  throw new Error(`nothing can be clicked for action ${{action}}`);
}}"""

# The keys that lead from the focus to it, and press it.
_KEYS = f"""([action, point]) => {{
  const target = ({_TARGET})(action);
  const stops = [...(target.closest("#menu") ?? document).querySelectorAll("a, button, input, select, [tabindex]")]
    .filter((node) => node.tabIndex >= 0 && !node.disabled && node.checkVisibility());
  if (!stops.includes(document.activeElement)) throw new Error("the focus has been lost");
  const along = (steps, back, on) => Array(Math.abs(steps)).fill(steps < 0 ? back : on);
  const tabs = along(stops.indexOf(target) - stops.indexOf(document.activeElement), "Shift+Tab", "Tab");
  if (!target.matches(".canvas")) return [...tabs, "Enter"];
  const [from, side] = [Number(target.dataset.cursor), 16];
  const across = along((action % side) - (from % side), "ArrowLeft", "ArrowRight");
  const down = along(Math.floor(action / side) - Math.floor(from / side), "ArrowUp", "ArrowDown");
  return [...tabs, ...across, ...down, "Enter"];
}}"""

# Resolves once the page has a decision for the person or a score sheet, or once a menu or news has opened.
_SETTLE = """() => new Promise((resolve, reject) => {
  const look = () => {
    if (document.querySelector("#notice.error:not([hidden])")) reject(new Error(notice.textContent));
    else if (!news.hidden) { news.click(); setTimeout(look); }
    else if ("busy" in document.body.dataset) setTimeout(look, 5);
    else if (!menu.hidden || document.querySelector(".source")) resolve("halfway");
    else if (!sheet.hidden) resolve("over");
    else if (turn.classList.contains("mine")) resolve("mine");
    else setTimeout(look, 5);
  };
  look();
})"""

_LAYOUT_FAULTS = """() => {
  const faults = [], say = (node, fault) => faults.push(`${fault}: ${node.outerHTML.slice(0, 120)}`);
  for (const node of document.querySelectorAll("#prompt, #notice:not([hidden])")) {
    const box = node.getBoundingClientRect();
    if (box.top < 0 || box.bottom > innerHeight || box.right > innerWidth) say(node, "off the screen");
  }
  for (const node of document.querySelectorAll("html, #stage, #turn, #rules-body")) {
    if (node.scrollWidth > node.clientWidth + 1) say(node, "too wide");
  }
  const hasText = (node) => [...node.childNodes].some((child) => child.data?.trim());
  for (const node of [...document.body.querySelectorAll("*")].filter(hasText)) {
    const scale = node instanceof SVGTextElement ? node.getScreenCTM().d : 1;
    if (node.checkVisibility() && parseFloat(getComputedStyle(node).fontSize) * scale < 11.95) say(node, "small text");
  }
  for (const node of document.querySelectorAll("a, button, input, select")) {
    const box = node.getBoundingClientRect();
    if (node.checkVisibility() && Math.min(box.width, box.height) < 24) say(node, "a small target");
  }
  for (const node of document.querySelectorAll("#board .lit")) {
    const { x, y, width, height } = node.getBoundingClientRect();
    const isSeen = document.elementsFromPoint(x + width / 2, y + height / 2).includes(node);
    if (!isSeen && beyond.hidden && !document.querySelector("dialog[open]")) say(node, "neither seen nor pointed to");
  }
  return faults;
}"""


def new_table(game, seat=0, opponent="heuristic", adviser="heuristic", saved=None):
    seats = [Person() if other == seat else opponent for other in range(game.num_players)]
    table = Table(game, seats, adviser, 1, saved=saved)
    table.warm_up()
    return table


def crafted(game, start, *steps):
    """A table whose game has come from this position by these moves and outcomes."""
    state = game.from_dict(start | {"manual_chance": True}).copy(record=True)
    for step in steps:
        state.step_chance(step) if state.is_chance else state.step(step)
    return new_table(game, saved=state.record())


def own_moves(table):
    return [event.name for event in table.record().events if event[:2] == ("decision", table.seat)]


@contextmanager
def serving(lobby, home="play"):
    with server.listen(0) as listener:
        site = server.site(lobby, home)
        running = server.server_for(site)
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            yield server.address(site, listener)
        finally:
            running.should_exit = True
            thread.join()


def fetch(address, path, body=None, **headers):
    """A GET, or with a body a POST. A path that starts with a slash leaves out the address's token."""
    place = urlsplit(address)
    connection = http.client.HTTPConnection(place.netloc)
    text = body if isinstance(body, str | None) else json.dumps(body)
    headers = {key: value.format(place.netloc) for key, value in headers.items()}
    path = path if path.startswith("/") else place.path + path
    connection.request("GET" if body is None else "POST", path, text, {"Content-Type": "application/json"} | headers)
    response = connection.getresponse()
    response.text = response.read().decode(errors="replace")
    connection.close()
    return response


def answer(address, path, body=None):
    return json.loads(fetch(address, f"api/{path}", body).text)


def outcome(address, path):
    """The first answer that is more than progress."""
    while "progress" in (found := answer(address, path)):
        pass
    return found


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert path, "these tests need Chromium on PATH; .ci/run installs Debian's"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def visiting(browser, lobby, home="play", size=DESKTOP):
    """A page. `page.complaints` has its console errors, and any request to another address."""
    screen = {"viewport": {"width": size[0], "height": size[1]}, "has_touch": size == PHONE}
    with serving(lobby, home) as address, browser.new_context(**screen) as context:
        page = context.new_page()
        page.complaints = []
        page.on("console", lambda message: message.type == "error" and page.complaints.append(message.text))
        page.on("pageerror", lambda error: page.complaints.append(str(error)))
        page.on("request", lambda request: address in request.url or page.complaints.append(request.url))
        page.address = address
        page.goto(address)
        page.wait_for_selector("#board:has(*), #buttons > .choice:not([id]), #start", timeout=120_000)
        yield page


def set_pace(page, pace):
    page.select_option("#pace", pace, force=True)


def settle(page):
    """Wait for the page. Says whether the game is "over", it is "mine", or a move is "halfway" chosen."""
    return page.evaluate(_SETTLE)


def aim(page, action):
    return page.evaluate(_AIM, [action, [(place + 1.5) / 18 for place in (action % 16, action // 16)]])


def drag(page, start, end):
    """Draw from the point of one action to that of another."""
    page.mouse.move(*aim(page, start))
    page.mouse.down()
    page.mouse.move(*aim(page, end), steps=2)
    page.mouse.up()


def play(page, action, by="mouse"):
    """Play an action by "mouse", "touch" or "keyboard", through its second tile and its menu if it has them."""
    for _ in range(3):
        if by == "keyboard":
            for key in page.evaluate(_KEYS, [action, None]):
                page.keyboard.press(key)
        else:
            (page.mouse.click if by == "mouse" else page.touchscreen.tap)(*aim(page, action))
        if (reached := settle(page)) != "halfway":
            break
    return reached


def layout_faults(page):
    """A prompt off the screen, sideways scrolling, text under 12 pixels, targets under 24, and unseen choices."""
    return page.evaluate(_LAYOUT_FAULTS)


def serious_faults(page):
    """What axe-core finds."""
    page.evaluate("document.getAnimations().forEach(each => each.finish())")  # text that is fading in is faint
    found = Axe().run(page).response["violations"]
    return [(fault["id"], fault["nodes"][0]["html"]) for fault in found if fault["impact"] in ("serious", "critical")]
