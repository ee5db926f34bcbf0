"""Rate agents and learners on the benchmark, keep the results, and make the leaderboard from them.

python tools/leaderboard.py rate stone_age champion heuristic
python tools/leaderboard.py learn stone_age mmd 1000000 --seed 1
python tools/leaderboard.py page
"""

import csv
import json
import re
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

import typer
from matplotlib.figure import Figure

import paleogym
from paleogym.benchmarks.evaluation.baselines import SHIPPED, Scores, agents_scores, learners_scores
from paleogym.benchmarks.evaluation.curves import LearningCurves, baseline_curves

DOCS = Path(__file__).parents[1] / "docs"
SB3 = "MaskablePPO"
COMMON_KINDS = 4  # of decision, which get a column each
INTRODUCTION = """\
# Leaderboard

Everything here is for four players, and the brackets hold 95% intervals. `python tools/leaderboard.py` makes this page
from the results that ship in the package. On another kind of CPU, a network's rounding can change a game.

- A [score](benchmark.md#the-score) is the share of games won against a pool of opponents, and its margin is in points.
  `paleogym evaluate GAME AGENT` repeats a row.
- An [error rate](positions.md) is the chance of winning that a move throws away, in all decisions and in the commonest
  kinds. `--positions` repeats a row. `google/flan-t5-small` is a language model of 77 million parameters that was
  allowed to write only legal moves. The prompts are longer than its tokenizer's stated limit of 512 tokens.
  `tools/rate_model.py` repeats its row.
- The learners have default settings and one thread, and each seed at each budget is a run of its own. A sample is one
  of the learner's own decisions. Here only `mmd` learns from the rules alone: `td` has hand-made features and the
  heuristic's advice, and `ppo` first imitates the heuristic. Stock MaskablePPO plays against heuristics, with
  `reward="lead"`.
"""

app = typer.Typer(help=__doc__)


def _keep(file: Path, result: dict[str, Any], name: str) -> None:
    result["agents"][0]["name"] = name
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(result) + "\n")


def _score(game: paleogym.Game, agent: Any) -> dict[str, Any]:
    return paleogym.benchmarks.evaluate(game, [agent], workers=1).to_dict()


def _file_name(agent: str) -> str:
    return f"{re.sub('[:/]', '_', agent)}.json"


def keep_error_rate(game: paleogym.Game, agent: Any, name: str) -> None:
    result = paleogym.benchmarks.evaluate(game, [agent], positions=True, workers=1, progress=True)
    _keep(SHIPPED / game.name / "error_rates" / _file_name(name), result.to_dict(), name)


@app.command()
def rate(game: str, agents: list[str]) -> None:
    """Keep the standard scores and the error rates of built-in agents."""
    for agent in agents:
        _keep(SHIPPED / game / "results" / _file_name(agent), _score(paleogym.load(game), agent), agent)
        keep_error_rate(paleogym.load(game), agent, agent)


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
        file = SHIPPED / game / "results" / f"{method}_{steps}_{seed}.json"
        _keep(file, _score(paleogym.load(game), agent) | {"training": {"steps": steps, "seed": seed}}, method)


def _table(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def _agents_table(agents: list[dict[str, Any]]) -> str:
    rows = [
        [
            f"`{agent['name']}`",
            f"{agent['win_rate']:.1%} ({100 * agent['low']:.1f} to {100 * agent['high']:.1f})",
            f"{agent['margin']:+.1f}",
            *(f"{each['win_rate']:.0%}" for each in agent["opponents"]),
        ]
        for agent in sorted(agents, key=lambda agent: -agent["win_rate"])
    ]
    return _table(["Agent", "Score", "Margin", *(f"`{each['name']}`" for each in agents[0]["opponents"])], rows)


def _with_interval(rate: dict[str, Any]) -> str:
    return f"{rate['error_rate']:.2%} ({100 * rate['low']:.2f} to {100 * rate['high']:.2f})"


def _error_rates_table(game: paleogym.Game) -> str:
    files = sorted((SHIPPED / game.name / "error_rates").glob("*.json"))
    agents = [json.loads(file.read_bytes())["agents"][0] for file in files]
    rows = [
        [
            f"`{agent['name']}`",
            _with_interval(agent),
            *(f"{kind['error_rate']:.1%}" for kind in agent["kinds"][:COMMON_KINDS]),
        ]
        for agent in sorted(agents, key=lambda agent: agent["error_rate"])
    ]
    return _table(["Agent", "Error rate", *(f"`{kind['name']}`" for kind in agents[0]["kinds"][:COMMON_KINDS])], rows)


def _games() -> list[paleogym.Game]:
    return [paleogym.load(folder.parent.name) for folder in sorted(SHIPPED.glob("*/results"))]


def _learners_table(curves: Scores) -> str:
    rows = [
        [
            f"`{method}`",
            f"{steps:,}",
            f"{mean(seed['win_rate'] for seed in seeds):.1%}",
            f"{mean(seed['margin'] for seed in seeds):+.1f}",
            ", ".join(f"{seed['win_rate']:.1%}" for seed in seeds),
        ]
        for method, curve in curves.items()
        for steps, seeds in curve.items()
    ]
    return _table(["Learner", "Samples", "Mean score", "Mean margin", "Score by seed"], rows)


def _plot_from_nothing(file: Path) -> None:
    """From copies of the runs' curve.csv, which are named `METHOD_from_nothing.csv`."""
    folders = sorted((DOCS / "results").glob("*/"))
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
    for game in _games():
        picture = (
            f"![Each learner's mean score by samples, and its range over seeds](images/{game.name}_learners.png)\n"
        )
        parts += [f"## `{game.name}`\n", "### Scores\n", _agents_table(agents_scores(game))]
        parts += ["### Error rates\n", _error_rates_table(game)]
        parts += ["### Learners\n", picture, _learners_table(learners_scores(game))]
    return "\n".join(parts)


@app.command()
def page() -> None:
    """Write docs/leaderboard.md, its pictures, and the curves of docs/training.md."""
    _plot_from_nothing(DOCS / "images" / "from_nothing.png")
    for game in _games():
        LearningCurves([], baseline_curves(game)).draw(DOCS / "images" / f"{game.name}_learners.png")
    (DOCS / "leaderboard.md").write_text(text())


if __name__ == "__main__":
    app()
