"""Stone Age as it is put to a person."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from paleogym.authoring import Board, Chip, Commentary, Event, Offer, Panel, Remark, View, counted, listing
from paleogym.stone_age.display import drawing, guide, narration, panels, wording
from paleogym.stone_age.display.drawing_valley import PAIR
from paleogym.stone_age.display.values import divisor_of, starvation_of, worth_of
from paleogym.stone_age.display.wording import GATHERED, at_home, mover_of, people, place, tally
from paleogym.stone_age.storage.component_file import PRINTED

_CHANCE = ("roll", "roll items", "deal card", "draw extra card", "reveal building")
_VILLAGE = {"field": "a field", "hut": "a person", "toolmaker": "a tool level"}


def _yield(view: View, more: int = 0) -> str:
    good = view["pending"]["good"]
    return f"{(view['pending']['total'] + more) // divisor_of(view, good)} {good}"


def _placement(action: str) -> tuple[int, str]:
    _, first, *rest = action.split()
    return (int(first), rest[0]) if first.isdigit() else (1 + (first == "hut"), " ".join([first, *rest]))


class StoneAgeCommentary(Commentary):
    title = "Stone Age"
    blurb = "Send your people to gather, feed them, and turn what they bring into buildings and cards."
    emblem = "mammoth"
    variants = {"Standard": {}, "Bought cards are secret": {"open_cards": False}}  # noqa: RUF012
    plurals = {  # noqa: RUF012
        "person": "people",
        **{thing: f"{thing}s" for thing in ("point", "field", "building", "card", narration.TOOL)},
    }
    score_parts = {  # noqa: RUF012
        "card points": "cards that score at once",
        "culture": "culture (symbols on cards)",
        "trades": "trades (figures on cards)",
        "resources": "leftover resources",
    }

    def prompt(self, view: View) -> str:
        pending, own = view["pending"], view["players"][self.seat]
        match view["phase"]:
            case "place":
                return f"Send people to a spot: {at_home(own)} left."
            case "resolve":
                return "Call your people home from one of their spots. Gather before you buy."
            case "use tools":
                return f"Your total for {pending['good']} is {pending['total']}. Add a tool, or collect."
            case "pay":
                return self._payment(view)
            case "feed" if pending["paid"]:
                return f"Pay {counted(pending['owed'], 'more resource')} in place of food."
            case "feed":
                return f"You are {pending['owed']} food short. Pay a resource for each, or go hungry."
        return "Take one of the gift dice."

    def _payment(self, view: View) -> str:
        spot, owed, paid = (view["pending"][key] for key in ("spot", "owed", "paid"))
        building = None if spot.startswith("card") else wording.building_at(view, spot)
        if paid and building and not building.kinds:
            return f"You have paid {tally(paid)} for {spot}. Pay up to {owed} more, or finish it."
        if paid:
            return f"You have paid {tally(paid)} for {spot}. Pay {owed} more."
        if building is None:
            gain = wording.card_words(view, wording.card_at(view, spot))
            return f"Buy {spot} for any {counted(owed, 'resource')}? It gives {gain}."
        return f"Put up {spot} for {tally(wording.fixed_cost(building)) or wording.free_cost(building)}, or decline."

    def meanwhile(self, view: View) -> str:
        return (
            "The game is over."
            if view["phase"] in ("ended", "cut short")
            else f"Waiting for {self.names[mover_of(view)]}…"
        )

    def label(self, view: View, action: str) -> str:
        (verb, _, rest), pending = action.partition(" "), view["pending"]
        match verb:
            case "place":
                count, spot = _placement(action)
                good = GATHERED.get(spot)
                average = f" (about {_average(view, count, good):.1f} {good})" if good else ""
                return f"Send {people(count)} to {place(spot)}{average}"
            case "resolve":
                return f"Call home from {place(rest)}: {self._return(view, rest).lower()}"
            case "collect":
                return f"Collect {_yield(view)}"
            case "use":
                return f"Add a {rest[:-2]} of {rest[-1]}, which makes {_yield(view, int(rest[-1]))}"
            case "pay" if view["phase"] == "feed":
                return f"Feed with 1 {rest}"
            case "pay":
                worth = f" ({worth_of(rest)} points)" * pending["spot"].startswith("building")
                return f"Pay 1 {rest} for {pending['spot']}{worth}"
            case "build" if pending["paid"]:
                return f"Finish {pending['spot']} and score {wording.points_for(pending['paid'])} points"
            case "build":
                cost = wording.fixed_cost(wording.building_at(view, pending["spot"]))
                return f"Pay {listing(tally(cost).split(', '))}, and score {wording.points_for(cost)} points"
            case "decline":
                return f"Decline {pending['spot']}"
            case "starve":
                return f"Go hungry, and lose {starvation_of(view)} points"
            case "take":
                return f"Use up the card: take {rest}"
        return f"Take {wording.GIFTS.get(rest, '1 ' + rest)}"

    def _return(self, view: View, spot: str) -> str:
        if spot in GATHERED:
            return f"Roll {counted(view['players'][self.seat]['placed'][spot], 'die', 'dice')}"
        return f"Get {_VILLAGE[spot]}" if spot in _VILLAGE else "Buy or decline"

    def offer(self, view: View, action: str) -> Offer | None:
        verb, _, rest = action.partition(" ")
        if verb == "place":
            return Offer(_placement(action)[1], "Send here")
        if verb == "resolve":
            return Offer(rest, self._return(view, rest), direct=True)
        if verb == "use":
            return Offer(rest, _yield(view, int(rest[-1])), direct=True)
        if verb == "pay":
            return Offer(f"own {rest}", f"1 {rest}", direct=True)
        if verb == "pick":
            return Offer(f"gift {rest}", "Take", direct=True)
        return Offer(PAIR, "Choose") if verb == "take" else None

    def panels(self, view: View) -> Iterable[Panel]:
        return panels.panels(view, self.seat, self.names)

    def board(self, view: View, narrow: bool) -> Board:
        return drawing.board(view, self.seat, self.names, narrow)

    def status(self, view: View) -> Sequence[Chip]:
        own = view["players"][self.seat]
        need = max(0, own["people"] - own["agriculture"] - own["food"])
        warns = need > 0 and view["phase"] in ("place", "resolve", "use tools", "pay")
        last = " (the last)" if wording.is_last_round(view) else ""
        return [
            Chip(text=f"Round {view['round']}{last}"),
            *panels.stock(own),
            *[Chip(text=f"{need} food short")] * warns,
        ]

    def guide(self) -> Iterable[Panel]:
        return guide.guide(self.rules.options.components or PRINTED, len(self.names))

    def unsettled(self, view: View) -> bool:
        return view["phase"] in _CHANCE

    def tell(self, before: View, events: Sequence[Event], after: View) -> Iterator[Remark]:
        return iter(narration.Narration(before, events, after, self.names))

    def final_scoring(self, view: View, seat: int) -> Iterator[Remark]:
        return narration.final_scoring(view, seat)

    def deed(self, view: View, group: str, name: str) -> str | None:
        if group == "Spots":
            return f"get {place(name)}" if name in _VILLAGE else None
        if group == "Cards":
            card = int(name.partition(":")[0])
            if card not in view["row"]:
                return None
            return f"buy card {view['row'].index(card) + 1} ({wording.card_scoring(view, card)})"
        stacks = [number for number, stack in enumerate(view["stacks"], 1) if stack["top"] == name]
        return f"put up building {' or '.join(map(str, stacks))}" if stacks else None

    def has_secret(self, view: View) -> bool:
        own = view["players"][self.seat]
        return bool(own["extra_card"] or (own["cards"] and not self.rules.options.open_cards))


def _average(view: View, dice: int, good: str) -> float:
    """The mean yield without tools."""
    chances = np.ones(1)
    for _ in range(dice):
        chances = np.convolve(chances, np.full(6, 1 / 6))
    return float(chances @ ((dice + np.arange(len(chances))) // divisor_of(view, good)))
