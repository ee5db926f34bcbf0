"""Cro-Magnon in a browser: the clock, drawing and typing."""

import pytest
from browsing import (
    PHONE,
    drag,
    layout_faults,
    new_table,
    own_moves,
    play,
    set_pace,
    settle,
    visiting,
)
from playwright.sync_api import expect

import paleogym
from paleogym.app.browser.lobby import Lobby

pytestmark = pytest.mark.xdist_group("browser")


class Silent:
    def act(self, state):
        return "wait"


def test_a_guesser_watches_the_drawing_grow_and_can_stop_the_clock(browser):
    game = paleogym.load("cro_magnon", 3, version=0, ages=["charcoal"], ritual=False)
    table = new_table(game, seat=1, opponent="heuristic:literal")
    with visiting(browser, Lobby(table)) as page:
        set_pace(page, "fast")
        settle(page)
        for _ in range(2):
            with page.expect_response("**/api/act"):
                pass
        page.click("#pause")
        settle(page)
        expect(page.locator("#prompt")).to_contain_text("Paused.")
        gone, revision = table.state.view(1)["top"]["gone"], table.revision
        page.wait_for_timeout(500)
        assert (gone >= 2, table.revision, page.complaints) == (True, revision, [])


def test_strokes_drawn_while_one_is_on_its_way_are_kept_and_the_news_keeps_the_picture_up(browser):
    game = paleogym.load("cro_magnon", 3, version=0, ages=["charcoal"], ritual=False)
    table, held = new_table(game, opponent=Silent), []
    a, b, c, d = (game.action_id(f"point {place}") for place in ("0 0", "15 15", "3 9", "12 2"))
    with visiting(browser, Lobby(table)) as page:
        page.route("**/api/act", lambda route: held.append(route), times=1)
        for stroke in ((a, b), (b, c), (c, c), (a, d)):  # the last ends the line that a click began
            drag(page, *stroke)
        held[0].continue_()
        expect(page.locator("#log")).to_contain_text("You drew a line 3 times")
        view = table.state.view(0)
        assert view["message"]["marks"] == [[0, 0, 15, 15], [15, 15, 3, 9], [3, 9, 12, 2]]
        picture = page.inner_html(".canvas > svg:first-child")
        set_pace(page, "slow")
        page.click("text=Pass this card")
        expect(page.locator("#news")).to_have_text(f"You passed on “{view['card']['word']}”.")
        assert page.inner_html(".canvas > svg:first-child") == picture
        page.click("#news")
        expect(page.locator("#prompt")).to_contain_text(table.state.view(0)["card"]["word"])
        assert page.complaints == []


def test_any_word_is_guessed_by_typing_it_as_people_do(browser):
    table = new_table(paleogym.load("cro_magnon", 3, version=1, ages=["language"], ritual=False), 1, "easy")
    with visiting(browser, Lobby(table), size=PHONE) as page:
        set_pace(page, "untimed")
        settle(page)
        assert (layout_faults(page), page.locator("#buttons .choice").count()) == ([], 1)
        word = table.state.view(0)["card"]["word"]
        for typed, place, said in (("xyzzy", "#notice", "xyzzy"), (f" {word.upper()}s", "#log", f"“{word}”")):
            page.fill("#typed", typed)
            page.press("#typed", "Enter")
            expect(page.locator(place)).to_contain_text(said)
        assert table.state.view(1)["previous"] == {"word": word, "age": "language", "solver": 1}


def test_typing_is_never_a_shortcut_and_a_misspelt_word_offers_the_nearest(browser):
    table = new_table(paleogym.load("cro_magnon", 3, version=1, ages=["charcoal"], ritual=False), 1, Silent, "random")
    with visiting(browser, Lobby(table), size=PHONE) as page:
        set_pace(page, "untimed")
        settle(page)
        play(page, table.game.action_id("wait"))
        page.keyboard.type("mouse")
        assert (page.input_value("#typed"), table.copy.written) == ("mouse", False)
        page.fill("#typed", "elefant")
        page.press("#typed", "Enter")
        expect(page.locator("#nearest .choice").first).to_have_text("elephant")
        assert (page.input_value("#typed"), layout_faults(page)) == ("elefant", [])
        page.click("#nearest .choice")
        expect(page.locator("#log")).to_contain_text("“elephant”")
        page.keyboard.press("Alt+r")
        expect(page.locator("#rules")).to_be_visible()


def test_clay_is_refused_with_the_reason(browser):
    game = paleogym.load("cro_magnon", 3, version=0, ages=["clay"], ritual=False, top=600)
    table, corners = new_table(game, opponent=Silent), (game.action_id("point 0 0"), game.action_id("point 15 15"))
    while table.state.internal.allows(corners[0]):
        table.act(corners[0])
        if not table.state.internal.allows(corners[1]):
            break
        table.act(corners[1])
        table.act(max(action for action in table.state.legal_actions() if "radius" in game.action_name(action)))
    with visiting(browser, Lobby(table)) as page:
        drag(page, *corners)
        expect(page.locator("#notice")).to_contain_text("clay")


def test_a_word_is_found_by_typing_its_start(browser):
    table = new_table(paleogym.load("cro_magnon", 3, version=0, ages=["mime"], ritual=False), opponent=Silent)
    with visiting(browser, Lobby(table)) as page:
        page.keyboard.type("wigg")
        expect(page.locator(".word:not(.dimmed)")).to_have_attribute("data-tile", "token wiggle-fingers")
        page.keyboard.press("Enter")
        assert (settle(page), own_moves(table), page.locator(".dimmed").count()) == ("mine", ["mime wiggle-fingers"], 0)
