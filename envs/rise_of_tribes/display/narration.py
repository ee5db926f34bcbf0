"""The log of Rise of Tribes: each change to a score, a stock or the map, with its cause."""

from collections.abc import Iterator, Sequence

from paleogym.authoring import Change, Event, Remark, View, counted, listing, sentence, whose
from paleogym.pictures.parts import emblem, thrown
from paleogym.rise_of_tribes.display import wording
from paleogym.rise_of_tribes.display.drawing_cards import event_icon
from paleogym.rise_of_tribes.display.map_drawing import conflict_picture
from paleogym.rise_of_tribes.display.wording import EVENT_RULES, active, goal_rule, goal_title
from paleogym.rise_of_tribes.rules import components as box
from paleogym.rise_of_tribes.rules.components import ACTIONS, ITEMS, RESOURCES, WINNING_SCORE

_QUEUES = {"moons": "two moons in the row", "neither": "no pair of suns or moons", "suns": "two suns in the row"}
_SOURCES = {"grow": "to add", "move": "to move", "gather": "to gather from", "lead": "left in the deck"}
_PLACED = {"place invaders": "invaders", "place mammoth": "mammoth"}
_FIGHTS_FOLLOW = ("choose action", "grow", "move", "gather", "recycle", "draw goal", "land canoe", "discover", "shoot")


