"""SOAP (Vyas et al., 2024): Adam in the eigenbasis of each matrix's gradients. torch has no such optimizer."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM, VARIANCE_DECAY, COVARIANCE_DECAY = 0.9, 0.99, 0.98
WEIGHT_DECAY = 0.01
EARLY_REFRESHES, STEPS_A_REFRESH = (1, 3, 8, 20), 40


def _rotated(matrix: Tensor, left: Tensor | None, right: Tensor | None) -> Tensor:
    matrix = matrix if left is None else left.T @ matrix
    return matrix if right is None else matrix @ right


class Soap(torch.optim.Optimizer):
    """A parameter of any shape counts as a matrix, with a row for each place on its first axis."""

    def __init__(
        self, parameters: Iterable[Tensor], longest_side: int = 1024, weight_decay: float = WEIGHT_DECAY
    ) -> None:
        """A longer side of a matrix keeps its own basis, since finding another would take too long."""
        super().__init__(parameters, {"lr": 0.0, "momentum": MOMENTUM})
        self.longest_side = longest_side
        self.weight_decay = weight_decay

    def direction(self, parameter: Tensor, gradient: Tensor) -> Tensor:
        """Update the parameter's state, and return what to subtract from it for each unit of the learning rate."""
        state, gradient = self.state[parameter], gradient.reshape(len(parameter) if parameter.dim() else 1, -1)
        sides = {
            side: size
            for side, size in zip(("left", "right"), gradient.shape, strict=True)
            if size <= self.longest_side
        }
        if not state:
            state |= {
                "step": torch.zeros(()),
                "mean": torch.zeros_like(gradient),
                "variance": torch.zeros_like(gradient),
            }
            for side, size in sides.items():
                state[side], state[f"{side}_covariance"] = torch.eye(size).to(gradient), gradient.new_zeros(size, size)
        step = int(state["step"].add_(1))
        if step % 2 or step < EARLY_REFRESHES[-1]:
            for side in sides:
                rows = gradient if side == "left" else gradient.T
                state[f"{side}_covariance"].addmm_(rows, rows.T, beta=COVARIANCE_DECAY)
        if step in EARLY_REFRESHES or step % STEPS_A_REFRESH == 0:
            self._refresh(state, sides)
        bases = state.get("left"), state.get("right")
        momentum = self.param_groups[0]["momentum"]
        state["mean"].lerp_(gradient, 1 - momentum)
        variance = state["variance"].lerp_(_rotated(gradient, *bases).square(), 1 - VARIANCE_DECAY)
        direction = _rotated(state["mean"], *bases) * (variance + 1e-5 * variance.mean() + 1e-25).rsqrt()
        direction *= (1 - VARIANCE_DECAY**step) ** 0.5 / (1 - momentum**step)
        return _rotated(direction, *(None if basis is None else basis.T for basis in bases)).reshape(parameter.shape)

    def _refresh(self, state: dict[str, Tensor], sides: dict[str, int]) -> None:
        """Find the bases again, and carry the variances over to them."""
        overlaps = {}
        for side, size in sides.items():
            covariance = state[f"{side}_covariance"].nan_to_num(0, 0, 0)  # a run that diverges is stopped when it saves
            covariance = covariance / (covariance.trace() + 1e-20) + 1e-7 * torch.eye(size).to(covariance)
            # Apple's GPU has no eigh, and CUDA's may not converge on equal eigenvalues in single precision.
            solved = covariance.double() if covariance.is_cuda else covariance.cpu()
            basis = torch.linalg.eigh(solved)[1].contiguous().to(covariance)
            overlaps[side], state[side] = (state[side].T @ basis).square(), basis
        state["variance"] = _rotated(state["variance"], overlaps.get("left"), overlaps.get("right"))

    def move(self, parameter: Tensor, direction: Tensor) -> None:
        """Take a step, with decoupled weight decay."""
        rate = self.param_groups[0]["lr"]
        parameter.mul_(1 - rate * self.weight_decay).sub_(direction, alpha=rate)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        """Move every parameter that has a gradient."""
        for parameter in self.param_groups[0]["params"]:
            if parameter.grad is not None and parameter.numel():
                self.move(parameter, self.direction(parameter, parameter.grad))
