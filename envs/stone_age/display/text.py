"""A seat's view in words."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from paleogym.authoring import View
from paleogym.stone_age.display.values import card_of, divisor_of, starvation_of, worth_of
from paleogym.stone_age.rules.components import GOODS, SYMBOLS, TRADES

_GAINS = {
    "item_dice": "item dice",
    "tool": "a tool step",
    "agriculture": "an agriculture step",
    "extra_card": "an extra card",
    "one_use_tool": "a one-use tool of {amount}",
    "two_resources": "two resources of choice",
}


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def tally(goods: Iterable[str]) -> str:
    return ", ".join(f"{count} {good}" for good, count in Counter(goods).items())


def at_home(player: dict[str, Any]) -> int:
    return player["people"] - sum(player["placed"].values())


def ready_tools(player: dict[str, Any]) -> list[int]:
    ready = [tile for tile in player["tools"] if tile]
    for tile in player["used_tools"]:
        ready.remove(tile)
    return ready


def mover_of(view: dict[str, Any]) -> int:
    """The seat that decides: the one whose turn it is, except while item dice go round."""
    to_pick = len(view["pending"]["items"]) * (view["phase"] == "pick item")
    return (view["turn"] - to_pick) % len(view["players"])


def _figures(count: int, trade: str) -> str:
    return _count(count, trade.removesuffix("s").replace("_", " "))


def card_text(view: View, number: int) -> str:
    card = card_of(view, number)
    gain = card.gain.replace("roll for", "two dice for") if card.gain.startswith("roll") else None
    gain = gain or _GAINS.get(card.gain, "{amount} " + card.gain).format(amount=card.amount)
    return f"{gain}; {card.scores if card.scores in SYMBOLS else _figures(card.figures, card.scores)}"


def _building_text(name: str | None) -> str:
    if name is None:
        return "nothing showing"
    if name[0].isdigit():
        cost = f"any {name} resources" if "to" in name else name.replace(" of ", " resources of exactly ")
        return f"{cost} for their worth"
    good_of = {good[0].upper(): good for good in GOODS}
    goods = [good_of[letter] for letter in name]
    return f"{tally(goods)} for {sum(map(worth_of, goods))} points"


def _cards_text(view: View, player: dict[str, Any]) -> str:
    known = [card_of(view, card) for card in player["cards"] if card is not None]
    parts = sorted(card.scores for card in known if card.scores in SYMBOLS)
    for trade in TRADES:
        if figures := sum(card.figures for card in known if card.scores == trade):
            parts.append(_figures(figures, trade))
    if hidden := player["cards"].count(None):
        parts.append(f"{hidden} hidden")
    return _count(len(player["cards"]), "card") + (f" ({', '.join(parts)})" if parts else "")


def _player_lines(view: View, player: dict[str, Any], title: str) -> list[str]:
    known = "at least " * (None in player["cards"])
    tools = "tools " + (" ".join(str(tile) for tile in player["tools"] if tile) or "none")
    if player["used_tools"]:
        tools += f" (used: {' '.join(map(str, player['used_tools']))})"
    assets = [f"{player['people']} people", f"agriculture {player['agriculture']}", tools]
    assets += [f"one-use tool {value}" for value in player["one_use_tools"]]
    assets += ["two resources of choice"] * player["two_resources"]
    lines = [
        f"{title}: {_count(player['score'], 'point')}, {known}{player['projected']} with final scoring",
        "  " + ", ".join(f"{player[good]} {good}" for good in GOODS),
        "  " + ", ".join(assets),
        f"  {_count(player['buildings'], 'building')}, {_cards_text(view, player)}",
    ]
    if player["placed"]:
        lines.append("  placed: " + ", ".join(f"{count} on {spot}" for spot, count in player["placed"].items()))
    return lines


def _payment(view: dict[str, Any]) -> str:
    pending = view["pending"]
    kind, number = pending["spot"].split()
    if kind == "card":
        wares, limit = card_text(view, view["row"][int(number) - 1]), ""
    else:
        top = view["stacks"][int(number) - 1]["top"]
        wares, limit = _building_text(top), "up to " * (top == "1 to 7")
    if not pending["paid"]:
        price = f" for {_count(pending['owed'], 'resource')}" * (kind == "card")
        return f"may buy {pending['spot']} ({wares}){price}"
    paid = tally(pending["paid"])
    return f"is buying {pending['spot']} ({wares}): {paid} paid, {limit}{pending['owed']} more to pay"


def _situation(view: dict[str, Any]) -> str:
    pending, turn = view["pending"], f"Seat {view['turn']}"
    match view["phase"]:
        case "place":
            return f"{turn} places people ({at_home(view['players'][view['turn']])} left)."
        case "resolve":
            return f"{turn} chooses a spot to resolve."
        case "roll":
            dice = "1 die" if pending["dice_left"] == 1 else f"{pending['dice_left']} dice"
            return f"{turn} rolls for {pending['good']}: {pending['total']} so far, {dice} to go."
        case "use tools":
            total, good = pending["total"], pending["good"]
            gain = f"{total // divisor_of(view, good)} {good} at {divisor_of(view, good)} each"
            return f"{turn} has a total of {total}, which makes {gain}, and may add tools."
        case "pay":
            return f"{turn} {_payment(view)}."
        case "feed" if pending["paid"]:
            return f"{turn} has paid {tally(pending['paid'])} in place of food, and owes {pending['owed']} more."
        case "feed":
            choice = f"pays {_count(pending['owed'], 'resource')} or loses {starvation_of(view)} points"
            return f"{turn} is {pending['owed']} food short, and {choice}."
        case "roll items":
            return f"{turn} rolls the item dice: {', '.join(pending['items']) or 'nothing'} so far."
        case "pick item":
            return f"Seat {mover_of(view)} picks one of the item dice: {', '.join(pending['items'])}."
        case "deal card":
            return "A card is dealt to the row."
        case "draw extra card":
            return f"{turn} draws an extra card."
        case "reveal building":
            return "The next building is turned up."
        case "cut short":
            return "That was the last round allowed."
    return "The game is over."


def describe(view: dict[str, Any], seat: int) -> str:
    lines = [f"Stone Age, round {view['round']}, which seat {view['first']} starts.", ""]
    lines.append(f"Cards, numbered by price ({view['deck_size']} in the deck):")
    for price, card in enumerate(view["row"], 1):
        lines.append(f"  card {price}: {card_text(view, card) if card else 'gone'}")
    lines.append("Buildings:")
    for number, stack in enumerate(view["stacks"], 1):
        lines.append(f"  building {number}: {_building_text(stack['top'])} ({stack['height']} left)")
    lines.append("")
    for other, player in enumerate(view["players"]):
        lines += _player_lines(view, player, f"Seat {other}" + " (you)" * (other == seat))
    return "\n".join([*lines, "", _situation(view)])
