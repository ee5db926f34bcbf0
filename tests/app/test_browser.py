"""The pages in headless Chromium, used by mouse, touch and keyboard."""

import json
import threading
from dataclasses import replace

import pytest
from browsing import (
    DESKTOP,
    PHONE,
    aim,
    chromium,
    drag,
    layout_faults,
    play,
    serious_faults,
    set_pace,
    settle,
    visiting,
)
from every_game import SealedBids
from PIL import Image
from playwright.sync_api import expect

import paleogym
from paleogym.agents.hints import Advice
from paleogym.app.browser.lobby import Lobby
from paleogym.app.browser.replay import Replay
from paleogym.app.browser.seats import Person
from paleogym.app.browser.table import Table
from paleogym.testing.play import finish

pytestmark = pytest.mark.xdist_group("browser")
expect.set_options(timeout=60_000)

HOSTILE = "<script>alert(1)</script>"


class Silent:
    def act(self, state):
        return "wait"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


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
        picture = page.inner_html(".canvas .picture")
        set_pace(page, "slow")
        page.click("text=Pass this card")
        expect(page.locator("#news")).to_have_text(f"You passed on “{view['card']['word']}”.")
        assert page.inner_html(".canvas .picture") == picture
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


def test_a_review_leads_to_the_costliest_move_and_play_goes_on_from_there(browser, tmp_path, monkeypatch):
    monkeypatch.setattr("paleogym.agents.review.WORK", 4.0)
    game, path = paleogym.load("rise_of_tribes", 2), tmp_path / "games.jsonl"
    state, players = game.new(0, record=True), [paleogym.agents.load(name, game, 0) for name in ("random", "champion")]
    while state.player >= 0:
        state.step(players[state.player].act(state))
    paleogym.write_records(path, replace(state.record(), agents=("You", "champion")))
    lobby = Lobby(replay=Replay(path))
    with visiting(browser, lobby, "replay", PHONE) as page:
        page.click("#show-review")
        page.locator("#analysis li button").first.click(timeout=120_000)  # the review may have to compile
        expect(page.locator("#verdict")).to_contain_text("% to win (")
        assert (page.locator("#analysis polyline").count(), layout_faults(page), serious_faults(page)) == (2, [], [])
        better = page.inner_text("#verdict").split("Better: ")[1].partition("% to win")[0].rpartition(". ")[0]
        page.click("#branch")
        page.wait_for_url("**/play#table=*")
        table = lobby.sitting().ready()
        events = table.record().events
        assert events == state.record().events[: len(events)]
        expect(page.locator("#advice .hinted")).to_contain_text(better)
        assert (layout_faults(page), serious_faults(page), page.complaints) == ([], [], [])


def test_a_replay_scrubs_changes_game_and_seat_names_a_bad_line_and_gives_a_gif(browser, tmp_path):
    game, path = paleogym.load("stone_age", 2, max_rounds=1), tmp_path / "games.jsonl"
    ends = [finish(game.new(seed, record=True), seed) for seed in range(2)]
    lines = [json.dumps(replace(end.record(), agents=(HOSTILE, "other")).to_dict()) for end in ends]
    path.write_text("\n".join([*lines, lines[0][:99]]))
    with visiting(browser, Lobby(replay=Replay(path)), "replay") as page:
        expect(page.locator("#notice")).to_contain_text("games.jsonl, line 3: cut off")
        page.fill("#game", "2")
        page.press("#game", "Enter")
        steps = sum(event.kind == "decision" for event in ends[1].record().events)
        page.wait_for_url("**/#game=2&seat=0&step=0")
        page.select_option("#seat", "1")
        page.wait_for_url("**/#game=2&seat=1&step=0")
        page.fill("#scrub", str(steps))
        page.wait_for_url(f"**step={steps}")
        page.press("#seat", "ArrowLeft")
        page.wait_for_url(f"**seat=1&step={steps - 1}")
        page.reload()
        expect(page.locator("#step")).to_contain_text(f"Step {steps - 1} of {steps}")
        page.click("#run")
        expect(page.locator("#sheet")).to_contain_text("cut short")
        assert all(HOSTILE in page.text_content(part) for part in ("#sheet", "#log", "#seat"))
        with page.expect_download(timeout=120_000) as download:
            page.click("#gif")
        with Image.open(download.value.path()) as gif:
            assert gif.n_frames == steps + 1
        assert (page.locator("body script").count(), page.complaints) == (0, [])
