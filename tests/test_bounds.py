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


def a_wrong_index_raises():
    @paleogym.kernel
    def past_the_end(slots, index):
        return slots[0].legal[index]

    slots = paleogym.load("stone_age").batch(2).internal.slots
    with pytest.raises(IndexError):
        past_the_end(slots, 2)


@pytest.mark.parametrize(("name", "version"), BUILT_IN)
def test_no_index_is_out_of_range(name, version):
    # Without optimisation, compiling is quicker and the checks are the same.
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0"}
    done = subprocess.run(
        [sys.executable, __file__, name, str(version)], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


if __name__ == "__main__":
    a_wrong_index_raises()
    play(sys.argv[1], int(sys.argv[2]))
