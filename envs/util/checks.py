"""Checks of what users pass in. Each returns the clean value or raises a ValueError that names it."""

import difflib
import math
import reprlib
import secrets
import sys
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

MAX_SEED = 2**64 - 1

_short = reprlib.Repr()
_short.maxstring = _short.maxother = 80
_short.maxlevel = 3


def show(value: object) -> str:
    """A value for an error message: short, with control characters escaped."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, int) and value.bit_length() > 256:
        return f"a number of {value.bit_length()} bits"
    return _short.repr(value)


def printable(text: str) -> str:
    """Text with its control characters spelt out, so that it cannot steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in text)


def is_integer(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def integer(value: Any, name: str, low: int, high: int) -> int:
    if not is_integer(value) or not low <= value <= high:
        expected = str(low) if low == high else f"a whole number from {low} to {high}"
        raise ValueError(f"{name} must be {expected}, not {show(value)}")
    return int(value)


def number(value: Any, name: str, low: float, high: float) -> float:
    is_number = is_integer(value) or isinstance(value, float | np.floating)
    if not is_number or not low <= value <= min(high, sys.float_info.max):
        limits = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise ValueError(f"{name} must be a number {limits}, not {show(value)}")
    return float(value)


def boolean(value: Any, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be true or false, not {show(value)}")
    return bool(value)


def seed(value: Any) -> int:
    """A seed; None asks the operating system for one."""
    return secrets.randbits(64) if value is None else integer(value, "seed", 0, MAX_SEED)


def plain(name: str) -> str:
    """A typed name without its letter case and stray spaces."""
    return " ".join(name.lower().split())


def suggestion(value: object, known: Collection[str]) -> str:
    close = difflib.get_close_matches(value[:100], known, n=1) if isinstance(value, str) else []
    return f" (did you mean {close[0]!r}?)" if close else ""


def choice(value: Any, name: str, known: Collection[str]) -> str:
    """One of the known names, in any letter case."""
    if isinstance(value, str):
        typed = plain(value)
        for candidate in known:
            if plain(candidate) == typed:
                return candidate
    raise ValueError(f"unknown {name} {show(value)}{suggestion(value, known)}; choose from {', '.join(known)}")


def table(value: Any, name: str, keys: Collection[str]) -> Mapping[str, Any]:
    """A dictionary with exactly these keys."""
    if not isinstance(value, Mapping):
        raise ValueError(f"{name} must be a dictionary, not {show(value)}")
    for key in value:
        if key not in keys:
            raise ValueError(f"{name} has an unknown key {show(key)}{suggestion(key, keys)}")
    for key in keys:
        if key not in value:
            raise ValueError(f"{name} lacks the key {key!r}")
    return value


def items(value: Any, name: str, fewest: int, most: int) -> list[Any]:
    if not isinstance(value, list | tuple) or not fewest <= len(value) <= most:
        count = str(most) if fewest == most else f"{fewest} to {most}"
        raise ValueError(f"{name} must be a list of {count} items, not {show(value)}")
    return list(value)


def integers(value: Any, name: str, fewest: int, most: int, low: int, high: int) -> list[int]:
    listed = items(value, name, fewest, most)
    return [integer(item, f"{name}[{index}]", low, high) for index, item in enumerate(listed)]


def first_difference(theirs: Any, ours: Any) -> tuple[str, str]:
    """Each side's first entry that differs, as `path=value`. Whole tables would be cut short and look alike."""
    path, absent = "", object()
    while type(theirs) is type(ours) and isinstance(ours, dict | list):
        step = ".{}" if isinstance(ours, dict) else "[{}]"
        there, here = (side if isinstance(side, dict) else dict(enumerate(side)) for side in (theirs, ours))
        entry = next(name for name in here | there if there.get(name, absent) != here.get(name, absent))
        path = (path + step.format(entry)).removeprefix(".")
        theirs, ours = there.get(entry, absent), here.get(entry, absent)
    first, second = (f"no {path}" if side is absent else f"{path}={show(side)}" for side in (theirs, ours))
    return first, second


def possible(holds: object, reason: str) -> None:
    """Refuse a position that the rules cannot reach."""
    if not holds:
        raise ValueError(f"impossible position: {reason}")
