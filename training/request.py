"""From what a user asks to a `Run`, or to a refusal that says why.

A request is a dictionary of the keywords of `train`, and of the command's `players` and `options`. What it leaves out
comes from the defaults, or from the run that is resumed.
"""

import platform
from collections.abc import Mapping
from dataclasses import asdict
from importlib.metadata import version
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import torch

from paleogym import agents
from paleogym.agents.champions import weights_of, weights_of_champions
from paleogym.agents.networks.checkpoints import CUSTOM, FILE_NAME, Checkpoint, read_checkpoint
from paleogym.agents.registry import agents_of, has_heuristic
from paleogym.agents.value.player import NETWORK, checked_sizes
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.training.distributed import world_size
from paleogym.training.learner import SECONDS, STEPS, Progress, Run, names_code
from paleogym.training.methods import (
    advice,
    checked_method,
    default_method,
    full_name,
    learner_of,
    methods_for,
    settings_for,
)
from paleogym.training.migrations import migrated_checkpoint
from paleogym.training.networks.choice import OUR_MODULES, ModuleSource, module_source
from paleogym.util import checks
from paleogym.util.threads import MAX_THREADS

Request = Mapping[str, Any]

DEFAULT_MINUTES = 5.0
MAX_STEPS = 10**15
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


def without_budget(request: Request) -> Request:
    return {key: value for key, value in request.items() if key not in ("minutes", "steps")}


def settled(request: Request, game: Game, folder: Path, resume: bool) -> tuple[Run, Progress, Checkpoint | None]:
    """The run that was asked for, how far it has come, and the weights that it goes on from."""
    weights = None
    if resume:
        weights = migrated_checkpoint(read_checkpoint(folder / FILE_NAME, game), game)
        run = _resumed_run(game, request, weights)
        progress = _resumed_progress(run, request, weights)
    else:
        check_unused(folder)
        if "start" in request:
            weights = migrated_checkpoint(_first_weights(game, request), game)
        run = new_run(game, request, weights)
        progress = new_progress(run)
    if ("ray" in request or world_size() > 1) and not learner_of(run).data_parallel:
        others = advice(game, lambda other: other.learner.data_parallel)
        raise ValueError(f"{run.method} has one learner, which workers of Ray or torchrun cannot share{others}")
    return run, progress, weights


def check_unused(folder: Path) -> None:
    """Refuse to begin a run where one is already."""
    if folder.exists() and (not folder.is_dir() or (folder / FILE_NAME).exists()):
        raise ValueError(f"{folder} already exists: add --resume to continue a run there, or name another folder")


def training_table(game: Game, folder: Path, resume: bool) -> Game:
    """With the game's `training_options` wherever its loader did not choose. A resumed run keeps its own values."""
    rules = type(game.internal.rules)
    unchosen = {key: value for key, value in rules.training_options.items() if key not in game.internal.chosen}
    if not unchosen:
        return game
    if resume:
        stored = read_checkpoint(folder / FILE_NAME, game).header["options"]
        unchosen = {key: stored.get(key, game.options[key]) for key in unchosen}
    return Game(rules, game.num_players, game.reward, game.options | unchosen)


def _first_weights(game: Game, request: Request) -> Checkpoint:
    """Those of a champion, a run or a checkpoint."""
    name = checks.plain(request["start"])
    if name == "champion":
        return _trainable_champion(game, request)
    is_built_in = name in agents_of(game).named
    return read_checkpoint(weights_of(game, name) if is_built_in else Path(request["start"]).expanduser(), game)


def _trainable_champion(game: Game, request: Request) -> Checkpoint:
    """The latest that the run's method can train. If there is none, the run will say why it cannot train `champion`."""
    kind = kind_asked(request, None)
    method = full_name(game, _method_asked(game, request, kind), kind)
    kinds = methods_for(game)[method].learner.networks
    for path in weights_of_champions(game):
        if (checkpoint := read_checkpoint(path, game)).header["network"] in kinds:
            return checkpoint
    return read_checkpoint(weights_of(game), game)


def _method_asked(game: Game, request: Request, kind: str | None) -> str:
    return checked_method(game, request["method"]) if "method" in request else default_method(game, kind)


