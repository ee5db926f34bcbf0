"""Refusing a position whose parts are each in range, but which the rules cannot reach or safely play."""

from inspect import unwrap
from typing import Any

import numpy as np

from paleogym.cro_magnon.rules import actions, choices
from paleogym.cro_magnon.rules.components import (
    ARRIVAL,
    BAN,
    CARD_COST,
    EMBEZZLE,
    EXTRA_GUESS,
    EXTRA_PASS,
    FREEZE,
    FREEZE_TIME,
    MAX_TOKENS,
    WRONG_GUESSES,
)
from paleogym.cro_magnon.rules.deck import CHARCOAL, CLAY, CLAY_VOLUME, MAX_LINES, MAX_SAUSAGES, SAUSAGE_VOLUMES, TOKENS
from paleogym.cro_magnon.rules.layout import (
    AGEING,
    CALLING,
    CLOSING,
    CUT_SHORT,
    DEALING,
    DRAWING,
    ENDED,
    MAX_WORDS,
    OPEN,
    OPENING,
    RESPINNING,
    SETTLING,
    SHUFFLING,
    SPINNING,
    TALKING,
    TIMING,
)
from paleogym.cro_magnon.rules.top import budget_range, stops_at
from paleogym.util.checks import possible

_BEFORE_THE_TOP = (DEALING, AGEING, OPENING, SPINNING, RESPINNING, TIMING)
_WHILE_IT_SPINS = (SHUFFLING, DRAWING, TALKING, SETTLING)


def has_lineups(position: Any, tables: Any) -> bool:
    return bool(tables.lineup) and int(position.phase) in (DRAWING, TALKING, SETTLING)


def _check_race(position: Any, tables: Any) -> None:
    phase, tribes = position.phase, position.tribes[: tables.tribes]
    cards = tribes.card.tolist()
    dealt = [card for card in cards if card >= 0]
    possible(len(set(dealt)) == len(dealt), "two tribes have the same card")
    possible(cards[: len(dealt)] == dealt, "tribe cards are dealt in order")
    possible((phase == DEALING) == (len(dealt) < len(cards)) == (position.turns == 0), "play begins after the deal")
    possible(position.turns <= (1 if tables.single_turn else tables.max_turns), "the turns exceed max_turns")
    possible(phase != CUT_SHORT or position.turns == tables.max_turns, "the game is cut short before max_turns")
    possible(position.speaker == max(position.turns - 1, 0) % tables.tribes, "tribes speak in turn, from tribe 0")
    possible(position.solved <= int(position.turns) * MAX_WORDS, "more words are solved than the turns allow")
    arrived = int((tribes.square == ARRIVAL).sum())
    possible(arrived == (phase == ENDED) or (tables.single_turn and not arrived), "the first to arrive ends the game")
    possible(phase != AGEING or tables.single_turn, "the age is drawn only with single_turn")
    possible(tables.ritual or phase not in (OPENING, CLOSING, CALLING), "there is no Toifair with ritual=False")
    possible(tables.ages >> position.turn.age & 1, "the age is not among the ages in play")
    if phase < ENDED and not tables.single_turn:
        possible(
            position.turn.age == tables.track[tribes.square[position.speaker]], "the speaker's square sets the age"
        )


def _check_turn(position: Any, tables: Any) -> None:
    turn, phase, tribes = position.turn, position.phase, position.tribes[: tables.tribes]
    least, most = unwrap(budget_range)(turn, tables)
    if phase in _WHILE_IT_SPINS:
        possible(least <= turn.budget <= most, f"the top's budget must be from {least} to {most}")
        possible(turn.gone < unwrap(stops_at)(turn, tables, turn.budget), "the top has outlasted its budget")
    else:
        possible(turn.budget == 0, "a top that is not spinning has no budget")
    if phase in _BEFORE_THE_TOP or phase >= ENDED:
        possible(turn.gone == tables.toifair_cost * turn.opened, "no time passes unless the top is spinning")
        possible(not turn.powas.any() and not position.status.any(), "no Powa or card is used before the spin")
    possible(phase != RESPINNING or (turn.failed and not turn.respun), "only a first failed spin may be redone")
    most_words = turn.gone // CARD_COST + turn.powas[EMBEZZLE]
    possible(tribes.words.max() <= most_words, "a tribe has more words than the time allows")
    possible(turn.idle <= turn.gone, "the speaker has been idle for longer than the turn")
    possible(tables.teams or not turn.hand, "only pairs take steps in turn")
    possible(turn.passes <= 1 + turn.powas[EXTRA_PASS], "too many passes are left")
    guesses = WRONG_GUESSES + turn.powas[EXTRA_GUESS]
    possible(tribes.guesses.sum() + position.wrong <= guesses, f"a turn has {guesses} wrong guesses at most")
    ranks = sorted(rank for rank in tribes.rank.tolist() if rank)
    possible(ranks == list(range(1, len(ranks) + 1)), "the ranks must count up from 1")
    for index, (_, _, words, left, rank) in enumerate(tribes.record.tolist()):
        speaks = index == position.speaker
        possible(not (rank or left) if speaks else rank or not words, f"tribe {index}'s rank or guesses do not fit")
    held = tribes.card.tolist() if tables.powa else []
    possible(all(effect in held for effect in turn.powas.nonzero()[0]), "a Powa is used that no tribe may use")
    if turn.banned >= 0:
        possible(turn.powas[BAN] and turn.banned < len(TOKENS.get(int(turn.age), ())), "that token cannot be banned")
    if turn.frozen >= 0 or turn.thaws:
        is_guesser = 0 <= turn.frozen < tables.tribes and turn.frozen != position.speaker
        possible(turn.powas[FREEZE] and is_guesser, "that tribe cannot be frozen")
        possible(turn.gone < turn.thaws <= turn.gone + FREEZE_TIME, f"a freeze lasts {FREEZE_TIME} ticks")


