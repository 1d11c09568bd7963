"""Choosing among translations that any system made."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, SupportsFloat

from . import _native
from ._arguments import File, Text, is_file, numbers, parallel_texts, strings
from ._own_code import MetricChoice, OptimizerChoice, as_metric, as_optimizer
from ._progress import Progress
from ._translation import Derivation


@dataclass(frozen=True)
class MinimumRisk:
    """Has a `Translator` or `rerank` choose the translation with the best expected score (Kumar and Byrne 2004)."""

    metric: MetricChoice | None = None
    """The metric whose expected score counts. The default is BLEU."""
    size: int | None = None
    """The number of candidates. The default is 200."""
    scale: float | None = None
    """What model scores are multiplied by to give log probabilities. The default suits the size of the weights."""
    space: Literal["k-best", "lattice"] | None = None
    """The translations that the risk is measured against."""

    def _arguments(self) -> dict[str, Any]:
        return vars(self) | {"metric": as_metric(self.metric)}


def minimum_risk(
    candidates: Iterable[Iterable[str]],
    scores: Iterable[Iterable[SupportsFloat]] | None = None,
    metric: MetricChoice | None = None,
    *,
    scale: float | None = None,
    progress: bool = True,
) -> list[str]:
    """Chooses, from each list of candidates, the one with the best expected score against that list.

    Args:
        candidates: A list of strings for each sentence, such as a neural system's samples or its beam.
        scores: The log probability of each candidate. Without them all are equally likely, as samples are.
        metric: A name such as `chrf`, or a function as `Metric` describes it. The default is BLEU, on the words
            between spaces.
        scale: What the scores are multiplied by. The default is 1.
        progress: Whether to show a bar while it works.
    """
    lists = [strings(texts, "each sentence's candidates") for texts in candidates]
    mbr = MinimumRisk(metric, size=max([1, *map(len, lists)]), scale=scale)
    given_scores = None if scores is None else [numbers(row) for row in scores]
    return _native.minimum_risk(lists, given_scores, mbr._arguments(), Progress(progress))


def rerank(
    lists: File | Iterable[Iterable[Derivation | tuple[str, Mapping[str, float]]]],
    weights: File | Mapping[str, float] | None = None,
    *,
    mbr: MinimumRisk | None = None,
    progress: bool = True,
) -> list[str]:
    """Chooses the entry of each k-best list that the weights prefer.

    Args:
        lists: A k-best file, or a list of entries for each sentence. An entry is one of `Translator.k_best`, or a
            text and a dict of its feature values.
        weights: A weights file for a k-best file, and else a dict. A feature that it does not name has the weight 0.
            Without weights, a file's entries are ranked by their totals.
        mbr: If it is given, entries are chosen by minimum risk under the model scores.
        progress: Whether to show a bar while it works.
    """
    mbr_arguments = None if mbr is None else mbr._arguments()
    if is_file(lists) and (weights is None or is_file(weights)):
        return _native.rerank_file(lists, weights, mbr_arguments, Progress(progress))
    if is_file(lists) or not isinstance(lists, Iterable) or not isinstance(weights, Mapping):
        raise TypeError("a k-best file takes a weights file, and lists need a dict of weights")
    entries = [[text_and_features(entry) for entry in entries] for entries in lists]
    known = {name for row in entries for _, features in row for name in features}
    # A sparse feature, whose name has a colon, may well be absent from all lists.
    unknown = [name for name in weights if name not in known and ":" not in name]
    if unknown and known:
        raise _native.InputError(f"no entry has the feature `{unknown[0]}` (known: {', '.join(sorted(known))})")
    used = {name: weight for name, weight in weights.items() if name in known}
    rows = [[(text, [features.get(name, 0.0) for name in used]) for text, features in row] for row in entries]
    return _native.rerank_lists(rows, list(used.items()), mbr_arguments, Progress(progress))


def text_and_features(entry: Any) -> tuple[str, Mapping[str, float]]:
    if isinstance(entry, Derivation):
        return entry.text, entry.features
    if isinstance(entry, str):
        raise TypeError("an entry needs feature values; to choose among plain strings, use minimum_risk")
    text, features = entry
    return text, features


@dataclass(frozen=True)
class Combined:
    """The outcome of system combination."""

    translations: list[str]
    weights: dict[str, float]
    dev_score: float | None
    """The score of the set that the weights were tuned on, if they were."""


def combine(
    systems: Iterable[Text],
    *,
    references: Iterable[Text] | File | None = None,
    dev: Iterable[Text] | None = None,
    votes: Sequence[float] = (),
    backbone: int | None = None,
    language_model: File | None = None,
    weights: File | None = None,
    weights_out: File | None = None,
    text: str | None = None,
    optimizer: "OptimizerChoice | None" = None,
    metric: MetricChoice | None = None,
    max_iterations: int | None = None,
    seed: int | None = None,
    progress: bool = True,
) -> Combined:
    """Combines the translations of two or more systems word by word.

    Args:
        systems: Each system's translations. A file may hold k-best lists.
        references: One text for each set of references. With them the weights are tuned, and else it is a plain vote.
        dev: The same systems' translations of the references' sentences. The default is `systems` itself.
        votes: How many times each system's votes count.
        backbone: The index of the system that decides the word order. The default is the most central one.
        language_model: A language model of the target language, in ARPA format or compiled.
        weights: The weights file of an earlier combination.
        weights_out: A file to write the weights to.
        text: The text mode. The default is `raw`.
        optimizer: The optimizer for tuning. The default is MERT.
        metric: The metric for tuning. The default is BLEU.
        max_iterations: The most times that the optimizer runs.
        seed: The seed of all random choices.
        progress: Whether to print what the command prints while it works.
    """
    arguments = {
        "references": None if references is None else parallel_texts(references, "references"),
        "dev": None if dev is None else parallel_texts(dev, "dev"),
        "votes": votes,
        "backbone": backbone,
        "language_model": language_model,
        "weights": weights,
        "weights_out": weights_out,
        "text": text,
        "optimizer": as_optimizer(optimizer),
        "metric": as_metric(metric),
        "max_iterations": max_iterations,
        "seed": seed,
    }
    record = json.loads(_native.combine(parallel_texts(systems, "systems"), arguments, Progress(progress, True)))
    return Combined(record["translations"], dict(record["weights"]), record["dev_score"])
