"""A seat's view as SVG: the message, and beside it the line-up to guess from or the speaker's card and means."""

from collections.abc import Iterator
from math import ceil, sqrt

from paleogym.cro_magnon.display import drawing_race as race
from paleogym.cro_magnon.display.drawing_gestures import gesture
from paleogym.cro_magnon.display.drawing_message import (
    TERRACOTTA,
    TOKENS,
    animation_label,
    cell_size,
    grid_point,
    motion,
    picture,
    pixels,
    spoken,
    token_rows,
)
from paleogym.cro_magnon.display.drawing_race import ACROSS, CLOCK_HEIGHT, GAP
from paleogym.cro_magnon.display.views import why_over
from paleogym.cro_magnon.rules import actions
from paleogym.cro_magnon.rules.components import LONGEST_MOVE, MAX_TOKENS
from paleogym.cro_magnon.rules.deck import AGES, ANIMATIONS, CLAY, GRID, MIME, RADII
from paleogym.pictures import parts
from paleogym.pictures.icons import icon
from paleogym.pictures.parts import MARGIN, TOP, View
from paleogym.pictures.shapes import SERIF, box, centred, clickable, disc, line, paragraph, placed, text
from paleogym.pictures.style import CHALK, CHARCOAL, FADED, GLOW, OCHRE, PAPER, RUST, SHADOW, WALL, WHITE
from paleogym.util.svg import WIDTH, page

_TOP, _BOTTOM = TOP + race.TRACK_HEIGHT + GAP, race.TRIBES_TOP - GAP
_NEWS_HEIGHT = 32
_STAGE = _BOTTOM - _TOP - _NEWS_HEIGHT - GAP  # the side of the square that holds the message
_NARROW_STAGE = 376  # beside the gestures or primary words
_BELOW_CLOCK = _TOP + CLOCK_HEIGHT + GAP

_VERBS = dict(zip(AGES, ("mime", "model", "say", "draw"), strict=True))
_CHANNELS = dict(zip(AGES, ("with gestures and noises", "in clay", "in primary words", "in charcoal"), strict=True))
_HINTS = {"naga": "Naga: far off", "ouaga": "Ouaga: close", "wrong": "wrong", "out": ""}
_PROMPTS = {
    "opening": "do the Toifair, and spin the top",
    "respin": "spin again, or keep the failed spin",
    "closing": "do the Toifair again",
}


def _heading(view: View) -> str:
    phase, progress = view["phase"], f"Turn {view['turn']}"
    if phase == "talking":
        word = f"“{view['card']['word']}”" if view["card"] else "a word"
        prompt = f"{_VERBS[view['age']]} {word}"
    elif phase in _PROMPTS:
        prompt = _PROMPTS[phase]
    else:
        words = {"toipa": "Rivals may call Toipa", "over": "The game is over"}.get(phase, "Chance has the next move")
        return parts.heading("Cro-Magnon", progress, words, None)
    return parts.heading("Cro-Magnon", progress, prompt, (view["speaker"], view["seat_names"][view["hand"]]))


def _news(view: View, width: float) -> str:
    """The last word, and who got it."""
    y, previous = _BOTTOM - _NEWS_HEIGHT / 2, view["previous"]
    drawn = box(MARGIN, _BOTTOM - _NEWS_HEIGHT, width, _NEWS_HEIGHT, SHADOW)
    if previous is None:
        return drawn + text(MARGIN + 12, y, "No word has been played yet", 13, CHALK)
    solver = "nobody" if previous["solver"] is None else view["seat_names"][previous["solver"]]
    words = f"The last word, “{previous['word']}”, went to {solver}"
    return drawn + text(MARGIN + 12, y, words, 13, PAPER, room=width - 24)


def _hindrances(view: View, x: float, y: float, room: float) -> str:
    notes = ["a Powa has reversed what you see"] * view["mirrored"]
    notes += [f"“{spoken(view['banned'])}” is banned"] if view["banned"] else []
    notes += ["marks may slip"] * ("shake" in view["effects"]) + ["some get lost"] * ("drop" in view["effects"])
    return centred(x, y, "; ".join(notes), 12, RUST, bold=True, room=room) if notes else ""


