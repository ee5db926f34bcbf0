"""Stone Age, designed by Bernd Brunnhofer: dice and workers, for 2 to 4 players."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from inspect import unwrap
from typing import Any

from paleogym.authoring import Kernels, Rules
from paleogym.stone_age.display import drawing, text
from paleogym.stone_age.display.commentary import StoneAgeCommentary
from paleogym.stone_age.display.summary import SUMMARY
from paleogym.stone_age.rules import actions, choices, knowledge, layout, moves, rounds
from paleogym.stone_age.rules.components import (
    BUILDING_NAMES,
    BUILDINGS,
    CARDS,
    GOODS,
    RESOURCES,
    STARVATION_PENALTY,
    SYMBOLS,
    TRADES,
    WOOD,
)
from paleogym.stone_age.rules.tribe import goods_points, worth
from paleogym.stone_age.storage import positions as storage
from paleogym.util import checks


class StoneAge(Rules):
    name = "stone_age"
    version = 0
    player_counts = (2, 3, 4)
    short_game = {"max_rounds": 2}  # noqa: RUF012
    commentary = StoneAgeCommentary
    position = layout.Position
    observation = layout.Observation
    config = layout.Tables
    action_names = actions.NAMES
    summary = SUMMARY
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

        def __post_init__(self) -> None:
            self.max_rounds = checks.integer(self.max_rounds, "max_rounds", 1, layout.MAX_ROUNDS)
            self.open_cards = checks.boolean(self.open_cards, "open_cards")

    def __init__(self, players: int, options: Options) -> None:
        super().__init__(players, options)
        self.lowest_score = -STARVATION_PENALTY * options.max_rounds

    def configure(self, config: Any) -> None:
        config.max_rounds = self.options.max_rounds
        config.open_cards = self.options.open_cards
        config.laps = [step % self.players for step in range(len(config.laps))]
        config.placements = actions.PLACEMENTS
        config.building_copies = [building.copies for building in BUILDINGS]
        for face, building in zip(config.buildings[1:], BUILDINGS, strict=True):
            face.cost, face.count, face.kinds = building.cost, building.count, building.kinds
            face.points = sum(count * unwrap(worth)(WOOD + index) for index, count in enumerate(building.cost))
        for face, card in zip(config.cards[1:], CARDS, strict=True):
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
        return {
            "cards": [{"number": number, **card._asdict()} for number, card in enumerate(CARDS, 1)],
            "buildings": [
                {**asdict(building), "cost": dict(zip(RESOURCES, building.cost, strict=True))}
                for building in BUILDINGS
                for _ in range(building.copies)
            ],
        }

    def chance_name(self, position: Any, outcome: int) -> str:
        phase = position.phase
        if phase in (layout.ROLLING, layout.ROLLING_ITEMS):
            return f"roll {outcome + 1}"
        if phase == layout.REVEALING:
            return f"building {BUILDING_NAMES[moves.nth_of(position['unseen_buildings'], outcome)]}"
        return f"card {1 + moves.nth_of(position['deck'], outcome)}"

    def conceals(self, position: Any, seat: int) -> bool:
        return bool(position.phase == layout.DRAWING and position.turn != seat)

    def to_dict(self, position: Any) -> dict[str, Any]:
        return storage.to_dict(position, self.players)

    def from_dict(self, data: Mapping[str, Any], position: Any) -> None:
        storage.from_dict(data, position, self.tables)

    def view(self, position: Any, seat: int, observation: Any) -> dict[str, Any]:
        view: dict[str, Any] = self.to_dict(position) | {"deck_size": int(position.deck_size)}
        for other, player in enumerate(view["players"]):
            seen = observation.players[(other - seat) % self.players]
            player["projected"] = int(seen.score + seen.culture_points + seen.trade_points) + goods_points(seen.record)
            if other != seat:
                known = [card for card in player["cards"] if not observation.unseen_cards[card - 1]]
                player["cards"] = known + [None] * (len(player["cards"]) - len(known))
                player["extra_card"] = None
        return view

    def describe(self, view: dict[str, Any], seat: int) -> str:
        return text.describe(view, seat)

    def draw(self, view: dict[str, Any], seat: int) -> str:
        return drawing.draw(view, seat)
