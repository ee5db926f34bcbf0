"""Stone Age on a real table: its dice, cards and buildings as buttons."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from paleogym.authoring import Chip, Following, FormSection, Outcome, Question, Secret, View, counted, sentence, whose
from paleogym.stone_age.display import form, wording
from paleogym.stone_age.display.values import card_of
from paleogym.stone_age.rules.components import CARD_COUNT, ITEMS, RESOURCES, building_named

_FACES = range(1, 7)
_GIFTS = {"tool": "tool level", "agriculture": "field"}
_GROUPS = {"item_dice": "Gift dice", "food": "Food", "points": "Points", "one_use_tool": "One-use tool"}


def _card(view: View, name: str) -> Outcome:
    number = int(name.split()[1])
    card = card_of(view, number)
    group = _GROUPS.get(card.gain, "Resources" if card.gain.split()[-1] in RESOURCES else "Others")
    emblem = wording.TRADE_WORDS[card.scores][1] if card.scores in wording.TRADE_WORDS else card.scores
    scoring = Chip(emblem, wording.card_scoring(view, number).removesuffix(" symbol"))
    gain = Chip(text=f"{sentence(wording.card_gain(view, number))};")
    return Outcome([name], form.card_name(view, number), [scoring] if group == "Gift dice" else [gain, scoring], group)


def _building(name: str) -> Outcome:
    tile = name.removeprefix("building ")
    cost = wording.fixed_cost(building_named(tile))
    if not cost:
        return Outcome([name], form.building_name(tile), group="A cost of the builder's choice")
    chips = [*map(Chip, cost), Chip(text=f"{wording.points_for(cost)} points")]
    return Outcome([name], form.building_name(tile), chips, "A fixed cost")


def _dice(view: View) -> Iterator[Outcome]:
    if view["phase"] == "roll items":
        for face, item in zip(_FACES, ITEMS, strict=True):
            label = f"{face}: {_GIFTS.get(item, item)}"
            yield Outcome([f"roll {face}"], label, [Chip(item)], "One die at a time", str(face), face)
        return
    for face in _FACES:
        yield Outcome([f"roll {face}"], f"One die: {face}", group="One die at a time", key=str(face), pips=face)
    dice = view["pending"]["dice_left"]
    if dice == 1:
        return
    heading = f"The total of {'the other' if view['pending']['total'] else 'all'} {dice} dice"
    for total in range(dice, 6 * dice + 1):
        # The rules read only the total, so it is entered as the most even dice that make it.
        yield Outcome([f"roll {(total + die) // dice}" for die in range(dice)], str(total), group=heading)


class StoneAgeFollowing(Following):
    secret = "extra card"
    moment = "Enter the table as it stands when a tribe is about to place people, or to call a group home."
    views_alike = True

    def question(self, view: View) -> Question:
        seat = view["turn"]
        pending = view["pending"]
        roller = sentence(whose(self.names[seat]))
        dice = counted(pending["dice_left"], "die", "dice")
        match view["phase"]:
            case "roll":
                return Question(f"{roller} roll for {pending['good']}: {dice} to enter.", seat)
            case "roll items":
                return Question(f"{roller} roll for gifts: {dice} to enter.", seat)
            case "deal card":
                price = view["row"].index(None) + 1
                return Question(f"Which card is dealt to the place that costs {price}?", tile=f"card {price}")
            case "draw extra card":
                return Question("Which extra card did you draw?", seat)
        stack = next(number for number, stack in enumerate(view["stacks"], 1) if stack["height"] and not stack["top"])
        return Question(f"Which building is on top of stack {stack}?", tile=f"building {stack}")

    def outcomes(self, view: View, names: Sequence[str]) -> Iterable[Outcome]:
        if names[0].startswith("roll"):
            return _dice(view)
        if names[0].startswith("building"):
            return map(_building, names)
        return [_card(view, name) for name in sorted(names, key=lambda name: int(name.split()[1]))]

    def editable(self, view: View) -> bool:
        return view["phase"] in form.PHASES.values()

    def form(self, state: Any) -> Iterable[FormSection]:
        return form.Form(state.view(self.seat), self.seat, self.names, self.rules).sections()

    def position(self, state: Any, values: Mapping[str, Any]) -> dict[str, Any]:
        opening = state.game.new(0, manual_chance=True).to_dict()
        return opening | form.Form(state.view(self.seat), self.seat, self.names, self.rules).read(values)

    def secrets(self, state: Any) -> Sequence[Secret]:
        cards = {f"card {number}": number for number in range(1, CARD_COUNT + 1)}
        seen = state.view(self.seat)["players"]
        found = []
        for seat, player in enumerate(state.to_dict()["players"]):
            owner = whose(self.names[seat])
            for index, card in enumerate(player["cards"]):
                if card in seen[seat]["cards"]:
                    continue
                path = ("players", seat, "cards", index)
                if card == player["extra_card"]:
                    found.append(
                        Secret(f"What was {owner} extra card?", [path, ("players", seat, "extra_card")], cards)
                    )
                else:
                    found.append(Secret(f"Which is the next of {owner} face-down cards?", [path], cards))
        return found
