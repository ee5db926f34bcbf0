"""The structure of an encoded observation: which floats describe which thing, and what each action acts on."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from paleogym.core.encoding import scale_only
from paleogym.jit.structs import Array, Field, Struct, leaves

SEATS = "seats"
TABLE = "table"  # one entity, which has every float that no other has

ActionEntities = tuple[tuple[tuple[str, int], ...], ...]


class EntityKind(NamedTuple):
    """One kind of thing, as `Rules.entity_kinds` declares it.

    Attributes:
        labels: A name for each thing of the kind, such as `"card 1"`.
        floats: Patterns for the names of one thing's floats, such as `"players.*.placed.{label}"`. `{label}`,
            `{index}` (from 0) and `{number}` (from 1) stand for the thing, and `*` for any one part of a name or,
            at the end, for all the rest. They must match equally many floats for each thing.
        actions: By action id, the indices of the things that the action concerns. By default an action concerns
            those whose labels are words of its name.
        neighbours: For each thing, the indices of those beside it, with None for a gap.
    """

    labels: Sequence[str]
    floats: Sequence[str]
    actions: Mapping[int, Sequence[int]] | None = None
    neighbours: Sequence[Sequence[int | None]] | None = None


@dataclass(frozen=True, eq=False)
class Entities:
    """All the things of one kind in `game.entities`.

    There is one for each place in the observation, so a smaller table has seats or hexes whose floats are always 0.
    A float about two things, such as one seat's members on one hex, belongs to both.

    Attributes:
        labels: Each thing's name.
        features: The name of each feature, with `*` in place of the thing.
        columns: int (count, features). `encoded[..., columns]` has a row of features for each thing.
        neighbours: int (count, most), the indices of the things beside each, with -1 for a gap; or None.
    """

    labels: tuple[str, ...]
    features: tuple[str, ...]
    columns: Array
    neighbours: Array | None = None

    def __len__(self) -> int:
        return len(self.labels)


def entities_of(rules: Any) -> Mapping[str, Entities]:
    """The kinds of thing that a game's encoded observation describes, for its `Rules`. The last is `table`."""
    names = _float_names(rules)
    entities = {name: _located(name, kind, names) for name, kind in _kinds_of(rules).items()}
    taken = {column for kind in entities.values() for column in kind.columns.flat}
    rest = [column for column in range(len(names)) if column not in taken]
    entities[TABLE] = Entities((TABLE,), tuple(names[column] for column in rest), _read_only([rest]))
    return MappingProxyType(entities)


def action_entities_of(rules: Any, action_names: Sequence[str]) -> ActionEntities:
    """For each action id, the `(kind, index)` of each thing that it concerns."""
    pairs: list[list[tuple[str, int]]] = [[] for _ in action_names]
    for name, kind in _kinds_of(rules).items():
        concerned = kind.actions
        if concerned is None:
            concerned = {action: _mentioned(kind.labels, words) for action, words in enumerate(action_names)}
        for action, indices in concerned.items():
            if not 0 <= action < len(pairs) or not all(0 <= index < len(kind.labels) for index in indices):
                raise ValueError(f"the entity kind {name} has an action or index out of range: {action}: {indices}")
            pairs[action] += [(name, int(index)) for index in indices]
    return tuple(map(tuple, pairs))


def verb_of(action_name: str) -> str:
    """An action's kind, which is the first word of its name."""
    return action_name.partition(" ")[0]


def _mentioned(labels: Sequence[str], action_name: str) -> list[int]:
    """The labels that are whole words of a name, in the name's order. A longer label goes before one inside it."""
    any_label = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    return [labels.index(label) for label in re.findall(rf"(?<![\w-])(?:{any_label})(?![\w-])", action_name)]


def _float_names(rules: Any) -> list[str]:
    if rules.kernels.encode is scale_only or rules.encoded_range is None:
        return [leaf.name for leaf in leaves(rules.observation)]
    size = len(rules.encoded_range[0])
    names = list(rules.encoded_names() or map(str, range(size)))
    if len(names) != size:
        raise ValueError(f"encoded_names gives {len(names)} names for the {size} floats of {rules.name}")
    return names


def _kinds_of(rules: Any) -> Mapping[str, EntityKind]:
    if (declared := rules.entity_kinds()) is not None:
        if TABLE in declared:
            raise ValueError(f"{rules.name} declares an entity kind {TABLE}, but that name is for the other floats")
        return declared
    if rules.kernels.encode is not scale_only:  # its floats need not follow the observation's fields
        return {}
    return _inferred(rules.observation, max(rules.player_counts), rules.action_names)


