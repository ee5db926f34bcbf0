"""A player of v1: it sends its own message for a word, and guesses the word whose template fits what it is shown."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from paleogym.agents.compiled import CompiledAgent, choose
from paleogym.agents.cro_magnon.player import PATIENCE, guesses_next, routine_move, step_towards
from paleogym.agents.cro_magnon.sketches import MOST_PARTS, SIZE, add_part, count_parts
from paleogym.agents.cro_magnon.v1.strokes import Workspace, choose_marks, new_workspace
from paleogym.authoring import Array, Stream, clear, copy_into, kernel, overlay, scratch
from paleogym.core import contract
from paleogym.core.bits import allows
from paleogym.core.engine import Slot
from paleogym.core.game import Game
from paleogym.cro_magnon.rules import actions
from paleogym.cro_magnon.rules.components import CARD_COST, MAX_TOKENS, MIRROR
from paleogym.cro_magnon.rules.deck import AGES, CHARCOAL, GRID, TOKENS
from paleogym.cro_magnon.rules.features import age_of
from paleogym.cro_magnon.rules.layout import CELLS, MAX_WRONG, MESSAGE, Message
from paleogym.cro_magnon.rules.message import mirror
from paleogym.cro_magnon.rules.seats import has_partner_pen
from paleogym.cro_magnon.v1.deck import CARDS, MEANING, PICTURE_AGES, load_features, load_pictures, rows_of
from paleogym.cro_magnon.v1.layout import SIGHT, WIDEST_SIGHT, Sight, Tables

CLOSE = 0.42  # a wrong guess gets Ouaga if the cosine of its meaning with the word's is above this
OUAGA_EVIDENCE, NAGA_EVIDENCE = 2.5, -1.0  # for the words that are close to that guess
SURE = 0.9  # at this probability a guesser speaks at once ...
FAIRLY_SURE = 0.5  # ... at this one when it is its turn, and at any when no more is coming


class Lexicon(NamedTuple):
    """What a player makes of each word. Players of one kind share it."""

    templates: Array  # (age, SIZE, card): a message's sketch times this is its evidence for each word
    sharpness: Array  # (age, parts in the message): turns evidence into logits
    close: Array  # (age, card, card)
    messages: Array  # (age, card)
    ready: Array  # (age, card): a picture's marks are chosen when the word first comes up
    pictures: Array  # the speaker's, as its observation shows them
    emphasis: Array  # (clay or charcoal, card, y, x)


def new_lexicon(templates: Array, sharpness: Array, messages: Array, emphasis: Array | None = None) -> Lexicon:
    """`templates` is (age, card, SIZE), and `sharpness` has each age's factor and power of the number of parts."""
    meanings = np.array([load_features()[rows_of(age), :MEANING] for age in range(len(AGES))])
    first, power = np.asarray(sharpness).T[:, :, None]
    return Lexicon(
        np.ascontiguousarray(templates.swapaxes(1, 2), np.float32),
        (first * np.arange(MOST_PARTS + 1).clip(1) ** power).astype(np.float32),
        meanings @ meanings.swapaxes(1, 2) > CLOSE,
        messages,
        messages["count"] > 0,
        load_pictures(),
        np.ones((len(PICTURE_AGES), CARDS, GRID, GRID), np.float32) if emphasis is None else emphasis,
    )


def token_messages(merits: Array, counts: Array | int) -> Array:
    """For each row of merits, a message of so many of the best tokens, in order."""
    messages = np.zeros(len(merits), MESSAGE)
    messages["count"] = np.clip(counts, 1, MAX_TOKENS)
    best = np.argsort(-merits, axis=1, kind="stable")[:, :MAX_TOKENS]
    messages["marks"][:, :MAX_TOKENS, 0] = best * (np.arange(MAX_TOKENS) < messages["count"][:, None])
    return messages


class Delay(NamedTuple):
    """A guesser holds back until the message has so many marks, or the speaker has been idle for so many steps."""

    tokens: int = 1
    marks: int = 1
    idle_after_tokens: int = 1
    idle_after_marks: int = 1


class Params(NamedTuple):
    lexicon: Lexicon
    delays: Array  # (age, marks or idle steps)
    # Working memory.
    workspace: Workspace
    seen: Array
    ink: Array
    sketch: Array
    logits: Array


@kernel
def message_for(params: Params, age: int, card: int) -> Message:
    lexicon, kind = params.lexicon, int(age == CHARCOAL)
    message = lexicon.messages[age, card]
    if not lexicon.ready[age, card]:
        # Made apart and copied whole: another thread may be reading it, or writing the same bytes.
        made = scratch(MESSAGE)
        choose_marks(params.workspace, lexicon.pictures[kind, card], lexicon.emphasis[kind, card], age, made)
        made.animation = message.animation
        copy_into(message, made)
        lexicon.ready[age, card] = True
    return message


