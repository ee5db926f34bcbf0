import json
import tracemalloc

import numpy as np
import pytest
from every_game import each_table, middling

import paleogym
from paleogym.benchmarks import arena
from paleogym.benchmarks.intervals import wilson_interval
from paleogym.benchmarks.tournament.scheduling import Shards
from paleogym.benchmarks.tournament.seating import Seating
from paleogym.benchmarks.tournament.shards import ShardResult, Tournament

TWO, FOUR = paleogym.load("stone_age", 2), paleogym.load("stone_age", 4)
MIXED = ["heuristic", "random", "heuristic", "random"]


def test_the_stronger_agent_wins_and_entries_keep_their_order():
    result = arena(FOUR, ["random", "heuristic", "random", "random"], 101)
    assert [(agent.name, agent.games) for agent in result.agents] == [
        (name, 101) for name in ("random", "heuristic", "random", "random")
    ]
    weak, strong = result.agents[:2]
    assert weak.low < weak.high < weak.fair_share == 0.25 < strong.low < strong.high
    assert weak.rating_high < strong.rating_low
    assert weak.mean_score < strong.mean_score
    assert 0 < weak.seconds_per_move < np.inf


@each_table(slow=middling)
def test_figures_agree_with_the_replayed_records(game, tmp_path):
    agents = [paleogym.agents.load("random", game) for _ in range(3)]
    for agent, name in zip(agents, "abc", strict=True):
        agent.name = name
    result = arena(game, agents, 9, record=tmp_path / "games.jsonl")
    assert result == arena(game, agents, 9)
    played = [(record.agents, record.final_state()) for record in paleogym.read_records(tmp_path / "games.jsonl")]
    assert len(played) == 9
    assert result.truncated == sum(state.truncated for _, state in played)
    rows = [
        (number, number // game.num_players, seat, name, state.scores()[seat], seat in state.winners())
        for number, (names, state) in enumerate(played)
        for seat, name in enumerate(names)
    ]
    columns = [result.outcomes[key] for key in ("game", "deal", "seat", "agent", "score")]
    assert list(zip(*columns, result.outcomes["win"] > 0, strict=True)) == rows
    for agent in result.agents:
        seats = [(seat, state) for names, state in played for seat, name in enumerate(names) if name == agent.name]
        wins = [(seat, 1 / len(state.winners()) if seat in state.winners() else 0) for seat, state in seats]
        assert agent.games == sum(agent.name in names for names, _ in played)
        assert agent.win_rate == pytest.approx(sum(share for _, share in wins) / agent.games)
        assert agent.mean_score == pytest.approx(np.mean([state.scores()[seat] for seat, state in seats]))
        scores = [(state.scores()[seat], np.delete(state.scores(), seat)) for seat, state in seats]
        assert agent.margin == pytest.approx(np.mean([own - others.mean() for own, others in scores]))
        assert agent.fair_share == pytest.approx(len(seats) / agent.games / game.num_players)
        for seat, rate in enumerate(agent.seat_win_rates):
            shares = [share for held, share in wins if held == seat]
            assert rate == (pytest.approx(np.mean(shares)) if shares else None)


def test_no_game_is_a_repeat_and_rates_by_seat_have_intervals(tmp_path):
    result = arena(FOUR, ["champion"] * 4, 60, record=tmp_path / "games.jsonl", workers=1)
    assert len({record.events for record in paleogym.read_records(tmp_path / "games.jsonl")}) == 60
    for row, games in [(result, 60), *((agent, 15) for agent in result.agents)]:
        for rate, (low, high) in zip(row.seat_win_rates, row.seat_intervals, strict=True):
            assert (low, high) == pytest.approx(wilson_interval(rate, games), abs=0.02)
            assert f"{rate:.1%} ({100 * low:.1f} to {100 * high:.1f})" in str(result)
    assert result.to_dict()["seat_intervals"] == list(map(list, result.seat_intervals))


@each_table(slow=middling)
def test_a_record_is_the_one_that_a_state_keeps(game, tmp_path):
    arena(game, ["random"], 1, seed=5, record=tmp_path / "games.jsonl")
    (record,) = paleogym.read_records(tmp_path / "games.jsonl")
    state = game.new(Seating(1, game.num_players, 5).game_seeds(range(1)).item(), record=True)
    for _, action, _ in record.replay():
        state.step(action)
    assert state.terminated or state.truncated
    assert state.record().events == record.events


def test_workers_change_neither_results_nor_records(tmp_path):
    results = [arena(FOUR, MIXED, 150, workers=count, record=tmp_path / str(count)) for count in (1, 2, 5)]
    assert results[0] == results[1] == results[2] == arena(FOUR, MIXED, 150, workers=3)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes() == (tmp_path / "5").read_bytes()
    assert results[0].agents != arena(FOUR, MIXED, 150, seed=1).agents


def test_a_loaded_agent_plays_as_its_name_does_and_is_left_alone():
    loaded, twin = (paleogym.agents.load("random", TWO, seed=9) for _ in range(2))
    assert arena(TWO, [loaded, loaded], 20) == arena(TWO, ["random", "random"], 20)
    assert [loaded.act(TWO.new(0)) for _ in range(9)] == [twin.act(TWO.new(0)) for _ in range(9)]


@pytest.mark.parametrize("game", [TWO, FOUR], ids=["two", "four"])
def test_intervals_of_identical_agents_cover_the_fair_share(game):
    runs = [arena(game, ["random"] * game.num_players, 40, seed, workers=1) for seed in range(150)]
    agents = [agent for run in runs for agent in run.agents]
    assert 0.9 <= np.mean([agent.low <= agent.fair_share <= agent.high for agent in agents]) <= 0.985
    assert 0.9 <= np.mean([agent.margin_low <= 0 <= agent.margin_high for agent in agents]) <= 0.985
    pairs = [run.head_to_head_intervals[0, 1] for run in runs]
    assert 0.9 <= np.mean([low <= 0.5 <= high for low, high in pairs]) <= 0.995
    rates = np.mean([run.seat_win_rates for run in runs], axis=0)
    lows, highs = np.array([run.seat_intervals for run in runs]).transpose(2, 0, 1)
    assert 0.9 <= np.mean((lows <= rates) & (rates <= highs)) <= 0.985
    assert 0.9 <= np.mean([agent.rating_low <= 0 <= agent.rating_high for agent in agents]) <= 0.985


@pytest.mark.parametrize("agents", [1, 2, 4])
def test_one_game_gives_finite_json(agents):
    result = arena(FOUR, ["random"] * agents, 1)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == result.to_dict()
    assert sum(agent.win_rate for agent in result.agents) == pytest.approx(1)
    assert all(agent.high - agent.low > 0.5 for agent in result.agents)


def test_nobody_wins_a_truncated_game():
    result = arena(paleogym.load("stone_age", 2, max_rounds=1), ["heuristic", "random"], 10)
    assert result.truncated == 10
    assert [(agent.win_rate, agent.truncated, round(agent.rating)) for agent in result.agents] == [(0, 10, 0)] * 2


def test_memory_grows_only_by_the_results():
    def peak(games):
        tracemalloc.start()
        try:
            arena(TWO, ["random", "random"], games, workers=1)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    arena(TWO, ["random", "random"], 1)
    assert (peak(12_000) - peak(9_000)) / 3_000 < 100


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"game": "stone_age"}, "paleogym.load"),
        ({"agents": "random"}, "agents must be a list"),
        ({"agents": []}, "agents must be a list"),
        ({"agents": ["random", "heurstic"]}, "did you mean 'heuristic'"),
        ({"agents": ["random", 7]}, "no method act"),
        ({"agents": ["random"] * 5, "games": 4}, "at least 5 for 5 agents"),
        ({"games": 0}, "games must be"),
        ({"seed": -1}, "seed must be"),
        ({"workers": 0}, "workers must be"),
        ({"move_timeout": 0}, "move_timeout must be"),
        ({"move_timeout": float("nan")}, "move_timeout must be"),
        ({"start": []}, "start must be a list"),
        ({"start": [FOUR.new(0)]}, "cannot start from position 0"),
        ({"start": [TWO.new(0), {}]}, "cannot start from position 1"),
        ({"start": "missing.json"}, "cannot read positions from missing.json"),
        ({"csv": 1}, "csv must be the path"),
        ({"csv": "missing/a.csv"}, "no folder"),
        ({"csv": "x" * 250}, "too long"),
        ({"record": "."}, "is a folder"),
        ({"plot": "a.txt"}, r"\.png"),
        ({"csv": "a", "record": "./a"}, "another output"),
    ],
)
def test_bad_input_is_refused_before_any_game(change, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = {"game": TWO, "agents": ["random", "random"], "games": 2, "record": "games.jsonl"}
    with pytest.raises(ValueError, match=message):
        arena(**settings | change)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("workers", "games"), [(2, 50), (3200, 3200)])
