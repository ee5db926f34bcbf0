"""The things that the encoded observation of Cro-Magnon v0 describes: the tribes, and the cards of the line-up."""

from paleogym.authoring import EntityKind
from paleogym.cro_magnon.rules.actions import GUESS
from paleogym.cro_magnon.rules.components import MAX_TRIBES
from paleogym.cro_magnon.rules.layout import FEATURES, Candidate, Head
from paleogym.jit.structs import leaves

TRIBES = EntityKind([f"tribe +{steps}" for steps in range(MAX_TRIBES)], ["tribes.{index}.*"])


def encoded_names(lineup: int) -> list[str]:
    """A name for each float that `encode` writes."""
    features = [f"features.{index}" for index in range(FEATURES)]
    candidate = [*features, *(name for name in Candidate.fields if name != "word")]
    return [
        *(leaf.name for leaf in leaves(Head)),
        *(f"{part}.{name}" for part in ("message", "word", "asked") for name in features),
        *(f"lineup.{place}.{name}" for place in range(lineup) for name in candidate),
    ]


def entity_kinds(lineup: int) -> dict[str, EntityKind]:
    """The kinds for a line-up of so many cards."""
    return {
        "tribes": TRIBES,
        "cards": EntityKind(
            [f"card {place}" for place in range(lineup)],
            ["lineup.{index}.*"],
            {GUESS + place: [place] for place in range(lineup)},
        ),
    }
