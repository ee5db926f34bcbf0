"""The opening, each turn's start and end, and the race along the track."""

from paleogym.authoring import PLAYING, TERMINATED, TRUNCATED, clear, kernel
from paleogym.cro_magnon.rules import actions
from paleogym.cro_magnon.rules.components import ARRIVAL, LONGEST_MOVE, WRONG_GUESSES
from paleogym.cro_magnon.rules.layout import (
    AGEING,
    CLOSING,
    CUT_SHORT,
    DEALING,
    ENDED,
    OPENING,
    SPINNING,
    Position,
    Tables,
    Tribe,
)
from paleogym.cro_magnon.rules.seats import clockwise, tribe_of


@kernel
def _forget_turn(position: Position, tables: Tables) -> None:
    clear(position.turn)
    clear(position.status)
    position.turn.banned = position.turn.frozen = -1
    position.turn.age = tables.track[min(position.tribes[position.speaker].square, ARRIVAL - 1)]
    for index in range(tables.tribes):
        tribe = position.tribes[index]
        tribe.words = tribe.guesses = tribe.rank = 0


@kernel
def setup(position: Position, tables: Tables) -> None:
    position.phase = DEALING
    position.word = position.previous = position.solver = -1
    for tribe in range(tables.tribes):
        position.tribes[tribe].card = -1
        position.tribes[tribe].square = tribe == tables.costume
    _forget_turn(position, tables)


@kernel(inline=True)
def open_turn(position: Position, tables: Tables) -> None:
    position.phase = OPENING if tables.ritual else SPINNING


@kernel
def begin_turn(position: Position, tables: Tables) -> None:
    _forget_turn(position, tables)
    position.turns += 1
    position.turn.passes = 1
    for steps in range(1, tables.tribes):
        position.tribes[clockwise(tables, position.speaker, steps)].guesses = WRONG_GUESSES // (tables.tribes - 1)
    if tables.single_turn:
        position.phase = AGEING
    else:
        open_turn(position, tables)


@kernel(inline=True)
def destination(tribe: Tribe) -> int:
    return min(tribe.square + min(tribe.words, LONGEST_MOVE), ARRIVAL)


@kernel
def _move_pawns(position: Position, tables: Tables) -> bool:
    """The speaker's, then the guessers' in the order of their first words, until one arrives."""
    for rank in range(tables.tribes):
        for index in range(tables.tribes):
            tribe = position.tribes[index]
            if tribe.rank == rank if rank else index == position.speaker:
                tribe.square = destination(tribe)
                if tribe.square == ARRIVAL:
                    return True
    return False


@kernel
def end_turn(position: Position, tables: Tables) -> None:
    if _move_pawns(position, tables) or tables.single_turn:
        position.phase = ENDED
    elif position.turns == tables.max_turns:
        position.phase = CUT_SHORT
    else:
        position.speaker = clockwise(tables, position.speaker, 1)
        begin_turn(position, tables)
        return
    age = position.turn.age
    _forget_turn(position, tables)
    position.turn.age = age


@kernel
def stop_top(position: Position, tables: Tables) -> None:
    turn = position.turn
    turn.budget, turn.frozen, turn.thaws = 0, -1, 0
    if tables.ritual:
        position.phase = CLOSING
    else:
        end_turn(position, tables)


@kernel
def judge_toipas(position: Position, tables: Tables) -> None:
    """A missed Toifair costs the speaker one word if anyone calls it. In v0, a false call costs its tribe one."""
    missed, losers = not (position.turn.opened and position.turn.closed), 0
    if not (missed or tables.false_toipa_costs):
        return
    for seat in range(tables.players):
        if position.given >> seat & 1 and position.moves[seat] == actions.TOIPA:
            losers |= 1 << (position.speaker if missed else tribe_of(tables, seat))
    for index in range(tables.tribes):
        tribe = position.tribes[index]
        tribe.words = max(tribe.words - (losers >> index & 1), 0)


@kernel(inline=True)
def status(position: Position, tables: Tables) -> int:
    return TERMINATED if position.phase == ENDED else TRUNCATED if position.phase == CUT_SHORT else PLAYING


@kernel
def score(position: Position, tables: Tables, seat: int, public: bool) -> int:
    """The square that its pawn has reached, counting the words of this turn."""
    return destination(position.tribes[tribe_of(tables, seat)])


@kernel
def tally(position: Position, tables: Tables, seat: int, public: bool) -> int:
    return position.solved if tables.coop else score(position, tables, seat, public)


@kernel
def winners(position: Position, tables: Tables) -> int:
    """The tribe that has arrived or, after a single turn, those furthest along."""
    furthest, seats = -1, 0
    for seat in range(tables.players):
        square = position.tribes[tribe_of(tables, seat)].square
        if square > furthest:
            furthest, seats = square, 0
        if square == furthest:
            seats |= 1 << seat
    return seats
