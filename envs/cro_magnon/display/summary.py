"""The rules in brief, for a player who has only `describe` and the names of the legal actions."""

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
from paleogym.cro_magnon.rules.deck import GRID, MAX_LINES, MAX_SAUSAGES, RADII

_TEMPLATE = f"""\
Cro-Magnon: the first tribe to reach square {ARRIVAL} wins. Tribes take turns to be the speaker, who gets as many \
secret words across as possible before a spinning top stops. The others race to name each word. A solved word counts \
for the speaker and for whoever named it, and after the turn each tribe moves a square for each of its words, at most \
{LONGEST_MOVE}, the speaker first.

The speaker's square sets the age, which is the only way to show a word:
- Mime: up to {MAX_TOKENS} gestures and noises ("mime flap").
- Clay: up to {MAX_SAUSAGES} sausages from a limited lump. Each is two points and then a thickness ("point 3 8", \
"point 12 8", "radius 2"), from radius 0, which is {RADII[0]} cells, to radius {len(RADII) - 1}, which is {RADII[-1]}. \
The model can be made to move ("animate hop").
- Language: up to {MAX_TOKENS} primary words ("say water").
- Charcoal: up to {MAX_LINES} straight lines, each of two points.
A point is x and then y, from 0 to {GRID - 1}, with 0 0 at the top left. {{card}}

At each step everyone moves at once. The speaker adds to the message, or may "wait", "clear" it, "pass" the card (once \
a turn), or answer a wrong guess with "naga" (far off) or "ouaga" (close). Each guesser may "wait" to see more, or \
{{guess}} The guessers share up to {WRONG_GUESSES} wrong guesses a \
turn, and one who has used theirs is out until the next turn. {{end}}A right guess brings a new card.

The top lasts a hidden number of ticks, and wobbles near the end. A gesture or a primary word takes {TOKEN_COST} \
ticks, a new card {CARD_COST} and any other step {STEP_COST}. A failed spin is short, and may be redone once ("spin") \
or kept ("keep spin").

Where the ritual is played, the speaker should do the tribe's "toifair" before spinning{{toifair}}, \
and again when the top stops. Then rivals may call "toipa": the speaker loses a word if either was missed\
{{toipa}}. Where Powas are played, a tribe may use its "powa" once a turn. In teams, a pair shares a \
pawn and its guesses, and its two seats add to the message {{teams}}."""


_BY_NUMBER = 'name a word by its number in their own line-up ("guess 7").'

SUMMARY = _TEMPLATE.format(
    card="The card suggests one way to show its word.",
    guess=_BY_NUMBER,
    end="",
    toifair=f", which takes {TOIFAIR_COST} ticks",
    toipa=", and otherwise the caller does",
    teams="in turn",
)

SUMMARY_V1 = _TEMPLATE.format(
    card="The speaker has only the word and, for clay and charcoal, a picture, and must invent the message.",
    guess='name a word ("guess cat"): any word of the age or, if there is a line-up, one of those.',
    end="The turn ends when all are out. ",
    toifair="",
    toipa="",
    teams="at the same time",
)
