"""Hints and reviews as the page gets them: their words, and the work behind them."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from browsing import answer, outcome, serving

import paleogym
from paleogym.agents.hints import Advice
from paleogym.agents.playouts.prospects import Prospect, happenings, prospects
from paleogym.agents.playouts.reasons import Reason, reasons
from paleogym.agents.review import Mistake, Review
from paleogym.app.browser.jobs import Job
from paleogym.app.browser.lobby import Lobby
from paleogym.app.browser.replay import Replay
from paleogym.app.browser.reviewing import Reviews
from paleogym.app.browser.seats import Person
from paleogym.app.browser.table import Table
from paleogym.app.browser.wording import reason_words, why_words

GAME = paleogym.load("stone_age", 2)


def reason(part, points, rivals=False):
    return Reason(part, rivals, part == "starvation", points, points - 0.1, points + 0.1)


@pytest.mark.parametrize(
    ("found", "words"),
    [
        ([], ""),
        ([reason("buildings", 9.4)], "you score about 9 more points from buildings over the game"),
        ([reason("starvation", 10)], "you lose about 10 fewer points to starvation over the game"),
        ([reason("starvation", -1.02, True)], "the rival loses about 1 more point to starvation over the game"),
        ([reason("score", 0.44)], "you score about 0.4 more points over the game"),
        ([reason("buildings", -9), reason("trades", 3, True)], ""),
        ([reason("buildings", 9), reason("trades", -3)], "you score about 9 more points from buildings over the game"),
        (
            [reason("resources", -9), reason("buildings", 8), reason("buildings", -4, True), reason("trades", 2)],
            "you score about 8 more points from buildings, and the rival scores about 4 fewer points from buildings "
            "over the game. In return, you score about 9 fewer points from leftover resources",
        ),
    ],
)
def test_a_reason_has_its_unit_and_direction(found, words):
    rules = GAME.internal.rules
    assert reason_words(found, rules.commentary(0, ["Ann", "Bob"], rules)) == words


FIELD_KEPT = Prospect("Spots", "field", True, 1, 0.04, 0.9)
FIELD_TAKEN = Prospect("Spots", "field", False, 1, 1, 0)
HUT = Prospect("Spots", "hut", False, 2, 0.7, 0.3)


@pytest.mark.parametrize(
    ("found", "likelier", "words"),
    [
        ([], [Prospect("Spots", "forest", False, 1, 0.9, 0.1), HUT._replace(rivals=True)], ""),
        (
            [],
            [HUT],
            "With that, you are more likely to get the hut by the end of the next round "
            "(70% of the time instead of 30%).",
        ),
        (
            [reason("buildings", 9)],
            [FIELD_TAKEN, FIELD_KEPT],
            "With that, you score about 9 more points from buildings over the game. "
            "The rival is less likely to get the field this round (5% of the time instead of 90%).",
        ),
    ],
)
def test_what_a_move_makes_likelier_is_told_if_it_is_worth_having(found, likelier, words):
    rules = GAME.internal.rules
    worse = Advice(0, reasons=tuple(found), prospects=tuple(likelier))
    assert why_words(worse, "that", rules.commentary(0, ["Ann", "Bob"], rules), GAME.new(0).view(0)) == words


def test_a_card_on_offer_and_a_goal_are_named_as_the_board_names_them():
    rules, tribes = GAME.internal.rules, paleogym.load("rise_of_tribes", 2).internal.rules
    cards = rules.statistics().groups["Cards"]
    view = GAME.new(0).view(0) | {"row": [1, 11, 2, 3]}
    deeds = [rules.commentary(0, ["Ann", "Bob"], rules).deed(view, "Cards", cards[card - 1]) for card in (11, 12)]
    goal = tribes.commentary(0, ["Ann", "Bob"], tribes).deed({}, "Goals", "cave_painting")
    assert [*deeds, goal] == ["buy card 2 (pottery symbol)", None, "complete the goal Cave painting"]


def test_taking_the_field_keeps_it_from_the_rival_and_a_move_does_not_differ_from_itself():
    state = GAME.new(0)
    agent = paleogym.agents.load("heuristic:farmer", GAME, 0)
    field, hunt = (
        happenings(agent, state, GAME.action_id(name), np.arange(20, dtype=np.uint64))
        for name in ("place field", "place 5 hunt")
    )
    groups = GAME.internal.rules.statistics().groups
    assert {FIELD_TAKEN, Prospect("Spots", "field", True, 1, 0, 1)} <= set(prospects(groups, field, hunt))
    assert prospects(groups, field, field) == ()


def test_noise_is_seldom_given_as_a_reason_and_a_difference_is():
    random = np.random.default_rng(0)

    def parts(more):
        return {name: random.normal(50, 20, (400, 2)) + [more * (name == "a"), 0] for name in "abcdef"}

    assert sum(bool(reasons(GAME, 0, parts(0), parts(0))) for _ in range(200)) < 30
    found = reasons(GAME, 0, parts(9), parts(0))[0]
    assert (found.part, found.rivals, found.penalty, found.low < 9 < found.high) == ("a", False, False, True)


def test_a_difference_that_no_one_part_shows_is_given_for_the_whole_score():
    noise = np.tile([[20.0, 0], [-20.0, 0]], (200, 1))
    (found,) = reasons(GAME, 0, {"a": 51 + noise, "b": 51 - noise}, dict.fromkeys("ab", np.tile([50, 51], (400, 1))))
    assert (found.part, found.rivals, found.points) == ("score", False, 2)


def test_a_hint_says_what_going_hungry_costs(monkeypatch):
    monkeypatch.setattr("paleogym.agents.hints.WORK", 0.3)
    start = GAME.new(0).to_dict() | {"first": 1, "turn": 1, "manual_chance": True}
    start["players"][0] |= {"food": 4, "wood": 9}
    state = GAME.from_dict(start).copy(record=True)
    for step in ("place 5 hunt", "place 5 forest", *["roll 6"] * 10):
        state.step_chance(step) if state.is_chance else state.step(step)
    table = Table(GAME, [Person(), "heuristic"], "heuristic", 0, saved=state.record())
    table.hint()
    first, second = table.snapshot()["advice"]["moves"]
    assert (GAME.action_name(first["action"]), first["why"], "% to win (" in first["chance"]) == ("pay wood", "", True)
    assert second["why"].startswith("With the first move, you lose about 10 fewer points to starvation")


@pytest.fixture
def replay(tmp_path):
    state = GAME.new(0, record=True)
    for action in ("place 1 hunt", "place field"):
        state.step(action)
    paleogym.write_records(tmp_path / "game.jsonl", replace(state.record(), agents=("You", "random")))
    return Replay(tmp_path / "game.jsonl")


def test_playing_on_from_a_mistake_keeps_the_better_move_in_sight(replay, monkeypatch):
    events = replay.records[0].events
    event = next(index for index, each in enumerate(events) if each.kind == "decision")
    played = Advice(GAME.action_id("place 1 hunt"), 0.3, 0.25, 0.35, (reason("trades", 7),))
    better = Advice(GAME.action_id("place field"), 0.6, 0.55, 0.65)
    chances = np.full((1, 2), 0.5)
    found = Review([event], chances, chances, chances, [Mistake(event, played, better, 0.3, 0.2, 0.4)], None, "judge")
    monkeypatch.setattr("paleogym.app.browser.reviewing.review", lambda *given: found)
    lobby = Lobby(replay=replay, adviser="random")
    with serving(lobby, "replay") as address:
        (mistake,) = outcome(address, "review")["review"]["mistakes"]
        assert mistake["cost"] == "30 fewer wins in 100 (20 to 40)"
        assert "about 7 more points from trades" in mistake["why"]
        answer(address, "branch", {"step": mistake["step"]})
        table = lobby.sitting().ready()
    hints = [table.snapshot()["hint"]]
    table.act("place hut")
    hints.append(table.snapshot()["hint"])
    table.undo()
    assert [*hints, table.snapshot()["hint"]] == [better.action, None, better.action]


def test_a_review_stops_when_its_page_has_gone_and_starts_again_when_it_is_back(replay, monkeypatch):
    stopped = threading.Event()
    finished = threading.Event()

    def review(record, seat, agent, progress):
        try:
            while not finished.wait(0.01):
                progress(0.5)
        finally:
            stopped.set()
        return "the review"

    monkeypatch.setattr("paleogym.app.browser.reviewing.review", review)
    monkeypatch.setattr("paleogym.app.browser.reviewing._LAPSE", 0.05)
    reviews = Reviews()
    try:
        forsaken = reviews.of(replay.reel())
        assert stopped.wait(30)
    finally:
        finished.set()
    assert (forsaken.wait(), forsaken.called_off) == (True, True)
    assert reviews.of(replay.reel()).result() == "the review"


def test_a_job_counts_the_kernels_that_it_compiles(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))

    @paleogym.kernel
    def seven():
        return 7

    job = Job(lambda progress: seven())
    assert (job.result(), job.progress()["compiled"]) == (7, 1)
