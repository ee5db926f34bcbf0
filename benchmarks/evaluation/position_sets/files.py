"""The file of a position set: JSON Lines under xz, with a header and then a line for each position."""

import hashlib
import json
import lzma
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from paleogym.agents.hints import rates_moves
from paleogym.agents.prompts import checked_reply, labels_of, prompt_for, read_reply
from paleogym.agents.replies import named_action
from paleogym.benchmarks.evaluation.baselines import shipped_folder
from paleogym.benchmarks.tournament.play import check_game
from paleogym.core.game import Game
from paleogym.core.internal.state import POSITION_FORMAT
from paleogym.core.state import State
from paleogym.util import checks
from paleogym.util.files import atomic_write

SET_FORMAT = 1
SPLITS = ("test", "train")
MAX_POSITIONS = 200_000  # in each split
MAX_BYTES = 1 << 30  # once unpacked
_MAX_LINE = 1 << 20
_ENTRY_KEYS = ("split", "kind", "position", "worths", "best")
_XZ_MAGIC = b"\xfd7zXZ\x00"


class Task:
    """One decision, in which every legal move has a known worth. Made by `positions`.

    Attributes:
        kind: The kind of decision, such as `"place"`.
        best: The worth of the best move, measured on other dice than those that picked it. So by luck a move's worth
            can be above it.
    """

    def __init__(self, game: Game, entry: Mapping[str, Any], number: int, source: str) -> None:
        self.kind: str = entry["kind"]
        self.best: float = entry["best"]
        self._game = game
        self._position = json.dumps(entry["position"])  # a tenth of the memory of the dictionary
        self._worths: list[float] = entry["worths"]
        self._number = number
        self._source = source
        self._state: State | None = None

    @property
    def state(self) -> State:
        """A copy of the position, secrets included."""
        if self._state is None:  # only now, since it takes far longer than reading the line
            self._state = self._opened()
        return self._state.copy()

    def _opened(self) -> State:
        engine = {"dice": f"{self._number:016x}", "manual_chance": True, "auto_forced": False}
        stored = json.loads(self._position) | {"format": POSITION_FORMAT} | self._game.internal.header() | engine
        try:
            state = self._game.from_dict(stored)
            if (moves := len(state.legal_actions())) != len(self._worths):
                raise ValueError(f"it has {moves} legal moves, but {len(self._worths)} worths")
        except ValueError as error:
            raise ValueError(f"{self._source}: {error}") from None
        return state.copy(manual_chance=False, auto_forced=True)

    @property
    def worths(self) -> dict[int, float]:
        """By the id of each legal action: the mover's chance of winning after it."""
        return dict(zip(self.state.legal_actions(), self._worths, strict=True))

    @property
    def prompt(self) -> str:
        """What a `PromptedAgent` would be asked here."""
        state = self.state
        return prompt_for(state, labels_of(state))

    def reward(self, reply: str) -> float:
        """The worth of the move that a reply names. One that names none gets 0, as a forfeit's chance of winning."""
        labels = labels_of(self.state)
        name, _ = read_reply(checked_reply(reply), lambda answer: named_action(answer, labels))
        return 0.0 if name is None else self.worths[self._game.action_id(name)]

    def __repr__(self) -> str:
        return f"<Task of {self._game.name}, {self.kind!r} with {len(self._worths)} moves>"


class Split(NamedTuple):
    tasks: list[Task]
    labels: dict[str, Any]  # how the worths were found
    digest: str  # of its lines


def positions(game: Game, split: str = "train", file: str | os.PathLike[str] | None = None) -> list[Task]:
    """One-turn tasks for a language model, each with a `state`, a `prompt` and a `reward(reply)`.

    Args:
        game: From `paleogym.load`, with the players and options that the set was made for.
        split: `"train"`, or the `"test"` positions that `evaluate` uses.
        file: A set from `make_positions`, in place of the one that ships with each board game for four players.
    """
    check_game(game)
    split = checks.choice(split, "split", SPLITS)
    return read_split(shipped_set(game) if file is None else checked_file(file), game, split).tasks


def checked_file(file: Any) -> Path:
    if not isinstance(file, str | os.PathLike):
        raise ValueError(f"a position set must be the path of a file, not {checks.show(file)}")
    return Path(file).expanduser()


def check_ratable(game: Game) -> None:
    if not rates_moves(game):
        why = game.internal.rules.why_no_search
        raise ValueError(f"playouts cannot rate the moves of {game.name}, since {why}. So it has no position sets")


