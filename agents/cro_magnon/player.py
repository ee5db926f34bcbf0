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
from paleogym.cro_magnon.rules.deck import AGES, CARDS, CLAY, GRID, MIME, load_deck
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


class Mind(NamedTuple):
    templates: Array  # (age, view, SIZE, card)
    sharpness: Array  # (age, parts in the message): turns evidence into logits
    tastes: Array  # (age, cue)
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


def new_mind(game: Game, templates: Array, sharpness: Array, tastes: Array) -> Mind:
    """`templates` is (age, view, card, SIZE)."""
    memory = CELLS, SIZE, CARDS, (MOST_PARTS, CARDS), CARDS, (MOST_PARTS, len(CUES))
    return Mind(
        np.ascontiguousarray(templates.swapaxes(2, 3), np.float32),
        np.array(sharpness, np.float32),
        np.array(tastes, np.float32),
        np.array([np.unique(words.kinds, return_inverse=True)[1] for words in load_deck()]),
        np.zeros(len(game.observation_names), np.uint8),
        np.zeros(1, MESSAGE),
        *(np.zeros(shape, np.float32) for shape in memory),
    )


@kernel(inline=True)
def candidate_at(mind: Mind, place: int) -> Candidate:
    return overlay(mind.seen[SIGHT_BYTES + CANDIDATE_BYTES * place :], CANDIDATE)


@kernel(inline=True)
def card_of(row: int) -> int:
    return (row - 1) % CARDS


@kernel(inline=True)
def age_of(sight: Sight) -> int:
    age = 0
    for each in range(len(AGES)):
        age += each * sight.age[each]
    return age


