"""Stone Age's board in words: the spots, the cards and buildings on offer, and each tribe's sheet."""

from collections import Counter
from collections.abc import Iterator, Sequence

from paleogym.authoring import Chip, Panel, Tile, View, counted, listing, sentence
from paleogym.stone_age.display import wording
from paleogym.stone_age.display.drawing_valley import PAIR
from paleogym.stone_age.display.values import card_of, divisor_of
from paleogym.stone_age.display.wording import GATHERED, TRADE_WORDS, VALUES, at_home, mover_of, people, ready_tools
from paleogym.stone_age.rules.components import GOODS, SPACES, SYMBOLS

_VILLAGE = {
    "field": ("agriculture", "+1 field", "One person. Each field gives 1 food every round, for the rest of the game."),
    "hut": ("person", "+1 person", "Takes two people. A new person works from the next round, and eats from this one."),
    "toolmaker": (
        "tool",
        "+1 tool level",
        "One person. You get a tool of 1, or once you have three, one of them grows by 1. Each tool adds its number to "
        "one roll a round.",
    ),
}
_CARD_ICONS = {"item_dice": "die", "extra_card": "card", "one_use_tool": "tool", "two_resources": "any"}
_CARD_NOTES = {
    "item_dice": "You roll a die for each tribe. Each then takes one, you first: a resource, a tool level or a field.",
    "extra_card": "The extra card is secret, and counts only at the end.",
    "one_use_tool": "The tool adds to one roll, and is then gone.",
    "two_resources": "You choose the resources later, when you are about to pay for something.",
}


def _workers(view: View, spot: str, names: Sequence[str]) -> list[Chip]:
    placed = [(seat, player["placed"].get(spot)) for seat, player in enumerate(view["players"])]
    return [Chip(f"pawn {seat}", str(count), f"{names[seat]}: {people(count)}") for seat, count in placed if count]


def spot_tile(view: View, spot: str, workers: Sequence[Chip] = (), players: int = 4) -> Tile:
    """One of the five places to gather or the three in the village."""
    title = sentence(wording.place(spot).removeprefix("the "))
    if spot in _VILLAGE:
        picture, gain, about = _VILLAGE[spot]
        about += " Only two of the three village spots can be taken in a round." * (players < 4)
        return Tile(spot, title, [[Chip(picture, gain)], workers], about)
    good = GATHERED[spot]
    about = f"Roll a die for each person here, and get 1 {good} for every {divisor_of(view, good)} in the total. "
    about += "There is room for everyone." if spot == "hunt" else f"There is room for {SPACES} people in all"
    about += "" if spot == "hunt" else f", from {counted(players - 1, 'tribe')}." if players < 4 else "."
    rate = Chip(good, f"roll ÷ {divisor_of(view, good)}", f"1 {good} for every {divisor_of(view, good)} rolled")
    return Tile(spot, title, [[rate], workers], about)


def card_tile(view: View, number: int, price: int, workers: Sequence[Chip] = ()) -> Tile:
    card = card_of(view, number)
    picture = _CARD_ICONS.get(card.gain, card.gain.removeprefix("roll for "))
    if card.scores in SYMBOLS:
        emblem, ending = card.scores, "A set of different symbols scores its size squared: 3 give 9, all 8 give 64."
    else:
        name, emblem, thing = TRADE_WORDS[card.scores]
        ending = f"Each {name} scores 1 for each {thing} that you have by then."
    about = (
        f"Send one person, and when they return pay any {counted(price, 'resource')} (not food), or decline. It gives "
        f"{wording.card_words(view, number)}. {_CARD_NOTES.get(card.gain, '')} {ending}"
    )
    rows: list[str | Sequence[Chip]] = [
        [Chip(picture, wording.card_gain(view, number))],
        [Chip(emblem, f"End: {wording.card_scoring(view, number)}")],
        workers,
    ]
    return Tile(f"card {price}", f"Card {price}", rows, about, badge=f"costs {price}")


def _building_tile(view: View, number: int, workers: Sequence[Chip]) -> Tile:
    spot, stack = f"building {number}", view["stacks"][number - 1]
    if stack["top"] is None and stack["height"]:
        return Tile(spot, sentence(spot), ["Face down", f"{stack['height']} in the stack"])
    if stack["top"] is None:
        return Tile(spot, sentence(spot), ["None left"], "An empty stack ends the game after this round.")
    building = wording.building_at(view, spot)
    if cost := wording.fixed_cost(building):
        price = [Chip(good, str(count), f"{count} {good}") for good, count in Counter(cost).items()]
        points = f"{wording.points_for(cost)} points"
    else:
        price, points = [Chip("any", wording.free_cost(building))], "their worth"
    about = (
        f"Send one person, and when they return pay {listing(chip.meaning or chip.text for chip in price)}, or "
        f"decline. It scores at once the worth of what you pay: {VALUES}. An empty stack ends the game."
    )
    rows: list[str | Sequence[Chip]] = [
        price,
        [Chip("points", f"scores {points}")],
        f"{stack['height']} in the stack",
        workers,
    ]
    return Tile(spot, sentence(spot), rows, about)


