"""Checks of single games."""

import copy
import json
import pickle
from typing import Any

import numpy as np

from paleogym.core.game import Game
from paleogym.core.state import State
from paleogym.testing.play import finish, masked_action, nodes, not_actions, refusal, samples, variant


def check_names(game: Game) -> None:
    """Actions and observation entries have distinct names."""
    assert [game.action_id(game.action_name(action)) for action in range(game.num_actions)] == list(
        range(game.num_actions)
    )
    assert len(set(game.observation_names)) == len(game.new(0).observation(0))


def check_observations(game: Game) -> None:
    """Each step is a real decision, and every seat's observation lies within its declared range."""
    low, high = game._encoded_range
    for state in samples(game, 100):
        assert len(state.legal_actions()) > 1 or state.terminated or state.truncated
        assert game._wait not in state.legal_actions() or "wait" in game._rules.action_names
        for seat in range(game.num_players):
            encoded = game.encode(state.observation(seat))
            outside = np.flatnonzero((encoded < low) | (encoded > high))
            assert not len(outside), f"encoded entries {outside.tolist()} are outside their range"
            assert np.array_equal(encoded, state._encoded(seat))


def check_illegal_actions(game: Game) -> None:
    """A masked, negative, huge, fractional or missing action is refused by name, and changes nothing."""
    for state in samples(game, 5, games=1):
        before, legal = state.to_dict(), state.legal_actions()
        for action in not_actions(game):
            assert repr(action) in refusal(state.step, action)
        if (masked := masked_action(game, legal)) is not None:
            message = refusal(state.step, masked)
            assert all(game.action_name(action) in message for action in (masked, *legal))
        refusal(state.step_chance, "no such outcome")
        assert state.to_dict() == before


def check_copies(game: Game) -> None:
    """A copy made mid-game plays on identically and independently."""
    for state in samples(game, 2, games=1):
        before = state.to_dict()
        twins = [state.copy(), copy.copy(state), copy.deepcopy(state), pickle.loads(pickle.dumps(state))]
        endings = [finish(twin, 1).to_dict() for twin in twins]
        assert state.to_dict() == before
        assert endings == [finish(state, 1).to_dict()] * len(twins)


def check_storage(game: Game) -> None:
    """Any position, chance nodes and forced moves included, passes through JSON unchanged."""
    for state in samples(game, 120, manual_chance=True, auto_forced=False):
        loaded = game.from_dict(json.loads(json.dumps(state.to_dict())))
        assert loaded.to_dict() == state.to_dict()
        assert loaded.key() == state.key(), "the record holds something that the dictionary lacks"
        assert (loaded.player, loaded.legal_actions()) == (state.player, state.legal_actions())


def check_manual_chance(game: Game) -> None:
    """Probabilities add up to 1, and outcomes that share a name lead to the same position."""
    for state in samples(variant(game, short=True), 60, manual_chance=True):
        if not state.is_chance:
            assert state.chance_outcomes() == []
            continue
        refusal(state.step, 0)
        assert np.isclose(sum(probability for _, probability in state.chance_outcomes()), 1)
        reached: dict[str, bytes] = {}
        for outcome, name in enumerate(state._outcome_names()):
            twin = state.copy()
            twin._apply_outcome(outcome)
            assert reached.setdefault(name, twin.key()) == twin.key(), f"two different outcomes are named {name!r}"


def check_records(game: Game) -> None:
    """Recording changes nothing, and a record replays without the generator to the same rewards."""
    game = variant(game, "score")
    keys = [state.key() for state in nodes(game.new(5), 5)]
    state = finish(game.new(5, record=True), 5)
    record = state.record()
    assert state.key() == record.final_state().key() == keys[-1]
    steps = list(record.replay())
    assert [before.key() for before, _, _ in steps] == keys[:-1]
    assert np.allclose(np.sum([rewards for _, _, rewards in steps], axis=0), state.scores())
    for seen, happened in zip(state.history(0), record.events, strict=True):
        hidden = seen.name is None and happened.seat != 0
        assert seen.kind != "forced" if hidden else seen == happened


def _knowledge(state: State, seat: int) -> tuple[Any, ...]:
    legal = state._mask(seat).tolist() if seat in state._acting() else None
    return state.observation(seat).tobytes(), state.view(seat), state.describe(seat), legal, state.returns()


def check_resampling(game: Game) -> None:
    """Resampling keeps all that the seat sees, redraws the dice, and does not depend on the true secrets."""
    for index, state in enumerate(samples(variant(game, "score"), 15)):
        if state.terminated or state.truncated:
            continue
        for seat in range(game.num_players):
            before, redrawn = state.to_dict(), state.resample(seat, index)
            assert state.to_dict() == before
            assert _knowledge(redrawn, seat) == _knowledge(state, seat), f"seat {seat} can see a secret"
            assert redrawn.to_dict()["dice"] != before["dice"]
            assert game.from_dict(redrawn.to_dict() | {"auto_forced": False}).key() == redrawn.key()
            again = redrawn.resample(seat, 1).to_dict()
            assert again == state.resample(seat, 1).to_dict(), "what is drawn depends on the true secrets"
