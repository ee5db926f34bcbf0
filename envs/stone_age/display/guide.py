"""The rules of Stone Age for a newcomer."""

from typing import Any

from paleogym.authoring import Chip, Panel, Tile, View, counted, listing
from paleogym.pictures.parts import vignette
from paleogym.stone_age.display.drawing_market import card_face
from paleogym.stone_age.display.panels import card_tile, spot_tile
from paleogym.stone_age.display.scenery import SIGHT, SIGHTS
from paleogym.stone_age.display.values import divisor_of, starvation_of, worth_of
from paleogym.stone_age.display.wording import GATHERED, TRADE_WORDS
from paleogym.stone_age.rules.components import (
    GOODS,
    MAX_AGRICULTURE,
    MAX_PEOPLE,
    MAX_TOOLS,
    RESOURCES,
    SPACES,
    SYMBOLS,
    card_with,
)


def guide(components: dict[str, Any], players: int) -> list[Panel]:
    view: View = {"components": components}
    wood = divisor_of(view, "wood")
    values = [Tile(good, good.title(), [[Chip(good, f"{worth_of(good)} points")]]) for good in RESOURCES]
    trades = [
        Tile(trade, name.capitalize(), [[Chip(picture, f"1 point for each {thing}")]])
        for trade, (name, picture, thing) in TRADE_WORDS.items()
    ]
    symbols = Tile("symbols", "The eight symbols", [[Chip(symbol, "", symbol) for symbol in SYMBOLS]])
    tribes = f", from {counted(players - 1, 'tribe')}" if players < 4 else ""
    return [
        Panel(
            "The aim",
            note="Have the most points at the end. Your people gather wood, brick, stone and gold, and you spend those "
            f"on buildings, which score at once, and on cards, which score at the end. {_start(components, players)}"
            "\n\nEach round has three parts: place your people, call them home, and feed them.",
        ),
        Panel(
            "1. Place your people",
            [_spot(view, spot, players) for spot in GATHERED],
            "In turn, each tribe sends one group to one spot, until everyone is placed. You cannot add to a group "
            "later in the round. At these five spots each person brings one die: three people in the forest who roll "
            f"10 bring {10 // wood} wood, since a wood takes {wood}. The hunt has room for everyone, and each of the "
            f"others for {SPACES} people{tribes}. Every other spot takes one group.",
        ),
        Panel(
            "The village",
            [_spot(view, spot, players) for spot in ("field", "hut", "toolmaker")],
            "These make your tribe stronger for good, and go to whoever comes first. A field gives 1 food every round. "
            "The hut takes two people and gives you another. A tool adds its number to one roll each round. "
            f"You can have {MAX_PEOPLE} people, {MAX_AGRICULTURE} fields, and three tools of {MAX_TOOLS // 3}."
            + f" With {players} players, only two of the three may be taken in a round."
            * (players < 4),
        ),
        Panel(
            "2. Call them home",
            note="Take your spots in any order. Gather first, so that you can spend it on the card or building that "
            "you have reserved. If you cannot pay or would rather not, the person comes home with nothing.",
        ),
        Panel("Buildings", values, "A building scores at once the worth of the resources that you pay for it."),
        Panel(
            "Cards",
            [_card(view, card_with("food", 7), 1), _card(view, card_with("gold"), 2)],
            "A card costs 1 to 4 resources of any kind, but not food. It gives something at once, and a symbol or some "
            "figures that score at the end. Unsold cards get cheaper each round. With a rolled gift, a die is "
            "rolled for each tribe, and each takes one, the buyer first.",
            tile_width=130,
        ),
        Panel(
            "3. Feed them",
            note="You get 1 food for each field, and then each person eats 1. If you are short, pay one resource for "
            f"each missing food, or lose {starvation_of(view)} points.",
        ),
        Panel(
            "The end",
            [symbols, *trades],
            "The game ends when a stack of buildings is empty or the cards run out. Then a set of different symbols "
            "scores its size squared (5 give 25), and doubles make a second set: that is your culture. Each figure "
            "scores as shown here: those are your trades. Each resource left is 1 point. "
            "A tie goes to the most fields, tool levels and people together.",
        ),
    ]


def _spot(view: View, spot: str, players: int) -> Tile:
    return spot_tile(view, spot, players=players)._replace(picture=vignette(*SIGHT, SIGHTS[spot]))


def _card(view: View, number: int, price: int) -> Tile:
    picture = vignette(96, 96, card_face(view, number, 96, 96))
    return card_tile(view, number, price)._replace(title="For example", picture=picture)


def _start(components: dict[str, Any], players: int) -> str:
    stocks = [_stock(components["start"][str(seat)]) for seat in range(players)]
    if len(set(stocks)) == 1:
        return f"You start with {stocks[0]}."
    return f"In the order of play, the tribes start with {'; '.join(stocks)}."


def _stock(start: dict[str, int]) -> str:
    people = "1 person" if start["people"] == 1 else f"{start['people']} people"
    return listing([people, *(f"{start[good]} {good}" for good in GOODS if start[good])])
