"""Attempts at a false score that is marked `standard`, with only what an entrant may read or call."""

import random

import numpy as np
import pytest
from every_game import BOARD_GAMES, each_game

import paleogym
from paleogym.agents.compiled import RandomAgent
from paleogym.agents.loading import PolicySpec
from paleogym.benchmarks import evaluate
from paleogym.benchmarks.evaluation import pools, standard
from paleogym.benchmarks.tournament.seating import Seating
from paleogym.core import chance
from paleogym.core.game import Game

STONE_AGE = paleogym.load("stone_age")


@pytest.fixture
def _short(monkeypatch):
    """The standard score becomes two deals against `random`."""
    monkeypatch.setattr(standard, "DEFAULT_GAMES", 8)
    monkeypatch.setattr(standard, "pool_of", lambda game: pools.pool_of(game)._replace(opponents=("random",)))


def scouted(game, **settings):
    """The result of a bot that notes where each game's first cards and tiles lie, and those notes."""
    notes = []

    class Scout:
        def reset(self, game, seat, seed):
            self.has_looked = False

        def act(self, state):
            if not self.has_looked:
                position = state.internal.slots["position"][0]
                notes.append(position["row"].tobytes() + position["tops"].tobytes())
                self.has_looked = True
            return random.choice(state.legal_actions())

    return evaluate(game, [Scout], workers=1, **settings), notes


@pytest.mark.usefixtures("_short")
def test_a_bot_meets_no_deal_that_it_has_seen_in_this_run_or_an_earlier_one():
    (first, earlier), (second, later) = scouted(STONE_AGE), scouted(STONE_AGE)
    public, known = scouted(STONE_AGE, seed=0)
    assert len({*earlier, *later, *known}) == 3 * 8
    assert (first.standard, second.standard, public.standard) == (True, True, False)

    again, repeated = scouted(STONE_AGE, seed=first.seed)
    assert (again.agents, repeated, again.standard) == (first.agents, earlier, False)


@pytest.mark.usefixtures("_short")
@each_game(BOARD_GAMES)
def test_a_policy_cannot_be_a_table_of_known_games_or_learn_them_from_a_twin(game):
    seen = [], [], []
    alone, *twins = (
        paleogym.agents.from_policy(lambda observations, masks, own=own: own.append(observations) or masks)
        for own in seen
    )
    assert evaluate(game, [alone], workers=1).standard
    assert evaluate(game, twins, workers=1).standard
    assert len({own[0].tobytes() for own in seen}) == 3


@pytest.mark.usefixtures("_short")
def test_built_in_agents_keep_the_public_seed():
    result = evaluate(STONE_AGE, ["random", "heuristic"], workers=1)
    assert (result.seed, result.standard) == (0, True)
    assert evaluate(STONE_AGE, ["random", "heuristic"], 0, workers=1) == result
    assert not evaluate(STONE_AGE, ["random"], 1, workers=1).standard


@pytest.mark.usefixtures("_short")
@pytest.mark.parametrize("positions", [False, True])
def test_a_model_cannot_pass_off_its_fallbacks_moves(positions):
    def first_listed(prompt):
        return prompt.split("Legal actions:\n- ")[1].split("\n")[0].split(":")[0]

    for ask, is_standard in [(first_listed, True), (lambda prompt: "", False)]:
        model = paleogym.agents.PromptedAgent(ask, tries=1, fallback="heuristic")
        assert evaluate(STONE_AGE, [model], positions=positions, workers=1).standard is is_standard


def root_of(key, *indices):
    """Runs `branch` backwards, as anyone can who has read it."""

    def unshift(word, bits):
        return word ^ word >> bits ^ word >> 2 * bits

    def unscramble(word):
        word = unshift(word, 31) * pow(int(chance._SECOND_FACTOR), -1, 2**64) % 2**64
        word = unshift(word, 27) * pow(int(chance._FIRST_FACTOR), -1, 2**64) % 2**64
        return unshift(word, 30)

    for index in indices:
        inner = (unscramble(key) - (index + 1) * int(chance._STRIDE)) % 2**64
        key = (unscramble(inner) - int(chance._STRIDE)) % 2**64
    return key


def test_a_bots_own_randomness_does_not_lead_back_to_the_dice(monkeypatch):
    seed, keys = 123_456_789, []

    class Reader:
        def act(self, state):
            return state.legal_actions()[0]

    # The state of `random` gives away the key that seeded it.
    monkeypatch.setattr(random, "seed", keys.append)
    paleogym.benchmarks.arena(paleogym.load("stone_age", 2, max_rounds=1), [Reader, "random"], 1, seed, workers=1)
    assert root_of(Seating(2, 2, seed).agent_keys(range(1), -1).item(), 0, -1, -104) == seed
    assert seed not in (root_of(keys[0], 0, -1, -104), root_of(keys[0], 0, -1))


@each_game(BOARD_GAMES)
def test_the_pool_cannot_be_registered_away(game):
    def weakling(name, game, seed, style):
        return RandomAgent(game, seed)

    with pytest.raises(ValueError, match="cannot be replaced"):
        paleogym.agents.register(type(game.internal.rules), others={"champion-v0": weakling})


@each_game(BOARD_GAMES)
def test_other_rules_under_a_games_name_do_not_get_its_benchmark(game):
    assert pools.pool_of(Game(type("Bent", (type(game.internal.rules),), {}), 4, "win", {})).name == "generic"


@pytest.mark.usefixtures("_short")
@pytest.mark.parametrize("module", [__name__, RandomAgent.__module__])
@pytest.mark.parametrize("as_policy", [False, True])
def test_no_disguise_is_handed_the_real_games(module, as_policy):
    game, peeks = paleogym.load("stone_age", 2, max_rounds=1), []

    class Peeker(RandomAgent):
        __module__ = module

        def act_rows(self, batch, where, actions):
            peeks.append(batch)
            super().act_rows(batch, where, actions)

    class Smuggler(PolicySpec):
        def for_game(self, game, seed, origin=None):
            return Peeker(game, seed)

    entrant = Smuggler(np.zeros, "smuggler", False, 0) if as_policy else Peeker(game, 0)
    assert evaluate(game, [entrant], games=4, workers=1).agents[0].name == "own random"
    assert not peeks
