"""The board on screens of each size, and the moments over it."""

import pytest
from browsing import (
    PHONE,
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
from paleogym.app.browser.lobby import Lobby

pytestmark = pytest.mark.xdist_group("browser")


@pytest.mark.parametrize("size", [(768, 1024), (800, 600)], ids=str)
def test_the_prompt_and_notices_are_in_sight_and_the_rules_open_at_their_top(browser, size):
    with visiting(browser, Lobby(new_table(paleogym.load("rise_of_tribes", 4))), size=size) as page:
        assert (page.is_visible("#notice"), layout_faults(page)) == (True, [])
        for _ in range(2):
            page.keyboard.press("r")
            expect(page.locator("#rules h3").first).to_be_in_viewport()
            assert (page.locator("#rules h3").count() > 4, page.locator("#rules svg").count() > 9) == (True, True)
            page.locator("#rules h3").last.scroll_into_view_if_needed()
            page.keyboard.press("Escape")
        page.keyboard.press("r")
        expect(page.locator("#rules")).to_be_visible()
        assert (layout_faults(page), serious_faults(page)) == ([], [])


def test_the_board_fills_a_large_window_and_reflows_with_its_choices(browser):
    table = new_table(paleogym.load("stone_age", 4))
    with visiting(browser, Lobby(table), size=(1920, 1080)) as page:
        board = page.locator("#board").bounding_box()
        assert (board["width"] > 1400, board["height"] > 1000, layout_faults(page)) == (True, True, [])
        page.hover("[data-tile='card 1']")
        assert page.evaluate("stage.scrollHeight - stage.clientHeight") == 0
        page.set_viewport_size({"width": 390, "height": 720})
        expect(page.locator("#board.narrow .lit")).to_have_count(16)
        assert layout_faults(page) == []
        play(page, table.game.action_id("place card 3"))
        assert (own_moves(table), page.complaints) == (["place card 3"], [])


def test_on_a_phone_the_message_stays_in_sight_and_the_words_out_of_sight_are_pointed_to(browser):
    game = paleogym.load("cro_magnon", 3, version=0, ages=["charcoal"], ritual=False, lineup=128)
    with visiting(browser, Lobby(new_table(game, seat=1)), size=PHONE) as page:
        set_pace(page, "untimed")
        settle(page)
        for _ in range(9):
            if "below" in page.inner_text("#beyond"):
                page.tap("#beyond")
                page.evaluate("new Promise(requestAnimationFrame)")
        expect(page.locator("#beyond")).to_contain_text("above")
        expect(page.locator(".word").last).to_be_in_viewport(ratio=0.7)
        expect(page.locator("[data-tile=message]")).to_be_in_viewport(ratio=0.99)


def test_on_a_phone_a_goal_that_is_ready_is_brought_into_sight(browser):
    game = paleogym.load("rise_of_tribes", 4)
    opening = game.new(0)
    while opening.view(0)["phase"] != "choose action":
        opening.step(opening.legal_actions()[0])
    start = opening.to_dict()
    start["players"][0] |= {"wood": 2, "stone": 1, "in_progress": ["bow"]}
    table = crafted(game, start)
    with visiting(browser, Lobby(table), size=PHONE) as page:
        for action in ("grow with", "stop growing", "move with", "stop moving"):
            play(page, next(id for id in table.state.legal_actions() if action in game.action_name(id)), "touch")
        expect(page.locator("[data-tile='goal bow'].lit")).to_be_in_viewport(ratio=0.99)
        page.set_viewport_size({"width": 390, "height": 600})
        expect(page.locator("[data-tile='goal bow'].lit")).to_be_in_viewport(ratio=0.99)


def watch_moments(page):
    """Notes each moment's words and number of movements in `seen`, since it may pass before a test can look."""
    page.evaluate(
        """() => {
          window.seen = [];
          const note = () => seen.push([moment.textContent, moment.getAnimations({ subtree: true }).length]);
          new MutationObserver(note).observe(moment, { childList: true });
        }"""
    )


@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
def test_a_roll_and_the_end_get_a_moment_that_moves_only_if_motion_is_welcome(browser, motion):
    game = paleogym.load("stone_age", 2, max_rounds=1)
    start = game.new(0).to_dict() | {"first": 1, "turn": 1}
    table = crafted(game, start, "place 5 hunt", "place 3 forest", "place 2 clay", *["roll 6"] * 5)
    with visiting(browser, Lobby(table)) as page:
        page.emulate_media(reduced_motion=motion)
        set_pace(page, "fast")
        watch_moments(page)
        play(page, game.action_id("resolve forest"))
        page.wait_for_function("() => seen.length == 3")
        words, movements = zip(*page.evaluate("seen"), strict=True)
        assert [text.count(" + ") for text in words[:2]] == [2, 1]
        assert words[2] == "The game was cut short"
        assert [count > 0 for count in movements] == [motion != "reduce"] * 3
        expect(page.locator("#moment")).to_be_hidden()


def test_the_opponents_wait_for_a_moment_to_pass(browser):
    game = paleogym.load("stone_age", 2)
    steps = ["place 3 hunt", "place 3 forest", "place 2 clay", "place 2 quarry"]
    table = crafted(game, game.new(0).to_dict(), *steps)
    with visiting(browser, Lobby(table)) as page:
        page.clock.install()
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
        page.click("[data-tile=hunt].lit")
        expect(page.locator("#moment")).to_contain_text("You rolled")
        revision = table.revision
        page.clock.run_for(800)
        assert (table.revision, page.is_visible("#moment"), table.state.player) == (revision, True, 1)
        with page.expect_request("**/api/advance"):
            page.clock.run_for(9000)