class Narration:
    """One event. Iterating gives the remarks.

    The rules fight conflicts and take villages without a pause, so this keeps count of the members as it tells.
    """

    def __init__(self, before: View, event: Event, after: View, names: Sequence[str]) -> None:
        self.before, self.after, self.names = before, after, names
        self.seat = before["current"] if event.seat is None else event.seat
        self.forced, self.name = event.kind == "forced", str(event.name)
        self.members = [list(player["members"]) for player in before["players"]]
        self.fallen: set[int] = set()  # hexes whose village has been told of
        self.shot = 0  # invaders

    def __iter__(self) -> Iterator[Remark]:
        for part in (self._deed, self._conflicts, self._villages_lost, self._events_ended, self._next_turn):
            for remark in part():
                for change in remark.changes:
                    if change.thing == "member":
                        self.members[change.seat][int(change.place.split()[1])] += change.amount
                yield remark

    def _did(self, words: str, *changes: Change, item: str = "", tile: str = "") -> Remark:
        return Remark(self.seat, words, changes, item, tile or next((c.place for c in changes if c.place), ""))

    def _gets(self, thing: str, amount: int, hex: int | str | None = None) -> Change:
        return Change(self.seat, thing, amount, "" if hex is None else f"hex {hex}")

    def _pays(self, cost: dict[str, int]) -> list[Change]:
        return [self._gets(good, -count) for good, count in cost.items()]

    def _deed(self) -> Iterator[Remark]:
        view, did, gets = self.before, self._did, self._gets
        match self.name.split():
            case ["roll", first, _, second]:
                yield did(f"rolled {first} and {second}")._replace(picture=thrown([first, second]))
                yield from self._doubles() if first == second else ()
            case ["event", *words]:
                yield from self._event(" ".join(words))
            case ["goal", *words]:
                yield did("drew from the goal deck:", item=goal_title(" ".join(words)))
            case ["cost", "card", *_]:
                yield did(f"drew a village cost of {wording.goods(self.after['players'][self.seat]['village_cost'])}")
            case [action, "with", face] if action in ACTIONS:
                yield from self._action(action, face)
            case ["grow", "on", hex]:
                yield did("grew", gets("member", 1, hex))
            case ["move", *_]:
                origin, target = wording.step(view, self.name)
                changes = gets("member", -1, origin), gets("member", 1, target)
                yield did("moved a member", *changes, item=f"from hex {origin} to hex {target}", tile=f"hex {target}")
            case ["gather", *_]:
                place, good, parts = wording.harvest(view, self.name)
                source = f"hex {place}" + " by the volcano" * ("instead" in self.name) + wording.with_extras(parts)
                yield did("gathered from", gets(good, sum(parts.values())), item=source, tile=f"hex {place}")
            case ["choose", "hex", hex]:
                yield from self._choice(int(hex))
            case ["take", *goods]:
                cause = "from the Discovery" if view["phase"] == "discover" else "for starting late"
                yield did(f"took resources {cause}", *(gets(good, 1) for good in goods[::2]))
            case ["bid" | "drop" | "give", *_]:
                yield from self._auction()
            case ["shoot", "invader"]:
                self.shot = 1
                yield did(f"shot an invader on hex {view['pending']['hex']} with the Bow")
                if wording.invaders_on(view, view["pending"]["hex"]) == 1:
                    yield did("beat the last invader", gets("point", box.INVADER_POINTS))
            case ["shoot", "rival", steps]:
                victim = (self.seat + int(steps)) % len(self.names)
                loss = Change(victim, "member", -1, f"hex {view['pending']['hex']}")
                yield did(f"shot one of {whose(self.names[victim])} members with the Bow, before the conflict", loss)
            case ["decline"] if view["phase"] == "shoot":
                yield did("did not use the Bow")
            case ["decline"]:
                lack = "could not take the abandoned village, for lack of resources or of a hex alone"
                yield did(lack if self.forced else "passed up the abandoned village")
            case _:
                yield from self._development()

    def _development(self) -> Iterator[Remark]:
        view, did, gets = self.before, self._did, self._gets
        match self.name.split():
            case ["hunt", "mammoth", *_]:
                yield did("spent a die to hunt the mammoth", gets("food", box.MAMMOTH_FOOD), gets("point", 1))
            case ["tame", "mammoth", *_]:
                changes = gets("food", -box.MAMMOTH_FOOD), gets("point", box.TAMING_POINTS)
                yield did("spent a die to tame the mammoth", *changes)
            case ["hunt", "sabertooth", *_]:
                loss = gets("member", -1, active(view)["sabertooth"]["hex"])
                yield did("spent a die and a member to kill the sabertooth", loss, gets("point", 1))
            case ["recycle", *words]:
                yield did("drew another goal in place of", item=goal_title(" ".join(words)))
            case ["complete", *words]:
                goal = view["goals"][name := wording.goal_named(view, " ".join(words))]
                deed = f"completed the goal {goal_title(name)} ({goal_rule(goal)})"
                yield did(deed, *self._pays(goal["cost"]), gets("point", goal["points"]))
            case ["build", "on", hex]:
                cheap = view["phase"] == "resettle"
                cost = dict.fromkeys(RESOURCES, 1) if cheap else view["players"][self.seat]["village_cost"]
                deed = "took over the abandoned village" if cheap else "built a village"
                yield did(deed, *self._pays(cost), gets("village", 1, hex))
            case ["buy", item]:
                yield did(
                    f"bought the {item.title()}", gets(RESOURCES[ITEMS.index(item)], -active(view)[item]["price"])
                )
            case ["offer", count, *good]:
                cost = dict.fromkeys(RESOURCES if good == ["of", "each"] else good, int(count))
                yield did("made an offering at the Altar", *self._pays(cost))
            case ["learn", "for", resource]:
                yield did("paid for a goal by Shared knowledge", gets(resource, -1))

    def _action(self, action: str, face: str) -> Iterator[Remark]:
        view, strength = self.before, wording.strength(self.before, action, face)
        power, bonuses = wording.power(view, self.seat, action, face), wording.bonuses(view, self.seat, action)
        full = view["actions"][action][strength] + sum(bonuses.values())
        words = f"put a {face} on {action.upper()}: {_QUEUES[strength]}, so {wording.units(action, full)}"
        words += wording.with_extras(bonuses)
        if power < full:
            amount = f"only {power}" if power else "none"
            words += f", but had {amount} {_SOURCES[action]}"
        yield self._did(words, tile=action)
        for rival in range(len(self.names)) if action == "gather" and strength == "suns" and power else ():
            for name, food in wording.sources(view, rival, "food_from_suns").items() if rival != self.seat else ():
                words = f"gained from {name}, as a rival gathered with two suns"
                yield Remark(rival, words, [Change(rival, "food", food)])

    def _doubles(self) -> Iterator[Remark]:
        was, now = active(self.before), active(self.after)
        if "invaders" in was and now["invaders"]["count"] > was["invaders"]["count"]:
            yield Remark(
                None, f"Doubles: the invaders on hex {now['invaders']['hex']} are now {now['invaders']['count']}."
            )
        for item, good in zip(ITEMS, RESOURCES, strict=True):
            if item in now:
                yield Remark(None, f"Doubles: the price of the {item.title()} falls to {now[item]['price']} {good}.")
        if self.after["phase"] == "move sabertooth":
            yield Remark(None, "Doubles: the sabertooth must move to another mountain.")
        elif self.after["phase"] == "choose action" and len(now) == box.EVENT_SLOTS:
            yield Remark(None, "Doubles bring no new event, since two are in play.")

    def _event(self, name: str) -> Iterator[Remark]:
        words = f"Doubles bring an event: {sentence(name)}. {EVENT_RULES[name]}"
        yield Remark(None, words, tile=name, picture=emblem(event_icon(name)))
        if name == "volcano" and self.before["events"]["volcano"]:
            yield from self._eruption()

    def _eruption(self) -> Iterator[Remark]:
        for seat, members in enumerate(self.members):
            if any(members[hex] for hex in self.after["events"]["volcano"]):
                yield Remark(seat, "got stone from the eruption", [Change(seat, "stone", 1)])

    def _choice(self, hex: int) -> Iterator[Remark]:
        did, gets, phase = self._did, self._gets, self.before["phase"]
        arrivals = self.after["players"][self.seat]["members"][hex] - self.members[self.seat][hex]
        match phase:
            case "place tribe" | "place third member":
                yield did("settled", gets("member", arrivals, hex))
            case "return":
                yield did("came back after being wiped out", gets("member", arrivals, hex))
            case "land canoe":
                start = gets("member", -1, self.before["pending"]["hex"])
                yield did("crossed the lakes by Canoe", start, gets("member", 1, hex), tile=f"hex {hex}")
            case "sacrifice":
                yield did("gave a member to the Altar", gets("member", -1, hex), gets("point", 1))
            case "lose member":
                yield did("suffered from the eruption", gets("member", -1, hex))
            case "place volcano":
                yield did("put the volcano beside", item=f"hex {hex}", tile=f"hex {hex}")
                yield from self._eruption() if self.after["events"]["volcano"] else ()
            case _:
                yield did(f"put the {phase.split()[1]} on hex {hex}", tile=f"hex {hex}")
                for seat, members in enumerate(self.members):
                    if members[hex] and phase not in _PLACED:
                        yield Remark(
                            seat, "lost a member to the sabertooth", [Change(seat, "member", -1, f"hex {hex}")]
                        )

    def _auction(self) -> Iterator[Remark]:
        pending = self.before["pending"]
        if self.name.startswith("give"):
            good = self.name.split()[1]
            gift = Change(wording.recipient(self.before), good, 1)
            yield self._did("paid the bid for the Chieftain to the rivals", self._gets(good, -1), gift)
            return
        bid, leader = (pending["bid"] + 1, self.seat) if self.name == "bid" else (pending["bid"], pending["leader"])
        leaving = "could not bid higher" if self.forced else "dropped out"
        yield self._did(f"bid {bid}" if self.name == "bid" else leaving)
        if self.after["phase"] != "bid" and bid:
            points = Change(leader, "point", 1 + (bid >= box.HIGH_BID))
            yield Remark(leader, f"won the Chieftain with a bid of {bid}", [points])
        elif self.after["phase"] != "bid":
            yield Remark(None, "Nobody bid, so the Chieftain goes back into the deck.")

    def _conflicts(self) -> Iterator[Remark]:
        before, after = self.before, self.after
        if before["phase"] not in _FIGHTS_FOLLOW or after["phase"] not in ("develop", "shoot", "ended"):
            return
        if before["turn"]["dice"][(before["phase"] == "choose action") :] or before["turn"]["learned"]:
            return
        aimed = before["pending"]["hex"] if before["phase"] == "shoot" else None
        for hex in range(len(before["terrain"])):
            if after["phase"] == "shoot" and hex >= after["pending"]["hex"]:
                return
            sides: dict[int | None, int] = {seat: members[hex] for seat, members in enumerate(self.members)}
            sides[None] = wording.invaders_on(before, hex) - self.shot * (hex == aimed)
            left = [player["members"][hex] for player in after["players"]] + [wording.invaders_on(after, hex)]
            if list(sides.values()) != left and (hex == aimed or sum(sides.values()) > wording.hex_limit(before)):
                yield from self._conflict(hex, {side: count for side, count in sides.items() if count}, left)

    def _conflict(self, hex: int, sides: dict[int | None, int], left: list[int]) -> Iterator[Remark]:
        """`sides` has the invaders under None, and `left` has them last."""
        place, attacker, limit = f"hex {hex}", self.before["current"], wording.hex_limit(self.before)
        owner = next((seat for seat, player in enumerate(self.before["players"]) if hex in player["villages"]), None)
        shot = self.before["phase"] == "shoot" and hex == self.before["pending"]["hex"]
        thinned = ["the Bow"] if shot and (self.name != "decline" or sum(sides.values()) <= limit) else []
        if owner not in (None, attacker) and attacker in sides and "walls" in self.before["players"][owner]["items"]:
            words = f"lost a member to {whose(self.names[owner])} Walls, before the conflict"
            yield Remark(attacker, words, [Change(attacker, "member", -1, place)])
            sides[attacker] -= 1
            thinned.append("the Walls")
        forces = listing(
            f"{'invaders' if side is None else self.names[side]} ({count})" for side, count in sides.items()
        )
        largest, second = [*sorted(sides.values(), reverse=True), 0][:2]
        if not second:
            outcome = f"A hex holds only {limit}, so the rest are lost."
        elif largest == second:
            outcome = "The largest sides tie, so all are lost."
        else:
            outcome = f"The largest side keeps its lead of {largest - second}"
            outcome += f", cut to {limit}" * (largest - second > limit) + ", and all others are lost."
        losses = [
            Change(seat, "member", left[seat] - count, place) for seat, count in sides.items() if seat is not None
        ]
        after = f". After {listing(thinned)}" if thinned else ""
        crowd = f"{place}, which had more than {limit} members{after}: {forces}"
        yield Remark(
            None, f"A conflict on {crowd}. {outcome}", losses, tile=place, picture=conflict_picture(sides, left)
        )
        if None in sides and not left[-1] and sides.get(attacker, 0) >= sides[None]:
            yield Remark(attacker, "beat the last invader", [Change(attacker, "point", box.INVADER_POINTS)])
        yield from self._villages_lost(hex)

    def _villages_lost(self, only: int | None = None) -> Iterator[Remark]:
        for seat, (was, now) in enumerate(zip(self.before["players"], self.after["players"], strict=True)):
            for hex in sorted(set(was["villages"]) - set(now["villages"]) - self.fallen):
                if only in (None, hex):
                    self.fallen.add(hex)
                    cause = "with no member left on its hex" if only is None else "in that conflict"
                    yield Remark(seat, f"lost a village {cause}", [Change(seat, "village", -1, f"hex {hex}")])

    def _events_ended(self) -> Iterator[Remark]:
        for name in sorted(active(self.before).keys() - active(self.after).keys()):
            if self.name.startswith("roll"):
                cause = "doubles were rolled" if name == "drought" else "nobody bought it in time"
            elif name in ("invaders", "mammoth", "sabertooth", *ITEMS):
                cause = "it has been bought" if name in ITEMS else "the hex is free again"
            else:
                cause = "it is used up"
            yield Remark(None, f"The event {sentence(name)} has ended: {cause}.")

    def _next_turn(self) -> Iterator[Remark]:
        before, after, seat = self.before, self.after, self.after["current"]
        first = after["phase"] == "roll" and before["phase"] in ("place tribe", "take resources")
        if first or (self.name == "end turn" and after["phase"] != "cut short"):
            yield Remark(None, f"Round {after['round']}: {whose(self.names[seat])} turn", heading=True)
            if villages := after["players"][seat]["villages"]:
                words = f"scored 1 for each village, with {counted(len(villages), 'village')}"
                yield Remark(seat, words, [Change(seat, "point", len(villages))])
        elif after["phase"] == "place tribe" and before["phase"] == "deal village cost":
            yield Remark(None, "Choosing where to start", heading=True)
        if after["phase"] == "ended":
            winner = next(seat for seat, player in enumerate(after["players"]) if player["score"] >= WINNING_SCORE)
            yield Remark(winner, f"reached {WINNING_SCORE} points and won")
