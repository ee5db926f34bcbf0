"""`jax_env` plays the same games as `State`, with Pgx's interface, under JAX's transformations."""

import pickle

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from every_game import each_game, not_stone_age

import paleogym
from paleogym.adapters import jax as adapter

ENV = paleogym.jax_env("sealed_bids", players=3)
KEY = jax.random.key(0)


def keys(count, seed=0):
    return jax.random.split(jax.random.key(seed), count)


def at_random(env, key, states):
    return jax.vmap(env.random_action)(states, jax.random.split(key, len(states.terminated)))


def rollout(env, step, games, steps, choose=at_random):
    """The actions and the states after them, by step and game."""

    def turn(state, key):
        choosing, rolling = jax.random.split(key)
        action = choose(env, choosing, state)
        state = jax.vmap(step)(state, action, jax.random.split(rolling, games))
        return state, (action, state)

    run = jax.jit(lambda: jax.lax.scan(turn, jax.vmap(env.init)(keys(games)), keys(steps, 1))[1])
    return jax.device_get(run())


def same(one, other):
    return jax.tree.all(jax.tree.map(np.array_equal, one, other))


def dealt(*worths, env=ENV):
    state = env.game.new(manual_chance=True)
    for worth in worths:
        state.step_chance(f"outcome {worth - 1}")
    return env.from_game_state(state)


@each_game(slow=lambda game: not_stone_age(game) and game.name != "sealed_bids")
def test_it_shows_and_pays_what_a_state_does(game):
    env = paleogym.jax_env(game.name, version=game.version, reward="score", **game.internal.rules.short_game)
    _, states = rollout(env, env.step, 2, 400)
    assert (states.terminated | states.truncated)[-1].all()
    for step in [*range(0, 40, 3), 399]:
        shown = jax.tree.map(lambda array, step=step: array[step, 1], states)
        state = env.to_game_state(shown)
        assert (shown.terminated, shown.truncated) == (state.terminated, state.truncated)
        assert states.rewards[: step + 1, 1].sum(0).tolist() == state.returns()
        assert np.array_equal(shown.observation, env.game.encode(state.observation(shown.current_player)))
        assert np.array_equal(env.observe(shown, 1), env.game.encode(state.observation(1)))
        assert shown.legal_action_mask.nonzero()[0].tolist() == (state.legal_actions() or [*range(env.num_actions)])
        assert state.player in (shown.current_player, -1)


def test_a_step_is_that_of_the_rules():
    env = paleogym.jax_env("sealed_bids", players=3, reward="score")
    state = dealt(6, 3, 4, env=env)
    for seat, bid in enumerate([2, 2, 1]):
        assert state.current_player == seat
        state = env.step(state, bid, KEY)
    assert state.rewards.tolist() == [4, 1, 0]
    assert state._step_count == 3


def test_a_state_has_the_fields_and_types_of_pgxs():
    import pgx

    def public(state):
        arrays = {name: array for name, array in vars(state).items() if name[0] != "_"}
        return {name: array.dtype for name, array in arrays.items() if name != "observation"}

    ours = jax.eval_shape(ENV.init, KEY)
    assert public(ours) == public(jax.eval_shape(pgx.make("tic_tac_toe").init, KEY))
    assert (ours.observation.shape, ours.env_id) == (ENV.observation_shape, ENV.id)


def test_random_actions_are_legal_and_equally_likely():
    env = paleogym.jax_env("stone_age")
    start = env.game.new(0)  # whose actions lie in two words of the set
    state = env.from_game_state(start)
    actions = jax.jit(jax.vmap(env.random_action, (None, 0)))(state, keys(1000 * len(start.legal_actions())))
    drawn, counts = np.unique(actions, return_counts=True)
    assert drawn.tolist() == start.legal_actions()
    assert np.abs(counts - 1000).max() < 130


