"""The tuning loop, as a whole and step by step."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from . import _html, _native
from ._arguments import File, Text, from_record, lines_of, strings, text_list, to_json
from ._own_code import MetricChoice, OptimizerChoice, as_metric, as_optimizer
from ._pool import Pool
from ._progress import Progress
from ._translator import Translator


class Candidate(NamedTuple):
    """An entry of a k-best list."""

    text: str
    score: float


@dataclass(frozen=True)
class Iteration:
    """The record of one iteration of the loop."""

    number: int
    decoded_score: float
    """The dev set's score under the weights with which the iteration began."""
    pool_score: float
    """The score that the next weights have on the pool."""
    new_entries: int
    pool_size: int
    weight_change: float
    taken_back: bool
    """Whether the decoded score was so bad that the loop went back to the best weights."""
    seconds: float


@dataclass(frozen=True)
class TuningResult:
    """The outcome of tuning. A notebook shows its iterations."""

    translator: Translator = field(repr=False)
    """The translator with the best weights that were decoded, which may be the starting ones."""
    score: float
    """The dev set's score under those weights."""
    signature: str
    stop_reason: str
    iterations: list[Iteration] = field(repr=False)

    @property
    def weights(self) -> dict[str, float]:
        """The tuned weights."""
        return self.translator.weights

    def _repr_html_(self) -> str:
        rows = [
            [str(row.number), f"{row.decoded_score:.2f}", f"{row.pool_score:.2f}", str(row.new_entries)]
            for row in self.iterations
        ]
        notes = [f"The dev set scores {self.score:.2f}. Tuning stopped because {self.stop_reason}."]
        return _html.table(["iteration", "decoded", "on pool", "new entries"], rows, notes)


class Tuner:
    """Learns better weights for a translator on a dev set. It writes no files.

    Call `tune`, or take the loop through its steps with `decode`, `merge` and `optimise`, for as long as `next_step`
    names one. A step that Ctrl-C or an exception has stopped changes nothing, and can be taken again.

    Args:
        translator: The model, with the weights to start from.
        sentences: The dev set's source.
        references: One text for each set of references.
        optimizer: A name such as `pro`, or a function as `Optimizer` describes it.
        settings: The optimizer's settings, as in an experiment's `tuning.settings`.
        metric: A name such as `chrf`, or a function as `Metric` describes it.
        k_best: The length of each sentence's k-best list.
        max_iterations: The most times that the optimizer runs.
        freeze: The names of the weights to leave as they are.
        seed: The seed of all random choices.
        progress: Whether to print a line for each iteration.
    """

    def __init__(
        self,
        translator: Translator,
        sentences: Text,
        references: Iterable[Text] | File,
        *,
        optimizer: "OptimizerChoice | None" = None,
        settings: Mapping[str, Any] | None = None,
        metric: MetricChoice | None = None,
        k_best: int | None = None,
        max_iterations: int | None = None,
        freeze: Iterable[str] = (),
        seed: int | None = None,
        progress: bool = True,
    ) -> None:
        arguments = {
            "optimizer": as_optimizer(optimizer),
            "settings": to_json(settings or {}),
            "metric": as_metric(metric),
            "k_best": k_best,
            "max_iterations": max_iterations,
            "freeze": strings(freeze, "freeze"),
            "seed": seed,
        }
        sets = [lines_of(text) for text in text_list(references, "references")]
        self._shows_progress = progress
        self._native = _native.Tuner(translator._native, lines_of(sentences), sets, arguments, self._progress())

    def _progress(self) -> Progress:
        return Progress(self._shows_progress, narrates=True)

    def _state(self, key: str) -> Any:
        return json.loads(self._native.state())[key]

    def tune(self) -> TuningResult:
        """Takes all steps that are left, and returns the result."""
        translator, text = self._native.finish(self._progress())
        record = json.loads(text)
        return from_record(TuningResult, record, translator=Translator._of(translator), iterations=self.iterations)

    def decode(self) -> list[list[Candidate]]:
        """Translates the dev set with the current weights, and returns each sentence's k-best list.

        After the last iteration it only scores the weights, and returns no lists.
        """
        return [[Candidate(*entry) for entry in entries] for entries in self._native.decode(self._progress())]

    def merge(self) -> int:
        """Adds the decoded lists to the pool, and returns the number of candidates by which it has grown."""
        return self._native.merge(self._progress())

    def optimise(self) -> dict[str, float]:
        """Runs the optimizer on the pool, and returns the weights for the next iteration."""
        self._native.optimise(self._progress())
        return self.weights

    @property
    def next_step(self) -> Literal["decode", "merge", "optimise"] | None:
        """The method to call next, or `None` once the loop has stopped. Any step can stop it."""
        step: Literal["decode", "merge", "optimise"] | None = self._state("next_step")
        return step

    @property
    def pool(self) -> Pool:
        """A copy of the pool as it stands, just as an optimizer would get it."""
        return Pool(self._native.pool(self._progress()))

    @property
    def weights(self) -> dict[str, float]:
        """The weights that the next step starts from. The best ones are in the result of `tune`."""
        return dict(self._state("weights"))

    @property
    def best_score(self) -> float | None:
        """The best score that has been decoded so far."""
        score: float | None = self._state("best_score")
        return score

    @property
    def iterations(self) -> list[Iteration]:
        """The record of each finished iteration."""
        return [from_record(Iteration, record) for record in self._state("iterations")]
