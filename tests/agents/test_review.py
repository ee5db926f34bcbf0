"""Hints and reviews."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import paleogym
from paleogym.agents import rate_moves
from paleogym.agents.hints import advise, load_adviser
from paleogym.agents.review import review
from paleogym.core.records import Event

CHAMPION = "champion"


@pytest.fixture(autouse=True)
def less_work(monkeypatch):
    monkeypatch.setattr("paleogym.agents.hints.WORK", 0.6)
    monkeypatch.setattr("paleogym.agents.review.WORK", 2.0)


def played(game, seed, agent=CHAMPION, blunder=lambda state, best: None):
    """A game, and the event at which `blunder` first gave seat 0 another move."""
    state, player, planted = game.new(seed, record=True), paleogym.agents.load(agent, game, seed), None
    while state.player >= 0:
        action = player.act(state)
        if planted is None and state.player == 0 and (worse := blunder(state, game.action_name(action))):
            action, planted = worse, len(state.record().events)
        state.step(action)
    return state, planted


def spurn_a_building(state, best):
    return "decline" if best == "build" and not state.view(0)["pending"]["paid"] else None


def walk_off_before_building(state, best):
    return "end turn" if best.startswith(("complete", "build on")) and state.scores()[0] >= 8 else None


@cache
def planted_blunder(name, blunder):
    """A game's end, and the blunder's event. The game is still open there, and the blunder costs a tenth of a win."""
    game = paleogym.load(name, 2)
    champion = load_adviser(CHAMPION, game)
    for seed in range(60):
        end, planted = played(game, seed, blunder=blunder)
        if planted and abs(champion.policy(state := position_at(end, planted))[1][0]) < 0.5:
            rates = {game.action_name(move.action): move.win_rate for move in rate_moves(state, 1000)}
            if max(rates.values()) - rates[end.record().events[planted].name] > 0.1:
                return end, planted
    raise AssertionError("no game had room for the blunder")


def own_gains(worse):
    """The parts of the mover's score that the page names in favour of the better move."""
    named = [reason for reason in worse.reasons if reason.helps][:2]
    return [reason.part for reason in named if not reason.rivals and reason.low > 0]


def position_at(end, event):
    record = end.record()
    return replace(record, events=record.events[:event]).final_state()


@pytest.mark.parametrize(
    ("name", "blunder"), [("stone_age", spurn_a_building), ("rise_of_tribes", walk_off_before_building)]
)
def test_a_planted_blunder_ranks_first_and_the_causes_add_up(name, blunder, monkeypatch):
    monkeypatch.setattr("paleogym.agents.review.WORK", 6.0)
    end, planted = planted_blunder(name, blunder)
    game = end.game
    record = end.record()
    done = []
    found = review(record, 0, progress=done.append)
    worst = found.mistakes[0]
    assert (worst.event, game.action_name(worst.played.action)) == (planted, record.events[planted].name)
    assert worst.better.chance - worst.played.chance == pytest.approx(worst.cost, abs=0.01)
    assert 0 < worst.low < worst.cost < worst.high
    if name == "rise_of_tribes":  # Stone Age's scores vary too much for so few playouts
        assert own_gains(worst.played) == ["goals"]
    assert sum(found.causes.values()) == pytest.approx(found.chances[-1, 0] - found.chances[0, 0])
    assert found.causes["own moves"] <= -worst.cost
    assert (found.low <= found.chances).all()
    assert (found.chances <= found.high).all()
    assert found.chances[-1].nonzero()[0].tolist() == end.winners()
    assert (done == sorted(done), len(set(done)) > 20, done[-1]) == (True, True, 1)


def test_spurning_a_building_is_said_to_cost_points_from_buildings(monkeypatch):
    monkeypatch.setattr("paleogym.agents.hints.WORK", 3.0)
    state = position_at(*planted_blunder("stone_age", spurn_a_building))
    best, worse = advise(state, load_adviser(CHAMPION, state.game))
    assert (state.game.action_name(worse.action), best.reasons) == ("decline", ())
    assert "buildings" in own_gains(worse)


def test_the_hint_and_the_review_prefer_the_field_to_the_tool_maker_in_the_opening(monkeypatch):
    """2,000 plain playouts give them 62% and 38%. The champion's network alone has them the other way round."""
    monkeypatch.setattr("paleogym.agents.hints.WORK", 1.5)
    monkeypatch.setattr("paleogym.agents.review.WORK", 8.0)
    game = paleogym.load("stone_age", 2)
    state = game.new(0, record=True)
    first = advise(state, load_adviser(CHAMPION, game))[0]
    assert (game.action_name(first.action), first.low < 0.62 < first.high) == ("place field", True)
    state.step("place toolmaker")
    (mistake,) = review(state.record(), 0).mistakes
    assert (mistake.better.action, mistake.played.low < 0.38 < mistake.played.high) == (first.action, True)


def test_a_review_ignores_a_card_that_the_seat_never_saw():
    game = paleogym.load("stone_age", 2)
    state = game.from_dict(game.new(0).to_dict() | {"row": [32, 1, 2, 3], "manual_chance": True}).copy(record=True)
    for step in ["place 4 forest", "place 5 hunt", "place card 1", "resolve forest", *["roll 4"] * 4, "pay wood"]:
        state.step_chance(step) if state.is_chance else state.step(step)
    rest = [
        Event("forced", 1, "resolve hunt"),
        *[Event("chance", None, "roll 1")] * 5,
        Event("chance", None, "card 20"),
        Event("decision", 1, "place field"),
    ]
    records = [
        replace(state.record(), events=(*state.record().events, Event("chance", None, card), *rest))
        for card in ("card 28", "card 14")
    ]
    blind, seeing = ([review(record, seat).chances for record in records] for seat in (1, 0))
    assert (np.array_equal(*blind), np.array_equal(*seeing)) == (True, False)


def test_a_hint_knows_a_win_whatever_the_reward():
    game = paleogym.load("rise_of_tribes", 2, reward="score")
    record = played(game, 0)[0].record()
    *_, (state, _, _) = record.replay()
    done = []
    best = advise(state, load_adviser(CHAMPION, game), progress=done.append)[0]
    assert best.chance == (state.player in record.final_state().winners())
    assert (done == sorted(done), done[0], done[-1]) == (True, 0, 1)


def test_a_hint_shows_no_chance_for_a_move_that_it_has_no_time_to_rate():
    game = paleogym.load("stone_age", 2)
    slow, quick = (advise(game.new(0), load_adviser(agent, game)) for agent in (CHAMPION, "heuristic"))
    assert [advice.chance is None for advice in slow] == [False, False, True]
    assert len({advice.action for advice in slow}) == 3
    assert [advice.chance is None for advice in quick] == [False] * 3


def test_where_talk_gives_secrets_away_no_move_is_rated_but_the_game_is_charted():
    game = paleogym.load("cro_magnon", 3, version=0, ages=["mime"], top=60)
    end, _ = played(game, 0)
    (advice,) = advise(game.new(0), load_adviser(CHAMPION, game))
    assert (game.action_name(advice.action), advice.chance) == ("toifair", None)
    found = review(end.record(), 0)
    assert (found.causes, found.mistakes, found.chances[-1].argmax()) == (None, None, end.winners()[0])
    assert np.allclose(found.chances.sum(axis=1), 1)
    assert found.chances[0].max() < 0.7 < found.chances[-2].max()
