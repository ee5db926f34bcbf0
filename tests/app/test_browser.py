"""Both pages in headless Chromium, used with the mouse and the keyboard."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from browsing import chromium, click, drag, settle, visiting
from playwright.sync_api import expect

import paleogym
from paleogym.app.browser.replay import Replay
from paleogym.app.browser.server import replay_site, table_site
from paleogym.app.browser.table import Table
from paleogym.testing.play import finish

pytestmark = pytest.mark.xdist_group("browser")
expect.set_options(timeout=30_000)

HOSTILE = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def new_table(game, file=Path("never-saved.jsonl"), seat=0, opponent="heuristic"):
    table = Table(game, [opponent] * (game.num_players - 1), "heuristic", seat, 1, file)
    table.warm_up()
    return table


def placed(table):
    return table._state.view(table.seat)["players"][table.seat]["placed"]


def play_to_the_end(page, table):
    """Click what the heuristic would play, and return the verbs of those actions."""
    player, verbs = paleogym.agents.load("heuristic", table.game, 0), set()
    outcome = settle(page)
    while outcome != "over":
        action = player.act(table._state)
        verbs.add(table.game.action_name(action).split()[0])
        before = len(table._state.record().events)
        outcome = click(page, action)
        assert table._state.record().events[before] == ("decision", table.seat, table.game.action_name(action))
    return verbs


def check_the_end_and_replay_it(browser, page, table):
    state = table._state
    assert state.terminated
    scores = page.locator("#sheet td:last-child").all_inner_texts()
    assert sorted(map(int, scores)) == sorted(state.scores())
    log = page.inner_text("#log")
    page.click("#save")
    expect(page.locator("#notice")).to_have_text(f"Saved to {table.file}")
    assert page.complaints == []
    with visiting(browser, replay_site(Replay(table.file))) as replay:
        replay.click("#next")
        expect(replay.locator("#step")).to_contain_text("Step 1 of")
        replay.keyboard.press("End")
        expect(replay.locator("#sheet td:last-child")).to_have_text(scores)
        assert (replay.inner_text("#log"), replay.complaints) == (log, [])


@pytest.mark.parametrize(
    ("name", "verbs"),
    [
        ("stone_age", {"place", "resolve", "use", "collect", "pay", "pick"}),
        ("rise_of_tribes", {"choose", "grow", "move", "gather", "lead", "complete"}),
    ],
)
def test_a_board_game_is_played_to_the_end_by_clicking(browser, tmp_path, name, verbs):
    table = new_table(paleogym.load(name, 2), tmp_path / "game.jsonl", seat=1)
    with visiting(browser, table_site(table)) as page:
        page.select_option("#pace", "fast")
        assert play_to_the_end(page, table) >= verbs
        check_the_end_and_replay_it(browser, page, table)


def test_cro_magnon_is_played_to_the_end_by_clicking(browser, tmp_path):
    table = new_table(paleogym.load("cro_magnon", 3, top=80, lineup=4), tmp_path / "game.jsonl")
    with visiting(browser, table_site(table)) as page:
        page.select_option("#pace", "untimed")
        assert play_to_the_end(page, table) >= {"toifair", "mime", "point", "radius", "say", "guess"}
        check_the_end_and_replay_it(browser, page, table)


def test_a_guesser_watches_the_drawing_grow_and_can_stop_the_clock(browser):
    game = paleogym.load("cro_magnon", 3, ages=["charcoal"], ritual=False)
    table = new_table(game, seat=1, opponent="heuristic:literal")
    with visiting(browser, table_site(table)) as page:
        page.select_option("#pace", "fast")
        settle(page)
        for _ in range(2):
            with page.expect_response("**/api/act"):
                pass
        page.click("#pause")
        settle(page)
        expect(page.locator("#prompt")).to_contain_text("Paused.")
        gone, revision = table._state.view(1)["top"]["gone"], table.revision
        page.wait_for_timeout(500)
        assert (gone >= 2, table.revision, page.complaints) == (True, revision, [])


def test_a_drag_draws_a_line_and_the_news_keeps_the_picture_up(browser):
    game = paleogym.load("cro_magnon", 3, ages=["charcoal"], ritual=False)

    class Silent:
        def act(self, state):
            return "wait"

    table = new_table(game, opponent=Silent)
    a, b, c, d = (game.action_id(f"point {place}") for place in ("0 0", "15 15", "3 9", "12 2"))
    with visiting(browser, table_site(table)) as page:
        drag(page, a, b)
        click(page, c)
        drag(page, a, d)  # it ends the line that the click began
        view = table._state.view(0)
        assert view["message"]["marks"] == [[0, 0, 15, 15], [3, 9, 12, 2]]
        picture = page.inner_html("#board")
        page.select_option("#pace", "slow")
        page.click("text=Pass this card")
        expect(page.locator("#news")).to_have_text(f"You passed on “{view['card']['word']}”.")
        assert page.inner_html("#board") == picture
        page.click("#news")
        expect(page.locator("#prompt")).to_contain_text(table._state.view(0)["card"]["word"])
        assert (table._state.view(0)["message"]["pen"], page.complaints) == ([], [])


def test_keyboard_hint_undo_and_reload(browser):
    table = new_table(paleogym.load("stone_age", 2))
    with visiting(browser, table_site(table)) as page:
        for key in ("ArrowRight", "ArrowRight", "Enter", "3"):  # the hunt, the forest, its menu, three people
            page.keyboard.press(key)
        settle(page)
        assert placed(table) == {"forest": 3}
        log = page.inner_text("#log")
        assert "You sent 3 to the forest.\nheuristic sent" in log

        page.reload()
        expect(page.locator("#prompt")).to_contain_text("2 left")
        assert page.inner_text("#log") == log

        page.keyboard.press("u")
        expect(page.locator("#log")).to_have_text("Round 1")
        assert placed(table) == {}

        page.keyboard.press("h")
        expect(page.locator("#notice")).to_contain_text("Hint: Send")
        hint = table.game.action_name(table._hint)
        page.keyboard.press("Enter")
        if settle(page) == "menu":
            page.keyboard.press("Enter")
            settle(page)
        assert [event.name for event in table._state.record().events if event.seat == 0] == [hint]

        page.keyboard.press("r")
        expect(page.locator("#rules")).to_contain_text(table.game.summary[:30])
        assert page.complaints == []


def test_a_stale_or_illegal_click_changes_nothing(browser):
    game = paleogym.load("stone_age", 2)
    table, field = new_table(game), game.action_id("place field")
    with visiting(browser, table_site(table)) as page:
        table.act(field)  # as from another tab
        table.advance("all")
        before = table.snapshot()
        page.click(f"[data-actions~='{game.action_id('place card 4')}']")
        expect(page.locator("#notice")).to_contain_text("The game has moved on")
        expect(page.locator("#prompt")).to_contain_text("4 left")
        page.click(f"[data-actions~='{field}']", force=True)
        page.click("#show-rules")
        assert table.snapshot() == before


def test_names_are_text_and_a_failing_agent_pauses_the_game(browser):
    class Hostile:
        name = HOSTILE

        def act(self, state):
            if state.view(0)["round"] > 1:
                raise RuntimeError("out of ideas")
            return state.legal_actions()[-1]

    table = new_table(paleogym.load("stone_age", 2), opponent=Hostile())
    with visiting(browser, table_site(table)) as page:
        page.click(f"[data-actions~='{table.game.action_id('place 5 hunt')}']")
        page.select_option("#pace", "fast")
        page.keyboard.press("5")
        expect(page.locator("#notice")).to_contain_text(f"{HOSTILE} failed with RuntimeError")
        expect(page.locator("#pause")).to_have_attribute("aria-pressed", "true")
        assert f"{HOSTILE} sent" in page.inner_text("#log")
        assert "<script>" in page.text_content("#board")
        assert page.locator("body script").count() == 0


def test_a_replay_scrubs_changes_game_and_seat_and_names_a_bad_line(browser, tmp_path):
    game, path = paleogym.load("stone_age", 2, max_rounds=1), tmp_path / "games.jsonl"
    ends = [finish(game.new(seed, record=True), seed) for seed in range(2)]
    lines = [json.dumps(replace(end.record(), agents=(HOSTILE, "other")).to_dict()) for end in ends]
    path.write_text("\n".join([*lines, lines[0][:99]]))
    with visiting(browser, replay_site(Replay(path))) as page:
        expect(page.locator("#notice")).to_contain_text("games.jsonl, line 3: cut off")
        page.fill("#game", "2")
        page.press("#game", "Enter")
        steps = sum(event.kind == "decision" for event in ends[1].record().events)
        page.wait_for_url("**/#game=2&seat=0&step=0")
        page.select_option("#seat", "1")
        page.wait_for_url("**/#game=2&seat=1&step=0")
        page.fill("#scrub", str(steps - 1))
        page.wait_for_url(f"**step={steps - 1}")
        page.reload()
        expect(page.locator("#step")).to_have_text(f"Step {steps - 1} of {steps}")
        page.click("#run")
        expect(page.locator("#sheet")).to_contain_text("cut short")
        assert all(HOSTILE in page.text_content(part) for part in ("#sheet", "#log", "#seat"))
        assert (page.locator("body script").count(), page.complaints) == (0, [])
