"""One step while the top spins: everyone's moves, settled together once the last is in."""

from paleogym.authoring import allows, clear, count_bits, kernel, nth_bit, scratch
from paleogym.cro_magnon.rules import actions, powas
from paleogym.cro_magnon.rules.cards import asked, card_at, next_card, put_away, refill_pile
from paleogym.cro_magnon.rules.choices import ACTION_SET, allow_speech
from paleogym.cro_magnon.rules.components import CARD_COST, DROP, DROP_ODDS, EXTRA_GUESS, SHAKE, STEP_COST, TOKEN_COST
from paleogym.cro_magnon.rules.deck import CHARCOAL
from paleogym.cro_magnon.rules.layout import FAR, NEAR, TALKING, WRONG, Position, Tables
from paleogym.cro_magnon.rules.message import add_point, add_token, clear_message, finish_mark, swap_pens
from paleogym.cro_magnon.rules.seats import hand_of, tribe_of, win_word
from paleogym.cro_magnon.rules.top import stops_at
from paleogym.cro_magnon.rules.turns import stop_top

SLIPS = 9  # of a shaken hand: -1, 0 or 1 across, and the same down


@kernel(inline=True)
def forget_moves(position: Position) -> None:
    position.given = 0
    clear(position.moves)


@kernel(inline=True)
def _named(position: Position, tables: Tables, seat: int) -> int:
    """The card that a seat has guessed in this step, or -1."""
    move = position.moves[seat]
    return card_at(position, tables, seat, move - actions.GUESS) if move >= actions.GUESS else -1


@kernel
def right_guessers(position: Position, tables: Tables) -> int:
    seats = 0
    for seat in range(tables.players):
        seats |= int(_named(position, tables, seat) == position.word) << seat
    return seats


@kernel(inline=True)
def _is_token(move: int) -> bool:
    return actions.GESTURE <= move < actions.RADIUS


@kernel(inline=True)
def _is_hint(move: int) -> bool:
    return move in (actions.NAGA, actions.OUAGA)


@kernel(inline=True)
def _is_idle(move: int) -> bool:
    return move == actions.WAIT or _is_hint(move)


@kernel(inline=True)
def _speakers_moves(position: Position, tables: Tables) -> tuple[int, int]:
    """The speaker's move and its partner's, which is to wait unless the pair speaks together."""
    if not tables.together:
        return int(position.moves[hand_of(position, tables, position.speaker)]), actions.WAIT
    seat = 2 * position.speaker
    return int(position.moves[seat]), int(position.moves[seat + 1]) if seat + 1 < tables.players else actions.WAIT


@kernel(inline=True)
def _finishes_mark(position: Position, move: int, points: int) -> bool:
    if position.turn.age == CHARCOAL:
        return move < actions.GESTURE and points == 1
    return actions.RADIUS <= move < actions.ANIMATE


@kernel
def ways_to_settle(position: Position, tables: Tables) -> int:
    """Chance picks among right guessers or, if there is none, says what a Powa does to the speaker's mark."""
    right, (move, partners) = right_guessers(position, tables), _speakers_moves(position, tables)
    if right:
        return count_bits(right)
    if position.turn.powas[SHAKE] and (
        _finishes_mark(position, move, position.message.points)
        or _finishes_mark(position, partners, position.partner_points)
    ):
        return SLIPS
    return DROP_ODDS if position.turn.powas[DROP] and (_is_token(move) or _is_token(partners)) else 1


@kernel
def _speak(position: Position, move: int, outcome: int) -> int:
    """Play the speaker's move, and return its cost."""
    turn, message = position.turn, position.message
    if _is_token(move):
        if not turn.powas[DROP] or outcome > 0:
            add_token(message, move - (actions.GESTURE if move < actions.SAY else actions.SAY))
        return TOKEN_COST
    finishes = _finishes_mark(position, move, message.points)
    if move < actions.GESTURE:
        add_point(message, move - actions.POINT)
    if finishes:
        slip = outcome if turn.powas[SHAKE] else SLIPS // 2
        finish_mark(message, max(move - actions.RADIUS, 0), slip % 3 - 1, slip // 3 - 1)
    elif actions.ANIMATE <= move < actions.WAIT:
        message.animation = 1 + move - actions.ANIMATE
    elif move == actions.CLEAR:
        clear_message(position)
    elif _is_hint(move):
        position.status[asked(position)] = FAR if move == actions.NAGA else NEAR
    elif move == actions.PASS:
        turn.passes -= 1
        return CARD_COST
    return STEP_COST


@kernel
def _speak_too(position: Position, tables: Tables, move: int, partners: int, outcome: int) -> int:
    """Play the partner's move and return its cost, unless the speaker's has left no room for it or has hinted too."""
    legal = scratch(ACTION_SET).bits[:]
    clear(legal)
    allow_speech(position, tables, 2 * position.speaker + 1, legal)
    if not allows(legal, partners) or move == actions.PASS or (_is_hint(move) and _is_hint(partners)):
        return 0
    swap_pens(position)
    cost = _speak(position, partners, outcome)
    swap_pens(position)
    return cost


@kernel
def _anyone_can_guess(position: Position, tables: Tables) -> bool:
    for index in range(tables.tribes):
        tribe = position.tribes[index]
        if tribe.guesses or (tribe.card == EXTRA_GUESS and powas.may_use(position, tables, index)):
            return True
    return False


@kernel
def _charge_wrong_guesses(position: Position, tables: Tables) -> None:
    for seat in range(tables.players):
        card = _named(position, tables, seat)
        if card >= 0 and card != position.word:
            position.tribes[tribe_of(tables, seat)].guesses -= 1
            position.status[card] = WRONG
            position.wrong_cards[position.wrong], position.wrong_seats[position.wrong] = card, seat
            position.wrong += 1


@kernel
def settle(position: Position, tables: Tables, outcome: int) -> None:
    """A right guess comes before the speaker's move and voids it. Then come wrong guesses, Powas and the clock."""
    turn, right = position.turn, right_guessers(position, tables)
    (move, partners), solver = _speakers_moves(position, tables), -1
    if right:
        solver, cost = nth_bit(right, outcome), CARD_COST
        position.solved += 1
        position.tribes[position.speaker].words += 1
        win_word(position, tables, tribe_of(tables, solver))
    else:
        cost = _speak(position, move, outcome)
        if partners != actions.WAIT:
            cost = max(cost, _speak_too(position, tables, move, partners, outcome))
    _charge_wrong_guesses(position, tables)
    turn.gone += cost
    turn.idle = turn.idle + 1 if _is_idle(move) and _is_idle(partners) else 0
    if tables.powa:
        for seat in range(tables.players):
            if position.moves[seat] == actions.POWA:
                powas.use(position, tables, tribe_of(tables, seat))
    forget_moves(position)
    if turn.gone >= turn.thaws:
        turn.frozen, turn.thaws = -1, 0

    stopped = turn.gone >= stops_at(turn, tables, turn.budget)
    if tables.needs_guessers:
        stopped |= not _anyone_can_guess(position, tables)
    position.phase = TALKING
    if right or move == actions.PASS or partners == actions.PASS or stopped:
        put_away(position, tables, solver)
        refill_pile(position, tables)
        next_card(position, tables)
    if position.message.points == 0:  # whoever begins a mark finishes it
        turn.hand ^= tables.teams
    if stopped:
        stop_top(position, tables)
