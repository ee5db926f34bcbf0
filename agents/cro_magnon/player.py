"""A player of Cro-Magnon: it shows its word mark by mark, and guesses the word whose template fits the message."""

from typing import NamedTuple

import numpy as np

from paleogym.agents.compiled import CompiledAgent, choose
from paleogym.agents.cro_magnon.sketches import MOST_PARTS, SIZE, add_part, count_parts
from paleogym.authoring import Array, Stream, clear, copy_into, kernel, overlay
from paleogym.core import contract
from paleogym.core.bits import allows
from paleogym.core.engine import Slot
from paleogym.core.game import Game
from paleogym.cro_magnon.rules import actions
from paleogym.cro_magnon.rules.components import CARD_COST, EXTRA_GUESS, EXTRA_PASS, HALVE, LENGTHEN, MIRROR
from paleogym.cro_magnon.rules.deck import CARDS, CLAY, GRID, MIME, load_deck
from paleogym.cro_magnon.rules.features import age_of
from paleogym.cro_magnon.rules.layout import (
    CALLING,
    CANDIDATE,
    CANDIDATE_BYTES,
    CELLS,
    CLOSING,
    MESSAGE,
    OPENING,
    RESPINNING,
    SIGHT,
    SIGHT_BYTES,
    Candidate,
    Message,
    SeenTable,
    Sight,
    Tables,
)
from paleogym.cro_magnon.rules.message import is_picture, mirror, volume

# What a speaker weighs in a part that it might add: the log-probability that it would then give its own word, how
# late the part comes on the card, how far its evidence favours the word over the line-up's mean, and its size.
CUES = SEPARATION, LATENESS, CONTRAST, BULK = range(4)
HINT_EVIDENCE = 1.5  # Ouaga says that the word is of the same kind as the wrong guess, and Naga that it is not
SURE = 0.9  # at this probability a guesser speaks at once ...
FAIRLY_SURE = 0.6  # ... at this one when it is its turn ...
WORTH_A_TRY = 0.05  # ... and at this one if no more is coming
PATIENCE = 7  # idle steps before the speaker passes


class TalkerParams(NamedTuple):
    templates: Array  # (age, view, SIZE, card)
    sharpness: Array  # (age, parts in the message): turns evidence into logits
    cue_weights: Array  # (age, cue)
    kinds: Array  # (age, card)
    # Working memory.
    seen: Array
    message: Array
    ink: Array
    sketch: Array
    said: Array  # the message's evidence, by card
    evidence: Array  # (part, card)
    open: Array  # 1 for each card that may be the word
    cues: Array  # (part, cue)


def new_params(game: Game, templates: Array, sharpness: Array, cue_weights: Array) -> TalkerParams:
    """`templates` is (age, view, card, SIZE)."""
    memory = CELLS, SIZE, CARDS, (MOST_PARTS, CARDS), CARDS, (MOST_PARTS, len(CUES))
    return TalkerParams(
        np.ascontiguousarray(templates.swapaxes(2, 3), np.float32),
        np.array(sharpness, np.float32),
        np.array(cue_weights, np.float32),
        np.array([np.unique(words.kinds, return_inverse=True)[1] for words in load_deck()]),
        np.zeros(len(game.observation_names), np.uint8),
        np.zeros(1, MESSAGE),
        *(np.zeros(shape, np.float32) for shape in memory),
    )


@kernel(inline=True)
def candidate_at(params: TalkerParams, place: int) -> Candidate:
    return overlay(params.seen[SIGHT_BYTES + CANDIDATE_BYTES * place :], CANDIDATE)


@kernel(inline=True)
def card_of(row: int) -> int:
    return (row - 1) % CARDS


