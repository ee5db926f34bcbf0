import pytest
from every_game import BOARD_GAMES, each_game

import paleogym
from paleogym.benchmarks import tuning

pytestmark = pytest.mark.slow
GAME = paleogym.load("stone_age")


def test_play_repairs_a_spoiled_weight():
    tuned = tuning.tune_play(GAME, ["field_a_round"], start={"field_a_round": 1.0}, steps=8, games=300)
    assert tuned["field_a_round"] > 1.5


def test_fitting_repairs_a_spoiled_weight():
    tuned = tuning.fit_prospects(GAME, ["ahead_tool"], start={"ahead_tool": 5.0}, games=1000)
    assert 0.5 < tuned["ahead_tool"] < 1.1


def test_weights_that_only_search_reads_are_told_apart():
    playing = tuning.playing_weights(GAME)
    assert {"wood", "stack_pace", "blocking"} <= set(playing)
    assert not [name for name in playing if name.startswith(("ahead_", "spread"))]


@each_game(BOARD_GAMES)
def test_the_command_prints_the_same_weights_for_the_same_seed(game, capsys):
    printed = []
    for seed in ("1", "1", "2"):
        tuning.main([game.name, "--steps", "2", "--games", "20", "--seed", seed])
        printed.append([line for line in capsys.readouterr().out.splitlines() if " = " in line])
    assert printed[0] == printed[1] != printed[2]


def test_a_style_keeps_the_weights_that_are_held(capsys):
    tuning.main(["stone_age", "--style", "farmer", "--hold", "field", "--steps", "1", "--games", "20"])
    names = [line.split(" = ")[0] for line in capsys.readouterr().out.splitlines()]
    assert "farmer_a_round" in names
    assert not {"field", "wood"} & set(names)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--only", "wod"], "'wod'"),
        (["--style", "hunter"], "'hunter'"),
        (["--only", "wood", "--hold", "wood"], "no weight is left"),
        (["--only", "wood", "--games", "0"], "games must be"),
    ],
)
def test_mistakes_are_refused_by_name(arguments, message, capsys):
    with pytest.raises(SystemExit):
        tuning.main(["stone_age", *arguments])
    assert message in capsys.readouterr().err