def shipped_set(game: Game) -> Path:
    check_ratable(game)
    folder = shipped_folder(game)
    name = f"positions_v{game.version}_{game.num_players}.jsonl.xz"
    is_changed = game.options != Game(type(game.internal.rules), game.num_players, game.reward, {}).options
    if folder is None or not (folder / name).is_file() or is_changed:
        table = f"{game.num_players} players and these options" if is_changed else f"{game.num_players} players"
        raise ValueError(
            f"no position set ships for {game.name} with {table}. Make one for this table with `paleogym positions "
            "GAME FILE`, and name it with `--position-set FILE`. In Python, that is make_positions(game, FILE), and "
            "then evaluate(..., positions=FILE) or positions(game, file=FILE)"
        )
    return folder / name


def stored_position(state: State) -> dict[str, Any]:
    """Without what the header says, and without the dice to come."""
    position: dict[str, Any] = state.game.internal.rules.to_dict(state.internal.position)
    return position


def as_line(value: Mapping[str, Any]) -> bytes:
    return json.dumps(value, separators=(",", ":"), allow_nan=False).encode() + b"\n"


def write_set(path: Path, header: Mapping[str, Any], entries: Iterable[Mapping[str, Any]]) -> None:
    with atomic_write(path) as file, lzma.open(file, "wb") as packed:
        packed.write(as_line(header))
        for entry in entries:
            packed.write(as_line({key: entry[key] for key in _ENTRY_KEYS}))


def read_split(path: Path, game: Game, split: str) -> Split:
    """The whole file is read, since its checksum comes last."""
    if not path.is_file():
        raise ValueError(f"there is no position set at {path}")
    tasks: list[Task] = []
    labels = None
    digest = hashlib.sha256()
    for number, line in enumerate(_lines(path), 1):
        source = f"{path}, line {number}"
        try:
            value = json.loads(line)
            if labels is None:
                labels = _checked_header(value, game)
            elif checked_entry(value)["split"] == split:
                tasks.append(Task(game, value, len(tasks), source))
                digest.update(as_line(value))
                checks.integer(len(tasks), f"the number of {split} positions", 1, MAX_POSITIONS)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{source}: {error}") from None
    if labels is None or not tasks:
        raise ValueError(f"{path} has no {split} positions")
    return Split(tasks, labels, digest.hexdigest()[:16])


def _lines(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        if file.read(len(_XZ_MAGIC)) != _XZ_MAGIC:
            raise ValueError(f"{path} is not a position set, which is compressed with xz")
    total = 0
    try:
        with lzma.open(path) as file:
            while line := file.readline(_MAX_LINE + 1):
                total += len(line)
                if len(line) > _MAX_LINE or total > MAX_BYTES:
                    raise ValueError(f"{path} is too large: a set has at most 1 GB, in lines of at most 1 MB")
                if line.strip():
                    yield line
    except (lzma.LZMAError, EOFError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None


def _checked_header(header: Any, game: Game) -> dict[str, Any]:
    """Returns its `labels`."""
    if not isinstance(header, dict) or "labels" not in header:
        raise ValueError("this is not the header of a position set")
    checks.integer(header.get("format"), "the set's format", 1, SET_FORMAT)
    game.internal.check_header(header, "the set")
    labels = checks.table(header["labels"], "labels", ("agent", "horizon", "playouts", "seed"))
    if not isinstance(labels["agent"], str):
        raise ValueError(f"the labels' agent must be a name, not {checks.show(labels['agent'])}")
    if labels["horizon"] is not None:
        checks.integer(labels["horizon"], "the labels' horizon", 0, 1 << 62)
    as_line(labels)  # which refuses a number that JSON does not have
    return dict(labels)


def checked_entry(value: Any) -> Mapping[str, Any]:
    entry = checks.table(value, "a position's line", _ENTRY_KEYS)
    if entry["split"] not in SPLITS:
        raise ValueError(f"the split must be test or train, not {checks.show(entry['split'])}")
    if not isinstance(entry["kind"], str) or not isinstance(entry["position"], dict):
        raise ValueError("the kind must be text, and the position a dictionary")
    for worth in (entry["best"], *checks.items(entry["worths"], "worths", 2, _MAX_LINE)):
        checks.number(worth, "a worth", 0, 1)
    return entry
