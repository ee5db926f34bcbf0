"""Rise of Tribes on a real table: its dice, cards and tiles as buttons."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from paleogym.authoring import Chip, Following, FormSection, Outcome, Secret, View, sentence, whose
from paleogym.rise_of_tribes.display import form
from paleogym.rise_of_tribes.display.wording import YIELDS


def _outcome(name: str) -> Outcome:
    kind, _, rest = name.partition(" ")
    if kind == "roll":
        first, second = rest.split(" and ")
        return Outcome([name], sentence(rest), [Chip(first), Chip(second, sentence(rest))])
    if kind == "tile":
        return Outcome([name], sentence(rest), [Chip(YIELDS[rest], sentence(rest))])
    return Outcome([name], sentence(rest.rpartition(": ")[2]))


class RiseOfTribesFollowing(Following):
    moment = "Enter the table as it stands when a tribe has scored its villages and is about to roll."

    def question(self, view: View) -> str:
        tribe = whose(self.names[view["current"]])
        match view["phase"]:
            case "roll":
                return f"What do {tribe} dice show?"
            case "draw goal":
                return f"Which goal comes from {tribe} deck?"
            case "draw event":
                return "Doubles. Which event is drawn?"
            case "lay map":
                hex = view["terrain"].index(None)
                return f"Which tile is hex {hex}? {form.place_of(hex, len(self.names))}"
        return f"What do {tribe} villages cost?"

    def outcomes(self, view: View, names: Sequence[str]) -> Iterable[Outcome]:
        return map(_outcome, names)

    def editable(self, view: View) -> bool:
        return view["phase"] in ("roll", "return")

    def form(self, state: Any) -> Iterable[FormSection]:
        return form.Form(state.view(self.seat), self.names, self.rules).sections()

    def position(self, state: Any, values: Mapping[str, Any]) -> dict[str, Any]:
        opening = state.game.new(0, manual_chance=True).to_dict()
        return opening | form.Form(state.view(self.seat), self.names, self.rules).read(values)

    def secrets(self, state: Any) -> Sequence[Secret]:
        return []
