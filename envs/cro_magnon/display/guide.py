"""The rules of Cro-Magnon for a newcomer."""

from typing import Any

from paleogym.authoring import Panel, Tile
from paleogym.cro_magnon.display.drawing_gestures import gesture
from paleogym.cro_magnon.display.drawing_message import picture
from paleogym.cro_magnon.display.drawing_race import AGE_COLOURS
from paleogym.cro_magnon.rules.components import (
    ARRIVAL,
    CARD_COST,
    LONGEST_MOVE,
    MAX_TOKENS,
    STEP_COST,
    TOIFAIR_COST,
    TOKEN_COST,
    WRONG_GUESSES,
)
from paleogym.cro_magnon.rules.deck import MAX_LINES, MAX_SAUSAGES, RADII
from paleogym.pictures.parts import vignette

_HOUSE = [[3, 13, 12, 13], [3, 13, 3, 7], [12, 13, 12, 7], [2, 8, 7, 2], [7, 2, 13, 8]]
_MUSHROOM = [[7, 7, 7, 13, 2], [4, 5, 11, 5, 3]]


def _drawn(age: str, marks: list[list[int]]) -> str:
    return vignette(360, 360, picture(age, marks, 360))


def _ages(options: Any) -> list[Tile]:
    flap = vignette(48, 48, gesture("flap", 24, 24, 44))
    clay = (
        f"Up to {MAX_SAUSAGES} sausages from a limited lump, each with two ends and one of {len(RADII)} thicknesses. "
        "The model can be made to move."
    )
    ages = [
        Tile("mime", "Mime", [f"Up to {MAX_TOKENS} gestures and noises, such as “flap”."], picture=flap),
        Tile("clay", "Clay", [clay], picture=_drawn("clay", _MUSHROOM)),
        Tile("language", "Primary language", [f"Up to {MAX_TOKENS} simple words, such as “big”, “water”, “animal”."]),
        Tile("charcoal", "Charcoal", [f"Up to {MAX_LINES} straight lines."], picture=_drawn("charcoal", _HOUSE)),
    ]
    return [tile._replace(colour=AGE_COLOURS[tile.key]) for tile in ages if tile.key in options.ages]


def _ritual(is_practice: bool) -> Panel:
    cost = f", which takes {TOIFAIR_COST} ticks," if is_practice else ""
    false_call = "each caller loses a word instead" if is_practice else "nothing happens"
    return Panel(
        "The ritual",
        note=f"The speaker does their tribe's ritual, the Toifair, before the top spins{cost} and again at the end of "
        "the turn. Then the others may call Toipa. If a Toifair was missed, the speaker loses a word. "
        f"If not, {false_call}.",
    )


def guide(options: Any, is_practice: bool) -> list[Panel]:
    """`is_practice` is for version 0."""
    card = "The card suggests one way." if is_practice else "You have only the word, and for a thing its picture."
    words = "any word of the age" if options.lineup is None else f"one of the {options.lineup} words in your line-up"
    all_out = "" if is_practice else " The turn ends when all are out."
    panels = [
        Panel(
            "The aim",
            note=f"Be the first tribe to reach square {ARRIVAL}. Tribes take turns as the speaker, who gets secret "
            "words across while the others race to name them.\n\nA word that is named counts for both the speaker and "
            f"the guesser. At the end of the turn each tribe moves a square for each word, but at most {LONGEST_MOVE}. "
            "The speaker moves first.",
        ),
        Panel(
            "Speaking",
            _ages(options),
            f"Your square sets how you may show a word. {card} When you have shown enough, wait for a guess. You may "
            "answer a wrong one with Naga (far off) or Ouaga (close), clear the message, and pass one card a turn.",
            tile_width=140,
        ),
        Panel(
            "Guessing",
            note=f"At each step everyone moves at once. Watch the message grow, and name {words} as soon as you know "
            f"it. If several are right in the same step, a draw picks one. The guessers share out {WRONG_GUESSES} "
            f"wrong guesses a turn, and once yours are gone you sit out the turn.{all_out}",
        ),
        Panel(
            "The pace", note="If it is too quick, set the pace to “no clock”: each step waits for you.", in_text=False
        ),
        Panel(
            "The top",
            note=f"A turn lasts while a top spins, for about {options.top} ticks. Nobody knows just when it will stop, "
            f"but it wobbles first. A gesture or primary word takes {TOKEN_COST} ticks, a new card {CARD_COST}, and "
            f"other steps {STEP_COST}. Thinking costs the speaker nothing. A failed spin is short, and may be redone "
            "once.",
        ),
    ]
    if options.ritual:
        panels.append(_ritual(is_practice))
    if options.powa != "off":
        who = "Any tribe" if options.powa == "any" else "The tribe in last place"
        note = f"Each tribe has a trick, its Powa, which is on its sheet. {who} may use it once a turn."
        panels.append(Panel("Powas", note=note))
    if options.teams:
        how = "in turn" if is_practice else "at the same time"
        note = f"A pair shares a pawn and its guesses, and its two players add to the message {how}."
        panels.append(Panel("Teams", note=note))
    return panels
