"""Positions as plain data. Reading checks each value alone; `soundness` checks them together."""

from collections.abc import Mapping, Sequence
from typing import Any

from paleogym.rise_of_tribes.rules.board import hexes_for
from paleogym.rise_of_tribes.rules.components import (
    ACTIONS,
    CHIEFTAIN,
    EARLY_EVENTS,
    EFFECTS,
    EVENTS,
    FACES,
    FIRST_ITEM,
    INVADERS,
    ITEM_PRICE,
    ITEMS,
    KNOWLEDGE_USES,
    LATE_EVENTS,
    MAMMOTH,
    MAX_GOALS,
    MAX_INVADERS,
    MEMBERS,
    PLENTIFUL_BONUS,
    PLENTIFUL_STOCK,
    QUEUE_LENGTH,
    RESOURCES,
    SABERTOOTH,
    TERRAINS,
)
from paleogym.rise_of_tribes.rules.layout import (
    BIDDING,
    DISCOVERING,
    LANDING,
    MAX_SCORE,
    MAX_STOCK,
    MOVING,
    PHASES,
    PLACING_INVADERS,
    PLACING_MAMMOTH,
    PLACING_SABERTOOTH,
    Counters,
    Pending,
    Turn,
)
from paleogym.util import checks
from paleogym.util.checks import possible

_KEYS = ("round", "phase", "current", "decider", "terrain", "players", "queues", "turn", "events", "pending")
_PLAYER_KEYS = (
    *("score", "village_points", *RESOURCES, "cost_card", "members", "villages", "items"),
    *("in_progress", "completed", "under_deck"),
)
_EVENT_KEYS = ("active", "discards", "volcano", "settled")
_PENDING_KEYS = ("left", "hex", "moved", "gathered", "recycled", "contested", "bid", "bidders", "leader")
# The event whose card the players hold, in neither a slot nor a pile, during each phase.
_IN_HAND = {PLACING_INVADERS: INVADERS, PLACING_MAMMOTH: MAMMOTH, PLACING_SABERTOOTH: SABERTOOTH, BIDDING: CHIEFTAIN}


def listed(mask: Any, names: Sequence[Any] = range(len(EVENTS))) -> list[Any]:
    """The members of a bit mask."""
    return [name for place, name in enumerate(names) if int(mask) >> place & 1]


def _only(mask: Any) -> int | None:
    return int(mask).bit_length() - 1 if mask else None


def to_dict(position: Any, players: int, deck: Sequence[str]) -> dict[str, Any]:
    hexes = len(hexes_for(players))
    terrains = {hex: name for name, mask in zip(TERRAINS, position.terrain, strict=True) for hex in listed(mask)}
    turn, pending = position.turn, position.pending
    return {
        "round": int(position.round),
        "phase": PHASES[position.phase],
        "current": int(position.current),
        "decider": int(position.decider),
        "terrain": [terrains.get(hex) for hex in range(hexes)],
        "players": [_player_to_dict(position, seat, hexes, deck) for seat in range(players)],
        "queues": {
            action: [FACES[face] for face in queue] for action, queue in zip(ACTIONS, position.queues, strict=True)
        },
        "turn": {
            "dice": [face for face, count in zip(FACES, turn.dice, strict=True) for _ in range(count)],
            "taken": [action for action, taken in zip(ACTIONS, turn.taken, strict=True) if taken],
            **{key: int(turn[key]) for key in ("gathered", "survived", "destroyed")},
            **{key: bool(turn[key]) for key in ("offered", "learned")},
        },
        "events": {
            "active": {name: _event_to_dict(position, name) for name in listed(position.active_events, EVENTS)},
            "discards": listed(position.event_discards, EVENTS),
            "volcano": listed(position.volcano),
            "settled": bool(position.settled),
        },
        "pending": {
            "left": int(pending.left),
            "hex": _only(pending.marked),
            "moved": [hex for hex in range(hexes) for _ in range(pending.moved[hex])],
            "gathered": listed(pending.gathered),
            "recycled": listed(pending.recycled, deck),
            "contested": bool(pending.contested),
            "bid": int(pending.bid),
            "bidders": listed(pending.bidders),
            "leader": _only(pending.leader),
        },
    }


