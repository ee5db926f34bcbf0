"""From a request to a `Run`: what it leaves open comes from the defaults, or from the run that is resumed."""

from dataclasses import asdict
from pathlib import Path

import torch

from paleogym import agents
from paleogym.agents.champions import weights_of
from paleogym.agents.heuristics import has_heuristic
from paleogym.agents.networks.checkpoints import FILE_NAME, Checkpoint, read_checkpoint
from paleogym.agents.registry import agents_of
from paleogym.core.agent import BatchAgent
from paleogym.core.game import Game
from paleogym.training.description import SECONDS, STEPS, Progress, Run
from paleogym.training.methods import advice, checked_method, default_method, methods_for, settings_for
from paleogym.training.networks.choice import CUSTOM, OUR_MODULES, NetworkChoice, network_choice
from paleogym.training.runs.folder import versions
from paleogym.training.runs.requests import Request
from paleogym.util import checks
from paleogym.util.threads import MAX_THREADS

DEFAULT_MINUTES = 5.0
MAX_STEPS = 10**15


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


def first_weights(game: Game, start: str) -> Checkpoint:
    """Those of a champion, a run or a checkpoint."""
    name = checks.plain(start)
    is_built_in = name == "champion" or name in agents_of(game).named
    return read_checkpoint(weights_of(game, name) if is_built_in else Path(start).expanduser(), game)


def new_run(game: Game, request: Request, weights: Checkpoint | None) -> Run:
    """`weights` are those of its `start`."""
    method = checked_method(game, request["method"]) if "method" in request else default_method(game)
    steps, minutes = _budget(request) or (None, DEFAULT_MINUTES)
    settings = settings_for(game, method, request.get("settings", {}))
    network = _network(game, method, request, weights)
    return Run(
        game=game,
        method=method,
        settings=settings,
        network=network,
        opponents=_opponents(game, method, request),
        seed=checks.seed(request.get("seed", 0)),
        steps=steps,
        minutes=minutes,
        threads=_threads(request.get("threads")),
        device=_device(request.get("device"), method, network),
        start=request.get("start"),
        versions=versions(),
    )


def new_progress(run: Run) -> Progress:
    unit, budget = _in_units(run)
    return Progress(run.seed, budget, 0.0, rival="heuristic" if has_heuristic(run.game) else "random", unit=unit)


def resumed_run(game: Game, request: Request, checkpoint: Checkpoint) -> Run:
    """The request may repeat the run's choices, and may change only the budget and the hardware."""
    stored = checkpoint.header["training"]
    method = stored["method"]
    _check_unchanged(game, request, checkpoint)
    network = _network(game, method, request, checkpoint)
    steps, minutes = _budget(request) or (stored.get("steps"), stored.get("minutes"))
    earlier = list(stored.get("earlier_versions", ()))
    if stored.get("versions") not in (None, versions()):
        earlier.append(stored["versions"])
    return Run(
        game=game,
        method=method,
        settings=settings_for(game, method, stored["settings"]),
        network=network,
        opponents=_opponents(game, method, request),
        seed=stored["progress"]["seed"],
        steps=steps,
        minutes=minutes,
        threads=_threads(request.get("threads", stored.get("threads"))),
        device=_device(request.get("device"), method, network),
        start=stored.get("start"),
        versions=versions(),
        earlier_versions=earlier,
    )


def _check_unchanged(game: Game, request: Request, checkpoint: Checkpoint) -> None:
    folder = checkpoint.path.parent
    stored = checkpoint.header["training"]
    method = stored["method"]
    run = f"the run in {folder}"
    game.internal.check_header(checkpoint.header, run)
    if checks.plain(request.get("method", method)) != method:
        raise ValueError(f"{run} has method {method}, not {checks.show(request['method'])}")
    if request.get("seed") not in (None, seed := stored["progress"]["seed"]):
        raise ValueError(f"{run} has seed {seed}, not {request['seed']}")
    if len(pool := stored.get("opponents", [])) != len(request.get("opponents", ())):
        raise ValueError(f"{run} has opponents={checks.show(pool)}: resume it from Python with as many")
    kept = settings_for(game, method, stored["settings"])
    if (wanted := settings_for(game, method, stored["settings"] | request.get("settings", {}))) != kept:
        there, here = checks.first_difference(asdict(kept), asdict(wanted))
        raise ValueError(f"{run} has {there}, not {here}: begin another with --start {folder}")


def resumed_progress(run: Run, request: Request, checkpoint: Checkpoint) -> Progress:
    """With any budget of the request added to what is spent."""
    stored = checkpoint.header["training"]
    progress = Progress(**stored["progress"])
    is_finished = progress.spent >= progress.budget
    if _budget(request) is None:
        if is_finished:
            folder = checkpoint.path.parent
            raise ValueError(f"the run in {folder} is finished: give --minutes or --steps to train it for longer")
        return progress
    # The command that was killed, with --resume added, must end where it would have ended.
    if run.steps is not None and run.steps == stored.get("steps") and not is_finished:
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


def _network(game: Game, method: str, request: Request, weights: Checkpoint | None) -> NetworkChoice:
    """The one given, or else that of the weights to be loaded, or else the method's own."""
    kinds = methods_for(game)[method].learner.networks
    if weights is not None and (kind := weights.header["network"]) not in kinds:
        others = advice(game, lambda other: kind in other.learner.networks)
        start = checks.show(request.get("start"))
        raise ValueError(f"{method} cannot start from {start}, whose network is of kind {kind}{others}")
    if "network" in request:
        given = network_choice(request["network"])
        if given.kind not in kinds:
            others = advice(game, lambda other: given.kind in other.learner.networks)
            raise ValueError(f"{method} cannot train the network {given.name}{others}")
        return given
    if weights is None or weights.header["network"] != CUSTOM:
        return NetworkChoice(kinds[0])
    if (name := weights.header["training"].get("network")) not in OUR_MODULES:
        raise ValueError(
            f"{weights.path} holds weights of the network {checks.show(name)}, but not its code: give --network again"
        )
    return network_choice(name)


def _opponents(game: Game, method: str, request: Request) -> list[BatchAgent]:
    given = request.get("opponents", ())
    if given and not methods_for(game)[method].learner.has_pool:
        raise ValueError(f"{method} has no pool of opponents{advice(game, lambda other: other.learner.has_pool)}")
    return [agents.load(agent, game, 0) for agent in given]


def _threads(threads: int | None) -> int | None:
    return None if threads is None else checks.integer(threads, "threads", 1, MAX_THREADS)


def _device(name: str | None, method: str, network: NetworkChoice) -> torch.device:
    """A torch module trains on a GPU if there is one, and any other network on the CPU."""
    if name is None:
        accelerator = torch.accelerator.current_accelerator(check_available=True) if network.kind == CUSTOM else None
        return accelerator or torch.device("cpu")
    try:
        device = torch.device(checks.plain(name))
        if device.type != "cpu" and network.kind != CUSTOM:
            raise ValueError(
                f"without a torch module as its network, {method} trains on the CPU alone, "
                f"not on {checks.show(name)}: leave out the device"
            )
        return torch.zeros(1, device=device).cpu().to(device).device
    except (RuntimeError, AssertionError, ImportError) as error:  # torch asserts that it was built for the device
        raise ValueError(f"the device {checks.show(name)} cannot be used: {str(error).splitlines()[0]}") from None
