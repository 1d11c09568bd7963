"""Translating lines."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, Self

from . import _native
from ._arguments import File, Weights, strings, to_json, weights_argument
from ._lists import MinimumRisk
from ._own_code import ScorerChoice, as_scorers
from ._progress import Progress
from ._translation import Alternative, Completion, Derivation, Explanation, Lattice, Translation, derivation


class Translator:
    """A loaded model with weights. Any number of threads can translate with it at once.

    Args:
        model: A model's folder, a finished run, or a `moses.ini`.
        weights: Weights that replace the model's.
        noisy_channel: Whether to start from the weight 1 for the language model and p(f|e), and 0 for all else.
        features: Features to add, as an experiment's `features` lists them.
        scorers: The functions that a run was tuned with, which are known by their names, or new ones.
        beam: The number of hypotheses kept in each stack.
        distortion_limit: The longest jump between phrases: 0 is monotone, and -1 sets no limit.
        table_limit: The number of translations of each source phrase, where 0 means all.
        mbr: If it is given, translations are chosen by minimum risk instead of by model score.
        protect: Regular expressions whose matches come out unchanged.
        glossary: A TSV or CSV file of terms, each of which gets a translation that is listed beside it.
        confidence: Whether each word gets a confidence, which takes a slower search.
    """

    def __init__(
        self,
        model: File,
        *,
        weights: Weights | None = None,
        noisy_channel: bool = False,
        features: Iterable[Mapping[str, Any]] = (),
        scorers: Iterable[ScorerChoice] = (),
        beam: int | None = None,
        distortion_limit: int | None = None,
        table_limit: int | None = None,
        mbr: MinimumRisk | None = None,
        protect: Iterable[str] = (),
        glossary: File | None = None,
        confidence: bool = False,
    ) -> None:
        arguments = {
            "weights": None if weights is None else weights_argument(weights),
            "noisy_channel": noisy_channel,
            "features": to_json(list(features)),
            "scorers": as_scorers(scorers),
            "beam": beam,
            "distortion_limit": distortion_limit,
            "table_limit": table_limit,
            "mbr": mbr and mbr._arguments(),
            "protect": strings(protect, "protect"),
            "glossary": glossary,
            "confidence": confidence,
        }
        self._native = _native.Translator(model, arguments, Progress(True))

    @classmethod
    def _of(cls, native: _native.Translator) -> Self:
        translator = cls.__new__(cls)
        translator._native = native
        return translator

    @property
    def weights(self) -> dict[str, float]:
        """A copy of the weights, by name."""
        return dict(self._native.weights())

    def with_weights(self, weights: Weights) -> Self:
        """A translator in which these weights are changed. It shares the model, so nothing is loaded again."""
        return self._of(self._native.with_weights(weights_argument(weights)))

    def learn(self, source: str, target: str) -> None:
        """Learns a corrected pair, in memory: the line comes back so, and its phrases are used in other lines."""
        self._native = self._native.with_pair(source, target)

    def save_weights(self, path: File) -> None:
        """Writes the weights to a file, which `weights=` and the command's `--weights` can read."""
        self._native.write_weights(path)

    def translate(self, line: str) -> Translation:
        """Translates one line."""
        return Translation(line, self._native.translate(line))

    def translate_batch(self, lines: Iterable[str], *, progress: bool = True) -> list[Translation]:
        """Translates many lines on all cores, and returns their translations in order."""
        sources = strings(lines, "lines")
        return list(map(Translation, sources, self._native.translate_batch(sources, Progress(progress))))

    def complete(self, line: str, prefix: str) -> Completion:
        """Translates a line so that the translation begins with `prefix`, which may end inside a word."""
        translation, alternatives = self._native.complete(line, prefix)
        return Completion(Translation(line, translation), [Alternative(**row) for row in json.loads(alternatives)])

    def k_best(self, line: str, k: int) -> list[Derivation]:
        """The `k` best distinct translations of a line, best first."""
        return [derivation(record) for record in json.loads(self._native.k_best(line, k))]

    def lattice(self, line: str) -> Lattice:
        """The graph of all translations of a line that the search kept."""
        return Lattice(self._native.lattice(line))

    def explain(self, line: str, translation: str | None = None) -> Explanation:
        """Explains which translation has the best model score, and why it is not the given one."""
        text, description = self._native.explain(line, translation)
        record = json.loads(text)
        runner_up = record["runner_up"] and derivation(record["runner_up"])
        verdict = record["given"] and record["given"]["verdict"]
        return Explanation(record["tokens"], derivation(record["best"]), runner_up, verdict, record, description)
