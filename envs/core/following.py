"""How a game on a real table is entered in the browser: its dice and cards, and a form for its positions."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import groupby, product
from operator import getitem
from typing import Any, ClassVar, Literal, NamedTuple

from paleogym.core.commentary import Chip, View, sentence
from paleogym.core.records import AnyState
from paleogym.jit.structs import Field, Struct

Path = tuple[str | int, ...]  # the keys that lead to a value of a stored position
_WORLDS = 256  # resamples, in which the default form looks for a position's secrets


class Question(NamedTuple):
    """What the person is asked when chance is next."""

    words: str
    seat: int | None = None  # who rolls or draws, if anyone does
    tile: str = ""  # the key of the place on the board that it is about


class Outcome(NamedTuple):
    """A button that enters what chance did."""

    names: Sequence[str]  # the outcomes that it plays, in order
    label: str  # of buttons with the same label and group, such as for twin cards, one is shown
    chips: Sequence[Chip] = ()  # shown in place of the label
    group: str = ""  # the heading above it
    key: str = ""  # a digit that presses it
    pips: int = 0  # from 1 to 6, to show it as that face of a die


class FormField(NamedTuple):
    """One labelled value of the form."""

    key: str  # which no other field has
    label: str
    value: Any  # a number, a bool, one of `options` or None, or a list of them
    kind: Literal["number", "flag", "one", "several"] = "number"
    options: Sequence[str] = ()  # listed twice, an option can be chosen twice
    low: int = 0
    high: int = 999
    nothing: str = ""  # what None means, if a field of one option may stay empty
    needs: tuple[str, str] | None = None  # it is shown only while that field has that option
    icon: str = ""  # beside the label of a number


class FormSection(NamedTuple):
    """Fields that belong together, such as a player's."""

    title: str
    fields: Sequence[FormField]
    note: str = ""
    small: bool = False  # whether it is one of many alike, such as hexes
    tiles: Sequence[str] = ()  # the keys of the places on the board that lead to it


class Secret(NamedTuple):
    """A part of a position that the seat has not seen. A placeholder stands there until the end of the game."""

    question: str  # which is then asked
    paths: Sequence[Path]  # where it is stored
    values: Mapping[str, Any]  # what may be stored there, by the names that `outcomes` takes


def value_at(position: Mapping[str, Any], path: Path) -> Any:
    return reduce(getitem, path, position)  # type: ignore[arg-type]


def with_values(position: Mapping[str, Any], values: Mapping[Path, Any]) -> dict[str, Any]:
    """A copy of a stored position, with other values in some places."""
    changed = copy.deepcopy(dict(position))
    for path, value in values.items():
        value_at(changed, path[:-1])[path[-1]] = value
    return changed


class Following:
    """A game's words for the person in one seat of a real table.

    Every method has a default, which goes by the names of outcomes and the fields of the position. A game overrides
    those that it likes, and names its subclass as `Rules.following`.

    Args:
        seat: The person's.
        names: What each seat is called.
        rules: The game's `Rules`, for its options and components.

    Attributes:
        secret: What chance deals unseen, as in "What was Ann's secret?".
        moment: When a position can be entered, in a sentence for the top of the form.
        views_alike: Whether each seat's `Commentary` can word any seat's view. If not, a rival who holds a secret
            has a plain button for each move.
    """

    secret: ClassVar[str] = "secret"
    moment: ClassVar[str] = "These are the fields of the game's position. Its seats count from 0."
    views_alike: ClassVar[bool] = False

    def __init__(self, seat: int, names: Sequence[str], rules: Any) -> None:
        self.seat = seat
        self.names = names
        self.rules = rules

    def question(self, view: View) -> Question:
        """What the person is asked when chance is next."""
        return Question("What does chance give?")

    def outcomes(self, view: View, names: Sequence[str]) -> Iterable[Outcome]:
        """The buttons for these outcomes, and any that enter several at once."""
        return [Outcome([name], sentence(name)) for name in names]

    def editable(self, view: View) -> bool:
        """Whether the form can hold this position. It opens on the latest that it can."""
        return True

    def form(self, state: AnyState) -> Iterable[FormSection]:
        """The fields, filled in from what the seat knows of a state, which may be the opening."""
        position = state.to_dict()
        hidden = {path for secret in self.secrets(state) for path in secret.paths}
        shown = [number for number in self._numbers() if number.path not in hidden]
        for _, group in groupby(shown, lambda number: number.path[0]):
            numbers = list(group)
            yield FormSection(_words(numbers[0].path[:1]), [number.form_field(position) for number in numbers])

    def position(self, state: AnyState, values: Mapping[str, Any]) -> dict[str, Any]:
        """The stored position that the form of this state now describes. Raise ValueError if there is none.

        `values` has each field's value by its key, within its range or options.
        """
        entered = {number.path: values[number.key] for number in self._numbers() if number.key in values}
        return with_values(state.to_dict(), entered)

    def secrets(self, state: AnyState) -> Sequence[Secret]:
        """What the seat has not seen of a position at which following begins."""
        worlds = [state.resample(self.seat, seed).to_dict() | {"dice": None} for seed in range(_WORLDS)]
        if all(world == worlds[0] for world in worlds):
            return []
        numbers = self._numbers()
        rows = {tuple(value_at(world, number.path) for number in numbers) for world in worlds}
        found = []
        for column, number in enumerate(numbers):
            if len({row[column] for row in rows}) == 1:
                continue
            if len({row[:column] + row[column + 1 :] for row in rows}) == len(rows):  # it never changes alone
                raise ValueError(self._needs_a_form("its secrets depend on each other"))
            values = {str(value): value for value in sorted({row[column] for row in rows})}
            found.append(Secret(f"What was the value of “{number.label}”?", [number.path], values))
        return found

    def _numbers(self) -> "list[_Number]":
        if self.rules.overrides("to_dict"):
            raise ValueError(self._needs_a_form("it stores positions in a way of its own"))
        return list(_numbers_of(self.rules.position, (), ()))

    def _needs_a_form(self, reason: str) -> str:
        return f"{self.rules.name} is followed only from its opening: {reason}, and it has no Following with a form"


class _Number(NamedTuple):
    path: Path
    label: str
    field: Field

    @property
    def key(self) -> str:
        return ".".join(map(str, self.path))

    def form_field(self, position: Mapping[str, Any]) -> FormField:
        value = value_at(position, self.path)
        return FormField(self.key, self.label, value, low=self.field.low, high=self.field.high)


def _words(labels: Iterable[object]) -> str:
    return sentence(" ".join(map(str, labels)).replace("_", " "))


def _numbers_of(struct: type[Struct], path: Path, labels: tuple[object, ...]) -> Iterator[_Number]:
    for name, field in struct.fields.items():
        axes = [list(enumerate(range(axis) if isinstance(axis, int) else axis)) for axis in field.axes]
        for place in product(*axes):
            own_path = (*path, name, *(index for index, _ in place))
            own_labels = (*labels, name, *(label for _, label in place))
            if isinstance(field.kind, type):
                yield from _numbers_of(field.kind, own_path, own_labels)
            else:
                yield _Number(own_path, _words(own_labels), field)
