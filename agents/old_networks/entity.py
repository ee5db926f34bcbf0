"""The player of a checkpoint of the kind `entity`: `paleogym.training.EntityNetwork` in NumPy."""

from itertools import count, takewhile

import numpy as np

from paleogym.agents.networks.checkpoints import Checkpoint, checked_tensors
from paleogym.agents.networks.entity_wiring import KindWiring, Wiring, wiring_of
from paleogym.core.game import Game
from paleogym.jit.structs import Array


class EntityPolicy:
    """A checkpoint's network as a function for `from_policy`. Inside, the batch is the last axis."""

    def __init__(self, checkpoint: Checkpoint, game: Game) -> None:
        self.wiring, self.players = wiring_of(game), game.num_players
        names = (f"hidden.{index}" for index in count())
        self.hidden = list(takewhile(lambda name: f"{name}.weight" in checkpoint.tensors, names))
        self.weights = weights = checked_tensors(checkpoint, _shapes(checkpoint, game, self.wiring, self.hidden))
        for reader in [name.removesuffix(".mean") for name in weights if name.endswith(".mean")]:
            weights[f"{reader}.weight"] *= weights[f"{reader}.scale"]
            weights[f"{reader}.bias"] -= weights[f"{reader}.weight"] @ weights[f"{reader}.mean"]

    def __call__(self, observations: Array, masks: Array) -> tuple[Array, Array]:
        floats, wiring = np.ascontiguousarray(observations.T), self.wiring
        hidden = self._dense("table", floats[wiring.table]) if len(wiring.table) else np.zeros(1, np.float32)
        embedded = []
        for index, kind in enumerate(wiring.kinds):
            embeddings = self._embed(name := f"kinds.{index}", kind, floats)
            size, entities, rows = embeddings.shape
            pooled = embeddings.reshape(size * entities, rows) if kind.ordered else embeddings.sum(1) / entities**0.5
            hidden = hidden + self._dense(f"{name}.summary", pooled)
            embedded.append((name, kind, embeddings))
        hidden = _relu(hidden)
        for name in self.hidden:
            hidden += _relu(self._dense(name, hidden))
        scores = [np.zeros_like(hidden[:1])]
        for name, kind, embeddings in embedded:
            if kind.roles:
                judged = self._dense(f"{name}.refine", embeddings)
                judged += self._dense(f"{name}.context", hidden)[:, None]
                scores += list(self._dense(f"{name}.score", _relu(judged)))
        logits = self._dense("policy", hidden) + np.concatenate(scores)[wiring.scores].sum(axis=0)
        return logits.T, self._dense("value", hidden)[: self.players].T.clip(-1, 1)

    def _embed(self, name: str, kind: KindWiring, floats: Array) -> Array:
        embeddings = self._dense(f"{name}.reader", floats[kind.columns])
        embeddings += self.weights[f"{name}.identity"][:, :, None]
        _relu(embeddings)
        if kind.adjacency is not None:
            embeddings += _relu(self._dense(f"{name}.mix", kind.adjacency @ embeddings))
        return embeddings

    def _dense(self, name: str, inputs: Array) -> Array:
        """A layer along the first axis."""
        outputs = self.weights[f"{name}.weight"] @ inputs.reshape(len(inputs), -1)
        if (bias := self.weights.get(f"{name}.bias")) is not None:
            outputs += bias[:, None]
        return outputs.reshape(len(outputs), *inputs.shape[1:])


def _relu(array: Array) -> Array:
    return np.maximum(array, np.float32(0), out=array)


def _shapes(checkpoint: Checkpoint, game: Game, wiring: Wiring, hidden: list[str]) -> dict[str, tuple[int, ...]]:
    """Every tensor's shape, given the sizes that the checkpoint's own tensors imply."""
    shapes: dict[str, tuple[int, ...]] = {}

    def length(name: str, axis: int = 0) -> int:
        return checkpoint.tensors[name].shape[axis] if name in checkpoint.tensors else 0

    def layer(name: str, inputs: int, outputs: int, bias: bool = True, reads: bool = False) -> None:
        shapes[f"{name}.weight"] = (outputs, inputs)
        shapes.update({f"{name}.bias": (outputs,)} if bias else {})
        shapes.update({f"{name}.mean": (inputs,), f"{name}.scale": (inputs,)} if reads else {})

    width, size = length("policy.weight", -1), length("kinds.0.identity")
    layer("policy", width, game.num_actions)
    layer("value", width, max(length("value.bias"), game.num_players))
    for name in hidden:
        layer(name, width, width)
    if len(wiring.table):
        layer("table", len(wiring.table), width, reads=True)
    for index, kind in enumerate(wiring.kinds):
        name, (features, entities) = f"kinds.{index}", kind.columns.shape
        layer(f"{name}.reader", features, size, reads=True)
        shapes[f"{name}.identity"] = (size, entities)
        layer(f"{name}.summary", size * entities if kind.ordered else size, width, bias=False)
        if kind.adjacency is not None:
            layer(f"{name}.mix", size, size)
        if kind.roles:
            layer(f"{name}.context", width, size)
            layer(f"{name}.refine", size, size, bias=False)
            layer(f"{name}.score", size, kind.roles, bias=False)
    return shapes
