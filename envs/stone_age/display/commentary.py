"""Stone Age as it is put to a person."""

from collections.abc import Iterator

from paleogym.core.commentary import Commentary, Remark, View, counted, sentence
from paleogym.core.records import Event
from paleogym.core.state import State
from paleogym.stone_age.display.text import at_home, card_text, tally, worth_of
from paleogym.stone_age.rules.components import STARVATION_PENALTY
from paleogym.stone_age.rules.layout import OBSERVATION

_PLACES = {"clay": "clay pit", "toolmaker": "tool maker"}
_VILLAGE = {"field": "ploughed a field", "hut": "raised a child", "toolmaker": "made a tool"}
_ITEMS = {"tool": "a tool", "agriculture": "a field"}


def _place(spot: str) -> str:
    if spot.startswith("card"):
        return f"the card that costs {spot[-1]}"
    return spot if spot[-1].isdigit() else f"the {_PLACES.get(spot, spot)}"


def _destination(action: str) -> str:
    words = action.split()[1:]
    if words[0].isdigit():
        return f"{words[0]} to {_place(words[1])}"
    return f"{'a couple' if words == ['hut'] else 'someone'} to {_place(' '.join(words))}"


def _yield(view: View, total: int) -> str:
    good = view["pending"]["good"]
    return f"{total // worth_of(good)} {good}"


class StoneAgeCommentary(Commentary):
    title = "Stone Age"

    def prompt(self, view: View) -> str:
        pending, own = view["pending"], view["players"][self.seat]
        match view["phase"]:
            case "place":
                return f"Send people to a lit spot: {at_home(own)} left."
            case "resolve":
                return "Call your people home from a lit spot, in any order."
            case "use tools":
                return f"Your total is {pending['total']}. Add a tool, or collect."
            case "pay" if pending["paid"]:
                return f"You have paid {tally(pending['paid'])} for {_place(pending['spot'])}. Go on."
            case "pay":
                return f"Pay for {_place(pending['spot'])}, or decline."
            case "feed":
                return f"You are {pending['owed']} food short: pay a resource for each."
        return "Pick one of the item dice."

    def label(self, view: View, action: str) -> str:
        verb, _, rest = action.partition(" ")
        match verb:
            case "place":
                return f"Send {_destination(action)}"
            case "resolve":
                return f"Call home from {_place(rest)}"
            case "collect":
                return f"Collect {_yield(view, view['pending']['total'])}"
            case "use":
                return f"{sentence(action)}, for {_yield(view, view['pending']['total'] + int(action[-1]))}"
            case "starve":
                return f"Starve, and lose {STARVATION_PENALTY} points"
        return sentence(action)

    def tell(self, before: View, event: Event, after: View) -> Iterator[Remark]:
        seat = before["turn"] if event.seat is None else event.seat
        deeds = self._luck(before, event, after) if event.seat is None else self._deeds(before, event, after, seat)
        yield from (Remark(seat, words) for words in deeds)
        if after["phase"] == "place" and before["phase"] != "place":
            yield Remark(None, f"Round {after['round']}", heading=True)

    def _luck(self, before: View, event: Event, after: View) -> Iterator[str]:
        pending = before["pending"]
        if before["phase"] == "roll" and pending["dice_left"] == 1 and event.name:
            total = pending["total"] + int(event.name[-1])
            gain = pending["good"] if after["phase"] == "use tools" else _yield(before, total)
            yield f"rolled {total} for {gain}"
        elif before["phase"] == "roll items" and pending["dice_left"] == 1:
            yield f"rolled the item dice: {', '.join(after['pending']['items'])}"
        elif before["phase"] == "draw extra card":
            yield "drew an extra card" + (f" ({card_text(int(event.name.split()[1]))})" if event.name else "")

    def _deeds(self, before: View, event: Event, after: View, seat: int) -> Iterator[str]:
        action, pending = str(event.name), before["pending"]
        verb, _, rest = action.partition(" ")
        was, now = before["players"][seat], after["players"][seat]
        match verb:
            case "place":
                yield f"sent {_destination(action)}"
            case "resolve" if rest in _VILLAGE:
                yield _VILLAGE[rest]
            case "use":
                yield f"added a {rest[:-2]} of {rest[-1]}"
            case "collect":
                yield f"collected {_yield(before, pending['total'])}"
            case "decline":
                yield f"did not buy {_place(pending['spot'])}"
            case "starve":
                yield f"went hungry and lost {STARVATION_PENALTY} points"
            case "take" | "pick":
                yield f"took {_ITEMS.get(rest, rest)}"
            case "pay" | "build" if now["buildings"] > was["buildings"]:
                yield f"put up a building for {counted(now['score'] - was['score'], 'point')}"
            case "pay" if pending["owed"] == 1:
                paid = tally([*pending["paid"], rest])
                if before["phase"] == "feed":
                    yield f"gave {paid} in place of food"
                else:
                    yield f"paid {paid} for a card ({card_text(before['row'][int(pending['spot'][-1]) - 1])})"

    def sheet(self, state: State, seat: int) -> dict[str, int]:
        own = state.observation(seat).view(OBSERVATION)[0]["players"][0]
        parts = {"in play": own["score"], "symbols": own["culture_points"], "trades": own["trade_points"]}
        parts = {name: int(points) for name, points in parts.items()}
        return parts | {"resources": state.scores()[seat] - sum(parts.values())}