def _player_to_dict(position: Any, seat: int, hexes: int, deck: Sequence[str]) -> dict[str, Any]:
    tribe, holdings = position.tribes[seat], position.holdings[seat]
    layers = dict(zip(deck, tribe.deck.tolist(), strict=False))
    return {
        "score": int(tribe.score),
        "village_points": int(holdings.village_points),
        **dict(zip(RESOURCES, tribe.goods.tolist(), strict=True)),
        "cost_card": int(holdings.cost_card) - 1 if holdings.cost_card else None,
        "members": tribe.members[:hexes].tolist(),
        "villages": listed(holdings.villages),
        "items": [item for item, owned in zip(ITEMS, tribe.items, strict=True) if owned],
        "in_progress": listed(holdings.in_progress, deck),
        "completed": listed(holdings.completed, deck),
        "under_deck": [[goal for goal in deck if layers[goal] == layer] for layer in range(2, tribe.deck.max() + 1)],
    }


def _event_to_dict(position: Any, name: str) -> dict[str, Any]:
    counters = position.counters
    if name == "discovery":
        return dict(zip(RESOURCES, counters.discovery.tolist(), strict=True))
    if name == "invaders":
        return {"hex": _only(position.invaded), "count": int(counters.invaders)}
    if name in ("mammoth", "sabertooth"):
        return {"hex": _only(position[name])}
    if name in ITEMS:
        return {"price": int(counters.prices[ITEMS.index(name)])}
    if name.startswith("plentiful"):
        return {"left": int(counters.plentiful[RESOURCES.index(name.split()[1])])}
    return {} if name == "drought" else {"left": int(counters[name.replace(" ", "_")])}


