"""Cro-Magnon's board in words: the message, the words or the means to show one, and the race."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from paleogym.authoring import Canvas, Chip, Panel, Tile, View, counted, listing, whom
from paleogym.cro_magnon.display.drawing_message import TOKENS, grid_point, spoken
from paleogym.cro_magnon.display.drawing_race import AGE_ICONS, AGE_TITLES
from paleogym.cro_magnon.display.narration import CHANNELS, HINTS, powa_words
from paleogym.cro_magnon.display.views import why_over
from paleogym.cro_magnon.rules.components import ARRIVAL, LONGEST_MOVE, MAX_TOKENS
from paleogym.cro_magnon.rules.deck import ANIMATIONS, GRID, MAX_LINES, MAX_SAUSAGES

_POINTS = [(f"point {x} {y}", *grid_point(x, y, 1)) for y in range(GRID) for x in range(GRID)]


def _mark(mark: Any) -> str:
    if isinstance(mark, str):
        return mark
    x0, y0, x1, y1, *radius = mark
    return f"({x0} {y0})-({x1} {y1})" + "".join(f" radius {index}" for index in radius)


def marks_in_words(message: View) -> str:
    text = ", ".join(map(_mark, message["marks"])) or "nothing"
    return text + (f"; animation: {message['animation']}" if message["animation"] else "")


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


def _coordinates(message: View) -> str:
    lines = [
        f"Points are (x y), from 0 to {GRID - 1}, with (0 0) at the top left.",
        f"The marks: {marks_in_words(message)}.",
    ]
    for key, title in (("pen", "The mark in progress"), ("other_pen", "The other speaker's mark in progress")):
        if message.get(key):
            lines.append(f"{title}: {'-'.join(f'({x} {y})' for x, y in message[key])}.")
    return "\n".join(lines)


def _picture(view: View) -> Panel:
    age, message, card = view["age"], view["message"], view["card"]
    notes = [f"It moves: {message['animation']}."] * bool(message["animation"])
    notes += [f"{message['clay_left']} clay left."] * (age == "clay")
    title = f"A picture of {counted(len(message['marks']), 'sausage' if age == 'clay' else 'line')}"
    tile = Tile("message", title)
    start = None
    if message["pen"]:
        x, y = message["pen"][0]
        start = grid_point(x, y, 1)
    canvas = Canvas(_POINTS, start, _refusal(view)) if card else None
    note = " ".join([*notes, _hindrances(view)]).strip()
    return Panel(f"The message, {CHANNELS[age]}", [tile], note, canvas=canvas, diagram=_coordinates(message))


def _tokens(view: View) -> Panel:
    age, marks = view["age"], view["message"]["marks"]
    tiles = [Tile(f"mark {place}", spoken(name)) for place, name in enumerate(marks)]
    note = _hindrances(view) or ("" if marks else f"Nothing yet. It can have up to {MAX_TOKENS} parts.")
    return Panel(f"The message, {CHANNELS[age]}", tiles, note)


def _lineup(view: View) -> Panel:
    """In alphabetical order, so that a word is quickly found."""
    tiles, is_typed = [], view.get("any_word")
    for place, entry in sorted(enumerate(view["lineup"]), key=lambda pair: pair[1]["word"]):
        status = entry["status"]
        if is_typed and status in ("open", "out"):
            continue
        note = {"open": "", "out": "ruled out", "wrong": "wrong", "naga": "far off", "ouaga": "close"}[status]
        about = f"It is not the word: {HINTS.get(status, note)}." * bool(note)
        tiles.append(Tile(f"word {place}", entry["word"], [note], about, badge="" if is_typed else f"guess {place}"))
    note = 'Name any word of this age, as in "guess cat".' if is_typed else ""
    return Panel("Which word is it?", tiles, note, searchable=not is_typed)


def _card(view: View) -> Panel:
    card, age = view["card"], view["age"]
    marks = card.get("marks", ())
    advice = f"One way: {listing(map(spoken, marks))}." if marks and age in TOKENS else ""
    diagram = f"One way: {marks_in_words(card)}." if marks and age not in TOKENS else ""
    hints = {guess["word"]: guess["hint"] for guess in view["wrong_guesses"]}
    wrong = [f"{word} ({hint.title()})" if hint else word for word, hint in hints.items()]
    choice = "The others may name any word of this age."
    if not view.get("any_word"):
        choice = f"The others choose from: {', '.join(sorted(entry['word'] for entry in view['lineup']))}."
    rows = [advice, f"Wrong guesses: {', '.join(wrong)}." if wrong else "", choice]
    tile = Tile("card", card["word"], rows, badge=f"{counted(view['passes'], 'pass', 'passes')} left")
    return Panel("Your secret word", [tile], diagram=diagram)


def _palette(view: View) -> Panel:
    """Those of the card's clue come first, and then all others in alphabetical order."""
    age, advised = view["age"], view["card"].get("marks", [])
    names = [*dict.fromkeys([*advised, *sorted(TOKENS[age])])]
    tiles = [Tile(f"token {name}", spoken(name)) for name in names]
    return Panel("Add a gesture" if age == "mime" else "Add a primary word", tiles, searchable=True, in_text=False)


def _animations() -> Panel:
    tiles = [Tile(f"animate {name}", name) for name in ANIMATIONS[1:]]
    return Panel("Make the model move", tiles, in_text=False)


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
    return Panel("This turn", [Tile("ceremony", title, rows)])


def _course(view: View, names: Sequence[str]) -> Panel:
    notes = [f"The game lasts at most {counted(view['max_turns'], 'turn')}."]
    if previous := view["previous"]:
        solver = "nobody" if previous["solver"] is None else whom(names[previous["solver"]])
        notes.append(f"The last word was “{previous['word']}”, named by {solver}.")
    if view["idle"] and view["phase"] == "talking":
        notes.append(f"The speaker has added nothing for {counted(view['idle'], 'step')}.")
    return Panel("So far", note=" ".join(notes))


def _track(view: View) -> Panel:
    tiles = []
    for age, run in groupby(enumerate(view["track"]), lambda pair: pair[1]):
        squares = [square for square, _ in run]
        about = f"A speaker on these squares shows the words {CHANNELS[age]}."
        span = [Chip(AGE_ICONS[age], f"squares {squares[0]} to {squares[-1]}")]
        tiles.append(Tile(f"age {age}", AGE_TITLES[age], [span], about))
    return Panel(f"The race to square {ARRIVAL}", tiles)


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
            yield _card(view)
            yield from [_animations()] * (view["age"] == "clay")
    elif view["phase"] not in ("chance", "over"):
        yield _ceremony(view, names)
    yield Panel("Tribes", [_tribe(view, index, names) for index in range(len(view["tribes"]))])
    yield _track(view)
    yield _course(view, names)
