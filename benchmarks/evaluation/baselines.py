"""The results that ship with a built-in game: the standard scores of its agents, and of learners at several budgets."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from paleogym.agents.registry import agents_of
from paleogym.benchmarks.evaluation.pools import pool_of
from paleogym.core.game import Game

SHIPPED = Path(__file__).parent  # which has a folder for each built-in game
Scores = dict[str, dict[int, list[dict[str, Any]]]]  # by learner and samples: each seed's `Score`, as JSON


def shipped_folder(game: Game) -> Path | None:
    is_built_in = type(game.internal.rules) is agents_of(game).rules and (SHIPPED / game.name).is_dir()
    return SHIPPED / game.name if is_built_in else None


def shipped_results(game: Game) -> list[dict[str, Any]]:
    """Those for this very table and pool. Each is an `Evaluation` as JSON, and a learner's also has `training`."""
    folder = shipped_folder(game)
    if folder is None:
        return []
    table = game.version, game.num_players, game.options, pool_of(game).version
    results = (json.loads(file.read_bytes()) for file in sorted(folder.glob("results/*.json")))
    return [
        each
        for each in results
        if (each["version"], each["players"], each["options"], each["benchmark"]["version"]) == table
    ]


def agents_scores(game: Game) -> list[dict[str, Any]]:
    """Each built-in agent's `Score`, as JSON."""
    return [result["agents"][0] for result in shipped_results(game) if "training" not in result]


def learners_scores(game: Game) -> Scores:
    scores: Scores = defaultdict(lambda: defaultdict(list))
    for result in shipped_results(game):
        if "training" in result:
            agent = result["agents"][0]
            scores[agent["name"]][result["training"]["steps"]].append(agent)
    return {name: dict(sorted(by_samples.items())) for name, by_samples in scores.items()}
