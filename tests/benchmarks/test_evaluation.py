import json
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from every_game import BOARD_GAMES, each_game
from nim import STONES, Nim
from scipy.stats import chisquare

import paleogym
from paleogym.app.cli import main
from paleogym.benchmarks import evaluate
from paleogym.benchmarks.evaluation.deals import Played, difference, one_against_table
from paleogym.benchmarks.evaluation.pools import open_deals, pool_of
from paleogym.benchmarks.tournament.play import play_into
from paleogym.benchmarks.tournament.tally import Tally
from paleogym.core.game import Game

NIM = Game(Nim, 2, "win", {})
STONE_AGE = paleogym.load("stone_age")


def nim_player(name, blunder_at=None):
    def policy(observations, masks):
        left = observations[:, : STONES + 1].argmax(axis=1)
        take_two = (left % 3 == 2) ^ (left == blunder_at)
        return np.stack([~take_two, take_two, masks[:, 2]], axis=1).astype(float)

    return paleogym.agents.from_policy(policy, name)


def test_the_command_gives_each_opponents_rate_and_paired_differences(capfd):
    line = "evaluate stone_age heuristic random heuristic --games 7 --json"
    with pytest.raises(SystemExit, match="0"):
        main(line.split())
    printed = json.loads(capfd.readouterr().out)
    result = evaluate(STONE_AGE, ["heuristic", "random", "heuristic"], games=8, workers=1)
    assert printed == result.to_dict()
    assert (printed["benchmark"]["name"], printed["benchmark"]["version"]) == ("stone_age-pool", 1)
    assert (printed["games"], printed["standard"]) == (8, False)
    strong, weak, twin = result.agents
    assert strong == twin
    assert [rate.name for rate in strong.opponents] == printed["benchmark"]["opponents"]
    assert strong.low < strong.win_rate == pytest.approx(np.mean([rate.win_rate for rate in strong.opponents]))
    gap, none, _ = result.differences
    assert 0 < gap.low < gap.difference == pytest.approx(strong.win_rate - weak.win_rate)
    assert (none.difference, none.variance_saved) == (0, 1)
    assert f"{gap.low:+.1%} to {gap.high:+.1%}" in str(result)
    assert weak.margin_high < 0 < strong.opponents[0].margin_low
    assert gap.margin_low < gap.margin == pytest.approx(strong.margin - weak.margin)
    assert f"{weak.margin:+.1f} +/- " in str(result)
    assert strong.usage is None


def test_a_models_calls_illegal_replies_and_fallbacks_are_in_the_table_and_the_json():
    prompts = []
    mute = paleogym.agents.PromptedAgent(lambda prompt: prompts.append(prompt) or "no idea", fallback="heuristic")
    result = evaluate(paleogym.load("stone_age", 2, max_rounds=1), [mute], games=4, workers=1)
    calls = len(prompts)
    assert result.to_dict()["agents"][0]["usage"] == {"calls": calls, "illegal_replies": calls, "fallbacks": calls / 3}
    assert "calls  illegal replies  fallbacks" in str(result)
    assert str(result).split()[-3:] == [f"{calls:,}", f"{calls:,}", f"{calls // 3:,}"]


# The scores of one deal against each opponent, added up by seat. Published scores depend on these games.
PINNED = {
    "stone_age": [
        [652, 448, 530, 467],
        [457, 442, 446, 382],
        [567, 632, 636, 584],
        [608, 652, 604, 528],
        [654, 601, 636, 607],
        [614, 649, 663, 625],
    ],
    "rise_of_tribes": [[21, 20, 18, 22], [36, 57, 54, 31], [40, 45, 49, 40], [43, 54, 51, 43]],
}


@each_game(BOARD_GAMES)
def test_the_pool_plays_as_it_always_has(game):
    totals = []
    for name in pool_of(game).opponents:
        one, others = ((each, paleogym.agents.load(each, game)) for each in ("heuristic", name))
        tournament = one_against_table(game, one, others, 1, 0)
        tally = Tally(tournament)
        play_into(tally, tournament, lambda games: None, workers=1)
        totals.append(tally.scores.sum(axis=0).tolist())
        own = tally.scores.trace()
        assert Played.of(name, tally).margins.item() == pytest.approx(own / 4 - (tally.scores.sum() - own) / 12)
    assert totals == PINNED[game.name]


def positions_of_random_play(game, seeds, steps):
    """Each row plays its own way. Yields the rows' positions at the start and after each move."""
    batch = game.batch(len(seeds), 1, autoreset=False)
    play = open_deals(batch, np.array(seeds, np.uint64))
    for _ in range(steps):
        yield batch.internal.slots["position"]
        play(batch.random_actions(), batch.internal.slots["player"] >= 0)


