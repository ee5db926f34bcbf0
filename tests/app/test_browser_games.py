"""Whole games in a browser, from the lobby to the replay, by mouse, touch and keyboard."""

import re
from itertools import count

import pytest
from browsing import (
    DESKTOP,
    HOSTILE,
    PHONE,
    layout_faults,
    new_table,
    own_moves,
    play,
    serious_faults,
    set_pace,
    settle,
    visiting,
)
from every_game import SealedBids
from playwright.sync_api import expect

import paleogym
from paleogym.app.browser.lobby import Lobby

pytestmark = pytest.mark.xdist_group("browser")


def play_to_the_end(page, table, by):
    """Play what the heuristic would, checking the layout in each new phase. Return the verbs of those actions."""
    player, phases = paleogym.agents.load("heuristic", table.game, 0), set()
    outcome = settle(page)
    while outcome != "over":
        view = table.state.view(table.seat)
        if (phase := (view["phase"], view.get("age"), view.get("role"))) not in phases:
            phases.add(phase)
            assert layout_faults(page) == [], phase
            assert len(phases) % 4 != 2 or serious_faults(page) == [], phase
        action, before = player.act(table.state), len(table.record().events)
        outcome = play(page, action, by)
        assert table.record().events[before] == ("decision", table.seat, table.game.action_name(action))
    return {name.split()[0] for name in own_moves(table)}


WHOLE_GAMES = {
    "stone_age": (2, {}, {"place", "resolve", "build", "collect", "pay", "pick"}),
    "rise_of_tribes": (2, {}, {"choose", "grow", "move", "gather", "lead", "complete"}),
    "cro_magnon": (3, {"version": 0, "top": 80, "lineup": 4}, {"toifair", "mime", "point", "radius", "say", "guess"}),
    "cro_magnon v1": (3, {"version": 1, "top": 80, "lineup": 4}, {"toifair", "mime", "point", "radius", "guess"}),
}
IN_CI = {"stone_age": "mouse", "rise_of_tribes": "keyboard", "cro_magnon": "touch", "cro_magnon v1": "mouse"}


@pytest.mark.parametrize(
    ("name", "by"),
    [
        pytest.param(name, by, marks=[pytest.mark.slow] * (IN_CI.get(name) != by))
        for name in WHOLE_GAMES
        for by in ("mouse", "touch", "keyboard")
    ],
)
def test_a_game_is_played_to_its_end_and_replayed(browser, name, by):
    """By touch at the size of a phone, and otherwise at that of a desktop."""
    players, options, verbs = WHOLE_GAMES[name]
    table = new_table(paleogym.load(name.split()[0], players, **options))
    with visiting(browser, Lobby(table), size=PHONE if by == "touch" else DESKTOP) as page:
        set_pace(page, "untimed" if table.snapshot()["real_time"] else "fast")
        assert play_to_the_end(page, table, by) >= verbs
        scores = page.locator("#sheet td:last-child").all_inner_texts()
        assert (table.state.terminated, sorted(map(int, scores))) == (True, sorted(table.state.scores()))
        assert (layout_faults(page), serious_faults(page)) == ([], [])
        log = page.text_content("#log")
        page.goto(f"{page.address}replay#key={table.key}")
        expect(page.locator("#step")).to_contain_text("Step 0 of")
        page.click("#next")
        expect(page.locator("#step")).to_contain_text("Step 1 of")
        page.keyboard.press("End")
        expect(page.locator("#sheet td:last-child")).to_have_text(scores)
        assert (page.text_content("#log"), page.complaints) == (log, [])


def test_the_lobby_starts_a_game_for_two_people_and_resumes_it(browser):
    lobby = Lobby(adviser="heuristic")
    with visiting(browser, lobby, "lobby", PHONE) as page:
        page.get_by_label("Rise of Tribes").check()
        page.select_option("#players", "2")
        page.get_by_label("Seat 2").first.select_option("a person")
        page.get_by_label("Name in seat 2").fill(HOSTILE[:20])
        assert (layout_faults(page), serious_faults(page)) == ([], [])
        page.click("#start")
        expect(page.locator("#prompt")).to_contain_text("Player 1: Choose the hex")
        play(page, lobby.sitting().table.game.action_id("choose hex 4"), "touch")
        expect(page.locator("#prompt")).to_contain_text(f"{HOSTILE[:20]}: Choose the hex")
        record = lobby.sitting().table.record()
        lobby._sittings = ()  # as after a restart
        page.click("#show-more")
        page.click("text=Lobby")
        page.locator("#kept li").first.get_by_text("Resume").click()
        expect(page.locator("#log")).to_contain_text("Player 1 settled. +2 members on hex 4")
        assert (lobby.sitting().table.record(), page.locator("[data-tile='hex 4'] .last").count()) == (record, 1)
        page.goto(f"{page.address}lobby")
        expect(page.locator("#kept li").first).to_contain_text("Player 1, <script>")
        assert (layout_faults(page), serious_faults(page)) == ([], [])
        page.once("dialog", lambda dialog: dialog.accept())
        with page.expect_response("**/api/delete"):
            page.locator("#kept li").first.get_by_text("Delete").click()
        expect(page.locator("#kept")).not_to_contain_text("Player 1, <script>")
        assert page.complaints == []


def test_a_game_without_panels_is_played_by_its_drawing_and_by_buttons(browser, monkeypatch):
    svg = '<svg viewBox="0 0 9 9"><g data-actions="0"><rect width="4" height="4"/></g></svg>'
    monkeypatch.setattr(SealedBids, "draw", lambda rules, view, seat: svg)
    table = new_table(paleogym.load("sealed_bids", 2), opponent="random", adviser="random")
    with visiting(browser, Lobby(table)) as page:
        settle(page)
        assert page.locator("#buttons [data-action='0']").count() == 0
        play(page, 0)
        play(page, 1, "keyboard")
        assert (own_moves(table), page.complaints) == (list(map(table.game.action_name, (0, 1))), [])


def test_a_game_with_panels_and_no_board_is_played_by_its_cards(browser, monkeypatch):
    game = paleogym.load("stone_age", 2)
    monkeypatch.setattr(game.internal.rules.commentary, "board", lambda commentary, view, narrow: None)
    table = new_table(game)
    with visiting(browser, Lobby(table), size=PHONE) as page:
        expect(page.locator(".card[data-tile=forest]")).to_contain_text("Forest")
        play(page, game.action_id("place 2 forest"), "touch")
        assert (own_moves(table), layout_faults(page), page.complaints) == (["place 2 forest"], [], [])


def test_the_lobby_shows_progress_while_it_compiles(browser, monkeypatch):
    monkeypatch.setattr("paleogym.app.browser.routes.kernels_begun", count().__next__)
    with visiting(browser, Lobby(), "lobby") as page:
        held = []
        page.route("**/api/lobby", lambda route: held.append(route))
        page.reload(wait_until="commit")
        expect(page.get_by_role("progressbar", name="Loading the games")).to_be_visible()
        expect(page.locator("#notice")).to_contain_text(re.compile(r"Compiling for this computer: [1-9]\d* parts"))
        held[0].continue_()
        expect(page.locator("#start")).to_be_visible()
        assert not page.is_visible("#notice")