@kernel
def _weigh(mind: Mind, message: Message, age: int, first: int, last: int, out: Array) -> float:
    """Write the evidence of these parts for each card, and return their size."""
    templates, size = mind.templates[age, (candidate_at(mind, 0).word - 1) // CARDS % 2], 0.0
    clear(out)
    for part in range(first, last):
        add_part(message, part, age, mind.ink, mind.sketch)
    for index in range(SIZE):
        share = mind.sketch[index]
        if share:
            mind.sketch[index], size = 0, size + share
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
def step_towards(sight: Sight, tables: Tables, clue: Message, part: int) -> int:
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
def _show_more(mind: Mind, sight: Sight, tables: Tables, legal: Array) -> int:
    """The next action of the part that the speaker likes best, or -1."""
    age, parts, best, highest = age_of(sight), count_parts(sight.message), -1, -np.inf
    for part in range(count_parts(sight.clue)):
        action = step_towards(sight, tables, sight.clue, part)
        if action < 0 or not allows(legal, action) or (sight.message.points and part == sight.clue.count):
            continue
        if best < 0:
            _weigh(mind, sight.message, age, 0, parts, mind.said)
        cues, sharpness = mind.cues[part], mind.sharpness[age, min(parts + 1, MOST_PARTS)]
        cues[BULK] = np.log(_weigh(mind, sight.clue, age, part, part + 1, mind.evidence[part]))
        cues[LATENESS] = np.log(1 + part) * (part < sight.clue.count)
        write_cues(mind.said, mind.evidence[part], mind.open, card_of(sight.word), sharpness, cues)
        merit = 0.0
        for cue in range(len(cues)):
            merit += mind.tastes[age, cue] * cues[cue]
        if merit > highest:
            best, highest = action, merit
    return best


@kernel
def _speak(mind: Mind, sight: Sight, tables: Tables, legal: Array) -> int:
    if sight.idle == 0 or sight.powas.any():  # or else it has found already that nothing is left to add
        action = _show_more(mind, sight, tables, legal)
        if action >= 0:
            return action
    if sight.message.points:  # of a mark that is not on the card
        return actions.CLEAR
    if sight.asked:
        kinds = mind.kinds[age_of(sight)]
        return actions.OUAGA if kinds[card_of(sight.asked)] == kinds[card_of(sight.word)] else actions.NAGA
    has_time = sight.gone + 2 * CARD_COST < sight.longest
    return actions.PASS if sight.idle >= PATIENCE and has_time and allows(legal, actions.PASS) else actions.WAIT


@kernel
def _likeliest(mind: Mind, sight: Sight, tables: Tables) -> tuple[int, float]:
    """A place in the line-up, and its probability."""
    age, message, logits = age_of(sight), mind.message[0], mind.said
    copy_into(message, sight.message)
    if sight.powas[MIRROR] and not sight.tribes[0].powa[MIRROR]:
        mirror(message, age)
    _weigh(mind, message, age, 0, count_parts(message), logits)
    for card in range(CARDS):
        logits[card] *= mind.sharpness[age, count_parts(message)]
    for place in range(tables.lineup):
        hinted = candidate_at(mind, place)
        if hinted.naga or hinted.ouaga:
            for card in range(CARDS):
                if mind.kinds[age, card] == mind.kinds[age, card_of(hinted.word)]:
                    logits[card] += HINT_EVIDENCE * (hinted.ouaga - hinted.naga)
    best, highest, odds = 0, -np.inf, 0.0
    for place in range(tables.lineup):
        candidate = candidate_at(mind, place)
        if candidate.open and logits[card_of(candidate.word)] > highest:
            best, highest = place, logits[card_of(candidate.word)]
    for card in range(CARDS):
        if mind.open[card]:
            odds += np.exp(logits[card] - highest)
    return best, 1 / odds


@kernel(inline=True)
def is_its_turn(mind: Mind, sight: Sight) -> bool:
    """Guessers who think alike would waste their guesses on one word. So they take turns, from a fair start."""
    able = before = lot = 0
    for card in range(CARDS):
        lot += card * int(mind.open[card] > 0) * (not sight.powas[HALVE])
    for steps in range(len(sight.tribes) - 1, -1, -1):
        tribe = sight.tribes[steps]
        can_guess = tribe.present and tribe.guesses > 0 and not tribe.frozen
        able, before = able + can_guess, 0 if tribe.speaks else before + (can_guess and steps > 0)
    return (lot + sight.gone) % able == before


@kernel
def _guess(mind: Mind, sight: Sight, tables: Tables) -> int:
    if sight.message.count == 0 or sight.tribes[0].guesses == 0 or not sight.has_hand:
        return actions.WAIT
    place, probability = _likeliest(mind, sight, tables)
    least = WORTH_A_TRY if sight.idle or sight.wobble[-1] else FAIRLY_SURE
    return actions.GUESS + place if probability >= (least if is_its_turn(mind, sight) else SURE) else actions.WAIT


@kernel(inline=True)
def _wants_powa(sight: Sight) -> bool:
    """One that helps its own tribe, or one that harms a speaker who is ahead."""
    own = sight.tribes[0]
    wanted = own.powa[LENGTHEN] or own.powa[EXTRA_PASS] or own.powa[EXTRA_GUESS] or own.powa[HALVE]
    for steps in range(len(sight.tribes)):
        wanted |= sight.tribes[steps].speaks and sight.tribes[steps].square > own.square and sight.message.count > 0
    return bool(wanted and sight.has_hand)


@kernel
def look(mind: Mind, slot: Slot, tables: Tables) -> int:
    """Fill `seen` and `open`. Return the action that ritual or a Powa calls for, or else -1."""
    clear(mind.seen)
    contract.observe(slot.position, tables, slot.player, mind.seen)
    sight = overlay(mind.seen, SIGHT)
    if sight.phase[OPENING] or sight.phase[CLOSING]:
        return actions.TOIFAIR
    if sight.phase[RESPINNING]:
        return actions.SPIN
    if sight.phase[CALLING]:
        return actions.WAIT if sight.opened and sight.closed else actions.TOIPA
    clear(mind.open)
    for place in range(tables.lineup):
        mind.open[card_of(candidate_at(mind, place).word)] = candidate_at(mind, place).open
    return actions.POWA if allows(slot.legal, actions.POWA) and _wants_powa(sight) else -1


@kernel
def talk(mind: Mind, slot: Slot, tables: Tables, stream: Stream) -> int:
    action, sight = look(mind, slot, tables), overlay(mind.seen, SIGHT)
    if action >= 0:
        return action
    return _speak(mind, sight, tables, slot.legal[:]) if sight.speaks else _guess(mind, sight, tables)


class Talker(CompiledAgent):
    def _connect(self) -> None:
        choose.implement(self.params, talk)
