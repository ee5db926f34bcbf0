"""The example game, written outside the package, plays by its rules and works with the public interface alone."""

import importlib
import pickle
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest

import paleogym

EXAMPLE = Path(__file__).parents[1] / "examples" / "bear_cave.py"
# A small network with many quick updates learns this game in a second; the defaults need far longer.
QUICK = {"shard": 4096}


@pytest.fixture(scope="module")
def game() -> Iterator[paleogym.Game]:
    """Registers the game only now, because other tests list the registered games while they are collected."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(EXAMPLE.parent)
        paleogym.register(importlib.import_module(EXAMPLE.stem).BearCave)
        yield paleogym.load("bear_cave", players=2)


def opening(game: paleogym.Game, totems: tuple[str, str] = ("amber", "flint")) -> paleogym.State:
    state = game.new(seed=0, manual_chance=True, auto_forced=False, record=True)
    for totem in totems:
        state.step_chance(f"totem {totem}")
    return state


def dig(state: paleogym.State, find: str, *rolls: int) -> None:
    for roll in rolls:
        state.step(f"dig {find}")
        state.step_chance(f"roll {roll}")


def test_the_file_is_under_160_lines() -> None:
    assert len(EXAMPLE.read_text(encoding="utf-8").splitlines()) < 160


def test_the_guide_quotes_the_file_and_has_every_name() -> None:
    guide = (EXAMPLE.parents[1] / "docs" / "new_game.md").read_text(encoding="utf-8")
    _, *excerpts = re.findall(r"```py\n(.*?)```", guide, re.DOTALL)
    parts = [part.strip() for excerpt in excerpts for part in excerpt.split("...")]
    assert parts
    assert [part for part in parts if part not in EXAMPLE.read_text(encoding="utf-8")] == []
    assert [name for name in paleogym.authoring.__all__ if not re.search(rf"[`.]{name}\b", guide)] == []


def test_the_bear_wakes_only_on_a_roll_below_the_bag(game: paleogym.Game) -> None:
    state = opening(game)
    dig(state, "amber", 1, 2, 3)
    assert (state.player, state.view(0)["bag"], state.view(0)["cave"]) == (0, [0, 0, 3], [6, 6, 3])
    dig(state, "flint", 3)
    assert (state.player, state.view(0)["bag"], state.view(0)["cave"]) == (1, [0, 0, 0], [6, 6, 6])
    assert list(state.scores()) == [0, 0]


def test_leaving_keeps_the_bag_and_a_totem_counts_double(game: paleogym.Game) -> None:
    state = opening(game)
    dig(state, "amber", 6, 6)
    dig(state, "flint", 6)
    state.step("leave")
    assert (state.player, list(state.scores())) == (1, [5, 0])
    assert state.view(1)["home"][:2] == [[0, 0, 0], [1, 0, 2]]


def test_a_kind_that_has_run_out_cannot_be_dug(game: paleogym.Game) -> None:
    state = opening(game)
    dig(state, "ochre", *[6] * 6)
    assert [game.action_name(action) for action in state.legal_actions()] == ["dig flint", "dig amber", "leave"]


@pytest.mark.parametrize(
    ("totems", "scores", "winners"), [(("amber", "flint"), [18, 6], [0]), (("ochre", "ochre"), [12, 12], [0, 1])]
)
def test_the_last_find_home_ends_the_game(
    game: paleogym.Game, totems: tuple[str, str], scores: list[int], winners: list[int]
) -> None:
    state = opening(game, totems)
    for find in ("flint", "ochre", "amber"):
        dig(state, find, *[6] * 6)
        assert not state.terminated
        state.step("leave")
    assert (state.terminated, list(state.scores()), list(state.winners())) == (True, scores, winners)


def test_a_totem_is_secret(game: paleogym.Game) -> None:
    one, other = opening(game, ("amber", "flint")), opening(game, ("amber", "ochre"))
    assert one.view(0) == other.view(0)
    assert one.view(1) != other.view(1)
    assert one.history(0) == [("chance", None, "totem amber"), ("chance", None, None)]
    assert {one.resample(0, seed).to_dict()["totem"][1] for seed in range(30)} == {0, 1, 2}


def test_max_turns_cuts_the_game_short(game: paleogym.Game) -> None:
    state = opening(paleogym.load(game.name, players=2, max_turns=2))
    state.step("leave")
    assert not state.truncated
    state.step("leave")
    assert (state.truncated, state.terminated) == (True, False)


@pytest.mark.parametrize("max_turns", [0, 1001, 2.5])
def test_a_bad_max_turns_is_refused(game: paleogym.Game, max_turns: float) -> None:
    with pytest.raises(ValueError, match="max_turns"):
        paleogym.load(game.name, players=2, max_turns=max_turns)


def test_conformance(game: paleogym.Game) -> None:
    paleogym.testing.check_game(paleogym.load(game.name, players=3))


def test_its_registered_heuristic_plays_also_in_another_process(game: paleogym.Game) -> None:
    result = paleogym.benchmarks.arena(game, ["heuristic", "random"], games=400, seed=0, workers=1).agents[0]
    assert result.low > 0.7
    agent, state = paleogym.agents.load("heuristic", game, 0), opening(game)
    code = "import pickle, sys; agent, state = pickle.load(sys.stdin.buffer); print(agent.act(state))"
    child = subprocess.run(
        [sys.executable, "-c", code], input=pickle.dumps((agent, state)), cwd=EXAMPLE.parent, capture_output=True
    )
    assert game.action_name(int(child.stdout)) == "dig amber"


def test_search_beats_random(game: paleogym.Game) -> None:
    search = paleogym.benchmarks.arena(game, ["mcts:200", "random"], games=40, seed=0, workers=1).agents[0]
    assert search.low > search.fair_share


def test_the_default_method_learns_to_beat_random(game: paleogym.Game, tmp_path: Path) -> None:
    options = {"settings": QUICK, "threads": 1}
    run = paleogym.training.train(game, tmp_path / "run", steps=80_000, seed=0, **options)
    trained = paleogym.benchmarks.arena(game, [str(run), "random"], games=400, seed=0, workers=1).agents[0]
    assert trained.low > trained.fair_share
