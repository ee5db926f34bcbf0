"""Stone Age, designed by Bernd Brunnhofer: dice and workers, for 2 to 4 players."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass
from typing import Any

from paleogym.authoring import EntityKind, Kernels, Rules, Statistics
from paleogym.stone_age import entities
from paleogym.stone_age.display.commentary import StoneAgeCommentary
from paleogym.stone_age.display.following import StoneAgeFollowing
from paleogym.stone_age.rules import actions, choices, knowledge, layout, moves, rounds, statistics
from paleogym.stone_age.rules.components import GOODS, RESOURCES, SPOTS, SYMBOLS, TRADES, Box
from paleogym.stone_age.rules.tribe import goods_points
from paleogym.stone_age.storage import component_file
from paleogym.stone_age.storage import positions as storage
from paleogym.util import checks


class StoneAge(Rules):
    name = "stone_age"
    version = 0
    player_counts = (2, 3, 4)
    needs_mixing = False  # its only secrets are cards that score at the end, which leave nothing to bluff about
    short_game = {"max_rounds": 2}  # noqa: RUF012
    file_options = ("components",)
    legal_reads_secrets = False
    history_fields = ("starved", "loaded_with")
    commentary = StoneAgeCommentary
    following = StoneAgeFollowing
    position = layout.Position
    observation = layout.Observation
    config = layout.Tables
    action_names = actions.NAMES
    kernels = Kernels(
        setup=rounds.setup,
        acting=rounds.acting,
        legal=choices.legal,
        apply=moves.apply,
        chance_count=moves.chance_count,
        apply_chance=moves.apply_chance,
        observe=knowledge.observe,
        status=rounds.status,
        score=knowledge.score,
        winners=knowledge.winners,
        resample=knowledge.resample,
    )

    @dataclass
    class Options:
        max_rounds: int = 100
        open_cards: bool = True
        components: Any = None  # a TOML file's path or a dictionary; then every value, or None if all are as printed

        def __post_init__(self) -> None:
            self.max_rounds = checks.integer(self.max_rounds, "max_rounds", 1, layout.MAX_ROUNDS)
            self.open_cards = checks.boolean(self.open_cards, "open_cards")
            if self.components is not None:
                resolved = component_file.resolve(self.components)
                self.components = None if resolved == component_file.PRINTED else resolved

    def __init__(self, players: int, options: Options) -> None:
        super().__init__(players, options)
        self.box = Box() if options.components is None else component_file.box_of(options.components)
        self.lowest_score = -self.box.starvation * options.max_rounds
        # A full track, less than 1,200 from cards, and at most 30 resources a round.
        self.highest_score = layout.MAX_SCORE + 1200 + 30 * options.max_rounds
        if self.lowest_score < (lowest := layout.Tribe.fields["score"].low):
            raise ValueError(f"starvation times max_rounds may be at most {-lowest}, not {-self.lowest_score}")

    def stored_options(self) -> dict[str, Any]:
        return {name: value for name, value in super().stored_options().items() if value is not None}

    def configure(self, config: Any) -> None:
        config.max_rounds = self.options.max_rounds
        config.open_cards = self.options.open_cards
        config.starting_people = [start[0] for start in self.box.start]
        config.starting_goods = [start[1:] for start in self.box.start]
        config.starvation, config.divisors = self.box.starvation, self.box.divisors
        config.laps = [step % self.players for step in range(len(config.laps))]
        config.placements = actions.PLACEMENTS
        config.building_copies = [building.copies for building in self.box.buildings]
        for face, building in zip(config.buildings[1:], self.box.buildings, strict=True):
            face.cost, face.count, face.kinds = building.cost, building.count, building.kinds
            face.points = component_file.points_of(building.cost)
        for face, card in zip(config.cards[1:], self.box.cards, strict=True):
            gain, scores = face.gain, face.scores
            if card.gain in GOODS:
                gain.goods[GOODS.index(card.gain)] = card.amount
            elif card.gain.startswith("roll for "):
                gain.roll_for[RESOURCES.index(card.gain.removeprefix("roll for "))] = 1
            else:
                gain[card.gain] = card.amount
            if card.scores in SYMBOLS:
                scores.symbols[SYMBOLS.index(card.scores)] = 1
            else:
                scores.trades[TRADES.index(card.scores)] = card.figures

    def components(self) -> dict[str, Any]:
        values = deepcopy(self.options.components or component_file.PRINTED)
        return {
            **{key: values[key] for key in ("start", "starvation", "divisors")},
            "cards": [{"number": number, **card._asdict()} for number, card in enumerate(self.box.cards, 1)],
            "buildings": [
                {**asdict(building), "cost": dict(zip(RESOURCES, building.cost, strict=True))}
                for building in self.box.buildings
                for _ in range(building.copies)
            ],
        }

    def score_parts(self, position: Any, seat: int) -> dict[str, int]:
        parts = dict(
            zip(statistics.PARTS, statistics.score_parts(position.record, self.tables.record, seat), strict=True)
        )
        if not parts["earlier"]:
            del parts["earlier"]
        return parts

    def statistics(self) -> Statistics:
        cards = [
            f"{number}: {card.gain}{f' {card.amount}' * (card.amount > 1)}, "
            f"{f'{card.figures} ' * (card.scores in TRADES)}{card.scores}".replace("_", " ")
            for number, card in enumerate(self.box.cards, 1)
        ]
        groups = {"Spots": SPOTS, "Cards": cards, "Buildings": self.box.building_names}
        return Statistics(groups, statistics.count, statistics.round_of)

    def entity_kinds(self) -> Mapping[str, EntityKind]:
        return entities.KINDS

    def chance_name(self, position: Any, outcome: int) -> str:
        phase = position.phase
        if phase in (layout.ROLLING, layout.ROLLING_ITEMS):
            return f"roll {outcome + 1}"
        if phase == layout.REVEALING:
            return f"building {self.box.building_names[moves.nth_of(position['unseen_buildings'], outcome)]}"
        return f"card {1 + moves.nth_of(position['deck'], outcome)}"

    def conceals(self, position: Any, seat: int) -> bool:
        return bool(position.phase == layout.DRAWING and position.turn != seat)

    def to_dict(self, position: Any) -> dict[str, Any]:
        return storage.to_dict(position, self.players, self.box)

    def from_dict(self, data: Mapping[str, Any], position: Any) -> None:
        storage.from_dict(data, position, self.tables, self.box)

    def view(self, position: Any, seat: int, observation: Any) -> dict[str, Any]:
        view: dict[str, Any] = self.to_dict(position) | {"deck_size": int(position.deck_size)}
        if self.options.components is not None:
            view["components"] = deepcopy(self.options.components)
        for other, player in enumerate(view["players"]):
            seen = observation.players[(other - seat) % self.players]
            player["projected"] = int(seen.score + seen.culture_points + seen.trade_points) + goods_points(seen.record)
            if other != seat:
                known = [card for card in player["cards"] if not observation.unseen_cards[card - 1]]
                player["cards"] = known + [None] * (len(player["cards"]) - len(known))
                player["extra_card"] = None
        return view
