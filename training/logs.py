"""What a run logs: figures that any method can give, and the `Curve` that writes them with the run's ratings."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter

from paleogym.core.bits import nth_legal
from paleogym.core.entities import verb_of
from paleogym.core.game import Game
from paleogym.jit.kernels import kernel
from paleogym.jit.structs import Array
from paleogym.training.learner import Progress
from paleogym.util.files import atomic_write

MOST_POINTS = 1000
SECONDS_BETWEEN_LOGS = 1.0
LEGAL, CHOSEN = range(2)


class ActionKinds:
    """A game's actions, grouped by the first word of their names.

    Attributes:
        names: The name of each kind.
        bits: (kinds, words): the actions of each kind, as a set like `Slot.legal`.
    """

    def __init__(self, game: Game) -> None:
        verbs = [verb_of(game.action_name(action)) for action in range(game.num_actions)]
        self.names = list(dict.fromkeys(verbs))
        self.bits = _as_bits(np.array(self.names)[:, None] == np.array(verbs))

    def new_counts(self) -> Array:
        """Zeros for `count_choice`."""
        return np.zeros((len(self.names), 2))

    def count(self, slots: Array, ranks: Array, weights: Array) -> Array:
        """The counts of decisions, from each one's slot, the rank of its action, and how much it counts."""
        counts = self.new_counts()
        _count_choices(self.bits, slots, ranks.astype(np.int64), weights.astype(float), counts)
        return counts

    def rates(self, counts: Array) -> dict[str, float]:
        """How often each kind was chosen, of the decisions at which it was legal."""
        rows = zip(self.names, counts.tolist(), strict=True)
        return {f"actions/{name}": row[CHOSEN] / row[LEGAL] for name, row in rows if row[LEGAL]}


def _as_bits(masks: Array) -> Array:
    packed = np.packbits(masks, axis=1, bitorder="little")
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.int64)


@kernel
def count_choice(kinds: Array, legal: Array, action: int, weight: float, counts: Array) -> None:
    """Add one decision to the counts. `kinds` is `ActionKinds.bits`."""
    for kind in range(len(kinds)):
        offered = 0
        for word in range(len(legal)):
            offered |= kinds[kind, word] & legal[word]
        if offered:
            counts[kind, LEGAL] += weight
        if kinds[kind, action // 64] >> action % 64 & 1:
            counts[kind, CHOSEN] += weight


@kernel
def _count_choices(kinds: Array, slots: Array, ranks: Array, weights: Array, counts: Array) -> None:
    for row in range(len(ranks)):
        legal = slots[row].legal
        count_choice(kinds, legal, nth_legal(legal, ranks[row]), weights[row], counts)


def explained_variance(predicted: Tensor, targets: Tensor) -> float:
    """1 for perfect predictions, and 0 for ones as good as a constant. It is NaN if the targets do not vary."""
    variance = targets.var(correction=0).item()
    return 1 - (targets - predicted).var(correction=0).item() / variance if variance else float("nan")


class Point(NamedTuple):
    """One rating against a table of the run's rival."""

    seconds: float
    samples: int
    win_rate: float
    low: float
    high: float
    mean_score: float


class Curve:
    """Writes a run's ratings, and the figures of its updates."""

    def __init__(self, folder: Path, game: Game, progress: Progress, points: Sequence[Sequence[float]]) -> None:
        self.folder = folder
        self.game = game
        self.progress = progress
        self.points = [Point._make(point) for point in points]
        self._figures: defaultdict[str, list[float]] = defaultdict(list)
        self._logged = progress.elapsed, progress.samples
        # What a killed run logged after its last checkpoint is hidden.
        self._board = SummaryWriter(str(folder / "tensorboard"), purge_step=progress.samples + 1)

    def log(self, figures: Mapping[str, float]) -> None:
        """Take an update's figures, less any NaN. Quick updates are averaged, which keeps the logs small."""
        for name, value in figures.items():
            if not math.isnan(value):
                self._figures[name if "/" in name else f"training/{name}"].append(value)
        if self.progress.elapsed >= self._logged[0] + SECONDS_BETWEEN_LOGS:
            self._write_figures()

    def _write_figures(self) -> None:
        now = self.progress.elapsed, self.progress.samples
        if now[0] > self._logged[0]:
            self._figures["training/samples_a_second"].append((now[1] - self._logged[1]) / (now[0] - self._logged[0]))
        for tag, values in self._figures.items():
            self._board.add_scalar(tag, sum(values) / len(values), self.progress.samples)
        self._figures.clear()
        self._logged = now

    def add(self, point: Point) -> None:
        """Take a rating, and bring every file up to date."""
        if len(self.points) >= MOST_POINTS:
            self.points = self.points[::2]
        self.points.append(point)
        self._figures["rating/win_rate"].append(point.win_rate)
        self._figures["rating/mean_score"].append(point.mean_score)
        self._write_figures()
        self._board.flush()
        with atomic_write(self.folder / "curve.csv") as file:
            for row in [Point._fields, *([round(value, 4) for value in point] for point in self.points)]:
                file.write(",".join(map(str, row)).encode() + b"\n")
        with atomic_write(self.folder / "curve.png") as file:
            self._picture().savefig(file, format="png", dpi=120)

    def _picture(self) -> Figure:
        _, samples, rates, lows, highs, _ = zip(*self.points, strict=True)
        figure = Figure(figsize=(6.4, 3.6), layout="constrained")
        axes = figure.subplots()
        axes.fill_between(samples, lows, highs, alpha=0.2, linewidth=0, label="95% interval")
        axes.plot(samples, rates, marker=".")
        axes.axhline(1 / self.game.num_players, color="grey", linestyle="--", label="fair share")
        axes.set(xlabel="decisions", ylabel=f"wins against {self.progress.rival}", xlim=(0, None), ylim=(0, 1))
        axes.set_title(f"{self.game.name} v{self.game.version}, {self.game.num_players} players")
        axes.xaxis.set_major_formatter(EngFormatter())
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.legend(loc="upper left")
        return figure

    def close(self) -> None:
        self._board.close()
