"""Build v0's deck: derive the pictures of the emoji that its tables name, and deal the words onto the cards."""

from itertools import cycle
from pathlib import Path

import typer

from paleogym.cro_magnon.rules.deck import AGES, CARDS, CHARCOAL, CLAY, DATA, read_table
from tools.deck import charcoal, clay
from tools.deck.artists import DOWNLOADS, KINDS_THAT_TURN, Artists
from tools.deck.tables import Row, hexadecimal, lot, write_table


def deal(rows: list[Row]) -> list[Row]:
    """Training, validation and test words, with each kind shared 2 : 1 : 1. The order given makes no difference."""
    if len(rows) != CARDS:
        raise ValueError(f"an age needs {CARDS} words, not {len(rows)}")
    splits: tuple[list[Row], ...] = ([], [], [])
    for row, split in zip(sorted(rows, key=lambda row: (row["kind"], lot("split", row))), cycle((0, 1, 0, 2))):
        splits[split].append(row)
    return [row for split in splits for row in sorted(split, key=lambda row: lot("card", row))]


def picture_row(age: int, thing: Row, artists: Artists) -> Row:
    first = thing["artists"].split()[0] if age == CLAY else "openmoji"
    views = artists.views(thing["emoji"], first, may_turn=thing["kind"] in KINDS_THAT_TURN)
    row = {"word": thing["word"], "kind": thing["kind"]}
    if age == CLAY:
        row["animation"] = thing["animation"]
        marks = [clay.sausages(view.image) for view in views]
    else:
        marks = [charcoal.lines_from_strokes(artists.strokes_svg(thing["emoji"]))]
        marks += [charcoal.lines_from_colours(view.image) for view in views[1:]]
    row |= {"emoji": thing["emoji"], "artists": " ".join(view.artist for view in views)}
    return row | {f"view{view}": hexadecimal(picture) for view, picture in enumerate(marks)}


def main(downloads: Path = DOWNLOADS) -> None:
    """Rewrite the deck's tables. The npm packages are kept in DOWNLOADS."""
    tables, artists = {name: deal(read_table(DATA / f"{name}.csv")) for name in AGES}, Artists(downloads)
    for age in (CLAY, CHARCOAL):
        with typer.progressbar(tables[AGES[age]], label=AGES[age]) as things:
            tables[AGES[age]] = [picture_row(age, thing, artists) for thing in things]
    for name, rows in tables.items():
        write_table(DATA / f"{name}.csv", rows)


if __name__ == "__main__":
    typer.run(main)
