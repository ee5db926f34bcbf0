"""Cro-Magnon's board for the table: the message, the words or the means to show one, and the race."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from paleogym.authoring import Canvas, Chip, Panel, Tile, View, counted, listing
from paleogym.cro_magnon.display.drawing_gestures import gesture
from paleogym.cro_magnon.display.drawing_message import TOKENS, grid_point, motion, picture, spoken
from paleogym.cro_magnon.display.drawing_race import AGE_ICONS, AGE_TITLES, spinning_top
from paleogym.cro_magnon.display.narration import CHANNELS, HINTS, powa_words
from paleogym.cro_magnon.display.views import why_over
from paleogym.cro_magnon.rules.components import ARRIVAL, LONGEST_MOVE, MAX_TOKENS
from paleogym.cro_magnon.rules.deck import ANIMATIONS, GRID, MAX_LINES, MAX_SAUSAGES
from paleogym.pictures.icons import icon
from paleogym.pictures.parts import pawn, vignette
from paleogym.pictures.shapes import box, disc, line, spread, tag
from paleogym.pictures.style import CHALK, FADED, GLOW, RUST, WHITE

AGE_COLOURS = {"mime": "#d9e1b4", "clay": "#f4d2b4", "language": "#cbe1e9", "charcoal": "#e0dad3"}
_SIDE = 360
_PAINTINGS = (("art", 30, 30, 36), ("mammoth", 60, 88, 56), ("art", 372, 34, 32), ("mammoth", 340, 90, 48))
_POINTS = [(f"point {x} {y}", *grid_point(x, y, 1)) for y in range(GRID) for x in range(GRID)]


@cache
def token_tile(age: str, name: str) -> Tile:
    drawn = vignette(48, 48, gesture(name, 24, 24, 44)) if age == "mime" else ""
    return Tile(f"token {name}", spoken(name), picture=drawn)


def drawing(age: str, marks: Sequence[Sequence[int]], *layers: str, under: str = "") -> str:
    return vignette(_SIDE, _SIDE, under, picture(age, marks, _SIDE), *layers)


@cache
def _grid() -> str:
    return line("".join(f"M{x * _SIDE:.0f} {y * _SIDE:.0f}h.1" for _, x, y in _POINTS), FADED, 2.4, opacity=0.6)


def _faint(rows: Sequence[str]) -> str:
    """The picture on a card of v1, whose rows have a hexadecimal shade for each pixel."""
    (corner, _), (cell_end, _) = grid_point(0, 0, _SIDE), grid_point(1, 0, _SIDE)
    cell, side = cell_end - corner, (cell_end - corner) * GRID / max(len(rows), 1)
    runs = ((y, run) for y, row in enumerate(rows) for run in re.finditer("[6-9a-f]+", row))
    path = "".join(
        f"M{corner - cell / 2 + run.start() * side:.0f} {corner - cell / 2 + (y + 0.5) * side:.1f}"
        f"h{len(run[0]) * side:.0f}"
        for y, run in runs
    )
    return tag("path", "", d=path, stroke=FADED, stroke_width=f"{side:.2f}", stroke_linecap="butt", opacity=0.3)


def _hindrances(view: View) -> str:
    notes = ["A Powa has reversed what you see."] * view["mirrored"]
    notes += ["A Powa hides the top left quarter."] * view["covered"]
    notes += [f"“{spoken(view['banned'])}” is banned."] if view["banned"] else []
    notes += ["New marks may slip."] * ("shake" in view["effects"])
    return " ".join(notes + ["Some of the message gets lost."] * ("drop" in view["effects"]))


def _refusal(view: View) -> str:
    message, clay = view["message"], view["age"] == "clay"
    if len(message["marks"]) == (MAX_SAUSAGES if clay else MAX_LINES):
        return f"A picture has at most {len(message['marks'])} {'sausages' if clay else 'lines'}. Wait, or clear it."
    if len(message["pen"]) == 2:
        return "First choose how thick this sausage is."
    if message["pen"]:
        return f"The {message['clay_left']} clay that is left is too little for so long a sausage. End it nearer."
    return "There is not enough clay left for another sausage. Wait, or clear the model."


def _picture(view: View) -> Panel:
    age, message, card = view["age"], view["message"], view["card"]
    pen = [grid_point(x, y, _SIDE) for x, y in message["pen"]]
    layers = [disc(x, y, 5, RUST) for x, y in pen]
    layers += [line("M{} {}L{} {}".format(*pen[0], *pen[1]), RUST, 3)] if pen[1:] else []
    under = box(0, 0, _SIDE / 2, _SIDE / 2, CHALK, 0) * view["covered"]
    under += picture(age, card["marks"], _SIDE, 0.15) + _faint(card.get("picture", ())) + _grid() if card else ""
    notes = [f"It moves: {message['animation']}."] * bool(message["animation"])
    notes += [f"{message['clay_left']} clay left."] * bool(card and age == "clay")
    title = f"A picture of {counted(len(message['marks']), 'sausage' if age == 'clay' else 'line')}"
    tile = Tile("message", title, picture=drawing(age, message["marks"], *layers, under=under))
    start = (pen[0][0] / _SIDE, pen[0][1] / _SIDE) if pen else None
    canvas = Canvas(_POINTS, start, _refusal(view)) if card else None
    note = " ".join([*notes, _hindrances(view)]).strip()
    return Panel(f"The message, {CHANNELS[age]}", [tile], note, "picture", "stage", canvas=canvas)


def _tokens(view: View) -> Panel:
    age, marks = view["age"], view["message"]["marks"]
    tiles = [token_tile(age, name)._replace(key=f"mark {place}", colour=GLOW) for place, name in enumerate(marks)]
    note = _hindrances(view) or ("" if marks else f"Nothing yet. It can have up to {MAX_TOKENS} parts.")
    return Panel(f"The message, {CHANNELS[age]}", tiles, note, "large", "stage", 76)


def _lineup(view: View) -> Panel:
    """In alphabetical order, so that a word is quickly found."""
    tiles, is_typed = [], view.get("any_word")
    for place, entry in sorted(enumerate(view["lineup"]), key=lambda pair: pair[1]["word"]):
        status = entry["status"]
        if is_typed and status in ("open", "out"):
            continue
        note = {"open": "", "out": "ruled out", "wrong": "wrong", "naga": "far off", "ouaga": "close"}[status]
        colour = "" if status == "open" else GLOW if status == "ouaga" else CHALK
        about = f"It is not the word: {HINTS.get(status, note)}." * bool(note)
        tiles.append(Tile(f"word {place}", entry["word"], [note], about, colour=colour))
    note = "Type your guess in the box, which suggests the words of this age." if is_typed else ""
    return Panel("Which word is it?", tiles, note, "tiles" if is_typed else "words", tile_width=84)


def _card(view: View) -> Panel:
    card, age = view["card"], view["age"]
    marks = card.get("marks", ())
    if age in TOKENS:
        advice = f"One way: {listing(map(spoken, marks))}." * bool(marks)
    else:
        advice = "Trace the faint picture, or make your own."
        advice += f" Then make it {card['animation']}." if card.get("animation") else ""
    hints = {guess["word"]: guess["hint"] for guess in view["wrong_guesses"]}
    wrong = [f"{word} ({hint.title()})" if hint else word for word, hint in hints.items()]
    about = "The others choose from: " + ", ".join(sorted(entry["word"] for entry in view["lineup"])) + "."
    about = "The others may name any word of this age." if view.get("any_word") else about
    rows = [advice, f"Wrong guesses: {', '.join(wrong)}." * bool(wrong)]
    return Panel(
        "Your secret word", [Tile("card", card["word"], rows, about, colour=GLOW)], place="stage", tile_width=200
    )


def _palette(view: View) -> Panel:
    """Those of the card's clue come first, and then all others in alphabetical order."""
    age, advised = view["age"], view["card"].get("marks", [])
    names = [*dict.fromkeys([*advised, *sorted(TOKENS[age])])]
    tiles = [token_tile(age, name)._replace(colour=GLOW * (name in advised)) for name in names]
    return Panel("Add a gesture" if age == "mime" else "Add a primary word", tiles, kind="words", tile_width=70)


