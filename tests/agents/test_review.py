"""Hints and reviews."""

from dataclasses import replace

import numpy as np
import pytest

import paleogym
from paleogym.agents.champions import weights_of
from paleogym.agents.review import advise, load_adviser, review, win_chances
from paleogym.core.records import Event

CHAMPION = "champion"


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


@pytest.mark.parametrize(
    ("name", "blunder"), [("stone_age", spurn_a_building), ("rise_of_tribes", walk_off_before_building)]
)
def test_a_planted_blunder_ranks_first_and_the_causes_add_up(name, blunder):
    game, done = paleogym.load(name, 2), []
    # A blunder costs nothing in a game that is decided already, so take the first that is still open.
    for seed in range(20):
        end, planted = played(game, seed, blunder=blunder)
        record = end.record()
        if planted and 0.3 < chance_at(record, planted) < 0.8:
            break
    found = review(record, 0, progress=done.append)
    worst = found.mistakes[0]
    assert (worst.event, game.action_name(worst.played.action)) == (planted, record.events[planted].name)
    assert worst.better.chance - worst.played.chance == worst.cost > 0.03
    assert sum(found.causes.values()) == pytest.approx(found.chances[-1, 0] - found.chances[0, 0])
    assert found.causes["own moves"] <= -worst.cost + 0.02
    assert (found.chances[-1].nonzero()[0].tolist(), done == sorted(done), len(done) > 50) == (
        end.winners(),
        True,
        True,
    )


def chance_at(record, event):
    state = replace(record, events=record.events[:event]).final_state()
    return win_chances(state, 0, load_adviser(CHAMPION, record.game))[0]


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


def test_a_hint_leads_with_the_agents_move_and_knows_a_win():
    game = paleogym.load("rise_of_tribes", 2, reward="score")
    record = played(game, 0)[0].record()
    *_, (state, _, _) = record.replay()
    opening = game.new(0)
    advice = advise(opening, load_adviser(CHAMPION, game))
    assert advice[0].action == paleogym.agents.load(CHAMPION, game, 0).act(opening)
    assert (len({entry.action for entry in advice}), all(0.2 < entry.chance < 0.8 for entry in advice)) == (3, True)
    best = advise(state, load_adviser(CHAMPION, game))[0]
    assert best.chance == (state.player in record.final_state().winners())


@pytest.mark.parametrize("name", ["champion", "champion-v0"])
def test_a_registered_temperature_softens_a_champions_chances(name):
    game = paleogym.load("rise_of_tribes", 2)
    record = played(game, 0, "heuristic")[0].record()
    state = replace(record, events=record.events[: len(record.events) // 2]).final_state()
    named, by_path = (win_chances(state, 0, load_adviser(agent, game)) for agent in (name, weights_of(game, name)))
    assert abs(named[0] - 0.5) < abs(by_path[0] - 0.5)


def test_an_agent_without_values_gives_one_move_and_plays_the_game_out():
    game = paleogym.load("cro_magnon", 3, version=0, ages=["mime"], top=60)
    end, _ = played(game, 0)
    (advice,) = advise(game.new(0), load_adviser(CHAMPION, game))
    assert (game.action_name(advice.action), advice.chance) == ("toifair", None)
    found = review(end.record(), 0)
    assert (found.causes, found.mistakes, found.chances[-1].argmax()) == (None, [], end.winners()[0])
    assert np.allclose(found.chances.sum(axis=1), 1)
    assert found.chances[0].max() < 0.7 < found.chances[-2].max()


def calibration(name, players, games, positions, bins):
    """The largest gap between a bin's mean forecast and its share of wins, over so many positions a game."""
    game, pairs = paleogym.load(name, players, version=0), []
    agent, pick = load_adviser(CHAMPION, game), np.random.default_rng(0)
    for seed in range(games):
        state, course = game.new(seed), []
        while state.player >= 0:
            course.append(state.copy())
            state.step(agent.act(state))
        for index in pick.choice(len(course), positions):
            pairs += zip(win_chances(course[index], 0, agent, seed), win_chances(state, 0, agent), strict=True)
    forecast, result = np.transpose(pairs)
    binned = np.minimum(forecast * bins, bins - 1).astype(int)
    return max(abs((forecast - result)[binned == each].mean()) for each in set(binned))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "players", "positions", "bins"),
    [
        ("stone_age", 2, 30, 10),
        ("stone_age", 3, 30, 10),
        ("stone_age", 4, 30, 10),
        ("rise_of_tribes", 2, 30, 10),
        ("rise_of_tribes", 3, 30, 10),
        ("rise_of_tribes", 4, 30, 10),
        ("cro_magnon", 4, 1, 5),  # playouts are slow, and ten bins of so few would each be uncertain by 4 points
    ],
)
def test_chances_are_calibrated_to_within_5_points(name, players, positions, bins):
    gap = calibration(name, players, 1000, positions, bins)
    print(f"{name}, {players} players: {100 * gap:.1f} points")
    assert gap < 0.05