def _fields(struct: type[Struct], prefix: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Field]]:
    """Every field at any depth, and the parts of its name, with `*` for the axes of the records around it."""
    for name, field in struct.fields.items():
        yield (*prefix, name), field
        if isinstance(field.kind, type):
            yield from _fields(field.kind, (*prefix, name, *"*" * len(field.axes)))


def _inferred(observation: type[Struct], seats: int, action_names: Sequence[str]) -> dict[str, EntityKind]:
    """The kinds that a game's axes suggest. Axes of the same length, or with the same labels, are the same things.

    An axis makes a kind if it has a place for each seat, holds records, recurs, or has labels that actions name.
    """
    uses: dict[int | tuple[str, ...], list[tuple[str, str, bool]]] = {}
    for path, field in _fields(observation):
        holds_records = isinstance(field.kind, type)
        for place, axis in enumerate(field.axes):
            if axis == seats and (place > 0 or "*" in path):  # seats come first; a later axis only has their length
                continue
            parts = ["{label}" if other == place else "*" for other in range(len(field.axes))]
            pattern = ".".join((*path, *parts, *"*" * holds_records))
            key = axis if isinstance(axis, int) else tuple(axis)
            uses.setdefault(key, []).append((path[-1], pattern, holds_records))
    kinds: dict[str, EntityKind] = {}
    for axis, fields in uses.items():
        names, patterns, records = zip(*fields, strict=True)
        labels = [str(index) for index in range(axis)] if isinstance(axis, int) else list(axis)
        actions = _numbered_actions(axis, action_names) if isinstance(axis, int) else None
        is_named = bool(actions) if isinstance(axis, int) else any(_mentioned(labels, name) for name in action_names)
        if len(labels) > 1 and (axis == seats or any(records) or len(set(patterns)) > 1 or is_named):
            name = SEATS if axis == seats else names[records.index(True) if any(records) else 0]
            while name in kinds or name == TABLE or (name == SEATS and axis != seats):
                name += "_"
            kinds[name] = EntityKind(labels, patterns, {} if axis == seats else actions)
    return kinds


def _numbered_actions(count: int, action_names: Sequence[str]) -> dict[int, list[int]]:
    """The actions of each family, such as `mark 0` to `mark 8`, whose numbers run over exactly so many things."""
    numbered = {
        action: (verb, int(number))
        for action, (verb, _, number) in enumerate(name.rpartition(" ") for name in action_names)
        if number.isdecimal()
    }
    sizes = Counter(verb for verb, _ in numbered.values())
    overrun = {verb for verb, number in numbered.values() if number >= count}
    return {action: [n] for action, (verb, n) in numbered.items() if sizes[verb] == count and verb not in overrun}


def _located(name: str, kind: EntityKind, names: Sequence[str]) -> Entities:
    rows = []
    for index, label in enumerate(kind.labels):
        row: list[int] = []
        for pattern in kind.floats:
            if not (found := _matching(pattern, label, index, names)):
                raise ValueError(f"the entity kind {name} has a pattern {pattern!r} that matches no float of {label!r}")
            row += found
        rows.append(row)
    if len({len(row) for row in rows}) != 1:
        raise ValueError(f"the entity kind {name} must have things, and equally many floats for each")
    features = tuple(_shared_name([names[column] for column in columns]) for columns in zip(*rows, strict=True))
    return Entities(tuple(kind.labels), features, _read_only(rows), _neighbours(name, kind))


def _matching(pattern: str, label: str, index: int, names: Sequence[str]) -> list[int]:
    expression = re.escape(pattern)
    if pattern.endswith("*"):
        expression = expression.removesuffix(r"\*") + ".+"
    expression = expression.replace(r"\*", "[^.]+").replace(r"\{index\}", str(index))
    expression = expression.replace(r"\{number\}", str(index + 1))
    matches = re.compile(expression.replace(r"\{label\}", re.escape(label))).fullmatch
    return [column for column, name in enumerate(names) if matches(name)]


def _shared_name(names: Sequence[str]) -> str:
    parts = zip(*(name.split(".") for name in names), strict=False)
    return ".".join(part[0] if len(set(part)) == 1 else "*" for part in parts)


def _neighbours(name: str, kind: EntityKind) -> Array | None:
    if kind.neighbours is None:
        return None
    count, listed = len(kind.labels), [[-1 if other is None else other for other in row] for row in kind.neighbours]
    if len(listed) != count or not all(-1 <= other < count for row in listed for other in row):
        raise ValueError(f"the entity kind {name} must list neighbours from 0 to {count - 1} for each of its things")
    most = max(map(len, listed))
    return _read_only([row + [-1] * (most - len(row)) for row in listed])


def _read_only(rows: Sequence[Sequence[int]]) -> Array:
    array = np.array(rows, np.int64)
    array.flags.writeable = False
    return array
