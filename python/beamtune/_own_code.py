"""A user's optimizers, metrics and scorers.

A bare function will do wherever one of these classes is wanted. The class only adds options to it.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, SupportsFloat, TypeAlias

from ._arguments import numbers
from ._pool import Pool

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

OptimizerFunction: TypeAlias = "Callable[[Pool, NDArray[np.float64]], ArrayLike]"
MetricFunction: TypeAlias = Callable[[list[str], list[list[str]]], Iterable[SupportsFloat]]
SentenceMetricFunction: TypeAlias = Callable[[str, list[str]], SupportsFloat]
ScorerFunction: TypeAlias = Callable[[list[str], list[str]], Iterable[SupportsFloat | Iterable[SupportsFloat]]]


@dataclass
class OwnCode:
    """What the three kinds of code share."""

    function: Callable[..., Any]
    _: KW_ONLY
    name: str = ""
    """What tables, reports and weights call it. The default is the function's name."""
    version: str | None = None
    """Stands for all that the function uses and that cannot be inspected, such as files and neural models.

    Without it, a run with such a function reuses nothing that is stored. With it, you must change the version when
    any of that changes. Edits to your own code are noticed either way.
    """

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise TypeError(f"expected a function, not {type(self.function).__name__}")
        named = self.function.func if isinstance(self.function, functools.partial) else self.function
        name = self.name or getattr(named, "__name__", type(named).__name__)
        self.name = re.sub(r"[^\w.+-]+", "-", name).strip("-") or "function"


@dataclass
class Optimizer(OwnCode):
    """A function from a `Pool` and the current weights to new weights, each a vector in the order of `pool.names`.

    Only the weights in `pool.free` are taken from its result, and they are scaled to the size of the old ones.
    """

    function: OptimizerFunction
    _: KW_ONLY
    interpolation: float = 1.0
    """How far the loop moves from the old weights towards the new ones. The built-in PRO moves by 0.5."""
    fit_length: bool = False
    """Whether to end with a line search on the word penalty, which helps optimizers that look at single sentences."""

    def _call(self, parts: dict[str, Any]) -> list[float]:
        import numpy as np

        pool = Pool(parts)
        result = self.function(pool, pool.weights.copy())
        weights = np.asarray(result, dtype=np.float64)
        if weights.shape != pool.weights.shape:
            given = "None" if result is None else f"an array of the shape {weights.shape}"
            raise ValueError(f"the optimizer `{self.name}` must return {len(pool.weights)} weights, not {given}")
        if not np.isfinite(weights[pool.free]).all():
            raise ValueError(f"the optimizer `{self.name}` returned a weight that is not a finite number")
        return numbers(weights[pool.free])


@dataclass
class Metric(OwnCode):
    """A function that takes a list of hypotheses and the list of references of each, and gives each a score.

    The score of a corpus is the mean. For tuning, scores are points from about 0 to 100, as BLEU's are.
    """

    function: MetricFunction | SentenceMetricFunction
    _: KW_ONLY
    higher_is_better: bool = True
    batched: bool = True
    """If false, the function takes one hypothesis and its references, and returns one score."""

    def _call(self, hypotheses: list[str], references: list[list[str]]) -> list[float]:
        function: Callable[..., Any] = self.function
        if not self.batched:
            return numbers(map(function, hypotheses, references))
        hint = f"`{self.name}` is given lists; for one sentence at a time, use Metric({self.name}, batched=False)"
        try:
            scores = function(hypotheses, references)
        except (AttributeError, TypeError) as error:
            error.add_note(hint)
            raise
        if not isinstance(scores, Iterable):
            raise TypeError(f"a metric must return a score for each hypothesis. {hint}")
        return numbers(scores)


@dataclass
class Scorer(OwnCode):
    """A function that takes a list of sources and a translation of each, and gives each translation a value.

    The value is a feature, which reranks the search's best translations and is tuned with all other features.
    """

    function: ScorerFunction
    _: KW_ONLY
    start: Sequence[float] | None = None
    """The starting weight of each value, if the function gives several or the weight is not to start at 0."""
    depth: int | None = None
    """How many of the search's best translations are reranked. The default is 100."""

    def _call(self, sources: list[str], translations: list[str]) -> list[list[float]]:
        rows = self.function(sources, translations)
        if not isinstance(rows, Iterable):
            raise TypeError(f"the scorer `{self.name}` is given lists, and must return a value for each translation")
        return [numbers(row) for row in rows]


OptimizerChoice: TypeAlias = "str | Optimizer | OptimizerFunction"
MetricChoice: TypeAlias = str | Metric | MetricFunction
ScorerChoice: TypeAlias = Scorer | ScorerFunction


def as_optimizer(choice: OptimizerChoice | None) -> str | Optimizer | None:
    return choice if choice is None or isinstance(choice, str | Optimizer) else Optimizer(choice)


def as_metric(choice: MetricChoice | None) -> str | Metric | None:
    return choice if choice is None or isinstance(choice, str | Metric) else Metric(choice)


def as_scorer(choice: ScorerChoice) -> Scorer:
    return choice if isinstance(choice, Scorer) else Scorer(choice)


def as_scorers(choices: Iterable[ScorerChoice]) -> list[Scorer]:
    """A model knows its scorers by name, so their names must differ."""
    scorers = [as_scorer(choice) for choice in choices]
    names = [scorer.name for scorer in scorers]
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"two scorers are named `{name}`; name one with Scorer(function, name=...)")
    return scorers
