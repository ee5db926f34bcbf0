"""`td` from the rules alone: its network, its returns, its games and its runs."""

import json

import numpy as np
import pytest
import torch
from every_game import BOARD_GAMES, each_game, not_stone_age
from hypothesis import given, settings
from hypothesis import strategies as st
from nim import STONES, Nim
from sealed_bids import SealedBids
from users_module import Mine

import paleogym
from paleogym import authoring
from paleogym.agents.networks.checkpoints import read_checkpoint, write_checkpoint
from paleogym.agents.playouts.playing import NO_ACTION, Playouts
from paleogym.agents.value.layout import Layout, Sizes
from paleogym.agents.value.player import POLICY_TEMPERATURE, stored_inputs
from paleogym.core.entities import EntityKind
from paleogym.core.game import Game
from paleogym.training import load_network, train
from paleogym.training.request import new_run
from paleogym.training.td.evaluators import Decoder, KernelEvaluator, TorchEvaluator
from paleogym.training.td.games import new_games, restore_games, stored_games
from paleogym.training.td.inputs import surveyed_inputs
from paleogym.training.td.loss import Minibatch, loss_of
from paleogym.training.td.model import ValueNetwork
from paleogym.training.td.moves import PLAYED, SIBLING
from paleogym.training.td.returns import CHANCES, VALUES, step_dtype, write_returns
from paleogym.training.td.settings import Settings
from paleogym.training.td.tables import table_numbers, tables_of
from paleogym.training.td.trainer import BuiltInTrainer, Trainer

pytestmark = pytest.mark.xdist_group("value")
SHORT = paleogym.load("stone_age", 2, max_rounds=3)
CPU = torch.device("cpu")
SMALL = {"games": 32, "window": 32, "minibatches": 4, "entity_width": 32, "width": 64, "narrow_width": 32}
RULES_ALONE = {"method": "td", "network": "value", "threads": 1}


def trainer_for(game, **settings):
    return Trainer.for_run(new_run(game, RULES_ALONE | {"settings": SMALL | settings}, None), None, False)


def afterstates_of(game):
    batch = game.batch(6, seed=0)
    for _ in range(60):
        batch.step(batch.random_actions())
    return batch.afterstates().observation


@each_game(BOARD_GAMES, slow=not_stone_age)
@pytest.mark.parametrize("sizes", [Sizes(64, 32, 96, 32, 3), Sizes(32, 64, 32, 64, 1)])
def test_the_kernels_give_torchs_outputs_at_every_table(game, sizes):
    tables = tables_of(game, '[{"players": 2}, {"players": 3}]')
    model = ValueNetwork(tables, surveyed_inputs(game), sizes)
    kernels = KernelEvaluator(model, tables, threads=2)
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += 0.1 * torch.randn(parameter.shape, generator=torch.Generator().manual_seed(0))
    kernels.follow()
    observations = [afterstates_of(table) for table in tables]
    counts = np.array([len(each) for each in observations])
    ours, theirs = np.zeros((2, counts.sum(), 8), np.float32)
    kernels(np.concatenate(observations), counts, ours)
    TorchEvaluator(model, game, CPU)(np.concatenate(observations), counts, theirs)
    assert theirs.std(axis=0).min() > 0.01
    assert ours == pytest.approx(theirs, abs=2e-4)


def test_bfloat16_changes_the_outputs_by_no_more_than_its_rounding():
    model = ValueNetwork([SHORT], surveyed_inputs(SHORT), Sizes(32, 32, 64, 32, 2))
    floats = torch.from_numpy(SHORT.encode(afterstates_of(SHORT)))[:21]
    tables = torch.zeros(len(floats), dtype=int)
    exact = model(floats, tables)
    model.in_bfloat16 = True
    assert 0 < (model(floats, tables) - exact).abs().max() < 0.1 * exact.std()


@each_game(BOARD_GAMES)
def test_bytes_decode_in_torch_as_the_game_encodes_them(game):
    noise = np.random.default_rng(0).integers(0, 256, (9, len(game.observation_names)), np.uint8)
    assert np.array_equal(Decoder(game)(torch.from_numpy(noise)), game.encode(noise))


