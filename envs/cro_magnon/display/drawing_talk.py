"""The pieces of a card in play: the message, the words to guess from, and the speaker's card and means."""

from collections.abc import Iterator
from functools import cache, lru_cache

from paleogym.authoring import Box, Piece, View
from paleogym.cro_magnon.display.drawing_gestures import gesture
from paleogym.cro_magnon.display.drawing_message import (
    TERRACOTTA,
    TOKENS,
    animation_label,
    grid_point,
    motion,
    picture,
    pixels,
    spoken,
    token,
)
from paleogym.cro_magnon.display.narration import CHANNELS
from paleogym.cro_magnon.rules.components import MAX_TOKENS
from paleogym.cro_magnon.rules.deck import ANIMATIONS, GRID, RADII
from paleogym.pictures import parts
from paleogym.pictures.icons import icon
from paleogym.pictures.shapes import box, centred, disc, line, paragraph, path, placed, text
from paleogym.pictures.style import BARK, CHALK, CHARCOAL, FADED, GLOW, OCHRE, PAPER, RUST, SERIF, SHADOW

_STONE = "#f3e6c8"
_NOTES = {"naga": "far off", "ouaga": "close", "wrong": "wrong", "out": "", "open": ""}


@cache
def _slab(width: float, height: float) -> str:
    """The rock that a message is shown on."""
    cracks = f"M4 {0.2 * height:.0f}l12 5l5 9M{width - 4:.0f} {0.74 * height:.0f}l-14-3l-6-9"
    shade = f"M4 {height - 4:g}V{0.9 * height:g}Q{0.4 * width:g} {0.8 * height:g} {width - 4:g} {0.94 * height:g}"
    drawn = parts.card(width, height, _STONE) + path(f"{shade}V{height - 4:.0f}Z", "#ecdcb8") + line(cracks, CHALK, 1.2)
    return drawn + box(1.5, 1.5, width - 3, height - 3, "none", 7, stroke=BARK, stroke_width=3)


def _hindrances(view: View, x: float, y: float, room: float) -> str:
    banned = view["banned"] and spoken(view["banned"])
    notes = {
        "a Powa has reversed what you see": view["mirrored"],
        f"“{banned}” is banned": banned,
        "marks may slip": "shake" in view["effects"],
        "some get lost": "drop" in view["effects"],
    }
    words = "; ".join(note for note, holds in notes.items() if holds)
    return centred(x, y, words, 12, RUST, bold=True, room=room) if words else ""


def _placeholder(view: View, width: float, height: float) -> str:
    words = f"The word will appear here, {CHANNELS[view['age']]}"
    if view["card"]:
        words = f"Your message, in up to {MAX_TOKENS} parts"
    return paragraph(width / 2, height / 2, words, width - 40, height, 14, FADED, anchor="middle")


@cache
def _grid(side: float) -> str:
    points = (grid_point(across, down, side) for down in range(GRID) for across in range(GRID))
    return line("".join(f"M{x:.1f} {y:.1f}h.1" for x, y in points), FADED, 2.4, opacity=0.6)


