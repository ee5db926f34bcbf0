"""What Stone Age's things are called at the table, and what each does."""

from collections import Counter
from collections.abc import Iterable

from paleogym.authoring import View, counted, listing
from paleogym.stone_age.display.values import card_of, divisor_of, starvation_of, worth_of
from paleogym.stone_age.rules.components import RESOURCES, SYMBOLS, TRADES, Building, building_named

GATHERED = {"hunt": "food", "forest": "wood", "clay": "brick", "quarry": "stone", "river": "gold"}
VALUES = listing(f"{good} {worth_of(good)}" for good in RESOURCES)
# For each trade: its name, and the icon and name of what it multiplies.
TRADE_WORDS = dict(
    zip(
        TRADES,
        (
            ("farmer", "agriculture", "field"),
            ("tool maker", "tool", "tool level"),
            ("builder", "building", "building"),
            ("shaman", "person", "person"),
        ),
        strict=True,
    )
)
GIFTS = {"tool": "a tool level", "agriculture": "a field"}  # the faces of a gift die that are no resource
_PLACES = {"clay": "clay pit", "toolmaker": "tool maker"}
_GAINS = {
    "item_dice": "a rolled gift for each tribe",
    "tool": "a tool level",
    "agriculture": "a field",
    "extra_card": "an extra card",
    "one_use_tool": "a one-use tool of {}",
    "two_resources": "any two resources",
}


def place(spot: str) -> str:
    """A spot, to follow "to" or "for"."""
    return spot if spot[-1].isdigit() else f"the {_PLACES.get(spot, spot)}"


def people(count: int) -> str:
    return counted(count, "person", "people")


def tally(goods: Iterable[str]) -> str:
    return ", ".join(f"{count} {good}" for good, count in Counter(goods).items())


def at_home(player: View) -> int:
    return player["people"] - sum(player["placed"].values())


def ready_tools(player: View) -> list[int]:
    ready = [tile for tile in player["tools"] if tile]
    for tile in player["used_tools"]:
        ready.remove(tile)
    return ready


def mover_of(view: View) -> int:
    """The seat that decides: the one whose turn it is, except while gift dice go round."""
    to_pick = len(view["pending"]["items"]) * (view["phase"] == "pick item")
    return (view["turn"] - to_pick) % len(view["players"])


def card_at(view: View, spot: str) -> int:
    return view["row"][int(spot[-1]) - 1]


def building_at(view: View, spot: str) -> Building:
    return building_named(view["stacks"][int(spot[-1]) - 1]["top"])


def fixed_cost(building: Building) -> list[str]:
    """Each resource of a building's cost. It is empty if the builder chooses them."""
    return [good for good, count in zip(RESOURCES, building.cost, strict=True) for _ in range(count)]


def points_for(goods: list[str]) -> int:
    return sum(map(worth_of, goods))


def free_cost(building: Building) -> str:
    kinds = "all alike" if building.kinds == 1 else f"of exactly {building.kinds} kinds"
    return f"{building.count} resources, {kinds}" if building.kinds else f"any {building.name} resources"


def card_gain(view: View, number: int) -> str:
    """What a card gives at once."""
    card = card_of(view, number)
    if card.gain.startswith("roll for"):
        return card.gain.replace("roll", "two dice")
    return _GAINS.get(card.gain, "{} " + card.gain).format(card.amount)


def card_scoring(view: View, number: int) -> str:
    """What a card counts as at the end."""
    card = card_of(view, number)
    return f"{card.scores} symbol" if card.scores in SYMBOLS else counted(card.figures, TRADE_WORDS[card.scores][0])


def card_words(view: View, number: int) -> str:
    return f"{card_gain(view, number)} now; {card_scoring(view, number)} at the end"


def cards_run_out(view: View) -> bool:
    """Whether the deck cannot refill the row, which ends the game after this round."""
    return view["row"].count(None) > view["deck_size"]


def is_last_round(view: View) -> bool:
    return cards_run_out(view) or any(not stack["height"] for stack in view["stacks"])


def price_of(view: View, spot: str) -> str:
    """What the card or building on a spot costs."""
    if spot.startswith("card"):
        return f"any {counted(int(spot[-1]), 'resource')}"
    building = building_at(view, spot)
    return listing(f"{count} {good}" for good, count in Counter(fixed_cost(building)).items()) or free_cost(building)


def choice_words(view: View) -> tuple[str, str] | None:
    """The choice in hand as a headline and a detail, unless it is a choice of a spot."""
    pending = view["pending"]
    match view["phase"]:
        case "use tools":
            each = divisor_of(view, pending["good"])
            gain, spare = divmod(pending["total"], each)
            return f"{pending['total']} makes {gain} {pending['good']}", f"{each - spare} more make {gain + 1}"
        case "pay":
            spot = pending["spot"]
            building = building_at(view, spot) if spot.startswith("building") else None
            if building and not building.count:
                return f"Pay for {spot}", "or decline"
            limit = "up to " if building and not building.kinds else ""
            return f"Pay {limit}{pending['owed']}{' more' if pending['paid'] else ''}", f"for {spot}"
        case "feed":
            otherwise = "" if pending["paid"] else f", or lose {starvation_of(view)} points"
            return f"{pending['owed']} food short", f"pay resources{otherwise}"
        case "roll items" | "pick item":
            return "Gifts", "each tribe takes one"
    return None


def multiplied(player: View) -> dict[str, int]:
    """For each trade, the number that each of its figures scores."""
    counts = (player["agriculture"], sum(player["tools"]), player["buildings"], player["people"])
    return dict(zip(TRADES, counts, strict=True))


def figures(view: View, player: View, trade: str) -> int:
    return sum(card_of(view, card).figures for card in player["cards"] if card and card_of(view, card).scores == trade)


def symbols(view: View, player: View) -> list[str]:
    return sorted(
        card_of(view, card).scores for card in player["cards"] if card and card_of(view, card).scores in SYMBOLS
    )
