"""Muon, in float32. torch's own works in bfloat16, which took 40% of a run on a CPU without hardware for it."""

from collections.abc import Sequence

import torch
from torch import Tensor

MOMENTUM = 0.9
_ITERATIONS, _COEFFICIENTS = 4, (3.4445, -4.7750, 2.0315)  # of the Newton-Schulz polynomial, from Jordan et al. (2024)


def orthogonalised(matrix: Tensor) -> Tensor:
    """With the same singular vectors, and all but the smallest singular values near 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    (linear, cubic, quintic), matrix = _COEFFICIENTS, matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix


class Muon:
    """Nesterov momentum, orthogonalised, with decoupled weight decay."""

    def __init__(self, matrices: Sequence[Tensor], weight_decay: float) -> None:
        self.matrices, self.weight_decay, self.rate = matrices, weight_decay, 0.0
        self.momenta = [torch.zeros_like(matrix) for matrix in matrices]

    @torch.no_grad()
    def step(self) -> None:
        for matrix, momentum in zip(self.matrices, self.momenta, strict=True):
            if matrix.grad is not None:
                direction = orthogonalised(matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM))
                scale = max(1, len(matrix) / matrix.shape[1]) ** 0.5
                matrix.mul_(1 - self.rate * self.weight_decay).sub_(direction, alpha=self.rate * scale)
