"""The migration of settings files. The first release took other names for settings, and guessed a file's method."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from paleogym.agents.networks.checkpoints import read_checkpoint
from paleogym.core.game import Game
from paleogym.training.methods import default_method, methods_that_learn, setting_names
from paleogym.training.runs.plans import Plan
from paleogym.util import checks
from paleogym.util.notices import say_once

_RENAMED = {
    "td": {
        "batch_size": "minibatch",
        "ema_window": "averaged",
        "td_lambda": "trace",
        "prior_weight": "advice",
        "prior_cutoff": "reach",
        "epsilon": "exploration",
        "sample_rate": "kept",
        "heuristic_share": "scripted",
    },
    "ppo": {
        "num_envs": "games",
        "n_steps": "steps",
        "batch_size": "minibatch",
        "n_epochs": "epochs",
        "gae_lambda": "trace",
        "clip_range": "clip",
        "ent_coef": "entropy_weight",
        "vf_coef": "value_weight",
        "snapshot_every": "updates_a_self",
    },
    "mmd": {"gae_lambda": "trace"},
}


def migrated(plan: Plan, game: Game, method: str | None) -> Plan:
    """A file's plan in today's words. `method` is that of a flag, or of the run that is resumed."""
    method = checks.plain(method or plan.method or _guessed_method(plan, game))
    settings = _renamed(plan.settings, _RENAMED.get(method, {}))
    if method == "td" and _starts_from_champion(plan):
        plan = replace(plan, start="champion-v0")
    return replace(plan, method=plan.method or method, settings=settings)


def _starts_from_champion(plan: Plan) -> bool:
    return plan.start is not None and checks.plain(plan.start) == "champion"


def _guessed_method(plan: Plan, game: Game) -> str:
    """The game's own, unless only another takes all that the file gives."""
    default = default_method(game)
    methods = methods_that_learn(game)
    kind = plan.network and checks.plain(plan.network)
    if not kind and plan.start is not None and Path(plan.start).expanduser().exists():
        kind = read_checkpoint(Path(plan.start).expanduser(), game).header["network"]
    if not (plan.settings or kind or plan.ray):
        return default
    for name in sorted(methods, key=lambda name: name != default):
        settings, learner = methods[name]
        takes_settings = plan.settings.keys() <= {*setting_names(settings), *_RENAMED.get(name, ())}
        if takes_settings and (not kind or kind in learner.kinds()):
            if name != default:
                say_once(f'the settings file names no method, and is read as having method = "{name}"')
            return name
    return default


def _renamed(settings: Mapping[str, object], names: Mapping[str, str]) -> dict[str, object]:
    for old, new in names.items():
        if old in settings and new in settings:
            raise ValueError(f"{old} and {new} are the same setting: give only {new}")
    return {names.get(name, name): value for name, value in settings.items()}
