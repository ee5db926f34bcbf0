"""The numbers of hints and reviews, in a player's words. "Points" are always the game's own."""

from collections.abc import Sequence

from paleogym.agents.hints import Advice
from paleogym.agents.playouts.prospects import Prospect
from paleogym.agents.playouts.reasons import WHOLE, Reason
from paleogym.agents.review import Mistake
from paleogym.core.commentary import YOU, Commentary, View, counted, listing, sentence

_GAINS_NAMED = 2
_PROSPECTS_NAMED = 2
_WITHIN = {1: "this round", 2: "by the end of the next round"}


def chance_words(advice: Advice) -> str:
    """Such as "62% to win (58% to 66%)", with the 95% interval."""
    if advice.chance is None:
        return "Not rated"
    return f"{advice.chance:.0%} to win ({advice.low:.0%} to {advice.high:.0%})"


def cost_words(mistake: Mistake) -> str:
    """Such as "12 fewer wins in 100 (7 to 17)", with the 95% interval."""
    wins = counted(max(round(100 * mistake.cost), 1), "fewer win")
    return f"{wins} in 100 ({100 * mistake.low:.0f} to {100 * mistake.high:.0f})"


def why_words(worse: Advice, better: str, commentary: Commentary, view: View) -> str:
    """In sentences, what the better move brings against a worse one. `better` names it, as in "the first"."""
    brings = reason_words(worse.reasons, commentary)
    outlook = prospect_words(worse.prospects, commentary, view)
    if brings and outlook:
        return f"With {better}, {brings}. {sentence(outlook)}."
    if brings or outlook:
        return f"With {better}, {brings or outlook}."
    return ""


def prospect_words(prospects: Sequence[Prospect], commentary: Commentary, view: View) -> str:
    """Such as "a rival is less likely to get the field this round (5% of the time instead of 90%)"."""
    by_deed: dict[str, Prospect] = {}
    # That the mover gets what the move itself takes is no news, so anything else about that thing is said instead.
    for prospect in sorted(prospects, key=lambda each: each.chance == 1):
        deed = commentary.deed(view, prospect.group, prospect.name)
        if deed and prospect.helps:
            by_deed.setdefault(deed, prospect)
    largest = sorted(by_deed.items(), key=lambda pair: -abs(pair[1].chance - pair[1].otherwise))
    return ", and ".join(_prospect(*pair, commentary) for pair in largest[:_PROSPECTS_NAMED])


def _prospect(deed: str, prospect: Prospect, commentary: Commentary) -> str:
    who = _subject(prospect.rivals, commentary, "a")
    likely = f"{'are' if who == 'you' else 'is'} {'less' if prospect.rivals else 'more'} likely"
    chances = f"{_rough(prospect.chance)} of the time instead of {_rough(prospect.otherwise)}"
    return f"{who} {likely} to {deed} {_WITHIN[prospect.rounds]} ({chances})"


def _rough(chance: float) -> str:
    """To the nearest 5%, since it comes from few playouts."""
    return f"{5 * round(20 * chance)}%"


def reason_words(reasons: Sequence[Reason], commentary: Commentary) -> str:
    """Such as "you score about 9 more points from buildings over the game", or nothing if no reason helps."""
    gains = [reason for reason in reasons if reason.helps][:_GAINS_NAMED]
    if not gains:
        return ""
    by_scorer: dict[str, list[str]] = {}
    for gain in gains:
        by_scorer.setdefault(_scorer(gain, commentary), []).append(_difference(gain, commentary))
    words = ", and ".join(f"{scorer} about {listing(differences)}" for scorer, differences in by_scorer.items())
    words += " over the game"
    price = next((reason for reason in reasons if not reason.helps), None)
    if price is None or abs(price.points) < abs(gains[0].points) / 2:
        return words
    return f"{words}. In return, {_scorer(price, commentary)} about {_difference(price, commentary)}"


def _scorer(reason: Reason, commentary: Commentary) -> str:
    verb = "lose" if reason.penalty else "score"
    who = _subject(reason.rivals, commentary, "each")
    return f"you {verb}" if who == "you" else f"{who} {verb}s"


def _subject(rivals: bool, commentary: Commentary, article: str) -> str:
    """The mover or its rivals. The mover is "you", unless the page has that name for another seat."""
    names = commentary.names
    mover = names[commentary.seat]
    if mover != YOU and YOU in names:
        if not rivals:
            return mover
        return "you" if len(names) == 2 else f"{article} rival of {mover}"
    if not rivals:
        return "you"
    return "the rival" if len(names) == 2 else f"{article} rival"


def _difference(reason: Reason, commentary: Commentary) -> str:
    size = round(abs(reason.points), 1 if abs(reason.points) < 2 else 0)
    direction = "more" if (reason.points > 0) != reason.penalty else "fewer"
    words = f"{size:g} {direction} {'point' if size == 1 else 'points'}"
    if reason.part == WHOLE:
        return words
    source = commentary.score_parts.get(reason.part, reason.part.replace("_", " "))
    return f"{words} {'to' if reason.penalty else 'from'} {source}"
