"""Records declared as classes: one declaration gives the NumPy type, the ranges, the names and the JSON."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from paleogym.util import checks

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Axis: TypeAlias = int | Sequence[str]


@dataclass(frozen=True)
class Field:
    kind: "np.dtype[Any] | type[Struct]"
    axes: tuple[Axis, ...]
    low: int = 0
    high: int = 0
    typical: float = 1

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(axis if isinstance(axis, int) else len(axis) for axis in self.axes)

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.kind.dtype if isinstance(self.kind, type) else self.kind


def number(high: int, *axes: Axis, low: int = 0, typical: float | None = None) -> Any:
    """A whole number from `low` to `high`, or an array of them, in the narrowest signed type that fits.

    An axis is a length or a list of labels. In an observation, `encode` divides by `typical` (or `high`).
    """
    # Signed, because Numba turns a mix of signed and unsigned integers into floats.
    kind = next(np.dtype(f"i{size}") for size in (1, 2, 4, 8) if max(high, ~low) < 1 << 8 * size - 1)
    return Field(kind, axes, low, high, typical or high or 1)


def flag(*axes: Axis) -> Any:
    """0 or 1."""
    return number(1, *axes)


def typed(dtype: Any, *axes: Axis) -> Any:
    """A field of any NumPy type, with no range: for working data, which is neither saved nor observed."""
    return Field(np.dtype(dtype), axes)


def nested(struct: "type[Struct]", *axes: Axis) -> Any:
    """Another record, or an array of them."""
    return Field(struct, axes)


class Struct:
    """Declares a record. Never instantiated: it annotates the NumPy records that kernels are handed."""

    dtype: ClassVar[np.dtype[Any]]
    fields: ClassVar[dict[str, Field]] = {}

    def __init_subclass__(cls) -> None:
        cls.fields = cls.fields | {name: item for name, item in vars(cls).items() if isinstance(item, Field)}
        cls.dtype = np.dtype([(name, item.dtype, item.shape) for name, item in cls.fields.items()], align=True)


@cache
def _extended(base: Any, fields: tuple[tuple[str, Field], ...]) -> np.dtype[Any]:
    subclass: Any = type(base.__name__, (base,), dict(fields))
    return subclass.dtype


def extended(base: Any, **fields: Field) -> np.dtype[Any]:
    """The NumPy type of a `Struct` with more fields. Equal requests share one, which Numba matches quickly."""
    return _extended(base, tuple(fields.items()))


class Named:
    """A NumPy record, or an array of them, whose fields are attributes, as they are in kernels.

    `np.recarray` is slower, and hides fields such as `round` behind its own methods.
    """

    __slots__ = ("_records",)
    _records: Any

    def __init__(self, records: Any) -> None:
        object.__setattr__(self, "_records", records)

    @property
    def record(self) -> Any:
        """The bare record, for passing to a kernel."""
        return self._records

    def __getitem__(self, key: Any) -> Any:
        value = self._records[key]
        return value if value.dtype.names is None else Named(value)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._records[key] = value._records if isinstance(value, Named) else value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._records.dtype.fields:
            raise AttributeError(f"the record has no field {name!r}")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __len__(self) -> int:
        return len(self._records)


def copy_records(records: Array) -> Array:
    """A byte copy. NumPy's own goes field by field, which is slow and leaves the padding undefined."""
    return records.view(np.uint8).copy().view(records.dtype)


class Leaf(NamedTuple):
    """One number of a record."""

    name: str
    offset: int
    field: Field


def leaves(struct: type[Struct], prefix: str = "", start: int = 0) -> Iterator[Leaf]:
    """Every number of a record, in memory order, with names like `tribes.0.goods.wood`."""
    for name, field in struct.fields.items():
        offset = start + struct.dtype.fields[name][1]  # type: ignore[index]
        labels = [map(str, range(axis)) if isinstance(axis, int) else axis for axis in field.axes]
        for path in product(*labels):
            full_name = ".".join((prefix + name, *path))
            if isinstance(field.kind, type):
                yield from leaves(field.kind, full_name + ".", offset)
            else:
                yield Leaf(full_name, offset, field)
            offset += field.dtype.itemsize


def to_plain(struct: type[Struct], record: Any) -> dict[str, Any]:
    """A record as dictionaries, lists and numbers."""

    def convert(field: Field, value: Any, depth: int) -> Any:
        if not isinstance(field.kind, type):
            return value.tolist()
        return [convert(field, item, depth - 1) for item in value] if depth else to_plain(field.kind, value)

    return {name: convert(field, record[name], len(field.axes)) for name, field in struct.fields.items()}


def labelled(field: Field | None, value: Any) -> str:
    """A field's plain value as text, with the labels of its axes. What does not fit the field is shown bare."""
    if field is not None and field.axes and isinstance(value, list) and len(value) == field.shape[0]:
        axis, inner = field.axes[0], replace(field, axes=field.axes[1:])
        if isinstance(axis, int):
            return f"[{', '.join(labelled(inner, item) for item in value)}]"
        return _in_braces((label, inner, item) for label, item in zip(axis, value, strict=True))
    if field is not None and isinstance(field.kind, type) and not field.axes and isinstance(value, dict):
        return _in_braces((name, field.kind.fields.get(name), item) for name, item in value.items())
    return str(value)


def _in_braces(entries: Iterable[tuple[str, Field | None, Any]]) -> str:
    return "{" + ", ".join(f"{name}: {labelled(field, value)}" for name, field, value in entries) + "}"


def from_plain(struct: type[Struct], data: Any, record: Any, path: str = "") -> None:
    """Fill a record from what `to_plain` gave, checking keys, lengths and ranges."""

    def fill(field: Field, value: Any, owner: Any, key: Any, shape: tuple[int, ...], name: str) -> None:
        if shape:
            for index, item in enumerate(checks.items(value, name, shape[0], shape[0])):
                fill(field, item, owner[key], index, shape[1:], f"{name}[{index}]")
        elif isinstance(field.kind, type):
            from_plain(field.kind, value, owner[key], name)
        else:
            owner[key] = checks.integer(value, name, field.low, field.high)

    checks.table(data, path or "the position", struct.fields)
    for name, field in struct.fields.items():
        fill(field, data[name], record, name, field.shape, f"{path}.{name}" if path else name)
