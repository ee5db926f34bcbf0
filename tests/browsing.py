"""A server on a thread, and a headless Chromium that plays at it with the mouse."""

import shutil
import threading
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from paleogym.app.browser import server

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

# A place where a click lands on the choice that offers the action, and not on something drawn over it.
_AIM = """(action) => {
  const choices = document.querySelectorAll(`#menu:not([hidden]) [data-action="${action}"]`);
  const others = document.querySelectorAll(`#buttons [data-action="${action}"], .lit[data-actions~="${action}"]`);
  for (const choice of [...choices, ...others]) {
    choice.scrollIntoView({ block: "nearest" });
    const box = choice.getBoundingClientRect();
    for (const down of [0.5, 0.3, 0.7, 0.15, 0.85]) for (const across of [0.5, 0.3, 0.7]) {
      const [x, y] = [box.x + across * box.width, box.y + down * box.height];
      if (choice.contains(document.elementFromPoint(x, y))) return [x, y];
    }
  }
  throw new Error(`nothing can be clicked for action ${action}`);
}"""

# Resolves once the page has a decision for the person or a score sheet, or once a menu or news has opened.
_SETTLE = """() => new Promise((resolve, reject) => {
  const look = () => {
    if (document.querySelector("#notice.error:not([hidden])")) reject(new Error(notice.textContent));
    else if (!menu.hidden) resolve("menu");
    else if (!news.hidden) resolve("news");
    else if ("busy" in document.body.dataset) setTimeout(look, 5);
    else if (!sheet.hidden) resolve("over");
    else if (turn.classList.contains("mine")) resolve("mine");
    else setTimeout(look, 5);
  };
  look();
})"""


@contextmanager
def serving(site):
    with server.listen(0) as listener:
        running, address = server.server_for(site), server.address(listener)
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            yield address
        finally:
            running.should_exit = True
            thread.join()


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
def visiting(browser, site):
    """A page of 1280 by 800. `page.complaints` has its console errors, and any request to another address."""
    with serving(site) as address, browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.complaints = []
        page.on("console", lambda message: message.type == "error" and page.complaints.append(message.text))
        page.on("pageerror", lambda error: page.complaints.append(str(error)))
        page.on("request", lambda request: request.url.startswith(address) or page.complaints.append(request.url))
        page.goto(address)
        page.wait_for_selector("#board svg")
        yield page


def settle(page):
    while (outcome := page.evaluate(_SETTLE)) == "news":
        page.evaluate("news.click()")
    return outcome


def drag(page, start, end):
    """Draw from the point of one action to that of another."""
    page.mouse.move(*page.evaluate(_AIM, start))
    page.mouse.down()
    page.mouse.move(*page.evaluate(_AIM, end), steps=2)
    assert page.locator("#stretch").count() == 1
    page.mouse.up()
    return settle(page)


def click(page, action):
    """Play an action with the mouse, through its menu if it has one. Says whether the game is "over" or "mine"."""
    page.mouse.click(*page.evaluate(_AIM, action))
    if (outcome := settle(page)) == "menu":
        page.mouse.click(*page.evaluate(_AIM, action))
        outcome = settle(page)
    return outcome
