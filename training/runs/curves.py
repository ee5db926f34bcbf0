"""A run's learning curve: TensorBoard logs, a table and a picture."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from torch.utils.tensorboard import SummaryWriter

from paleogym.util.files import atomic_write
from paleogym.core.game import Game

MOST_POINTS = 1000


class Point(NamedTuple):
    """One rating against a table of the run's rival."""

    seconds: float
    samples: int
    win_rate: float
    low: float
    high: float
    mean_score: float


class Curve:
    def __init__(self, folder: Path, game: Game, rival: str, points: Sequence[Sequence[float]], samples: int) -> None:
        self.folder, self.game, self.rival = folder, game, rival
        self.points = [Point._make(point) for point in points]
        # What a killed run logged after its last checkpoint is hidden.
        self._board = SummaryWriter(str(folder / "tensorboard"), purge_step=samples + 1)

    def add(self, point: Point, figures: Mapping[str, float]) -> None:
        if len(self.points) >= MOST_POINTS:
            self.points = self.points[::2]
        self.points.append(point)
        logged = {"rating/win_rate": point.win_rate, "rating/mean_score": point.mean_score}
        logged |= {f"training/{name}": value for name, value in figures.items()}
        for tag, value in (logged | {"training/samples_a_second": point.samples / point.seconds}).items():
            self._board.add_scalar(tag, value, point.samples)
        self._board.flush()
        with atomic_write(self.folder / "curve.csv") as file:
            for row in [Point._fields, *([round(value, 4) for value in point] for point in self.points)]:
                file.write(",".join(map(str, row)).encode() + b"\n")
        with atomic_write(self.folder / "curve.png") as file:
            self._picture().savefig(file, format="png", dpi=120)

    def _picture(self) -> Figure:
        seconds, _, rates, lows, highs, _ = zip(*self.points, strict=True)
        minutes, figure = [time / 60 for time in seconds], Figure(figsize=(6.4, 3.6), layout="constrained")
        axes = figure.subplots()
        axes.fill_between(minutes, lows, highs, alpha=0.2, linewidth=0, label="95% interval")
        axes.plot(minutes, rates, marker=".")
        axes.axhline(1 / self.game.num_players, color="grey", linestyle="--", label="fair share")
        axes.set(xlabel="minutes of training", ylabel=f"wins against {self.rival}", xlim=(0, None), ylim=(0, 1))
        axes.set_title(f"{self.game.name}, {self.game.num_players} players")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.legend(loc="upper left")
        return figure

    def close(self) -> None:
        self._board.close()
