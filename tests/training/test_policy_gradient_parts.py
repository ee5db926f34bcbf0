"""The parts of the policy-gradient trainer, each against the same sums in torch or by hand."""

import numpy as np
import pytest
import torch
from every_game import BOARD_GAMES, each_game
from hypothesis import given
from hypothesis import strategies as st

import paleogym
from paleogym.agents.champions import weights_of
from paleogym.agents.networks.checkpoints import read_checkpoint
from paleogym.agents.softmax import sample
from paleogym.agents.sparse.advice import STEPS_A_UNIT, advisor_of, contrast_size, embedded_advisor, new_advice
from paleogym.agents.sparse.layout import DIRECT, HIDDEN, NARROW, WIDE, Layout
from paleogym.agents.sparse.network import evaluate, new_network
from paleogym.core.chance import Stream
from paleogym.testing.play import samples
from paleogym.training.networks.built_in import backward, new_gradients
from paleogym.training.networks.module import Outputs
from paleogym.training.policy_gradient.loss import Figures, Samples, Weights, loss_of, write_gradient
from paleogym.training.policy_gradient.returns import Step, Target, write_targets
from paleogym.training.soap import Soap

pytestmark = pytest.mark.xdist_group("mmd")


def dense_results(layout, weights, inputs, listed, contrasts):
    """The network that `layout` describes, in torch."""
    wiring, matrices = layout.wiring, {name: matrix.of(weights) for name, matrix in layout.matrices.items()}
    blocks = dict.fromkeys(range(DIRECT + WIDE, layout.units, NARROW), torch.zeros(NARROW))

    def row(start, width=NARROW):
        return weights[int(start) : int(start) + width]

    def layer(name, below):
        return (matrices[name][0] + below @ matrices[name][1:]).relu()

    for column in np.flatnonzero(inputs):
        for link in wiring.links[wiring.inputs[column]["first_link"] : wiring.inputs[column]["end_link"]]:
            blocks[link["sum"]] = blocks[link["sum"]] + inputs[column] * row(link["weights"])
    for entity in wiring.entities:
        blocks[entity["units"]] = (blocks[entity["units"]] + blocks[entity["context"]] + row(entity["bias"])).relu()
        blocks[entity["pool"]] = blocks[entity["pool"]] + entity["share"] * blocks[entity["units"]]
    pools = [blocks[start] for start in range(DIRECT + WIDE, DIRECT + wiring.trunk["inputs"].item(), NARROW)]
    first = layer("first", torch.cat([layer("direct", inputs[layout.matrices["direct"].sources[1:]]), *pools]))
    blocks[HIDDEN], results = first + layer("second", first), []
    for place, output in enumerate(wiring.outputs[listed]):
        hidden = row(output["bias"]) + row(output["verb_bias"])
        if place in contrasts:
            hidden = hidden + torch.tensor(contrasts[place] / STEPS_A_UNIT).float() @ matrices["contrasts"]
        for term in wiring.terms[[index for index in output["terms"] if index >= 0]]:
            hidden = hidden + blocks[term["source"]] @ row(term["weights"], int(term["size"]) * NARROW).view(-1, NARROW)
        results.append(hidden.relu() @ row(output["readout"]) + blocks[HIDDEN] @ row(output["skip"], WIDE))
    return torch.stack(results)


@pytest.mark.parametrize("name", ["stone_age", "rise_of_tribes"])
def test_the_sparse_passes_give_the_results_and_gradients_of_torch(name):
    game, random = paleogym.load(name, 3), np.random.default_rng(0)
    advisor = advisor_of(embedded_advisor(read_checkpoint(weights_of(game, "champion-v1"), game)), game)
    layout, advice = Layout(game, contrast_size(advisor)), new_advice(game, advisor)
    advice.rows[:2], advice.contrasts[3] = [-1, 3], random.integers(-3, 4, contrast_size(advisor))
    reference = game.encode(game.new(0).observation(0))
    network = new_network(game, layout, random.normal(0, 0.1, layout.weights).astype(np.float32), reference, advice)
    gradients, weights = new_gradients(network), torch.tensor(network.weights, requires_grad=True)
    for state in [state for state in samples(game, 8, games=1) if state.player >= 0][-8:]:
        count = evaluate(network, state.internal.slots[0], game.internal.configs[0], True)
        assert network.listed[:count].tolist() == list(state.legal_actions())
        inputs = torch.from_numpy((game.encode(state.observation(state.player)) - reference) * network.scale)
        results = dense_results(
            layout,
            weights,
            inputs,
            network.listed[: count + 6],
            {1: advice.contrasts[3]} if contrast_size(advisor) else {},
        )
        assert network.results[: count + 6] == pytest.approx(results.detach().numpy(), abs=1e-3)
        gradients.results[:] = random.normal(size=len(gradients.results))
        backward(network, gradients)
        results.backward(torch.tensor(gradients.results[: count + 6]))
    trained = Layout(game).weights  # all but the contrasts, which only stored networks have
    assert np.abs(gradients.weights - weights.grad.numpy())[:trained].max() < 1e-4 * weights.grad.abs().max()


@each_game(BOARD_GAMES)
def test_weights_fit_every_player_count(game):
    assert len({Layout(paleogym.load(game.name, players)).weights for players in (2, 3, 4)}) == 1


