"""Gradient descent in the span of the support features.

The gradient of every head here is a combination of support features, so a head with D columns
can be trained with as many columns as there are support rows: 25 in place of 1,600.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor

BETAS = (0.9, 0.999)


class Span:
    """An orthonormal basis for each episode's features [E, R, D], held as a Cholesky factor."""

    def __init__(self, features: Tensor, *, dense: bool = False) -> None:
        self.features = features
        rows, dimensions = features.shape[1:]
        self.dense = dense or rows >= dimensions
        self.coordinates = features
        if not self.dense:
            gram = features @ features.mT
            gram.diagonal(dim1=1, dim2=2).add_(1e-4)  # features may repeat, or be zeroed padding
            self.coordinates = torch.linalg.cholesky(gram)

    def project(self, vectors: Tensor) -> Tensor:
        """The coordinates [E, N, R] of what lies in the span of vectors [E, N, D]."""
        if self.dense:
            return vectors
        products = vectors @ self.features.mT
        return torch.linalg.solve_triangular(self.coordinates.mT, products, upper=True, left=False)

    def expand(self, vectors: Tensor) -> Tensor:
        """Turn coordinates [E, N, R] back into vectors [E, N, D]."""
        if self.dense:
            return vectors
        mix = torch.linalg.solve_triangular(self.coordinates, vectors, upper=False, left=False)
        return mix @ self.features


@torch.enable_grad()
def adam(
    start: Tensor,
    loss: Callable[[Tensor, int], Tensor],
    *,
    steps: int,
    learning_rate: float,
    epsilon: float,
    shared_over: int | None,
) -> Tensor:
    """Minimise `loss(parameters, step)` from `start` [E, ...].

    Adam scales each entry by its own history, which depends on the basis. With `shared_over`,
    an episode's entries share one scale instead: their mean over that many entries of the dense
    form. Steps then have the dense form's length in any basis, and learning rates carry over.
    """
    parameters = start.clone().requires_grad_()
    mean, square = torch.zeros_like(start), start.new_zeros(())
    for step in range(steps):
        (gradient,) = torch.autograd.grad(loss(parameters, step), parameters)
        with torch.no_grad():
            if shared_over:
                power = torch.linalg.matrix_norm(gradient, keepdim=True).square() / shared_over
            else:
                power = gradient.square()
            mean.lerp_(gradient, 1 - BETAS[0])
            square = torch.lerp(square, power, 1 - BETAS[1])
            mean_bias, square_bias = (1 - beta ** (step + 1) for beta in BETAS)
            scale = square.sqrt().div_(math.sqrt(square_bias)).add_(epsilon)
            parameters.addcdiv_(mean, scale, value=-learning_rate / mean_bias)
    return parameters.detach()
