"""Rise of Tribes on a real table: its dice, cards and tiles as buttons."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from paleogym.authoring import Chip, Following, FormSection, Outcome, Question, Secret, View, sentence, whose
from paleogym.rise_of_tribes.display import form
from paleogym.rise_of_tribes.display.wording import YIELDS


def _outcome(name: str) -> Outcome:
    kind, _, rest = name.partition(" ")
    if kind == "roll":
        first, second = rest.split(" and ")
        return Outcome([name], sentence(rest), [Chip(first), Chip(second, sentence(rest))])
    if kind == "tile":
        return Outcome([name], sentence(rest), [Chip(YIELDS[rest], sentence(rest))])
    if kind == "cost":
        cost = rest.partition(": ")[2]
        return Outcome([name], cost, [Chip(good, count) for count, good in re.findall(r"(\d+) (\w+)", cost)])
    return Outcome([name], sentence(rest))


class RiseOfTribesFollowing(Following):
    moment = "Enter the table as it stands when a tribe has scored its villages and is about to roll."

    def question(self, view: View) -> Question:
        seat = view["current"]
        tribe = whose(self.names[seat])
        match view["phase"]:
            case "roll":
                return Question(f"What do {tribe} dice show?", seat)
            case "draw goal":
                return Question(f"Which goal comes from {tribe} deck?", seat)
            case "draw event":
                return Question("Doubles. Which event is drawn?", seat)
            case "lay map":
                hex = view["terrain"].index(None)
                return Question(f"Which tile is hex {hex}?", tile=f"hex {hex}")
        return Question(f"What do {tribe} villages cost?", seat)

    def outcomes(self, view: View, names: Sequence[str]) -> Iterable[Outcome]:
        outcomes = map(_outcome, names)
        return outcomes if view["phase"] == "roll" else sorted(outcomes, key=lambda outcome: outcome.label)

    def editable(self, view: View) -> bool:
        return view["phase"] in ("roll", "return")

    def form(self, state: Any) -> Iterable[FormSection]:
        return form.Form(state.view(self.seat), self.names, self.rules).sections()

    def position(self, state: Any, values: Mapping[str, Any]) -> dict[str, Any]:
        opening = state.game.new(0, manual_chance=True).to_dict()
        return opening | form.Form(state.view(self.seat), self.names, self.rules).read(values)

    def secrets(self, state: Any) -> Sequence[Secret]:
        return []
