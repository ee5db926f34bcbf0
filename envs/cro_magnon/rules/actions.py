"""Action ids. Each constant is the id of the first action of its group."""

from paleogym.cro_magnon.rules.deck import ANIMATIONS, GESTURES, GRID, PRIMARY_WORDS, RADII

_NAMES: list[str] = []


def _group(*names: str) -> int:
    _NAMES.extend(names)
    return len(_NAMES) - len(names)


# The points come first, so that a point's id is its cell in a word's features.
POINT = _group(*(f"point {x} {y}" for y in range(GRID) for x in range(GRID)))
GESTURE = _group(*(f"mime {gesture}" for gesture in GESTURES))
SAY = _group(*(f"say {word}" for word in PRIMARY_WORDS))
RADIUS = _group(*(f"radius {index}" for index in range(len(RADII))))
ANIMATE = _group(*(f"animate {animation}" for animation in ANIMATIONS[1:]))
WAIT = _group("wait")
PASS = _group("pass")
CLEAR = _group("clear")
NAGA = _group("naga")
OUAGA = _group("ouaga")
POWA = _group("powa")
TOIFAIR = _group("toifair")
TOIPA = _group("toipa")
SPIN = _group("spin")
KEEP_SPIN = _group("keep spin")
GUESS = len(_NAMES)  # then one for each place in the seat's own line-up


def names(lineup: int) -> list[str]:
    return [*_NAMES, *(f"guess {place}" for place in range(lineup))]
