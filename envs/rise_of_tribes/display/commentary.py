"""Rise of Tribes as it is put to a person."""

from collections.abc import Iterable, Iterator, Sequence

from paleogym.authoring import Board, Chip, Commentary, Event, Offer, Panel, Remark, View, counted, sentence, whose
from paleogym.rise_of_tribes.display import drawing, guide, panels, wording
from paleogym.rise_of_tribes.display.narration import Narration
from paleogym.rise_of_tribes.display.wording import EVENT_RULES, active, goal_title, goods
from paleogym.rise_of_tribes.rules import components as box
from paleogym.rise_of_tribes.rules.components import ACTIONS, ITEMS, RESOURCES

_PROMPTS = {
    "choose action": "Put one of your dice on an action.",
    "grow": "Add a member to one of your hexes: {left} left.",
    "move": "Choose a hex to move a member from, and then where to: {left} left.",
    "gather": "Gather from one of your hexes: {left} left. Hexes of one kind are alike, so one of each is offered.",
    "recycle": "You may swap one goal for each of your villages. Then draw.",
    "develop": "Build villages and complete goals, or end your turn.",
    "shoot": "A conflict is about to break out on hex {hex}. You may first use your Bow.",
    "discover": "You have moved in among rivals, so take a resource from the Discovery.",
    "take resources": "You start late, so take two resources.",
    "resettle": f"Event: Abandoned village. {EVENT_RULES['abandoned village']}",
    "bid": f"Event: Chieftain. {EVENT_RULES['chieftain']} The bid is {{bid}}.",
    "hand out": "Pay your bid to the rivals, one resource at a time: {left} left.",
    "place tribe": "Choose the hex where your tribe starts. Lakes give food, forests wood and mountains stone.",
    "place third member": "Put your third member on a neighbouring hex.",
    "return": "Your tribe was wiped out. Choose the hex where it comes back.",
    "land canoe": "Choose where the Canoe from hex {hex} lands.",
    "sacrifice": "Choose the hex that gives a member to the Altar.",
    "place invaders": f"Event: Invaders. {EVENT_RULES['invaders']} Choose their hex.",
    "place mammoth": f"Event: Mammoth. {EVENT_RULES['mammoth']} Choose its hex.",
    "place sabertooth": f"Event: Sabertooth. {EVENT_RULES['sabertooth']} Choose its hex.",
    "move sabertooth": "Doubles move the sabertooth. Choose a mountain: it kills one member of each tribe there.",
    "place volcano": f"Event: Volcano. {EVENT_RULES['volcano']} Choose its two hexes.",
    "lose member": "The volcano erupts. Choose where you lose a member: {left} left.",
}
# What choosing a hex does in each phase: its label, its caption, and whether it is harmless enough for one click.
_CHOICES = {
    "place tribe": ("Start on hex {}", "Start", False),
    "place third member": ("Put a member on hex {}", "Settle", True),
    "return": ("Come back on hex {}", "Return", True),
    "land canoe": ("Land the Canoe on hex {}", "Land", True),
    "sacrifice": ("Give up a member on hex {}, and score 1 point", "Give 1", False),
    "place invaders": ("Put the invaders on hex {}", "Place", False),
    "place mammoth": ("Put the mammoth on hex {}", "Place", False),
    "place sabertooth": ("Put the sabertooth on hex {}, where it kills one member of each tribe", "Place", False),
    "move sabertooth": ("Send the sabertooth to hex {}, where it kills one member of each tribe", "Send", False),
    "place volcano": ("Put the volcano beside hex {}", "Place", False),
    "lose member": ("Lose a member on hex {}", "Lose 1", False),
}
_TAKES_A_MEMBER = ("move", "sacrifice", "lose member", "choose action", "place sabertooth", "move sabertooth")
_LABELS = {
    "stop growing": "Stop growing",
    "stop moving": "Stop moving",
    "end turn": "End your turn",
    "drop out": "Drop out of the auction",
    "shoot invader": "Shoot an invader",
}


