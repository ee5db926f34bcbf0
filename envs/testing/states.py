"""Checks of single games."""

import copy
import json
import pickle

import numpy as np

from paleogym.core import engine
from paleogym.core.contract import Config
from paleogym.core.game import Game
from paleogym.testing.play import finish, knowledge, masked_action, nodes, not_actions, refusal, samples, variant


def check_turns(game: Game) -> None:
    """Games have decisions in them, and the kernels name only seats and actions that exist."""
    if all(game.new(seed).internal.over for seed in range(100)):
        config, own = (
            game.internal.configs[0],
            [name for name in game.internal.rules.config.fields if name not in Config.fields],
        )
        unset = [name for name in own if not np.frombuffer(config[name].tobytes(), np.uint8).any()]
        hint = f"does configure set config.{', config.'.join(unset)}? It is 0" if unset else "see status and legal"
        raise AssertionError(f"every game is over before its first decision: {hint}")
    for state in nodes(game.new(0, auto_forced=False), 0):
        seats = engine.acting_seats(state.internal.slots, game.internal.configs)
        assert seats >> game.num_players == 0, f"the acting kernel returned {seats:#b}, with a seat that is not playing"
        allowed = np.flatnonzero(np.unpackbits(state.internal.legal.view(np.uint8), bitorder="little"))
        unknown = allowed[allowed >= len(game.internal.rules.action_names)].tolist()
        assert not unknown, f"the legal kernel added the actions {unknown}, which are not in action_names"


def check_names(game: Game) -> None:
    """Actions and observation entries have distinct names."""
    for action in range(game.num_actions):
        assert game.action_id(name := game.action_name(action)) == action, f"two actions are named {name!r}"
    assert len(set(game.observation_names)) == len(game.new(0).observation(0)), (
        "two entries of the observation have the same name"
    )


def check_observations(game: Game) -> None:
    """Each step is a real decision, and every seat's observation lies within its declared range."""
    low, high = game.internal.encoded_range
    for state in samples(game, 100):
        assert len(state.legal_actions()) > 1 or state.terminated or state.truncated, (
            "the game stopped where there is no choice to make"
        )
        assert game.internal.wait not in state.legal_actions() or "wait" in game.internal.rules.action_names, (
            "the legal kernel added the engine's own action, wait"
        )
        for seat in range(game.num_players):
            encoded = game.encode(state.observation(seat))
            outside = np.flatnonzero((encoded < low) | (encoded > high))
            assert not len(outside), f"encoded entries {outside.tolist()} are outside their range"
            assert np.array_equal(encoded, state.internal.encoded(seat)), (
                "the encode kernel gives two results for one observation"
            )


def check_illegal_actions(game: Game) -> None:
    """A masked, negative, huge, fractional or missing action is refused by name, and changes nothing."""
    for state in samples(game, 5, games=1):
        before, legal = state.to_dict(), state.legal_actions()
        for action in not_actions(game):
            assert repr(action) in refusal(state.step, action), f"the refusal of {action!r} does not name it"
        if (masked := masked_action(game, legal)) is not None:
            message = refusal(state.step, masked)
            assert all(game.action_name(action) in message for action in (masked, *legal)), (
                f"this refusal does not name the action and the legal ones: {message}"
            )
        refusal(state.step_chance, "no such outcome")
        assert state.to_dict() == before, "a refused action changed the position"


def check_copies(game: Game) -> None:
    """A copy made mid-game plays on identically and independently."""
    for state in samples(game, 2, games=1):
        before = state.to_dict()
        twins = [state.copy(), copy.copy(state), copy.deepcopy(state), pickle.loads(pickle.dumps(state))]
        endings = [finish(twin, 1).to_dict() for twin in twins]
        assert state.to_dict() == before, "playing on in a copy changed the original"
        assert endings == [finish(state, 1).to_dict()] * len(twins), (
            "a copy or a pickle ended differently: from_dict must restore all that the position holds"
        )


def check_storage(game: Game) -> None:
    """Any position, chance nodes and forced moves included, passes through JSON unchanged."""
    for state in samples(game, 120, manual_chance=True, auto_forced=False):
        loaded = game.from_dict(json.loads(json.dumps(state.to_dict())))
        assert loaded.to_dict() == state.to_dict(), "from_dict does not restore what to_dict stored"
        assert loaded.key() == state.key(), "the record holds something that the dictionary lacks"
        for each in (state, loaded):
            sums = [sum(each.score_parts(seat).values()) for seat in range(game.num_players)]
            assert sums == state.scores(), "score_parts does not add up to the score"
        assert (loaded.player, loaded.legal_actions()) == (state.player, state.legal_actions()), (
            "a stored position comes back with another player or other legal actions"
        )


def check_manual_chance(game: Game) -> None:
    """Probabilities add up to 1, and outcomes that share a name lead to the same position."""
    for state in samples(variant(game, short=True), 60, manual_chance=True):
        if not state.is_chance:
            assert state.chance_outcomes() == [], "there are chance outcomes where chance is not next"
            continue
        refusal(state.step, 0)
        assert np.isclose(sum(probability for _, probability in state.chance_outcomes()), 1), (
            "the probabilities of the outcomes do not add up to 1"
        )
        reached: dict[str, bytes] = {}
        for outcome, name in enumerate(state.internal.outcome_names()):
            twin = state.copy()
            twin.internal.apply_outcome(outcome)
            assert reached.setdefault(name, twin.key()) == twin.key(), f"two different outcomes are named {name!r}"


def check_records(game: Game) -> None:
    """Recording changes nothing, and a record replays without the generator to the same rewards."""
    game = variant(game, "score")
    keys = [state.key() for state in nodes(game.new(5), 5)]
    state = finish(game.new(5, record=True), 5)
    record = state.record()
    assert state.key() == record.final_state().key() == keys[-1], (
        "a recorded game, or its replay, ends differently from one that is not recorded"
    )
    steps = list(record.replay())
    assert [before.key() for before, _, _ in steps] == keys[:-1], (
        "a replay passes through other positions than the game did"
    )
    assert np.allclose(np.sum([rewards for _, _, rewards in steps], axis=0), state.scores()), (
        "the score rewards do not add up to the final scores: see the score and tally kernels"
    )
    for seen, happened in zip(state.history(0), record.events, strict=True):
        unmarked = happened._replace(kind="decision") if happened.kind == "forced" else happened
        allowed = [happened] if happened.seat == 0 else [happened, unmarked, unmarked._replace(name=None)]
        assert seen in allowed, f"seat 0's history has {seen} for {happened}"


def check_resampling(game: Game) -> None:
    """Resampling keeps all that the seat sees, redraws the dice, and does not depend on the true secrets."""
    for index, state in enumerate(samples(variant(game, "score"), 15)):
        if state.terminated or state.truncated:
            continue
        for seat in range(game.num_players):
            before, redrawn = state.to_dict(), state.resample(seat, index)
            assert state.to_dict() == before, "resampling changed the original state"
            assert knowledge(redrawn, seat) == knowledge(state, seat), (
                f"seat {seat} can see a secret, or resample changes what it sees"
            )
            assert redrawn.to_dict()["dice"] != before["dice"], "resampling kept the dice to come"
            assert game.from_dict(redrawn.to_dict() | {"auto_forced": False}).key() == redrawn.key(), (
                "the resample kernel made a position that to_dict and from_dict do not restore"
            )
            again = redrawn.resample(seat, 1).to_dict()
            assert again == state.resample(seat, 1).to_dict(), (
                "what the resample kernel draws depends on the true secrets"
            )
