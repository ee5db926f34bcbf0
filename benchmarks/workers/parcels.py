"""A parcel takes an object to another machine, with the user's files that it needs there."""

import hashlib
import io
import os
import pickle
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import cloudpickle

from paleogym.benchmarks.workers.user_files import UserFiles


class Parcel(NamedTuple):
    release: str  # of the paleogym that packed it
    pickled: bytes
    files: dict[str, bytes]  # by absolute path on the sender's machine, like the next two
    import_folders: list[str]
    working_folder: str


def release() -> str:
    """A hash of paleogym's code, which is the same for a wheel and for its source tree."""
    specs = [find_spec(f"paleogym{name}") for name in ("", ".agents", ".app", ".benchmarks", ".training")]
    files = {file for spec in specs if spec and spec.origin for file in Path(spec.origin).parent.rglob("*.py")}
    return hashlib.sha256("".join(sorted(file.read_text("utf-8") for file in files)).encode()).hexdigest()


class _Packer(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, files: UserFiles) -> None:
        super().__init__(file)
        self._files = files

    def persistent_id(self, value: Any) -> str | None:
        """Sees each object that is pickled. The paths of agents' files are kept apart, since the files may move."""
        if isinstance(value, ModuleType):
            self._files.add_module(value.__name__)
        elif isinstance(value, type | FunctionType):
            self._files.add_module(value.__module__ or "")
        elif isinstance(value, CodeType):
            self._files.add_code(value, Path.cwd())
        elif isinstance(value, Path) and value.is_absolute() and value.suffix.lower() == ".py" and value.is_file():
            self._files.add_file(value)
            return str(value)
        return None


class _Unpacker(pickle.Unpickler):
    def __init__(self, pickled: bytes, root: Path | None) -> None:
        super().__init__(io.BytesIO(pickled))
        self._root = root

    def persistent_load(self, path: str) -> Path:
        return _moved(path, self._root)


def make_parcel(value: Any) -> Parcel:
    files, pickled = UserFiles(), io.BytesIO()
    try:
        _Packer(pickled, files).dump(value)
    except Exception as error:  # a user's object can raise anything
        raise ValueError(f"the game and its agents cannot be sent to workers: {error}") from error
    contents = {str(path): content for path, content in files.contents.items()}
    return Parcel(release(), pickled.getvalue(), contents, list(map(str, files.import_folders)), os.getcwd())


def open_parcel(parcel: Parcel, store: Path) -> tuple[Any, Path | None]:
    """Make this process a worker's: its imports and working folder become the sender's, or copies under `store`.

    Returns the object, and the folder that stands for the sender's root if copies were needed.
    """
    if parcel.release != release():
        raise ValueError("this node's paleogym differs from yours: install the same code on every node")
    root = None if _has_the_originals(parcel) else _copied(parcel, store)
    sys.path[:0] = [str(_moved(folder, root)) for folder in parcel.import_folders]
    os.chdir(_moved(parcel.working_folder, root))
    try:
        return _Unpacker(parcel.pickled, root).load(), root
    except Exception as error:
        raise ValueError(f"the game or an agent cannot be rebuilt: {error!r}") from error


def _moved(path: str, root: Path | None) -> Path:
    return Path(path) if root is None else root.joinpath(*Path(path).parts[1:])


def _has_the_originals(parcel: Parcel) -> bool:
    """As on the sender's machine or a shared disk, where an agent also finds the files that we did not see."""
    try:
        same = all(Path(path).read_bytes() == content for path, content in parcel.files.items())
    except OSError:
        return False
    return same and os.access(parcel.working_folder, os.X_OK)


def _copied(parcel: Parcel, store: Path) -> Path:
    """A node's workers share one copy, so that they also share its compiled kernels."""
    digest = hashlib.sha256(parcel.working_folder.encode())
    for path, content in sorted(parcel.files.items()):
        digest.update(f"{path} {len(content)}".encode() + content)
    root = store / digest.hexdigest()[:24]
    if not root.exists():
        store.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=store) as drafts:
            draft = Path(drafts, "root")
            _moved(parcel.working_folder, draft).mkdir(parents=True)
            for path, content in parcel.files.items():
                _moved(path, draft).parent.mkdir(parents=True, exist_ok=True)
                _moved(path, draft).write_bytes(content)
            try:
                draft.rename(root)
            except OSError:
                if not root.exists():  # else another worker was first
                    raise
    return root