def test_the_survey_finds_the_move_in_progress_and_what_only_tells_games_apart():
    game = paleogym.load("stone_age", 4)
    inputs = surveyed_inputs(game)
    names = [name.removesuffix(".low_byte") for name in game.observation_names if not name.endswith(".high_byte")]
    context = dict(zip(names, inputs["in_context"], strict=True))
    steps = dict(zip(names, inputs["scale"] * game.internal.encoding.scale, strict=True))
    assert [context[name] for name in ("round", "players.0.people", "pending.paid.gold", "good.wood")] == [1] * 4
    assert [context[name] for name in ("players.1.people", "cards.1.gain.points")] == [0] * 2
    assert steps["unseen_cards.1"] == pytest.approx(steps["phase.pay"] / 6)
    assert steps["players.0.goods.food"] == steps["players.3.goods.food"] < steps["players.0.placed.hut"]


@each_game(BOARD_GAMES)
def test_the_network_reads_every_float(game):
    layout = Layout(game, surveyed_inputs(game)["in_context"], Sizes(32, 32, 32, 32, 1))
    read = {*layout.context, *(column for kind in layout.kinds for column in kind.columns.flat)}
    assert read == set(range(game.encoded_size))


def test_only_the_hexes_read_a_seats_members():
    game = paleogym.load("rise_of_tribes", 4)
    layout = Layout(game, surveyed_inputs(game)["in_context"], Sizes(32, 32, 32, 32, 1))
    rivals, hexes, *_ = layout.kinds
    seats = game.entities["seats"]
    members = seats.columns[:, seats.features.index("players.*.tribe.members.7")]
    scores = seats.columns[:, seats.features.index("players.*.tribe.score")]
    assert set(members) <= set(hexes.columns[7]) - {*layout.context, *rivals.columns.flat}
    assert set(scores) <= {*layout.context, *rivals.columns.flat}


def returns_of_seat_0(movers, expected, regrets, results, trace):
    """None where nothing is learnt. `results` are by the steps at which a game ends."""
    steps = np.zeros((1, len(movers)), step_dtype(2))
    steps["mover"] = movers
    steps["players"] = 2
    steps["is_sample"] = True
    steps["expected"][0, :, VALUES, 0] = expected
    steps["regret"][0, :, VALUES, 0] = regrets
    for time, result in results.items():
        steps["ends"][0, time] = True
        steps["result"][0, time, VALUES, 0] = result
    write_returns(steps, trace)
    own = steps[steps["mover"] == 0]
    return [step["returns"][VALUES, 0] if step["is_sample"] else None for step in own]


def test_returns_match_a_case_worked_on_paper():
    # The rival's slip gives seat 0 one point, and its own second move costs it 4. Then another game begins.
    returns = returns_of_seat_0([0, 1, 0, 1, 0, 0], [1, 99, 6, 99, 50, 60], [0, -1, 4, 0, 0, 7], {3: 10}, trace=0.5)
    assert returns == [6 + (10 + 4 - 6) / 2 - 1, 10, 60, None]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(-9, 9)), min_size=1), st.floats(0, 1))
def test_values_that_are_right_are_their_own_returns_whatever_the_regrets(steps, trace):
    movers, regrets = np.array(steps).T
    values = np.cumsum([0, *-regrets])
    returns = returns_of_seat_0(movers, values[:-1], regrets, {len(steps) - 1: values[-1]}, trace)
    assert returns == pytest.approx(values[1:][movers == 0].tolist(), abs=1e-3)


@pytest.mark.parametrize(
    ("taught", "gap", "lesson"),
    [
        ((0, 0), 0, 0),
        ((1, 0), 0, -0.5),
        ((0, 1), 0, 0.5),
        ((0, 0.1), 0, 0.05),
        ((0.75, 0.25), np.log(3) * POLICY_TEMPERATURE, 0),  # the network's policy already has the teacher's odds
    ],
)
@pytest.mark.parametrize("is_second_draw", [0, 1])
def test_a_sibling_moves_against_the_played_afterstate(taught, gap, lesson, is_second_draw):
    # The played afterstate is valued 0.25 above its return.
    returns = torch.tensor([[[-0.25, 0.0], [0.5, 0.5]]])
    seated = torch.ones(1, 2, dtype=bool)
    sibling = torch.tensor([-gap]), torch.tensor([is_second_draw]), torch.tensor([taught])
    minibatch = Minibatch(None, None, seated, torch.zeros(1, 2), returns, *sibling)
    outputs = torch.zeros(2, 4, requires_grad=True)
    loss_of(outputs, minibatch, Settings(sibling_weight=4))[0].backward()
    pull = 4 * 0.25 * is_second_draw + lesson
    assert outputs.grad[:, 0].tolist() == pytest.approx([0.25 + pull, -pull])


