"""`learning_curves`: the standard score of a run's saved stages, beside the baselines."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from paleogym.agents.networks.checkpoints import STAGES_FOLDER, read_checkpoint
from paleogym.agents.registry import agents_of
from paleogym.benchmarks.evaluation.baselines import learners_scores
from paleogym.benchmarks.evaluation.learners import checked_learners, learner_name
from paleogym.benchmarks.evaluation.scores import Evaluation
from paleogym.benchmarks.evaluation.standard import MAX_AGENTS, evaluate
from paleogym.benchmarks.tournament.outputs import PathLike, checked_paths, label_of, plot_format
from paleogym.benchmarks.tournament.play import check_game
from paleogym.benchmarks.tournament.text import columns
from paleogym.core.game import Game
from paleogym.util import checks
from paleogym.util.files import atomic_write
from paleogym.util.notices import say_once

_MOST_UNEQUAL = 1.1  # the ratio of samples up to which runs share a point


@dataclass(frozen=True)
class Point:
    """The score after so many samples. A run's has its 95% interval, and a baseline's its range over seeds."""

    samples: int
    win_rate: float
    low: float
    high: float
    margin: float
    seeds: int


@dataclass(frozen=True)
class Stage(Point):
    evaluation: Evaluation


@dataclass(frozen=True)
class Curve:
    name: str
    points: Sequence[Point]


@dataclass(frozen=True)
class LearningCurves:
    """What `learning_curves` returns. Printing it gives tables.

    Attributes:
        runs: For each run or learner, its `name` and its `points`. A point has the `samples`, the `win_rate` with its
            95% interval from `low` to `high`, the `margin` in points, the number of `seeds`, and the whole
            `evaluation`.
        baselines: The same for the learners of the leaderboard, where `low` and `high` are the worst and the best
            seed. It is empty for any table but the standard one.
    """

    runs: list[Curve]
    baselines: list[Curve]

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON, as `paleogym evaluate --curve --json` prints it."""
        return asdict(self)

    def draw(self, path: PathLike) -> None:
        """Draw the curves in a `.png`, `.svg` or `.pdf` file."""
        from matplotlib.figure import Figure  # slow to import; without pyplot it needs no display
        from matplotlib.ticker import EngFormatter, PercentFormatter

        target = checked_paths(plot=path)["plot"]
        figure = Figure(figsize=(7, 3.5), layout="constrained")
        axes = figure.add_subplot(xlabel="Samples", ylabel="Score against the pool", xscale="log")
        lines = [_draw(axes, curve, "--" if self.runs else "-") for curve in self.baselines]
        lines += [_draw(axes, curve, "-") for curve in self.runs]
        axes.set_ylim(bottom=0)
        axes.xaxis.set_major_formatter(EngFormatter())
        axes.xaxis.set_minor_formatter(lambda samples, _: EngFormatter()(samples) if f"{samples:e}"[0] == "3" else "")
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        names = [label_of(curve.name) for curve in (*self.baselines, *self.runs)]
        for text in figure.legend(lines, names, loc="outside right upper").get_texts():
            text.set(parse_math=False, usetex=False)
        with atomic_write(target) as file:
            figure.savefig(file, format=plot_format(path))

    def __str__(self) -> str:
        tables = [_table("run", "95% interval", self.runs)]
        if self.baselines:
            tables.append(_table("baseline", "range of seeds", self.baselines))
        return "\n\n".join(tables)


def _draw(axes: Any, curve: Curve, style: str) -> Any:
    samples = [point.samples for point in curve.points]
    (line,) = axes.plot(samples, [point.win_rate for point in curve.points], style, marker="o")
    lows = [point.low for point in curve.points]
    highs = [point.high for point in curve.points]
    axes.fill_between(samples, lows, highs, color=line.get_color(), alpha=0.2)
    return line


def _table(whose: str, spread: str, curves: Sequence[Curve]) -> str:
    rows = [[curve.name, *_cells(point)] for curve in curves for point in curve.points]
    return columns([[whose, "samples", "seeds", "wins", spread, "margin"], *rows])


def _cells(point: Point) -> list[str]:
    spread = "-" if point.low == point.high else f"{point.low:.1%} to {point.high:.1%}"
    return [f"{point.samples:,}", str(point.seeds), f"{point.win_rate:.1%}", spread, f"{point.margin:+.1f}"]


