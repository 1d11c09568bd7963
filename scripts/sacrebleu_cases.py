#!/usr/bin/env python3
"""Print seeded random cases with sacreBLEU's scores, as tests/evaluation/sacrebleu.rs reads them.

Usage: sacrebleu_cases.py [CASES] > tests/data/sacrebleu.jsonl
"""

import json
import logging
import random
import sys

from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.metrics.base import Metric

PLAIN = list("abcdefgh")
AWKWARD = [
    *["a", "b", "A", "it's", "It's.", "3.5", "1,000", "4-5", "x-y", "a..5", ",.,", "7.", ".7", "(a)", "$5"],
    *["&amp;lt;", "&quot;", "<skipped>", "ΟΔΟΣ", "İß", "“q”", "…", "€", "٣.٥", "½,", "中文。", "ひらカタ", "（！）"],
    *["\U00020000", "\uf900", "\u00a0", "\u3000", "\t", "\x1c", "\u200b"],
]

METRICS: dict[str, Metric] = {
    **{f"bleu --tokenize {name}": BLEU(tokenize=name) for name in ["13a", "intl", "zh", "char", "none"]},
    **{f"bleu --smooth-method {name}": BLEU(smooth_method=name) for name in ["none", "floor", "add-k"]},
    "bleu --smooth-method add-k --smooth-value 0.5": BLEU(smooth_method="add-k", smooth_value=0.5),
    "bleu --lowercase --effective-order": BLEU(lowercase=True, effective_order=True),
    "chrf": CHRF(),
    "chrf++": CHRF(word_order=2),
    "chrf --lowercase --chrf-whitespace --chrf-beta 3": CHRF(lowercase=True, whitespace=True, beta=3),
    "chrf++ --chrf-char-order 3 --chrf-eps-smoothing": CHRF(char_order=3, word_order=2, eps_smoothing=True),
    "ter": TER(),
    "ter --ter-case-sensitive --ter-normalized": TER(case_sensitive=True, normalized=True),
    "ter --ter-no-punct --ter-asian-support": TER(no_punct=True, asian_support=True),
    "ter --ter-normalized --ter-asian-support": TER(normalized=True, asian_support=True),
}


def vary(rng: random.Random, words: list[str], vocabulary: list[str]) -> str:
    """Move, replace and drop phrases, as another translator might."""
    words = words.copy()
    for _ in range(rng.randint(0, 1 + len(words) // 5)):
        start = rng.randint(0, len(words))
        span = slice(start, start + rng.choice([1, 1, 2, 4, 12]))
        phrase = rng.choice([words[span], words[span], rng.choices(vocabulary, k=2), []])
        del words[span]
        target = rng.randint(0, len(words))
        words[target:target] = phrase
    gaps = [" ", " ", ""] if vocabulary is AWKWARD else [" "]
    return "".join(word + rng.choice(gaps) for word in words)


def main() -> None:
    logging.disable(logging.WARNING)
    rng = random.Random(1)
    cases: list[tuple[str, list[str]]] = [("", [""]), ("a b c", ["x"]), ("a b", [""]), ("b", ["a b " * 60])]
    while len(cases) < int(sys.argv[1] if sys.argv[1:] else 100):
        vocabulary, longest = rng.choice([(AWKWARD, 4), (AWKWARD, 15), (PLAIN, 20), (PLAIN, 90)])
        words = rng.choices(vocabulary, k=rng.randint(1, longest))
        hypothesis, *references = (vary(rng, words, vocabulary) for _ in range(rng.randint(2, 4)))
        cases.append((hypothesis, [line if line.strip() else "" for line in references]))

    def show(value: object) -> None:
        print(json.dumps(value, ensure_ascii=False, separators=(",", ":")))

    for hypothesis, references in cases:
        show({"hypothesis": hypothesis, "references": references})
    for arguments, metric in METRICS.items():
        scores = [metric.sentence_score(h, [r for r in rs if r] or [""]).score for h, rs in cases]
        corpus = metric.corpus_score([h for h, _ in cases], [[rs[0] for _, rs in cases]])
        heading = f"{corpus.name}|{metric.get_signature()}".split("|version")[0]
        rounded = [round(score, 4) for score in scores]
        show({"arguments": arguments, "heading": heading, "corpus": corpus.score, "sentences": rounded})


if __name__ == "__main__":
    main()