def test_vmap_gives_what_single_calls_give():
    grid = keys(6).reshape(2, 3)
    states = jax.vmap(jax.vmap(ENV.init))(grid)
    assert len(np.unique(states._table.reshape(6, -1), axis=0)) > 3
    stepped = jax.vmap(jax.vmap(ENV.step, (0, None, 0)), (0, None, 0))(states, 0, grid)
    single = ENV.step(ENV.init(grid[1, 2]), 0, grid[1, 2])
    assert same(jax.tree.map(lambda array: array[1, 2], stepped), single)


def test_a_step_leaves_its_state_as_it_was_and_takes_its_dice_from_the_key():
    state = ENV.step(ENV.step(dealt(3, 3, 3), 0, KEY), 1, KEY)
    before = jax.tree.map(np.array, state)
    after = jax.vmap(ENV.step, (None, None, 0))(state, 2, keys(600))
    assert same(ENV.step(state, 2, KEY), ENV.step(state, 2, jax.random.PRNGKey(0)))
    assert same(state, before)
    worths = np.round(after.observation[after.current_player == 0, 3] * 6)
    assert all(70 < (worths == worth).sum() < 130 for worth in range(2, 7))


def test_other_devices_callback_gives_the_same_games(monkeypatch):
    expected = rollout(ENV, ENV.step, 4, 30)
    monkeypatch.setattr(jax.lax, "platform_dependent", lambda *arrays, cpu, default: default(*arrays))
    monkeypatch.setattr(adapter, "_call", adapter._call.__wrapped__)  # without the traces that jit has kept
    assert "buffer_callback" not in str(jax.make_jaxpr(lambda: ENV.init(KEY))())
    assert same(rollout(ENV, ENV.step, 4, 30), expected)


def test_a_finished_game_stays_and_pays_once():
    actions, states = rollout(ENV, ENV.step, 16, 120)
    assert states.terminated[-1].all()
    assert ((states.rewards != 0).any(2).sum(0) <= 1).all()
    assert np.abs(states.rewards).sum() > 16
    assert np.array_equal(states._table[-1], states._table[-2])
    assert not actions[-1].any()


@pytest.mark.parametrize("own", [True, False], ids=["ours", "pgx's"])
def test_auto_reset_keeps_the_result_and_shows_the_next_game(own):
    from pgx.experimental import auto_reset

    env = paleogym.jax_env(ENV.game, auto_reset=own)
    _, states = rollout(env, env.step if own else auto_reset(env.step, env.init), 8, 150)
    assert (states.terminated.sum(0) > 2).all()
    assert not states.rewards[~states.terminated].any()
    assert states.rewards[states.terminated].any()
    assert not states.legal_action_mask[..., -1].any()  # `wait`, which only a finished game allows
    assert not states._step_count[states.terminated].any()


@pytest.mark.parametrize("action", [5, 6, 7, -1, 2**31 - 1])
def test_an_illegal_action_forfeits(action):
    state = ENV.step(ENV.step(dealt(3, 3, 3), 0, KEY), action, KEY)
    assert (state.terminated, state.rewards.tolist()) == (True, [0.5, -1, 0.5])
    assert not ENV.step(state, 0, KEY).rewards.any()
    with pytest.raises(ValueError, match="forfeited"):
        ENV.to_game_state(state)


def test_resampling_keeps_what_the_mover_knows_and_nothing_else():
    one, other = (jax.vmap(ENV.resample, (None, 0))(dealt(4, *rivals), keys(50)) for rivals in [(2, 3), (6, 5)])
    assert same(one, other)
    assert np.array_equal(jax.vmap(ENV.observe)(one), one.observation)
    assert len(np.unique(jax.vmap(ENV.observe, (0, None))(one, 1), axis=0)) == 6


def test_numbers_of_64_bits_change_no_game():
    expected = rollout(ENV, ENV.step, 4, 30)
    jax.config.update("jax_enable_x64", True)
    try:
        assert same(rollout(ENV, ENV.step, 4, 30), expected)
        assert ENV.step(dealt(3, 3, 3), 2**32, KEY).terminated  # not the legal action 0
    finally:
        jax.config.update("jax_enable_x64", False)


