"""The position sets that ship. They are frozen: other test positions or labels make a new version of the benchmark."""

import json
from itertools import pairwise

import pytest
from every_game import BOARD_GAMES, each_game

from paleogym.benchmarks import evaluate, positions
from paleogym.benchmarks.evaluation.baselines import SHIPPED
from paleogym.benchmarks.evaluation.position_sets.files import read_split, shipped_set
from paleogym.rise_of_tribes.rules.layout import DECISIONS
from paleogym.stone_age.rules.layout import PHASES, ROLLING
from paleogym.training import train

pytestmark = pytest.mark.xdist_group("afterstates")
DIGESTS = {  # of the test and the training positions
    "stone_age": ("287a1deea44e3983", "6df94adb3d924ea2"),
    "rise_of_tribes": ("783b688c5bbc5d51", "01534d6a1f9b8e4c"),
}
KINDS = {"stone_age": PHASES[:ROLLING], "rise_of_tribes": DECISIONS}
BY_WINS = ["random", "easy", "medium", "hard", "champion-v0", "champion-v1"]


@each_game(BOARD_GAMES)
def test_the_set_is_frozen_and_has_every_kind_of_decision(game):
    test, training = (read_split(shipped_set(game), game, split) for split in ("test", "train"))
    assert (test.digest, training.digest) == DIGESTS[game.name]
    assert (len(test.tasks), len(training.tasks)) == (1000, 20_000)
    assert {task.kind for task in test.tasks} == set(KINDS[game.name])
    assert shipped_set(game).stat().st_size < 5e6


@each_game(BOARD_GAMES)
def test_the_error_rate_orders_agents_as_their_wins_do_and_repeats_the_leaderboard(game):
    result = evaluate(game, BY_WINS, positions=True, workers=1)
    assert result.standard
    assert all(weaker.error_rate > stronger.error_rate for weaker, stronger in pairwise(result.agents))
    for agent in result.agents:
        kept = json.loads((SHIPPED / game.name / "error_rates" / f"{agent.name}.json").read_text())
        assert agent.error_rate == pytest.approx(kept["agents"][0]["error_rate"], abs=3e-4)


@each_game(BOARD_GAMES)
def test_the_leaderboard_has_the_rate_of_every_agent_on_this_set(game):
    kept = {file.name: json.loads(file.read_text()) for file in SHIPPED.glob(f"{game.name}/error_rates/*.json")}
    scored = [file for file in SHIPPED.glob(f"{game.name}/results/*.json") if "training" not in file.read_text()]
    assert {file.name for file in scored} < set(kept)
    assert {(each["benchmark"]["set"], each["standard"]) for each in kept.values()} == {(DIGESTS[game.name][0], True)}


@pytest.mark.slow
@each_game(BOARD_GAMES)
def test_every_training_position_opens_and_none_is_a_test_position(game):
    tested = {task.state.key() for task in positions(game, "test")}
    assert not any(task.state.key() in tested for task in positions(game, "train"))


@pytest.mark.slow
@each_game(BOARD_GAMES)
def test_the_error_rate_tells_five_short_runs_from_five_longer_ones(game, tmp_path):
    def run(steps, seed):
        return train(game, tmp_path / f"{steps}_{seed}", steps=steps, seed=seed, method="mmd", threads=1)

    learners = [[run(steps, seed) for seed in range(1, 6)] for steps in (250_000, 1_000_000)]
    assert evaluate(game, learners, as_seeds=True, positions=True, workers=1).differences[0].low > 0