@kernel
def _speak(params: Params, sight: Sight, tables: Tables, seat: int, legal: Array) -> int:
    age, card = age_of(sight), (sight.word - 1) % CARDS
    message = message_for(params, age, card)
    leaves_one = has_partner_pen(tables, seat) and not sight.message.points and not sight.idle  # for its partner
    for part in range(count_parts(message)):
        action = step_towards(sight, tables, message, part)
        if action >= 0 and allows(legal, action) and not (sight.message.points and part == message.count):
            if not leaves_one:
                return action
            leaves_one = False
    if sight.message.points and not tables.together:  # of a mark that is not its own
        return actions.CLEAR
    if sight.asked:
        return actions.OUAGA if params.lexicon.close[age, card, (sight.asked - 1) % CARDS] else actions.NAGA
    gives_up = sight.idle >= params.delays[age, 1] + PATIENCE and sight.gone + 2 * CARD_COST < sight.longest
    return actions.PASS if gives_up and allows(legal, actions.PASS) else actions.WAIT


@kernel
def _write_logits(params: Params, sight: Sight, listed: Array) -> None:
    """For every card of the age, from the message and the hints."""
    age, message, logits = age_of(sight), scratch(MESSAGE), params.logits
    copy_into(message, sight.message)
    if sight.powas[MIRROR] and not sight.tribes[0].powa[MIRROR]:
        mirror(message, age)
    for part in range(count_parts(message)):
        add_part(message, part, age, params.ink, params.sketch)
    clear(logits)
    for index in range(SIZE):
        if params.sketch[index]:
            share = params.sketch[index] * params.lexicon.sharpness[age, count_parts(message)]
            params.sketch[index], template = 0, params.lexicon.templates[age, index]
            for card in range(CARDS):
                logits[card] += share * template[card]
    for place in range(len(listed)):
        hinted = listed[place]
        if hinted.naga or hinted.ouaga:
            close = params.lexicon.close[age, (hinted.word - 1) % CARDS]
            for card in range(CARDS):
                logits[card] += close[card] * (OUAGA_EVIDENCE if hinted.ouaga else NAGA_EVIDENCE)


@kernel
def _guess(params: Params, sight: Sight, tables: Tables, legal: Array) -> int:
    message, (marks, idle) = sight.message, (params.delays[age_of(sight), 0], params.delays[age_of(sight), 1])
    if message.count == 0 or sight.tribes[0].guesses == 0 or not sight.has_hand:
        return actions.WAIT
    no_more = sight.idle >= idle or sight.wobble[-1] != 0
    if not no_more and (message.count < marks or message.points):
        return actions.WAIT
    listed = overlay(params.seen, WIDEST_SIGHT).lineup[: tables.lineup if tables.lineup else MAX_WRONG]
    _write_logits(params, sight, listed)
    best, highest, odds = actions.WAIT, -np.inf, 0.0
    for place in range(sight.first_guess, sight.last_guess):
        if allows(legal, actions.GUESS + place):
            logit = params.logits[(listed[place].word - 1) % CARDS if tables.lineup else place]
            if logit > highest:
                best, highest, odds = actions.GUESS + place, logit, odds * np.exp(highest - logit) + 1
            elif logit > highest - 12:
                odds += np.exp(logit - highest)
    least = (0.0 if no_more else FAIRLY_SURE) if guesses_next(sight, message.marks[0, 0]) else SURE
    return best if least * odds <= 1 else actions.WAIT


@kernel
def _talk(params: Params, slot: Slot, tables: Tables, stream: Stream) -> int:
    clear(params.seen)
    contract.observe(slot.position, tables, slot.player, params.seen)
    sight, legal = overlay(params.seen, SIGHT), slot.legal[:]
    action = routine_move(sight, legal)
    if action >= 0:
        return action
    return _speak(params, sight, tables, slot.player, legal) if sight.speaks else _guess(params, sight, tables, legal)


@kernel
def _choose_all(params: Params, age: int) -> None:
    for card in range(CARDS):
        message_for(params, age, card)


class Talker(CompiledAgent):
    """Speaks and guesses by a lexicon. It reads nothing of a game but its seat's observation and legal actions."""

    def __init__(
        self, name: str, game: Game, seed: int | None, lexicon: Lexicon, delay: Sequence[int] = Delay()
    ) -> None:
        delays = np.array([delay[0::2] if age in TOKENS else delay[1::2] for age in range(len(AGES))])
        seen, floats = (
            np.zeros(WIDEST_SIGHT.itemsize, np.uint8),
            (np.zeros(n, np.float32) for n in (CELLS, SIZE, CARDS)),
        )
        super().__init__(name, game, seed, Params(lexicon, delays, new_workspace(), seen, *floats))

    def _connect(self) -> None:
        choose.implement(self.params, _talk)

    def messages(self, age: int) -> Array:
        """What it would send for each card."""
        _choose_all(self.params, age)
        return self.params.lexicon.messages[age].copy()
