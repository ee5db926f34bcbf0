"""A position of Stone Age as a form."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from paleogym.authoring import FormField, FormSection, View, counted, listing, sentence, whose
from paleogym.stone_age.display import wording
from paleogym.stone_age.rules.actions import PLACEMENTS
from paleogym.stone_age.rules.components import (
    CARD_COUNT,
    FIRST_BUILDING,
    GOODS,
    MAX_AGRICULTURE,
    MAX_PEOPLE,
    MAX_TOOLS,
    ONE_USE_VALUES,
    ROW_LENGTH,
    SPOTS,
    STACK_HEIGHT,
    building_named,
    card_with,
)
from paleogym.util.checks import possible

PHASES = {"Placing people": "place", "Calling people home": "resolve"}
_VALLEY = [spot for spot in SPOTS if not spot.startswith(("card", "building"))]
_TOOLS = [f"A tool of {value}" for value in (1, 2, 3, 4)]
_UNSPENT = {f"The one-use tool of {value}": ("one_use_tool", value) for value in ONE_USE_VALUES}
_PAIR = "Any two resources"
_UNSPENT[_PAIR] = ("two_resources", 1)


def card_name(view: View, number: int) -> str:
    """Twin cards share it."""
    return f"{sentence(wording.card_gain(view, number))}; {wording.card_scoring(view, number)}"


def building_name(tile: str) -> str:
    building = building_named(tile)
    cost = wording.fixed_cost(building)
    if not cost:
        return sentence(wording.free_cost(building))
    return f"{sentence(listing(cost))}: {wording.points_for(cost)} points"


def _group_name(spot: str, people: int) -> str:
    return f"{sentence(wording.place(spot).removeprefix('the '))}: {wording.people(people)}"


class Form:
    """The fields for what a seat sees, and the position that their values describe."""

    def __init__(self, view: View, seat: int, names: Sequence[str], rules: Any) -> None:
        self.view = view
        self.seat = seat
        self.names = names
        self.rules = rules
        self.cards = [card_name(view, number) for number in range(1, CARD_COUNT + 1)]
        self.tiles = {building_name(tile): tile for tile in rules.box.building_names}
        groups = [(SPOTS[spot], people) for spot, people in PLACEMENTS if spot < FIRST_BUILDING + len(names)]
        self.groups = {_group_name(*group): group for group in groups}
        self.deck = list(range(1, CARD_COUNT + 1))  # less the cards that `read` has found a place for

    def sections(self) -> Iterator[FormSection]:
        yield FormSection("The round", list(self._round()))
        row = [
            FormField(
                f"row {price}", f"Costs {price}", card and self.cards[card - 1], "one", self.cards, nothing="None"
            )
            for price, card in enumerate(self.view["row"], 1)
        ]
        yield FormSection("Cards on offer", row, tiles=[f"card {price}" for price in range(1, ROW_LENGTH + 1)])
        stacks = [f"building {number}" for number in range(1, len(self.names) + 1)]
        yield FormSection("Buildings", list(self._buildings()), tiles=stacks)
        for seat, name in enumerate(self.names):
            note = ""
            if seat != self.seat and self.rules.options.open_cards:
                note = "If you cannot see these cards, follow the game with the rules “Bought cards are secret”."
            tiles = [f"seat {seat}", *(_VALLEY if seat == self.seat else ())]
            yield FormSection(sentence(f"{whose(name)} tribe"), list(self._tribe(seat)), note, tiles=tiles)

    def _round(self) -> Iterator[FormField]:
        view = self.view
        phase = list(PHASES)[view["phase"] == "resolve"]
        yield FormField("round", "Round", view["round"], low=1, high=self.rules.options.max_rounds)
        yield FormField("phase", "Phase", phase, "one", list(PHASES))
        yield FormField("first", "Who began the round", self.names[view["first"]], "one", self.names)
        yield FormField("turn", "Who is to move", self.names[view["turn"]], "one", self.names)

    def _buildings(self) -> Iterator[FormField]:
        tiles = [building_name(building.name) for building in self.rules.box.buildings for _ in range(building.copies)]
        for number, stack in enumerate(self.view["stacks"], 1):
            top = stack["top"] and building_name(stack["top"])
            yield FormField(f"top {number}", f"On top of stack {number}", top, "one", tiles, nothing="None")
            yield FormField(f"height {number}", f"Tiles in stack {number}", stack["height"], high=STACK_HEIGHT)
        built = [building_name(tile) for tile in self.view["built"]]
        yield FormField("built", "Built so far, by all tribes", built, "several", tiles)

    def _tribe(self, seat: int) -> Iterator[FormField]:
        player = self.view["players"][seat]
        extra = player["extra_card"]

        def field(key: str, *rest: Any, **more: Any) -> FormField:
            return FormField(f"{key} {seat}", *rest, **more)

        yield field("score", "Points", player["score"], low=self.rules.lowest_score, icon="points")
        yield from (field(good, sentence(good), player[good], icon=good) for good in GOODS)
        fewest = self.rules.box.start[seat][0]
        yield field("people", "People", player["people"], low=fewest, high=MAX_PEOPLE, icon="person")
        yield field("agriculture", "Fields", player["agriculture"], high=MAX_AGRICULTURE, icon="agriculture")
        yield field("tools", "Tools' total", sum(player["tools"]), high=MAX_TOOLS, icon="tool")
        yield field("buildings", "Buildings", player["buildings"], high=STACK_HEIGHT * len(self.names), icon="building")
        placed = [_group_name(*group) for group in player["placed"].items()]
        yield field("placed", "People on the board", placed, "several", list(self.groups))
        used = [_TOOLS[value - 1] for value in player["used_tools"]]
        yield field("used", "Tools used this round", used, "several", sorted(_TOOLS * 3))
        cards = [self.cards[card - 1] for card in player["cards"] if card not in (None, extra)]
        if seat == self.seat or self.rules.options.open_cards:
            yield field("cards", "Cards bought", cards, "several", self.cards)
        else:
            yield field("cards", "Cards that lie face up", cards, "several", self.cards)
            hidden = player["cards"].count(None) - (self._drawer() in player["cards"])
            yield field("hidden", "Face-down cards bought", max(hidden, 0), high=CARD_COUNT)
        unspent = [name for name, (_, value) in _UNSPENT.items() if value in player["one_use_tools"]]
        unspent += [_PAIR] if player["two_resources"] else []
        yield field("unspent", "Cards not used yet", unspent, "several", list(_UNSPENT))
        if seat == self.seat and self._drawer():
            needs = (f"cards {seat}", self.cards[self._drawer() - 1])
            drawn = extra and self.cards[extra - 1]
            yield field("extra", "The extra card drawn", drawn, "one", self.cards, nothing="None", needs=needs)

    def _drawer(self) -> int:
        """The card that draws an extra one."""
        return card_with("extra_card", 1, self.rules.box.cards)

    def read(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The keys of a stored position, but for `pending`."""
        row = [values[f"row {price}"] for price in range(1, ROW_LENGTH + 1)]
        phase = PHASES[values["phase"]]
        possible(phase != "place" or all(row), f"while people are placed, all {ROW_LENGTH} cards are on offer")
        row = [name and self._take(name) for name in row]
        players = [self._read_tribe(values, seat) for seat in range(len(self.names))]
        for seat, player in enumerate(players):
            self._add_unseen_cards(player, seat, values.get(f"hidden {seat}", 0))
        for seat, player in enumerate(players):
            if self._drawer() in player["cards"][: len(values[f"cards {seat}"])] and player["extra_card"] is None:
                self._add_extra_card(player, seat)
        return {
            "round": values["round"],
            "phase": phase,
            "first": self.names.index(values["first"]),
            "turn": self.names.index(values["turn"]),
            "players": players,
            "row": row,
            **self._read_buildings(values, sum(player["buildings"] for player in players)),
        }

    def _take(self, name: str) -> int:
        copies = [card for card in self.deck if self.cards[card - 1] == name]
        possible(copies, f"the card “{name}” is in more places than it has copies")
        self.deck.remove(copies[0])
        return copies[0]

    def _read_tribe(self, values: Mapping[str, Any], seat: int) -> dict[str, Any]:
        tribe = f"{whose(self.names[seat])} tribe"
        cards = [self._take(name) for name in values[f"cards {seat}"]]
        extra = None
        if self._drawer() in cards and values.get(f"extra {seat}"):
            extra = self._take(values[f"extra {seat}"])
            cards.append(extra)
        unspent = values[f"unspent {seat}"]
        for name in unspent:
            card = card_with(*_UNSPENT[name], self.rules.box.cards)
            possible(card in cards, f"“{name}” is not used yet, so it must be among the cards of {tribe}")
        groups = [self.groups[name] for name in values[f"placed {seat}"]]
        possible(len(dict(groups)) == len(groups), f"{tribe} has two groups on one spot")
        return {
            **{key: values[f"{key} {seat}"] for key in ("score", *GOODS, "people", "agriculture", "buildings")},
            "tools": [(values[f"tools {seat}"] + slot) // 3 for slot in range(3)],
            "used_tools": [1 + _TOOLS.index(name) for name in values[f"used {seat}"]],
            "one_use_tools": [_UNSPENT[name][1] for name in unspent if name != _PAIR],
            "two_resources": _PAIR in unspent,
            "cards": cards,
            "extra_card": extra,
            "placed": dict(groups),
        }

    def _add_unseen_cards(self, player: dict[str, Any], seat: int, count: int) -> None:
        """Placeholders, which `secrets` finds again."""
        possible(count <= len(self.deck), f"too few cards are left for {whose(self.names[seat])} face-down ones")
        player["cards"] += self.deck[:count]
        del self.deck[:count]

    def _add_extra_card(self, player: dict[str, Any], seat: int) -> None:
        if self.deck:
            possible(seat != self.seat, "you have the card that draws an extra one, so choose the card that you drew")
            player["extra_card"] = self.deck.pop(0)
            player["cards"].append(player["extra_card"])

    def _read_buildings(self, values: Mapping[str, Any], owned: int) -> dict[str, Any]:
        stacks = []
        for number in range(1, len(self.names) + 1):
            top = values[f"top {number}"]
            height = values[f"height {number}"]
            possible(top or not height, f"choose the building on top of stack {number}")
            possible(height or not top, f"stack {number} has no tiles, so none is on top")
            stacks.append({"top": top and self.tiles[top], "height": height})
        built = [self.tiles[name] for name in values["built"]]
        counts = Counter(built + [stack["top"] for stack in stacks])
        for building in self.rules.box.buildings:
            name = building_name(building.name)
            possible(counts[building.name] <= building.copies, f"“{name}” is in more places than it has tiles")
        gone = sum(STACK_HEIGHT - stack["height"] for stack in stacks)
        possible(
            owned == len(built) == gone,
            f"the tribes have {counted(owned, 'building')}, “Built so far” lists {len(built)}, and the stacks of "
            f"{STACK_HEIGHT} lack {gone}. These three must agree",
        )
        return {"stacks": stacks, "built": built}
