"""What a run is to do, from flags, arguments or a TOML file."""

from collections.abc import Mapping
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

    def overridden_by(self, other: Self) -> Self:
        given = {name: value for name, value in vars(other).items() if value is not None}
        tables: dict[str, Any] = {name: {**getattr(self, name), **given[name]} for name in ("options", "settings")}
        return replace(self, **given | tables)


def _plain_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for key, value in table.items():
        if (name := checks.plain(key).replace("-", "_").replace(" ", "_")) in plain:
            raise ValueError(f"{checks.show(key)} is given twice")
        plain[name] = value
    return plain


def checked_plan(given: Mapping[str, Any]) -> Plan:
    values = _plain_keys(given)
    for key, value in values.items():
        kind = _KINDS.get(checks.choice(key, "key", [entry.name for entry in fields(Plan)]), Integral)
        if not isinstance(value, kind) or isinstance(value, bool):
            raise ValueError(f"{key} must be {_KIND_NAMES[kind]}, not {checks.show(value)}")
        values[key] = _plain_keys(value) if isinstance(value, dict) else value
    return Plan(**values)


def read_plan(path: Path) -> Plan:
    try:
        return checked_plan(read_toml(path))
    except ValueError as error:
        raise ValueError(f"cannot use the settings in {path}: {error}") from None
