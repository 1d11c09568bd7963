"""Whole experiments, and training."""

import dataclasses
import functools
import json
import os
import sys
import sysconfig
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _html, _native
from ._arguments import File, from_record, to_json
from ._own_code import (
    Metric,
    MetricChoice,
    Optimizer,
    OptimizerChoice,
    OwnCode,
    Scorer,
    ScorerChoice,
    as_scorers,
)
from ._progress import Progress
from ._scoring import Comparison
from ._translator import Translator
from ._tuner import Iteration

# The keys of an experiment whose values may be functions, and what such a function is.
CODE_KEYS: dict[str, type[OwnCode]] = {"optimizer": Optimizer, "metric": Metric, "metrics": Metric, "features": Scorer}


@dataclass(frozen=True)
class SetScore:
    """The score of the dev set or the test set."""

    score: float
    signature: str
    """The settings behind the score, as sacreBLEU writes them."""
    sentences: int


@dataclass(frozen=True)
class Result:
    """A finished experiment. A notebook shows its report."""

    folder: Path
    """The folder of the results. The result itself can be passed wherever that path is wanted."""

    @property
    def report(self) -> Path:
        """The report, which is one HTML file."""
        return self.folder / "report.html"

    def __fspath__(self) -> str:
        return os.fspath(self.folder)

    def _repr_html_(self) -> str:
        return _html.embedded_page(self.report)


@dataclass(frozen=True)
class Run(Result):
    """The outcome of a single run. `Translator(run)` translates with its tuned model."""

    metric: str
    optimizer: str
    dev: SetScore
    test: SetScore | None
    stop_reason: str
    weights: dict[str, float] = field(repr=False)
    """The tuned dense weights."""
    iterations: list[Iteration] = field(repr=False)
    summary: dict[str, Any] = field(repr=False)
    """All that `summary.json` holds."""


@dataclass(frozen=True)
class Study(Result):
    """The outcome of an experiment with `variants`, `repeats` or `metrics`."""

    table: Comparison


def run(
    experiment: File | Mapping[str, Any],
    out: File | None = None,
    *,
    optimizer: "OptimizerChoice | None" = None,
    metric: MetricChoice | None = None,
    scorers: Iterable[ScorerChoice] = (),
    variants: Mapping[str, Mapping[str, Any] | None] | None = None,
    set: Mapping[str, Any] | None = None,
    seed: int | None = None,
    fresh: bool = False,
    progress: bool = True,
) -> Run | Study:
    """Trains or loads a model, tunes it and scores the test set. Returns a `Run`, or a `Study` for several runs.

    After Ctrl-C, the same call goes on from the last finished step.

    Args:
        experiment: A YAML file, or a dict with the same keys. In a dict, and in `variants` and `set`, an optimizer, a
            metric or an entry of `features` may be a function.
        out: The folder for the results. The default is `runs/NAME` for `NAME.yaml`, and else `runs/experiment`.
        optimizer: Replaces `tuning.optimizer`.
        metric: Replaces `tuning.metric`.
        scorers: Functions that add features to the k-best lists.
        variants: Replaces `variants`, as in `{"mert": {}, "mine": {"tuning.optimizer": my_function}}`.
        set: Changes single settings, as in `{"tuning.k_best": 200}`.
        seed: Replaces `seed`.
        fresh: Whether to tune again, even if the folder holds steps that could be reused.
        progress: Whether to print what the command prints while it works.
    """
    code = CodeCollector()
    if isinstance(experiment, Mapping):
        native = _native.Experiment.from_json(to_json(code.replace(experiment, "")))
    else:
        native = _native.Experiment.read(experiment)
    named = {"tuning.optimizer": optimizer, "tuning.metric": metric, "variants": variants, "seed": seed}
    changes = {**(set or {}), **{key: value for key, value in named.items() if value is not None}}
    for key, value in changes.items():
        native.set(f"{key}={to_json(code.replace(value, key))}")
    shown = Progress(progress, narrates=True)
    code.supply(native, [code.add(scorer) for scorer in as_scorers(scorers)], shown)
    name_cluster_program()

    folder, text = native.run(out, fresh, shown)
    results = json.loads(text)
    if "table" in results:
        return Study(folder, Comparison(results["table"]))
    summary = results["summary"]
    return from_record(
        Run,
        summary,
        folder=folder,
        dev=from_record(SetScore, summary["dev"]),
        test=summary["test"] and from_record(SetScore, summary["test"]),
        stop_reason=results["stop_reason"],
        weights=dict(zip(summary["labels"], summary["weights"], strict=True)),
        iterations=[from_record(Iteration, record) for record in summary["iterations"]],
        summary=summary,
    )


