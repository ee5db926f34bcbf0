"""The numbers of hints and reviews, in a player's words. "Points" are always the game's own."""

from collections.abc import Sequence

from paleogym.agents.hints import Advice
from paleogym.agents.playouts.reasons import WHOLE, Reason
from paleogym.agents.review import Mistake
from paleogym.core.commentary import Commentary, counted, listing

_GAINS_NAMED = 2


def chance_words(advice: Advice) -> str:
    """Such as "62% to win (58% to 66%)", with the 95% interval."""
    if advice.chance is None:
        return "Not rated"
    return f"{advice.chance:.0%} to win ({advice.low:.0%} to {advice.high:.0%})"


def cost_words(mistake: Mistake) -> str:
    """Such as "12 fewer wins in 100 (7 to 17)", with the 95% interval."""
    wins = counted(max(round(100 * mistake.cost), 1), "fewer win")
    return f"{wins} in 100 ({100 * mistake.low:.0f} to {100 * mistake.high:.0f})"


def reason_words(reasons: Sequence[Reason], commentary: Commentary) -> str:
    """What a move brings, such as "about 9 more points from buildings", or nothing if no reason speaks for it."""
    gains = [reason for reason in reasons if reason.helps][:_GAINS_NAMED]
    if not gains:
        return ""
    words = f"about {listing(_difference(gain, commentary) for gain in gains)}"
    price = next((reason for reason in reasons if not reason.helps), None)
    if price is None or abs(price.points) < abs(gains[0].points) / 2:
        return words
    return f"{words}, though {_difference(price, commentary)}"


def _difference(reason: Reason, commentary: Commentary) -> str:
    size = round(abs(reason.points), 1 if abs(reason.points) < 2 else 0)
    direction = "more" if (reason.points > 0) != reason.penalty else "fewer"
    words = f"{size:g} {direction} {'point' if size == 1 else 'points'}"
    if reason.part != WHOLE:
        source = commentary.score_parts.get(reason.part, reason.part.replace("_", " "))
        words += f" {'lost to' if reason.penalty else 'from'} {source}"
    if reason.rivals:
        words += " for the rival" if len(commentary.names) == 2 else " for each rival"
    return words
