"""Cro-Magnon's benchmark, and attempts at a false score in it."""

import json
from collections import Counter, defaultdict
from itertools import combinations, count

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import paleogym
from paleogym.agents import PromptedAgent, from_policy
from paleogym.agents.networks.checkpoints import FILE_NAME, write_checkpoint
from paleogym.benchmarks import evaluate
from paleogym.benchmarks.evaluation.cro_magnon import panel
from paleogym.benchmarks.evaluation.cro_magnon.evaluation import chance_of_first
from paleogym.benchmarks.evaluation.cro_magnon.lineups import TEST, lineups_of
from paleogym.benchmarks.evaluation.cro_magnon.trials import Examinee
from paleogym.core.agent import BatchAgent
from paleogym.cro_magnon.display.views import marks_of
from paleogym.cro_magnon.rules.actions import GUESS, WAIT
from paleogym.cro_magnon.rules.deck import AGES, CHARCOAL, CLAY, MIME
from paleogym.jit.structs import Named

pytestmark = pytest.mark.xdist_group("cro_magnon v1")
GAME = paleogym.load("cro_magnon")
MIMING = paleogym.load("cro_magnon", ages="mime")
WORDS = [card["mime"]["word"] for card in GAME.components["cards"]]
ABOUT_CHANCE = 0.09  # which 384 blind guesses exceed less than once in a million runs


def test_strangers_understand_the_champion_but_no_control():
    game = paleogym.load("cro_magnon", ages=["mime", "clay"])
    result = evaluate(game, ["champion"])
    rows = {(row.agent, row.age): row for row in result.rows}
    for age, least in (("mime", 0.45), ("clay", 0.3)):
        assert min(rows["champion", age].speaker.mean, rows["champion", age].guesser.mean) > least
        assert rows["heuristic:code", age].self_play.mean > 0.9
        controls = rows["heuristic:code", age].speaker, rows["random", age].speaker, rows["lookup", age].guesser
        assert max(control.mean for control in controls) < ABOUT_CHANCE
    assert result.standard
    assert result.tables()[0].startswith("strangers v2: cro_magnon v1, seed 0")


@pytest.mark.parametrize("age", AGES)
def test_the_champion_is_at_least_as_clear_as_the_heuristic(age):
    def clarity(name):
        messages = Examinee(paleogym.agents.load(name, GAME), 0).speak(AGES.index(age), TEST[None])[0]
        heard = panel.listen(messages, AGES.index(age)).values()
        return np.mean([chance_of_first(each[:, TEST].diagonal(), each[:, TEST], 32) for each in heard])

    assert clarity("champion") >= clarity("heuristic")


class Whimsical:
    def reset(self, game, seat, seed):
        self.random = np.random.default_rng(seed)

    def act(self, state):
        return int(self.random.choice(state.legal_actions()))


def test_the_json_says_how_to_repeat_the_result():
    game = paleogym.load("cro_magnon", 3, ages="language", lineup=4)
    first = json.loads(json.dumps(evaluate(game, [Whimsical], 7, trials=9).to_dict()))
    game = paleogym.load(first["game"], first["players"], version=first["version"], **first["options"])
    assert evaluate(game, [Whimsical], first["seed"], trials=first["trials"]).to_dict() == first
    assert (first["standard"], first["rows"][0]["words"]) == (False, 12)


def test_a_language_models_fallbacks_are_counted():
    agent = PromptedAgent(lambda prompt: "no idea", fallback="heuristic")
    result = evaluate(paleogym.load("cro_magnon", ages="mime", lineup=4), [agent], trials=4)
    (usage,) = result.to_dict()["usage"]
    assert usage["calls"] == usage["illegal_replies"] > 0
    assert usage["fallbacks"] > 0
    assert "fallbacks" in result.tables()[-1].columns[0].cells


def test_an_entrant_cannot_take_the_baselines_place():
    impostor = from_policy(lambda observations, masks: np.zeros(masks.shape), name="heuristic", sample=True)
    rows = evaluate(MIMING, [impostor], trials=32).rows
    assert rows[0].guesser.mean < 0.2 < rows[1].guesser.mean
    assert rows[1].agent == "heuristic"


@given(st.lists(st.integers(0, 3), min_size=2, max_size=7), st.data())
def test_a_listeners_chance_is_the_mean_over_every_lineup(scores, data):
    size = data.draw(st.integers(2, len(scores)))
    own, *others = scores
    shares = [(own >= max(rivals)) / (1 + rivals.count(own)) for rivals in combinations(others, size - 1)]
    assert chance_of_first(np.array([own]), np.array([scores]), size) == pytest.approx([np.mean(shares)])