class CodeCollector:
    """Takes the functions out of an experiment's settings, and leaves their names."""

    def __init__(self) -> None:
        self._by_name: dict[str, OwnCode] = {}

    def replace(self, value: Any, key: str) -> Any:
        """The `value` of `key`, with a name in place of each function."""
        if isinstance(value, Mapping):
            return {inner: self.replace(item, str(inner)) for inner, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.replace(item, key) for item in value]
        if not callable(value) and not isinstance(value, OwnCode):
            return value
        kind = CODE_KEYS.get(key.rpartition(".")[2])
        if kind is None or (isinstance(value, OwnCode) and not isinstance(value, kind)):
            raise TypeError(f"`{key}` cannot be a {type(value).__name__}")
        code = self.add(value if isinstance(value, OwnCode) else kind(value))
        return json.loads(_native.scorer_feature(code)) if isinstance(code, Scorer) else _native.OWN_PREFIX + code.name

    def add(self, code: OwnCode) -> OwnCode:
        """Keeps the code under a name that no other has, since several functions may be called `lambda`."""
        named = code
        number = 1
        while self._by_name.setdefault(named.name, named) != named:
            number += 1
            named = dataclasses.replace(code, name=f"{code.name}-{number}")
        return named

    def supply(self, experiment: _native.Experiment, scorers_for_all: list[OwnCode], progress: Progress) -> None:
        for code in self._by_name.values():
            version = version_of(code, progress)
            if isinstance(code, Optimizer):
                experiment.supply_optimizer(code, version)
            elif isinstance(code, Metric):
                experiment.supply_metric(code, version)
            elif isinstance(code, Scorer):
                experiment.supply_scorer(code, version, code in scorers_for_all)


def version_of(code: OwnCode, progress: Progress) -> str | None:
    """A text that changes whenever the code may give other results, or `None` if none can be vouched for."""
    from ._fingerprint import fingerprint

    found = fingerprint(tuple(vars(code).items()))
    if found.doubt and code.version is None:
        progress.note(
            f"note: no stored step is reused, because `{code.name}` uses {found.doubt}, whose changes cannot be seen;"
            f" {type(code).__name__}(function, version=...) allows it"
        )
        return None
    return found.digest


@functools.cache
def name_cluster_program() -> None:
    """Has cluster jobs run the installed command, since this process's own program is the interpreter."""
    schemes = [sysconfig.get_default_scheme(), sysconfig.get_preferred_scheme("user")]
    installed = [Path(sysconfig.get_path("scripts", scheme), "beamtune") for scheme in schemes]
    started_as = [Path(argument).absolute() for argument in sys.argv[:1] if Path(argument).name == "beamtune"]
    found = [path for path in started_as + installed if path.is_file()]
    _native.set_cluster_program((found or installed)[0])


def train(
    source: File | None = None,
    target: File | None = None,
    *,
    out: File,
    text: str | None = None,
    progress: bool = True,
    **settings: Any,
) -> Translator:
    """Trains a model on parallel text, and returns it with untuned weights.

    Args:
        source: A file of source sentences.
        target: A file of their translations.
        out: The folder for the model.
        text: The text mode: `raw`, `tokenized` or `characters`, or one for each side as in `characters,raw`.
        progress: Whether to print what the command prints while it works.
        settings: The other keys of an experiment's `model.train`, such as `tsv`, `recipe` and `lm_order`.
    """
    _native.train(out, text, to_json({"source": source, "target": target, **settings}), Progress(progress, True))
    return Translator(out)


def init_demo(folder: File = ".") -> Path:
    """Writes a small German-English corpus to `demo/` in the folder, and returns the path of its experiment."""
    path = Path(folder, "experiment.yaml")
    _native.init(path)
    return path
