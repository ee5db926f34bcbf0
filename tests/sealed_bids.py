"""A game from outside the package, with what the board games lack: simultaneous moves and secret hands.

Each round every seat secretly rolls how much a flint is worth to it, and all bid at once. The highest
bidders gain its worth less their bid. A seat that rolled a 1 may only bid 0. The first to 8 points ends it.
"""

from dataclasses import dataclass

from paleogym.authoring import (
    PLAYING,
    TERMINATED,
    TRUNCATED,
    Config,
    Kernels,
    Rules,
    Struct,
    allow_each,
    below,
    clear,
    flag,
    kernel,
    lowest_bit,
    nonzero_bits,
    number,
    overlay,
)

SEATS, GOAL = 3, 8


class Position(Struct):
    points = number(20, SEATS)
    worth = number(6, SEATS)  # 0 until rolled
    bids = number(6, SEATS)  # 1 + the bid; 0 until given
    rounds = number(100)


class Tables(Config):
    max_rounds = number(100)


class Observation(Struct):
    points = number(20, SEATS)
    worth = number(6)
    has_bid = flag()
    rounds = number(100)


OBSERVATION = Observation.dtype


@kernel
def setup(position, config):
    clear(position)


@kernel
def status(position, config):
    for seat in range(config.players):
        if position.points[seat] >= GOAL:
            return TERMINATED
    return TRUNCATED if position.rounds == config.max_rounds else PLAYING


@kernel
def acting(position, config):
    return ~nonzero_bits(position.bids) & (1 << config.players) - 1 if status(position, config) == PLAYING else 0


@kernel
def legal(position, config, seat, legal):
    allow_each(legal, 0, (1 << position.worth[seat]) - 1)


@kernel
def apply(position, config, seat, action):
    position.bids[seat] = 1 + action
    if acting(position, config) == 0:
        highest = max(position.bids[0], position.bids[1], position.bids[2])
        for bidder in range(config.players):
            if position.bids[bidder] == highest:
                position.points[bidder] += position.worth[bidder] - (highest - 1)
        clear(position.bids)
        clear(position.worth)
        position.rounds += 1


@kernel
def chance_count(position, config):
    return 6 if status(position, config) == PLAYING and position.worth[config.players - 1] == 0 else 0


@kernel
def apply_chance(position, config, outcome):
    position.worth[lowest_bit(~nonzero_bits(position.worth))] = 1 + outcome


@kernel
def observe(position, config, seat, row):
    out = overlay(row, OBSERVATION)
    for steps in range(config.players):
        out.points[steps] = position.points[(seat + steps) % config.players]
    out.worth = position.worth[seat]
    out.has_bid = position.bids[seat] > 0
    out.rounds = position.rounds


@kernel
def score(position, config, seat, public):
    return position.points[seat]


@kernel
def winners(position, config):
    best, seats = max(position.points[0], position.points[1], position.points[2]), 0
    for seat in range(config.players):
        seats |= int(position.points[seat] == best) << seat
    return seats


@kernel
def resample(position, config, seat, stream):
    for rival in range(config.players):
        if rival != seat and position.worth[rival]:
            position.worth[rival] = 1 + below(stream, 6)
            if position.bids[rival]:
                position.bids[rival] = 1 + below(stream, position.worth[rival])


class SealedBids(Rules):
    name = "sealed_bids"
    player_counts = (2, 3)
    short_game = {"max_rounds": 1}  # noqa: RUF012
    position, observation, config = Position, Observation, Tables
    action_names = tuple(f"bid {amount}" for amount in range(6))
    kernels = Kernels(
        setup, acting, legal, apply, chance_count, apply_chance, observe, status, score, winners, resample
    )

    @dataclass
    class Options:
        max_rounds: int = 50

        def __post_init__(self):
            if type(self.max_rounds) is not int or not 1 <= self.max_rounds <= 100:
                raise ValueError(f"max_rounds must be a whole number from 1 to 100, not {self.max_rounds!r}")

    def configure(self, config):
        config.max_rounds = self.options.max_rounds

    def conceals(self, position, seat):
        return position.worth[self.players - 1] == 0 and position.worth.argmin() != seat
