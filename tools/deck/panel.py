"""Make the two learnt listeners of the benchmark's panel. They know every word, and have never met an entrant."""

import numpy as np
import safetensors.numpy
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.functional import cross_entropy, dropout, normalize

from paleogym.agents.cro_magnon.v1.scripted import unit
from paleogym.benchmarks.evaluation.cro_magnon import panel
from paleogym.cro_magnon.rules.deck import AGES, GRID, TOKENS
from paleogym.cro_magnon.v1.deck import CARDS, load_words
from paleogym.util.files import atomic_write
from tools.deck.embeddings import MINILM_L12, MPNET, embed

WIDTH, COPIES, UPDATES, BATCH = 96, 12, 1200, 256


def _directions(model: str, texts: tuple[str, ...], dimensions: int | None = None) -> NDArray:
    """Vectors from their mean, along the principal axes if there are to be fewer dimensions."""
    vectors = embed(model, texts)
    vectors -= vectors.mean(axis=0)
    return unit(vectors @ np.linalg.svd(vectors, full_matrices=False)[2][:dimensions].T if dimensions else vectors)


def _noisy_examples(age: int, random: np.random.Generator) -> tuple[NDArray, NDArray]:
    """The inputs of the panel's own messages, with tokens lost and added or marks moved, and their cards."""
    messages = np.tile(panel.examples(age).ravel(), COPIES)
    if age in TOKENS:
        bags = panel.inputs_of(messages, age)
        inputs = np.where(random.random(bags.shape) < 0.3, random.random(bags.shape) < bags.mean(axis=0), bags)
    else:
        points = messages["marks"][..., :4].reshape(len(messages), -1, 2) - (GRID - 1) / 2
        points = points * random.normal(1, 0.08, (len(messages), 1, 2)) + random.normal(0, 0.5, (len(messages), 1, 2))
        points += random.normal((GRID - 1) / 2, 0.4, points.shape)
        messages["marks"][..., :4] = points.round().clip(0, GRID - 1).reshape(len(messages), -1, 4)
        messages["animation"] *= random.random(len(messages)) < 0.7
        inputs = panel.inputs_of(messages, age)
    return inputs.astype(np.float32), np.arange(len(messages)) % CARDS


def _mpnet(age: int, inputs: NDArray, cards: NDArray) -> dict[str, NDArray]:
    """The cosine of each word with each token, or a ridge regression from ink to the word's vector."""
    if age in TOKENS:
        return {"words": _directions(MPNET, load_words()[age]) @ _directions(MPNET, TOKENS[age]).T}
    words = _directions(MPNET, load_words()[age], WIDTH)
    ridge = inputs.T @ inputs + 0.2 * COPIES * np.eye(inputs.shape[1])
    return {"first": np.linalg.solve(ridge, inputs.T @ words[cards]).T, "words": words}


def _trained(age: int, inputs: NDArray, cards: NDArray) -> dict[str, NDArray]:
    """A perceptron. It knows a clue's word by a vector of MINILM_L12, and has a vector of its own for each thing."""
    first, second = nn.Linear(inputs.shape[1], WIDTH), nn.Linear(WIDTH, WIDTH, bias=False)
    known = torch.from_numpy(_directions(MINILM_L12, load_words()[age], WIDTH))
    words = nn.Parameter(known, requires_grad=age not in TOKENS)
    optimizer = torch.optim.AdamW([*first.parameters(), second.weight, words], 0.01, weight_decay=0.1)
    for update in range(UPDATES):
        optimizer.param_groups[0]["lr"] = 0.01 * (1 - update / UPDATES)
        chosen = torch.randint(len(inputs), (BATCH,)).numpy()
        meant = second(dropout(first(torch.from_numpy(inputs[chosen])).relu(), 0.3))
        optimizer.zero_grad()
        cross_entropy(meant @ normalize(words).T, torch.from_numpy(cards[chosen])).backward()
        optimizer.step()
    tensors = {"first": first.weight, "bias": first.bias, "second": second.weight, "words": normalize(words)}
    return {name: tensor.detach().numpy() for name, tensor in tensors.items()}


def main() -> None:
    torch.manual_seed(0)
    random, tensors = np.random.default_rng(0), {}
    for age, name in enumerate(AGES):
        examples = _noisy_examples(age, random)
        for listener, make in (("mpnet", _mpnet), ("trained", _trained)):
            for key, tensor in make(age, *examples).items():
                tensors[f"{name}.{listener}.{key}"] = np.ascontiguousarray(tensor, np.float16)
    with atomic_write(panel.DATA / "listeners.safetensors") as file:
        file.write(safetensors.numpy.save(tensors))


if __name__ == "__main__":
    main()
