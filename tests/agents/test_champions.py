import pickle
from pathlib import Path

import numpy as np
import pytest
from every_game import BOARD_GAMES, each_game, each_table

import paleogym
from paleogym.agents.champions import weights_of
from paleogym.agents.networks.checkpoints import read_checkpoint
from paleogym.core.chance import Stream
from paleogym.testing.play import samples
from paleogym.training.request_files import read_request

pytestmark = pytest.mark.xdist_group("afterstates")
ROOT = Path(__file__).parents[2]


def against_heuristics(game, name, games):
    return paleogym.benchmarks.arena(game, [name, *["heuristic"] * (game.num_players - 1)], games, workers=1).agents[0]


@each_table(BOARD_GAMES)
@pytest.mark.parametrize("name", ["champion-v1", "champion-v2"])
def test_a_champion_beats_the_heuristic(game, name):
    result = against_heuristics(game, name, 240)
    assert result.low > result.fair_share + 0.08


@pytest.mark.slow
@each_table(BOARD_GAMES)
def test_the_champion_beats_the_first_champion(game):
    seats = ["champion", *["champion-v0"] * (game.num_players - 1)]
    result = paleogym.benchmarks.arena(game, seats, 1800, workers=1).agents[0]
    assert result.low > result.fair_share


@pytest.mark.slow
def test_a_small_search_lifts_a_value_network_above_its_bare_self():
    seats = ["champion-v2:20", *["champion-v2"] * 3]
    assert paleogym.benchmarks.arena(paleogym.load("rise_of_tribes"), seats, 600, workers=1).agents[0].low > 0.25


def test_the_rollouts_of_a_value_network_draw_from_its_policy():
    game = paleogym.load("stone_age", 4)
    agent = paleogym.agents.load("champion-v2", game, 0)
    states = [state for state in samples(game, 40) if state.player >= 0]
    state = min(states, key=lambda state: agent.policy(state).probabilities.max())
    policy = agent.policy(state).probabilities
    assert policy.max() < 0.6
    rollout = agent.guide().rollout
    stream = np.ones(1, np.uint64).view(Stream.dtype)[0]
    drawn = [rollout(agent.params, state.internal.slots[0], game.internal.configs[0], stream) for _ in range(2000)]
    assert np.bincount(drawn, minlength=game.num_actions) / len(drawn) == pytest.approx(policy, abs=0.04)


@each_table(BOARD_GAMES)
def test_champion_v1_was_trained_by_its_settings_file(game):
    path = weights_of(game, "champion-v1")
    plan, training = read_request(path.with_suffix(".toml")), read_checkpoint(path, game).header["training"]
    assert plan["players"] == game.num_players
    assert all(plan.get(name) == training[name] for name in ("method", "steps", "seed", "threads", "start"))
    assert plan["settings"].items() <= training["settings"].items()


@each_game(BOARD_GAMES)
def test_champion_v2_is_one_value_network_that_its_settings_file_trained(game):
    (path,) = {weights_of(paleogym.load(game.name, players), "champion-v2") for players in (2, 3, 4)}
    header = read_checkpoint(path, game).header
    plan = read_request(path.with_suffix(".toml"))
    assert header["network"] == "value"
    assert all(plan[name] == header["training"][name] for name in ("method", "steps", "seed", "threads"))
    assert plan["settings"].items() <= header["training"]["settings"].items()
    while "start" in plan:  # each stage is a settings file, so one command trains them all
        plan = read_request(ROOT / plan["start"])
    assert plan["network"] == "value"


@each_game(BOARD_GAMES)
def test_the_levels_are_steps(game):
    rates = [against_heuristics(game, name, 300).win_rate for name in ("easy", "medium", "hard", "champion")]
    assert rates == sorted(set(rates))


@each_game(BOARD_GAMES)
def test_all_the_weights_of_a_game_are_under_5_mb(game):
    files = list(weights_of(game).parent.glob("*.safetensors"))
    assert {weights_of(game, f"champion-v{version}") for version in range(3)} <= set(files)
    assert sum(file.stat().st_size for file in files) < 5e6


@pytest.mark.parametrize("name", ["champion-v1", "champion-v2", "easy", "champion-v1:20", "champion-v2:20"])
def test_it_ignores_secrets_pickles_and_plays_what_its_policy_favours(name):
    game = paleogym.load("stone_age", 3, open_cards=False)
    agent = paleogym.agents.load(name, game, 0)
    for index, state in enumerate(samples(game, 15, games=1)):
        if state.player >= 0:
            twin, policy = pickle.loads(pickle.dumps(agent)), agent.policy(state)
            action = agent.act(state)
            assert action == twin.act(state.resample(state.player, index))
            assert (policy.probabilities.sum(), policy.values.sum()) == pytest.approx((1, 0), abs=1e-6)
            assert np.isclose(policy.probabilities[action], policy.probabilities.max())


def test_a_game_without_a_champion_or_levels_says_so():
    with pytest.raises(ValueError, match="no champion ships for sealed_bids"):
        paleogym.agents.load("champion", paleogym.load("sealed_bids"))
    with pytest.raises(ValueError, match="no easy ships for cro_magnon"):
        paleogym.agents.load("easy", paleogym.load("cro_magnon", version=0))
