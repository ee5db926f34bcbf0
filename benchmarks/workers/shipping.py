"""Taking an object to another machine, with the folders that hold the user's code.

Ray's `runtime_env` carries the archive, but cannot make it: it takes local folders only in `ray.init`, which the user
may have called already, and it keeps neither their places relative to each other nor the path of an agent's file.
"""

import filecmp
import hashlib
import io
import os
import pickle
import site
import socket
import sys
import zipfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import cloudpickle

from paleogym.util.notices import say_once

MAX_BYTES = 500 << 20  # Ray takes an archive of 512 MiB at most
_ROOT = "paleogym-files"  # the archive's folder that stands for the sender's root


class Shipment(NamedTuple):
    release: str  # of the paleogym that packed it
    pickled: bytes
    import_folders: list[Path]  # the sender's, apart from installed packages
    working_folder: Path
    folders: list[Path]  # to be copied


def release() -> str:
    """A hash of paleogym's code, which is the same for a wheel and for its source tree."""
    specs = [find_spec(f"paleogym{name}") for name in ("", ".agents", ".app", ".benchmarks", ".training")]
    files = {file for spec in specs if spec and spec.origin for file in Path(spec.origin).parent.rglob("*.py")}
    return hashlib.sha256("".join(sorted(file.read_text("utf-8") for file in files)).encode()).hexdigest()


def _is_installed(path: Path) -> bool:
    homes = (Path(os.__file__).parent, Path(sys.executable).parent, Path(site.getuserbase()))
    return bool({"site-packages", "dist-packages"} & set(path.parts)) or any(map(path.is_relative_to, homes))


class _Pickler(cloudpickle.Pickler):
    has_users_code = False

    def persistent_id(self, value: Any) -> str | None:
        """Sees each object. The path of an agent's file is kept apart, since the file may move."""
        if isinstance(value, Path) and value.is_absolute() and value.suffix.lower() == ".py":
            self.has_users_code = True
            return str(value)
        if isinstance(value, type | FunctionType | ModuleType):
            name = value.__name__ if isinstance(value, ModuleType) else value.__module__ or ""
            file = getattr(sys.modules.get(name), "__file__", None)
            if name == "__main__" or (file and name.partition(".")[0] != "paleogym" and not _is_installed(Path(file))):
                self.has_users_code = True
        return None


class _Unpickler(pickle.Unpickler):
    root: Path | None = None

    def persistent_load(self, path: str) -> Path:
        return _moved(Path(path), self.root)


def _moved(path: Path, root: Path | None) -> Path:
    return path if root is None else root.joinpath(*path.parts[1:])


def pack(value: Any, remote: bool) -> Shipment:
    """Folders are copied only for workers that may be `remote`, and only if the value holds code of the user's."""
    pickler = _Pickler(pickled := io.BytesIO())
    try:
        pickler.dump(value)
    except Exception as error:  # a user's object can raise anything
        raise ValueError(f"the game and its agents cannot be sent to workers: {error}") from error
    imports = [path for path in map(Path, map(os.path.abspath, sys.path)) if path.is_dir() and not _is_installed(path)]
    folders = [Path.cwd(), *imports] if remote and pickler.has_users_code else []
    return Shipment(release(), pickled.getvalue(), imports, Path.cwd(), folders)


def _files_in(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [
            name
            for name in folders
            if not name.startswith((".", "__pycache__")) and not os.path.exists(Path(parent, name, "pyvenv.cfg"))
        ]
        yield from (Path(parent, name) for name in files if not name.startswith("."))


def archive_folders(shipment: Shipment, archive: Path) -> None:
    """Zip the shipment's folders, without hidden files and virtual environments. Past the limit, only their code."""
    files = {file for folder in shipment.folders for file in _files_in(folder)}
    files = {file for file in files if os.path.isfile(file) and os.access(file, os.R_OK)}
    if sum(file.stat().st_size for file in files) > MAX_BYTES:
        listed = ", ".join(sorted(set(map(str, shipment.folders))))
        say_once(f"{listed} hold over {MAX_BYTES >> 20} MB, so Ray's workers get only the .py files in them")
        files = {file for file in files if file.suffix.lower() == ".py"}
    with zipfile.ZipFile(archive, "w", strict_timestamps=False) as target:
        target.mkdir(_moved(shipment.working_folder, Path(_ROOT)).as_posix())
        for file in sorted(files):
            target.write(file, _moved(file, Path(_ROOT)))


def unpack(shipment: Shipment) -> tuple[Any, Path | None]:
    """Take on the sender's imports and working folder. The archive, if any, lies unpacked in the current folder.

    Returns the value, and the folder that stands for the sender's root if this machine needs the copies.
    """
    refusal = f"a worker on {socket.gethostname()} cannot start"
    if shipment.release != release():
        raise ValueError(f"{refusal}: its paleogym differs from yours. Install the same code on every node")
    unpickler, root = _Unpickler(io.BytesIO(shipment.pickled)), Path(_ROOT).absolute()
    if shipment.folders and not (shipment.working_folder.is_dir() and _has_the_originals(root)):
        unpickler.root = root
    sys.path[:0] = [str(_moved(folder, unpickler.root)) for folder in shipment.import_folders]
    if (folder := _moved(shipment.working_folder, unpickler.root)).is_dir():
        os.chdir(folder)
    try:
        return unpickler.load(), unpickler.root
    except Exception as error:
        raise ValueError(f"{refusal}: the game or an agent cannot be rebuilt: {error!r}") from error


def _has_the_originals(root: Path) -> bool:
    """As on a shared disk, where an agent also finds the files that were not sent."""
    code = [copy.relative_to(root) for copy in root.rglob("*.py")]
    return len(filecmp.cmpfiles(root, root.anchor, code, shallow=False)[0]) == len(code)