def test_a_window_holds_each_tables_games_and_their_results():
    trainer = trainer_for(SHORT, variants='[{"players": 4}]', variant_share=0.25)
    played = trainer.play(0.0, False, 1)
    steps = played.window.steps
    assert steps["players"][:, 0].tolist() == [2] * 24 + [4] * 8
    samples = steps[steps["is_sample"] != 0]
    assert len(samples) > 0.8 * steps.size
    assert samples["returns"][:, CHANCES].sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert played.endings[0] == steps["ends"].sum() > 10
    pairs = played.window.observations[steps["has_sibling"] != 0]
    assert (pairs[:, PLAYED] != pairs[:, SIBLING]).any(axis=1).mean() > 0.9


def test_opponents_take_the_other_seats_and_the_network_learns_how_each_game_ends():
    trainer = trainer_for(SHORT, opponents="heuristic, random", pool_share=0.5, window=200, temperature=100)
    played = trainer.play(0.0, False, 1)
    steps = played.window.steps
    changes_seat = (np.diff(steps["mover"]) != 0) & (steps["ends"][:, :-1] == 0)
    assert changes_seat.any(axis=1).tolist() == [False] * 16 + [True] * 16
    assert all(set(movers) == {0, 1} for movers in steps["mover"])
    assert played.endings[0] == steps["ends"].sum()
    samples = steps[steps["is_sample"] != 0]
    assert samples["returns"][:, CHANCES].sum(axis=1) == pytest.approx(1, abs=1e-4)
    leads = []
    for own in (steps[0:16:2], steps[1:16:2]):
        last = own[own["ends"] != 0]
        leads.append(last["result"][np.arange(len(last)), VALUES, last["mover"]].mean() * trainer.objective().spread)
    assert leads[0] < -3 < -1.5 < leads[1] < 1.5  # at this temperature it plays at random
    restored = new_games([SHORT], trainer.games.tables, np.uint64(9))
    restore_games(restored, stored_games(trainer.games))
    assert restored.slots.tobytes() == trainer.games.slots.tobytes()


@pytest.mark.parametrize("opponents", ["", "heuristic, random"])
def test_the_games_do_not_depend_on_the_threads(opponents):
    windows = []
    for threads in (1, 3):
        torch.manual_seed(0)
        run = new_run(SHORT, RULES_ALONE | {"settings": SMALL | {"opponents": opponents}, "threads": threads}, None)
        windows.append(Trainer.for_run(run, None, False).play(0.0, False, 1).window)
    assert np.array_equal(windows[0].observations[:, :, PLAYED], windows[1].observations[:, :, PLAYED])


def test_styles_lead_seats_to_actions_that_their_values_shun():
    rates = []
    for share in (0.0, 1.0):
        trainer = trainer_for(SHORT, style_share=share, style_bonus=10, temperature=0.01, exploration=0, games=128)
        trainer.online.fitted.fill_(trainer.fitted_updates)
        trainer.online.trunk_3.data.zero_()  # so that only the score counts, which starving lowers
        rates.append(trainer.self_play.kinds.rates(trainer.play(0.0, False, 1).choices)["actions/starve"])
    assert rates[0] < 0.01 < 0.05 < rates[1]