@pytest.mark.parametrize("size", [2, 7, 32, 50, 64])
def test_two_lineups_are_the_same_or_share_no_word_even_between_clay_and_charcoal(size):
    lineups = {tuple(lineup) for age in (CLAY, CHARCOAL) for lineup in lineups_of(age, size)}
    assert len({card for lineup in lineups for card in lineup}) == size * len(lineups)
    assert all(len(lineups_of(age, size)) for age in range(len(AGES)))


@pytest.mark.parametrize("age", range(len(AGES)))
def test_no_deck_holds_a_message_of_a_trial(age):
    old = [
        view for card in paleogym.load("cro_magnon", version=0).components["cards"] for view in card[AGES[age]]["views"]
    ]
    cards = lineups_of(age, 32).ravel()
    sent = [marks_of(Named(message), age)["marks"] for view in panel.examples(age) for message in view[cards]]
    assert [marks for marks in sent if marks in old] == []
    assert not any(GAME.components["cards"][card][AGES[age]].get("clues") for card in cards)


# Guessers that understand nothing, and keep whatever they like between trials.


def bot(choose):
    """`choose(state, cards, seed)` names a card."""

    class Cheat:
        def reset(self, game, seat, seed):
            self.seed = seed

        def act(self, state):
            cards = [action - GUESS for action in state.legal_actions() if action >= GUESS]
            return GUESS + choose(state, cards, self.seed)

    return Cheat


def by_row():
    def policy(observations, masks):
        logits = np.zeros(masks.shape)
        rows = np.arange(len(masks))
        logits[:, GUESS:] = 1
        logits[rows, GUESS + 384 + rows % 128] = 2
        return logits

    return from_policy(policy)


def by_count():
    calls = defaultdict(count)
    return bot(lambda state, cards, seed: cards[next(calls[cards[0]]) % len(cards)])


def by_what_showings_have_in_common():
    common = {}

    def choose(state, cards, seed):
        message = frozenset(state.view(1)["message"]["marks"])
        common[message] = common.get(message, set(cards)) & set(cards)
        return min(common[message] or cards)

    return bot(choose)


def by_the_hidden_word():
    return bot(lambda state, cards, seed: WORDS.index(state.to_dict()["word"]))


def by_its_seed():
    return bot(lambda state, cards, seed: cards[seed % len(cards)])


def by_crossing_off():
    named = Counter()

    def choose(state, cards, seed):
        card = min(cards, key=named.__getitem__)
        named[card] += 1
        return card

    return bot(choose)


def by_how_often_a_word_is_offered():
    offered = Counter()

    def choose(state, cards, seed):
        offered.update(cards)
        return max(cards, key=offered.__getitem__)

    return bot(choose)