def test_states_and_envs_can_be_pickled():
    env, state = pickle.loads(pickle.dumps((ENV, ENV.init(KEY))))
    assert same(env.step(state, 0, KEY), ENV.step(ENV.init(KEY), 0, KEY))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda state: ENV.step(state, 0), "needs a key"),
        (lambda state: ENV.step(state, 0.0, KEY), "action must be one integer"),
        (lambda state: ENV.step(state, True, KEY), "action must be one integer"),
        (lambda state: ENV.step(ENV.game.new(0), 0, KEY), "must come from env.init"),
        (lambda state: ENV.init(keys(2)), "wrap the call in jax.vmap"),
        (lambda state: ENV.step(jax.vmap(ENV.init)(keys(2)), 0, KEY), "wrap the call in jax.vmap"),
        (lambda state: ENV.observe(state, 3), "seat must be"),
        (lambda state: paleogym.jax_env("sealed_bids", players=2).step(state, 0, KEY), "num_players=3"),
        (lambda state: paleogym.jax_env("sealed_bids", players=3, reward="lead").observe(state), "reward='win'"),
        (lambda state: ENV.step(jax.tree.map(jnp.zeros_like, state), 0, KEY), "not made by this env"),
        (lambda state: ENV.resample(state.replace(_table=~state._table), KEY), "not made by this env"),
        (lambda state: ENV.observe(state.replace(_table=~state._table)), "not made by this env"),
        (lambda state: ENV.to_game_state(state.replace(_table=~state._table)), "not made by this env"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises((TypeError, ValueError, jax.errors.JaxRuntimeError), match=message):
        jax.block_until_ready(mistake(ENV.init(KEY)))


def gumbel_search(env, key, states):
    """mctx's search in a game of two. In place of a network, priors are uniform and values are from random play."""
    import mctx

    size = len(states.terminated)
    rows = jnp.arange(size)

    def step(key, states, actions):
        return jax.vmap(env.step)(states, actions, jax.random.split(key, size))

    def logits(states):
        return jnp.where(states.legal_action_mask, 0.0, -1e9)

    def play_out(key, start):
        def turn(carry):
            key, states, total = carry
            key, choosing, rolling = jax.random.split(key, 3)
            states = step(rolling, states, at_random(env, choosing, states))
            return key, states, total + states.rewards[rows, start.current_player]

        def is_playing(carry):
            return ~(carry[1].terminated | carry[1].truncated).all()

        return jax.lax.while_loop(is_playing, turn, (key, start, jnp.zeros(size)))[2]

    def expand(_, key, actions, before):
        stepping, playing = jax.random.split(key)
        after = step(stepping, before, actions)
        output = mctx.RecurrentFnOutput(
            reward=after.rewards[rows, before.current_player],
            discount=jnp.where(after.current_player == before.current_player, 1.0, -1.0),
            prior_logits=logits(after),
            value=play_out(playing, after),
        )
        return output, after

    redrawing, searching = jax.random.split(key)
    worlds = jax.vmap(env.resample)(states, jax.random.split(redrawing, size))
    root = mctx.RootFnOutput(prior_logits=logits(states), value=jnp.zeros(size), embedding=worlds)
    return mctx.gumbel_muzero_policy(None, searching, root, expand, 32, ~states.legal_action_mask).action


@pytest.mark.slow
def test_mctxs_gumbel_search_beats_random():
    env = paleogym.jax_env("stone_age", players=2, reward="lead", max_rounds=3)
    searcher = np.arange(48) % 2

    def choose(env, key, states):
        searching, guessing = jax.random.split(key)
        searched = gumbel_search(env, searching, states)
        return jnp.where(states.current_player == searcher, searched, at_random(env, guessing, states))

    _, states = rollout(env, env.step, 48, 80, choose)
    assert states.truncated[-1].all()
    leads = states.rewards.sum(0)[np.arange(48), searcher]
    assert (leads > 0).sum() >= 36  # by luck, once in 2,800 times