def _animations() -> Panel:
    tiles = [
        Tile(f"animate {name}", name, picture=vignette(28, 28, motion(name, 14, 14, 22))) for name in ANIMATIONS[1:]
    ]
    return Panel("Make the model move", tiles, kind="words", tile_width=70)


def _ceremony(view: View, names: Sequence[str]) -> Panel:
    tribe = view["tribes"][view["speaker"]]
    rows = [
        [Chip(f"pawn {view['speaker']}", f"Speaker: {names[view['hand']]}")],
        [Chip(AGE_ICONS[view["age"]], f"The words come {CHANNELS[view['age']]}")],
    ]
    if view["phase"] in ("opening", "closing", "toipa"):
        rows.append([Chip("fire", f"The ritual, or Toifair, of this tribe is to {tribe['toifair']}")])
    for when, done in view["toifairs"].items() if view["phase"] == "toipa" else ():
        rows.append([Chip("", f"The {when} Toifair was {'done' if done else 'missed'}.")])
    title = why_over(view) if view["phase"] in ("closing", "toipa") else "The top is about to spin"
    cave = box(-900, 0, 2200, 130, "#e6d2a4", 0) + line("M-900 130H0Q100 105 200 124T400 120H1300", "#d7bf88", 40)
    cave += "".join(icon(name, x, y, size, 0.4) for name, x, y, size in _PAINTINGS)
    scene = vignette(400, 130, cave, pawn(view["speaker"], 165, 68, 96), spinning_top(view, 245, 84, 60))
    return Panel("This turn", [Tile("ceremony", title, rows, "", scene, AGE_COLOURS[view["age"]])], tile_width=240)


