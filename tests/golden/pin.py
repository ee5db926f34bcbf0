"""What a version of a game promises. `python tests/golden/pin.py GAME` pins a new version."""

import hashlib
import json
import sys
from pathlib import Path

import numpy as np

import paleogym
from paleogym.testing.play import nodes

FOLDER = Path(__file__).parent


def files_of(game):
    stem = f"{game.name}_v{game.version}"
    return FOLDER / f"{stem}.jsonl", FOLDER / f"{stem}.json"


def pins_of(record):
    game, digest = record.game, hashlib.sha256()
    for state, action, rewards in record.replay():
        digest.update(json.dumps([state.player, state.legal_actions(), action, rewards]).encode())
        for seat in range(game.num_players):
            observation = state.observation(seat)
            digest.update(observation.tobytes() + np.round(game.encode(observation), 4).tobytes())
    return {
        "actions": [game.action_name(action) for action in range(game.num_actions)],
        "observation": list(game.observation_names),
        "play": digest.hexdigest(),
        "scores": record.final_state().scores(),
    }


def pin(name):
    game = paleogym.load(name, reward="score")
    record_path, pins_path = files_of(game)
    if pins_path.exists():
        sys.exit(f"{pins_path} exists. A released version never changes: give the game a new one.")
    states = [state.copy() for state in nodes(game.new(0, record=True), 0)]
    paleogym.write_records(record_path, [states[-1].record()])
    middle = len(states) // 2
    saved = {"opening": states[0].to_dict(), "middle": states[middle].to_dict(), "steps_to_middle": middle}
    pins_path.write_text(json.dumps(pins_of(states[-1].record()) | saved) + "\n")


if __name__ == "__main__":
    pin(sys.argv[1])