@kernel
def _weigh(params: TalkerParams, message: Message, age: int, first: int, last: int, out: Array) -> float:
    """Write the evidence of these parts for each card, and return their size."""
    templates, size = params.templates[age, (candidate_at(params, 0).word - 1) // CARDS % 2], 0.0
    clear(out)
    for part in range(first, last):
        add_part(message, part, age, params.ink, params.sketch)
    for index in range(SIZE):
        share = params.sketch[index]
        if share:
            params.sketch[index], size = 0, size + share
            for card in range(CARDS):
                out[card] += share * templates[index, card]
    return size


@kernel
def write_cues(said: Array, evidence: Array, is_open: Array, word: int, sharpness: float, out: Array) -> None:
    """A part's SEPARATION and CONTRAST."""
    odds = mean = count = 0.0
    for card in range(len(said)):
        if is_open[card]:
            odds += np.exp(min(sharpness * (said[card] + evidence[card] - said[word] - evidence[word]), 60.0))
            mean, count = mean + evidence[card], count + 1
    out[SEPARATION], out[CONTRAST] = -np.log(max(odds, 1.0)), sharpness * (evidence[word] - mean / count)


@kernel(inline=True)
def _is_shown(message: Message, mark: Array, age: int) -> bool:
    """A line or sausage may have slipped by a cell."""
    for index in range(message.count):
        other = message.marks[index]
        right, down = other[0] - mark[0], other[1] - mark[1]
        same_shape = other[2] - mark[2] == right and other[3] - mark[3] == down and other[4] == mark[4]
        if same_shape and max(abs(right), abs(down)) <= is_picture(age):
            return True
    return False


@kernel
def step_towards(sight: SeenTable, tables: Tables, clue: Message, part: int) -> int:
    """The next action of adding a part of the clue, or -1 if it is there already or does not fit."""
    message, age = sight.message, age_of(sight)
    if part == clue.count:
        return actions.ANIMATE + clue.animation - 1
    mark = clue.marks[part]
    if _is_shown(message, mark, age) or (age == CLAY and volume(tables, mark, mark[4]) > sight.clay_left):
        return -1
    if not is_picture(age):
        return (actions.GESTURE if age == MIME else actions.SAY) + mark[0]
    for index in range(2 * message.points):
        if message.pen[index] != mark[index]:
            return -1
    if message.points == 2:
        return actions.RADIUS + mark[4]
    return actions.POINT + GRID * mark[2 * message.points + 1] + mark[2 * message.points]


@kernel
def _show_more(params: TalkerParams, sight: Sight, tables: Tables, legal: Array) -> int:
    """The next action of the part that the speaker likes best, or -1."""
    age, parts, best, highest = age_of(sight), count_parts(sight.message), -1, -np.inf
    for part in range(count_parts(sight.clue)):
        action = step_towards(sight, tables, sight.clue, part)
        if action < 0 or not allows(legal, action) or (sight.message.points and part == sight.clue.count):
            continue
        if best < 0:
            _weigh(params, sight.message, age, 0, parts, params.said)
        cues, sharpness = params.cues[part], params.sharpness[age, min(parts + 1, MOST_PARTS)]
        cues[BULK] = np.log(_weigh(params, sight.clue, age, part, part + 1, params.evidence[part]))
        cues[LATENESS] = np.log(1 + part) * (part < sight.clue.count)
        write_cues(params.said, params.evidence[part], params.open, card_of(sight.word), sharpness, cues)
        merit = 0.0
        for cue in range(len(cues)):
            merit += params.cue_weights[age, cue] * cues[cue]
        if merit > highest:
            best, highest = action, merit
    return best


@kernel
def _speak(params: TalkerParams, sight: Sight, tables: Tables, legal: Array) -> int:
    if sight.idle == 0 or sight.powas.any():  # or else it has found already that nothing is left to add
        action = _show_more(params, sight, tables, legal)
        if action >= 0:
            return action
    if sight.message.points:  # of a mark that is not on the card
        return actions.CLEAR
    if sight.asked:
        kinds = params.kinds[age_of(sight)]
        return actions.OUAGA if kinds[card_of(sight.asked)] == kinds[card_of(sight.word)] else actions.NAGA
    has_time = sight.gone + 2 * CARD_COST < sight.longest
    return actions.PASS if sight.idle >= PATIENCE and has_time and allows(legal, actions.PASS) else actions.WAIT


@kernel
def _likeliest(params: TalkerParams, sight: Sight, tables: Tables) -> tuple[int, float]:
    """A place in the line-up, and its probability."""
    age, message, logits = age_of(sight), params.message[0], params.said
    copy_into(message, sight.message)
    if sight.powas[MIRROR] and not sight.tribes[0].powa[MIRROR]:
        mirror(message, age)
    _weigh(params, message, age, 0, count_parts(message), logits)
    for card in range(CARDS):
        logits[card] *= params.sharpness[age, count_parts(message)]
    for place in range(tables.lineup):
        hinted = candidate_at(params, place)
        if hinted.naga or hinted.ouaga:
            for card in range(CARDS):
                if params.kinds[age, card] == params.kinds[age, card_of(hinted.word)]:
                    logits[card] += HINT_EVIDENCE * (hinted.ouaga - hinted.naga)
    best, highest, odds = 0, -np.inf, 0.0
    for place in range(tables.lineup):
        candidate = candidate_at(params, place)
        if candidate.open and logits[card_of(candidate.word)] > highest:
            best, highest = place, logits[card_of(candidate.word)]
    for card in range(CARDS):
        if params.open[card]:
            odds += np.exp(logits[card] - highest)
    return best, 1 / odds


@kernel(inline=True)
def is_its_turn(params: TalkerParams, sight: Sight) -> bool:
    lot = 0
    for card in range(CARDS):
        lot += card * int(params.open[card] > 0) * (not sight.powas[HALVE])
    return guesses_next(sight, lot)


@kernel(inline=True)
def guesses_next(sight: SeenTable, lot: int) -> bool:
    """Guessers who think alike would waste their guesses on one word. So they take turns, from a start set by lot."""
    able = before = 0
    for steps in range(len(sight.tribes) - 1, -1, -1):
        tribe = sight.tribes[steps]
        can_guess = tribe.present and tribe.guesses > 0 and not tribe.frozen
        able, before = able + can_guess, 0 if tribe.speaks else before + (can_guess and steps > 0)
    return (lot + sight.gone) % able == before


@kernel
def _guess(params: TalkerParams, sight: Sight, tables: Tables) -> int:
    if sight.message.count == 0 or sight.tribes[0].guesses == 0 or not sight.has_hand:
        return actions.WAIT
    place, probability = _likeliest(params, sight, tables)
    least = WORTH_A_TRY if sight.idle or sight.wobble[-1] else FAIRLY_SURE
    return actions.GUESS + place if probability >= (least if is_its_turn(params, sight) else SURE) else actions.WAIT


@kernel(inline=True)
def _wants_powa(sight: SeenTable) -> bool:
    """One that helps its own tribe, or one that harms a speaker who is ahead."""
    own = sight.tribes[0]
    wanted = own.powa[LENGTHEN] or own.powa[EXTRA_PASS] or own.powa[EXTRA_GUESS] or own.powa[HALVE]
    for steps in range(len(sight.tribes)):
        wanted |= sight.tribes[steps].speaks and sight.tribes[steps].square > own.square and sight.message.count > 0
    return bool(wanted and sight.has_hand)


@kernel(inline=True)
def routine_move(sight: SeenTable, legal: Array) -> int:
    """The action that the ritual or a Powa calls for, or else -1."""
    if sight.phase[OPENING] or sight.phase[CLOSING]:
        return actions.TOIFAIR
    if sight.phase[RESPINNING]:
        return actions.SPIN
    if sight.phase[CALLING]:
        return actions.WAIT if sight.opened and sight.closed else actions.TOIPA
    return actions.POWA if allows(legal, actions.POWA) and _wants_powa(sight) else -1


@kernel
def look(params: TalkerParams, slot: Slot, tables: Tables) -> int:
    """Fill `seen` and `open`. Return `routine_move`."""
    clear(params.seen)
    contract.observe(slot.position, tables, slot.player, params.seen)
    clear(params.open)
    for place in range(tables.lineup):
        params.open[card_of(candidate_at(params, place).word)] = candidate_at(params, place).open
    return routine_move(overlay(params.seen, SIGHT), slot.legal)


@kernel
def talk(params: TalkerParams, slot: Slot, tables: Tables, stream: Stream) -> int:
    action, sight = look(params, slot, tables), overlay(params.seen, SIGHT)
    if action >= 0:
        return action
    return _speak(params, sight, tables, slot.legal[:]) if sight.speaks else _guess(params, sight, tables)


class Talker(CompiledAgent):
    def _connect(self) -> None:
        choose.implement(self.params, talk)
