"""Rise of Tribes, designed by Brad Brooks: hexes, dice queues and conflict, for 2 to 4 players."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from paleogym.authoring import EntityKind, Kernels, Rules, Statistics
from paleogym.rise_of_tribes import entities
from paleogym.rise_of_tribes.display.commentary import RiseOfTribesCommentary
from paleogym.rise_of_tribes.display.following import RiseOfTribesFollowing
from paleogym.rise_of_tribes.display.wording import cost_text
from paleogym.rise_of_tribes.rules import actions, choices, knowledge, layout, moves, statistics, tribe, turns
from paleogym.rise_of_tribes.rules.board import DIRECTIONS, MAX_HEXES, hexes_for
from paleogym.rise_of_tribes.rules.components import ACTIONS, EFFECTS, EVENTS, FACES, KINDS, TERRAINS
from paleogym.rise_of_tribes.rules.hexes import chart_crossings
from paleogym.rise_of_tribes.storage import positions as storage
from paleogym.rise_of_tribes.storage import soundness
from paleogym.rise_of_tribes.storage.component_file import resolve
from paleogym.rise_of_tribes.storage.positions import listed
from paleogym.util import checks


def _mask(numbers: Iterable[int]) -> int:
    return sum(1 << number for number in numbers)


class RiseOfTribes(Rules):
    name = "rise_of_tribes"
    version = 0
    player_counts = (2, 3, 4)
    short_game = {"max_rounds": 2}  # noqa: RUF012
    file_options = ("components",)
    legal_reads_secrets = False
    lowest_score = 0
    highest_score = layout.MAX_SCORE
    commentary = RiseOfTribesCommentary
    following = RiseOfTribesFollowing
    position = layout.Position
    observation = layout.Observation
    config = layout.Tables
    kernels = Kernels(
        setup=turns.setup,
        acting=turns.acting,
        legal=choices.legal,
        apply=moves.apply,
        chance_count=moves.chance_count,
        apply_chance=moves.apply_chance,
        observe=knowledge.observe,
        status=turns.status,
        score=knowledge.score,
        winners=tribe.winners,
        resample=knowledge.resample,
    )

    @dataclass
    class Options:
        max_rounds: int = 100
        events: bool = True
        components: Any = None  # a TOML file's path or a dictionary; then every value, resolved

        def __post_init__(self) -> None:
            self.max_rounds = checks.integer(self.max_rounds, "max_rounds", 1, layout.MAX_ROUNDS)
            self.events = checks.boolean(self.events, "events")
            self.components = resolve(self.components)

    def __init__(self, players: int, options: Options) -> None:
        super().__init__(players, options)
        self.deck: list[str] = options.components["deck"]
        self.action_names = actions.names(self.deck)

    def configure(self, config: Any) -> None:
        config.max_rounds = self.options.max_rounds
        config.events = self.options.events
        self._configure_components(config, self.options.components)
        hexes = hexes_for(self.players)
        config.hexes = _mask(range(len(hexes)))
        for number, hex in enumerate(hexes):
            config.neighbours[number] = _mask(hex.neighbours)
            config.rim_partners[number] = _mask(hex.rim_partners)
            config.rim |= bool(hex.rim_partners) << number
            for direction, target in enumerate(hex.steps):
                if target is not None:
                    config.exits[direction] |= 1 << number
                    config.steps[MAX_HEXES * direction + number] = number, target

    def _configure_components(self, config: Any, components: Mapping[str, Any]) -> None:
        board, costs = components["actions"], components["village_costs"]
        config.first_queue[:] = [FACES.index(face) for face in board["queue"]]
        config.printed.power[:] = [list(board[action].values()) for action in ACTIONS]
        config.printed.resources_per_hex = board["resources_per_hex"]
        config.cost_cards = len(costs)
        config.village_costs[: len(costs)] = [list(cost.values()) for cost in costs]
        for number, goal in enumerate(components["goals"].values()):
            if goal["min_players"] <= self.players:
                face = config.printed.goals[number]
                config.deck |= 1 << number
                config.kinds[number] = KINDS.index(goal["kind"])
                face["kind"][config.kinds[number]] = 1
                face["size"], face["points"] = goal["size"], goal["points"]
                face["cost"] = list(goal["cost"].values())
                config.developments |= (goal["kind"] in EFFECTS) << number
                config.within_size[config.kinds[number], goal["size"] :] |= 1 << number
                for resource, amount in enumerate(goal["cost"].values()):
                    config.within_cost[resource, amount:] |= 1 << number

    def components(self) -> dict[str, Any]:
        hexes = [
            {
                "q": hex.q,
                "r": hex.r,
                "neighbours": hex.neighbours,
                "steps": dict(zip(DIRECTIONS, hex.steps, strict=True)),
            }
            for hex in hexes_for(self.players)
        ]
        edges = [[one, other] for one, hex in enumerate(hexes_for(self.players)) for other in hex.neighbours]
        return deepcopy(self.options.components) | {"events": list(EVENTS), "hexes": hexes, "edges": edges}

    def score_parts(self, position: Any, seat: int) -> dict[str, int]:
        return dict(
            zip(statistics.PARTS, statistics.score_parts(position.record, self.tables.record, seat), strict=True)
        )

    def statistics(self) -> Statistics:
        groups = {"Actions": ACTIONS, "Events, by who drew them": EVENTS, "Goals": self.deck}
        return Statistics(groups, statistics.count, statistics.round_of)

    def entity_kinds(self) -> Mapping[str, EntityKind]:
        return entities.entity_kinds(self.players, self.deck)

    def chance_name(self, position: Any, outcome: int) -> str:
        phase = position.phase
        if phase == layout.ROLLING:
            return "roll " + " and ".join(FACES[face] for face in sorted(divmod(outcome, len(FACES))))
        if phase == layout.DRAWING_GOAL:
            goal = listed(position.holdings[position.current].deck_top, self.deck)[outcome]
            return f"goal {goal.replace('_', ' ')}"
        if phase == layout.DRAWING_EVENT:
            return f"event {listed(position.event_deck, EVENTS)[outcome]}"
        if phase == layout.LAYING_MAP:
            return f"tile {TERRAINS[moves.nth_tile(position.record, self.tables.record, outcome)]}"
        card = listed(moves.undealt_costs(position.record, self.tables.record))[outcome]
        return f"cost card {card}: {cost_text(self.options.components['village_costs'][card])}"

    def to_dict(self, position: Any) -> dict[str, Any]:
        return storage.to_dict(position, self.players, self.deck)

    def from_dict(self, data: Mapping[str, Any], position: Any) -> None:
        storage.Reader(position, self.tables, self.deck).read(data)
        if position.phase != layout.LAYING_MAP:
            chart_crossings(position.record, self.tables.record)
        soundness.check(position, self.tables)

    def view(self, position: Any, seat: int, observation: Any) -> dict[str, Any]:
        components = deepcopy(self.options.components)
        view = self.to_dict(position) | {key: components[key] for key in ("actions", "goals")}
        view["events"]["deck"] = listed(position.event_deck, EVENTS)
        for player, counts in zip(view["players"], position.tribes, strict=False):
            card = player["cost_card"]
            player["village_cost"] = None if card is None else components["village_costs"][card]
            player["supply"] = int(counts.supply)
            player["deck_size"] = int((counts.deck > 0).sum())
        return view
