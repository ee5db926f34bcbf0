"""What a run is to do, from flags, arguments or a TOML file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self

from paleogym.util import checks
from paleogym.util.toml_file import read_toml

_KINDS: dict[str, type] = {
    "method": str,
    "start": str,
    "device": str,
    "ray": str,
    "minutes": Real,
    "steps": Real,  # so that 5e6 will do
    "options": dict,
    "settings": dict,
}
_KIND_NAMES: dict[type, str] = {str: "text in quotes", Real: "a number", dict: "a table", Integral: "a whole number"}


@dataclass(frozen=True)
class Plan:
    """None leaves a choice to the default, or to the run that is resumed."""

    method: str | None = None
    players: int | None = None
    minutes: float | None = None
    seed: int | None = None
    start: str | None = None
    threads: int | None = None
    device: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)  # of the game
    settings: Mapping[str, Any] = field(default_factory=dict)  # of the method
    ray: str | None = None
    steps: float | None = None
    network: Any = None
    opponents: Sequence[Any] = ()  # from Python alone, since they may be objects
    defaults: Mapping[str, Any] = field(default_factory=dict)  # a file's settings, which `settings` override

    def overridden_by(self, other: Self) -> Self:
        """This plan from a file, with the flags that were given. A flag's budget replaces the file's in any unit."""
        given = {name: value for name, value in vars(other).items() if value is not None}
        if other.minutes is not None or other.steps is not None:
            given |= {"minutes": other.minutes, "steps": other.steps}
        given |= {"options": {**self.options, **other.options}, "defaults": self.settings}
        return replace(self, **given)


def _plain_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for key, value in table.items():
        if not isinstance(key, str):
            raise ValueError(f"a setting's name must be text, not {checks.show(key)}")
        if (name := checks.plain(key).replace("-", "_").replace(" ", "_")) in plain:
            raise ValueError(f"{checks.show(key)} is given twice")
        plain[name] = value
    return plain


def checked_plan(given: Mapping[str, Any]) -> Plan:
    """A plan whose values have the right types. The run checks their ranges."""
    values = _plain_keys(given)
    keys = [entry.name for entry in fields(Plan) if entry.name not in ("defaults", "opponents")]
    for key, value in values.items():
        kind = _KINDS.get(checks.choice(key, "key", keys), Integral)
        if key != "network" and (not isinstance(value, kind) or isinstance(value, bool)):
            raise ValueError(f"{key} must be {_KIND_NAMES[kind]}, not {checks.show(value)}")
        values[key] = _plain_keys(value) if kind is dict else value
    return Plan(**values)


def read_plan(path: Path) -> Plan:
    """The plan in a TOML file."""
    try:
        plan = checked_plan(read_toml(path))
        if plan == Plan():
            raise ValueError("it is empty, or sets nothing")
        if str(plan.network).lower().rpartition(":")[0].endswith(".py"):
            raise ValueError(f"a settings file cannot run code: give {checks.show(plan.network)} with --network")
    except ValueError as error:
        raise ValueError(f"cannot use the settings in {path}: {error}") from None
    return plan
