import numpy as np
import pytest
import torch

import paleogym
from paleogym.agents.cro_magnon.network import templates_of
from paleogym.agents.cro_magnon.sketches import sketch_words
from paleogym.benchmarks.evaluation.cro_magnon.v0.first_guesses import first_guesses
from paleogym.cro_magnon.rules.deck import AGES
from paleogym.cro_magnon.rules.features import load_clues
from paleogym.training.cro_magnon.v0 import trainer as talk
from paleogym.training.cro_magnon.v0.cards import Cards
from paleogym.training.learner import Progress
from paleogym.training.model import tensors_of

pytestmark = pytest.mark.xdist_group("talk")


def test_the_guesser_and_the_speaker_learn_and_numpy_computes_what_torch_does():
    trainer = talk.Trainer(paleogym.load("cro_magnon", split="train"), talk.Settings(learning_rate=0.01), 0)
    losses = [trainer.advance(Progress(0, 1, 0, samples=update))["charcoal_loss"] for update in range(40)]
    assert np.mean(losses[-10:]) < np.log(32) - 0.4 < losses[0]
    assert (trainer.model.tastes[[0, 2], 0] > 0).all()  # it has come to like what sets its word apart
    for age, name in enumerate(AGES):
        sketches = sketch_words()[age, 1, :9]
        expected = trainer.model.get_submodule(name)(torch.from_numpy(sketches)).detach()
        assert np.allclose(templates_of(tensors_of(trainer.model), age, sketches), expected, atol=1e-3)


def test_training_sees_two_views_of_its_own_split_alone():
    shown, held = Cards(0, "train", np.random.default_rng(0)).deal(32, 0)
    rows = {clue.tobytes(): row for row, clue in enumerate(load_clues()[1:257])}
    pairs = np.array([[rows[message.tobytes()] for message in side] for side in (shown, held)])
    assert ((pairs % 128 < 64).all(), set(abs(pairs[0] - pairs[1]))) == (True, {128})


def test_a_run_makes_an_agent_for_other_words_without_a_warning(tmp_path, caplog):
    paleogym.training.train(paleogym.load("cro_magnon", 3, split="train", ages="mime", max_turns=1), tmp_path, 1e-4)
    game = paleogym.load("cro_magnon", split="test", ages="mime", single_turn=True)
    speaker, guesser = paleogym.agents.load(tmp_path, game), paleogym.agents.load("heuristic", game)
    assert first_guesses(game, speaker, guesser, 20, 0).right.mean() > 0.5
    assert "may play worse" not in caplog.text