def new_run(game: Game, request: Request, weights: Checkpoint | None) -> Run:
    """`weights` are those of its `start`."""
    kind = kind_asked(request, weights)
    name = _method_asked(game, request, kind)
    method = full_name(game, name, kind)
    network = _network(game, method, request, weights)
    steps, minutes = _budget(request) or (None, DEFAULT_MINUTES)
    sizes = {}
    if weights is not None and network == NETWORK:
        sizes = checked_sizes(weights.header["training"]["settings"])._asdict()
    settings = settings_for(game, method, sizes | dict(request.get("settings", {})))
    return Run(
        game=game,
        method=name,
        settings=settings,
        network=network,
        opponents=_opponents(game, method, request),
        seed=checks.seed(request.get("seed", 0)),
        steps=steps,
        minutes=minutes,
        threads=_threads(request.get("threads")),
        device=_device(request.get("device"), game, method, network),
        start=request.get("start"),
        versions=_versions(),
    )


def check_ahead(game: Game, request: Request, kind: str) -> None:
    """Refuse a wrong method, setting or budget in a run whose start, a network of this kind, is yet to be trained."""
    method = full_name(game, _method_asked(game, request, kind), kind)
    _check_start(game, method, request, kind)
    settings_for(game, method, request.get("settings", {}))
    _budget(request)


def new_progress(run: Run) -> Progress:
    unit, budget = _in_units(run)
    return Progress(run.seed, budget, 0.0, rival="heuristic" if has_heuristic(run.game) else "random", unit=unit)


def _resumed_run(game: Game, request: Request, checkpoint: Checkpoint) -> Run:
    """The request may repeat the run's choices, and may change only the budget and the hardware."""
    stored = checkpoint.header["training"]
    method = full_name(game, checked_method(game, stored["method"]), checkpoint.header["network"])
    _check_unchanged(game, method, request, checkpoint)
    network = _network(game, method, request, checkpoint)
    steps, minutes = _budget(request) or (stored.get("steps"), stored.get("minutes"))
    last_device = stored["device"].partition(":")[0] if network == NETWORK else None  # each worker has its own number
    earlier = list(stored.get("earlier_versions", ()))
    if stored.get("versions") not in (None, _versions()):
        earlier.append(stored["versions"])
    return Run(
        game=game,
        method=stored["method"],
        settings=settings_for(game, method, stored["settings"]),
        network=network,
        opponents=_opponents(game, method, request),
        seed=stored["progress"]["seed"],
        steps=steps,
        minutes=minutes,
        threads=_threads(request.get("threads", stored.get("threads"))),
        device=_device(request.get("device", last_device), game, method, network),
        start=stored.get("start"),
        versions=_versions(),
        earlier_versions=earlier,
    )


def _check_unchanged(game: Game, method: str, request: Request, checkpoint: Checkpoint) -> None:
    folder = checkpoint.path.parent
    stored = checkpoint.header["training"]
    run = f"the run in {folder}"
    game.internal.check_header(checkpoint.header, run)
    if checks.plain(request.get("method", stored["method"])) != checks.plain(stored["method"]):
        raise ValueError(f"{run} has method {stored['method']}, not {checks.show(request['method'])}")
    if request.get("seed") not in (None, seed := stored["progress"]["seed"]):
        raise ValueError(f"{run} has seed {seed}, not {request['seed']}")
    if len(pool := stored.get("opponents", [])) != len(request.get("opponents", ())):
        raise ValueError(f"{run} has opponents={checks.show(pool)}: resume it from Python with as many")
    named = str(stored["settings"].get("opponents"))
    if names_code(named) and "opponents" not in request.get("settings", {}):
        raise ValueError(f"{run} has the opponents {checks.show(named)}, which run code: give --set opponents= again")
    kept = settings_for(game, method, stored["settings"])
    if (wanted := settings_for(game, method, stored["settings"] | request.get("settings", {}))) != kept:
        there, here = checks.first_difference(asdict(kept), asdict(wanted))
        raise ValueError(f"{run} has {there}, not {here}: begin another with --start {folder}")


def _resumed_progress(run: Run, request: Request, checkpoint: Checkpoint) -> Progress:
    """With any budget of the request added to what is spent."""
    stored = checkpoint.header["training"]
    progress = Progress(**stored["progress"])
    if _budget(request) is None:
        if progress.is_finished:
            folder = checkpoint.path.parent
            raise ValueError(f"the run in {folder} is finished: give --minutes or --steps to train it for longer")
        return progress
    # The command that was killed, with --resume added, must end where it would have ended.
    if run.steps is not None and run.steps == stored.get("steps") and not progress.is_finished:
        return progress
    unit, more = _in_units(run)
    if unit != progress.unit:
        spent = progress.spent
        progress.unit = unit
        progress.imitation_until *= progress.spent / spent if spent else more / progress.budget
    progress.budget = progress.spent + more
    return progress


