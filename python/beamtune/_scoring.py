"""Scores of translations, and comparisons of systems."""

import json
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

from . import _html, _native
from ._arguments import File, Text, from_record, is_file, lines_of, parallel_texts, text_list
from ._own_code import MetricChoice, as_metric
from ._progress import Progress


class MetricSettings(TypedDict, total=False):
    """The settings of the built-in metrics. Their names and defaults are those of sacreBLEU's command."""

    tokenize: Literal["13a", "intl", "zh", "char", "none"]
    lowercase: bool
    smooth_method: Literal["none", "floor", "add-k", "exp"]
    smooth_value: float
    effective_order: bool
    chrf_char_order: int
    chrf_word_order: int
    chrf_beta: int
    chrf_whitespace: bool
    chrf_eps_smoothing: bool
    ter_case_sensitive: bool
    ter_normalized: bool
    ter_no_punct: bool
    ter_asian_support: bool


@dataclass(frozen=True)
class Score:
    """The score of a set of translations under one metric."""

    name: str
    score: float
    signature: str
    """The settings behind the score, as sacreBLEU writes them."""
    details: str | None
    """The parts of the score, such as BLEU's precisions."""
    interval: tuple[float, float] | None
    """The 95% bootstrap interval, if `confidence` was set."""
    sentences: list[float] | None = field(repr=False)
    """The score of each sentence, if `sentence_level` was set."""

    def __float__(self) -> float:
        return self.score

    def __str__(self) -> str:
        return f"{self.name} = {self.score:.2f} {self.details or ''}".rstrip()


def score(
    hypotheses: Text,
    references: Iterable[Text] | File,
    metric: MetricChoice | None = None,
    *,
    sentence_level: bool = False,
    confidence: bool = False,
    seed: int | None = None,
    **settings: Unpack[MetricSettings],
) -> Score:
    """Scores translations, with sacreBLEU's order of arguments and its results.

    Args:
        hypotheses: The translations.
        references: One text for each set of references, so a single set is `[references]`.
        metric: `bleu` (the default), `chrf`, `chrf++`, `ter`, `wer`, `cer`, `exact-match`, a mix such as
            `bleu:2,ter:1`, or a function as `Metric` describes it.
        sentence_level: Whether to score each sentence as well.
        confidence: Whether to add a 95% bootstrap interval.
        seed: The seed of the bootstrap.
        settings: The metric's settings.
    """
    arguments = {
        "metric": as_metric(metric),
        "settings": settings,
        "sentence_level": sentence_level,
        "confidence": confidence,
        "seed": seed,
    }
    given = hypotheses if is_file(hypotheses) else lines_of(hypotheses)
    record = json.loads(_native.score(given, parallel_texts(references, "references"), arguments, Progress(True)))
    return from_record(Score, record, interval=tuple(record["interval"]) if "interval" in record else None)


@dataclass(frozen=True)
class Estimate:
    """One system's score under one metric, with its uncertainty."""

    mean: float
    spread: float | None
    """The standard deviation over the runs, if there are several."""
    interval: tuple[float, float]
    """The 95% bootstrap interval of the mean."""
    p: float | None
    """The p-value of the difference from the first system."""
    runs: list[float]


class Comparison:
    """A table of systems and metrics, so that `table["pro"]["BLEU"]` is an `Estimate`. Print it to read it."""

    systems: list[str]
    metrics: list[str]
    warnings: list[str]
    """Anything that makes the figures unreliable."""

    def __init__(self, record: dict[str, Any]) -> None:
        self._record = record
        self.systems = [row["name"] for row in record["rows"]]
        self.metrics = [metric["name"] for metric in record["metrics"]]
        self.warnings = record["warnings"]

    def __getitem__(self, system: str) -> dict[str, Estimate]:
        scores = dict(zip(self.systems, self._record["rows"], strict=True))[system]["scores"]
        estimates = [from_record(Estimate, record, interval=tuple(record["interval"])) for record in scores]
        return dict(zip(self.metrics, estimates, strict=True))

    def render(self, format: Literal["text", "markdown", "latex", "json"] = "text") -> str:
        """The table with its notes, as `beamtune compare` writes it."""
        return _native.render_table(json.dumps(self._record), format)

    def __repr__(self) -> str:
        return self.render().rstrip()

    def _repr_html_(self) -> str:
        cells, notes = _native.table_cells(json.dumps(self._record))
        return _html.table(cells[0], cells[1:], notes)


def compare(
    systems: Iterable[File] | Mapping[str, Text | Sequence[Text]],
    references: Iterable[Text] | File = (),
    metrics: Iterable[MetricChoice] | MetricChoice = (),
    *,
    dev: bool = False,
    test: Literal["randomization", "bootstrap", "two-sided-bootstrap"] | None = None,
    samples: int | None = None,
    seed: int | None = None,
    **settings: Unpack[MetricSettings],
) -> Comparison:
    """Scores every system, and tests each against the first.

    Args:
        systems: Output files, runs or studies. Or a dict from each system's name to one of those, to its lines, or to
            a list with a `Path`, a `Run` or a list of lines for each of its runs.
        references: One text for each set of references. Runs know their own.
        metrics: Names or functions. The default is the runs' metric, BLEU, chrF and TER.
        dev: Whether to compare runs on their dev sets, even if they have test sets.
        test: The significance test.
        samples: The test's number of trials.
        seed: The seed of all resampling.
        settings: The metrics' settings.
    """
    chosen = [metrics] if isinstance(metrics, str) or not isinstance(metrics, Iterable) else metrics
    with tempfile.TemporaryDirectory() as folder:
        files = TextFiles(Path(folder))
        given: list[File | tuple[str, list[File]]] = []
        if isinstance(systems, Mapping):
            for name, outputs in systems.items():
                given.append((name, [files.path_of(output, name) for output in runs_of(outputs)]))
        else:
            given.extend([systems] if is_file(systems) else systems)
        if not isinstance(systems, Mapping) and not all(map(is_file, given)):
            raise TypeError("to compare lists of lines, give a dict from each system's name to its lines")
        arguments = {
            "references": [files.path_of(text, "references") for text in text_list(references, "references")],
            "metrics": [as_metric(metric) for metric in chosen],
            "settings": settings,
            "dev": dev,
            "test": test,
            "samples": samples,
            "seed": seed,
        }
        return Comparison(json.loads(_native.compare(given, arguments, Progress(True))))


def runs_of(outputs: Any) -> list[Text]:
    """The output of each run of a system. A list of strings is the lines of one run."""
    if is_file(outputs):
        return [outputs]
    items = list(outputs)
    return [items] if all(isinstance(item, str) for item in items) else items


class TextFiles:
    """Writes lists of lines to files, since the library compares files."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._count = 0

    def path_of(self, text: Text, name: str) -> File:
        if is_file(text):
            return text
        lines = lines_of(text)
        self._count += 1
        path = self._folder / f"{self._count}-{''.join(filter(str.isalnum, name))[:40]}"
        # Every metric takes a line break inside a sentence as white space.
        path.write_bytes("".join(line.replace("\n", " ").replace("\r", " ") + "\n" for line in lines).encode())
        return path
