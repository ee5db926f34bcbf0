"""An author's mistakes are reported by name. One small game makes each on request, so that it compiles once."""

import ast
from dataclasses import dataclass
from pathlib import Path

import pytest

import paleogym
from paleogym import authoring as pg
from paleogym.core.game import Game
from paleogym.testing import check_game
from paleogym.testing.leaks import check_secrets

NONE, SEAT_FOR_MASK, NO_ACTION, STRANGER, UNNAMED_ACTION, KEEPS_SECRETS = range(6)
OPEN, SECRET, UNSEEN = range(3)  # who observes a coin: everybody, its owner or nobody


class Position(pg.Struct):
    coins = pg.number(2, 2)  # 0 until tossed
    turn = pg.number(9)
    last = pg.flag()  # no secret, though nobody observes it


class Config(pg.Config):
    turns = pg.number(9)
    mistake = pg.number(9)
    coins = pg.number(2)


@pg.kernel
def nothing(position, config):
    pass


@pg.kernel
def status(position, config):
    return pg.PLAYING if position.turn < config.turns else pg.TERMINATED


@pg.kernel
def acting(position, config):
    seat = position.turn % 2
    if position.turn == 2 and config.mistake in (SEAT_FOR_MASK, STRANGER):
        return seat if config.mistake == SEAT_FOR_MASK else 0b101
    return 1 << seat if position.turn < config.turns else 0


@pg.kernel
def legal(position, config, seat, legal):
    if position.turn != 2 or config.mistake != NO_ACTION:
        legal[0] = 0b10011 if config.mistake == UNNAMED_ACTION else 0b11


@pg.kernel
def apply(position, config, seat, action):
    position.turn += 1
    position.last = action


@pg.kernel
def chance_count(position, config):
    return 0 if position.coins[1] else 2


@pg.kernel
def apply_chance(position, config, outcome):
    position.coins[1 if position.coins[0] else 0] = 1 + outcome


@pg.kernel
def observe(position, config, seat, row):
    row[0] = position.coins[seat] * (config.coins != UNSEEN)
    row[1] = position.coins[1 - seat] * (config.coins == OPEN)


@pg.kernel
def score(position, config, seat, public):
    return 0


@pg.kernel
def winners(position, config):
    return 1


@pg.kernel
def resample(position, config, seat, stream):
    for owner in range(2):
        unknown = config.coins == UNSEEN or (config.coins == SECRET and owner != seat)
        if unknown and config.mistake != KEEPS_SECRETS:
            position.coins[owner] = 1 + pg.below(stream, 2)


class Coins(pg.Rules):
    name, player_counts, action_names = "coins", (2,), ("low", "high")
    position, config = Position, Config
    kernels = pg.Kernels(
        nothing, acting, legal, apply, chance_count, apply_chance, observe, status, score, winners, resample
    )

    class observation(pg.Struct):
        coins = pg.number(2, ["mine", "theirs"])

    @dataclass
    class Options:
        mistake: int = NONE
        coins: int = OPEN
        conceals: bool = False

    def configure(self, config):
        config.turns, config.mistake, config.coins = 4, self.options.mistake, self.options.coins

    def conceals(self, position, seat):
        unknown = self.options.coins == UNSEEN or position.coins.argmin() != seat
        return self.options.conceals and not position.coins[1] and unknown


def coins(rules=Coins, **options):
    return Game(rules, 2, "win", options)


def play_a_state(game):
    state = game.new(0)
    for _ in range(4):
        state.step("low")


def play_a_batch(game):
    batch = game.batch(2, 0)
    for _ in range(4):
        batch.step(batch.random_actions())


def play_an_arena(game):
    paleogym.benchmarks.arena(game, ["random", "random"], games=2, workers=1)


@pytest.mark.parametrize("play", [play_a_state, play_a_batch, play_an_arena, check_game])
@pytest.mark.parametrize(("mistake", "message"), [(SEAT_FOR_MASK, "acting kernel"), (NO_ACTION, "legal kernel")])
def test_a_game_that_gets_stuck_names_the_kernel(play, mistake, message):
    with pytest.raises(ValueError, match=message):
        play(coins(mistake=mistake))


def test_the_arena_notices_a_stuck_game_that_its_trial_missed(monkeypatch):
    monkeypatch.setattr("paleogym.benchmarks.tournament.shards._TRIAL_STEPS", 0)
    with pytest.raises(ValueError, match="acting kernel"):
        play_an_arena(coins(mistake=SEAT_FOR_MASK))


@pytest.mark.parametrize(
    ("mistake", "message"), [(STRANGER, "acting kernel returned 0b101"), (UNNAMED_ACTION, r"legal kernel .* \[4\]")]
)
def test_seats_and_actions_must_exist(mistake, message):
    with pytest.raises(AssertionError, match=message):
        check_game(coins(mistake=mistake))


def test_a_forgotten_configure_is_suggested():
    with pytest.raises(AssertionError, match=r"does configure set config\.turns"):
        check_game(coins(type("Forgetful", (Coins,), {"configure": pg.Rules.configure})))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"coins": SECRET}, "but conceals"),
        ({"coins": SECRET, "mistake": KEEPS_SECRETS}, "but conceals"),
        ({"coins": SECRET, "mistake": KEEPS_SECRETS, "conceals": True}, "but resample"),
        ({"coins": UNSEEN}, "but conceals"),
        ({"coins": UNSEEN, "mistake": KEEPS_SECRETS, "conceals": True}, "but resample"),
    ],
)
def test_leaks_are_caught(options, message):
    assert check_secrets in paleogym.testing.CHECKS
    with pytest.raises(AssertionError, match=f"cannot tell 'outcome .' from 'outcome .', {message}"):
        check_secrets(coins(**options))


@pytest.mark.parametrize("seen", [OPEN, SECRET, UNSEEN])
def test_sound_games_raise_no_alarm(seen):
    check_secrets(coins(coins=seen, conceals=seen != OPEN))


def test_every_assertion_of_the_suite_says_what_went_wrong():
    files = Path(paleogym.testing.__file__).parent.glob("*.py")
    nodes = [(file.name, node) for file in files for node in ast.walk(ast.parse(file.read_text("utf-8")))]
    assertions = [(name, node) for name, node in nodes if isinstance(node, ast.Assert)]
    assert assertions
    assert [(name, node.lineno) for name, node in assertions if node.msg is None] == []


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"Options": type("Options", (), {})}, r"Wrong\.Options must be decorated with @dataclass"),
        ({"kernels": tuple(Coins.kernels)}, r"Wrong\.kernels must be a Kernels"),
        ({"kernels": Coins.kernels._replace(legal=legal.py_func)}, "legal must be a @paleogym.kernel, not the plain"),
    ],
)
def test_bad_declarations_are_refused_by_name(members, message):
    with pytest.raises(TypeError, match=message):
        coins(type("Wrong", (Coins,), members))


def test_swapped_kernels_load_with_a_warning():
    members = {"name": "swapped", "kernels": Coins.kernels._replace(status=winners, winners=status)}
    with pytest.warns(UserWarning, match="winners is given as status and status is given as winners: the order is"):
        coins(type("Swapped", (Coins,), members))


def test_an_unknown_game_or_a_missing_heuristic_says_what_works():
    with pytest.raises(ValueError, match=r"unknown game 'coins'.*paleogym\.register"):
        paleogym.load("coins")
    with pytest.raises(ValueError, match="no heuristic agent: give random, mcts, a checkpoint"):
        paleogym.agents.load("heuristic", coins())
