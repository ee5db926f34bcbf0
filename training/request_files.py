"""The TOML file of `paleogym train --settings`, also as release 0.2.0 and those before it read it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from paleogym.agents.networks.checkpoints import read_checkpoint
from paleogym.agents.sparse import player as sparse
from paleogym.agents.value.player import NETWORK
from paleogym.core.game import Game
from paleogym.training.learner import names_code
from paleogym.training.methods import METHODS, default_method, methods_that_learn
from paleogym.training.migrations import RETIRED, migrated_checkpoint, migrated_settings
from paleogym.training.networks.choice import SIZES
from paleogym.training.request import Request, checked_request, kind_asked, without_budget
from paleogym.util import checks
from paleogym.util.notices import say_once
from paleogym.util.toml_file import read_toml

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
_ONLY_OF_MMD = {"shard", "minibatches", "win_weight", "magnet_weight", "final_magnet_weight", "advisor"}  # in 0.2.0


def read_request(path: Path) -> Request:
    """The request in a TOML file."""
    try:
        request = checked_request(read_toml(path))
        if all(value == {} for value in request.values()):
            raise ValueError("it is empty, or sets nothing")
        named = {"--network": request.get("network"), "--set opponents=": request.get("settings", {}).get("opponents")}
        for flag, name in named.items():
            if names_code(str(name)):
                raise ValueError(f"a settings file cannot run code: give {checks.show(name)} with {flag}")
    except ValueError as error:
        raise ValueError(f"cannot use the settings in {path}: {error}") from None
    return request


def overridden(written: Request, flags: Request) -> Request:
    """A file's request, with the flags that were given. A flag's budget replaces the file's in any unit."""
    if "minutes" in flags or "steps" in flags:
        written = without_budget(written)
    tables = {name: {**written.get(name, {}), **flags.get(name, {})} for name in ("options", "settings")}
    return {**written, **flags, **tables}


def migrated_file(written: Request, game: Game, method: str | None, resume: bool) -> Request:
    """`method` is that of a flag, or of the run that is resumed."""
    method = checks.plain(method or written.get("method") or _meant_method(written, game))
    settings = _renamed(method, written.get("settings", {}))
    request = {"method": method, **written, "settings": migrated_settings(method, settings)}
    sizes_a_module = method in RETIRED and settings.keys() & {*SIZES, *RETIRED["ppo"]}
    if sizes_a_module and not resume and "start" not in written:
        request.setdefault("network", "entity")  # which was the default of `ppo`
    return request


def _meant_method(written: Request, game: Game) -> str:
    """The game's own, unless the file may be an old one for another, which takes all that it gives."""
    default = default_method(game)
    given = written.get("settings", {}).keys()
    kind = kind_asked(written, None)
    if kind is None and "start" in written and (start := Path(written["start"]).expanduser()).exists():
        kind = migrated_checkpoint(read_checkpoint(start, game), game).header["network"]
    if kind == NETWORK:
        return "td"
    if kind is None and not given:
        return default
    old = {name: method for name, method in methods_that_learn(game).items() if method is not METHODS["td"]}
    likelier = "mmd" if given & _ONLY_OF_MMD or kind == sparse.NETWORK else "ppo"
    for name in sorted(old, key=lambda name: (name != default, name != likelier)):
        known = {*vars(old[name].defaults), *_RENAMED.get(name, ()), *RETIRED.get(name, ())}
        if given <= known and kind in (None, *old[name].learner.networks):
            if name != default:
                say_once(f'the settings file names no method, and is read as having method = "{name}"')
            return name
    return default


def _renamed(method: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    names = _RENAMED.get(method, {})
    for old, new in names.items():
        if old in settings and new in settings:
            raise ValueError(f"{old} and {new} are the same setting: give only {new}")
    return {names.get(name, name): value for name, value in settings.items()}
