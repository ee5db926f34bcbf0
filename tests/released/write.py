"""Writes the fixtures that pin a release. Run it with that release installed: `python write.py FOLDER`."""

import inspect
import io
import json
import re
import runpy
import sys
from contextlib import redirect_stdout, suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

import gymnasium
import typer
from rich.text import Text

import paleogym

MODULES = [
    "paleogym",
    *(f"paleogym.{name}" for name in ["agents", "authoring", "benchmarks", "pictures", "testing", "training"]),
]
SCRIPTS = ["benchmarks.tuning", "training.sb3_self_play", "training.race_sb3", "training.race_ray"]
YARDSTICKS = {
    "stone_age": ["heuristic", *(f"heuristic:{style}" for style in ("farmer", "builder", "cards", "starver"))],
    "rise_of_tribes": ["heuristic"],
    "cro_magnon": [f"heuristic{style}" for style in ("", ":literal", ":pragmatic", ":blind", ":index")],
}
RUNS = {
    "td": ("stone_age", {"shard": 512}),
    "ppo": ("stone_age", {"width": 8, "depth": 1, "games": 16, "steps": 16, "minibatch": 64}),
    "talk": ("cro_magnon", {}),
}
MOVES = 400


def parameters(function):
    listed = inspect.signature(function).parameters.values()
    return [[each.name, each.kind.name, None if each.default is each.empty else repr(each.default)] for each in listed]


def members(thing):
    names = [name for name in dir(thing) if not name.startswith("_")]
    own = {name: inspect.getattr_static(thing, name) for name in names}
    return {name: parameters(member) if inspect.isfunction(member) else None for name, member in own.items()}


def flags(command):
    return sorted(flag for each in command.params for flag in [*each.opts, *each.secondary_opts] if flag[0] == "-")


def flags_of_script(script):
    with patch("sys.argv", [script, "--help"]), redirect_stdout(io.StringIO()) as shown, suppress(SystemExit):
        runpy.run_path(find_spec(f"paleogym.{script}").origin, run_name="__main__")
    return re.findall(r"--[a-z][a-z-]*", Text.from_ansi(shown.getvalue()).plain)


def interface():
    """Every public name, with the parameters of each function and the flags of each command."""
    found = {}
    for module in map(import_module, MODULES):
        exported = {name: getattr(module, name) for name in module.__all__}
        found[module.__name__] = {
            name: parameters(getattr(member, "py_func", member)) if inspect.isroutine(member) else None
            for name, member in exported.items()
        }
        for name, member in exported.items():
            if inspect.isclass(member) and member.__module__.startswith("paleogym"):
                found[f"{module.__name__}.{name}"] = members(member)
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


def moves_of(name, game, forced=None):
    """What an agent plays in every seat of one game. With `forced`, the game follows those moves instead of its own."""
    agent, state, moves = paleogym.agents.load(name, game, 0), game.new(1), []
    while state.player >= 0 and len(moves) < MOVES:
        moves.append(agent.act(state))
        state.step(moves[-1] if forced is None else forced[len(moves) - 1])
    return moves


def played_on(state):
    """The scores and the position after some more moves."""
    for step in range(60):
        if state.player >= 0:
            legal = state.legal_actions()
            state.step(legal[step % len(legal)])
    return {"scores": state.scores(), "position": state.to_dict()}


def write(folder):
    folder.mkdir()
    names = interface()
    stored, moves, records = {}, {}, []
    for name, agents in YARDSTICKS.items():
        for players in (3, 4) if name == "cro_magnon" else (2, 3, 4):
            game = paleogym.load(name, players)
            for agent in [*agents, "champion"] if players == 4 else ["heuristic", "champion"]:
                moves[f"{name} {players} {agent}"] = moves_of(agent, game)
        for agent in [] if name == "cro_magnon" else ["mcts:20", "champion:20"]:
            moves[f"{name} 4 {agent}"] = moves_of(agent, game)
        state = game.new(1)
        for action in moves[f"{name} 4 heuristic"][:100]:
            state.step(action)
        recorded = state.copy(record=True)
        stored[name] = {"position": state.to_dict(), "later": played_on(recorded)}
        records.append(recorded.record())
    paleogym.write_records(folder / "records.jsonl", records)
    for method, (name, settings) in RUNS.items():
        game = paleogym.load(name, 4)
        run = paleogym.training.train(game, folder / method, 0.02, seed=0, method=method, settings=settings, threads=1)
        moves[f"{name} 4 {method}"] = moves_of(str(run), game)
    for name, data in {"interface": names, "positions": stored, "moves": moves}.items():
        lines = [f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in data.items()]
        (folder / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    write(Path(sys.argv[1]))