def test_shards_last_longer_on_a_large_cluster(workers, games):
    shards = Shards(Tournament(TWO, (paleogym.agents.load("random", TWO),), Seating(1, 2, 0), 10**8), workers)
    shards.pace(ShardResult(range(1000), *[np.zeros(1)] * 5, elapsed=10.0, lines=b"", census=None, usage={}))
    assert next(iter(shards)) == [range(games)]


@pytest.mark.parametrize(
    ("rival", "games", "workers", "largest"), [("heuristic", 200, 2, 200), ("random", 4500, 1, 1500), (None, 32, 1, 32)]
)
def test_a_network_is_called_on_every_game_of_a_bounded_shard(rival, games, workers, largest):
    class First:
        def act(self, state):
            return state.legal_actions()[0]

    sizes = []

    def policy(observations, masks):
        sizes.append(len(masks))
        return np.zeros(masks.shape)

    game = paleogym.load("stone_age", 4, max_rounds=2)
    arena(game, [paleogym.agents.from_policy(policy), *[rival or First] * 3], games, workers=workers)
    assert sizes[:2] == [largest] * 2
    assert max(sizes) == largest


def test_head_to_head_splits_the_wins_of_each_pair_that_met():
    result = arena(TWO, ["heuristic", "heuristic:farmer", "random"], 120)
    tables, wins = (result.outcomes[key].reshape(-1, 2) for key in ("entrant", "win"))
    met = tables.sum(axis=1) == 1
    share = wins[met][tables[met] == 0].mean()
    assert 0 < share < 1
    assert result.head_to_head == pytest.approx(np.array([[0.5, share, 1], [1 - share, 0.5, 1], [0, 0, 0.5]]))
    assert arena(FOUR, ["heuristic", "random", "random"], 8).to_dict()["head_to_head"][1] == [0, 0.5, None]


