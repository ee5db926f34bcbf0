"""`paleogym evaluate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import Progress
from rich.table import Table

from paleogym.app.commands.common import GameOptions, Players, err, out, parse_options, printable
from paleogym.util import checks
from paleogym.util.files import atomic_write

if TYPE_CHECKING:
    from paleogym.benchmarks.evaluation.cro_magnon.communication import Evaluation

_RATES = ("speaker", "guesser", "together", "on_training_words", "swapped")


def evaluate(
    name: Annotated[str, typer.Argument(metavar="GAME", help="cro_magnon.", show_default=False)],
    entrants: Annotated[list[str] | None, typer.Argument(metavar="[AGENT]...", show_default="champion")] = None,
    players: Players = None,
    option: GameOptions = None,
    trials: Annotated[int, typer.Option(help="Cards for each figure.")] = 1000,
    seed: Annotated[int, typer.Option(help="Seeds the cards and the agents.")] = 0,
    picture: Annotated[Path | None, typer.Option(help="Draw sample messages in this .svg file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
) -> None:
    """Measure how well agents get words across in Cro-Magnon, with partners and words that are new to them."""
    from paleogym.benchmarks.evaluation.cro_magnon import communication

    checks.choice(name, "game of communication", ["cro_magnon"])
    if picture is not None and (picture.suffix.lower() != ".svg" or not picture.parent.is_dir() or picture.is_dir()):
        raise ValueError(f"--picture must be an .svg file in a folder that exists, not {picture}")
    with Progress(console=err, transient=True, disable=not err.is_terminal) as bar:
        task = bar.add_task("Evaluating", total=1)
        asked = entrants or ["champion"], players, parse_options(option), trials, seed
        result = communication.evaluate(*asked, progress=lambda share: bar.update(task, completed=share))
    if as_json:
        rows = [asdict(row) | {key: getattr(row, key)._asdict() for key in _RATES} for row in result.rows]
        print(json.dumps(asdict(result) | {"rows": rows}, indent=2))
    else:
        _print(result)
    if picture is not None:
        _draw(result, picture)


def _print(result: "Evaluation") -> None:
    options = result.options
    out.print(
        f"Right first guesses in {result.trials:,} cards, with split={options['split']} and view={options['view']}. "
        f"Chance is {result.chance:.1%}.\nThe headline is `speaker` and `guesser`, where the partner is `heuristic`."
    )
    for agent in dict.fromkeys(row.agent for row in result.rows):
        table = Table("age", title=f"\n{printable(agent)}", title_justify="left", box=None, pad_edge=False)
        for heading in ("speaker", "guesser", "together", "training", "swapped", "words/turn", "topsim"):
            table.add_column(heading, justify="right")
        for row in (row for row in result.rows if row.agent == agent):
            similarity = "none" if row.topographic_similarity is None else f"{row.topographic_similarity:.2f}"
            rates = (f"{getattr(row, key).mean:.1%}" for key in _RATES)
            table.add_row(row.age, *rates, f"{row.words_a_turn:.2f}", similarity)
        out.print(table)
    if len(result.agents) > 1:
        numbers = [str(number) for number in range(1, len(result.agents) + 1)]
        table = Table("speaker", *numbers, title="\nCross-play, by guesser", title_justify="left", box=None)
        for number, agent, shares in zip(numbers, result.agents, result.cross_play, strict=True):
            table.add_row(f"{number} {printable(agent)}", *(f"{share:.1%}" for share in shares))
        out.print(table)


def _draw(result: "Evaluation", path: Path) -> None:
    from paleogym.benchmarks.evaluation.cro_magnon.communication import SAMPLES
    from paleogym.cro_magnon.display.drawing_sheet import draw_sheet

    messages = [
        sample | {"age": row.age, "caption": f"{sample['word']} → {sample['guess'] or 'no guess'}"}
        for row in result.rows
        if row.agent in result.agents
        for sample in row.samples
    ]
    with atomic_write(path) as file:
        file.write(draw_sheet(messages, SAMPLES).encode())
