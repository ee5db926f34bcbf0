"""Rise of Tribes as it is put to a person."""

from collections.abc import Iterator

from paleogym.core.commentary import Commentary, Remark, View, counted, sentence
from paleogym.core.records import Event
from paleogym.core.state import State
from paleogym.rise_of_tribes.display.text import cost_text
from paleogym.rise_of_tribes.rules.board import DIRECTIONS, hexes_for
from paleogym.rise_of_tribes.rules.components import ACTIONS, RESOURCES

_PROMPTS = {
    "choose action": "Put one of your dice on an action.",
    "grow": "Add a member to a lit hex: {left} left.",
    "move": "Click an arrow to move one member: {left} left.",
    "gather": "Choose a hex to gather from: {left} left.",
    "recycle": "Put goals back under your deck if you like, then draw.",
    "develop": "Complete goals, build and buy, or end your turn.",
    "shoot": "You may use your bow in the conflict on hex {hex}.",
    "discover": "Take a resource from the discovery.",
    "take resources": "Take two resources to start with.",
    "resettle": "You may build the abandoned village, for 1 of each resource.",
    "bid": "The bid for the chieftain stands at {bid}. Raise it, or drop out.",
    "hand out": "Hand out your bid, clockwise: {left} left.",
    "place tribe": "Choose the hex where your tribe starts.",
    "place third member": "Put your third member on a neighbouring hex.",
    "return": "Choose the hex where your tribe returns.",
    "land canoe": "Choose where the canoe from hex {hex} lands.",
    "sacrifice": "Choose the hex that gives a member to the altar.",
    "place invaders": "Choose where the invaders land.",
    "place mammoth": "Choose where the mammoth stands.",
    "place sabertooth": "Choose where the sabertooth prowls.",
    "move sabertooth": "Choose where the sabertooth goes.",
    "place volcano": "Choose the two hexes beside the volcano.",
    "lose member": "Choose where the volcano takes a member: {left} left.",
}
# What choosing a hex means in each phase. A member that is given up is told with the other losses.
_CHOICES = {
    "place tribe": "settled on hex",
    "place third member": "put a member on hex",
    "return": "returned on hex",
    "land canoe": "took the canoe to hex",
    "place invaders": "put the invaders on hex",
    "place mammoth": "put the mammoth on hex",
    "place sabertooth": "put the sabertooth on hex",
    "move sabertooth": "sent the sabertooth to hex",
    "place volcano": "put the volcano beside hex",
}
_VERBS = {
    "roll": "rolled",
    "goal": "drew",
    "recycle": "put back",
    "complete": "completed",
    "hunt": "hunted the",
    "tame": "tamed the",
    "buy": "bought the",
}
_DEEDS = {"offer": "made an offering", "learn": "shared knowledge", "drop": "dropped out", "decline": "declined"}


def _step(view: View, action: str) -> tuple[int, int]:
    _, origin, direction = action.split()
    target = hexes_for(len(view["players"]))[int(origin)].steps[list(DIRECTIONS).index(direction)]
    assert target is not None
    return int(origin), target