@pytest.mark.parametrize("teacher", ["heuristic", "champion-v2"])
def test_a_teacher_never_plays_but_its_choice_is_one_of_each_pair(teacher):
    trainer = trainer_for(SHORT, teacher=teacher, window=2, games=400, temperature=100)
    batch = SHORT.batch(400, seed=0)
    batch.internal.slots.view(np.uint8)[:] = trainer.games.slots.view(np.uint8)
    batch.internal.show(batch.internal.everywhere)
    by_chance = 1 / batch.latest.mask.sum(axis=1)
    window = trainer.play(0.0, True, 1).window
    first = window.steps[:, 0]
    pairs = window.observations[window.steps["has_sibling"] != 0]
    assert (pairs[:, PLAYED] != pairs[:, SIBLING]).any(axis=1).mean() > 0.9
    assert (first["taught"].max(axis=1) > 0).all()
    assert first["taught"][:, PLAYED].mean() == pytest.approx(by_chance.mean(), abs=0.05)
    assert first["is_second_draw"].mean() == pytest.approx(np.mean(1 - (1 - by_chance) ** 2), abs=0.06)


def test_a_teacher_teaches_other_player_counts_but_no_other_options():
    trainer = trainer_for(SHORT, teacher="heuristic", variants='[{"players": 3}, {"open_cards": false}]')
    taught = trainer.play(0.0, True, 1).window.steps["taught"].any(axis=(1, 2))
    assert taught.tolist() == (trainer.games.tables < 2).tolist()


def test_games_in_progress_come_back_from_their_actions_and_damaged_ones_are_refused():
    trainer = trainer_for(SHORT)
    trainer.play(0.0, False, 1)
    stored = stored_games(trainer.games)
    games = new_games([SHORT], trainer.games.tables, np.uint64(9))
    restore_games(games, stored)
    assert games.slots.tobytes() == trainer.games.slots.tobytes()
    damages = {"actions": stored["actions"] + 10**6, "decisions": -stored["decisions"], "key": stored["key"][1:]}
    for name, damaged in [*damages.items(), ("actions", stored["actions"][1:]), ("key", stored["key"] + 1)]:
        with pytest.raises(ValueError, match="games in progress are damaged"):
            restore_games(games, stored | {name: damaged})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"variants": "players=3"}, "variants must be a JSON list"),
        ({"variants": "[3]"}, "3 is not a dictionary of options"),
        ({"variants": "[" * 10**5}, "variants must be a JSON list"),
        ({"variants": '[{"players": 9}]'}, "players must be one of 2, 3, 4"),
        ({"variants": '[{"components": "mine.toml"}]'}, "components must be a dictionary"),
        ({"variants": '[{"players": 3}]', "variant_share": 0}, "0 games are too few for 1 variants"),
        ({"width": 100}, "width must be a multiple of 32"),
        ({"games": 60_000, "window": 4000}, "games and window may multiply to at most"),
        ({"opponents": "heuristic, nobody"}, "nobody"),
        ({"opponents": "bot.py:Bot"}, "an opponent of td must be a built-in agent or network"),
        ({"opponents": "heuristic", "pool_share": 0}, "0 games are too few for 1 opponents"),
        ({"teacher": "nobody"}, "nobody"),
        ({"teacher": "bot.py:Bot"}, "a teacher must be a built-in agent or network"),
    ],
)
def test_bad_settings_are_refused_and_leave_no_folder(settings, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        train(SHORT, tmp_path / "run", steps=1, settings=SMALL | settings, **RULES_ALONE)
    assert not (tmp_path / "run").exists()


JSON = st.recursive(
    st.none() | st.integers(0, 5) | st.text(max_size=3),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["players", "max_rounds", "x"]), inner),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(JSON)
def test_any_variants_give_tables_or_a_refusal_by_name(variants):
    try:
        outcome = len(tables_of(SHORT, json.dumps(variants))) == 1 + len(variants)
    except ValueError as error:
        outcome = "the setting variants" in str(error)
    assert outcome


@settings(derandomize=True, deadline=None)
@given(st.integers(40, 999), st.integers(1, 9), st.floats(0.2, 0.9))
def test_variants_share_their_games_equally(games, tables, share):
    numbers = table_numbers(games, tables, share)
    own, *others = np.bincount(numbers)
    assert (np.diff(numbers) >= 0).all()
    assert own + sum(others) == games
    assert len(others) == tables - 1
    assert all(abs(each - games * share / len(others)) < 2 for each in others)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return train(
        SHORT, tmp_path_factory.mktemp("td"), steps=60_000, settings=SMALL | {"learning_rate": 0.012}, **RULES_ALONE
    )


def lead_over_random(game, agent, games):
    ours, theirs = paleogym.benchmarks.arena(game, [agent, "random"], games=games, seed=0, workers=1).agents
    return ours.mean_score - theirs.mean_score