def _budget(request: Request) -> tuple[int | None, float | None] | None:
    """The steps and the minutes, of which one is None."""
    if (steps := request.get("steps")) is not None:
        if "minutes" in request:
            raise ValueError("give a budget of steps or of minutes, not both")
        whole = int(steps) if isinstance(steps, float) and steps.is_integer() else steps
        return checks.integer(whole, "steps", 1, MAX_STEPS), None
    if (minutes := request.get("minutes")) is not None:
        if not 0 < minutes < 1e6:
            raise ValueError(f"minutes must be above 0 and under a million, not {minutes}")
        return None, float(minutes)
    return None


def _in_units(run: Run) -> tuple[str, float]:
    if run.steps is not None:
        return STEPS, run.steps
    assert run.minutes is not None
    return SECONDS, 60 * run.minutes


def kind_asked(request: Request, weights: Checkpoint | None) -> str | None:
    """The kind of network that is given, or else that of the weights to be loaded."""
    if "network" not in request:
        return None if weights is None else weights.header["network"]
    return NETWORK if isinstance(request["network"], str) and checks.plain(request["network"]) == NETWORK else CUSTOM


def _check_start(game: Game, method: str, request: Request, kind: str) -> None:
    if kind not in methods_for(game)[method].learner.networks:
        others = advice(game, lambda other: kind in other.learner.networks)
        start = checks.show(request.get("start"))
        raise ValueError(f"{method} cannot start from {start}, whose network is of kind {kind}{others}")


def _network(game: Game, method: str, request: Request, weights: Checkpoint | None) -> str | ModuleSource:
    """The one given, or else that of the weights to be loaded, or else the method's own."""
    kinds = methods_for(game)[method].learner.networks
    if weights is not None:
        _check_start(game, method, request, weights.header["network"])
    if "network" in request and kind_asked(request, weights) == NETWORK:
        if weights is not None and weights.header["network"] != NETWORK:
            raise ValueError(f"{weights.path} holds a network of kind {weights.header['network']}, not {NETWORK}")
        if NETWORK not in kinds:
            raise ValueError(f"{method} cannot train the network {NETWORK}: use --method td")
        return NETWORK
    if "network" in request:
        given = module_source(request["network"])
        if CUSTOM not in kinds:
            others = advice(game, lambda other: CUSTOM in other.learner.networks)
            raise ValueError(f"{method} cannot train the network {given}{others}")
        return given
    if weights is None or weights.header["network"] != CUSTOM:
        return kinds[0]
    if (name := weights.header["training"].get("network")) not in OUR_MODULES:
        raise ValueError(
            f"{weights.path} holds weights of the network {checks.show(name)}, but not its code: give --network again"
        )
    return module_source(name)


def _opponents(game: Game, method: str, request: Request) -> list[BatchAgent]:
    given = request.get("opponents", ())
    if given and not methods_for(game)[method].learner.has_pool:
        raise ValueError(f"{method} has no pool of opponents{advice(game, lambda other: other.learner.has_pool)}")
    return [agents.load(agent, game, 0) for agent in given]


def _threads(threads: int | None) -> int | None:
    return None if threads is None else checks.integer(threads, "threads", 1, MAX_THREADS)


def _device(name: str | None, game: Game, method: str, network: str | ModuleSource) -> torch.device:
    """A torch module trains on a GPU if there is one, and any other network on the CPU unless it is asked to."""
    is_module = isinstance(network, ModuleSource)
    if name is None:
        accelerator = torch.accelerator.current_accelerator(check_available=True) if is_module else None
        return accelerator or torch.device("cpu")
    try:
        device = torch.device(checks.plain(name))
        if device.type != "cpu" and not (is_module or methods_for(game)[method].learner.any_device):
            others = advice(game, lambda other: other.learner.any_device).replace(":", ", or", 1)
            raise ValueError(
                f"without a torch module as its network, {method} trains on the CPU alone, "
                f"not on {checks.show(name)}: leave out the device{others}"
            )
        return torch.zeros(1, device=device).cpu().to(device).device
    except (RuntimeError, AssertionError, ImportError) as error:  # torch asserts that it was built for the device
        raise ValueError(f"the device {checks.show(name)} cannot be used: {str(error).splitlines()[0]}") from None


def _versions() -> dict[str, str]:
    """The software on which a run's exact result depends."""
    packages = {name: version(name) for name in ("paleogym", "numpy", "numba")}
    return {**packages, "torch": str(torch.__version__), "python": platform.python_version()}
