"""The rules in brief, for a player who has only `describe` and the names of the legal actions."""

from paleogym.stone_age.rules.components import GOODS, Box

SUMMARY = """\
Stone Age: the tribe with the most points at the end wins. Each begins with 5 people and 12 food. A round has three \
parts.

1. Place. In turn, send a group to one spot where you have nobody yet ("place 3 forest"), until nobody can. The hunt \
holds any number; forest, clay, quarry and river hold 7 in all; the hut takes 2 people, and every other spot 1. With 2 \
or 3 players, only two of field, hut and toolmaker can be taken, and a resource spot admits one tribe fewer than there \
are players.

2. Resolve your spots in the order you like ("resolve forest"), so gather before you buy.
- Gathering: roll a die for each person, add tools if you wish ("use tool 1"; each works once a round), then \
"collect". The total is divided, rounding down, by 2 for food (hunt), 3 for wood (forest), 4 for brick (clay), 5 for \
stone (quarry) or 6 for gold (river).
- Field: 1 more agriculture, up to 10. Hut: 1 more person, up to 10. Toolmaker: 1 more tool value, up to three tools \
of 4.
- Card N costs any N resources (food is not one). It gives something at once, and a symbol or figures for the end. \
With item dice, every tribe picks one of the dice rolled, the buyer first.
- A building scores at once: 3 for each wood paid, 4 for brick, 5 for stone and 6 for gold.
Pay one resource at a time ("pay wood"). "build" pays a fixed cost, or stops paying for a building of 1 to 7 \
resources. You may "decline" before you begin to pay.

3. Feed. Gain food equal to your agriculture; then each person eats 1. If you are short, pay a resource for each \
missing food, or "starve" and lose 10 points.

The game ends after the round in which a stack of buildings runs out, or when the deck cannot refill the four cards. \
Then each set of different symbols (there are 8) scores its size squared. Each farmer scores your agriculture, each \
tool maker your summed tools, each builder your number of buildings and each shaman your people. Each resource left \
is 1 point."""


def summary_for(box: Box) -> str:
    """The printed rules, and then the numbers in them that a component file has changed."""
    changes, printed = [], Box()
    if box.divisors != printed.divisors:
        pairs = zip(box.divisors, GOODS, strict=True)
        changes.append("totals are divided by " + ", ".join(f"{divisor} for {good}" for divisor, good in pairs))
    if box.starvation != printed.starvation:
        changes.append(f"starving loses {box.starvation} points")
    if box.start != printed.start:
        changes.append("the tribes begin with other people and goods")
    return SUMMARY + f"\n\nIn this game, unlike the above: {'; '.join(changes)}." * bool(changes)