class RiseOfTribesCommentary(Commentary):
    title = "Rise of Tribes"

    def prompt(self, view: View) -> str:
        return _PROMPTS[view["phase"]].format(**view["pending"])

    def label(self, view: View, action: str) -> str:
        match action.split():
            case ["move", _, direction] if direction in DIRECTIONS:
                return f"Move {direction}, to hex {_step(view, action)[1]}"
            case ["grow" | "build" as verb, "on", hex]:
                return f"{sentence(verb)} on hex {hex}"
            case ["shoot", "rival", steps]:
                return f"Shoot {self._rival(view, steps)}"
        return sentence(action)

    def _rival(self, view: View, steps: str) -> str:
        return self.names[(view["current"] + int(steps)) % len(self.names)]

    def tell(self, before: View, event: Event, after: View) -> Iterator[Remark]:
        seat = before["current"] if event.seat is None else event.seat
        words = str(event.name).split()
        deed, item = self._deed(before, words)
        if deed:
            yield Remark(seat, deed, item)
        if words[0] == "event":
            yield Remark(None, f"Event: {' '.join(words[1:])}")
        heading = Remark(None, f"Round {after['round']}", heading=True)
        if after["round"] > before["round"]:
            yield heading
        members = _members_after(before, words, seat)
        for steps in range(len(self.names)):
            other = (seat + steps) % len(self.names)
            was, now = before["players"][other], after["players"][other]
            for deed, item in _changes(was, now, members if other == seat else was["members"]):
                yield Remark(other, deed, item + _source(before, words, other) * (other != seat and deed == "gained"))
        if after["phase"] == "roll" and before["phase"] in ("place tribe", "take resources"):
            yield heading

    def _deed(self, view: View, words: list[str]) -> tuple[str, str]:
        rest = " ".join(words[1:])
        match words:
            case [action, "with", face] if action in ACTIONS:
                return f"put a {face} on {action.upper()}", ""
            case ["grow" | "build" as verb, "on", hex]:
                return "grew on hex" if verb == "grow" else "built on hex", hex
            case ["move", _, _]:
                return "moved", "from {} to {}".format(*_step(view, " ".join(words)))
            case ["choose", "hex", hex]:
                return _CHOICES.get(view["phase"], ""), hex
            case ["shoot", "rival", steps]:
                return "shot at", self._rival(view, steps)
            case ["shoot", "invader"]:
                return "shot at", "an invader"
            case ["bid"]:
                return "bid", str(view["pending"]["bid"] + 1)
            case [verb, *_] if verb in _VERBS:
                return _VERBS[verb], rest.partition(" with ")[0] if verb in ("hunt", "tame") else rest
        return _DEEDS.get(words[0], ""), ""

    def sheet(self, state: State, seat: int) -> dict[str, int]:
        view = state.view(seat)
        own = view["players"][seat]
        goals = sum(view["goals"][name]["points"] for name in own["completed"])
        villages = own["village_points"]
        return {"villages": villages, "goals": goals, "events": own["score"] - villages - goals}


def _source(view: View, words: list[str], seat: int) -> str:
    """Why a seat gains food from a rival's die."""
    goals = [name for name in view["players"][seat]["completed"] if view["goals"][name]["kind"] == "food_from_suns"]
    return f" from {goals[0].replace('_', ' ')}" if goals and words[1:2] == ["with"] else ""


def _members_after(view: View, words: list[str], seat: int) -> list[int]:
    """Where the seat's members stand after its move, before any conflict that follows."""
    members = list(view["players"][seat]["members"])
    match words:
        case ["grow", "on", hex]:
            members[int(hex)] += 1
        case ["move", _, direction] if direction in DIRECTIONS:
            origin, target = _step(view, " ".join(words))
            members[origin] -= 1
            members[target] += 1
        case ["choose", "hex", hex] if view["phase"] == "land canoe":
            members[view["pending"]["hex"]] -= 1
            members[int(hex)] += 1
    return members


def _changes(was: View, now: View, members: list[int]) -> Iterator[tuple[str, str]]:
    for verb, sign in (("paid", -1), ("gained", 1)):
        goods = {name: max(0, sign * (now[name] - was[name])) for name in RESOURCES}
        if any(goods.values()):
            yield verb, cost_text(goods)
    for hex, (stood, stand) in enumerate(zip(members, now["members"], strict=True)):
        if stand < stood:
            yield "lost", f"{counted(stood - stand, 'member')} on hex {hex}"
    yield from (("lost", f"the village on hex {hex}") for hex in was["villages"] if hex not in now["villages"])
    if points := now["score"] - was["score"]:
        yield "scored", counted(points, "point") + " for villages" * (now["village_points"] > was["village_points"])
