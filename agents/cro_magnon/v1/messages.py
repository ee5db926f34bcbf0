"""Reading the message or the guess in a language model's answer."""

import re

from paleogym.agents.replies import last_lines, without_lead_in, words_of
from paleogym.cro_magnon.rules.components import MAX_TOKENS
from paleogym.cro_magnon.rules.deck import AGES, ANIMATIONS, GRID, MAX_LINES, MAX_SAUSAGES, RADII, TOKENS

Mark = list[str]  # the names of the actions that make it

_WORD = r"[^\W\d_]+(?:[-_][^\W\d_]+)*"
_LABEL = re.compile(r"""\b([xyr])(?:adius|_?[0-2])?["']?\s*[=:]|\b(r)adius\b""")  # as in "x0=2"
_GAP = r"""(?:[\s,()\[\]{}*`"'$→]|-(?![0-9])>?|from|to)"""
_X, _Y, _RADIUS = (rf"(?:{label}{_GAP}*)?([0-9]{{1,2}})(?:\.0+)?" for label in "xyr")
# One line or sausage. It does not begin with the number of an item in a list.
_STROKE = re.compile(rf"(?!\s*[0-9]+\)){_GAP}*{_X}{_GAP}+{_Y}{_GAP}+{_X}{_GAP}+{_Y}(?:{_GAP}+{_RADIUS})?{_GAP}*")
_BETWEEN_BRACKETS = re.compile(r"(?<=[\]}])\s*,\s*(?=[\[{])")
_ANIMATION = re.compile(rf"\b(?:animat\w+\W*)?({'|'.join(ANIMATIONS)})\W*$")
_LIST_MARK = re.compile(r"(?<!\S)[0-9]+[.)]\s")


def read_message(answer: str, age: str) -> list[Mark] | None:
    """The marks on an answer's last line, or None unless that line is a whole message and nothing else."""
    before, line = last_lines(answer.lower())
    if AGES.index(age) in TOKENS:
        return None if _tokens(before, age) and _tokens(before, age) != _tokens(line, age) else _tokens(line, age)
    marks = _drawing(line, age)
    # A drawing that runs over several lines would lose all but the last.
    follows_a_stroke = len(re.findall("[0-9]+", before)) >= 4 and not before.rstrip("* ").endswith(":")
    if marks and follows_a_stroke and (sum(len(mark) > 1 for mark in marks) == 1 or before.rstrip().endswith(";")):
        return None
    return marks


def read_guess(answer: str) -> str:
    """The text of the guess on an answer's last line."""
    return re.sub(r"^\W*(?:i |my )?guess(?: is)?\b", "", without_lead_in(last_lines(answer.lower())[1]))


def _tokens(line: str, age: str) -> list[Mark] | None:
    message = _LIST_MARK.sub(" ", without_lead_in(line))
    words = re.findall(_WORD, message)
    if re.search(r"\d", message) or not 0 < len(words) <= MAX_TOKENS or not set(words) <= set(TOKENS[AGES.index(age)]):
        return None
    verb = "mime" if age == "mime" else "say"
    return [[f"{verb} {word}"] for word in words]


def _drawing(line: str, age: str) -> list[Mark] | None:
    is_clay = age == "clay"
    text = without_lead_in(_LABEL.sub(r" \1\2 ", line))
    animations = []
    if is_clay and (animation := _ANIMATION.search(text)):
        text = text[: animation.start()]
        animations = [] if animation[1] == "none" else [[f"animate {animation[1]}"]]
    text = _BETWEEN_BRACKETS.sub(";", text.rstrip(" .*`"))
    pieces = re.split("[;|]", text) if ";" in text or _STROKE.fullmatch(text) else re.split("[,|]", text)
    marks = []
    for piece in filter(words_of, pieces):
        if not (stroke := _STROKE.fullmatch(piece)) or is_clay != (stroke[5] is not None):
            return None
        x0, y0, x1, y1, radius = map(int, stroke.groups("0"))
        if max(x0, y0, x1, y1) >= GRID or radius >= len(RADII):
            return None
        marks.append([f"point {x0} {y0}", f"point {x1} {y1}"])
        if is_clay:
            marks[-1].append(f"radius {radius}")
    return marks + animations if 0 < len(marks) <= (MAX_SAUSAGES if is_clay else MAX_LINES) else None
