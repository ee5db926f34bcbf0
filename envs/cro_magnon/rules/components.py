"""The track, the clock and the tribes. Only the track, the cap and Politicos-Véros are the publisher's."""

from typing import NamedTuple

MAX_TRIBES = 6
MAX_SEATS = 2 * MAX_TRIBES

AGE_LENGTHS = (5, 6, 7, 6)  # in squares
ARRIVAL = sum(AGE_LENGTHS)
LONGEST_MOVE = 5

WRONG_GUESSES = 12  # a turn, divided among the guessing tribes
MAX_TOKENS = 12  # in a message

# In ticks.
TOKEN_COST, CARD_COST, STEP_COST, TOIFAIR_COST = 8, 18, 1, 4
FREEZE_TIME = 20
WOBBLE_GRAIN = 10  # the wobble changes only at multiples of this, so that it does not give the budget away
WOBBLES_WITHIN = 30
WOBBLES = ("steady", "wobbling", "toppling")

SPIN_ODDS = 10  # one spin in so many fails
DROP_ODDS = 3  # one token in so many is lost to that Powa


class TribeCard(NamedTuple):
    name: str
    toifair: str
    effect: str
    powa: str


TRIBES = (
    TribeCard(
        "Politicos-Véros",
        "swear to something impossible",
        "embezzle",
        "take half of the clay or, in another age, one of the speaker's words",
    ),
    TribeCard("Hurry-Hurry", "tap an imaginary sundial", "shorten", "shorten the top by a sixth"),
    TribeCard("Long-Yawn", "stretch and yawn", "lengthen", "lengthen your own top by a sixth"),
    TribeCard("Rumble-Foot", "stamp like a mammoth", "shake", "make each new line or sausage slip by up to a cell"),
    TribeCard("Big-Cough", "clear your throat", "drop", "drown one in three of the gestures or words to come"),
    TribeCard("Taboo-Taboo", "put a finger to your lips", "ban", "strike out the latest gesture or word, and ban it"),
    TribeCard("Smudge-Thumb", "lick your thumb", "erase", "erase the latest mark"),
    TribeCard("Wide-Back", "square your shoulders", "cover", "hide a picture's top left quarter from other guessers"),
    TribeCard("Still-Pond", "admire your reflection", "mirror", "show the other guessers the message reversed"),
    TribeCard("Ice-Breath", "chatter your teeth", "freeze", f"freeze the leading other guesser, {FREEZE_TIME} ticks"),
    TribeCard("Blurt-Blurt", "raise your hand and hop", "extra guess", "take an extra guess"),
    TribeCard("Picky-Picky", "sniff and turn away", "extra pass", "take an extra pass"),
    TribeCard("Sharp-Nose", "follow a scent", "halve", "rule out half of each of your line-ups"),
)
EFFECTS = tuple(tribe.effect for tribe in TRIBES)
# A tribe's card and its Powa have the same number.
EMBEZZLE, SHORTEN, LENGTHEN, SHAKE, DROP, BAN, ERASE, COVER, MIRROR, FREEZE, EXTRA_GUESS, EXTRA_PASS, HALVE = range(13)
TRIBE_COUNT = len(TRIBES)

POWA_MODES = ("off", "last", "any")
POWA_OFF, POWA_LAST, POWA_ANY = range(3)
