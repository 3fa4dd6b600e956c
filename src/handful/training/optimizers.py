"""The optimisers of a recipe."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim import Adam, Optimizer

from handful.training.recipes import Recipe

MUON_TO_ADAM_RATE = 7


class Muon(Optimizer):
    """Momentum whose steps are made orthogonal (Jordan et al., 2024).

    torch's own takes no convolution kernels, and works in bfloat16, which most CPUs emulate.
    """

    def __init__(self, kernels: Iterable[Tensor], lr: float) -> None:
        super().__init__(kernels, {"lr": lr, "momentum": 0.9, "weight_decay": 0.1})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for kernel in (each for each in group["params"] if each.grad is not None):
                velocity = self.state[kernel].setdefault("velocity", torch.zeros_like(kernel))
                velocity.mul_(group["momentum"]).add_(kernel.grad)
                direction = kernel.grad.add(velocity, alpha=group["momentum"])
                kernel.mul_(1 - group["lr"] * group["weight_decay"])
                kernel.sub_(
                    orthogonalise(direction.flatten(1)).view(kernel.shape), alpha=group["lr"]
                )


def orthogonalise(matrix: Tensor) -> Tensor:
    """Bring every singular value close to one by Newton-Schulz iteration.

    A kernel is up to nine times as wide as it is high, so the steps are composed on its small
    Gram matrix, and applied once.
    """
    if len(matrix) > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    gram = matrix @ matrix.T
    steps = torch.eye(len(gram), device=gram.device)
    for _ in range(5):
        step = gram.addmm(gram, gram, beta=-4.775, alpha=2.0315)
        step.diagonal().add_(3.4445)
        steps, gram = step @ steps, step @ gram @ step
    return steps @ matrix


def make_optimizers(model: nn.Module, recipe: Recipe) -> list[Optimizer]:
    def for_muon(parameter: Tensor) -> bool:
        return recipe.optimizer == "muon" and parameter.ndim == 4

    rest = [parameter for parameter in model.parameters() if not for_muon(parameter)]
    optimizers: list[Optimizer] = [Adam(rest, recipe.learning_rate, eps=recipe.epsilon)]
    if kernels := list(filter(for_muon, model.parameters())):
        optimizers.append(Muon(kernels, MUON_TO_ADAM_RATE * recipe.learning_rate))
    return optimizers