def test_games_start_from_the_given_positions_with_dice_of_their_own(tmp_path):
    rich = TWO.new(0).to_dict()
    rich["players"][1]["score"] = 500
    unopened = TWO.new(0, manual_chance=True)
    result = arena(TWO, ["random"] * 2, 16, start=[rich, unopened], record=tmp_path / "games")
    assert result == arena(TWO, ["random"] * 2, 16, start=[rich, unopened], workers=1)
    outcomes, records = result.outcomes, paleogym.read_records(tmp_path / "games")
    assert outcomes["start"][::4].tolist() == [0, 1] * 4
    assert outcomes["win"][(outcomes["start"] == 0) & (outcomes["seat"] == 1)].all()
    assert [score for record in records for score in record.final_state().scores()] == outcomes["score"].tolist()
    openings = [record.events[:4] for record in records]
    assert len({openings[2], openings[3], openings[6]}) == 3
    with pytest.raises(ValueError, match="its game is over"):
        arena(TWO, ["random"], 2, start=records[0].final_state())


def test_by_default_every_start_is_played_from_every_seat():
    game = paleogym.load("stone_age", 2, max_rounds=1)
    result = arena(game, ["random", "random"], start=[game.new(0)] * 600, workers=1)
    assert np.bincount(result.outcomes["start"]).tolist() == [4] * 600