def first_seen(sequences):
    return list(dict.fromkeys(item for items in sequences for item in items if item))


def test_stone_ages_cards_and_buildings_come_in_one_order_however_a_deal_is_played():
    rows, cards, tiles = range(8), [], {}
    for positions in positions_of_random_play(STONE_AGE, [7] * len(rows), 500):
        cards.append(np.column_stack([positions["extra_card"], positions["row"]]).tolist())
        for row, stack in np.argwhere(positions["tops"]):
            tiles.setdefault((stack, positions["heights"][row, stack]), {})[row] = positions["tops"][row, stack]
    orders = [first_seen(step[row] for step in cards) for row in rows]
    shortest = min(map(len, orders))
    assert shortest > 8
    assert all(order[:shortest] == orders[0][:shortest] for order in orders)
    agreeing = [Counter(seen.values()).most_common(1)[0][1] / len(seen) for seen in tiles.values() if len(seen) > 3]
    assert len(agreeing) > 4
    assert np.mean(agreeing) > 0.85


def test_rise_of_tribes_gives_each_seat_the_same_dice_however_a_deal_is_played():
    game, rolls = paleogym.load("rise_of_tribes"), {}
    for positions in positions_of_random_play(game, [7] * 8, 250):
        for row in np.flatnonzero(positions["turn"]["dice"].sum(axis=1) == 2):
            turn = positions["round"][row], positions["current"][row]
            rolls.setdefault(turn, {}).setdefault(row, tuple(positions["turn"]["dice"][row]))
    assert len(rolls) > 12
    assert all(len(set(seen.values())) == 1 for seen in rolls.values())
    assert len({roll for seen in rolls.values() for roll in seen.values()}) > 2


def test_shared_chance_keeps_the_odds_of_the_buildings():
    tops = next(positions_of_random_play(STONE_AGE, range(3000), 1))["tops"]
    unopened = STONE_AGE.new(0, manual_chance=True).internal.slots["position"]["unseen_buildings"][0]
    for stack in (0, 3):
        seen = np.bincount(tops[:, stack] - 1, minlength=len(unopened))
        assert chisquare(seen, unopened / unopened.sum() * len(tops)).pvalue > 0.001


def test_paired_intervals_cover_a_known_difference():
    generator, covered, margins_covered, saved = np.random.default_rng(0), [], [], []
    ones, others = np.array([0.9, 0.5, 0.2])[:, None, None], np.array([0.9, 0.4, 0.15])[:, None, None]
    for _ in range(1000):
        shared, own = generator.random((2, 3, 50, 4))
        second = np.where(generator.random(shared.shape) < 0.6, shared, own)
        wins = (shared < ones).mean(axis=2), (second < others).mean(axis=2)
        found = difference(*(Played("", 4, each, 10 * each, Counter()) for each in wins))
        margins_covered.append(found.margin_low <= 0.5 <= found.margin_high)
        covered.append(found.low <= 0.05 <= found.high)
        saved.append(found.variance_saved)
    assert 0.93 < np.mean(covered) < 0.97
    assert 0.93 < np.mean(margins_covered) < 0.97
    assert 0.4 < np.mean(saved) < 0.6


def test_exploit_finds_a_planted_weakness_and_nothing_in_perfect_play():
    exploiter = paleogym.training.Exploiter(20_000, threads=1)
    result = evaluate(NIM, [nim_player("perfect"), nim_player("flawed", blunder_at=4)], games=40, exploit=exploiter)
    perfect, flawed = (agent.exploit for agent in result.agents)
    assert result.benchmark == {"name": "generic", "version": 1, "opponents": ["random"]}
    assert perfect.low <= perfect.gain == 0
    assert 0.4 < flawed.low < flawed.gain == 0.5
    assert result.to_dict()["agents"][1]["exploit"]["training"]["steps"] == 20_000
    assert f"exploitability is at least {flawed.low:.1%}" in str(result)


def test_a_response_has_a_margin_too():
    fixed = SimpleNamespace(respond=lambda game, agent, seed: "heuristic", to_dict=dict)
    result = evaluate(paleogym.load("stone_age", 2, max_rounds=3), ["random"], games=4, exploit=fixed, workers=1)
    found = result.agents[0].exploit
    assert 0 < found.margin_low < found.margin
    assert f"with a margin of {found.margin:+.1f}" in str(result)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"game": "nim"}, "paleogym.load"),
        ({"agents": "random"}, "agents must be a list"),
        ({"games": 2}, "games must be"),
        ({"exploit": 1000}, r"Exploiter\(steps\)"),
    ],
)
def test_bad_input_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        evaluate(**{"game": NIM, "agents": ["random"]} | change)