@each_game([*BOARD_GAMES, "sealed_bids"])
def test_every_span_lies_inside_its_array_since_the_kernels_do_not_check(game):
    layout = Layout(game)
    inputs, links, entities, terms, outputs, _ = layout.wiring
    narrow = [links["weights"], entities["bias"], outputs["bias"], outputs["verb_bias"], outputs["readout"]]
    ends = [*(starts + NARROW for starts in narrow), terms["weights"] + terms["size"] * NARROW, outputs["skip"] + WIDE]
    assert np.concatenate([*ends, inputs["direct"] + WIDE]).max() == layout.weights
    units = [links["sum"], entities["units"], entities["context"], entities["pool"], terms["units"], outputs["units"]]
    assert np.concatenate(units).max() + NARROW == layout.units


def test_returns_run_over_every_seats_steps_and_forgive_regrets():
    steps, future, targets = np.zeros(2, Step.dtype), np.zeros(1, Step.dtype), np.zeros(2, Target.dtype)
    steps["mover"], steps["sample"], steps["base"][:, :2] = [0, 1], [0, 1], [[1, -1], [2, -2]]
    steps["values"][:, :2], steps["regrets"][1, :2], future["values"][0, :2] = [[3, -3], [4, -4]], [-2, 2], [10, -10]
    steps["chances"][:, :2], future["chances"][0, :2] = 0.5, [1, 0]
    write_targets(steps, 2, 0.5, future[0], targets)
    assert targets["advantage"].tolist() == [4 + 0.5 * (10 - 2 - 4) - 3, -10 + 4]
    assert targets["values"][:, :2].tolist() == [[6 - 1, -6 + 1], [-10 + 2 + 2, 10 - 2 - 2]]
    assert targets["chances"][:, :2].tolist() == [[0.75, 0.25], [0, 1]]


@pytest.mark.parametrize("imitating", [False, True])
@pytest.mark.parametrize("advantage", [-1.0, 1.0])
@pytest.mark.parametrize("ratio", [0.5, 1.1, 2.0, 5.0])
def test_the_compiled_gradient_and_figures_are_those_of_the_loss_in_torch(imitating, advantage, ratio):
    results = torch.tensor([0.3, -0.2, 0.5, 0.1, -0.4, 0.7, 0.2], requires_grad=True)
    priors, weights = torch.tensor([0.0, -1.0, -2.0]), Weights(0.2, 0.5, 0.3, 2.0, imitating)
    target = np.zeros(1, Target.dtype)
    target["rank"], target["weight"], target["advantage"] = 1, 1.5, advantage
    target["probability"] = (results[:3] + priors).softmax(0)[1].item() / ratio
    target["values"][0, :2], target["chances"][0, :2] = [1, -1], [0.9, 0.1]
    gradient, figures = np.zeros(7, np.float32), np.zeros(1, Figures.dtype)
    write_gradient(weights, results.detach().numpy(), 3, 2, priors.numpy(), target[0], gradient, figures[0])

    def after_an_illegal_action(logits):
        return torch.cat([torch.tensor([9.0]), logits])[None]

    columns = {name: torch.tensor(target[name].tolist()) for name in Samples._fields[3:]}
    columns |= {name: columns[name][:, :2] for name in ("values", "chances")}
    mask = torch.tensor([[False, True, True, True]])
    outputs = Outputs(after_an_illegal_action(results[:3] + priors), results[None, 3:5], results[None, 5:])
    loss, sums = loss_of(weights, outputs, Samples(mask, after_an_illegal_action(priors), torch.tensor([2]), **columns))
    loss.backward()
    assert gradient == pytest.approx(results.grad.numpy(), abs=1e-5)
    expected = {name: total.item() for name, total in sums.items()}
    assert {name: figures[name].item() for name in Figures.fields} == pytest.approx(expected, abs=1e-5)


@given(st.lists(st.sampled_from([0, 0, 1, 3]), min_size=1, max_size=6).filter(any), st.integers(0, 2**63))
def test_a_sample_is_never_impossible_even_where_rounding_leaves_some_over(odds, seed):
    stream = np.array([seed], np.uint64).view(Stream.dtype)
    assert odds[sample(0.9 * np.array(odds, np.float32) / sum(odds), stream[0])] > 0


def test_soap_fits_correlated_inputs_far_better_than_adam():
    random = torch.Generator().manual_seed(0)
    mixing = torch.logspace(0, -2, 16)[:, None] * torch.linalg.qr(torch.randn(16, 16, generator=random))[0]
    wanted, errors = torch.randn(16, 4, generator=random), []
    for kind in (Soap, torch.optim.Adam):
        weights = torch.zeros(16, 4, requires_grad=True)
        optimizer = kind([weights])
        for step in range(300):
            optimizer.zero_grad()
            optimizer.param_groups[0]["lr"] = 0.05 * (1 - step / 300)
            (torch.randn(32, 16, generator=random) @ mixing @ (weights - wanted)).square().mean().backward()
            optimizer.step()
        errors.append((mixing @ (weights - wanted)).square().sum().item())
    assert errors[0] < errors[1] / 2


@pytest.mark.parametrize("shape", [(), (3,), (2, 3, 2), (1025, 2)])
def test_soap_takes_parameters_of_any_shape(shape):
    weights = torch.ones(shape, requires_grad=True)
    optimizer = Soap([weights])
    optimizer.param_groups[0]["lr"] = 0.01
    weights.square().sum().backward()
    optimizer.step()
    assert weights.square().mean() < 1
