"""A blind test of messages: each is unlabelled, with its line-up, and the marking of a reader's answers."""

import io
import json
from pathlib import Path
from typing import Any

import typer
from PIL import Image

import paleogym
from paleogym.cro_magnon.display.drawing_message import TOKENS
from paleogym.cro_magnon.display.drawing_sheet import draw_sheet
from paleogym.cro_magnon.rules.deck import AGES
from paleogym.pictures import rgb_array
from paleogym.util.files import atomic_write

QUESTIONS, A_SHEET = 40, 10
app = typer.Typer(add_completion=False)


def _questions(age: str, seed: int) -> list[dict[str, Any]]:
    """A guesser's view of different test words, once the champion has nothing to add."""
    game = paleogym.load("cro_magnon", version=1, ages=age, ritual=False, top=400, split="test", lineup=32)
    found = {}
    seed += 1000 * AGES.index(age)  # or clay and charcoal would ask for the same words, and help each other
    speaker = paleogym.agents.load("champion", game, seed)
    while len(found) < QUESTIONS:
        state, seed = game.new(seed), seed + 1
        while not state.view(0)["idle"]:
            state.step(speaker.act(state) if state.player == 0 else "wait")
        found[state.view(0)["card"]["word"]] = state.view(1)
    return [view | {"word": word} for word, view in found.items()]


def _save_sheet(path: Path, messages: list[dict[str, Any]], columns: int, width: int) -> None:
    with atomic_write(path) as file, io.BytesIO() as png:
        Image.fromarray(rgb_array(draw_sheet(messages, columns), width)).quantize(64).save(png, "png", optimize=True)
        file.write(png.getvalue())


@app.command()
def write(folder: Path, seed: int = 0) -> None:
    """Write the questions, without their answers."""
    folder.mkdir(parents=True)
    for age in AGES:
        views, lines = _questions(age, seed), []
        for number, view in enumerate(views, 1):
            message = " ".join(view["message"]["marks"]) if age in TOKENS else "(see the picture)"
            moves = f" [animation: {view['message']['animation']}]" if view["message"]["animation"] else ""
            lines.append(f"{number}. {message}{moves}\n   {', '.join(each['word'] for each in view['lineup'])}\n")
        (folder / f"{age}.txt").write_text("".join(lines))
        messages = [view["message"] | {"age": age, "caption": number} for number, view in enumerate(views, 1)]
        for first in range(0, 0 if age in TOKENS else QUESTIONS, A_SHEET):
            _save_sheet(folder / f"{age}_{first + 1:02}.png", messages[first : first + A_SHEET], 5, 1500)


@app.command()
def mark(answers: Path, seed: int = 0) -> None:
    """ANSWERS is JSON, with a list of words for each age."""
    given = json.loads(answers.read_text())
    for age in AGES:
        views = _questions(age, seed)
        right = sum(view["word"] == word for view, word in zip(views, given[age], strict=True))
        print(f"{age}: {right} of {QUESTIONS}")


@app.command()
def sheet(path: Path) -> None:
    """Draw v0's contact sheet: both views of the first words of each age."""
    cards = paleogym.load("cro_magnon", version=0).components["cards"]
    messages = [
        {"age": age, "marks": card[age]["views"][view], "animation": card[age]["animation"], "caption": caption}
        for age in AGES
        for card in cards[: 4 if age in TOKENS else 8]
        for view, caption in enumerate([card[age]["word"], f"{card[age]['word']}, other view"])
    ]
    _save_sheet(path, messages, 8, 1400)


if __name__ == "__main__":
    app()
