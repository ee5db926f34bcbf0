"""Bear Cave: a push-your-luck game for 2 to 4 players.

A bear's cave holds six finds each of flint, ochre and amber. Each seat draws one kind as its secret totem. On your
turn, dig as often as you dare: bag a find and roll a die. If it shows less than the number in your bag, the bear wakes
and you drop them all and flee. Leave before that, and you keep them. When the last find is carried home, each scores 1,
or 2 if it is its owner's totem, and the highest score wins. Nobody wins a game that `max_turns` cuts short.
"""

from dataclasses import dataclass

from paleogym import agents
from paleogym import authoring as pg

FINDS = ["flint", "ochre", "amber"]
STOCK, SEATS, MOST_TURNS = 6, 4, 1000
KINDS = LEAVE = len(FINDS)  # an action below LEAVE digs for that kind


class Position(pg.Struct):
    cave = pg.number(STOCK, FINDS)
    bag = pg.number(STOCK, FINDS)
    home = pg.number(STOCK, SEATS, FINDS)
    totem = pg.number(KINDS - 1, SEATS)
    dealt = pg.number(SEATS)  # how many seats have their totem
    rolling = pg.flag()
    turn = pg.number(MOST_TURNS)


class Config(pg.Config):
    max_turns = pg.number(MOST_TURNS)


class Observation(pg.Struct):
    cave = pg.number(STOCK, FINDS)
    bag = pg.number(STOCK, FINDS)
    home = pg.number(STOCK, SEATS, FINDS)  # the observer first, then clockwise
    totem = pg.flag(FINDS)


OBSERVATION = Observation.dtype


@pg.kernel
def setup(position: Position, config: Config) -> None:
    position.cave[:] = STOCK


@pg.kernel
def chance_count(position: Position, config: Config) -> int:
    return KINDS if position.dealt < config.players else 6 if position.rolling else 0


@pg.kernel
def apply_chance(position: Position, config: Config, outcome: int) -> None:
    if position.dealt < config.players:
        position.totem[position.dealt] = outcome
        position.dealt += 1
    elif outcome + 1 < position.bag.sum():
        end_turn(position, position.cave)  # the bear wakes
    position.rolling = False


@pg.kernel
def end_turn(position: Position, pile: pg.Array) -> None:
    pile += position.bag  # in place: `a[:] = b` would need allocates=True
    pg.clear(position.bag)
    position.turn += 1


@pg.kernel
def acting(position: Position, config: Config) -> int:
    return 1 << (position.turn % config.players) if status(position, config) == pg.PLAYING else 0


@pg.kernel
def legal(position: Position, config: Config, seat: int, legal: pg.Array) -> None:
    pg.allow_each(legal, 0, pg.nonzero_bits(position.cave))
    pg.allow(legal, LEAVE)


@pg.kernel
def apply(position: Position, config: Config, seat: int, action: int) -> None:
    if action == LEAVE:
        end_turn(position, position.home[seat])
    else:
        position.cave[action] -= 1
        position.bag[action] += 1
        position.rolling = True


@pg.kernel
def observe(position: Position, config: Config, seat: int, row: pg.Array) -> None:
    seen = pg.overlay(row, OBSERVATION)
    pg.copy_into(seen.cave, position.cave)
    pg.copy_into(seen.bag, position.bag)
    for offset in range(config.players):
        pg.copy_into(seen.home[offset], position.home[(seat + offset) % config.players])
    seen.totem[position.totem[seat]] = seat < position.dealt


@pg.kernel
def status(position: Position, config: Config) -> int:
    all_home = position.home.sum() == KINDS * STOCK
    return pg.TERMINATED if all_home else pg.TRUNCATED if position.turn >= config.max_turns else pg.PLAYING


@pg.kernel
def score(position: Position, config: Config, seat: int, public: bool) -> int:
    return position.home[seat].sum() + (0 if public else position.home[seat, position.totem[seat]])


@pg.kernel(allocates=True)  # for the lists
def winners(position: Position, config: Config) -> int:
    scores = [score(position, config, seat, False) for seat in range(config.players)]
    return sum([1 << seat for seat in range(config.players) if scores[seat] == max(scores)])


@pg.kernel
def resample(position: Position, config: Config, seat: int, stream: pg.Stream) -> None:
    for other in range(position.dealt):
        if other != seat:
            position.totem[other] = pg.below(stream, KINDS)


class BearCave(pg.Rules):
    name, version, player_counts, summary = "bear_cave", 0, (2, 3, 4), __doc__
    action_names = (*(f"dig {find}" for find in FINDS), "leave")
    position, observation, config = Position, Observation, Config
    kernels = pg.Kernels(  # in this order, or by keyword
        setup, acting, legal, apply, chance_count, apply_chance, observe, status, score, winners, resample
    )
    short_game = {"max_turns": 3}  # noqa: RUF012

    @dataclass
    class Options:
        max_turns: int = 100

        def __post_init__(self) -> None:
            if type(self.max_turns) is not int or not 1 <= self.max_turns <= MOST_TURNS:
                raise ValueError(f"max_turns must be a whole number from 1 to {MOST_TURNS}, not {self.max_turns!r}")

    def configure(self, config: Config) -> None:
        config.max_turns = self.options.max_turns

    def chance_name(self, position: Position, outcome: int) -> str:
        return f"roll {outcome + 1}" if position.rolling else f"totem {FINDS[outcome]}"

    def conceals(self, position: Position, seat: int) -> bool:
        return position.dealt < self.players and seat != position.dealt


@pg.kernel
def rate(position: Position, config: Config, weights: pg.Struct, seat: int, legal: pg.Array, ratings: pg.Array) -> None:
    for kind in range(KINDS):
        ratings[kind] = kind == position.totem[seat]  # dig for the totem first
    ratings[LEAVE] = 2 if position.bag.sum() >= 3 else -1  # a fourth find wakes the bear half of the time


agents.register(BearCave, heuristic=agents.Heuristic(rate))
