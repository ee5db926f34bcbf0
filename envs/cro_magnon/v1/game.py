"""`CroMagnon-v1`: the speaker has only a word, and a guesser may name any."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from paleogym.authoring import EntityKind
from paleogym.cro_magnon import CroMagnon
from paleogym.cro_magnon.display import views
from paleogym.cro_magnon.display.commentary import CroMagnonV1Commentary
from paleogym.cro_magnon.rules import actions
from paleogym.cro_magnon.rules.components import TRIBES
from paleogym.cro_magnon.rules.deck import AGES, ANIMATIONS, CHARCOAL, GESTURES, PRIMARY_WORDS, RADII, TOKENS
from paleogym.cro_magnon.rules.layout import STATUSES, TALKING, USED
from paleogym.cro_magnon.rules.options import check_shared_options
from paleogym.cro_magnon.v1 import deck, encoding, entities, knowledge, layout
from paleogym.cro_magnon.v1.spelling import card_named
from paleogym.util import checks
from paleogym.util.errors import IllegalAction


@dataclass
class Options:
    ages: Any = AGES
    split: str = "all"
    lineup: int | None = None
    top: int = 120
    ritual: bool = True
    powa: str = "off"
    teams: bool = False
    costume: int | None = None
    max_turns: int = 60
    single_turn: bool = False

    def __post_init__(self) -> None:
        check_shared_options(self)
        if self.lineup is not None:
            self.lineup = checks.integer(self.lineup, "lineup, if there is one,", 2, layout.MAX_LINEUP)


class CroMagnonV1(CroMagnon):
    """Version 1, which follows the printed rules."""

    version = 1
    commentary = CroMagnonV1Commentary
    Options = Options
    position = layout.Position
    config = layout.Tables
    kernels = CroMagnon.kernels._replace(observe=knowledge.observe, encode=encoding.encode)

    def _declare(self) -> None:
        self.action_names = actions.names(self.options.lineup or deck.CARDS)
        self.observation = layout.observation_for(self.options.lineup)
        self.features = deck.load_features()
        self.encoded_range = encoding.encoded_range(self.options.lineup)

    def configure(self, config: Any) -> None:
        self._configure_shared(config, deck.SPLITS)
        config.together, config.needs_guessers = self.options.teams, True
        config.pictures = deck.load_pictures().reshape(config.pictures.shape)

    def components(self) -> dict[str, Any]:
        def entry(age: int, card: int) -> dict[str, Any]:
            row = deck.load_rows(age)[card]
            found: dict[str, Any] = {"word": row["word"], "row": deck.rows_of(age).start + card}
            found["kind"] = row["kind"] or None
            if age in TOKENS:
                found["clues"] = [row[view].split() for view in ("view0", "view1") if row[view]]
            elif AGES[age] == "clay":
                found["animation"] = row["animation"] or None
            return found

        return {
            "cards": [
                {"number": card, **{name: entry(age, card) for age, name in enumerate(AGES)}}
                for card in deck.SPLITS[self.options.split]
            ],
            "gestures": list(GESTURES),
            "primary_words": list(PRIMARY_WORDS),
            "animations": list(ANIMATIONS[1:]),
            "radii": list(RADII),
            "tribes": [tribe._asdict() for tribe in TRIBES],
        }

    def entity_kinds(self) -> Mapping[str, EntityKind]:
        return entities.entity_kinds(self.options.lineup)

    def encoded_names(self) -> Sequence[str]:
        return entities.encoded_names(self.options.lineup)

    def read_action(self, position: Any, seat: int, text: str) -> str | None:
        if position.phase != TALKING or seat >> self.options.teams == position.speaker:
            return None
        age, typed = int(position.turn.age), checks.plain(text)
        word, words = typed.removeprefix("guess "), deck.load_words()[age]
        lineup = position.lineups[seat, : self.options.lineup].tolist() if self.options.lineup else None
        cards = lineup or deck.SPLITS[self.options.split]
        card = card_named(word, age)
        if card is None and word == typed:
            return None
        if card is None or card not in cards:
            where = "the line-up" if lineup else f"the {len(cards)} words of this age"
            hint = checks.suggestion(word, [words[each] for each in cards])
            raise IllegalAction(f"illegal action {checks.show(text)}: {checks.show(word)} is not in {where}{hint}")
        if position.status[card]:
            reason = "played in this turn" if position.status[card] == USED else "guessed"
            raise IllegalAction(f"illegal action {checks.show(text)}: {words[card]!r} has been {reason} already")
        return f"guess {lineup.index(card) if lineup else card}"

    def view(self, position: Any, seat: int, observation: Any) -> dict[str, Any]:
        age = int(position.turn.age)
        card: dict[str, Any] = {"marks": [], "animation": None}
        if observation.word and age in deck.PICTURE_AGES:
            picture = deck.load_pictures()[int(age == CHARCOAL), position.word]
            card["picture"] = [row.tobytes().hex()[1::2] for row in picture]
        view = views.view(position, self.tables, seat, observation, card)
        view["message"]["other_pen"] = views.points_of(observation.other_pen, observation.other_points)
        view["any_word"] = self.options.lineup is None
        if view["any_word"] and position.word >= 0:
            view["lineup"] = _every_word(position, observation)
        return view


def _every_word(position: Any, observation: Any) -> list[dict[str, Any]]:
    """The words of the age in the order of their guesses, as a line-up lists them."""
    age, left = int(position.turn.age), range(observation.first_guess, observation.last_guess)
    first_row, statuses = deck.rows_of(age).start, position.status.tolist()
    return [
        {"word": word, "row": first_row + card, "status": STATUSES[status if status or card in left else USED]}
        for card, (word, status) in enumerate(zip(deck.load_words()[age], statuses, strict=True))
    ]
