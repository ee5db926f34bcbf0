"""A game named on the command line: a built-in one, or a user's file. Stored files can name only registered games."""

import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from paleogym.core.contract import Rules
from paleogym.core.declarations import check_declarations
from paleogym.core.game import Game
from paleogym.core.internal.game import stored_options
from paleogym.core.state import State
from paleogym.registry import HOW_TO_REGISTER, register, rules_of
from paleogym.util import checks


def rules_named(name: str, version: int | None = None) -> type[Rules]:
    """From a game's name, `file.py` or `file.py:Class`. A file is run, and its game registered."""
    typed = name.strip()
    file, _, class_name = (typed, "", "") if typed.lower().endswith(".py") else typed.rpartition(":")
    if not file.lower().endswith(".py"):
        with advising("give the file.py of your own"):
            return rules_of(name, version)
    module = _imported(Path(file).expanduser())
    games = {key: kind for key, kind in vars(module).items() if isinstance(kind, type) and issubclass(kind, Rules)}
    own = [key for key, kind in games.items() if kind.__module__ == module.__name__]
    if not own:
        raise ValueError(f"{file} defines no subclass of paleogym.authoring.Rules")
    if not class_name and len(own) > 1:
        raise ValueError(f"{file} defines {' and '.join(own)}: name one, as in {file}:{own[-1]}")
    if class_name and class_name not in own:
        raise ValueError(f"{file} has no game {checks.show(class_name)}{checks.suggestion(class_name, own)}")
    rules = games[class_name or own[0]]
    try:
        register(rules)
        check_declarations(rules)
    except TypeError as error:
        raise ValueError(f"the game in {file} is not complete: {error}") from None
    return rules if version is None else rules_of(rules.name, version)


def state_of_position(position: Any) -> State:
    """Of whichever registered game it names."""
    if not (isinstance(position, Mapping) and isinstance(position.get("options"), Mapping) and "game" in position):
        raise ValueError("a position names its game and its options, as State.to_dict writes them")
    rules = rules_of(position["game"], position.get("version"))
    game = Game(rules, position.get("num_players"), "win", stored_options(rules, position["options"]))
    return game.from_dict(position)


@contextmanager
def advising(advice: str) -> Iterator[None]:
    """Of an unknown game, say what to do on the command line, in place of what to do in Python."""
    try:
        yield
    except ValueError as error:
        if str(error).endswith(HOW_TO_REGISTER):
            error.args = (str(error).removesuffix(HOW_TO_REGISTER) + advice,)
        raise


def _imported(path: Path) -> ModuleType:
    """Under the file's own name, by which worker processes import it again."""
    if not path.is_file():
        raise ValueError(f"there is no game file {checks.show(str(path))}")
    path = path.resolve()
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    found = None if "." in path.stem else find_spec(path.stem)
    if found is None or found.origin is None or Path(found.origin).resolve() != path:
        raise ValueError(f"rename {path}: `import {path.stem}` does not lead to it")
    try:
        return import_module(path.stem)
    except Exception as error:
        frames = error.__traceback__
        while frames is not None and Path(frames.tb_frame.f_code.co_filename).name != path.name:
            frames = frames.tb_next
        details = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
        raise ValueError(f"the game file {path} raised {type(error).__name__}\n{details}") from None
