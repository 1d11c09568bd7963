"""Word alignment."""

import json
from dataclasses import dataclass
from typing import Literal

from . import _native
from ._arguments import File, Text, from_record, is_file, lines_of
from ._progress import Progress


@dataclass(frozen=True)
class AlignedPair:
    """One sentence pair with its links. As a string it is a line such as `0-0 2-1`."""

    source: list[str]
    """The words that source positions count."""
    target: list[str]
    """The words that target positions count."""
    links: list[tuple[int, int]]
    """A source and a target position for each link, counted from 0."""

    def __str__(self) -> str:
        return " ".join(f"{source}-{target}" for source, target in self.links)


@dataclass(frozen=True)
class AlignmentScore:
    """How well links agree with gold links. The three rates are in percent."""

    error_rate: float
    precision: float
    recall: float
    pairs: int
    """The number of pairs that were scored."""
    gold_base: int
    """The number that the gold links give to a sentence's first word."""


@dataclass(frozen=True)
class Aligned:
    """The result of `align`."""

    pairs: list[AlignedPair]
    """An entry for each pair of the input."""
    score: AlignmentScore | None
    """The score, if there were gold links."""


def align(
    source: Text,
    target: Text,
    *,
    model: File | None = None,
    text: str | None = None,
    symmetrize: str | None = None,
    gold: Text | None = None,
    gold_base: Literal[0, 1] | None = None,
    partial_gold: bool = False,
    progress: bool = True,
) -> Aligned:
    """Links the words of sentence pairs.

    Args:
        source: The source sentences.
        target: Their translations.
        model: A model that says which words translate each other. Without one, that is learned from the pairs.
        text: What positions count: `tokenized`, `raw` or `characters`. The default is the model's, or `tokenized`.
        symmetrize: How the two directions are merged, such as `grow-diag-final-and`. The default is `posterior`.
        gold: Links to score against, with `2-1` for a sure link and `2p1` or `2?1` for a possible one.
        gold_base: Whether they count from 0 or from 1. By default they have to show it.
        partial_gold: Whether they cover only the first pairs.
        progress: Whether to show progress.
    """
    arguments = {
        "model": model,
        "text": text,
        "symmetrize": symmetrize,
        "gold": None if gold is None else file_or_lines(gold),
        "gold_base": gold_base,
        "partial_gold": partial_gold,
    }
    record = json.loads(_native.align(file_or_lines(source), file_or_lines(target), arguments, Progress(progress)))
    pairs = [from_record(AlignedPair, pair, links=list(map(tuple, pair["links"]))) for pair in record["pairs"]]
    return Aligned(pairs, record["score"] and from_record(AlignmentScore, record["score"]))


def file_or_lines(text: Text) -> File | list[str]:
    return text if is_file(text) else lines_of(text)