def test_it_learns_from_nothing_and_guides_a_search(trained):
    assert lead_over_random(SHORT, str(trained), 200) > 12
    assert lead_over_random(SHORT, f"mcts:8:{trained}", 40) > 12


@pytest.mark.slow
def test_its_network_spends_no_time_on_luck_and_judges_where_a_playout_stops(trained):
    playouts = Playouts(paleogym.agents.load(trained, SHORT, 0), threads=1)
    outcomes = playouts.play(SHORT.new(0), 0, np.full(400, NO_ACTION), np.arange(400, dtype=np.uint64), horizon=12)
    assert not outcomes.luck.any()
    assert ((outcomes.wins > 0) & (outcomes.wins < 1)).all()
    assert outcomes.wins.sum(axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.slow
def test_a_playout_that_stops_gives_each_partner_the_sides_whole_chance(trained, monkeypatch):
    playouts = Playouts(paleogym.agents.load(trained, SHORT, 0), threads=1)
    monkeypatch.setattr(type(SHORT.internal.rules), "side", lambda self, seat: (0, 1))  # which cannot lose
    outcomes = playouts.play(SHORT.new(0), 0, np.full(8, NO_ACTION), np.arange(8, dtype=np.uint64), horizon=12)
    assert outcomes.wins.mean(axis=1) == pytest.approx(1, abs=1e-5)


def test_the_agent_plays_by_the_values_that_torch_gives_the_afterstates(trained):
    game = paleogym.load("stone_age", 2, reward="score", max_rounds=50)
    checkpoint = read_checkpoint(trained, None)
    model = BuiltInTrainer(
        new_run(game, RULES_ALONE | {"settings": SMALL}, None), stored_inputs(checkpoint, game)
    ).model
    model.load_state_dict({name: torch.tensor(checkpoint.tensors[name]) for name in model.state_dict()})
    agent = paleogym.agents.load(trained, game, 0)
    batch = game.batch(1, seed=0)
    for _ in range(60):
        batch.step(batch.random_actions())
        ahead = batch.afterstates()
        mover = batch.latest.player[0]
        scores = (batch.get(0).returns() + ahead.reward)[:, [mover, 1 - mover]]
        outputs = model(torch.from_numpy(game.encode(ahead.observation)), torch.zeros(len(scores), dtype=int)).detach()
        values = torch.tensor(scores - scores.mean(axis=1, keepdims=True)) / model.spread + outputs[:, :2]
        best = values[:, 0].argmax()
        logits = outputs[best, 4].exp() * values[best] + torch.tensor([0, outputs[best, 5]])
        policy = agent.policy_batch(batch)
        odds = (values[:, 0] / POLICY_TEMPERATURE).softmax(dim=0)
        assert policy.probabilities[0, ahead.action] == pytest.approx(odds.numpy(), abs=2e-3)
        assert policy.values[0, mover] == pytest.approx(2 * logits.softmax(dim=0)[0].item() - 1, abs=1e-3)
        assert policy.probabilities[0, agent.act_batch(batch)[0]] == policy.probabilities.max()


@pytest.mark.slow
def test_the_agent_does_not_see_a_bid_that_its_afterstates_would_show(tmp_path):
    game = Game(SealedBids, 2, "win", {})
    train(game, tmp_path, steps=1, settings=SMALL, **RULES_ALONE)
    start = next(state for state in map(game.new, range(99)) if min(state.to_dict()["worth"][:2]) > 3)
    worlds = [start.copy() for _ in range(2)]
    for world, bid in zip(worlds, (0, -1), strict=True):
        world.step(world.legal_actions()[bid])
    policies = [paleogym.agents.load(tmp_path, game, 0).policy(world) for world in worlds]
    assert worlds[0].key() != worlds[1].key()
    assert worlds[0].view(1) == worlds[1].view(1)
    assert len({(policy.probabilities.tobytes(), policy.values.tobytes()) for policy in policies}) == 1


def test_a_run_for_more_players_starts_from_its_network_and_keeps_its_own_objective(trained, tmp_path):
    game = paleogym.load("stone_age", 4, max_rounds=2)
    train(
        game, tmp_path, steps=1, start=trained, settings={"games": 32, "window": 32, "minibatches": 8, "win_weight": 2}
    )
    before, after = (read_checkpoint(folder, None).tensors for folder in (trained, tmp_path))
    assert np.array_equal(before["scale"], after["scale"])
    assert 0 < np.abs(before["context"] - after["context"]).max() < 0.01
    assert (after["win_weight"].item(), after["resume.online.win_weight"].item()) == (2, 2)


def test_a_run_from_a_start_can_have_a_teacher(trained, tmp_path):
    train(SHORT, tmp_path, steps=100, start=trained, settings=SMALL | {"teacher": "heuristic", "teacher_share": 0.5})
    assert read_checkpoint(tmp_path, None).header["training"]["progress"]["imitation_until"] == 50


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("in_context", np.ones_like, "it needs context of shape"),
        ("scale", lambda tensor: tensor[:-1], "it needs scale of shape"),
        ("spread", np.zeros_like, "a spread that is not above 0"),
    ],
)
def test_tensors_that_do_not_fit_are_refused(trained, tmp_path, name, change, message):
    _, header, tensors = read_checkpoint(trained, SHORT)
    write_checkpoint(tmp_path / "bad", SHORT, tensors | {name: change(tensors[name])}, header["training"], "value")
    with pytest.raises(ValueError, match=message):
        paleogym.agents.load(tmp_path / "bad", SHORT)


