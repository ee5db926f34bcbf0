"""A language model's calls, as JSON Lines."""

import hashlib
import json
import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock

from paleogym.agents.replies import CutOff
from paleogym.util.files import atomic_write

Call = dict[str, Any]
Recorded = tuple[bytes, str]  # a prompt's digest, and the reply


def checked_path(given: str | os.PathLike[str] | None) -> Path | None:
    if given is None:
        return None
    path = Path(given).expanduser().resolve()
    if path.exists() and not path.is_file():
        raise ValueError(f"a transcript must be a regular file, unlike {path}")
    path.open("ab").close()  # so that a bad path fails before any call is paid for
    return path


def new_name() -> str:
    """For an episode, or for a run of many."""
    return secrets.token_hex(6)


def digest(prompt: str) -> bytes:
    return hashlib.sha256(prompt.encode(errors="surrogatepass")).digest()


def call(game: str, seat: int, episode: str | None, prompt: str, reply: str, legal: bool) -> Call:
    """Its result is not known yet."""
    line = {"game": game, "episode": episode, "seat": seat, "prompt": prompt, "reply": reply, "legal": legal}
    if isinstance(reply, CutOff):
        line["cut_off"] = reply.cause
    return line | {"result": None}


def result(win: float, scores: Sequence[int], ending: str) -> dict[str, Any]:
    return {"win": win, "scores": list(scores), "ending": ending}


def append(path: Path, calls: Iterable[Call]) -> None:
    with FileLock(f"{path}.lock"), path.open("a+b") as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # a killed run's last line must not swallow ours
                file.write(b"\n")
        file.write(b"".join(map(_line, calls)))


def _line(call: Call) -> bytes:
    return json.dumps(call).encode() + b"\n"


def _call_of_run(line: bytes, run: str) -> Call | None:
    """None for a line of another run, and for one that a kill has cut."""
    if run.encode() not in line:
        return None
    try:
        found = json.loads(line)
        kinds = [type(found[key]) for key in ("episode", "seat", "prompt", "reply")]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return found if kinds == [str, int, str, str] and found["episode"].startswith(run) else None


def recorded_in(path: Path, run: str) -> Iterator[tuple[str, int, Recorded]]:
    """The episode, seat and reply of each call in a run, whose episodes' names begin with its own."""
    with path.open("rb") as file:
        for line in file:
            if found := _call_of_run(line, run):
                reply = CutOff(found["reply"], found["cut_off"]) if "cut_off" in found else found["reply"]
                yield found["episode"], found["seat"], (digest(found["prompt"]), reply)


def add_results(path: Path, run: str, result_of: Callable[[str, int], dict[str, Any] | None]) -> None:
    """Give each call of a run the result of its episode and seat, where that is known."""
    with FileLock(f"{path}.lock"), atomic_write(path) as target, path.open("rb") as source:
        os.chmod(target.name, path.stat().st_mode)
        for line in source:
            found = _call_of_run(line, run)
            outcome = result_of(found["episode"], found["seat"]) if found else None
            target.write(_line(found | {"result": outcome}) if found and outcome else line)
