"""The panels of a game that has none of its own: a tile for each part of a view, under the names in its observation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from paleogym.core.commentary import Chip, Commentary, Panel, Tile, View, sentence
from paleogym.jit.structs import Field, labelled

Part = tuple[str, Field | None, Any]  # its label, its declaration if it has one, and its value


def labelled_panels(commentary: Commentary, view: View) -> list[Panel]:
    """Numbers and lists of them share the first panel. Anything deeper has a panel to itself."""
    fields = commentary.rules.observation.fields
    shallow = []
    deep = []
    for key, value in view.items():
        field = fields.get(key)
        title = _words(key)
        if _is_shallow(value):
            shallow.append(Tile(key, sentence(title), [_row(field, value)]))
        else:
            deep.append(Panel(sentence(title), _tiles(commentary, key, field, value)))
    return [Panel("The position", shallow), *deep] if shallow else deep


def _tiles(commentary: Commentary, key: str, field: Field | None, value: Any) -> list[Tile]:
    parts = list(_parts(field, value))
    if not _is_by_seat(commentary, field, value):
        return [Tile(f"{key} {label}", sentence(label), _rows(*content)) for label, *content in parts]
    names = commentary.names
    tiles = []
    for seat, name in enumerate(names):
        _, *content = parts[(seat - commentary.seat) % len(names)]
        tiles.append(Tile(f"{key} {seat}", name, _rows(*content)))
    return tiles


def _is_by_seat(commentary: Commentary, field: Field | None, value: Any) -> bool:
    """Whether it has an unlabelled place for each seat, which an observation fills from the observer on."""
    rules = commentary.rules
    seats = max(rules.seat_counts(rules.options))
    if rules.overrides("view") or field is None or field.axes[:1] != (seats,):
        return False
    if any(isinstance(axis, int) for axis in field.axes[1:]):  # a grid may have as many rows as there are seats
        return False
    return all(map(_is_blank, value[len(commentary.names) :]))


def _rows(field: Field | None, value: Any) -> list[str | Sequence[Chip]]:
    if _is_shallow(value):
        return [_row(field, value)]
    rows: list[str | Sequence[Chip]] = []
    for label, inner, item in _parts(field, value):
        rows.append(f"{label}: {_shallow_words(inner, item) if _is_shallow(item) else labelled(inner, item)}")
    return rows


def _row(field: Field | None, value: Any) -> str | Sequence[Chip]:
    """Labelled amounts are chips, which fade at zero."""
    if not _has_labels(field, value) or _is_flags(field):
        return _shallow_words(field, value)
    return [Chip(text=f"{label} {_number(item)}", faded=item == 0) for label, _, item in _parts(field, value)]


def _shallow_words(field: Field | None, value: Any) -> str:
    if not isinstance(value, list):
        return _number(value)
    if not _has_labels(field, value):
        return " ".join(map(_number, value)) or "none"
    if _is_flags(field) and None not in value:
        return ", ".join(label for label, _, item in _parts(field, value) if item) or "none"
    return ", ".join(f"{label} {_number(item)}" for label, _, item in _parts(field, value))


def _parts(field: Field | None, value: Any) -> Iterator[Part]:
    if isinstance(value, dict):
        fields = field.kind.fields if field and isinstance(field.kind, type) else {}
        return ((_words(name), fields.get(name), item) for name, item in value.items())
    if field is None or field.shape[:1] != (len(value),):
        return ((str(index), None, item) for index, item in enumerate(value))
    axis = field.axes[0]
    inner = replace(field, axes=field.axes[1:])
    labels = range(axis) if isinstance(axis, int) else axis
    return ((_words(label), inner, item) for label, item in zip(labels, value, strict=True))


def _has_labels(field: Field | None, value: Any) -> bool:
    if field is None or not isinstance(value, list):
        return False
    return field.shape == (len(value),) and not isinstance(field.axes[0], int)


def _is_flags(field: Field | None) -> bool:
    return field is not None and (field.low, field.high) == (0, 1)


def _is_shallow(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return not any(isinstance(item, list | dict) for item in items)


def _is_blank(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_blank, value.values() if isinstance(value, dict) else value))
    return not value


def _number(value: Any) -> str:
    return "unknown" if value is None else str(value)


def _words(name: Any) -> str:
    return str(name).replace("_", " ")