def test_the_smallest_run_has_nothing_to_learn_from_and_ends(tmp_path):
    train(SHORT, tmp_path, steps=6, settings=SMALL | {"games": 1, "window": 2}, **RULES_ALONE)
    assert read_checkpoint(tmp_path, SHORT).header["training"]["progress"]["samples"] == 6


def test_a_game_that_rules_out_search_is_refused(tmp_path):
    with pytest.raises(ValueError, match="td cannot learn cro_magnon: it tries each action"):
        train(paleogym.load("cro_magnon"), tmp_path, steps=1, method="td")


class OpenNim(Nim):
    name = "open_nim"
    why_no_search = ""


class PooledNim(OpenNim):
    """It leaves no float for the context or for a rival."""

    class Observation(authoring.Struct):
        left = authoring.flag(8, 5)  # of which the kernel writes the first 11

    observation = Observation

    def entity_kinds(self):
        return {
            "seats": EntityKind(list("01"), ["left.0.{index}"], {}),
            "piles": EntityKind(list("abcdefgh"), ["left.{index}.*"]),
        }


def test_a_numerous_kind_may_take_every_float():
    game = Game(PooledNim, 2, "win", {})
    layout = Layout(game, surveyed_inputs(game)["in_context"], Sizes(32, 32, 32, 32, 1))
    assert [layout.shapes[name].inputs for name in ("context", "first_0", "first_1")] == [0, 0, 5]


@pytest.mark.parametrize(("rules", "network"), [(OpenNim, "value"), (OpenNim, Mine), (PooledNim, "value")])
def test_it_solves_a_game_without_points(rules, network, tmp_path, without_export):
    game = Game(rules, 2, "win", {})
    settings = {"games": 32, "window": 16, "minibatches": 4, "learning_rate": 0.01}
    train(game, tmp_path, steps=30_000, method="td", network=network, settings=settings)
    if network is Mine:  # a run that starts from it keeps what it has learnt
        train(game, tmp_path / "on", steps=2000, method="td", network=Mine, settings=settings, start=tmp_path)
        agent = paleogym.agents.from_policy(load_network(tmp_path / "on", Mine(game)))
    agent = paleogym.agents.load(agent if network is Mine else tmp_path, game, 0)
    state = game.new(0)
    for left in range(STONES, 1, -1):
        policy = agent.policy(state)
        if left % 3:  # the winner leaves a multiple of three
            assert policy.probabilities.argmax() == left % 3 - 1
        assert policy.values[state.player] * (1 if left % 3 else -1) > 0.5
        state.step(0)


def test_a_module_refuses_the_settings_of_the_built_in_network(tmp_path):
    with pytest.raises(ValueError, match="the setting width is not for the network Mine"):
        train(SHORT, tmp_path, steps=1, method="td", network=Mine, settings={"width": 64})