def _pen(view: View, side: float) -> str:
    points = [grid_point(across, down, side) for across, down in view["message"]["pen"]]
    drawn = line("M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*points[0], *points[1]), RUST, 3) if points[1:] else ""
    return drawn + "".join(disc(x, y, 5, RUST) for x, y in points)


def _card_picture(view: View, side: float, opacity: float | None = None) -> str:
    card = view["card"]
    if "picture" in card:
        return pixels(card["picture"], side, opacity)
    return picture(view["age"], card["marks"], side, opacity)


def picture_piece(view: View, place: Box) -> Piece:
    """A model or a drawing, in a square. The speaker has the card's picture underneath to trace, and the grid."""
    message = view["message"]
    side = place.width
    drawn = _slab(side, side)
    if view["covered"]:
        drawn += box(3, 3, side / 2 - 3, side / 2 - 3, CHALK, 5)
    if view["card"]:
        drawn += _card_picture(view, side, 0.16) + _grid(side)
    elif not (message["marks"] or message["pen"] or view["covered"]):
        drawn += _placeholder(view, side, side)
    drawn += picture(view["age"], message["marks"], side) + _pen(view, side)
    drawn += _hindrances(view, side / 2, side - 12, side - 16)
    drawn += centred(side / 4, 16, "hidden by a Powa", 12, room=side / 2 - 12) if view["covered"] else ""
    return Piece("message", place, drawn + animation_label(message["animation"], side - 7, 7))


def token_pieces(view: View, place: Box) -> Iterator[Piece]:
    """Gestures or primary words in reading order, as large as their number allows."""
    marks = view["message"]["marks"]
    slab = _slab(place.width, place.height) + _hindrances(view, place.width / 2, place.height - 12, place.width - 16)
    yield Piece("", place, slab + ("" if marks else _placeholder(view, place.width, place.height)))
    inside = Box(place.x + 7, place.y + 7, place.width - 14, place.height - 26)
    count = max(len(marks), 2)
    layouts = (inside.grid(count, columns, 2) for columns in range(1, 7))
    cells = max(layouts, key=lambda cells: min(cells[0].width, 1.1 * cells[0].height))
    for index, (name, cell) in enumerate(zip(marks, cells, strict=False)):
        width = min(cell.width, 1.3 * cell.height) if view["age"] == "mime" else 0.94 * cell.width
        drawn = token(view["age"], name, cell.width / 2, cell.height / 2, width, min(cell.height, 1.2 * width))
        yield Piece(f"mark {index}", cell, drawn)


@lru_cache(1024)
def _word(word: str, status: str, width: float, height: float) -> str:
    note = _NOTES[status] if height >= 36 else ""
    size = max(12, min(16, 0.5 * height))
    level = height / 2 - (7 if note else 0)
    if status == "open":
        return parts.card(width, height, corner=6) + centred(width / 2, level, word, size, room=width - 6)
    is_close = status == "ouaga"
    drawn = box(0, 0, width, height, GLOW if is_close else SHADOW, 6)
    ink = CHARCOAL if is_close else CHALK
    drawn += centred(width / 2, level, word, size, ink, room=width - 6, text_decoration="line-through")
    return drawn + (centred(width / 2, level + 16, note, 12, RUST if is_close else OCHRE, bold=True) if note else "")


def lineup_pieces(view: View, place: Box, columns: int) -> Iterator[Piece]:
    """In alphabetical order, so that a word is quickly found."""
    words = sorted(enumerate(view["lineup"]), key=lambda pair: pair[1]["word"])
    cells = place.grid(len(words), columns, 5 if len(words) <= 64 else 2)
    for (index, entry), cell in zip(words, cells, strict=True):
        yield Piece(f"word {index}", cell, _word(entry["word"], entry["status"], cell.width, cell.height))


def guesses_piece(view: View, place: Box) -> Piece:
    """The wrong guesses and, for a speaker, the words that theirs must be told from."""
    hints = {guess["word"]: guess["hint"] for guess in view["wrong_guesses"]}
    wrong = ", ".join(f"{word} ({_NOTES[hint]})" if hint else word for word, hint in reversed(hints.items()))
    words = f"Wrong guesses: {wrong}." if wrong else "No wrong guesses yet."
    if view.get("any_word"):
        words += " Any word of the age can be named."
    else:
        words += " They choose from: "
        words += ", ".join(sorted(entry["word"] for entry in view["lineup"] if entry["status"] == "open"))
    drawn = box(0, 0, place.width, place.height, SHADOW)
    return Piece(
        "", place, drawn + paragraph(10, place.height / 2, words, place.width - 20, place.height - 8, 14, CHALK)
    )


def card_piece(view: View, place: Box) -> Piece:
    """The secret word, with its clue or, if there is room, its picture."""
    card = view["card"]
    room = place.width - 24
    drawn = parts.card(place.width, place.height, GLOW)
    drawn += box(3.5, 3.5, place.width - 7, place.height - 7, "none", 5, stroke=RUST, stroke_opacity=0.5)
    is_tall = place.height > 90
    if view["age"] in TOKENS:
        advice = "One way: " + ", ".join(map(spoken, card["marks"])) if card["marks"] else "Find a way to show it."
    else:
        advice = "Trace it, or make your own."
        advice += f" Then make it {card['animation']}." if card.get("animation") else ""
        if is_tall:
            side = place.height - 18
            room -= side + 6
            drawn += placed(place.width - side - 9, 9, box(0, 0, side, side, PAPER, 5), _card_picture(view, side))
    if is_tall:
        drawn += text(12, 18, "Your secret word", 12, FADED)
        drawn += text(12, 43, card["word"], 26, bold=True, room=room - 10, font_family=SERIF)
        drawn += paragraph(12, 27 + place.height / 2, advice, room, place.height - 66, 13)
    else:
        drawn += text(12, place.height / 2, card["word"], 20, bold=True, room=0.38 * room, font_family=SERIF)
        drawn += paragraph(12 + 0.44 * room, place.height / 2, advice, 0.57 * room, place.height - 6)
    return Piece("card", place, drawn)


@lru_cache(1024)
def _means(age: str, name: str, fill: str, width: float, height: float) -> str:
    drawn = parts.card(width, height, fill, corner=6)
    if age != "mime":
        return drawn + centred(width / 2, height / 2, name, 14, bold=fill == GLOW, room=width - 6)
    drawn += gesture(name, width / 2, (height - 14) / 2, height - 20)
    return drawn + centred(width / 2, height - 9.5, spoken(name), 12, bold=fill == GLOW, room=width - 3)


def palette_pieces(view: View, place: Box, columns: int) -> Iterator[Piece]:
    """The gestures or primary words of the card's clue, and then all others in alphabetical order."""
    advised = view["card"]["marks"]
    names = [*dict.fromkeys([*advised, *sorted(TOKENS[view["age"]])])]
    for name, cell in zip(names, place.grid(len(names), columns, 4), strict=True):
        fill = CHALK if name == view["banned"] else GLOW if name in advised else PAPER
        yield Piece(f"token {name}", cell, _means(view["age"], name, fill, cell.width, cell.height))


def thickness_pieces(place: Box, columns: int) -> Iterator[Piece]:
    for index, cell in enumerate(place.grid(len(RADII), columns, 4)):
        radius = 1.5 + (min(cell.width, cell.height) / 2 - 5) * RADII[index] / RADII[-1]
        lump = disc(cell.width / 2, cell.height / 2, radius, TERRACOTTA, stroke=CHARCOAL)
        yield Piece(f"radius {index}", cell, parts.card(cell.width, cell.height, corner=6) + lump)


def animation_pieces(view: View, place: Box) -> Iterator[Piece]:
    names = ANIMATIONS[1:]
    for name, cell in zip(names, place.grid(len(names), len(names), 4), strict=True):
        is_chosen = name == view["message"]["animation"]
        drawn = parts.card(cell.width, cell.height, GLOW if is_chosen else PAPER, corner=6)
        drawn += motion(name, cell.width / 2, cell.height / 2 - 7, 22)
        drawn += centred(cell.width / 2, cell.height - 10, name, 12, bold=is_chosen, room=cell.width - 4)
        yield Piece(f"animate {name}", cell, drawn)


@cache
def cave(width: float, height: float) -> str:
    """A painted wall, in the light of a fire."""
    wall = parts.landscape(
        width,
        height,
        (100, 100),
        box(0, 0, 100, 100, "#a8784a", 0),
        path("M0 100V34Q6 2 50 0T100 36V100Z", "#cda36c"),
        path("M9 100V48Q14 10 50 8T91 48V100Z", "#e3c48e"),
        path("M24 100V56Q28 22 50 20T76 56V100Z", "#efd8a8"),
        path("M0 100V80Q26 72 50 77T100 76V100Z", "#9a7348"),
    )
    size = min(width / 9, height / 5)
    paintings = (
        ("art", 0.1, 0.3, 0.7),
        ("art", 0.17, 0.2, 0.5),
        ("art", 0.88, 0.27, 0.7),
        ("sun", 0.79, 0.17, 0.5),
        ("mammoth", 0.13, 0.58, 1.3),
        ("mammoth", 0.88, 0.6, 1.0),
        ("spears", 0.78, 0.47, 0.5),
    )
    return wall + "".join(icon(name, x * width, y * height, share * size, 0.4) for name, x, y, share in paintings)
