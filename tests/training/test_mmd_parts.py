"""The parts of the general learner, each against the same sums in torch or by hand."""

import numpy as np
import pytest
import torch
from every_game import BOARD_GAMES, each_game

import paleogym
from paleogym.agents.champions import weights_of
from paleogym.agents.networks.checkpoints import read_checkpoint
from paleogym.agents.sparse.advice import STEPS_A_UNIT, advisor_of, contrast_size, embedded_advisor, new_advice
from paleogym.agents.sparse.layout import DIRECT, HIDDEN, NARROW, WIDE, Layout
from paleogym.agents.sparse.network import evaluate, new_network
from paleogym.testing.play import samples
from paleogym.training.mmd.backward import backward, new_gradients
from paleogym.training.mmd.games import Step, Target, write_targets
from paleogym.training.mmd.loss import CHANCE_WEIGHT, Figures, Loss, write_gradient
from paleogym.training.mmd.soap import LONGEST_SIDE, Soap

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
    advisor = advisor_of(embedded_advisor(read_checkpoint(weights_of(game), game)), game)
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
    assert np.abs(gradients.weights - weights.grad.numpy()).max() < 1e-4 * weights.grad.abs().max()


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


@pytest.mark.parametrize("advantage", [-1.0, 1.0])
@pytest.mark.parametrize("ratio", [0.5, 1.1, 2.0])
def test_the_gradient_is_that_of_the_loss(advantage, ratio):
    results = torch.tensor([0.3, -0.2, 0.5, 0.1, -0.4, 0.7, 0.2], requires_grad=True)
    priors, loss = torch.tensor([0.0, -1.0, -2.0]), Loss(0.2, 0.5, 0.3, 2.0)
    logs, target = (results[:3] + priors).log_softmax(0), np.zeros(1, Target.dtype)
    target["rank"], target["probability"], target["weight"] = 1, logs[1].exp().item() / ratio, 1.5
    target["advantage"], target["values"][0, :2], target["chances"][0, :2] = advantage, [1, -1], [0.9, 0.1]
    ratios = logs[1].exp() / target["probability"].item()
    policy = -2 * torch.minimum(ratios * advantage, ratios.clamp(0.7, 1.3) * advantage)
    policy = policy + 0.2 * (logs.exp() * (logs - priors.log_softmax(0))).sum()
    values = 0.5 * 2 * (results[3:5] - torch.tensor([1, -1])).square().sum() / 2
    (1.5 * policy + values - CHANCE_WEIGHT * results[5:].log_softmax(0) @ torch.tensor([0.9, 0.1])).backward()
    gradient, figures = np.zeros(7, np.float32), np.zeros(1, Figures.dtype)
    write_gradient(loss, results.detach().numpy(), 3, 2, priors.numpy(), target[0], gradient, figures[0])
    assert gradient == pytest.approx(results.grad.numpy(), abs=1e-5)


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


@pytest.mark.parametrize("shape", [(), (3,), (2, 3, 2), (LONGEST_SIDE + 1, 2)])
def test_soap_takes_parameters_of_any_shape(shape):
    weights = torch.ones(shape, requires_grad=True)
    optimizer = Soap([weights])
    optimizer.param_groups[0]["lr"] = 0.01
    weights.square().sum().backward()
    optimizer.step()
    assert weights.square().mean() < 1
