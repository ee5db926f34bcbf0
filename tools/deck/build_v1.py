"""Build v1's deck from the lists in `words/`, and the messages of the benchmark's panel. Run `words`, then `pictures`.

What a player may read goes to the game's folder, and what only the panel knows goes to the benchmark's.
"""

from collections import Counter
from pathlib import Path

import numpy as np
import safetensors.numpy
import typer
from numpy.typing import NDArray
from PIL import Image, ImageOps
from scipy import ndimage
from scipy.sparse.csgraph import connected_components

from paleogym.benchmarks.evaluation import cro_magnon as benchmark
from paleogym.cro_magnon.rules import deck as v0
from paleogym.cro_magnon.rules.deck import GRID, read_table
from paleogym.cro_magnon.v1.deck import CARDS, DARKEST, DATA, MEANING_SCALE, PICTURE, SHEET_COLUMNS, SPLITS
from tools.deck import charcoal, clay
from tools.deck.artists import DOWNLOADS, KINDS_THAT_TURN, PACKAGES, PIXELS, Artists, render, silhouette
from tools.deck.embeddings import MPNET, OBSERVED, embed
from tools.deck.tables import Row, hexadecimal, lot, write_table

WORDS = Path(__file__).parent / "words"
PANEL = Path(benchmark.__file__).parent / "data"
SYNONYMS = 0.7  # words are near-synonyms if their cosine exceeds this under either model
SPEAKER, GUESSERS, PANEL_ARTISTS = "openmoji", "noto", ("twemoji", "fluent")

app = typer.Typer(add_completion=False)


def deal(rows: list[Row], published: set[str]) -> list[Row]:
    """Training, validation and test words, in that order, with each group of near-synonyms in one split.

    A group is for training if v0 publishes clues for any of its words.
    """
    if len(rows) != CARDS:
        raise ValueError(f"an age needs {CARDS} words, not {len(rows)}")
    rows = sorted(rows, key=lambda row: lot("split", row))
    vectors = [embed(model, [row["word"] for row in rows]) for model in (OBSERVED, MPNET)]
    _, labels = connected_components(np.maximum(*(each @ each.T for each in vectors)) > SYNONYMS)
    splits: dict[str, list[Row]] = {"test": [], "validation": [], "train": []}
    for label in Counter(labels):
        group = [row | {"group": str(label)} for row, other in zip(rows, labels, strict=True) if other == label]
        names = ["train"] if published & {row["word"] for row in group} else list(splits)
        room = (name for name in names if name == "train" or len(splits[name]) + len(group) <= len(SPLITS[name]))
        splits[next(room)] += group
    assert all(len(words) == len(SPLITS[name]) for name, words in splits.items())
    return [row for name in reversed(splits) for row in sorted(splits[name], key=lambda row: lot("card", row))]


def _public(rows: list[Row], always: list[str], examples: list[str]) -> list[Row]:
    return [
        {key: row[key] for key in always} | {key: "" if card in SPLITS["test"] else row[key] for key in examples}
        for card, row in enumerate(rows)
    ]


@app.command()
def words() -> None:
    """Deal the words onto cards, and compute their meanings."""
    texts = {"gestures": list(v0.GESTURES), "primary_words": list(v0.PRIMARY_WORDS)}
    for name in ("mime", "language", "things"):
        old = [] if name == "things" else read_table(v0.DATA / f"{name}.csv")
        rows = deal(old + read_table(WORDS / f"{name}.csv"), {row["word"] for row in old})
        texts[name] = [row["word"] for row in rows]
        if name == "things":
            write_table(DATA / "things.csv", _public(rows, ["word", "group", "emoji"], ["animation", "kind"]))
        else:
            write_table(DATA / f"{name}.csv", _public(rows, ["word", "group"], ["view0", "view1", "kind"]))
            write_table(PANEL / f"{name}.csv", [{key: row[key] for key in ("word", "view0", "view1")} for row in rows])
    scaled = {name: np.round(embed(OBSERVED, each) * MEANING_SCALE) for name, each in texts.items()}
    meanings = {name: vectors.clip(-127, 127).astype(np.int8) for name, vectors in scaled.items()}
    safetensors.numpy.save_file(meanings, DATA / "meanings.safetensors")


def _shrink(darkness: NDArray, side: int) -> NDArray:
    return np.asarray(Image.fromarray(darkness.astype(np.float32)).resize((side, side), Image.Resampling.BOX))


def _on_grid(darkness: NDArray, side: int) -> NDArray:
    """A drawing reaches the outer points of the grid, which are half a cell inside its edge."""
    return _shrink(np.pad(darkness, PIXELS // (2 * GRID)), side)


def _strokes(svg: str) -> NDArray:
    image = render(svg)
    return np.asarray(image.getchannel("A")) / 255 * np.asarray(ImageOps.invert(image.convert("L"))) / 255


def _edges(image: Image.Image) -> NDArray:
    """The outline of a coloured picture and, more faintly, the edges between its colours."""
    shape, colours = silhouette(image), np.asarray(image.convert("RGB"), float)
    contrast = np.linalg.norm([ndimage.gaussian_gradient_magnitude(colours[..., c], 1.2) for c in range(3)], axis=0)
    inside = ndimage.binary_erosion(shape, iterations=5)
    return np.where(inside, 0.6 * np.minimum(contrast / 25, 1), shape)


def _save_sheet(name: str, pictures: list[NDArray]) -> None:
    shades = np.round(np.clip(pictures, 0, 1) * DARKEST).astype(np.uint8)
    side = shades.shape[-1]
    sheet = shades.reshape(-1, SHEET_COLUMNS, side, side).swapaxes(1, 2).reshape(-1, SHEET_COLUMNS * side)
    Image.fromarray(255 - sheet * (255 // DARKEST)).save(DATA / f"{name}.png", optimize=True)


@app.command()
def pictures(downloads: Path = DOWNLOADS) -> None:
    """Derive the pictures of the things, and the panel's models and drawings. The npm packages go to DOWNLOADS."""
    artists, things = Artists(downloads), {row["word"]: row for row in read_table(WORDS / "things.csv")}
    sheets: dict[str, list[NDArray]] = {}
    panel: dict[str, list[Row]] = {"clay": [], "charcoal": []}
    with typer.progressbar([things[row["word"]] for row in read_table(DATA / "things.csv")]) as bar:
        for thing in bar:
            views = artists.views(thing["emoji"], SPEAKER, thing["kind"] in KINDS_THAT_TURN, PACKAGES)
            by = {view.artist: view.image for view in views}
            shown = {
                "clay_speaker": _shrink(clay.shape_of(by[SPEAKER]), PICTURE),
                "clay_guessers": _shrink(clay.shape_of(by[GUESSERS]), GRID),
                "charcoal_speaker": _on_grid(_strokes(artists.strokes_svg(thing["emoji"])), PICTURE),
                "charcoal_guessers": _on_grid(_edges(by[GUESSERS]), GRID),
            }
            for name, picture in shown.items():
                sheets.setdefault(name, []).append(picture)
            for age, fit in (("clay", clay.sausages), ("charcoal", charcoal.lines_from_colours)):
                row = {"word": thing["word"]} | ({"animation": thing["animation"]} if age == "clay" else {})
                marks = {f"view{view}": hexadecimal(fit(by[artist])) for view, artist in enumerate(PANEL_ARTISTS)}
                panel[age].append(row | marks)
    for name, sheet in sheets.items():
        _save_sheet(name, sheet)
    for age, rows in panel.items():
        write_table(PANEL / f"{age}.csv", rows)


if __name__ == "__main__":
    app()
