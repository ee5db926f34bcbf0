"""The values on the components, as the game of a view has them."""

from inspect import unwrap

from paleogym.authoring import View
from paleogym.stone_age.rules.components import GOODS, Card
from paleogym.stone_age.rules.tribe import worth
from paleogym.stone_age.storage.component_file import PRINTED


def card_of(view: View, number: int) -> Card:
    return Card(**view.get("components", PRINTED)["cards"][str(number)])


def divisor_of(view: View, good: str) -> int:
    """The pips that gather one of a good."""
    return view.get("components", PRINTED)["divisors"][good]


def starvation_of(view: View) -> int:
    return view.get("components", PRINTED)["starvation"]


def worth_of(good: str) -> int:
    """The points that a resource scores in a building, which no component file changes."""
    return unwrap(worth)(GOODS.index(good))
