"""What the things of Rise of Tribes are called at the table, and what each does."""

from paleogym.authoring import View, counted, listing, sentence
from paleogym.rise_of_tribes.rules import components as box
from paleogym.rise_of_tribes.rules.board import DIRECTIONS, hexes_for
from paleogym.rise_of_tribes.rules.components import HEX_LIMIT, RESOURCES, STRENGTHS, TERRAINS

YIELDS = dict(zip(TERRAINS, RESOURCES, strict=True))
# What an action's power counts.
UNITS = {"grow": ("member", ""), "move": ("step", ""), "gather": ("hex", "hexes"), "lead": ("goal", "")}
ACTION_RULES = {
    "grow": "Add members to hexes where you already have some.",
    "move": "Move members to neighbouring hexes, one step each.",
    "gather": "Collect from different hexes where you have members: food from lakes, wood from forests and stone "
    "from mountains.",
    "lead": "Draw goals from your own deck. First you may swap one unfinished goal for each of your villages.",
}
# The event that is being resolved, in the phases that do not name it.
_IN_HAND = {"bid": "chieftain", "hand out": "chieftain", "resettle": "abandoned village", "lose member": "volcano"}
_ON_SALE = "It is on sale at the end of a turn, and each doubles takes 1 off its price."
EVENT_RULES = {
    "discovery": "A tribe that moves into a hex where only rivals stand takes a resource from this card, "
    "until none is left.",
    "drought": f"Until the next doubles, a hex holds only {HEX_LIMIT - 1} members before a conflict breaks out.",
    "invaders": f"{box.FIRST_INVADERS} invaders land on one of the emptiest hexes, where nobody can then gather or "
    f"build. Each doubles adds one, up to {box.MAX_INVADERS}. Beat the last of them in a conflict on your turn for "
    f"{box.INVADER_POINTS} points.",
    "mild winter": f"The next few GROW actions add {box.WINTER_GROWTH} more members.",
    **{
        f"plentiful {good}": f"The next {box.PLENTIFUL_STOCK // box.PLENTIFUL_BONUS} hexes that are gathered for "
        f"{good} each give {box.PLENTIFUL_BONUS} more."
        for good in RESOURCES
    },
    "shared knowledge": "At the end of its turn, a tribe that shares a hex with a rival may pay 1 resource to draw a "
    f"goal. It can be used {box.KNOWLEDGE_USES} times in all.",
    "mammoth": f"It stands on a lake. With {box.MAMMOTH_PARTY} members there, spend a die to hunt it "
    f"({box.MAMMOTH_FOOD} food and 1 point) or tame it (pay {box.MAMMOTH_FOOD} food for {box.TAMING_POINTS} points).",
    "sabertooth": "It goes to a mountain and kills one member of each tribe there, and again elsewhere at each "
    "doubles. A tribe on its hex may spend a die and a member to kill it for 1 point.",
    "volcano": "It stands beside two edge hexes, which can then be gathered for stone. An eruption gives the "
    "tribes there 1 stone, and kills 2 members of each after two moons, 1 after two blanks and none after two suns.",
    "altar": f"At the end of each turn its owner may give up a member, with {box.LIKE_OFFERING} of one resource or 1 "
    f"of each, for 1 point. {_ON_SALE}",
    "canoe": f"Its owner's members can cross any run of lakes as one step. {_ON_SALE}",
    "walls": f"A tribe that attacks one of its owner's villages loses a member before the conflict. {_ON_SALE}",
    "abandoned village": "Each tribe may now build one village, on a hex where it is alone, for 1 food, 1 wood and "
    "1 stone.",
    "chieftain": "An auction in resources, one at a time. The last bidder pays the bid to the rivals and scores 1 "
    f"point, or 2 for a bid of {box.HIGH_BID} or more.",
}
_KINDS = {
    "grow_more": "GROW {size} more",
    "move_more": "MOVE {size} more",
    "gather_more": "the first hex of each GATHER yields {size} more",
    "lead_more": "LEAD draws {size} more",
    "shoot_first": "may shoot {size} defender{s} before each conflict on your turn",
    "food_from_suns": "gain {size} food when a rival gathers at sun strength",
    "occupy_lakes": "occupy {size} lake{s}",
    "occupy_forests": "occupy {size} forest{s}",
    "occupy_mountains": "occupy {size} mountain{s}",
    "occupy_hexes": "occupy {size} hex{es}",
    "connected_majority": "have the majority in {size} connected hex{es}",
    "control_each_terrain": "control {size} hex{es} of each terrain",
    "gather_resources": "gather {size} resource{s} in one turn, not counting event bonuses",
    "survive_conflicts": "survive {size} conflict{s} with rivals in one turn of yours",
    "destroy_villages": "destroy {size} rival village{s} by conflict in one turn of yours",
}
# An event in play, with its counters.
_EVENTS = {
    "discovery": "moving in among rivals takes one of {food} food, {wood} wood, {stone} stone",
    "drought": "conflicts start above 4 members, until doubles",
    "invaders": "{count} on hex {hex} block gathering and building; 2 points for seeing the last fall on your turn",
    "mild winter": "GROW adds 2 more ({left} left)",
    **{f"plentiful {name}": f"each hex gathered for {name} yields 2 more ({{left}} left)" for name in RESOURCES},
    "shared knowledge": "once a turn, a tribe that shares a hex may pay a resource to draw a goal ({left} left)",
    "mammoth": "4 members on hex {hex} and a die hunt it (3 food, 1 point) or tame it (pay 3 food, 3 points)",
    "sabertooth": "a die and a member on hex {hex} kill it for 1 point; doubles move it",
    "altar": "for {price} food; once a turn, a member and 4 like or 3 different resources give 1 point",
    "canoe": "for {price} wood; a run of lakes is crossed as one move",
    "walls": "for {price} stone; an attacker of your village is removed first",
}


