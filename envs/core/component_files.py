"""Reading a game's `components=` option: a TOML file or a dictionary with the values that differ from the box."""

import os
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from paleogym.util import checks
from paleogym.util.toml_file import read_toml


def resolve_components(components: Any, overlay: Callable[[Mapping[str, Any]], dict[str, Any]]) -> dict[str, Any]:
    """Every value, as plain data that resolves to itself. `overlay` checks the changes and adds the rest."""
    source = "components"
    if components is not None and not isinstance(components, str | os.PathLike | Mapping):
        raise ValueError(f"{source} must be a TOML file's path or a dictionary, not {checks.show(components)}")
    try:
        if isinstance(components, str | os.PathLike):
            source = f"component file {os.fspath(components)!r}"
            components = read_toml(components)
            if not components:
                raise ValueError("it is empty")
        return overlay(components or {})
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None


def word_of(text: str) -> str:
    return re.sub(r"[\s-]+", "_", text.strip().lower())


def one_of(value: Any, name: str, known: Collection[str]) -> str:
    word = word_of(value) if isinstance(value, str) else None
    if word is None or word not in known:
        hint = checks.suggestion(word, known)
        raise ValueError(f"{name} must be one of {', '.join(known)}, not {checks.show(value)}{hint}")
    return word


def table(value: Any, name: str, known: Collection[str], rule: str = "its keys are") -> dict[str, Any]:
    """Some of the known keys, in any letter case."""
    if not isinstance(value, Mapping):
        raise ValueError(f"{name} must be a table, not {checks.show(value)}")
    found: dict[str, Any] = {}
    for key, item in value.items():
        word = word_of(key) if isinstance(key, str) else None
        if word is None or word not in known:
            hint = checks.suggestion(word, known)
            raise ValueError(f"{name} has an unknown key {checks.show(key)}{hint}; {rule} {', '.join(known)}")
        if word in found:
            raise ValueError(f"{name} has the key {word!r} twice")
        found[word] = item
    return found


def header(values: Mapping[str, Any], shipped: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "format": checks.integer(values["format"], "format", 1, shipped["format"]),
        "game": one_of(values["game"], "game", [shipped["game"]]),
        "version": checks.integer(values["version"], "version", 0, shipped["version"]),
    }