def _check_cards(position: Any, tables: Any) -> None:
    split = range(tables.first_card, int(tables.first_card) + int(tables.cards))
    possible(all(card in split for card in position.status.nonzero()[0].tolist()), "a word is outside the split")
    possible(position.phase == SHUFFLING or not position.cuts, "there are cuts only while shuffling")
    possible((position.word >= 0) == (position.phase in (TALKING, SETTLING)), "there is a word only while talking")
    possible(position.word >= 0 or not (position.wrong or position.turn.idle), "no word is there to guess or wait for")
    guessers = position.wrong_seats[: position.wrong] >> tables.teams
    possible((guessers != position.speaker).all(), "the speaker has made a guess")
    if not tables.lineup:
        possible(position.phase != SHUFFLING, "there is no line-up to shuffle")
        possible(position.word < 0 or position.word in split, "the word is outside the split")
        possible(position.word < 0 or position.status[position.word] == OPEN, "the word is used or wrongly guessed")
        possible((position.status[split.start : split.stop] == OPEN).any(), "the pile is empty")
    if not has_lineups(position, tables):
        return
    first, *others = (set(order) for order in position.lineups[: tables.players, : tables.lineup].tolist())
    possible(len(first) == tables.lineup and all(other == first for other in others), "the line-ups must be one set")
    possible(first <= set(split), "a word of the line-up is outside the split")
    candidates = {card for card in first if position.status[card] == OPEN}
    possible(position.word in candidates if position.word >= 0 else candidates, "the word must be open in the line-up")
    possible(set(position.wrong_cards[: position.wrong].tolist()) <= first, "a wrong guess is not in the line-up")


def _check_message(position: Any, tables: Any) -> None:
    message, age = position.message, int(position.turn.age)
    most, points = {CLAY: (MAX_SAUSAGES, 2), CHARCOAL: (MAX_LINES, 1)}.get(age, (MAX_TOKENS, 0))
    pens = max(message.points, position.partner_points)
    begun = pens > 0 and not tables.together  # where two draw at once, one may finish the last mark before the other
    possible(position.word >= 0 or not (message.count or pens), "there is a message but no word")
    possible(message.count + begun <= most, f"a message of this age has {most} marks at most")
    possible(pens <= points, "the pen has too many points for this age")
    possible(not message.animation or (age == CLAY and message.count), "only a model of clay is animated")
    if age == CLAY:
        x0, y0, x1, y1, radius = message.marks[: message.count].T
        used = SAUSAGE_VOLUMES[radius, abs(x1 - x0), abs(y1 - y0)].sum()
        possible(used <= CLAY_VOLUME >> int(position.turn.powas[EMBEZZLE]), "the model takes more clay than there is")


def _check_moves(position: Any, tables: Any) -> None:
    phase, given = position.phase, int(position.given)
    if phase not in (TALKING, SETTLING, CALLING):
        possible(not given, "no move is held in this phase")
        return
    deciders = choices.deciders(position.record, tables.record)
    possible(not given & ~deciders, "a seat has moved that is not in this step")
    possible((given == deciders) == (phase == SETTLING), "a step is settled when, and only when, all have moved")
    for seat, move in enumerate(position.moves[: tables.players].tolist()):
        if not given >> seat & 1:
            continue
        allowed = move in (actions.WAIT, actions.TOIPA)
        if phase != CALLING:
            legal = np.zeros(choices.LEGAL_WORDS, np.int64)
            choices.allow_talk(position.record, tables.record, seat, legal)
            allowed = bool(legal.item(move >> 6) >> (move & 63) & 1)
        possible(allowed, f"the move of seat {seat} is not legal")


def check(position: Any, tables: Any) -> None:
    _check_race(position, tables)
    _check_turn(position, tables)
    _check_cards(position, tables)
    _check_message(position, tables)
    _check_moves(position, tables)  # last, since it runs kernels
