"""The log of Stone Age: each change to a score or a stock, with its cause."""

from collections import Counter
from collections.abc import Iterator, Sequence

from paleogym.authoring import Change, Event, Remark, View, counted, listing, whose
from paleogym.pictures.parts import emblem, thrown
from paleogym.stone_age.display import wording
from paleogym.stone_age.display.values import card_of, divisor_of, starvation_of, worth_of
from paleogym.stone_age.display.wording import GATHERED, TRADE_WORDS, people, place
from paleogym.stone_age.rules.components import GOODS, RESOURCES

TOOL = "tool level"
_GROWTH = {"field": "field", "agriculture": "field", "hut": "person", "toolmaker": TOOL, "tool": TOOL}
_VILLAGE = {"field": "ploughed a field", "hut": "raised a child in the hut", "toolmaker": "improved the tools"}
_BETWEEN_ROUNDS = ("place", "deal card", "ended", "cut short")


class Narration:
    """One decision, and the dice and cards that follow it. Iterating gives the remarks."""

    def __init__(self, before: View, events: Sequence[Event], after: View, names: Sequence[str]) -> None:
        self.before, self.after, self.names = before, after, names
        first = events[0]
        self.seat = before["turn"] if first.seat is None else first.seat
        self.action = "" if first.seat is None else str(first.name)
        self.forced = first.kind == "forced"
        self.outcomes = [event.name for event in events if event.seat is None]
        self.spot = before["pending"]["spot"] or self.action.removeprefix("resolve ")

    def __iter__(self) -> Iterator[Remark]:
        before, after = self.before, self.after
        deeds = [*self._decision(), *self._dice(), *self._turned_up()]
        yield from deeds
        yield from self._feeding([change for deed in deeds for change in deed.changes])
        if after["phase"] == "place" and before["phase"] != "place":
            yield Remark(None, f"Round {after['round']}: placing people", heading=True)
            new = sum(card not in before["row"] for card in after["row"])
            if new and after["round"] > 1:
                slid = any(card in before["row"][index + 1 :] for index, card in enumerate(after["row"]))
                cheaper = "Unsold cards became cheaper, and " if slid else ""
                yield Remark(None, f"{cheaper}{counted(new, 'new card')} came out.")
        elif after["phase"] == "resolve" and (before["phase"] == "place" or after["turn"] != before["turn"]):
            yield Remark(
                None, f"Round {after['round']}: {whose(self.names[after['turn']])} people return", heading=True
            )
        elif after["phase"] == "ended":
            empty = any(not stack["height"] for stack in after["stacks"])
            cause = "a stack of buildings is empty" if empty else "the deck cannot refill the cards"
            yield Remark(None, f"Final scoring, because {cause}", heading=True)
        elif after["phase"] == "cut short":
            yield Remark(None, "Final scoring, because that was the last round allowed", heading=True)

    def _did(self, words: str, *changes: tuple[str, int], item: str = "") -> Remark:
        own = [Change(self.seat, thing, amount) for thing, amount in changes]
        return Remark(self.seat, words, own, item, tile=self.spot)

    def _grown(self, words: str, gain: str, *changes: tuple[str, int]) -> Remark:
        """A field, a person or a tool level, unless the tribe has all that it may."""
        was, now = (wording.multiplied(view["players"][self.seat]) for view in (self.before, self.after))
        trade = next(trade for trade, (_, _, thing) in TRADE_WORDS.items() if thing == _GROWTH[gain])
        if now[trade] == was[trade]:
            return self._did(f"{words}, but had the most allowed already", *changes)
        return self._did(words, *changes, (_GROWTH[gain], 1))

    def _decision(self) -> Iterator[Remark]:
        verb, _, rest = self.action.partition(" ")
        pending = self.before["pending"]
        match verb:
            case "place":
                spot = rest.split()[1] if rest[0].isdigit() else rest
                count = self.after["players"][self.seat]["placed"][spot]
                yield Remark(self.seat, "sent", item=f"{people(count)} to {place(spot)}", tile=spot)
            case "resolve" if rest in _VILLAGE:
                yield self._grown(_VILLAGE[rest], rest)
            case "use":
                yield self._did("added", item=f"a {rest[:-2]} of {rest[-1]}")
            case "collect":
                yield self._collected("collected a total of", pending["total"], pending["good"])
            case "decline" if self.forced:
                yield self._did(
                    f"could not pay for {self.spot}, which costs {wording.price_of(self.before, self.spot)}"
                )
            case "decline":
                yield self._did(f"did not buy {place(self.spot)}")
            case "starve":
                yield self._did(f"went hungry, {pending['owed']} food short", ("point", -starvation_of(self.before)))
            case "take":
                yield self._did(
                    "cashed in the card for any two resources", *((good, 1) for good in rest.split(" and "))
                )
            case "pick":
                words = f"took the gift die that showed {_GROWTH.get(rest, rest)}"
                yield self._grown(words, rest) if rest in _GROWTH else self._did(words, (rest, 1))
            case "pay" if self.before["phase"] == "feed":
                yield self._did("made up for missing food with resources", (rest, -1))
            case "pay":
                yield self._did(f"paid for {place(self.spot)}", (rest, -1))
                if pending["owed"] == 1:
                    yield self._card() if self.spot.startswith("card") else self._built([*pending["paid"], rest])
            case "build":
                cost = wording.fixed_cost(wording.building_at(self.before, self.spot))
                yield from (self._did(f"paid for {place(self.spot)}", (good, -1)) for good in cost)
                yield self._built(cost or pending["paid"])

    def _collected(self, words: str, total: int, good: str) -> Remark:
        each = divisor_of(self.before, good)
        words += f" {total}, at {each} for each {good}" + ": too little" * (total < each)
        return self._did(words, (good, total // each))

    def _built(self, paid: list[str]) -> Remark:
        terms = listing(f"{count * worth_of(good)} for {count} {good}" for good, count in Counter(paid).items())
        return self._did(f"built it, and scored {terms}", ("point", wording.points_for(paid)), ("building", 1))

    def _card(self) -> Remark:
        number = wording.card_at(self.before, self.spot)
        card, words = card_of(self.before, number), f"got the card: {wording.card_words(self.before, number)}"
        if card.gain in _GROWTH:
            return self._grown(words, card.gain, ("card", 1))
        gain = [(card.gain.replace("points", "point"), card.amount)] * (card.gain in (*GOODS, "points"))
        return self._did(words, ("card", 1), *gain)

    def _dice(self) -> Iterator[Remark]:
        rolls = [int(name[-1]) for name in self.outcomes if name and name.startswith("roll")]
        if not rolls:
            return
        if self.after["phase"] == "pick item":
            faces = listing(_GROWTH.get(item, item) for item in self.after["pending"]["items"])
            roll = self._did(f"rolled a gift die for each tribe: {faces}")
            yield roll._replace(picture=thrown(self.after["pending"]["items"]))
            return
        good = self.before["pending"]["good"] or GATHERED.get(self.spot)
        good = good or card_of(self.before, wording.card_at(self.before, self.spot)).gain.removeprefix("roll for ")
        total, words = self.before["pending"]["total"] + sum(rolls), f"rolled {' + '.join(map(str, rolls))}"
        if self.after["phase"] == "use tools":
            roll = self._did(f"{words} for {good}")
        else:
            roll = self._collected(f"{words}, a total of" if rolls[1:] else "rolled", total, good)
        yield roll._replace(picture=thrown(rolls))

    def _turned_up(self) -> Iterator[Remark]:
        was, now = self.before["players"][self.seat], self.after["players"][self.seat]
        bought = self.before["phase"] == "pay"
        if len(now["cards"]) - len(was["cards"]) > bought:
            seen = f" ({wording.card_scoring(self.before, now['extra_card'])})" if now["extra_card"] else ""
            yield self._did(f"drew a secret extra card{seen}", ("card", 1))
        if wording.cards_run_out(self.after) and not wording.cards_run_out(self.before):
            yield Remark(None, "The deck cannot refill the cards: last round!", picture=emblem("card"))
        for number, (old, new) in enumerate(zip(self.before["stacks"], self.after["stacks"], strict=True), 1):
            if new["height"] < old["height"]:
                left = f"has {counted(new['height'], 'building')} left" if new["height"] else "is empty: last round!"
                picture = "" if new["height"] else emblem("building")
                yield Remark(None, f"Stack {number} {left}" + "." * bool(new["height"]), picture=picture)

    def _feeding(self, changes: list[Change]) -> Iterator[Remark]:
        """The rules feed one tribe after another without a pause, until one is short."""
        before, after, seats = self.before, self.after, len(self.names)
        if before["phase"] in (*_BETWEEN_ROUNDS, "reveal building") and after["round"] == before["round"]:
            return
        if after["phase"] not in ("feed", *_BETWEEN_ROUNDS):
            return
        order = [(before["first"] + steps) % seats for steps in range(seats)]
        start = order.index(before["turn"]) + 1 if before["phase"] == "feed" else 0
        stop = order.index(after["turn"]) + 1 if after["phase"] == "feed" else seats
        if start == 0:
            yield Remark(None, f"Round {before['round']}: feeding", heading=True)
        for seat in order[start:stop]:
            fields, mouths = after["players"][seat]["agriculture"], after["players"][seat]["people"]
            gained = sum(change.amount for change in changes if change[:2] == (seat, "food"))
            eaten = min(before["players"][seat]["food"] + gained + fields, mouths)
            if fields:
                yield Remark(seat, f"harvested {counted(fields, 'field')}", [Change(seat, "food", fields)])
            words = f"fed {people(mouths)}" if eaten == mouths else f"had food for only {eaten} of {people(mouths)}"
            yield Remark(seat, words, [Change(seat, "food", -eaten)])


def final_scoring(view: View, seat: int) -> Iterator[Remark]:
    """The points that a tribe's cards and resources bring at the end."""
    player = view["players"][seat]

    def scored(words: str, points: int) -> Remark:
        return Remark(seat, f"scored {words}", [Change(seat, "point", points)])

    held = Counter(wording.symbols(view, player))
    for copy in (1, 2):
        if different := [symbol for symbol, count in held.items() if count >= copy]:
            size = len(different)
            yield scored(f"{size} \N{MULTIPLICATION SIGN} {size} for a set of symbols ({listing(different)})", size**2)
    for trade, count in wording.multiplied(player).items():
        if figures := wording.figures(view, player, trade):
            name, _, thing = TRADE_WORDS[trade]
            things = people(count) if thing == "person" else counted(count, thing)
            yield scored(f"{counted(figures, name)} \N{MULTIPLICATION SIGN} {things}", figures * count)
    if left := sum(player[good] for good in RESOURCES) + 2 * player["two_resources"]:
        yield scored("1 for each resource left" + ", two of them on a card" * player["two_resources"], left)
