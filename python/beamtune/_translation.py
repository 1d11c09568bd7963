"""What a translator returns."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from . import _html, _native
from ._arguments import from_record


@dataclass(frozen=True)
class Word:
    """A word or a mark of a translation."""

    text: str
    source: list[tuple[int, int]]
    """The characters that it translates, so that each `line[start:end]` is a part of its source."""
    confidence: float | None
    """A number from 0 to 1, if the translator was made with `confidence=True`."""
    origin: str
    """Where it came from, such as `table`, `copied` or `guessed`."""


@dataclass(frozen=True)
class Phrase:
    """Some words of the source, and their translation."""

    source: str
    target: str


class Translation:
    """A translated line. A notebook shows its phrases."""

    source: str
    """The line that was translated."""
    text: str
    """The translation."""

    def __init__(self, source: str, native: _native.Translation) -> None:
        self._native = native
        self.source = source
        self.text = native.text

    @property
    def score(self) -> float:
        """The model score."""
        return self._native.score

    @cached_property
    def _details(self) -> Any:
        return json.loads(self._native.details())

    @cached_property
    def words(self) -> list[Word]:
        """Its words and marks, in order."""
        records = self._details["translation"]["words"]
        return [from_record(Word, word, source=[tuple(pair) for pair in word["source"]]) for word in records]

    @property
    def omitted(self) -> list[tuple[int, int]]:
        """The characters of the source words that nothing translates."""
        return [(start, end) for start, end in self._details["translation"]["omitted"]]

    @property
    def phrases(self) -> list[Phrase]:
        """The phrase pairs that it is made of, in the order of the translation."""
        phrases = []
        for phrase in self._details["phrases"]:
            words = self.words[slice(*phrase["words"])]
            phrases.append(Phrase(self.source[slice(*phrase["source"])], " ".join(word.text for word in words)))
        return phrases

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Translation({self.text!r})"

    def _repr_html_(self) -> str:
        phrases = self.phrases
        notes = [f"{word.origin}: {word.text}" for word in self.words if word.origin != "table"]
        notes += [f"omitted: {self.source[start:end]}" for start, end in self.omitted]
        sources = [phrase.source for phrase in phrases]
        return _html.paragraph(self.text) + _html.table(sources, [[phrase.target for phrase in phrases]], notes)


@dataclass(frozen=True)
class Derivation:
    """One way to build a translation, as a k-best list holds it."""

    text: str
    score: float
    """The model score, which is the sum of each feature's value times its weight."""
    features: dict[str, float] = field(repr=False)
    """The value of each dense feature, and of each sparse one that has a weight."""
    phrases: list[tuple[tuple[int, int], str]] = field(repr=False)
    """For each phrase, the range of its source tokens and its target words."""


def derivation(record: dict[str, Any]) -> Derivation:
    features = {name: feature["value"] for name, feature in record["features"].items()}
    phrases = [((phrase["span"][0], phrase["span"][1]), phrase["words"]) for phrase in record["phrases"]]
    return Derivation(record["text"], record["score"], features, phrases)


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why a line got its translation. Print it to see what `beamtune explain` shows."""

    tokens: list[str]
    best: Derivation
    runner_up: Derivation | None
    verdict: str | None
    """If a translation was given, what became of it: `chosen`, `model_error`, `search_error`, `table_limit`,
    `distortion_limit` or `unreachable`."""
    details: dict[str, Any]
    """All that `beamtune explain --json` prints."""
    description: str

    def __repr__(self) -> str:
        return self.description


@dataclass(frozen=True)
class Arc:
    """An edge of a lattice, which stands for the translation of one phrase."""

    start: int
    end: int
    span: tuple[int, int]
    """The range of its source tokens."""
    text: str
    score: float
    posterior: float
    """The share of the lattice's probability that passes through it."""


class Lattice:
    """The graph of all translations that the search kept. It starts at node 0, and ends at the highest node."""

    def __init__(self, native: _native.Lattice) -> None:
        self._native = native

    @cached_property
    def arcs(self) -> list[Arc]:
        """The arcs, in the order of the nodes that they lead to."""
        return [from_record(Arc, arc, span=tuple(arc["span"])) for arc in json.loads(self._native.arcs())]

    def pruned(self, threshold: float) -> "Lattice":
        """The lattice without the arcs whose posterior is below the threshold. The best path always stays."""
        return Lattice(self._native.pruned(threshold))

    def dot(self) -> str:
        """A drawing in the language of Graphviz."""
        return self._native.dot()

    def fst(self) -> str:
        """An acceptor in OpenFst's text format."""
        return self._native.fst()

    def symbols(self) -> str:
        """The symbol table that `fstcompile` needs beside the acceptor."""
        return self._native.symbols()

    def __repr__(self) -> str:
        return f"<Lattice of {len(self.arcs)} arcs>"


@dataclass(frozen=True)
class Alternative:
    """One way to go on from a prefix."""

    text: str
    """What to append to the prefix, up to the end of the next word."""
    probability: float


@dataclass(frozen=True)
class Completion:
    """A translation that begins with a given prefix."""

    translation: Translation
    alternatives: list[Alternative]
    """The ways to go on for one word, likeliest first."""
