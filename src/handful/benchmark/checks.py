"""Slips in a researcher's own method that would give a wrong figure which looks right."""

from collections.abc import Callable

import numpy as np

from handful.benchmark.episodes import Episodes
from handful.errors import HandfulError
from handful.heads import Floats, Head
from handful.task import Fitted, Method, Support

ROUNDING = 0.01  # of the spread of the scores


def fit_checked(method: Method, support: Support) -> Fitted:
    """A head of the wrong shape would broadcast."""
    if not isinstance(fitted := method.fit(support), Fitted):
        raise HandfulError(f"{method.name}'s fit must return Fitted(head)")
    if isinstance(head := fitted.head, Head):
        (episodes, _, ways), dimensions = support.targets.shape, support.features.shape[-1]
        require_shape(method, "a weight", head.weight, (episodes, ways, dimensions))
        require_shape(method, "a bias", head.bias, (episodes, ways))
    return fitted


def require_shape(method: Method, what: str, array: object, shape: tuple[int, ...]) -> None:
    if not isinstance(array, np.ndarray) or array.shape != shape:
        found = f"{type(array).__name__} {list(getattr(array, 'shape', ()))}"
        raise HandfulError(
            f"{method.name} must give {what} as a NumPy array {list(shape)}, with an axis of "
            f"episodes first, not {found}"
        )


def refuse_leaks(method: Method, batch: Episodes, score: Callable[[Episodes], Floats]) -> None:
    """A query's scores must not depend on other episodes, nor secretly on other queries."""
    together, first = score(batch)[:1], batch[:1]
    alone = score(first)
    if _differ(alone, score(first)):
        return  # it is random, so a difference would show nothing
    if _differ(alone, together):
        raise HandfulError(
            f"{method.name} mixes the episodes of a batch, which lie along axis 0: "
            "one of them scores differently when alone"
        )
    fewer = Episodes(first.support, first.queries[:, ::2], first.answers[:, ::2])
    if not method.transductive and _differ(alone[:, ::2], score(fewer)):
        raise HandfulError(
            f"{method.name} scores a query by the other queries too; set `transductive = True`"
        )


def _differ(scores: Floats, others: Floats) -> bool:
    return not np.allclose(scores, others, atol=ROUNDING * scores.std())
