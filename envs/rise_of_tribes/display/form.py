"""A position of Rise of Tribes as a form."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from paleogym.authoring import FormField, FormSection, View, sentence, whose
from paleogym.rise_of_tribes.display.wording import goal_title, goods
from paleogym.rise_of_tribes.rules import components as box
from paleogym.rise_of_tribes.rules.board import hexes_for
from paleogym.rise_of_tribes.rules.components import ACTIONS, EVENTS, FACES, ITEMS, RESOURCES, TERRAINS
from paleogym.util.checks import possible

_QUEUE_PLACES = ("left", "middle", "right")
_PILES = {"in_progress": "Goals in progress", "completed": "Goals completed", "under_deck": "Goals put under the deck"}
Counter = tuple[str, str, int, int]  # its key in a stored event, its label, and its least and most


def _counters(players: int) -> dict[str, list[Counter]]:
    """What lies on each event that stays in a slot."""
    hex = ("hex", "on hex", 0, len(hexes_for(players)) - 1)
    return {
        "discovery": [(good, f"{good} left", 0, box.DISCOVERY_STOCK) for good in RESOURCES],
        "drought": [],
        "invaders": [hex, ("count", "how many", 1, box.MAX_INVADERS)],
        "mild winter": [("left", "GROW actions left", 1, players)],
        **{
            f"plentiful {good}": [("left", f"{good} left", box.PLENTIFUL_BONUS, box.PLENTIFUL_STOCK)]
            for good in RESOURCES
        },
        "shared knowledge": [("left", "uses left", 1, box.KNOWLEDGE_USES)],
        "mammoth": [hex],
        "sabertooth": [hex],
        **{item: [("price", "price", 1, box.ITEM_PRICE)] for item in ITEMS},
    }


def _titles(names: Any) -> list[str]:
    return [goal_title(name) for name in names]


class Form:
    """The fields for a view, and the position that their values describe."""

    def __init__(self, view: View, names: Sequence[str], rules: Any) -> None:
        self.view = view
        self.names = names
        self.rules = rules
        self.hexes = range(len(view["terrain"]))
        self.costs = [goods(cost) for cost in rules.options.components["village_costs"]]
        in_use = [name for name, goal in view["goals"].items() if goal["min_players"] <= len(names)]
        self.goals = {goal_title(name): name for name in in_use}

    def sections(self) -> Iterator[FormSection]:
        view = self.view
        round = FormField("round", "Round", view["round"], low=1, high=self.rules.options.max_rounds)
        current = FormField("current", "Who is to roll", self.names[view["current"]], "one", self.names)
        yield FormSection("The turn", [round, current])
        for action in ACTIONS:
            yield FormSection(f"The dice on {action.upper()}", list(self._queue(action)), small=True, tiles=[action])
        if self.rules.options.events:
            yield FormSection("Events", list(self._events()), tiles=EVENTS)
        for seat, name in enumerate(self.names):
            yield FormSection(sentence(f"{whose(name)} tribe"), list(self._tribe(seat)), tiles=[f"seat {seat}"])
        for hex in self.hexes:
            yield FormSection(f"Hex {hex}", list(self._hex(hex)), small=True, tiles=[f"hex {hex}"])

    def _queue(self, action: str) -> Iterator[FormField]:
        for place, face in zip(_QUEUE_PLACES, self.view["queues"][action], strict=True):
            yield FormField(f"{action} {place}", sentence(place), face, "one", FACES)

    def _events(self) -> Iterator[FormField]:
        events = self.view["events"]
        counters = _counters(len(self.names))
        yield FormField("active", "In the two slots", _titles(events["active"]), "several", _titles(counters))
        for event, own in counters.items():
            title = goal_title(event)
            for key, label, low, high in own:
                value = events["active"].get(event, {}).get(key, low if key == "hex" else high)
                yield FormField(
                    f"{event} {key}", f"{title}: {label}", value, low=low, high=high, needs=("active", title)
                )
        discardable = [event for event in EVENTS if event != "volcano"]
        yield FormField("discards", "Discarded", _titles(events["discards"]), "several", _titles(discardable))
        beside = [f"Hex {hex}" for hex in events["volcano"]]
        yield FormField("volcano", "Hexes beside the volcano", beside, "several", [f"Hex {hex}" for hex in self.hexes])
        yield FormField("settled", "A village has been built in this game", events["settled"], "flag")

    def _tribe(self, seat: int) -> Iterator[FormField]:
        player = self.view["players"][seat]
        most = box.WINNING_SCORE - 1
        yield FormField(f"score {seat}", "Points", player["score"], high=most, icon="points")
        yield FormField(f"village_points {seat}", "Of those, from villages", player["village_points"], high=most)
        yield from (FormField(f"{good} {seat}", sentence(good), player[good], icon=good) for good in RESOURCES)
        cost = player["village_cost"] and goods(player["village_cost"])
        yield FormField(f"cost {seat}", "Cost of a village", cost, "one", self.costs)
        piles = player | {"under_deck": [goal for layer in player["under_deck"] for goal in layer]}
        for pile, label in _PILES.items():
            yield FormField(f"{pile} {seat}", label, _titles(piles[pile]), "several", list(self.goals))
        if self.rules.options.events:
            yield FormField(f"items {seat}", "Bought from events", _titles(player["items"]), "several", _titles(ITEMS))

    def _hex(self, hex: int) -> Iterator[FormField]:
        players = dict(zip(self.names, self.view["players"], strict=True))
        yield FormField(f"terrain {hex}", "Terrain", self.view["terrain"][hex], "one", TERRAINS)
        owner = next((name for name, player in players.items() if hex in player["villages"]), None)
        yield FormField(f"village {hex}", "Village", owner, "one", self.names, nothing="None")
        for seat, (name, player) in enumerate(players.items()):
            members = player["members"][hex]
            yield FormField(f"members {seat} {hex}", name, members, high=box.HEX_LIMIT, icon=f"person {seat}")

    def read(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The keys of a stored position, but for `turn` and `pending`."""
        current = self.names.index(values["current"])
        undealt = dict(enumerate(self.costs))
        players = [self._read_tribe(values, seat, undealt) for seat in range(len(self.names))]
        return {
            "round": values["round"],
            "phase": "roll" if any(players[current]["members"]) else "return",
            "current": current,
            "decider": current,
            "terrain": [values[f"terrain {hex}"] for hex in self.hexes],
            "players": players,
            "queues": {action: [values[f"{action} {place}"] for place in _QUEUE_PLACES] for action in ACTIONS},
            "events": self._read_events(values, any(player["villages"] for player in players)),
        }

    def _read_tribe(self, values: Mapping[str, Any], seat: int, undealt: dict[int, str]) -> dict[str, Any]:
        name = self.names[seat]
        card = next((card for card, cost in undealt.items() if cost == values[f"cost {seat}"]), -1)
        possible(undealt.pop(card, None), f"two tribes have the village cost {values[f'cost {seat}']}")
        members = [values[f"members {seat} {hex}"] for hex in self.hexes]
        villages = [hex for hex in self.hexes if values[f"village {hex}"] == name]
        for hex in villages:
            possible(members[hex], f"{whose(name)} village on hex {hex} has none of its tribe's members")
        piles: dict[str, Any] = {pile: [self.goals[title] for title in values[f"{pile} {seat}"]] for pile in _PILES}
        # The form does not ask in which order goals went under the deck, so what is known of that stays.
        known = self.view["players"][seat]["under_deck"]
        layers = [[goal for goal in layer if goal in piles["under_deck"]] for layer in known]
        layers.append([goal for goal in piles["under_deck"] if not any(goal in layer for layer in known)])
        return {
            **{key: values[f"{key} {seat}"] for key in ("score", "village_points", *RESOURCES)},
            **piles,
            "under_deck": [layer for layer in layers if layer],
            "cost_card": card,
            "members": members,
            "villages": villages,
            "items": [title.lower() for title in values.get(f"items {seat}", ())],
        }

    def _read_events(self, values: Mapping[str, Any], has_villages: bool) -> dict[str, Any]:
        if not self.rules.options.events:
            return {"active": {}, "discards": [], "volcano": [], "settled": has_villages}
        counters = _counters(len(self.names))
        active = [title.lower() for title in values["active"]]
        return {
            "active": {event: {key: values[f"{event} {key}"] for key, *_ in counters[event]} for event in active},
            "discards": [title.lower() for title in values["discards"]],
            "volcano": [int(title.split()[1]) for title in values["volcano"]],
            "settled": values["settled"] or has_villages,
        }
