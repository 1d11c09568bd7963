#!/usr/bin/env python3
"""Print seeded random cases with sacreBLEU's scores, as tests/evaluation/sacrebleu.rs reads them.

Usage: sacrebleu_cases.py [CASES] > tests/data/sacrebleu.jsonl
"""

import json
import logging
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.metrics.base import Metric
from sacrebleu.significance import PairedTest, Result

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
    "chrf --chrf-lowercase --chrf-whitespace --chrf-beta 3": CHRF(lowercase=True, whitespace=True, beta=3),
    "chrf++ --chrf-char-order 3 --chrf-eps-smoothing": CHRF(char_order=3, word_order=2, eps_smoothing=True),
    "chrf --chrf-char-order 0 --chrf-word-order 2": CHRF(char_order=0, word_order=2),
    "ter": TER(),
    "ter --ter-case-sensitive --ter-normalized": TER(case_sensitive=True, normalized=True),
    "ter --ter-no-punct --ter-asian-support": TER(no_punct=True, asian_support=True),
    "ter --ter-normalized --ter-asian-support": TER(normalized=True, asian_support=True),
}

# Options for sacreBLEU's command, which decides what each applies to and how lines are read.
COMMANDS = [
    "",
    "--lowercase",
    "--lowercase --ter-case-sensitive",
    "--chrf-lowercase",
    "--chrf-whitespace",
    "--chrf-char-order 4 --chrf-word-order 1 --chrf-beta 0",
    "--chrf-eps-smoothing",
    *[f"--tokenize {name}" for name in ["intl", "zh", "char", "none"]],
    *[f"--smooth-method {name} --smooth-value 0.3" for name in ["none", "floor", "add-k", "exp"]],
    *["--ter-normalized", "--ter-no-punct", "--ter-asian-support"],
]


def show(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, separators=(",", ":")))


def score_by_command(options: str, columns: str, reference: list[str]) -> list[float]:
    """Give sacreBLEU's command several systems on standard input, and return each one's BLEU, chrF and TER."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "reference")
        path.write_text("\n".join(reference) + "\n", encoding="utf-8")
        command = [sys.executable, "-m", "sacrebleu", str(path), *f"-m bleu chrf ter -w 4 {options}".split()]
        done = subprocess.run(command, input=columns, capture_output=True, check=True, encoding="utf-8")
    return [float(row[key]) for row in json.loads(done.stdout) for key in row if key != "system"]


def p_values(test: str, first: list[str], second: list[str], reference: list[str]) -> list[float | None]:
    """Return the p-values of one of sacreBLEU's paired tests, under BLEU, chrF and TER."""
    metrics: dict[str, Metric] = {"BLEU": BLEU(), "chrF2": CHRF(), "TER": TER()}
    _, columns = PairedTest([("a", first), ("b", second)], metrics, [reference], test, n_samples=10000)()
    return [result.p_value for name in metrics if isinstance(result := columns[name][1], Result)]


def show_commands() -> None:
    rng = random.Random(2)
    vocabulary = [*PLAIN, "A", "B", "it's", "3.5", "(a)", "x-y!", "中文。", "café", "cafe\u0301"]
    sentences = [rng.choices(vocabulary, k=rng.randint(6, 12)) for _ in range(60)]
    reference, first, second = (
        [vary(rng, words, vocabulary) or "a" for words in sentences] for _ in range(3)
    )
    # In the first line alone, sacreBLEU keeps the space before a tab, which it drops from a file.
    first[0] = first[0].rstrip()
    columns = "".join(f"{a}\t{b}\n" for a, b in zip(first, second, strict=True))
    scores = {options: score_by_command(options, columns, reference) for options in COMMANDS}
    tests = {"bootstrap": "bs", "randomization": "ar"}
    tested = {ours: p_values(theirs, first, second, reference) for ours, theirs in tests.items()}
    show({"reference": reference, "first": first, "second": second, "scores": scores, "p_values": tested})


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

    for hypothesis, references in cases:
        show({"hypothesis": hypothesis, "references": references})
    for arguments, metric in METRICS.items():
        scores = [metric.sentence_score(h, [r for r in rs if r] or [""]).score for h, rs in cases]
        corpus = metric.corpus_score([h for h, _ in cases], [[rs[0] for _, rs in cases]])
        heading = f"{corpus.name}|{metric.get_signature()}".split("|version")[0]
        rounded = [round(score, 4) for score in scores]
        show({"arguments": arguments, "heading": heading, "corpus": corpus.score, "sentences": rounded})
    show_commands()


if __name__ == "__main__":
    main()
