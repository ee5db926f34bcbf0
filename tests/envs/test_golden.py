"""Files stored by released versions. If one of these fails, users' files and trained networks break too."""

import json

from every_game import BUILT_IN, each_version
from golden.pin import files_of, pins_of

import paleogym


@each_version(BUILT_IN)
def test_rules_actions_and_observations_are_those_of_the_version(game):
    record_path, pins_path = files_of(game)
    pinned = json.loads(pins_path.read_text())
    for key, value in pins_of(paleogym.read_records(record_path)[0]).items():
        assert value == pinned[key], key


@each_version(BUILT_IN)
def test_seeds_and_stored_positions_give_the_same_games(game):
    record_path, pins_path = files_of(game)
    pinned = json.loads(pins_path.read_text())
    assert game.new(0).key() == game.from_dict(pinned["opening"]).key()
    state = game.from_dict(pinned["middle"])
    decisions = [event.name for event in paleogym.read_records(record_path)[0].events if event.kind == "decision"]
    for name in decisions[pinned["steps_to_middle"] :]:
        state.step(name)
    assert state.terminated or state.truncated
    assert state.scores() == pinned["scores"]
