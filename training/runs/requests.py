"""What a user asks of a run, by flags, arguments or a TOML file.

A request is a dictionary of the keywords of `paleogym.training.train`, and of the command's `players` and `options`.
What it leaves out comes from the defaults, or from the run that is resumed.
"""

from collections.abc import Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from paleogym.util import checks
from paleogym.util.toml_file import read_toml

Request = Mapping[str, Any]

_KINDS: dict[str, type] = {
    "method": str,
    "network": object,
    "players": Integral,
    "options": Mapping,
    "settings": Mapping,
    "minutes": Real,
    "steps": Real,  # so that 5e6 will do
    "seed": Integral,
    "start": str,
    "threads": Integral,
    "device": str,
    "ray": str,
}
_KIND_NAMES: dict[type, str] = {str: "text in quotes", Real: "a number", Mapping: "a table", Integral: "a whole number"}


def checked_request(given: Mapping[str, Any]) -> Request:
    """The values that are not None, once they have the right types. The run checks their ranges."""
    request = {}
    for key, value in _plain_keys(given).items():
        kind = _KINDS[checks.choice(key, "key", _KINDS)]
        if value is None:
            continue
        if kind is not object and (not isinstance(value, kind) or isinstance(value, bool)):
            raise ValueError(f"{key} must be {_KIND_NAMES[kind]}, not {checks.show(value)}")
        request[key] = _plain_keys(value) if kind is Mapping else value
    return request


def _plain_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for key, value in table.items():
        if not isinstance(key, str):
            raise ValueError(f"a setting's name must be text, not {checks.show(key)}")
        if (name := checks.plain(key).replace("-", "_").replace(" ", "_")) in plain:
            raise ValueError(f"{checks.show(key)} is given twice")
        plain[name] = value
    return plain


def read_request(path: Path) -> Request:
    """The request in a TOML file."""
    try:
        request = checked_request(read_toml(path))
        if all(value == {} for value in request.values()):
            raise ValueError("it is empty, or sets nothing")
        if str(network := request.get("network")).lower().rpartition(":")[0].endswith(".py"):
            raise ValueError(f"a settings file cannot run code: give {checks.show(network)} with --network")
    except ValueError as error:
        raise ValueError(f"cannot use the settings in {path}: {error}") from None
    return request


def overridden(written: Request, flags: Request) -> Request:
    """A file's request, with the flags that were given. A flag's budget replaces the file's in any unit."""
    if "minutes" in flags or "steps" in flags:
        written = without_budget(written)
    tables = {name: {**written.get(name, {}), **flags.get(name, {})} for name in ("options", "settings")}
    return {**written, **flags, **tables}


def without_budget(request: Request) -> Request:
    return {key: value for key, value in request.items() if key not in ("minutes", "steps")}
