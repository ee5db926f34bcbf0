"""A game that can be played perfectly: take one or two of ten stones, and win by taking the last."""

from paleogym import authoring as pg

STONES = 10


class Position(pg.Struct):
    taken = pg.number(STONES)
    turn = pg.number(STONES)


class Observation(pg.Struct):
    left = pg.flag(STONES + 1)


OBSERVATION = Observation.dtype


@pg.kernel
def nothing(position, config):
    return 0


@pg.kernel
def no_chance(position, config, outcome):
    pass


@pg.kernel
def no_secrets(position, config, seat, stream):
    pass


@pg.kernel
def acting(position, config):
    return 1 << position.turn % 2 if position.taken < STONES else 0


@pg.kernel
def legal(position, config, seat, legal):
    pg.allow_each(legal, 0, 3 if position.taken < STONES - 1 else 1)


@pg.kernel
def apply(position, config, seat, action):
    position.taken += action + 1
    position.turn += 1


@pg.kernel
def observe(position, config, seat, row):
    pg.overlay(row, OBSERVATION).left[STONES - position.taken] = 1


@pg.kernel
def status(position, config):
    return pg.PLAYING if position.taken < STONES else pg.TERMINATED


@pg.kernel
def score(position, config, seat, public):
    return int(position.taken == STONES and position.turn % 2 != seat)


@pg.kernel
def winners(position, config):
    return 1 << (position.turn + 1) % 2


class Nim(pg.Rules):
    name, player_counts, action_names = "nim", (2,), ("take 1", "take 2")
    position, observation, why_no_search = Position, Observation, "it is solved"
    kernels = pg.Kernels(nothing, acting, legal, apply, nothing, no_chance, observe, status, score, winners, no_secrets)
