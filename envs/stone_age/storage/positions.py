"""Positions as plain data. Reading checks each value alone; `soundness` checks them together."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from paleogym.stone_age.rules.components import (
    CARD_COUNT,
    GOODS,
    ITEMS,
    MAX_AGRICULTURE,
    MAX_PEOPLE,
    MAX_TOOLS,
    ONE_USE_VALUES,
    RESOURCES,
    ROW_LENGTH,
    SPOTS,
    STACK_HEIGHT,
    Box,
    card_with,
)
from paleogym.stone_age.rules.layout import MAX_STOCK, PHASES, Pending, Tribe
from paleogym.stone_age.rules.moves import own_card
from paleogym.stone_age.rules.statistics import card_points
from paleogym.stone_age.storage import soundness
from paleogym.util import checks
from paleogym.util.checks import possible

_KEYS = ("round", "phase", "first", "turn", "players", "row", "stacks", "built", "pending")
_PENDING_KEYS = ("spot", "good", "dice_left", "total", "owed", "paid", "items")
_PLAYER_KEYS = (
    *("score", *GOODS, "people", "agriculture", "tools", "used_tools", "one_use_tools", "two_resources"),
    *("buildings", "cards", "extra_card", "placed"),
)


def _tiles(tools: int) -> list[int]:
    return [(tools + 2 - slot) // 3 for slot in range(3)]


def _repeated(names: Any, counts: Any) -> list[Any]:
    return [name for name, count in zip(names, counts.tolist(), strict=True) for _ in range(count)]


def to_dict(position: Any, players: int, box: Box) -> dict[str, Any]:
    tops = [box.building_names[top - 1] if top else None for top in position.tops[:players]]
    built = Counter({building.name: building.copies for building in box.buildings})
    built -= Counter(_repeated(box.building_names, position.unseen_buildings) + tops)
    pending = position.pending
    return {
        "round": int(position.round),
        "phase": PHASES[position.phase],
        "first": int(position.first),
        "turn": int(position.turn),
        "players": [_player_to_dict(position, seat) for seat in range(players)],
        "row": [card or None for card in position.row.tolist()],
        "stacks": [{"top": top, "height": int(position.heights[stack])} for stack, top in enumerate(tops)],
        "built": list(built.elements()),
        "pending": {
            "spot": SPOTS[position.spot] if position.spot >= 0 else None,
            "good": GOODS[position.good] if position.good >= 0 else None,
            "dice_left": int(pending.dice_left),
            "total": int(pending.total),
            "owed": int(pending.owed),
            "paid": _repeated(RESOURCES, pending.paid),
            "items": _repeated(ITEMS, pending.items),
        },
    }


def _player_to_dict(position: Any, seat: int) -> dict[str, Any]:
    tribe = position.tribes[seat]
    tiles = _tiles(int(tribe.tools))
    used = Counter(filter(None, tiles)) - Counter(_repeated((1, 2, 3, 4), tribe.ready_tools))
    extra = int(position.extra_card) if position.extra_owner == seat else None
    owned = int(position.owned[seat])
    return {
        "score": int(tribe.score),
        **dict(zip(GOODS, tribe.goods.tolist(), strict=True)),
        "people": int(tribe.people),
        "agriculture": int(tribe.agriculture),
        "tools": tiles,
        "used_tools": list(used.elements()),
        "one_use_tools": _repeated(ONE_USE_VALUES, tribe.one_use_tools),
        "two_resources": bool(tribe.two_resources),
        "buildings": int(tribe.buildings),
        "cards": [card for card in range(1, CARD_COUNT + 1) if owned >> card & 1 or card == extra],
        "extra_card": extra,
        "placed": {spot: count for spot, count in zip(SPOTS, tribe.placed.tolist(), strict=True) if count},
    }


def from_dict(data: Mapping[str, Any], position: Any, tables: Any, box: Box) -> None:
    players, max_rounds = int(tables.players), int(tables.max_rounds)
    checks.table(data, "the position", _KEYS)
    position.round = checks.integer(data["round"], "round", 1, max_rounds)
    position.first = checks.integer(data["first"], "first", 0, players - 1)
    position.phase = PHASES.index(checks.choice(data["phase"], "phase", PHASES))
    position.turn = checks.integer(data["turn"], "turn", 0, players - 1)
    position.extra_owner = -1
    position.deck[:] = 1
    for seat, player in enumerate(checks.items(data["players"], "players", players, players)):
        _read_player(player, position, tables, box, seat)
    for place, card in enumerate(checks.items(data["row"], "row", ROW_LENGTH, ROW_LENGTH)):
        if card is not None:
            position.row[place] = _take_card(position, checks.integer(card, f"row[{place}]", 1, CARD_COUNT))
    position.deck_size = position.deck.sum()
    _read_buildings(data, position, players, box)
    _read_pending(data["pending"], position)
    soundness.check(position, players, max_rounds, box)


def _take_card(position: Any, card: int) -> int:
    possible(position.deck[card - 1], f"card {card} is in two places")
    position.deck[card - 1] = 0
    return card


def _read_player(data: Any, position: Any, tables: Any, box: Box, seat: int) -> None:
    name, tribe = f"players[{seat}]", position.tribes[seat]
    checks.table(data, name, _PLAYER_KEYS)

    def read(key: str, low: int, high: int) -> int:
        return checks.integer(data[key], f"{name}.{key}", low, high)

    tribe.score = read("score", Tribe.fields["score"].low, Tribe.fields["score"].high)
    tribe.goods = [read(good, 0, MAX_STOCK) for good in GOODS]
    tribe.people = read("people", box.start[seat][0], MAX_PEOPLE)
    tribe.agriculture = read("agriculture", 0, MAX_AGRICULTURE)
    tribe.buildings = read("buildings", 0, Tribe.fields["buildings"].high)

    tiles = sorted(checks.integers(data["tools"], f"{name}.tools", 3, 3, 0, MAX_TOOLS // 3), reverse=True)
    possible(tiles == _tiles(sum(tiles)), f"{name}.tools {tiles} differ by more than 1")
    used = checks.integers(data["used_tools"], f"{name}.used_tools", 0, 3, 1, 4)
    possible(Counter(used) <= Counter(tiles), f"{name}.used_tools {used} are not among its tools")
    tribe.tools = sum(tiles)
    tribe.ready_tools = [tiles.count(value) - used.count(value) for value in (1, 2, 3, 4)]

    if not isinstance(data["placed"], Mapping):
        raise ValueError(f"{name}.placed must be a dictionary, not {checks.show(data['placed'])}")
    for spot, people in data["placed"].items():
        index = SPOTS.index(checks.choice(spot, "spot", SPOTS))
        tribe.placed[index] = checks.integer(people, f"{name}.placed[{spot!r}]", 1, MAX_PEOPLE)
        position.occupied[seat] |= 1 << index
    possible(tribe.placed.sum() <= tribe.people, f"{name} has placed more people than it has")
    tribe.idle = tribe.people - tribe.placed.sum()
    position.crowd += tribe.placed
    _read_cards(data, position, tables, box, seat, name)
    position.loaded_with[seat] = tribe.score - card_points(position.record, tables.record, seat)


def _read_cards(data: Any, position: Any, tables: Any, box: Box, seat: int, name: str) -> None:
    tribe = position.tribes[seat]
    cards = checks.integers(data["cards"], f"{name}.cards", 0, CARD_COUNT, 1, CARD_COUNT)
    tribe.cards = len([_take_card(position, card) for card in cards])
    if data["extra_card"] is not None:
        position.extra_card = checks.integer(data["extra_card"], f"{name}.extra_card", 1, CARD_COUNT)
        position.extra_owner = seat
        possible(position.extra_card in cards, f"{name}.extra_card is not among its cards")
        cards.remove(position.extra_card)
        possible(
            card_with("extra_card", 1, box.cards) in cards, f"{name} has an extra card without the card that draws it"
        )
    for card in cards:
        own_card(position.record, tables.record, seat, card)
    for value in checks.integers(data["one_use_tools"], f"{name}.one_use_tools", 0, 3, 2, 4):
        possible(card_with("one_use_tool", value, box.cards) in cards, f"{name} has a one-use {value} without its card")
        possible(not tribe.one_use_tools[value - 2], f"{name} has the one-use {value} twice")
        tribe.one_use_tools[value - 2] = 1
    tribe.two_resources = checks.boolean(data["two_resources"], f"{name}.two_resources")
    if tribe.two_resources:
        possible(card_with("two_resources", 1, box.cards) in cards, f"{name} has two_resources without its card")


def _read_buildings(data: Mapping[str, Any], position: Any, players: int, box: Box) -> None:
    position.unseen_buildings = [building.copies for building in box.buildings]

    def take(name: Any) -> int:
        building = box.building_names.index(checks.choice(name, "building", box.building_names))
        possible(position.unseen_buildings[building], f"there are too many buildings {name!r}")
        position.unseen_buildings[building] -= 1
        return building

    for stack, entry in enumerate(checks.items(data["stacks"], "stacks", players, players)):
        checks.table(entry, f"stacks[{stack}]", ("top", "height"))
        position.heights[stack] = checks.integer(entry["height"], f"stacks[{stack}].height", 0, STACK_HEIGHT)
        if entry["top"] is not None:
            possible(position.heights[stack], f"stacks[{stack}] is empty but has a top")
            position.tops[stack] = 1 + take(entry["top"])
    built = len([take(name) for name in checks.items(data["built"], "built", 0, players * STACK_HEIGHT)])
    owned, gone = position.tribes.buildings.sum(), players * STACK_HEIGHT - position.heights.sum()
    possible(
        built == owned == gone,
        f"players own {owned} buildings, 'built' lists {built} and the stacks' heights lack {gone}",
    )


def _read_pending(data: Any, position: Any) -> None:
    checks.table(data, "pending", _PENDING_KEYS)
    position.spot = -1 if data["spot"] is None else SPOTS.index(checks.choice(data["spot"], "spot", SPOTS))
    position.good = -1 if data["good"] is None else GOODS.index(checks.choice(data["good"], "good", GOODS))
    for key in ("dice_left", "total", "owed"):
        position.pending[key] = checks.integer(data[key], f"pending.{key}", 0, Pending.fields[key].high)
    for key, names in (("paid", RESOURCES), ("items", ITEMS)):
        for name in checks.items(data[key], f"pending.{key}", 0, Pending.fields[key].high):
            position.pending[key][names.index(checks.choice(name, f"entry of pending.{key}", names))] += 1
