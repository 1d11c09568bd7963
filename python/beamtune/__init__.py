"""A phrase-based translation decoder with its tuning loop built in.

    result = beamtune.run("experiment.yaml", out="runs/first")
    translator = beamtune.Translator("runs/first")
    translator.translate("Der Hund schläft.").text
    beamtune.score(hypotheses, [references], metric="bleu").score

Wherever a text is wanted, a list of strings holds its lines, and a string or a `pathlib.Path` names a file.
An argument that is left at `None` has the same default as the command's option.
"""

from ._alignment import Aligned, AlignedPair, AlignmentScore, align
from ._experiment import Run, SetScore, Study, init_demo, run, train
from ._lists import Combined, MinimumRisk, combine, minimum_risk, rerank
from ._native import VERSION, InputError, read_lines
from ._own_code import Metric, Optimizer, Scorer
from ._pool import CandidateList, Pool
from ._scoring import Comparison, Estimate, MetricSettings, Score, compare, score
from ._translation import Alternative, Arc, Completion, Derivation, Explanation, Lattice, Phrase, Translation, Word
from ._translator import Translator
from ._tuner import Candidate, Iteration, Tuner, TuningResult

__version__ = VERSION
__all__ = [
    "Aligned",
    "AlignedPair",
    "AlignmentScore",
    "Alternative",
    "Arc",
    "Candidate",
    "CandidateList",
    "Combined",
    "Comparison",
    "Completion",
    "Derivation",
    "Estimate",
    "Explanation",
    "InputError",
    "Iteration",
    "Lattice",
    "Metric",
    "MetricSettings",
    "MinimumRisk",
    "Optimizer",
    "Phrase",
    "Pool",
    "Run",
    "Score",
    "Scorer",
    "SetScore",
    "Study",
    "Translation",
    "Translator",
    "Tuner",
    "TuningResult",
    "Word",
    "align",
    "combine",
    "compare",
    "init_demo",
    "minimum_risk",
    "read_lines",
    "rerank",
    "run",
    "score",
    "train",
]
