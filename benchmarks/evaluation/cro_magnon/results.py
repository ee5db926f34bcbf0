"""What the benchmark found, as objects, JSON, tables and files."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from rich.table import Table

from paleogym.benchmarks.evaluation.header import Header
from paleogym.cro_magnon.display.drawing_sheet import draw_sheet
from paleogym.util.checks import printable
from paleogym.util.files import atomic_write

COLUMNS = 6  # of a sheet of messages


@dataclass(frozen=True)
class Accuracy:
    """The share of first guesses that are right, with its 95% interval over the choice of words."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{100 * self.mean:.0f} ({100 * self.low:.0f}-{100 * self.high:.0f})"


@dataclass
class Row:
    """One agent in one age.

    Attributes:
        words: The number of test words, each of which is one trial with each partner.
        speaker: Its accuracy as speaker, averaged over the panel's listeners.
        guesser: Its accuracy as guesser, averaged over the panel's speakers.
        listeners: `speaker`, for each listener.
        speakers: `guesser`, for each speaker.
        speaker_all_words: `speaker`, with all the words of the age as candidates.
        self_play: Its accuracy with itself.
        topographic_similarity: The rank correlation of the cosine distances between meanings with those between
            messages, or None if all messages are equally far apart.
        length: The mean number of marks in its messages.
    """

    agent: str
    age: str
    words: int
    speaker: Accuracy
    guesser: Accuracy
    listeners: dict[str, Accuracy]
    speakers: dict[str, Accuracy]
    speaker_all_words: Accuracy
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


@dataclass(frozen=True)
class Evaluation(Header):
    """The result of the benchmark. The same `version`, `players`, `options`, `trials` and `seed` repeat it.

    It is `standard` if all the settings but the ages are the defaults, and no `fallback` moved for a model. The seed
    also fixes the intervals.

    Attributes:
        trials: The most words that were asked for in an age.
        candidates: The number of words that a guesser or a listener chooses from.
        agents: The entrants' names. `rows` also has the baseline and the controls.
        usage: For each entrant, a prompted agent's `calls`, `illegal_replies` and `fallbacks`, or None.
        cross_play: By age, the accuracy of each entrant as speaker (row) with each as guesser (column).
        messages: Each entrant's message for each test word.
    """

    trials: int
    candidates: int
    chance: float
    agents: list[str]
    usage: list[dict[str, int] | None]
    rows: list[Row]
    cross_play: dict[str, list[list[float]]]
    messages: list[dict[str, Any]]

    def to_dict(self) -> dict[str, Any]:
        """All but the messages, as plain JSON."""
        return {key: value for key, value in asdict(self).items() if key != "messages"}

    def tables(self) -> list[str | Table]:
        """What the command prints."""
        parts: list[str | Table] = [
            f"{self.heading()}, seed {self.seed}.\n"
            "Right first guesses on test words, in percent with 95% intervals.\n"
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
            lines["self-play"] = [row.self_play for row in rows]
            lines["topsim"] = [row.topographic_similarity and f"{row.topographic_similarity:.2f}" for row in rows]
            lines["length"] = [f"{row.length:.1f}" for row in rows]
            lines["words"] = [row.words for row in rows]
            if first >= ages * len(self.agents):
                lines = {name: lines[name] for name in ("speaker", "guesser", "self-play")}
            parts.append(_table(rows[0].agent, ["", *self.cross_play], ([name, *line] for name, line in lines.items())))
        for age, shares in self.cross_play.items() if len(self.agents) > 1 else ():
            numbers = [str(number) for number in range(1, len(shares) + 1)]
            body = (
                [f"{n} {name}", *(f"{x:.0%}" for x in row)]
                for n, name, row in zip(numbers, self.agents, shares, strict=True)
            )
            parts.append(_table(f"Cross-play in {age}", ["speaker, to guesser", *numbers], body))
        for name, usage in zip(self.agents, self.usage, strict=True):
            if usage is not None:
                counts = ([key.replace("_", " "), f"{count:,}"] for key, count in usage.items())
                parts.append(_table("Replies", [name, "count"], counts))
        return parts

    def draw(self, path: str | os.PathLike[str]) -> None:
        """Write the first twelve messages of each entrant and age as SVG."""
        groups = groupby(self.messages, lambda each: (each["agent"], each["age"]))
        chosen = [each | {"caption": each["word"]} for _, group in groups for each in islice(group, 2 * COLUMNS)]
        with atomic_write(Path(path)) as file:
            file.write(draw_sheet(chosen, COLUMNS).encode())

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write `messages` as lines of JSON."""
        with atomic_write(Path(path)) as file:
            file.write("".join(json.dumps(message) + "\n" for message in self.messages).encode())
