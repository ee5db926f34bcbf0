"""Kernels index without checks, so every game and built-in agent is played once with Numba's checks on."""

import os
import subprocess
import sys

import pytest

import paleogym
from paleogym.agents.registry import agents_of, heuristic_of
from paleogym.registry import rules_of, versions_of

BUILT_IN = [
    (name, version)
    for name in paleogym.games()
    for version in versions_of(name)
    if rules_of(name, version).__module__.startswith("paleogym.")
]


def play(name, version):
    for players in rules_of(name, version).player_counts:
        game = paleogym.load(name, players, version=version)
        batch = game.batch(32, seed=0)
        for _ in range(3000):
            batch.step(batch.random_actions())
        game.encode(batch.latest.observation)
        heuristic = heuristic_of(game)
        names = [
            "heuristic",
            *agents_of(game).named,
            *(f"heuristic:{style}" for style in (heuristic.styles if heuristic else ())),
        ]
        names += [] if game.internal.rules.why_no_search else ["mcts:8", "champion:8"]
        for agent in (paleogym.agents.load(each, game, 0) for each in dict.fromkeys(names)):
            batch = game.batch(2, seed=0)
            for _ in range(1000):
                batch.step(agent.act_batch(batch))


def learn(name, folder):
    from paleogym.training import run

    run.RATING_GAMES = 2
    settings = {"games": 6, "minibatches": 1, "teacher": "random", "variants": '[{"players": 2}]'}
    run.train(paleogym.load(name, max_rounds=3), folder, steps=1500, network="value", settings=settings)


def a_wrong_index_raises():
    @paleogym.kernel
    def past_the_end(slots, index):
        return slots[0].legal[index]

    slots = paleogym.load("stone_age").batch(2).internal.slots
    with pytest.raises(IndexError):
        past_the_end(slots, 2)


def run_with_checks(*arguments):
    # The checks are the same at every level. This one compiles quickly, and searches are slow with none.
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "1"}
    return subprocess.run([sys.executable, __file__, *arguments], env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(("name", "version"), BUILT_IN)
def test_no_index_is_out_of_range(name, version):
    done = run_with_checks("play", name, str(version))
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
def test_no_index_is_out_of_range_while_td_learns(tmp_path):
    done = run_with_checks("learn", "rise_of_tribes", str(tmp_path))
    assert done.returncode == 0, done.stderr


if __name__ == "__main__":
    a_wrong_index_raises()
    if sys.argv[1] == "play":
        play(sys.argv[2], int(sys.argv[3]))
    else:
        learn(*sys.argv[2:])
