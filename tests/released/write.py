"""Writes what a release stores and offers, as far as the earlier folders here lack it.

Install the release, build its manual, and run `PYTHONPATH=tests python tests/released/write.py FOLDER build/site`.
"""

import html
import inspect
import io
import json
import os
import re
import runpy
import shutil
import sys
from contextlib import redirect_stdout, suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

import gymnasium
import typer
from rich.text import Text
from sealed_bids import SealedBids

import paleogym

paleogym.register(SealedBids)

MODULES = [
    "paleogym",
    *(f"paleogym.{name}" for name in ["agents", "authoring", "benchmarks", "pictures", "testing", "training"]),
]
SCRIPTS = ["benchmarks.tuning", "training.sb3_self_play", "training.race_sb3", "training.race_ray"]
# By game: the player counts, and the agents.
YARDSTICKS = {
    "stone_age-v0": ((2, 3, 4), ["champion-v1"]),
    "rise_of_tribes-v0": ((2, 3, 4), ["champion-v1"]),
    "cro_magnon-v1": ((3, 4), ["heuristic", "champion"]),
}
PPO = {"width": 8, "depth": 1, "games": 16, "steps": 16, "minibatch": 64, "imitation_share": 0}
MMD = {"shard": 512}
# By folder: the game, the method, the network and the settings.
RUNS = {
    "mmd": ("stone_age-v0", "mmd", None, MMD),
    "mmd_advisor": ("stone_age-v0", "mmd", None, MMD | {"advisor": "champion-v0"}),
    "mmd_contrasts": ("stone_age-v0", "mmd", None, MMD | {"advisor": "champion-v0", "contrasts": 1}),
    "mmd_small": ("sealed_bids-v0", "mmd", None, MMD),
    "mmd_custom": ("stone_age-v0", "mmd", "custom", MMD),
    "ppo_entity": ("stone_age-v0", "ppo", "entity", PPO | {"entity_width": 4}),
    "ppo_custom": ("stone_age-v0", "ppo", "custom", PPO),
    "ppo_pool": ("stone_age-v0", "ppo", "mlp", PPO | {"opponents": "random", "past_selves": 1, "updates_a_self": 1}),
    "talk_v1": ("cro_magnon-v1", "talk", None, {}),
}
# SOAP's matrices for Stone Age take 4 MB, so these runs are stored without the tensors whose names start so.
LEFT_OUT = {
    "mmd": ("optimizer.", "resume."),
    "mmd_advisor": ("optimizer.", "resume."),
    "mmd_contrasts": ("optimizer.",),
}
STEPS = 1024
MOVES = 400
SETTINGS_FILE = """\
method = "ppo"
network = "mlp"
players = 3
steps = 512
seed = 7
threads = 1

[options]
open_cards = false

[settings]
opponents = "random"
past_selves = 5
gae_lambda = 0.8
imitation_share = 0
width = 8
depth = 1
games = 16
steps = 16
minibatch = 64
"""


def parameters(function):
    listed = inspect.signature(function).parameters.values()
    return [[each.name, each.kind.name, None if each.default is each.empty else repr(each.default)] for each in listed]


def members(thing):
    """Its own, without those that every tuple or exception has."""
    inherited = {*dir(tuple), *dir(Exception)}
    names = [name for name in dir(thing) if not name.startswith("_") and name not in inherited]
    own = {name: inspect.getattr_static(thing, name) for name in names}
    return {name: parameters(member) if inspect.isfunction(member) else None for name, member in own.items()}


def flags(command):
    return sorted(flag for each in command.params for flag in [*each.opts, *each.secondary_opts] if flag[0] == "-")


def flags_of_script(script):
    if (spec := find_spec(f"paleogym.{script}")) is None:
        return []
    with patch("sys.argv", [script, "--help"]), redirect_stdout(io.StringIO()) as shown, suppress(SystemExit):
        runpy.run_path(spec.origin, run_name="__main__")
    return re.findall(r"--[a-z][a-z-]*", Text.from_ansi(shown.getvalue()).plain)


def interface():
    """Every exported name, with the parameters of each function and the flags of each command."""
    found = {}
    for module in map(import_module, MODULES):
        exported = {name: getattr(module, name) for name in module.__all__}
        found[module.__name__] = {
            name: parameters(getattr(member, "py_func", member)) if inspect.isroutine(member) else None
            for name, member in exported.items()
        }
        for name, member in exported.items():
            if inspect.isclass(member) and member.__module__.startswith("paleogym"):
                own = members(member)
                if module.__name__ == "paleogym.training":  # these inherit hundreds of torch's
                    own = {key: value for key, value in own.items() if key in vars(member)}
                found[f"{module.__name__}.{name}"] = own
    found["PromptedAgent"] = {"__init__": parameters(paleogym.agents.PromptedAgent.__init__)}
    game = paleogym.load("stone_age")
    instances = {
        "game": game,
        "state": game.new(0),
        "batch": game.batch(1),
        "aec": paleogym.env(game),
        "parallel": paleogym.parallel_env(game),
        "gymnasium": gymnasium.make("paleogym/StoneAge-v0").unwrapped,
        "vector": gymnasium.make_vec("paleogym/StoneAge-v0", 1).unwrapped,
    }
    found |= {name: dict.fromkeys(members(instance)) for name, instance in instances.items()}
    commands = typer.main.get_command(import_module("paleogym.app.cli").app).commands
    found |= {f"command {name}": dict.fromkeys(flags(command)) for name, command in commands.items()}
    return found | {f"script {script}": dict.fromkeys(flags_of_script(script)) for script in SCRIPTS}