def stock(player: View) -> list[Chip]:
    return [Chip(good, str(player[good]), f"{player[good]} {good}", not player[good]) for good in GOODS]


def _sheet(view: View, seat: int, name: str) -> Tile:
    player, ready = view["players"][seat], ready_tools(view["players"][seat])
    tribe = [
        Chip("person", str(player["people"]), f"{people(player['people'])} ({at_home(player)} at home)"),
        Chip("agriculture", str(player["agriculture"]), counted(player["agriculture"], "field")),
        Chip("building", str(player["buildings"]), counted(player["buildings"], "building")),
        Chip("card", str(len(player["cards"])), counted(len(player["cards"]), "card")),
    ]
    tools = [Chip("tool", str(tile), f"a tool of {tile}") for tile in ready]
    tools += [Chip("tool", str(tile), f"a tool of {tile} (used this round)", True) for tile in player["used_tools"]]
    tools += [Chip("tool", f"{tile} once", f"a one-use tool of {tile}") for tile in player["one_use_tools"]]
    tools += [Chip("any", "2", "a card for any two resources")] * player["two_resources"]
    cards = [Chip(symbol, "", f"{symbol} symbol") for symbol in wording.symbols(view, player)]
    for trade, (figure, _, _) in TRADE_WORDS.items():
        cards += [Chip("", counted(count, figure))] if (count := wording.figures(view, player, trade)) else []
    if None in player["cards"]:
        cards.append(Chip("card", counted(player["cards"].count(None), "secret card")))
    over, hidden = view["phase"] in ("ended", "cut short"), None in player["cards"]
    if view.get("result"):
        points = view["result"]["scores"][seat]
        outlook = f"{player['score']} in play, {points - player['score']} in the final scoring"
    else:
        points = player["score"]
        outlook = f"{counted(player['projected'], 'point')}{' or more' * hidden} with final scoring now"
    about = "Points so far come from buildings and a few cards, less hunger. Cards and resources score at the end."
    return Tile(
        f"seat {seat}",
        name,
        [stock(player), tribe, tools, cards, outlook, "first in this round" if seat == view["first"] else ""],
        about,
        side=seat,
        badge=counted(points, "point"),
        current=seat == mover_of(view) and not over,
    )


def _now(view: View) -> str:
    """The roll, the payment or the gifts in hand."""
    pending = view["pending"]
    if view["phase"] == "roll":
        dice = counted(pending["dice_left"], "die", "dice")
        return f"Rolling for {pending['good']}: {pending['total']} so far, and {dice} to go."
    if (choice := wording.choice_words(view)) is None:
        return ""
    words = f"{choice[0]} ({choice[1]})."
    if pending["paid"]:
        words += f" Paid so far: {wording.tally(pending['paid'])}."
    if pending["items"]:
        words += f" The dice show {listing(wording.GIFTS.get(item, item) for item in pending['items'])}."
    return words


def panels(view: View, seat: int, names: Sequence[str]) -> Iterator[Panel]:
    players = len(names)

    def marked(tiles: list[Tile]) -> list[Tile]:
        return [tile._replace(current=tile.key == view["pending"]["spot"]) for tile in tiles]

    if view["players"][seat]["two_resources"] and view["phase"] in ("pay", "feed") and view["turn"] == seat:
        about = "Take any two resources, once in the game. You can do so before you begin a payment."
        yield Panel("In hand", [Tile(PAIR, "Any two resources", [[Chip("any"), Chip("any")]], about)])
    if now := _now(view):
        yield Panel("Now", note=now)
    for title, spots in (("Gather", GATHERED), ("Village", _VILLAGE)):
        yield Panel(title, marked([spot_tile(view, spot, _workers(view, spot, names), players) for spot in spots]))
    cards = [
        card_tile(view, card, price, _workers(view, f"card {price}", names))
        if card
        else Tile(f"card {price}", f"Card {price}", ["Sold"], "A new card comes out at the start of the next round.")
        for price, card in enumerate(view["row"], 1)
    ]
    yield Panel(f"Cards ({view['deck_size']} in the deck)", marked(cards))
    stacks = range(1, players + 1)
    buildings = [_building_tile(view, number, _workers(view, f"building {number}", names)) for number in stacks]
    yield Panel("Buildings", marked(buildings))
    yield Panel("Tribes", [_sheet(view, *each) for each in enumerate(names)])
