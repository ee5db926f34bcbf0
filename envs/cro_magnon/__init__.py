"""Cro-Magnon, published by Bioviva: words got across by mime, clay, a tiny language and charcoal."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from paleogym.authoring import EntityKind, Kernels, Role, Rules
from paleogym.cro_magnon import entities
from paleogym.cro_magnon.display import events, views
from paleogym.cro_magnon.display.commentary import CroMagnonCommentary
from paleogym.cro_magnon.rules import actions, choices, deck, features, knowledge, layout, moves, turns
from paleogym.cro_magnon.rules.components import (
    AGE_LENGTHS,
    ARRIVAL,
    MAX_SEATS,
    MAX_TRIBES,
    POWA_MODES,
    TOIFAIR_COST,
    TRIBES,
)
from paleogym.cro_magnon.rules.options import Options
from paleogym.cro_magnon.storage import positions as storage
from paleogym.jit.structs import Named
from paleogym.util import checks


class CroMagnon(Rules):
    """Version 0, whose cards show the marks to send. `v1.game.CroMagnonV1` builds on it."""

    name = "cro_magnon"
    version = 0
    player_counts = (3, 4, 5, 6)
    other_counts = f" (teams=True seats {MAX_TRIBES} to {MAX_SEATS}, and teams=False 3 to {MAX_TRIBES})"
    highest_score = ARRIVAL
    rewards = ("win", "score", "coop")
    short_game = {"max_turns": 2, "single_turn": False}  # noqa: RUF012
    training_options = {"split": "train"}  # noqa: RUF012
    why_no_search = "a search would draw the hidden word without regard to the message, so it could learn nothing"
    needs_mixing = False  # a speaker wants its secret to be read
    commentary = CroMagnonCommentary
    Options: ClassVar[type[Any]] = Options
    position: type[layout.Position] = layout.Position
    config: type[layout.Tables] = layout.TablesV0
    kernels = Kernels(
        setup=turns.setup,
        acting=choices.acting,
        legal=choices.legal,
        apply=moves.apply,
        chance_count=moves.chance_count,
        apply_chance=moves.apply_chance,
        observe=knowledge.observe,
        status=turns.status,
        score=turns.score,
        winners=turns.winners,
        resample=knowledge.resample,
        tally=turns.tally,
        encode=features.encode,
    )

    @classmethod
    def seat_counts(cls, options: Any) -> Sequence[int]:
        return range(MAX_TRIBES, MAX_SEATS + 1) if options.teams else cls.player_counts

    def __init__(self, players: int, options: Any) -> None:
        super().__init__(players, options)
        if options.costume is not None:
            checks.integer(options.costume, "costume, which is a seat,", 0, players - 1)
        self._declare()
        task, speakers = {"single_turn": True}, 1 + options.teams
        self.roles = {"speaker": Role(task, range(speakers)), "guesser": Role(task, range(speakers, players))}

    def _declare(self) -> None:
        """The actions and the observation."""
        self.action_names = actions.names(self.options.lineup)
        self.observation = layout.observation_for(self.options.lineup)
        self.features = features.load_features()
        self.encoded_range = features.encoded_range(self.options.lineup)

    def configure(self, config: Any) -> None:
        self._configure_shared(config, deck.SPLITS)
        config.toifair_cost, config.false_toipa_costs = TOIFAIR_COST, True
        config.cross, config.clues = self.options.view == "cross", features.load_clues()

    def _configure_shared(self, config: Any, splits: Mapping[str, range]) -> None:
        options, split = self.options, splits[self.options.split]
        config.deck, config.lineup, config.features = len(splits["all"]), options.lineup or 0, self.features
        for key in ("teams", "ritual", "top", "max_turns", "single_turn"):
            config[key] = getattr(options, key)
        config.tribes = 1 + (self.players - 1 >> options.teams)
        config.first_card, config.cards = split.start, len(split)
        config.coop = self.reward == "coop"
        config.powa = POWA_MODES.index(options.powa)
        config.costume = -1 if options.costume is None else options.costume >> options.teams
        ages = [deck.AGES.index(age) for age in options.ages]
        config.ages = sum(1 << age for age in ages)
        config.track = np.repeat(ages, AGE_LENGTHS if len(ages) == len(AGE_LENGTHS) else ARRIVAL // len(ages))
        config.volumes, config.radii = deck.SAUSAGE_VOLUMES, deck.RADII
        for status, candidate in enumerate(config.candidates):
            candidate.open, candidate.wrong = status == layout.OPEN, status >= layout.WRONG
            candidate.naga, candidate.ouaga = status == layout.FAR, status == layout.NEAR

    def components(self) -> dict[str, Any]:
        clues = Named(features.load_clues()[1:].reshape(len(deck.AGES), 2, deck.CARDS))

        def meaning(age: int, card: int) -> dict[str, Any]:
            words, (first, second) = (
                deck.load_deck()[age],
                (views.marks_of(clues[age, view, card], age) for view in (0, 1)),
            )
            return {
                "word": words.words[card],
                "kind": words.kinds[card],
                "views": [first["marks"], second["marks"]],
                "animation": first["animation"],
            }

        return {
            "cards": [
                {"number": card, **{name: meaning(age, card) for age, name in enumerate(deck.AGES)}}
                for card in deck.SPLITS[self.options.split]
            ],
            "gestures": list(deck.GESTURES),
            "primary_words": list(deck.PRIMARY_WORDS),
            "radii": list(deck.RADII),
            "tribes": [tribe._asdict() for tribe in TRIBES],
        }

    def side(self, seat: int) -> Sequence[int]:
        return views.seats_of(self.tables, seat >> self.options.teams)

    def entity_kinds(self) -> Mapping[str, EntityKind]:
        return entities.entity_kinds(self.options.lineup)

    def encoded_names(self) -> Sequence[str]:
        return entities.encoded_names(self.options.lineup)

    def chance_name(self, position: Any, outcome: int) -> str:
        return events.chance_name(position, self.tables, outcome)

    def conceals(self, position: Any, seat: int) -> bool:
        return events.conceals(position, self.tables, seat)

    def to_dict(self, position: Any) -> dict[str, Any]:
        return storage.to_dict(position, self.tables)

    def from_dict(self, data: Mapping[str, Any], position: Any) -> None:
        storage.from_dict(data, position, self.tables)

    def view(self, position: Any, seat: int, observation: Any) -> dict[str, Any]:
        return views.view(position, self.tables, seat, observation, views.marks_of(observation.clue, position.turn.age))
