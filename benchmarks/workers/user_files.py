"""Finding the files that a user's code needs: its own modules, and the files that it names."""

import dis
import os
import site
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import all_suffixes
from importlib.util import find_spec
from pathlib import Path
from types import CodeType
from typing import Any

from paleogym.agents.networks.checkpoints import FILE_NAME

MAX_BYTES = 1 << 30
_LONGEST_NAME = 255


class UserFiles:
    def __init__(self) -> None:
        self.contents: dict[Path, bytes] = {}
        self.import_folders: list[Path] = []
        self._modules = {"paleogym", "__main__"}  # one is installed, and the other is pickled with its code
        self._size = 0
        self._installed = [Path(sysconfig.get_path("stdlib")), *map(Path, site.getsitepackages())]

    def add_module(self, name: str) -> None:
        """The module's whole package, unless that was installed."""
        name = name.partition(".")[0]
        if not name or name in self._modules:
            return
        self._modules.add(name)
        try:
            spec = find_spec(name)
        except ValueError:  # made in memory
            return
        if spec is None:
            return
        places = spec.submodule_search_locations or ([spec.origin] if spec.has_location and spec.origin else [])
        for place in (Path(os.path.abspath(place)) for place in places):
            if self._is_installed(place):
                continue
            if place.parent not in self.import_folders:
                self.import_folders.append(place.parent)
            for file in sorted(place.rglob("*")) if place.is_dir() else [place]:
                if file.name.endswith(tuple(all_suffixes())) and file.suffix != ".pyc" and file.is_file():
                    self.add_file(file)

    def add_file(self, file: Path) -> None:
        if file in self.contents:
            return
        self._size += file.stat().st_size
        if self._size > MAX_BYTES:
            raise ValueError(
                f"with {file}, the agents' files pass the {MAX_BYTES >> 20} MB that can be sent to workers: "
                "put it on every node, and name it by its absolute path"
            )
        self.contents[file] = file.read_bytes()
        if file.suffix.lower() == ".py":
            with suppress(SyntaxError):  # it then fails where it is used, if it is
                self.add_code(compile(self.contents[file], file, "exec", dont_inherit=True), file.parent)

    def add_code(self, code: CodeType, folder: Path) -> None:
        """What it imports, and what its strings name: in its folder, the working folder, or a folder that they name."""
        names: set[str] = set()
        for part in _constants(code):
            if isinstance(part, CodeType):
                for instruction in dis.get_instructions(part):
                    if instruction.opname == "IMPORT_NAME":
                        self.add_module(instruction.argval)
            elif isinstance(part, str) and len(part) <= _LONGEST_NAME and part.isprintable():
                names.update(name for name in part.split(":") if name and not os.path.isabs(name))
        folders = list(dict.fromkeys([folder, Path.cwd()]))
        for searched in folders:
            for path in (Path(os.path.normpath(searched / name)) for name in sorted(names)):
                if os.path.isfile(path):
                    self.add_file(path)
                elif os.path.isdir(path) and searched in path.parents and path not in folders:
                    if not searched.is_relative_to(path.resolve()):  # a link back up would never end
                        folders.append(path)
                    if (path / FILE_NAME).is_file():
                        self.add_file(path / FILE_NAME)

    def _is_installed(self, path: Path) -> bool:
        return "site-packages" in path.parts or any(path.is_relative_to(folder) for folder in self._installed)


def _constants(value: Any) -> Iterator[Any]:
    yield value
    if isinstance(value, CodeType | tuple | frozenset):
        for part in value.co_consts if isinstance(value, CodeType) else value:
            yield from _constants(part)