class RiseOfTribesCommentary(Commentary):
    title = "Rise of Tribes"
    blurb = "Spread over a map of hexes, build villages and meet goals in a race to 15 points."
    emblem = "volcano"
    variants = {"Standard": {}, "Without events": {"events": False}}  # noqa: RUF012
    plurals = {thing: f"{thing}s" for thing in ("point", "member", "village")}  # noqa: RUF012

    def prompt(self, view: View) -> str:
        return _PROMPTS[view["phase"]].format(**view["pending"])

    def meanwhile(self, view: View) -> str:
        over = view["phase"] in ("ended", "cut short")
        return "The game is over." if over else f"Waiting for {self.names[view['decider']]}…"

    def label(self, view: View, action: str) -> str:
        match action.split():
            case [verb, "with", face] if verb in ACTIONS:
                power = wording.units(verb, wording.power(view, self.seat, verb, face))
                return f"Put your {face} on {verb.upper()}: {power}"
            case ["grow", "on", hex]:
                return f"Add a member to hex {hex}"
            case ["move", *_]:
                origin, target = wording.step(view, action)
                return f"Move a member from hex {origin} to hex {target}{self._desertion(view, origin)}"
            case ["canoe", "from", hex]:
                return f"Take the Canoe from hex {hex}, as one step{self._desertion(view, int(hex))}"
            case ["gather", *_]:
                place, good, parts = wording.harvest(view, action)
                return f"Gather {sum(parts.values())} {good} from hex {place}"
            case ["choose", "hex", hex]:
                return _CHOICES[view["phase"]][0].format(hex) + self._desertion(view, int(hex))
            case ["shoot", "rival", steps]:
                return f"Shoot one of {whose(self.names[(self.seat + int(steps)) % len(self.names)])} members"
            case ["decline"]:
                return "Do not shoot" if view["phase"] == "shoot" else "Do not build"
            case ["recycle", *words]:
                return f"Swap {goal_title(' '.join(words))} for a new goal"
            case ["draw", "goals"]:
                fresh = min(view["pending"]["left"], view["players"][self.seat]["deck_size"])
                return f"Draw {counted(fresh + len(view['pending']['recycled']), 'goal')}"
        return _LABELS.get(action) or self._price(view, action)

    def _desertion(self, view: View, hex: int) -> str:
        """A warning, to follow the label of an action that takes the last member from a village."""
        if view["phase"] not in _TAKES_A_MEMBER or not wording.deserts(view, self.seat, hex):
            return ""
        unless = ", unless another moves in during this MOVE" if view["phase"] == "move" else ""
        return f". You lose your village on hex {hex}{unless}"

    def _price(self, view: View, action: str) -> str:
        """The label of an action that costs something."""
        match action.split():
            case ["hunt", "mammoth", _, face]:
                return f"Spend your {face} to hunt the mammoth: gain {box.MAMMOTH_FOOD} food and 1 point"
            case ["tame", "mammoth", _, face]:
                return (
                    f"Spend your {face} to tame the mammoth: pay {box.MAMMOTH_FOOD} food for {box.TAMING_POINTS} points"
                )
            case ["hunt", "sabertooth", _, face]:
                desertion = self._desertion(view, active(view)["sabertooth"]["hex"])
                return f"Spend your {face} and a member to kill the sabertooth, for 1 point{desertion}"
            case ["complete", *words]:
                goal = view["goals"][name := wording.goal_named(view, " ".join(words))]
                return (
                    f"Complete {goal_title(name)}: pay {goods(goal['cost'])}, score {counted(goal['points'], 'point')}"
                )
            case ["build", "on", hex]:
                own = view["players"][self.seat]["village_cost"]
                cost = dict.fromkeys(RESOURCES, 1) if view["phase"] == "resettle" else own
                return f"Build a village on hex {hex}: pay {goods(cost)}"
            case ["buy", item]:
                return f"Buy the {item.title()}: pay {active(view)[item]['price']} {RESOURCES[ITEMS.index(item)]}"
            case ["offer", count, *good]:
                cost = dict.fromkeys(RESOURCES if good == ["of", "each"] else good, int(count))
                return f"Offer a member for 1 point: pay {goods(cost)}"
            case ["learn", "for", resource]:
                return f"Draw a goal: pay 1 {resource}"
            case ["bid"]:
                return f"Bid {view['pending']['bid'] + 1}: if you win, you pay that many resources"
            case ["give", resource]:
                return f"Give 1 {resource} to {self.names[wording.recipient(view)]}"
        return sentence(action)

    def offer(self, view: View, action: str) -> Offer | None:
        match action.split():
            case [verb, "with", _] if verb in ACTIONS:
                powers = sorted({wording.power(view, self.seat, verb, face) for face in view["turn"]["dice"]})
                return Offer(verb, "Get " + f"{powers[0]} or " * (len(powers) - 1) + wording.units(verb, powers[-1]))
            case [_, "mammoth" | "sabertooth" as animal, "with", _]:
                return Offer(animal, "Spend a die")
            case ["grow", "on", hex]:
                return Offer(f"hex {hex}", "Add 1", direct=True)
            case ["move", *_]:
                origin, target = wording.step(view, action)
                deserts = wording.deserts(view, self.seat, origin)
                return Offer(f"hex {origin}", "Move 1", target=f"hex {target}", confirm=deserts)
            case ["canoe", "from", hex]:
                return Offer(f"hex {hex}", "Move 1")
            case ["gather", *_]:
                place, good, parts = wording.harvest(view, action)
                return Offer(f"hex {place}", f"+{sum(parts.values())} {good}", direct=True)
            case ["choose", "hex", hex]:
                return Offer(f"hex {hex}", *_CHOICES[view["phase"]][1:])
            case ["build", "on", hex]:
                return Offer(f"hex {hex}", "Build")
            case ["recycle" | "complete" as verb, *words]:
                caption = "Swap" if verb == "recycle" else "Complete"
                return Offer(f"goal {wording.goal_named(view, ' '.join(words))}", caption)
            case ["buy", item]:
                return Offer(item, "Buy")
            case ["offer", *_]:
                return Offer("own altar", "Make an offering")
            case ["learn", *_]:
                return Offer("shared knowledge", "Buy a goal")
        return None

    def panels(self, view: View) -> Iterable[Panel]:
        return panels.panels(view, self.seat, self.names)

    def board(self, view: View, narrow: bool) -> Board:
        return drawing.board(view, self.seat, self.names, narrow)

    def status(self, view: View) -> Sequence[Chip]:
        own = view["players"][self.seat]
        dice = [Chip(face, f"{face} die", f"a {face} to spend") for face in view["turn"]["dice"]]
        score = Chip("points", str(own["score"]), counted(own["score"], "point"))
        return [
            Chip(text=f"Round {view['round']}"),
            score,
            *panels.stock(own),
            *dice,
        ]

    def guide(self) -> Iterable[Panel]:
        return guide.guide(self.rules.options.components, len(self.names), self.rules.options.events)

    def tell(self, before: View, events: Sequence[Event], after: View) -> Iterator[Remark]:
        return iter(Narration(before, events[0], after, self.names))

    def deed(self, view: View, group: str, name: str) -> str | None:
        return f"complete the goal {goal_title(name)}" if group == "Goals" else None

    def has_secret(self, view: View) -> bool:
        return False