def _squares(view: View, squares: list[int]) -> str:
    """A stretch of the track, with the pawns on it."""
    drawn = ""
    for place, square in enumerate(squares):
        here = [index for index, tribe in enumerate(view["tribes"]) if tribe["square"] == square]
        drawn += box(30 * place + 3, 4, 26, 46, GLOW if square == ARRIVAL else WHITE, 6)
        for index, y in zip(here, spread(27, len(here), min(14, 42 / max(1, len(here)))), strict=True):
            drawn += pawn(index, 30 * place + 16, y, 27 if len(here) == 1 else 20)
    return vignette(30 * len(squares) + 2, 52, drawn)


def _track(view: View) -> Panel:
    tiles = []
    for age, run in groupby(enumerate(view["track"]), lambda pair: pair[1]):
        squares = [square for square, _ in run]
        about = f"A speaker on these squares shows the words {CHANNELS[age]}."
        span = [Chip(AGE_ICONS[age], f"squares {squares[0]} to {squares[-1]}")]
        if squares[-1] == ARRIVAL - 1:
            squares.append(ARRIVAL)
        tiles.append(Tile(f"age {age}", AGE_TITLES[age], [span], about, _squares(view, squares), AGE_COLOURS[age]))
    return Panel(f"The race to square {ARRIVAL}", tiles, place="foot", tile_width=150)


def _tribe(view: View, index: int, names: Sequence[str]) -> Tile:
    tribe, over = view["tribes"][index], view["phase"] == "over"
    speaks = index == view["speaker"] and not over
    guesses = f"{counted(tribe['guesses'], 'guess', 'guesses')} to spare"
    role = "speaking" if speaks else "frozen" if tribe["frozen"] else guesses
    rows = [] if over else [f"{counted(tribe['words'], 'word')} this turn; {role}"]
    about = f"The {tribe['name']}. Each word is a square at the end of the turn, up to {LONGEST_MOVE}."
    if tribe["powa"]:
        about += f" Their Powa can {powa_words(view, tribe)}, once a turn."
        rows.append("Powa used" if tribe["powa_used"] else f"Powa: {powa_words(view, tribe)}")
    title = listing(names[seat] for seat in tribe["seats"])
    return Tile(f"tribe {index}", title, rows, about, side=index, badge=f"square {tribe['square']}", current=speaks)


def panels(view: View, names: Sequence[str]) -> Iterator[Panel]:
    if view["phase"] == "talking":
        yield _tokens(view) if view["age"] in TOKENS else _picture(view)
        if not view["card"]:
            yield _lineup(view)
        elif view["age"] in TOKENS:
            yield from (_card(view), _palette(view))
        else:
            yield _card(view)._replace(place="side")
            yield from [_animations()] * (view["age"] == "clay")
    elif view["phase"] != "over":
        yield _ceremony(view, names)
    yield Panel(
        "Tribes", [_tribe(view, index, names) for index in range(len(view["tribes"]))], place="foot", tile_width=170
    )
    yield _track(view)