class Reader:
    """Fills a zeroed position, with the fields that follow from others."""

    def __init__(self, position: Any, tables: Any, deck: Sequence[str]) -> None:
        self.position, self.tables, self.deck = position, tables, deck
        self.players = int(tables.players)
        self.hexes = len(hexes_for(self.players))

    def read(self, data: Mapping[str, Any]) -> None:
        position, players = self.position, self.players
        checks.table(data, "the position", _KEYS)
        position.round = checks.integer(data["round"], "round", 1, int(self.tables.max_rounds))
        position.phase = PHASES.index(checks.choice(data["phase"], "phase", PHASES))
        position.current = checks.integer(data["current"], "current", 0, players - 1)
        position.decider = checks.integer(data["decider"], "decider", 0, players - 1)
        for hex, name in enumerate(checks.items(data["terrain"], "terrain", self.hexes, self.hexes)):
            if name is not None:
                position.terrain[TERRAINS.index(checks.choice(name, "terrain", TERRAINS))] |= 1 << hex
        checks.table(data["queues"], "queues", ACTIONS)
        for queue, action in zip(position.queues, ACTIONS, strict=True):
            queue[:] = _indices(data["queues"][action], f"queues.{action}", FACES, QUEUE_LENGTH, QUEUE_LENGTH)
        self._turn(data["turn"])
        self._pending(data["pending"])
        for seat, player in enumerate(checks.items(data["players"], "players", players, players)):
            self._player(player, seat)
        self._events(data["events"])
        if position.phase in (MOVING, LANDING, DISCOVERING):
            unmoved = position.tribes[position.current].members > position.pending.moved
            position.pending.movable = sum(1 << hex for hex in range(self.hexes) if unmoved[hex])

    def _hex(self, value: Any, name: str) -> int:
        return checks.integer(value, name, 0, self.hexes - 1)

    def _hex_set(self, value: Any, name: str) -> int:
        return _mask(checks.integers(value, name, 0, self.hexes, 0, self.hexes - 1), name)

    def _goal_set(self, value: Any, name: str) -> int:
        goals = _named_set(value, name, self.deck)
        possible(not goals & ~self.tables.deck, f"{name} has a goal that {self.players} players do not use")
        return goals

    def _turn(self, data: Any) -> None:
        turn = self.position.turn
        checks.table(data, "turn", Turn.fields)
        for face in _indices(data["dice"], "turn.dice", FACES, 0, 2):
            turn.dice[face] += 1
        turn.taken[listed(_named_set(data["taken"], "turn.taken", ACTIONS))] = 1
        for key in ("gathered", "survived", "destroyed"):
            turn[key] = checks.integer(data[key], f"turn.{key}", 0, Turn.fields[key].high)
        for key in ("offered", "learned"):
            turn[key] = checks.boolean(data[key], f"turn.{key}")

    def _pending(self, data: Any) -> None:
        pending, last_seat = self.position.pending, self.players - 1
        checks.table(data, "pending", _PENDING_KEYS)
        for key in ("left", "bid"):
            pending[key] = checks.integer(data[key], f"pending.{key}", 0, Pending.fields[key].high)
        if data["hex"] is not None:
            pending.marked = 1 << self._hex(data["hex"], "pending.hex")
        for hex in checks.integers(data["moved"], "pending.moved", 0, MEMBERS, 0, self.hexes - 1):
            pending.moved[hex] += 1
        pending.gathered = self._hex_set(data["gathered"], "pending.gathered")
        pending.recycled = self._goal_set(data["recycled"], "pending.recycled")
        pending.contested = checks.boolean(data["contested"], "pending.contested")
        bidders = checks.integers(data["bidders"], "pending.bidders", 0, self.players, 0, last_seat)
        pending.bidders = _mask(bidders, "pending.bidders")
        if data["leader"] is not None:
            pending.leader = 1 << checks.integer(data["leader"], "pending.leader", 0, last_seat)

    def _player(self, data: Any, seat: int) -> None:
        name, tribe, holdings = f"players[{seat}]", self.position.tribes[seat], self.position.holdings[seat]
        checks.table(data, name, _PLAYER_KEYS)
        tribe.score = score = checks.integer(data["score"], f"{name}.score", 0, MAX_SCORE)
        holdings.village_points = checks.integer(data["village_points"], f"{name}.village_points", 0, score)
        tribe.goods[:] = [checks.integer(data[key], f"{name}.{key}", 0, MAX_STOCK) for key in RESOURCES]
        if data["cost_card"] is not None:
            card = checks.integer(data["cost_card"], f"{name}.cost_card", 0, int(self.tables.cost_cards) - 1)
            holdings.cost_card = card + 1
            tribe.village_cost[:] = self.tables.village_costs[card]
        members = checks.integers(data["members"], f"{name}.members", self.hexes, self.hexes, 0, MEMBERS)
        possible(sum(members) <= MEMBERS, f"{name} has more than {MEMBERS} members")
        tribe.members[: self.hexes] = members
        tribe.supply = MEMBERS - sum(members)
        self.position.crowd += tribe.members
        holdings.occupied = sum(1 << hex for hex, count in enumerate(members) if count)
        holdings.villages = self._hex_set(data["villages"], f"{name}.villages")
        tribe.items[listed(_named_set(data["items"], f"{name}.items", ITEMS))] = 1
        self._goals(data, seat, name)

    def _goals(self, data: Any, seat: int, name: str) -> None:
        position, tables = self.position, self.tables
        tribe, holdings = position.tribes[seat], position.holdings[seat]
        holdings.in_progress = self._goal_set(data["in_progress"], f"{name}.in_progress")
        holdings.completed = self._goal_set(data["completed"], f"{name}.completed")
        layers = [
            self._goal_set(layer, f"{name}.under_deck[{index}]")
            for index, layer in enumerate(checks.items(data["under_deck"], f"{name}.under_deck", 0, MAX_GOALS))
        ]
        set_aside = position.pending.recycled * (seat == position.current)
        top = int(tables.deck)
        for goals in map(int, (holdings.in_progress, holdings.completed, set_aside, *layers)):
            possible(not goals & ~top, f"{name} has {listed(goals & ~top, self.deck)} in two places")
            top ^= goals
        layers = [goals for goals in (top, *layers) if goals]
        holdings.deck_top = layers[0] if layers else 0
        for layer, goals in enumerate(layers, 1):
            tribe.deck[listed(goals)] = layer
        for goal in listed(holdings.completed):
            if tables.kinds[goal] < len(EFFECTS):
                tribe.effects[tables.kinds[goal]] += tables.printed.goals[goal]["size"]

    def _events(self, data: Any) -> None:
        position = self.position
        checks.table(data, "events", _EVENT_KEYS)
        if not isinstance(data["active"], Mapping):
            raise ValueError(f"events.active must be a dictionary, not {checks.show(data['active'])}")
        position.active_events = _named_set(list(data["active"]), "events.active", EVENTS)
        for name, counters in data["active"].items():
            self._active_event(checks.choice(name, "event", EVENTS), counters)
        position.event_discards = _named_set(data["discards"], "events.discards", EVENTS)
        position.volcano = self._hex_set(data["volcano"], "events.volcano")
        position.settled = checks.boolean(data["settled"], "events.settled")

        bought = [1 << FIRST_ITEM + int(item) for item in position.tribes["items"].nonzero()[1]]
        in_hand = 1 << _IN_HAND[position.phase] if position.phase in _IN_HAND else 0
        deck = (EARLY_EVENTS | LATE_EVENTS * int(position.settled)) * int(self.tables.events)
        for events in map(int, (position.active_events, position.event_discards, in_hand, *bought)):
            possible(not events & ~deck, f"{listed(events & ~deck, EVENTS)} is in two places or not in the game")
            deck ^= events
        position.event_deck = deck

    def _active_event(self, event: str, data: Any) -> None:
        position, counters, name = self.position, self.position.counters, f"events.active[{event!r}]"
        possible(event not in ("volcano", *listed(LATE_EVENTS, EVENTS)), f"{event} cannot stay in a slot")
        checks.table(data, name, _event_to_dict(position, event))

        def read(key: str, most: int, least: int = 1) -> int:
            return checks.integer(data[key], f"{name}.{key}", least, most)

        if event == "discovery":
            counters.discovery[:] = [read(key, Counters.fields["discovery"].high, 0) for key in RESOURCES]
            possible(counters.discovery.any(), f"{name} is empty")
        elif event == "drought":
            counters.drought = 1
        elif event == "invaders":
            hex = self._hex(data["hex"], f"{name}.hex")
            position.invaded, counters.invaders = 1 << hex, read("count", MAX_INVADERS)
            position.crowd[hex] += counters.invaders
        elif event == "mild winter":
            counters.mild_winter = read("left", self.players)
        elif event == "shared knowledge":
            counters.shared_knowledge = read("left", KNOWLEDGE_USES)
        elif event in ITEMS:
            counters.prices[ITEMS.index(event)] = read("price", ITEM_PRICE)
        elif event.startswith("plentiful"):
            counters.plentiful[RESOURCES.index(event.split()[1])] = left = read("left", PLENTIFUL_STOCK)
            possible(left % PLENTIFUL_BONUS == 0, f"{name}.left is odd")
        else:
            position[event] = 1 << self._hex(data["hex"], f"{name}.hex")


def _indices(value: Any, name: str, known: Sequence[str], fewest: int, most: int) -> list[int]:
    entries = checks.items(value, name, fewest, most)
    return [known.index(checks.choice(entry, f"entry of {name}", known)) for entry in entries]


def _mask(indices: Sequence[int], name: str) -> int:
    possible(len(set(indices)) == len(indices), f"{name} lists an entry twice")
    return sum(1 << index for index in indices)


def _named_set(value: Any, name: str, known: Sequence[str]) -> int:
    return _mask(_indices(value, name, known, 0, len(known)), name)
