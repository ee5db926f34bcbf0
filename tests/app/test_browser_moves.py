"""Choosing a move in a browser: explanations, warnings, slips, hints and failures."""

import threading

import pytest
from browsing import (
    HOSTILE,
    PHONE,
    aim,
    crafted,
    layout_faults,
    new_table,
    own_moves,
    play,
    serious_faults,
    set_pace,
    settle,
    visiting,
)
from playwright.sync_api import expect

import paleogym
from paleogym.agents.hints import Advice
from paleogym.app.browser.lobby import Lobby

pytestmark = pytest.mark.xdist_group("browser")


def test_a_spot_is_explained_by_pointer_click_and_keyboard_and_a_cost_is_shown_before_it_is_paid(browser):
    game = paleogym.load("rise_of_tribes", 2)
    opening = game.new(0, auto_forced=False)
    opening.step("choose hex 0")
    opening = opening.copy(manual_chance=True)
    opening.step("choose hex 8")
    start = opening.to_dict()
    start["players"][0] |= {"food": 9, "wood": 9, "stone": 9}
    table = crafted(game, start, "roll sun and moon", "grow with moon", "stop growing", "move with sun", "stop moving")
    with visiting(browser, Lobby(table)) as page:
        page.hover("[data-tile=lead]")
        expect(page.locator("#tip")).to_contain_text("Draw goals from your own deck")
        page.click("[data-tile=grow]")
        expect(page.locator("#menu")).to_contain_text("Add members to hexes")
        for key in ("Escape", "ArrowRight", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#menu")).to_contain_text("Move members to neighbouring hexes")
        expect(page.locator(".lit .caption")).to_have_text("Build")
        page.dblclick(".lit")
        expect(page.locator("#menu .choice")).to_contain_text("Build a village on hex 0: pay ")
        assert (own_moves(table)[-1], serious_faults(page)) == ("stop moving", [])


def test_the_last_member_leaves_a_village_only_after_a_warning(browser):
    game = paleogym.load("rise_of_tribes", 2)
    opening = game.new(0)
    opening.step("choose hex 0")
    opening = opening.copy(manual_chance=True)
    opening.step("choose hex 8")
    start = opening.to_dict()
    start["players"][0]["villages"] = [0]
    start["events"]["settled"] = True
    table = crafted(game, start, "roll sun and moon", "move with sun", "move 0 east")
    with visiting(browser, Lobby(table)) as page:
        page.click("[data-tile='hex 0']")
        page.click("[data-tile='hex 1']")
        expect(page.locator("#menu .choice")).to_contain_text("You lose your village on hex 0")
        assert own_moves(table).count("move 0 east") == 1
        page.click("#menu .choice")
        expect(page.locator("#log")).to_contain_text("from hex 0 to hex 1 twice")


def test_the_second_half_of_a_double_click_does_not_starve_the_tribe(browser):
    game = paleogym.load("stone_age", 2)
    start = game.new(0).to_dict() | {"first": 1, "turn": 1}
    start["players"][0] |= {"food": 0, "tools": [1, 0, 0], "wood": 9}
    table = crafted(game, start, "place 5 hunt", "place 5 forest", *["roll 6"] * 10)
    with visiting(browser, Lobby(table), size=PHONE) as page:
        page.mouse.click(*(place := aim(page, game.action_id("collect"))))
        settle(page)
        starve = page.get_by_role("button", name="Go hungry").bounding_box()
        page.evaluate(  # so that the next button lies under the pointer, however the two wrap
            "([x, y]) => Object.assign(buttons.lastChild.style,"
            " { position: 'relative', left: `${x}px`, top: `${y}px` })",
            [place[0] - starve["x"] - 9, place[1] - starve["y"] - 9],
        )
        for press in (page.mouse.down, page.mouse.up):
            press(click_count=2)
        assert (settle(page), own_moves(table)[-1]) == ("mine", "collect")
        page.wait_for_timeout(400)
        page.mouse.click(*place)
        settle(page)
        assert own_moves(table)[-1] == "starve"


@pytest.mark.parametrize("button", ["#again", "#review"])
def test_a_double_click_on_the_last_move_stays_on_the_score_sheet(browser, button):
    game = paleogym.load("stone_age", 2, max_rounds=1)
    start = game.new(0).to_dict() | {"first": 1, "turn": 1}
    start["players"][0] |= {"tools": [1, 0, 0]}
    table = crafted(game, start, "place 5 hunt", "place 5 forest", *["roll 6"] * 10)
    with visiting(browser, Lobby(table)) as page:
        page.mouse.click(*(place := aim(page, game.action_id("collect"))))
        assert settle(page) == "over"
        page.locator(button).evaluate(
            "(node, [x, y]) => Object.assign(node.style, { position: 'fixed', left: `${x - 9}px`, top: `${y - 9}px` })",
            place,
        )
        for press in (page.mouse.down, page.mouse.up):
            press(click_count=2)
        assert (settle(page), "replay" in page.url) == ("over", False)


def test_keyboard_hint_undo_and_reload(browser, monkeypatch):
    monkeypatch.setattr("paleogym.agents.hints.WORK", 0.1)
    table = new_table(paleogym.load("stone_age", 2), adviser="champion")
    with visiting(browser, Lobby(table)) as page:
        for key in ("ArrowRight", "Enter", "3"):  # from the hunt to the forest, its menu, three people
            page.keyboard.press(key)
        settle(page)
        assert (own_moves(table), page.locator(".lit:focus").count()) == (["place 3 forest"], 1)
        log = page.inner_text("#log")
        assert "You sent 3 people to the forest.\nheuristic sent" in log

        page.reload()
        expect(page.locator("#prompt")).to_contain_text("2 left")
        assert page.inner_text("#log") == log

        page.dispatch_event("body", "keydown", {"key": "u", "repeat": True})  # a key that is held
        assert (settle(page), page.inner_text("#log")) == ("mine", log)
        page.keyboard.press("u")
        expect(page.locator("#log")).to_have_text("Round 1: placing people")
        page.keyboard.press("h")
        expect(page.locator("#advice .choice")).to_contain_text(["% to win (", "Send", "Send"])
        hint = table.game.action_name(table.coach.hint.advice[0].action)
        page.keyboard.press("Enter")
        settle(page)
        assert (own_moves(table), page.locator(".lit:focus").count(), page.complaints) == ([hint], 1, [])


def test_the_page_is_played_on_while_a_hint_is_worked_out(browser, monkeypatch):
    table = new_table(paleogym.load("stone_age", 2))
    finished = threading.Event()

    def advise(state, adviser, seed, progress):
        while not finished.wait(0.02):
            progress(0.5)
        return [Advice(table.game.action_id("place 2 forest"), 0.5, 0.4, 0.6)]

    monkeypatch.setattr("paleogym.app.browser.coach.advise", advise)
    with visiting(browser, Lobby(table), size=PHONE) as page:
        try:
            page.keyboard.press("h")
            page.keyboard.press("Enter")  # too early, so it plays nothing
            expect(page.locator("#advice progress")).to_have_attribute("value", "0.5")
            play(page, table.game.action_id("place field"))
            assert (own_moves(table), page.is_visible("#advice")) == (["place field"], False)
            page.click("#hint")
            page.click("[data-tile=forest]")
        finally:
            finished.set()
        expect(page.locator("#advice .choice")).to_contain_text("50% to win (40% to 60%).")
        expect(page.locator("#menu .hinted")).to_contain_text("Send 2 people")
        assert (page.locator("#menu :focus").count(), layout_faults(page), page.complaints) == (1, [], [])
        play(page, table.game.action_id("place 2 forest"))
        page.route("**/api/hint", lambda route: route.abort())
        page.click("#hint")
        expect(page.locator("#notice")).to_contain_text("The server has stopped")
        assert not page.is_visible("#advice")


def test_a_stale_click_changes_nothing(browser):
    game = paleogym.load("stone_age", 2)
    table = new_table(game)
    with visiting(browser, Lobby(table)) as page:
        table.act("place field")  # as from another tab
        table.advance("all")
        before = table.record()
        page.click("[data-tile='card 4']")
        page.click("#menu .choice")
        expect(page.locator("#notice")).to_contain_text("The game has moved on")
        expect(page.locator("#prompt")).to_contain_text("4 left")
        assert table.record() == before


def test_names_are_text_and_a_failing_agent_pauses_the_game(browser):
    class Hostile:
        name = HOSTILE

        def act(self, state):
            if state.view(0)["round"] > 1:
                raise RuntimeError("out of ideas")
            return state.legal_actions()[-1]

    with visiting(browser, Lobby(new_table(paleogym.load("stone_age", 2), opponent=Hostile()))) as page:
        set_pace(page, "fast")
        page.click("[data-tile=hunt]")
        page.keyboard.press("5")
        expect(page.locator("#notice")).to_contain_text(f"{HOSTILE} failed with RuntimeError")
        expect(page.locator("#pause")).to_have_attribute("aria-pressed", "true")
        assert (f"{HOSTILE} sent" in page.inner_text("#log"), HOSTILE in page.text_content("#board")) == (True, True)
        assert page.locator("body script").count() == 0