def _grid() -> Iterator[str]:
    cell = cell_size(_STAGE)
    for point in range(GRID * GRID):
        x, y = grid_point(point % GRID, point // GRID, _STAGE)
        square = box(x - cell / 2, y - cell / 2, cell, cell, "transparent", 4)
        yield clickable([actions.POINT + point], square, disc(x, y, 1.3, FADED, opacity=0.6))


def _pen(view: View) -> str:
    points = [grid_point(across, down, _STAGE) for across, down in view["message"]["pen"]]
    drawn = line("M{:.1f} {:.1f}L{:.1f} {:.1f}".format(*points[0], *points[1]), RUST, 3) if points[1:] else ""
    return drawn + "".join(disc(x, y, 5.5, RUST, stroke=WHITE, stroke_width=1.5, **{"class": "pen"}) for x, y in points)


def _card_picture(view: View, side: float, opacity: float | None = None) -> str:
    card = view["card"]
    return (
        pixels(card["picture"], side, opacity)
        if "picture" in card
        else picture(view["age"], card["marks"], side, opacity)
    )


def _picture_stage(view: View) -> str:
    """The speaker has the card's picture underneath, to trace, and the grid's points on top."""
    age, message, card = view["age"], view["message"], view["card"]
    drawn = box(0, 0, _STAGE, _STAGE, PAPER)
    if view["covered"]:
        drawn += box(0, 0, _STAGE / 2, _STAGE / 2, CHALK)
    if card:
        drawn += _card_picture(view, _STAGE, 0.13)
    elif not (message["marks"] or message["pen"] or view["covered"]):
        drawn += centred(_STAGE / 2, _STAGE / 2, f"The word will appear here, {_CHANNELS[age]}", 14, FADED)
    drawn += (
        picture(age, message["marks"], _STAGE) + _pen(view) + _hindrances(view, _STAGE / 2, _STAGE - 11, _STAGE - 16)
    )
    if view["covered"]:
        drawn += box(6, 6, 126, 22, CHALK) + centred(69, 17, "hidden by a Powa", 13)
    drawn += "".join(_grid()) if card else animation_label(message["animation"], _STAGE - 6, 6)
    return placed(MARGIN, _TOP, drawn)


def _token_stage(view: View, y: float, width: float, height: float, columns: int) -> str:
    age, names = view["age"], view["message"]["marks"]
    drawn = box(0, 0, width, height, PAPER) + placed(6, 6, token_rows(age, names, width - 12, height - 26, columns))
    if not names:
        words = f"Your message: up to {MAX_TOKENS}" if view["card"] else f"The word will appear here, {_CHANNELS[age]}"
        drawn += centred(width / 2, height / 2, words, 14, FADED, room=width - 16)
    return placed(MARGIN, y, drawn, _hindrances(view, width / 2, height - 11, width - 16))


def _tiles(count: int, columns: int, x: float, y: float) -> list[tuple[float, float, float, float]]:
    """Boxes that fill the page from a corner to the tribes, column by column."""
    rows, gap = ceil(count / columns), 4 if count <= 64 else 2
    across, down = (WIDTH - MARGIN - x + gap) / columns, min((_BOTTOM - y + gap) / rows, 110)
    return [(x + place // rows * across, y + place % rows * down, across - gap, down - gap) for place in range(count)]


def _lineup(view: View, left: float) -> Iterator[str]:
    """In alphabetical order, so that a word is quickly found."""
    words = sorted(enumerate(view["lineup"]), key=lambda entry: entry[1]["word"])
    tiles = _tiles(len(words), min(ceil(sqrt(len(words) / 2)), 6), left, _BELOW_CLOCK)
    for (place, entry), (x, y, width, height) in zip(words, tiles, strict=True):
        is_open, size, middle = entry["status"] == "open", min(15, 0.62 * height), x + width / 2
        close, note = entry["status"] == "ouaga", _HINTS.get(entry["status"], "")
        if height < 34:
            note = ""
        level, ink = y + height / 2 - 7 * bool(note), CHARCOAL if is_open or close else CHALK
        struck = {} if is_open else {"text_decoration": "line-through"}
        label = centred(middle, level, entry["word"], size, ink, room=width - 4, **struck)
        label += centred(middle, level + 17, note, 11, RUST if close else OCHRE, bold=True, room=width - 4) * bool(note)
        outline = box(x, y, width, height, PAPER if is_open else GLOW if close else SHADOW, min(8, height / 4))
        yield clickable([actions.GUESS + place], outline, label, title=_HINTS.get(entry["status"], ""))


def _rivals_words(view: View, x: float, y: float, width: float, height: float) -> str:
    """For the speaker: the wrong guesses, and what the word must be told from."""
    wrong = {guess["word"]: guess["hint"] for guess in view["wrong_guesses"]}
    missed = ", ".join(word + (f" ({hint.capitalize()})" if hint else "") for word, hint in reversed(wrong.items()))
    words = ", ".join(sorted(entry["word"] for entry in view["lineup"] if entry["status"] == "open"))
    words = "every word of the age" if view.get("any_word") else words
    drawn = box(x, y, width, height, SHADOW)
    drawn += text(x + 10, y + 15, f"Wrong guesses: {missed or 'none'}", 12, OCHRE, bold=True, room=width - 20)
    return drawn + paragraph(
        x + 10, y + 12 + height / 2, f"They choose from: {words}", width - 20, height - 32, 12, CHALK
    )


def _card(view: View, x: float, y: float, width: float, height: float) -> str:
    card, age, passes = view["card"], view["age"], view["passes"]
    drawn = box(x, y, width, height, GLOW)
    if age in TOKENS:
        advice, room = "One way: " + ", ".join(map(spoken, card["marks"])), width - 24
        advice = advice if card["marks"] else "Find your own way to show it."
    else:
        side, room = height - 12, width - height - 18
        drawn += placed(x + width - side - 6, y + 6, box(0, 0, side, side, PAPER, 5), _card_picture(view, side))
        advice = "Trace the faint picture, or make your own. " + (
            "A sausage is two points and a thickness." + f" Then make it {card['animation']}." * bool(card["animation"])
            if age == AGES[CLAY]
            else "A line is two points."
        )
    drawn += text(x + 12, y + 15, "Your secret word", 11, FADED)
    drawn += text(x + 12 + room, y + 15, f"{passes} pass{'es' * (passes != 1)} left", 11, FADED, anchor="end")
    drawn += text(x + 12, y + 39, card["word"], 24, bold=True, room=room, font_family=SERIF)
    return drawn + paragraph(x + 12, y + 26 + height / 2, advice, room, height - 58, 13)


def _palette(view: View, left: float) -> Iterator[str]:
    """Every gesture or primary word, in alphabetical order. Those of the card's clue are tinted and bold."""
    age, names = view["age"], TOKENS[view["age"]]
    first = actions.GESTURE if age == AGES[MIME] else actions.SAY
    for name, (x, y, width, height) in zip(sorted(names), _tiles(len(names), 8, left, _BELOW_CLOCK), strict=True):
        advised, middle = name in view["card"]["marks"], x + width / 2
        if age == AGES[MIME]:
            label = gesture(name, middle, y + 19, 33)
            label += centred(middle, y + height - 8, spoken(name), 11, room=width)
        else:
            label = centred(middle, y + height / 2, name, 14, bold=advised, room=width - 6)
        label += disc(x + 8, y + 8, 3, CHARCOAL) * advised
        fill = CHALK if name == view["banned"] else GLOW if advised else PAPER
        yield clickable([first + names.index(name)], box(x, y, width, height, fill, 6), label)


def _clay_tools(view: View, x: float, y: float, width: float) -> Iterator[str]:
    yield text(x + 2, y + 6, f"Thickness ({view['message']['clay_left']} clay left)", 12, CHALK)
    step = (width + 4) / len(RADII)
    for index, radius in enumerate(RADII):
        left = x + index * step
        lump = disc(left + step / 2 - 2, y + 41, 1 + 5.5 * radius, TERRACOTTA, stroke=CHARCOAL)
        yield clickable([actions.RADIUS + index], box(left, y + 16, step - 4, 50, PAPER, 6), lump)
    yield text(x + 2, y + 80, "Make it move", 12, CHALK)
    step = (width + 4) / len(ANIMATIONS[1:])
    for index, name in enumerate(ANIMATIONS[1:]):
        left, chosen = x + index * step, name == view["message"]["animation"]
        label = motion(name, left + step / 2 - 2, y + 106, 22)
        label += centred(left + step / 2 - 2, y + 126, "✓ " * chosen + name, 11, bold=chosen, room=step - 6)
        yield clickable([actions.ANIMATE + index], box(left, y + 90, step - 4, 46, GLOW if chosen else PAPER, 6), label)


def _talk(view: View) -> Iterator[str]:
    in_tokens = view["age"] in TOKENS
    stage = _NARROW_STAGE if in_tokens and view["card"] else _STAGE
    left, width = MARGIN + stage + GAP, ACROSS - stage - GAP
    yield race.clock(view, left, _TOP, width) + _news(view, stage)
    if not view["card"]:
        yield _token_stage(view, _TOP, stage, stage, 4) if in_tokens else _picture_stage(view)
        if view.get("any_word"):
            yield _rivals_words(view, left, _BELOW_CLOCK, width, _BOTTOM - _BELOW_CLOCK)
        else:
            yield from _lineup(view, left)
    elif in_tokens:
        yield _card(view, MARGIN, _TOP, stage, 92) + _token_stage(view, _TOP + 100, stage, 208, 4)
        yield _rivals_words(view, MARGIN, _TOP + 316, stage, _STAGE - 316)
        yield from _palette(view, left)
    else:
        clay = view["age"] == AGES[CLAY]
        card_height, tools_height = (140, 144) if clay else (220, 0)
        yield _picture_stage(view) + _card(view, left, _BELOW_CLOCK, width, card_height)
        y = _BELOW_CLOCK + card_height + GAP
        if clay:
            yield from _clay_tools(view, left, y, width)
        yield _rivals_words(view, left, y + tools_height, width, _BOTTOM - y - tools_height)


def _ceremony(view: View) -> tuple[str, str]:
    """A headline and an explanation, for the moments when no card is in play."""
    tribe = view["tribes"][view["speaker"]]
    toifair = f"The Toifair of the {tribe['name']} is to {tribe['toifair']}."
    match view["phase"]:
        case "opening":
            aim = f"The words will come {_CHANNELS[view['age']]}."
            return (
                f"The age of {race.AGE_TITLES[view['age']].lower()}",
                f"{aim} {toifair} It opens and closes their turn.",
            )
        case "respin":
            return "The spin has failed", "This top will soon fall. The speaker may spin once more."
        case "closing":
            return why_over(view), f"{toifair} If they forget it, rivals may call Toipa, and they lose a word."
        case "toipa":
            done = [f"The {when} Toifair was {'done' if it else 'missed'}." for when, it in view["toifairs"].items()]
            stakes = "A call costs the speaker a word if either was missed"
            stakes += "." if "any_word" in view else ", and otherwise costs the caller one."
            return "Toipa?", f"{' '.join(done)} {stakes} Then each word is a square, up to {LONGEST_MOVE}."
    return "One moment", "Chance deals the tribes, spins the top and draws each card."


def _cave(height: float) -> str:
    hands = ((50, 70, 60), (104, 48, 44), (ACROSS - 56, 66, 56), (ACROSS - 110, 104, 40))
    herd = ((90, 104), (190, 66), (ACROSS - 190, 62), (ACROSS - 90, 96))
    return "".join(
        (
            box(0, 0, ACROSS, height, "#e6d2a4", 0),
            line(f"M0 {height - 30}Q240 {height - 80} 480 {height - 36}T{ACROSS} {height - 50}", "#d7bf88", 110),
            *(icon("art", x, y, size, 0.3) for x, y, size in hands),
            *(icon("mammoth", x, height - 24 - size / 2, size, 0.45) for x, size in herd),
        )
    )


def _interlude(view: View) -> Iterator[str]:
    middle = WIDTH / 2
    yield parts.scene(MARGIN, _TOP, ACROSS, _STAGE, _cave(_STAGE)) + _news(view, ACROSS)
    if view["result"]:
        yield icon("fire", middle, _TOP + 70, 96)
        sides = [tribe["seats"] for tribe in view["tribes"]]
        yield parts.result(view, sides, MARGIN + 24, _TOP + 136, ACROSS - 48, 160)
        return
    headline, words = _ceremony(view)
    yield race.spinning_top(view, middle + 50, _TOP + 108, 84) + parts.pawn(
        view["speaker"], middle - 62, _TOP + 90, 124
    )
    yield box(middle - 250, _TOP + 170, 500, 150, PAPER, 12, stroke=CHARCOAL, stroke_width=2)
    yield centred(middle, _TOP + 200, headline, 22, bold=True, font_family=SERIF)
    yield paragraph(middle, _TOP + 264, words, 464, 88, 15, anchor="middle")


def draw(view: View, seat: int) -> str:
    middle = _talk(view) if view["lineup"] else _interlude(view)
    drawn = [_heading(view), race.track(view), *middle, race.tribes(view, seat)]
    return page("".join(drawn), f"Cro-Magnon, turn {view['turn']}", WALL)
