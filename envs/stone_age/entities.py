"""The things that Stone Age's observation describes. Actions name them by their labels."""

from paleogym.authoring import SEATS, EntityKind
from paleogym.stone_age.rules.components import FIRST_BUILDING, FIRST_CARD, MAX_PLAYERS, RESOURCES, SPOTS

_AS_A_SPOT = ("players.*.placed.{label}", "spot.{label}")

KINDS = {
    SEATS: EntityKind(
        [f"seat +{steps}" for steps in range(MAX_PLAYERS)],
        ["players.{index}.*", "turn.{index}", "starts_round.{index}", "has_extra_card.{index}"],
    ),
    "spots": EntityKind(SPOTS[:FIRST_CARD], _AS_A_SPOT),
    "cards": EntityKind(SPOTS[FIRST_CARD:FIRST_BUILDING], ["cards.{number}.*", *_AS_A_SPOT]),
    "buildings": EntityKind(SPOTS[FIRST_BUILDING:], ["buildings.{number}.*", "heights.{number}", *_AS_A_SPOT]),
    "resources": EntityKind(
        RESOURCES,
        [
            *("players.*.goods.{label}", "good.{label}", "pending.paid.{label}", "pending.items.{label}"),
            "buildings.*.cost.{label}",
        ],
    ),
}
