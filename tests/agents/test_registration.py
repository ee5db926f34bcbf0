"""One registration gives an outside game what the built-in ones have."""

import pytest
from nim import Nim

import paleogym
from paleogym.benchmarks import Pool, evaluate
from paleogym.core.game import Game
from paleogym.training.methods import METHODS, methods_for


class OwnNim(Nim):
    name = "own_nim"


def own_methods(game):
    return {f"{game.name} method": METHODS["ppo"]}


def registered(**given):
    paleogym.agents.register(OwnNim, **given)
    return Game(OwnNim, 2, "win", {})


def test_evaluate_plays_against_its_pool():
    def timid(name, game, seed, style):
        return paleogym.agents.load(type("Timid", (), {"act": lambda self, state: 0}), game, seed)

    game = registered(others={"timid": timid}, pool=Pool("nim-pool", 3, ("random", "timid")))
    result = evaluate(game, ["random"], games=8, workers=1)
    assert result.benchmark == {"name": "nim-pool", "version": 3, "opponents": ["random", "timid"]}


@pytest.mark.parametrize("methods", [own_methods, f"{__name__}:own_methods"])
def test_its_methods_come_before_the_general_ones(methods):
    assert list(methods_for(registered(methods=methods))) == ["own_nim method", *METHODS]


@pytest.mark.parametrize("methods", [[METHODS["ppo"]], {"own": METHODS["ppo"].learner}])
def test_methods_of_another_shape_are_refused(methods):
    with pytest.raises(TypeError, match="the methods of own_nim must be a dictionary of Method by name"):
        methods_for(registered(methods=lambda game: methods))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"pool": ["random"]}, "the pool of own_nim must be a Pool"),
        ({"pool": Pool("nim-pool", 1, "random")}, "with a list of opponents"),
        ({"pool": "nim:POOL"}, "cannot import 'nim:POOL', which the game registered"),
        ({"benchmark": "no such module"}, "cannot import 'no such module'"),
        ({"methods": {}}, "methods must be a function"),
    ],
)
def test_a_bad_registration_is_refused_by_name(given, message):
    with pytest.raises((ValueError, TypeError), match=message):
        evaluate(registered(**given), ["random"], games=8, workers=1)
