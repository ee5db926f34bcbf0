"""The rules of Cro-Magnon for a newcomer."""

from typing import Any

from paleogym.authoring import Panel, Tile
from paleogym.cro_magnon.display.drawing_gestures import gesture
from paleogym.cro_magnon.display.drawing_message import picture
from paleogym.cro_magnon.display.drawing_race import AGE_COLOURS
from paleogym.cro_magnon.rules.components import ARRIVAL, CARD_COST, LONGEST_MOVE, TOKEN_COST, WRONG_GUESSES
from paleogym.pictures.parts import vignette

_HOUSE = [[3, 13, 12, 13], [3, 13, 3, 7], [12, 13, 12, 7], [2, 8, 7, 2], [7, 2, 13, 8]]
_MUSHROOM = [[7, 7, 7, 13, 2], [4, 5, 11, 5, 3]]


def _drawn(age: str, marks: list[list[int]]) -> str:
    return vignette(360, 360, picture(age, marks, 360))


def guide(options: Any, false_toipa_costs: bool) -> list[Panel]:
    ages = [
        Tile(
            "mime",
            "Mime",
            ["Choose gestures. This one is flap."],
            picture=vignette(48, 48, gesture("flap", 24, 24, 44)),
        ),
        Tile("clay", "Clay", ["Drag out sausages from a limited lump."], picture=_drawn("clay", _MUSHROOM)),
        Tile("language", "Primary language", ["Choose from a few simple words: “big”, “water”, “animal”."]),
        Tile("charcoal", "Charcoal", ["Drag straight lines."], picture=_drawn("charcoal", _HOUSE)),
    ]
    false_call = "each caller loses a word instead" if false_toipa_costs else "nothing happens"
    ritual = Panel(
        "The ritual",
        note="The speaker does their tribe's ritual, the Toifair, before the top spins and again at the end of the "
        f"turn. Then the others may call Toipa. If a Toifair was missed, the speaker loses a word. "
        f"If not, {false_call}.",
    )
    powas = Panel(
        "Powas",
        note="Each tribe has a trick, its Powa, which is on its sheet. "
        + ("Any tribe" if options.powa == "any" else "The tribe in last place")
        + " may use it once a turn.",
    )
    return [
        Panel(
            "The aim",
            note=f"Be the first tribe to reach square {ARRIVAL}. Tribes take turns as the speaker, who gets secret "
            "words across while the others race to name them.\n\nA word that is named counts for both the speaker and "
            f"the guesser. At the end of the turn each tribe moves a square for each word, but at most {LONGEST_MOVE}. "
            "The speaker moves first.",
        ),
        Panel(
            "Speaking",
            [tile._replace(colour=AGE_COLOURS[tile.key]) for tile in ages if tile.key in options.ages],
            "Your square sets how you may show a word. When you have shown enough, wait for a guess. You may answer a "
            "wrong one with Naga (far off) or Ouaga (close), and pass one card a turn.",
            tile_width=140,
        ),
        Panel(
            "Guessing",
            note="Watch the message grow, and name the word as soon as you know it. If several are right in the same "
            f"step, a draw picks one. The guessers share out {WRONG_GUESSES} wrong guesses a turn, and once yours are "
            "gone you sit out the turn.\n\nIf it is too quick, set the pace to “no clock”: each step waits for you.",
        ),
        Panel(
            "The top",
            note=f"A turn lasts while a top spins, for about {options.top} ticks. Nobody knows just when it will stop, "
            f"but it wobbles first. A gesture or primary word takes {TOKEN_COST} ticks, a new card {CARD_COST}, and "
            "other steps 1. Thinking costs the speaker nothing.",
        ),
        *[ritual] * options.ritual,
        *[powas] * (options.powa != "off"),
    ]