def baseline_curves(game: Game) -> list[Curve]:
    return [
        Curve(name, [_baseline_point(samples, seeds) for samples, seeds in by_samples.items()])
        for name, by_samples in learners_scores(game).items()
    ]


def _baseline_point(samples: int, seeds: Sequence[Mapping[str, Any]]) -> Point:
    wins = [seed["win_rate"] for seed in seeds]
    return Point(samples, mean(wins), min(wins), max(wins), mean(seed["margin"] for seed in seeds), len(seeds))


def learning_curves(
    game: Game,
    runs: Sequence[Any],
    seed: int | None = None,
    *,
    games: int | None = None,
    as_seeds: bool = False,
    workers: int | None = None,
    move_timeout: float | None = None,
    progress: bool = False,
) -> LearningCurves:
    """Score each stage that a run has saved, and its last checkpoint, as `paleogym evaluate --curve` does.

    `runs` lists the runs' folders, and the other arguments are those of `evaluate`. With `as_seeds`, a learner's curve
    has the stages that all its runs reached, and their last checkpoints if their samples are within a tenth of
    each other.
    """
    check_game(game)
    if agents_of(game).benchmark is not None:
        raise ValueError(f"{game.name} has a benchmark of its own, which gives no one score to draw a curve of")
    listed = checks.items(runs, "runs", 1, MAX_AGENTS)
    as_seeds = checks.boolean(as_seeds, "as_seeds")
    learners = checked_learners(listed, MAX_AGENTS) if as_seeds else [[run] for run in listed]
    shared = [_shared_stages([_stages_of(run, game) for run in learner]) for learner in learners]

    def scored(saved: Sequence[_Saved]) -> Stage:
        settings: dict[str, Any] = {"games": games, "workers": workers, "move_timeout": move_timeout}
        found = evaluate(game, [each.path for each in saved], seed, as_seeds=as_seeds, progress=progress, **settings)
        score = found.agents[0]
        samples = round(mean(each.samples for each in saved))
        return Stage(samples, score.win_rate, score.low, score.high, score.margin, len(saved), found)

    curves = []
    for learner, stages in zip(learners, shared, strict=True):
        names = list(map(os.fspath, learner))
        curves.append(Curve(learner_name(names) if as_seeds else names[0], list(map(scored, stages))))
    return LearningCurves(curves, baseline_curves(game))


class _Saved(NamedTuple):
    samples: int
    path: Path


def _stages_of(run: Any, game: Game) -> dict[str, _Saved]:
    """By the name of the stage. The last checkpoint, whose name is empty, replaces a stage that equals it."""
    folder = Path(run).expanduser().absolute() if isinstance(run, str | os.PathLike) else None
    if folder is None or not folder.is_dir():
        raise ValueError(f"a curve is drawn from the folder of a run, and {checks.show(run)} is none")
    last = _saved(folder, game)
    stages = {path.name: _saved(path, game) for path in (folder / STAGES_FOLDER).glob("[0-9]*")}
    return {name: stage for name, stage in stages.items() if stage.samples < last.samples} | {"": last}


def _saved(folder: Path, game: Game) -> _Saved:
    samples = read_checkpoint(folder, game).header["training"].get("progress", {}).get("samples")
    if not checks.is_integer(samples) or samples < 1:
        raise ValueError(f"the checkpoint in {folder} has learnt from no samples, or does not say from how many")
    return _Saved(samples, folder)


def _shared_stages(runs: Sequence[Mapping[str, _Saved]]) -> list[list[_Saved]]:
    """For each stage that all the runs have, in order, that of each run."""
    names = [name for name in runs[0] if all(name in run for run in runs)]
    lasts = [run[""].samples for run in runs]
    if max(lasts) > _MOST_UNEQUAL * min(lasts):
        why = f"one learner's runs end at {min(lasts):,} and at {max(lasts):,} samples"
        names.remove("")
        if not names:
            raise ValueError(f"{why}, and have no stage in common")
        say_once(f"{why}, so their curve leaves out their last checkpoints")
    return [[run[name] for run in runs] for name in sorted(names, key=runs[0].__getitem__)]
