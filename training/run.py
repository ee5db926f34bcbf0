"""A training run: a folder with a checkpoint, a budget of time, and resuming."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import torch

from paleogym import agents
from paleogym.agents.checkpoints import FILE_NAME, Checkpoint, read_checkpoint, write_checkpoint
from paleogym.agents.heuristics import heuristic_of
from paleogym.benchmarks import arena
from paleogym.core import checks
from paleogym.core.chance import branches
from paleogym.core.game import Game
from paleogym.training.ppo import Settings, Trainer, Yardsticks, yardsticks_of

DEFAULT_MINUTES = 5.0
IMITATION_SHARE = 0.4  # of a new run, in a game with a heuristic
MOST_IMITATION_SECONDS = 180.0
SECONDS_BETWEEN_SAVES = 20.0
RATING_GAMES = 200


@dataclass
class Progress:
    """How far a run has come. It is stored in the checkpoint."""

    seed: int
    budget: float  # seconds, like the next two
    imitation_until: float
    elapsed: float = 0.0
    samples: int = 0
    rival: str = "random"
    win_rate: float | None = None  # against a table of that rival, at the last save

    @property
    def imitating(self) -> bool:
        return self.elapsed < self.imitation_until

    @property
    def share_of_stage(self) -> float:
        if self.imitating:
            return self.elapsed / self.imitation_until
        return (self.elapsed - self.imitation_until) / (self.budget - self.imitation_until)


def train(
    game: Game,
    folder: Path,
    minutes: float | None = None,
    *,
    seed: int | None = None,
    resume: bool = False,
    settings: Settings | None = None,
    report: Callable[[Progress], None] = lambda progress: None,
) -> Progress:
    """Train for so many minutes. A resumed run keeps its settings and, without `minutes`, its budget."""
    if minutes is not None and not 0 < minutes < 1e6:
        raise ValueError(f"minutes must be above 0 and under a million, not {minutes}")
    path = folder / FILE_NAME
    if resume:
        trainer, progress, yardsticks = _resume(game, read_checkpoint(path, game), minutes, seed)
    else:
        seed = checks.seed(0 if seed is None else seed)
        if folder.exists() and (not folder.is_dir() or path.exists()):
            raise ValueError(f"{folder} already exists: add --resume to continue a run there, or name another folder")
        folder.mkdir(parents=True, exist_ok=True)
        trainer, progress, yardsticks = _begin(game, minutes or DEFAULT_MINUTES, seed, settings or Settings())
    teacher = agents.load(progress.rival, game, progress.seed)

    def save() -> None:
        tensors = {name: tensor.numpy() for name, tensor in trainer.model.state_dict().items()}
        for index, moments in trainer.optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer.{index}.{name}": tensor.numpy() for name, tensor in moments.items()}
        stored = {
            "progress": asdict(progress),
            "settings": asdict(trainer.settings),
            "yardsticks": yardsticks._asdict(),
        }
        write_checkpoint(path, game, tensors, stored)

    def rate() -> None:
        table = [agents.load(path, game), *[progress.rival] * (game.num_players - 1)]
        progress.win_rate = arena(game, table, games=RATING_GAMES, seed=progress.samples).agents[0].win_rate

    save()
    saved_at = progress.elapsed
    while progress.elapsed < progress.budget:
        report(progress)
        start = time.monotonic()
        experience = trainer.collect(teacher if progress.imitating else None)
        trainer.learn(experience, progress.imitating, progress.share_of_stage)
        progress.samples += len(experience.actions)
        progress.elapsed += time.monotonic() - start
        if progress.elapsed >= min(saved_at + SECONDS_BETWEEN_SAVES, progress.budget):
            save()
            rate()
            saved_at = progress.elapsed
    report(progress)
    return progress


def _begin(game: Game, minutes: float, seed: int, settings: Settings) -> tuple[Trainer, Progress, Yardsticks]:
    rival = "random" if heuristic_of(game) is None else "heuristic"
    imitation = min(IMITATION_SHARE * 60 * minutes, MOST_IMITATION_SECONDS) if rival == "heuristic" else 0
    yardsticks = yardsticks_of(game, agents.load(rival, game, 0))
    trainer = Trainer(game, settings, seed, yardsticks)
    trainer.model.input.fit(trainer.collect(agents.load(rival, game, 0)).inputs)
    return trainer, Progress(seed, 60 * minutes, imitation, rival=rival), yardsticks


def _resume(
    game: Game, checkpoint: Checkpoint, minutes: float | None, seed: int | None
) -> tuple[Trainer, Progress, Yardsticks]:
    game._check_header(checkpoint.header, f"the run in {checkpoint.path.parent}")
    stored = checkpoint.header["training"]
    progress, yardsticks = Progress(**stored["progress"]), Yardsticks(**stored["yardsticks"])
    if seed not in (None, progress.seed):
        raise ValueError(f"the run in {checkpoint.path.parent} has seed {progress.seed}, not {seed}")
    if minutes is not None:
        progress.budget = progress.elapsed + 60 * minutes
    elif progress.elapsed >= progress.budget:
        raise ValueError(f"the run in {checkpoint.path.parent} is finished: give --minutes to train it for longer")
    unplayed_games = int(branches(progress.seed, progress.samples)[0])
    trainer = Trainer(game, Settings(**stored["settings"]), unplayed_games, yardsticks)
    tensors = {name: torch.from_numpy(array) for name, array in checkpoint.tensors.items()}
    trainer.model.load_state_dict({name: tensors[name] for name in trainer.model.state_dict()})
    optimizer = trainer.optimizer.state_dict()
    for name, tensor in tensors.items():
        if name.startswith("optimizer."):
            _, index, moment = name.split(".")
            optimizer["state"].setdefault(int(index), {})[moment] = tensor.squeeze() if moment == "step" else tensor
    trainer.optimizer.load_state_dict(optimizer)
    return trainer, progress, yardsticks
