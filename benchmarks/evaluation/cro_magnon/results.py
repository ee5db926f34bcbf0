"""What the benchmark found, as objects, JSON, tables and files."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from rich.table import Table

from paleogym.benchmarks.evaluation.cro_magnon.files import COLUMNS, write_lines, write_sheet
from paleogym.util.checks import printable


@dataclass(frozen=True)
class Accuracy:
    """The share of first guesses that are right, with its 95% interval over words and trials."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{100 * self.mean:.0f} ({100 * self.low:.0f}-{100 * self.high:.0f})"


@dataclass
class Row:
    """One agent in one age.

    Attributes:
        speaker: Its accuracy as speaker, averaged over the panel's listeners.
        guesser: Its accuracy as guesser, averaged over the panel's speakers.
        listeners: `speaker`, for each listener.
        speakers: `guesser`, for each speaker.
        speaker_all_words: `speaker`, with all the words of the age as candidates.
        guesser_all_words: The same for `guesser`, or None if the game has a line-up.
        self_play: Its accuracy with itself.
        topographic_similarity: The rank correlation of the cosine distances between meanings with those between
            messages, or None if all messages are equally far apart.
        length: The mean number of marks in its messages.
    """

    agent: str
    age: str
    speaker: Accuracy
    guesser: Accuracy
    listeners: dict[str, Accuracy]
    speakers: dict[str, Accuracy]
    speaker_all_words: Accuracy
    guesser_all_words: Accuracy | None
    self_play: Accuracy
    topographic_similarity: float | None
    length: float


def _table(title: str, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> Table:
    table = Table(headings[0], title=f"\n{printable(title)}", title_justify="left", box=None, pad_edge=False)
    for heading in headings[1:]:
        table.add_column(heading, justify="right")
    for row in rows:
        table.add_row(*("none" if cell is None else printable(str(cell)) for cell in row))
    return table


@dataclass
class Evaluation:
    """The result of the benchmark.

    Attributes:
        trials: The number of trials behind each figure.
        candidates: The number of words that a guesser or a listener chooses from.
        agents: The entrants' names. `rows` also has the baseline and the controls.
        cross_play: By age, the accuracy of each entrant as speaker (row) with each as guesser (column).
        messages: Each entrant's first message for each test word.
    """

    benchmark: dict[str, Any]
    options: dict[str, Any]
    trials: int
    candidates: int
    chance: float
    agents: list[str]
    rows: list[Row]
    cross_play: dict[str, list[list[float]]]
    messages: list[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        """All but the messages, as plain JSON."""
        return {key: value for key, value in asdict(self).items() if key != "messages"}

    def tables(self) -> list[str | Table]:
        """What the command prints."""
        parts: list[str | Table] = [
            f"Right first guesses on test words, in percent with 95% intervals, over {self.trials:,} trials.\n"
            f"With {self.candidates} candidates, chance is {self.chance:.1%}. The partners are the panel."
        ]
        ages = len(self.cross_play)
        for first in range(0, len(self.rows), ages):
            rows = self.rows[first : first + ages]
            lines: dict[str, list[Any]] = {"speaker": [row.speaker for row in rows]}
            lines |= {f"  to {name}": [row.listeners[name] for row in rows] for name in rows[0].listeners}
            lines["  among all words"] = [row.speaker_all_words for row in rows]
            lines["guesser"] = [row.guesser for row in rows]
            lines |= {
                f"  of {name}": [each.speakers.get(name, "") for each in rows] for row in rows for name in row.speakers
            }
            lines["  among all words "] = [row.guesser_all_words for row in rows]
            lines["self-play"] = [row.self_play for row in rows]
            lines["topsim"] = [row.topographic_similarity and f"{row.topographic_similarity:.2f}" for row in rows]
            lines["length"] = [f"{row.length:.1f}" for row in rows]
            if first >= ages * len(self.agents):
                lines = {name: lines[name] for name in ("speaker", "guesser", "self-play")}
            parts.append(_table(rows[0].agent, ["", *self.cross_play], ([name, *line] for name, line in lines.items())))
        for age, shares in self.cross_play.items() if len(self.agents) > 1 else ():
            numbers = [str(number) for number in range(1, len(shares) + 1)]
            body = (
                [f"{n} {name}", *(f"{x:.0%}" for x in row)]
                for n, name, row in zip(numbers, self.agents, shares, strict=True)
            )
            parts.append(_table(f"Cross-play in {age}, by guesser", ["speaker", *numbers], body))
        return parts

    def draw(self, path: str | os.PathLike[str]) -> None:
        """Write the first twelve messages of each entrant and age as SVG."""
        words = len(self.messages) // (len(self.agents) * len(self.cross_play))
        chosen = [each for index, each in enumerate(self.messages) if index % words < 2 * COLUMNS]
        write_sheet(path, [each | {"caption": each["word"]} for each in chosen])

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write `messages` as lines of JSON."""
        write_lines(path, self.messages)