def shown_in(site, names):
    """Those of the names that the built manual shows as code. A script's flag must be shown after that script."""
    pages = [page.read_text("utf-8") for page in site.glob("*.html") if page.name != "architecture.html"]
    marked = [piece for page in pages for piece in re.findall(r"<code[^>]*>(.*?)</code>", page, re.DOTALL)]
    pieces = [html.unescape(re.sub("<[^>]*>", "", piece)) for piece in marked]
    shown = {}
    for owner, listed in names.items():
        script = owner.removeprefix("script ") if owner.startswith("script ") else ""
        code = " ".join(piece.partition(script)[2] if script else piece for piece in pieces)
        words = {"__init__", "--help", *re.findall(r"--[a-z][a-z-]*|\w+", code)}
        shown[owner] = {name: value for name, value in listed.items() if name in words}
    return {owner: listed for owner, listed in shown.items() if listed}


def load(label, players, **options):
    """The game of a label such as `cro_magnon-v1`. One without a version is from before there were any."""
    name, _, version = label.partition("-v")
    return paleogym.load(name, players, version=int(version or 0), **options)


def training_game(label):
    options = {"split": "train", "ages": ["mime", "clay"]} if label == "cro_magnon-v1" else {}
    return load(label, None, **options)


def custom_network(game):
    """A user's own module."""
    import torch

    class Network(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.body = torch.nn.Linear(40, 4)
            self.policy = torch.nn.Linear(4, game.num_actions)
            self.value = torch.nn.Linear(4, game.num_players)

        def forward(self, observations, masks):
            hidden = self.body(observations[:, :400:10]).tanh()
            return self.policy(hidden), self.value(hidden).tanh()

    return Network()


def moves_of(name, game, forced=None):
    """What an agent plays in every seat of one game. With `forced`, the game follows those moves instead of its own."""
    agent, state, moves = paleogym.agents.load(name, game, 0), game.new(1), []
    while state.player >= 0 and len(moves) < MOVES:
        moves.append(agent.act(state))
        state.step(moves[-1] if forced is None else forced[len(moves) - 1])
    return moves


def policies_of(name, game):
    """An agent's probabilities and values along a game that it does not steer. A move shows far less of a network."""
    agent, state, policies = paleogym.agents.load(name, game, 0), game.new(1), []
    for step in range(60):
        if state.player < 0:
            break
        legal = state.legal_actions()
        if step % 10 == 0:
            policy = agent.policy(state)
            policies += list(policy.probabilities[legal])
            if not name.endswith("mmd_custom"):  # its values are not on the scale of returns
                policies += list(policy.values)
        state.step(legal[step % len(legal)])
    return [round(float(number), 6) for number in policies]


def played_on(state):
    """The scores and the position after some more moves."""
    for step in range(60):
        if state.player >= 0:
            legal = state.legal_actions()
            state.step(legal[step % len(legal)])
    return {"scores": state.scores(), "position": state.to_dict()}


def write_runs(folder):
    """Returns their moves and their policies."""
    from paleogym.agents.networks.checkpoints import read_checkpoint, write_checkpoint

    moves, policies = {}, {}
    for name, (label, method, network, settings) in RUNS.items():
        network = custom_network if network == "custom" else network
        given = {"steps": STEPS, "seed": 0, "method": method, "network": network, "settings": settings, "threads": 1}
        run = paleogym.training.train(training_game(label), folder / name, **given)
        shutil.rmtree(run / "tensorboard")
        (run / "run.lock").unlink()
        (run / "curve.png").unlink(missing_ok=True)
        if name in LEFT_OUT:
            path, header, tensors = read_checkpoint(run, None)
            kept = {key: tensor for key, tensor in tensors.items() if not key.startswith(LEFT_OUT[name])}
            write_checkpoint(path, training_game(label), kept, header["training"], header["network"])
        game = load(label, None)
        key = f"{label} {game.num_players} {name}"
        moves[key] = moves_of(str(run), game)
        if method != "talk":
            policies[key] = policies_of(str(run), game)
    return moves, policies


def write_table_game(folder):
    """Leave a game half played in a data folder. Returns its last position."""
    from paleogym.app.browser.seats import Person
    from paleogym.app.browser.table import Table

    os.environ["PALEOGYM_DATA_DIR"] = str(folder)
    table = Table(load("stone_age", 3), [Person(), "heuristic", "random"], "heuristic", 0)
    for _ in range(12):
        table.act(table.state.legal_actions()[0])
        while table.state.player != 0:
            table.advance("all")
    table.keep()
    return table.state.to_dict()


def write(folder, site):
    folder.mkdir()
    moves = {}
    for label, (player_counts, agents) in YARDSTICKS.items():
        for players in player_counts:
            moves |= {f"{label} {players} {agent}": moves_of(agent, load(label, players)) for agent in agents}
    state = load("cro_magnon-v1", 4).new(1)
    for action in moves["cro_magnon-v1 4 heuristic"][:100]:
        state.step(action)
    recorded = state.copy(record=True)
    positions = {"cro_magnon-v1": {"position": state.to_dict(), "later": played_on(recorded)}}
    paleogym.write_records(folder / "records.jsonl", recorded.record())
    (folder / "settings.toml").write_text(SETTINGS_FILE, "utf-8")
    run_moves, policies = write_runs(folder)
    files = {
        "interface": shown_in(site, interface()),
        "positions": positions,
        "table": {"position": write_table_game(folder / "data")},
        "moves": moves | run_moves,
        "policies": policies,
    }
    for name, data in files.items():
        lines = [f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in data.items()]
        (folder / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    write(Path(sys.argv[1]), Path(sys.argv[2]))