def cost_text(cost: dict[str, int]) -> str:
    """As in the name of a cost card, which records store."""
    return ", ".join(f"{cost[resource]} {resource}" for resource in RESOURCES if cost[resource]) or "nothing"


def deeds(turn: View) -> list[str]:
    """What the current player has done that goals ask for."""
    names = {"gathered": "resources gathered", "survived": "conflicts survived", "destroyed": "villages destroyed"}
    return [f"{words} {turn[key]}" for key, words in names.items() if turn[key]]


def villages_left(view: View) -> int:
    return box.VILLAGES - sum(len(player["villages"]) for player in view["players"])


def goal_rule(goal: View) -> str:
    several = goal["size"] > 1
    return _KINDS[goal["kind"]].format(size=goal["size"], s="s" * several, es="es" * several)


def event_rule(name: str, counters: dict[str, int]) -> str:
    if name.startswith("plentiful"):  # its counter is of resources
        return _EVENTS[name].format(left=counted(counters["left"] // box.PLENTIFUL_BONUS, "use"))
    return _EVENTS[name].format(**counters)


def goods(cost: dict[str, int]) -> str:
    return listing(f"{cost[good]} {good}" for good in RESOURCES if cost.get(good)) or "nothing"


def goal_title(name: str) -> str:
    return sentence(name.replace("_", " "))


def goal_named(view: View, words: str) -> str:
    """The key of the goal that an action or a draw names."""
    return next(name for name in view["goals"] if name.replace("_", " ") == words)


def goal_words(goal: View) -> str:
    price = f"pay {goods(goal['cost'])}; from then on, " * any(goal["cost"].values())
    return price + goal_rule(goal)


def sources(view: View, seat: int, kind: str) -> dict[str, int]:
    """The seat's completed goals that have this kind of effect, with their sizes."""
    done = view["players"][seat]["completed"]
    return {goal_title(name): view["goals"][name]["size"] for name in done if view["goals"][name]["kind"] == kind}


def bonuses(view: View, seat: int, action: str) -> dict[str, int]:
    """What adds to an action's printed power, by name."""
    found = {} if action == "gather" else sources(view, seat, f"{action}_more")
    return found | ({"Mild winter": box.WINTER_GROWTH} if action == "grow" and "mild winter" in active(view) else {})


def strength(view: View, action: str, face: str) -> str:
    """One of STRENGTHS, for a die that is put on an action."""
    queue = [face, *view["queues"][action][:-1]]
    return STRENGTHS[1 + (queue.count("sun") >= 2) - (queue.count("moon") >= 2)]


def power(view: View, seat: int, action: str, face: str) -> int:
    """What the seat would get from this die, with its bonuses and as far as it has members, hexes and goals."""
    player = view["players"][seat]
    full = view["actions"][action][strength(view, action, face)] + sum(bonuses(view, seat, action).values())
    limits = {
        "grow": player["supply"] * any(player["members"]),
        "move": sum(player["members"]),
        "gather": len(gatherable(view, seat)),
        "lead": player["deck_size"],
    }
    return min(full, limits[action])


def deserts(view: View, seat: int, hex: int) -> bool:
    """Whether taking a member from the hex would leave the seat's village there empty."""
    player = view["players"][seat]
    return hex in player["villages"] and player["members"][hex] == 1


def active(view: View) -> View:
    return view["events"]["active"]


def event_in_hand(view: View) -> str | None:
    """The event that is being resolved, and has no place among the active ones."""
    name = _IN_HAND.get(view["phase"], view["phase"].removeprefix("place "))
    return name if name in EVENT_RULES else None


def invaders_on(view: View, hex: int) -> int:
    invaders = active(view).get("invaders", {})
    return invaders["count"] if invaders.get("hex") == hex else 0


def hex_limit(view: View) -> int:
    return HEX_LIMIT - ("drought" in active(view))


def gatherable(view: View, seat: int) -> list[int]:
    occupied = [hex for hex, count in enumerate(view["players"][seat]["members"]) if count]
    return [hex for hex in occupied if hex not in view["pending"]["gathered"] and not invaders_on(view, hex)]


def harvest(view: View, action: str) -> tuple[int, str, dict[str, int]]:
    """The hex that a `gather` action uses, its resource, and the parts of its yield."""
    words, seat = action.split(), view["current"]
    hexes = [hex for hex in gatherable(view, seat) if YIELDS[view["terrain"][hex]] == words[-1]]
    hex = min(hexes, key=lambda hex: (hex in view["events"]["volcano"]) != ("instead" in words))
    parts = {"": view["actions"]["resources_per_hex"]}
    parts |= {} if view["pending"]["gathered"] else sources(view, seat, "gather_more")
    parts |= {f"Plentiful {words[1]}": box.PLENTIFUL_BONUS} if f"plentiful {words[1]}" in active(view) else {}
    return hex, words[1], parts


def step(view: View, action: str) -> tuple[int, int]:
    """The hexes from and to which a `move` action goes."""
    _, origin, direction = action.split()
    target = hexes_for(len(view["players"]))[int(origin)].steps[list(DIRECTIONS).index(direction)]
    assert target is not None
    return int(origin), target


def recipient(view: View) -> int:
    """The seat that gets the next resource of the Chieftain's bid."""
    given, seats = view["pending"]["bid"] - view["pending"]["left"], len(view["players"])
    return (view["decider"] + 1 + given % (seats - 1)) % seats


def units(action: str, count: int) -> str:
    return counted(count, *UNITS[action])


def with_extras(parts: dict[str, int]) -> str:
    """Such as " (including 1 from Medicine)"."""
    extras = listing(f"{size} from {name}" for name, size in parts.items() if name)
    return f" (including {extras})" * bool(extras)
