"""A seat's view in words."""

from collections import Counter
from typing import Any

from paleogym.stone_age.components import CARDS, GOODS, SPOTS, SYMBOLS, TRADES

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


def _figures(count: int, trade: str) -> str:
    return _count(count, trade.removesuffix("s").replace("_", " "))


def card_text(number: int) -> str:
    card = CARDS[number - 1]
    gain = card.gain.replace("roll for", "two dice for") if card.gain.startswith("roll") else None
    gain = gain or _GAINS.get(card.gain, "{amount} " + card.gain).format(amount=card.amount)
    return f"{gain}; {card.scores if card.scores in SYMBOLS else _figures(card.figures, card.scores)}"


def _building_text(name: str | None) -> str:
    if name is None:
        return "nothing showing"
    if name[0].isdigit():
        return f"any {name} resources" if "to" in name else name.replace(" of ", " resources of ")
    good_of = {good[0].upper(): good for good in GOODS}
    cost = ", ".join(f"{count} {good_of[letter]}" for letter, count in Counter(name).items())
    return f"{cost} for {sum(GOODS.index(good_of[letter]) + 2 for letter in name)} points"


def _cards_text(player: dict[str, Any]) -> str:
    known = [CARDS[card - 1] for card in player["cards"] if card is not None]
    parts = sorted(card.scores for card in known if card.scores in SYMBOLS)
    for trade in TRADES:
        if figures := sum(card.figures for card in known if card.scores == trade):
            parts.append(_figures(figures, trade))
    if hidden := player["cards"].count(None):
        parts.append(f"{hidden} hidden")
    return _count(len(player["cards"]), "card") + (f" ({', '.join(parts)})" if parts else "")


def _player_lines(player: dict[str, Any], title: str) -> list[str]:
    tools = "tools " + (" ".join(str(tile) for tile in player["tools"] if tile) or "none")
    if player["used_tools"]:
        tools += f" (used: {' '.join(map(str, player['used_tools']))})"
    assets = [f"{player['people']} people", f"agriculture {player['agriculture']}", tools]
    assets += [f"one-use tool {value}" for value in player["one_use_tools"]]
    assets += ["two resources of choice"] * player["two_resources"]
    lines = [
        f"{title}: {player['score']} points, {player['projected']} with final scoring",
        "  " + ", ".join(f"{player[good]} {good}" for good in GOODS),
        "  " + ", ".join(assets),
        f"  {_count(player['buildings'], 'building')}, {_cards_text(player)}",
    ]
    if player["placed"]:
        lines.append("  placed: " + ", ".join(f"{count} on {spot}" for spot, count in player["placed"].items()))
    return lines


def _situation(view: dict[str, Any]) -> str:
    pending, turn = view["pending"], f"Seat {view['turn']}"
    paid = f", having paid {', '.join(pending['paid'])}" if pending["paid"] else ""
    match view["phase"]:
        case "place":
            player = view["players"][view["turn"]]
            return f"{turn} places people ({player['people'] - sum(player['placed'].values())} left)."
        case "resolve":
            return f"{turn} chooses a spot to resolve."
        case "roll":
            return f"{turn} rolls for {pending['good']}: {pending['total']} so far, {pending['dice_left']} to roll."
        case "use tools":
            divisor = GOODS.index(pending["good"]) + 2
            return f"{turn} has {pending['total']} for {pending['good']} (one for each {divisor}) and may add tools."
        case "pay":
            owed = f"; {pending['owed']} to pay" if pending["spot"] in SPOTS[8:12] else ""
            return f"{turn} may pay for {pending['spot']}{paid}{owed}."
        case "feed":
            return f"{turn} is {pending['owed']} food short{paid}."
        case "pick item" | "roll items":
            return f"{turn} bought item dice. On the table: {', '.join(pending['items']) or 'none yet'}."
        case "ended" | "cut short":
            return "The game is over."
    return f"Next: {view['phase']}."


def describe(view: dict[str, Any], seat: int) -> str:
    lines = [f"Stone Age, round {view['round']}, which seat {view['first']} starts.", ""]
    lines.append(f"Cards ({view['deck_size']} in the deck):")
    for price, card in enumerate(view["row"], 1):
        lines.append(f"  card {price}: {card_text(card) if card else 'gone'}")
    lines.append("Buildings:")
    for number, stack in enumerate(view["stacks"], 1):
        lines.append(f"  building {number}: {_building_text(stack['top'])} ({stack['height']} left)")
    lines.append("")
    for other, player in enumerate(view["players"]):
        lines += _player_lines(player, f"Seat {other}" + " (you)" * (other == seat))
    return "\n".join([*lines, "", _situation(view)])