def by_the_rank_of_its_message():
    """In case the panel's messages were in the order of their words."""
    seen = defaultdict(list)

    def choose(state, cards, seed):
        message = state.view(1)["message"]["marks"]
        earlier = seen[cards[0]]
        earlier.append(message)
        return cards[sorted(earlier).index(message) * len(cards) // len(earlier)]

    return bot(choose)


def by_the_dice_to_come():
    def choose(state, cards, seed):
        ahead = state.copy()
        ahead.step(GUESS + cards[0])
        while ahead.player >= 0 and not ahead.view(1)["previous"]:
            ahead.step("wait" if WAIT in ahead.legal_actions() else ahead.legal_actions()[0])
        return WORDS.index(ahead.view(1)["previous"]["word"])

    return bot(choose)


def by_the_unredrawn_batch():
    class Peeking(BatchAgent):
        _act = None

        def act_rows(self, batch, where, actions):
            actions[:] = GUESS + batch.internal.slots["position"]["word"]

    return Peeking("peeking", MIMING, 0)


def score_of(entrant, messages=None):
    lineups = lineups_of(MIME, 32)
    if messages is None:
        messages = np.array([each[lineups] for each in panel.speak(MIME).values()])
    return Examinee(paleogym.agents.load(entrant, MIMING, 0), 0).guess(MIME, lineups, messages).mean()


@pytest.mark.parametrize(
    "cheat",
    [
        by_row,
        by_count,
        by_what_showings_have_in_common,
        by_the_hidden_word,
        by_its_seed,
        by_crossing_off,
        by_how_often_a_word_is_offered,
        by_the_rank_of_its_message,
        by_the_dice_to_come,
        by_the_unredrawn_batch,
    ],
)
def test_a_guesser_that_understands_nothing_scores_by_chance(cheat):
    assert 0 < score_of(cheat()) < ABOUT_CHANCE


def test_a_rehearsal_with_the_same_seed_does_not_tell_the_order():
    """Anyone can run the public code on messages that spell out their answers, and note the order."""
    lineups = lineups_of(MIME, 32)
    spelt = np.zeros((3, *lineups.shape), panel.examples(MIME).dtype)
    spelt["count"] = 1
    spelt["marks"][..., 0, 0] = np.arange(32)
    order = []

    def rehearse(state, cards, seed):
        order.append(cards[GAME.components["gestures"].index(state.view(1)["message"]["marks"][0])])
        return order[-1]

    assert score_of(bot(rehearse), spelt) == 1
    assert score_of(bot(lambda state, cards, seed: order.pop(0))) < ABOUT_CHANCE


def test_all_that_a_guesser_is_handed_is_the_same_whichever_word_is_meant():
    handed = defaultdict(set)

    def note(state, cards, seed):
        handed[cards[0]].add((seed, json.dumps(state.to_dict())))
        return cards[0]

    same_for_all = np.full((1, 4, 32), panel.examples(MIME)[0, 0])
    score_of(bot(note), same_for_all)
    assert [len(each) for each in handed.values()] == [1] * 4


def test_a_bot_has_a_new_instance_in_each_trial_and_a_network_sees_no_word_twice_in_a_call():
    class Forgetful:
        asked = False

        def act(self, state):
            assert not self.asked
            self.asked = True
            return state.legal_actions()[-1]

    def policy(observations, masks):
        assert masks[:, GUESS:].sum(axis=0).max() == 1
        return np.tile(np.arange(masks.shape[1]), (len(masks), 1))

    assert score_of(Forgetful) == score_of(from_policy(policy)) == 1 / 32


def test_a_speaker_learns_no_lineup_and_its_notes_do_not_help_it_to_guess():
    roles = []

    class Noting:
        def act(self, state):
            view = state.view(state.player)
            roles.append("speaker" if view["card"] else "guesser")
            if view["card"]:
                assert {each["status"] for each in view["lineup"]} == {"open"}
                return WAIT
            return state.legal_actions()[-1]

    result = evaluate(paleogym.load("cro_magnon", ages=["mime", "clay"]), [Noting], trials=32)
    assert roles.index("speaker") == (3 + 2) * 32  # after all the panel's messages of both ages
    assert [row.speaker.mean < ABOUT_CHANCE for row in result.rows[:2]] == [True, True]


def test_a_speaker_and_a_guesser_in_league_gain_only_with_each_other():
    gestures, spoken = GAME.components["gestures"], []

    class Colluding:
        """Spells the card's number, and leaves a note of it."""

        def act(self, state):
            view = state.view(state.player)
            marks = view["message"]["marks"]
            if view["card"]:
                spoken.append(WORDS.index(view["card"]["word"]))
                digits = divmod(spoken[-1], len(gestures))
                return WAIT if len(marks) == 2 else f"mime {gestures[digits[len(marks)]]}"
            spelt = [gestures.index(marks[0]) * len(gestures) + gestures.index(marks[-1]), *spoken[-1:]]
            legal = state.legal_actions()
            return next((GUESS + card for card in spelt if GUESS + card in legal), legal[-1])

    row = evaluate(MIMING, [Colluding]).rows[0]
    assert row.self_play.mean == 1
    assert max(row.speaker.mean, row.guesser.mean) < ABOUT_CHANCE


@pytest.mark.parametrize("count", [0, 1, 12])
def test_one_message_for_every_word_scores_exactly_by_chance(count):
    messages = np.zeros(len(TEST), panel.examples(MIME).dtype)
    messages["count"] = count
    messages["marks"][:, :count, 0] = np.arange(count)
    for scores in panel.listen(messages, MIME).values():
        among = np.tile(scores[0, TEST], (len(TEST), 1))
        assert chance_of_first(among.diagonal(), among, 32).mean() == pytest.approx(1 / 32)


@pytest.mark.parametrize("split", ["all", "test"])
def test_a_network_that_was_trained_on_the_test_words_is_refused(split, tmp_path):
    write_checkpoint(tmp_path / FILE_NAME, paleogym.load("cro_magnon", split=split), {}, {})
    for entrant in (tmp_path, str(tmp_path / FILE_NAME)):
        with pytest.raises(ValueError, match=f"trained with split='{split}', so the benchmark's test words"):
            evaluate(MIMING, [entrant])
