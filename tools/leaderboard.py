"""Rate agents and learners on the benchmark, keep the results, and make the leaderboard from them.

python tools/leaderboard.py rate stone_age champion heuristic
python tools/leaderboard.py learn stone_age mmd 1000000 --seed 1
python tools/leaderboard.py page
"""

import csv
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

import typer
from matplotlib.figure import Figure

import paleogym

DOCS = Path(__file__).parents[1] / "docs"
RESULTS = DOCS / "results"
SB3 = "MaskablePPO"
Curves = dict[str, dict[int, list[float]]]  # scores over seeds, by learner and samples
INTRODUCTION = """\
# Leaderboard

These are [standard scores](benchmark.md#the-score): the share of four-player games won against each opponent,
with a 95% interval. `python tools/leaderboard.py` makes this page from the JSON files in `docs/results`, and
`paleogym evaluate GAME AGENT` repeats an agent's row. On another kind of CPU, a network's rounding can change a game.

The learners have default settings and one thread, and each point of a curve is a run of its own. A sample is one of the
learner's own decisions. Only `mmd` learns from the rules alone: `td` leans on the heuristic, and `ppo` first
imitates it. Stock MaskablePPO plays against heuristics, with `reward="lead"`.
"""

app = typer.Typer(help=__doc__)


def _keep(file: Path, game: paleogym.Game, agent: Any, name: str, **more: Any) -> None:
    result = paleogym.benchmarks.evaluate(game, [agent], workers=1).to_dict()
    result["agents"][0]["name"] = name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(result | more) + "\n")


@app.command()
def rate(game: str, agents: list[str]) -> None:
    """Rate built-in agents."""
    for agent in agents:
        _keep(RESULTS / game / f"{agent.replace(':', '_')}.json", paleogym.load(game), agent, agent)


@app.command()
def learn(game: str, method: str, steps: int, seed: int = 1) -> None:
    """Train by one of our methods or by MaskablePPO, and rate the result."""
    with tempfile.TemporaryDirectory() as folder:
        agent = Path(folder, "model.zip" if method == SB3 else "run")
        if method == SB3:
            import torch
            from sb3_contrib import MaskablePPO

            torch.set_num_threads(1)
            env = paleogym.training.sb3_vec_env(game, 64, opponents="heuristic", reward="lead")
            MaskablePPO("MlpPolicy", env, n_steps=128, batch_size=1024, n_epochs=4, seed=seed).learn(steps).save(agent)
        else:
            paleogym.training.train(paleogym.load(game), agent, steps=steps, seed=seed, method=method, threads=1)
        file = RESULTS / game / f"{method}_{steps}_{seed}.json"
        _keep(file, paleogym.load(game), agent, method, training={"steps": steps, "seed": seed})


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def _agents_table(agents: list[dict[str, Any]]) -> str:
    rows = [
        [
            f"`{agent['name']}`",
            f"{agent['win_rate']:.1%} ({100 * agent['low']:.1f} to {100 * agent['high']:.1f})",
            *(f"{each['win_rate']:.0%}" for each in agent["opponents"]),
        ]
        for agent in sorted(agents, key=lambda agent: -agent["win_rate"])
    ]
    return _table(["Agent", "Score", *(f"`{each['name']}`" for each in agents[0]["opponents"])], rows)


def _folders() -> list[Path]:
    """One for each game."""
    return sorted(path for path in RESULTS.iterdir() if path.is_dir())


def _results() -> Iterator[tuple[str, list[dict[str, Any]], Curves]]:
    """Each game, with its built-in agents and its learners."""
    for folder in _folders():
        agents = []
        curves: Curves = defaultdict(lambda: defaultdict(list))
        for result in (json.loads(file.read_text()) for file in sorted(folder.glob("*.json"))):
            agent = result["agents"][0]
            if "training" in result:
                curves[agent["name"]][result["training"]["steps"]].append(agent["win_rate"])
            else:
                agents.append(agent)
        yield folder.name, agents, curves


def _learners_table(curves: Curves) -> str:
    rows = [
        [f"`{method}`", f"{steps:,}", f"{mean(each):.1%}", ", ".join(f"{score:.1%}" for score in each)]
        for method, curve in curves.items()
        for steps, each in sorted(curve.items())
    ]
    return _table(["Learner", "Samples", "Mean score", "By seed"], rows)


def _plot(curves: Curves, file: Path) -> None:
    figure = Figure(figsize=(6, 3.5), layout="constrained")
    axes = figure.add_subplot(xlabel="Samples", ylabel="Standard score", xscale="log", ylim=(0, 0.7))
    for method, curve in curves.items():
        steps, scores = zip(*sorted(curve.items()), strict=True)
        (line,) = axes.plot(steps, [mean(each) for each in scores], marker="o", label=method)
        axes.fill_between(steps, list(map(min, scores)), list(map(max, scores)), color=line.get_color(), alpha=0.2)
    axes.set_xticks(steps, [f"{each:,}" for each in steps])
    axes.minorticks_off()
    axes.yaxis.set_major_formatter("{x:.0%}")
    figure.legend(loc="outside right upper")
    figure.savefig(file)


def _plot_from_nothing(file: Path) -> None:
    """From copies of the runs' curve.csv, which are named `METHOD_from_nothing.csv`."""
    folders = _folders()
    figure = Figure(figsize=(8, 5), layout="constrained")
    for folder, (wins, scores) in zip(folders, figure.subplots(2, len(folders), sharex="col").T, strict=True):
        for curve in sorted(folder.glob("*_from_nothing.csv")):
            rows = list(csv.DictReader(curve.read_text().splitlines()))
            samples = [int(row["samples"]) for row in rows]
            wins.plot(samples, [float(row["win_rate"]) for row in rows], label=curve.stem.split("_")[0])
            scores.plot(samples, [float(row["mean_score"]) for row in rows])
        wins.set(title=folder.name, ylabel="Wins against three heuristics")
        wins.yaxis.set_major_formatter("{x:.0%}")
        wins.legend()
        scores.set(xlabel="Decisions", xscale="log", ylabel="Mean score")
    figure.savefig(file)


def text() -> str:
    """The page."""
    parts = [INTRODUCTION]
    for game, agents, curves in _results():
        picture = f"![Each learner's mean score by samples, and its range over seeds](images/{game}_learners.png)\n"
        parts += [f"## `{game}`\n", _agents_table(agents), picture, _learners_table(curves)]
    return "\n".join(parts)


@app.command()
def page() -> None:
    """Write docs/leaderboard.md, its pictures, and the curves of docs/training.md."""
    _plot_from_nothing(DOCS / "images" / "from_nothing.png")
    for game, _, curves in _results():
        _plot(curves, DOCS / "images" / f"{game}_learners.png")
    (DOCS / "leaderboard.md").write_text(text())


if __name__ == "__main__":
    app()
