"""The scripted players, whose templates are blurred copies of the words, and the two controls."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from paleogym.agents.compiled import CompiledAgent, choose
from paleogym.agents.cro_magnon.player import (
    CUES,
    LATENESS,
    SEPARATION,
    Talker,
    TalkerParams,
    candidate_at,
    card_of,
    is_its_turn,
    look,
    new_params,
    step_towards,
    talk,
)
from paleogym.agents.cro_magnon.sketches import INK, MOST_PARTS, PLANES, sketch_words
from paleogym.authoring import Array, Stream, below, clear, kernel, overlay
from paleogym.core.bits import allows
from paleogym.core.engine import Slot
from paleogym.core.game import Game
from paleogym.cro_magnon.rules import actions
from paleogym.cro_magnon.rules.deck import AGES, CHARCOAL, CLAY, GRID, PRIMARY_WORDS
from paleogym.cro_magnon.rules.features import age_of
from paleogym.cro_magnon.rules.layout import SIGHT, Message, Tables
from paleogym.cro_magnon.rules.message import is_picture
from paleogym.util import checks

STYLES = ("literal", "pragmatic", "blind", "index")
BEST = "pragmatic"
# By age: how far ink spreads across planes and cells, and the share of a template that is spread over everything.
BLUR = {CLAY: (1.5, 0.7), CHARCOAL: (0.5, 0.9)}
FLOOR = {CLAY: 0.3, CHARCOAL: 0.3}
TOKEN_FLOOR = 0.4
ANIMATION_EVIDENCE = 12.0
# By age, fitted to the training words: for one part, and the power of their number, since parts repeat each other.
SHARPNESS = ((1.2, 0.0), (0.6, -0.1), (1.0, 0.0), (1.2, -0.5))
_DIGITS = len(PRIMARY_WORDS) // 2


def blurred(sketches: Array, age: int) -> Array:
    """(..., INK): the ink of pictures, spread over neighbouring planes and cells."""
    across, along = BLUR[age]
    planes = sketches[..., :INK].reshape(-1, PLANES, GRID, GRID)
    planes = ndimage.gaussian_filter1d(planes, across, axis=1, mode="reflect" if age == CLAY else "wrap")
    return ndimage.gaussian_filter(planes, along, axes=(2, 3)).reshape(*sketches.shape[:-1], INK)


def log_odds(marks: Array, floor: float) -> Array:
    """Of a mark in each place against a mark anywhere, if the share `floor` of them is spread evenly."""
    return np.log(floor + (1 - floor) * marks / marks.mean(-1, keepdims=True))


@cache
def _templates() -> Array:
    """The log-odds of finding a word's ink or token in each place, against finding it anywhere."""
    templates = np.zeros_like(sketch_words())
    for age, sketches in enumerate(sketch_words()):
        if age in BLUR:
            marks, floor = blurred(sketches, age), FLOOR[age]
            templates[age, ..., INK:] = ANIMATION_EVIDENCE * sketches[..., INK:]
        else:
            marks, floor = sketches[..., : sketches.any(axis=(0, 1)).nonzero()[0].max() + 1], TOKEN_FLOOR
        templates[age, ..., : marks.shape[-1]] = log_odds(marks, floor)
    return templates


def _params(game: Game, style: str) -> TalkerParams:
    cue_weights = np.zeros((len(AGES), len(CUES)))
    cue_weights[:, SEPARATION], cue_weights[:, LATENESS] = style == "pragmatic", -1e-3
    sharpness = np.array([first * np.arange(MOST_PARTS + 1).clip(1) ** power for first, power in SHARPNESS])
    return new_params(game, _templates(), sharpness, cue_weights)


class Blind(NamedTuple):
    params: TalkerParams


class IndexCode(NamedTuple):
    params: TalkerParams


@kernel
def _guess_blind(control: Blind, slot: Slot, tables: Tables, stream: Stream) -> int:
    action, sight = talk(control.params, slot, tables, stream), overlay(control.params.seen, SIGHT)
    if sight.speaks or not candidate_at(control.params, 0).word or action == actions.POWA:
        return action
    action, seen = actions.WAIT, 0
    for place in range(tables.lineup):
        if allows(slot.legal, actions.GUESS + place) and sight.has_hand and is_its_turn(control.params, sight):
            seen += 1
            action = action if below(stream, seen) else actions.GUESS + place
    return action


@kernel
def _write_code(card: int, age: int, out: Message) -> None:
    """Two tokens that cannot be the same, or one dot."""
    clear(out)
    if is_picture(age):
        out.marks[0, 0] = out.marks[0, 2] = card % GRID
        out.marks[0, 1] = out.marks[0, 3] = card // GRID * 2
    else:
        out.marks[0, 0], out.marks[1, 0] = card % _DIGITS, _DIGITS + card // _DIGITS
    out.count = 1 if is_picture(age) else 2


@kernel
def _use_code(control: IndexCode, slot: Slot, tables: Tables, stream: Stream) -> int:
    params = control.params
    action, sight, code = look(params, slot, tables), overlay(params.seen, SIGHT), params.message[0]
    if action >= 0:
        return action
    if sight.speaks:
        _write_code(card_of(sight.word), age_of(sight), code)
        action = step_towards(sight, tables, code, sight.message.count) if sight.message.count < code.count else -1
        return action if action >= 0 and allows(slot.legal, action) else actions.WAIT
    action, nearest = actions.WAIT, np.inf
    for place in range(tables.lineup):
        _write_code(card_of(candidate_at(params, place).word), age_of(sight), code)
        if sight.message.count >= code.count and allows(slot.legal, actions.GUESS + place):
            distance = 0
            for part in range(code.count):
                for axis in range(2):
                    distance += abs(code.marks[part, axis] - sight.message.marks[part, axis])
            if distance < nearest:
                action, nearest = actions.GUESS + place, distance
    return action


class Control(CompiledAgent):
    def _connect(self) -> None:
        choose.implement(self.params, _guess_blind if isinstance(self.params, Blind) else _use_code)


def load_scripted(game: Game, seed: int | None, style: str | None) -> CompiledAgent:
    chosen = BEST if style is None else checks.choice(style, "style", STYLES)
    name, params = "heuristic" if style is None else f"heuristic:{chosen}", _params(game, chosen)
    if chosen in ("blind", "index"):
        return Control(name, game, seed, Blind(params) if chosen == "blind" else IndexCode(params))
    return Talker(name, game, seed, params)
