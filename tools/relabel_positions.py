"""Label a game's first positions again from fresh dice, and print how far that moves each agent's error rate.

python tools/relabel_positions.py stone_age --playouts 32
python tools/relabel_positions.py stone_age --playouts 64 --split train --count 200
"""

import json
import lzma
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import typer

import paleogym
from paleogym.agents.playouts.playing import Playouts
from paleogym.benchmarks.evaluation.position_sets.files import shipped_set, write_set
from paleogym.benchmarks.evaluation.position_sets.labels import LEAST_SPREAD, Labeller
from paleogym.core.chance import branches

AGENTS = ["random", "easy", "medium", "hard", "champion-v0", "champion-v1"]
FRESH_SEED = 1


def rates(game: paleogym.Game, header: dict[str, Any], entries: list[dict[str, Any]]) -> list[Any]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "set.jsonl.xz")
        write_set(file, header, entries)
        return paleogym.benchmarks.evaluate(game, AGENTS, positions=file).agents


def leads(entries: list[dict[str, Any]]) -> np.ndarray:
    """Each move's worth, less the mean of its position."""
    return np.concatenate([np.subtract(entry["worths"], np.mean(entry["worths"])) for entry in entries])


def main(name: str, playouts: int = 128, split: str = "test", count: int = 1000, threads: int | None = None) -> None:
    game = paleogym.load(name)
    with lzma.open(shipped_set(game)) as file:
        header, *entries = map(json.loads, file)
    labels = header["labels"]
    labeller = Labeller(Playouts(paleogym.agents.load(labels["agent"], game, 0), threads), labels["horizon"], playouts)
    tasks = paleogym.benchmarks.positions(game, split)[:count]
    old = [entry | {"split": "test"} for entry in entries if entry["split"] == split][:count]
    new = [
        entry | labeller.label(task.state, labeller.scout(task.state, dice), dice)._asdict()
        for entry, task, dice in zip(old, tasks, branches(FRESH_SEED, np.arange(len(tasks))).tolist(), strict=True)
    ]
    for before, after in zip(rates(game, header, old), rates(game, header, new), strict=True):
        interval = f"{before.low:.2%} to {before.high:.2%}"
        print(f"{before.name:12} {before.error_rate:.2%} ({interval}) becomes {after.error_rate:.2%}")
    spreads = np.array([np.std(entry["worths"], ddof=1) for entry in new])
    print(f"The new worths have a spread of at least {LEAST_SPREAD:.0%} in {np.mean(spreads >= LEAST_SPREAD):.0%}.")
    print(f"Their leads correlate with the old ones by {np.corrcoef(leads(old), leads(new))[0, 1]:.2f}.")


if __name__ == "__main__":
    typer.run(main)
