"""The rules in brief, for a player who has only `describe` and the names of the legal actions."""

# Numbers that a component file can change are left to `describe`.
SUMMARY = """\
Rise of Tribes: the first tribe to reach 15 points wins at once. Points come from villages, goals and events. The map \
is of numbered hexes: lakes (L) give food, forests (F) wood and mountains (M) stone. North is up, and a hex touches \
those beside it and those diagonally above and below. Each tribe has 20 members, and starts by choosing a hex.

A turn has five steps.
1. Score 1 point for each of your villages.
2. Roll two dice, whose faces are sun, moon and blank. Doubles bring an event, which is explained when it is in play.
3. Spend the dice on two different actions ("grow with sun"). Your die joins the front of that action's queue of \
three and pushes the last one out. The action is then at its weakest with two or more moons in the queue, and at its \
strongest with two or more suns. Its power is the number of:
- GROW: members added to hexes that you occupy ("grow on 4");
- MOVE: members who each step to a neighbouring hex ("move 4 east");
- GATHER: different hexes that you occupy and that yield their resource, normally 2 each ("gather wood");
- LEAD: goals drawn from your deck. First you may "recycle" one goal in progress for each village, to draw another.
4. Conflict breaks out in each hex with more than 5 members in all. The largest side keeps only its lead over the \
next, at most 5, and everyone else there is removed; a tie empties the hex. A village is lost when its owner has no \
member on its hex. A tribe that is wiped out returns with 2 members.
5. Develop, in any order, and then "end turn". Complete goals in progress ("complete bow"): one with a cost is paid \
for and has a lasting effect, and the others need their condition to hold. Build villages ("build on 4") for your \
village cost, on hexes that you occupy and that have none.

You occupy a hex where you have a member, have the majority where you outnumber all others together, and control it \
where you are alone.

Two events are settled on the spot. The chieftain is an auction in steps of one resource: the last bidder pays the \
rivals and scores 1 point, or 2 for a bid of 5 or more. The volcano gives the tribes on its two hexes 1 stone, may \
cost them up to 2 members, and lets those hexes be gathered for stone."""
