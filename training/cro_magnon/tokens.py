"""Learning to mime and to speak.

Speaker and guessers learn from the clues of the training words, which tie the tokens to what people mean by them. They
also play with each other about made-up meanings, for which nobody can have memorised a message.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from paleogym.agents.cro_magnon.v1.network import ANCHORS, GUESSERS, inputs_of, meanings_of
from paleogym.agents.cro_magnon.v1.scripted import unit
from paleogym.cro_magnon.rules.deck import TOKENS
from paleogym.cro_magnon.v1.deck import load_rows
from paleogym.jit.structs import Array

_SOFTNESS = 0.03  # of the speaker's threshold, while it learns
_LITERAL_SHARPNESS = 3.0
_KNOWN = 0.8  # the share of the words whose clues each guesser learns from
_MISUNDERSTANDING = 0.035  # the noise on each float of the meanings that the guessers are given


class Inputs(NamedTuple):
    basis: Tensor
    cosines: Tensor


def _inputs(age: int, meanings: Array) -> Inputs:
    return Inputs(*map(torch.from_numpy, inputs_of(age, meanings)))


def _centred(scores: Tensor) -> Tensor:
    return normalize(scores - scores.mean(dim=1, keepdim=True))


class Scorer(nn.Module):
    """How well each token suits a meaning."""

    def __init__(self, tokens: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(0.02 * torch.randn(tokens, ANCHORS))
        self.likeness = nn.Parameter(torch.full((tokens,), 0.5))
        self.bias, self.log_scale = nn.Parameter(torch.zeros(tokens)), nn.Parameter(torch.zeros(tokens))

    def surplus(self, inputs: Inputs) -> Tensor:
        """How much more often than usual a clue for this meaning would have each token."""
        return inputs.basis @ self.weight.T + self.likeness * inputs.cosines

    def forward(self, inputs: Inputs) -> Tensor:
        return _centred((self.surplus(inputs) + self.bias) * self.log_scale.exp())


class TokenPlayers(nn.Module):
    def __init__(self, age: int) -> None:
        super().__init__()
        self.speaker = Scorer(len(TOKENS[age]))
        self.guessers = nn.ModuleList(Scorer(len(TOKENS[age])) for _ in range(GUESSERS))
        self.threshold = nn.Parameter(torch.full((1,), 0.17))  # the speaker sends every token that scores more


class TokenLessons:
    """The losses of one age, over these cards."""

    def __init__(self, age: int, cards: list[int], players: TokenPlayers, seed: int) -> None:
        self.age, self.players, self.meanings = age, players, meanings_of(age)[cards]
        self.inputs, rows = _inputs(age, self.meanings), load_rows(age)
        clues = [[rows[card][view].split() for view in ("view0", "view1")] for card in cards]
        bags = torch.tensor([[[float(token in clue) for token in TOKENS[age]] for clue in pair] for pair in clues])
        self.usual = bags.mean(dim=(0, 1))
        self.surplus = bags.mean(dim=1) - self.usual
        known = np.random.default_rng([seed, age]).random((GUESSERS, len(cards))) < _KNOWN
        self.known = torch.from_numpy(np.vstack([np.ones(len(cards), bool), known]))
        self.scorers = [players.speaker, *players.guessers]
        for scorer in self.scorers:
            scorer.log_scale.data = -0.5 * (self.usual + 0.02).log()  # a rare token tells more

    def imitation(self, weight_decay: float) -> Tensor:
        """Ridge regression of the clues' tokens."""
        errors = (
            (scorer.surplus(self.inputs) - self.surplus)[known].square().sum()
            + weight_decay * scorer.weight.square().sum()
            for scorer, known in zip(self.scorers, self.known, strict=True)
        )
        return torch.stack(list(errors)).sum() / len(self.surplus)

    def play(self, random: np.random.Generator, words: int, noise: float, sharpness: Tensor) -> tuple[Tensor, Tensor]:
        """The guessers' cross-entropy over one line-up, and the mean length of the speaker's messages."""
        first, second = self.meanings[random.integers(len(self.meanings), size=(2, words))]
        meanings = unit(first + random.random((words, 1)) * second + random.normal(0, 0.04, first.shape))
        odds = torch.sigmoid((self.players.speaker(_inputs(self.age, meanings)) - self.players.threshold) / _SOFTNESS)
        sent = torch.bernoulli(odds.detach()) + odds - odds.detach()
        # The channel loses some tokens, and adds as many at random.
        strays = torch.bernoulli(noise * self.usual.expand_as(sent))
        heard = sent * (torch.rand_like(sent) >= noise) + strays
        held = _inputs(self.age, unit(meanings + random.normal(0, _MISUNDERSTANDING, meanings.shape)))
        scale = (sharpness[0] + sharpness[1] * heard.detach().sum(dim=1, keepdim=True).clamp(min=1).log()).exp()
        logits = [scale * heard @ guesser(held).T for guesser in self.players.guessers]
        # One listener never adapts, and takes each token at its word. It counts as much as all the others.
        literal = _LITERAL_SHARPNESS * heard @ _centred(held.cosines).T
        losses = torch.stack([cross_entropy(each, torch.arange(words)) for each in (literal, *logits)])
        return (losses[0] + losses[1:].mean()) / 2, odds.sum(dim=1).mean()
