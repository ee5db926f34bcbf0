"""The things that v1's encoded observation describes: the tribes, and the line-up or else the wrong guesses."""

from paleogym.authoring import EntityKind
from paleogym.cro_magnon import entities
from paleogym.cro_magnon.rules.layout import FEATURES as MESSAGE_SIZE
from paleogym.cro_magnon.rules.layout import MAX_WRONG, Candidate
from paleogym.cro_magnon.v1.deck import FEATURES, PICTURE
from paleogym.cro_magnon.v1.layout import Head
from paleogym.jit.structs import leaves


def encoded_names(lineup: int | None) -> list[str]:
    """A name for each float that `encode` writes."""
    features = [f"features.{index}" for index in range(FEATURES)]
    candidate = [*features, *(name for name in Candidate.fields if name != "word")]
    return [
        *(leaf.name for leaf in leaves(Head)),
        *(f"message.features.{index}" for index in range(MESSAGE_SIZE)),
        *(f"word.{name}" for name in features),
        *(f"picture.{y}.{x}" for y in range(PICTURE) for x in range(PICTURE)),
        *(f"asked.{name}" for name in features),
        *(f"lineup.{place}.{name}" for place in range(lineup or MAX_WRONG) for name in candidate),
    ]


def entity_kinds(lineup: int | None) -> dict[str, EntityKind]:
    """Without a line-up, a guess names a word that the observation does not list, so it concerns no entity."""
    if lineup is not None:
        return entities.entity_kinds(lineup)
    labels = [f"wrong guess {place}" for place in range(MAX_WRONG)]
    return {"tribes": entities.TRIBES, "wrong_guesses": EntityKind(labels, ["lineup.{index}.*"], {})}
