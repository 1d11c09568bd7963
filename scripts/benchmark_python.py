#!/usr/bin/env python3
"""Times the installed Python package against the command, Rust, sacreBLEU and fastchrf. Prints a Markdown table.

Build the other side with `cargo build --release --bin beamtune --example time_one_line`, install the package,
sacrebleu and fastchrf, and run this with nothing else running.
"""

import argparse
import json
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import fastchrf
import numpy as np
import sacrebleu

import beamtune

ROOT = Path(__file__).parents[1]
SHORT_LINE = "ein hund läuft ."
CALLS = 2000


def race(first: Callable[[], Any], second: Callable[[], Any], repeats: int) -> tuple[float, float]:
    """The shortest time of each of two functions, which take turns. Their results must be equal."""
    times: list[list[float]] = [[], []]
    for _ in range(repeats):
        results = []
        for function, seconds in zip([first, second], times, strict=True):
            start = time.perf_counter()
            results.append(function())
            seconds.append(time.perf_counter() - start)
        if results[0] != results[1]:
            raise SystemExit(f"the results differ: {str(results[0])[:200]} and {str(results[1])[:200]}")
    return min(times[0]), min(times[1])


def row(name: str, ours: str, theirs: str, outcome: str, goal: str) -> None:
    print(f"| {name} | {ours} | {theirs} | {outcome} | {goal} |", flush=True)


def overhead_row(name: str, ours: float, theirs: float) -> None:
    row(name, f"{ours:.3f} s", f"{theirs:.3f} s", f"{100 * (ours / theirs - 1):+.1f}%", "within 5%")


def speedup_row(name: str, ours: float, theirs: float, goal: str) -> None:
    row(name, f"{ours:.3f} s", f"{theirs:.3f} s", f"{theirs / ours:.2f}x", goal)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def time_run(program: Path, data: Path, folder: Path, repeats: int) -> Path:
    """Times an experiment that trains, tunes and tests. Returns the folder of a finished run."""
    config = {
        "model": {"train": {"source": data / "train.de", "target": data / "train.en", "recipe": "standard"}},
        "text": "tokenized",
        "dev": {"source": data / "dev.de", "references": [data / "dev.en"]},
        "test": {"source": data / "test.de", "references": [data / "test.en"]},
    }
    path = folder / "experiment.yaml"
    path.write_text(json.dumps(config, default=str))
    outs: list[Path] = []

    def run(is_command: bool) -> str:
        outs.append(folder / f"run-{len(outs)}")
        if is_command:
            output_of(program, "run", path, "--out", outs[-1])
        else:
            beamtune.run(path, outs[-1], progress=False)
        return (outs[-1] / "test.out").read_text()

    overhead_row("A whole run, against the command", *race(partial(run, False), partial(run, True), repeats))
    return outs[0]


def time_translation(build: Path, model: Path, source: Path, repeats: int) -> None:
    def batch() -> list[str]:
        return [t.text for t in beamtune.Translator(model).translate_batch(beamtune.read_lines(source), progress=False)]

    def command() -> list[str]:
        return output_of(build / "beamtune", "decode", "--model", model, "--input", source).splitlines()

    overhead_row("A batch of translations, against the command", *race(batch, command, repeats))

    translator = beamtune.Translator(model)

    def microseconds() -> float:
        start = time.perf_counter()
        _ = translator.translate(SHORT_LINE).text
        return 1e6 * (time.perf_counter() - start)

    example = build / "examples/time_one_line"
    ours = min(statistics.median(microseconds() for _ in range(CALLS)) for _ in range(repeats))
    theirs = min(float(output_of(example, model, SHORT_LINE, str(CALLS))) for _ in range(repeats))
    row("One short sentence, against Rust", f"{ours:.1f} µs", f"{theirs:.1f} µs", f"{ours - theirs:+.1f} µs", "+50 µs")

    lines = beamtune.read_lines(source)

    def in_threads(count: int) -> list[list[str]]:
        with ThreadPoolExecutor(count) as threads:
            halves = [lines[0::2], lines[1::2]]
            return list(threads.map(lambda half: [translator.translate(line).text for line in half], halves))

    speedup_row("Two threads, against one", *race(partial(in_threads, 2), partial(in_threads, 1), repeats), "1.8x")


def time_metrics(data: Path, repeats: int) -> None:
    hypotheses = beamtune.read_lines(data / "hyp.Online-A.en")
    references = [beamtune.read_lines(data / "ref.A.en")]

    def ours(name: str) -> float:
        return round(beamtune.score(hypotheses, references, name).score, 8)

    def theirs(name: str) -> float:
        # Each call makes a new metric, so that no tokens are remembered from the call before.
        return float(round(getattr(sacrebleu, f"corpus_{name}")(hypotheses, references).score, 8))

    for name in ["bleu", "chrf", "ter"]:
        times = race(partial(ours, name), partial(theirs, name), repeats)
        speedup_row(f"Corpus {name}, against sacreBLEU, with equal scores", *times, "20x")


def time_minimum_risk(name: str, lists: Sequence[list[str]], repeats: int) -> None:
    def theirs() -> list[str]:
        matrices = fastchrf.pairwise_chrf(lists, lists)
        return [texts[np.mean(matrix, axis=1).argmax()] for texts, matrix in zip(lists, matrices, strict=True)]

    times = race(partial(beamtune.minimum_risk, lists, metric="chrf", progress=False), theirs, repeats)
    speedup_row(f"chrF MBR on {name}, against fastchrf, with equal choices", *times, "2x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds multi30k and wmt22-de-en")
    parser.add_argument("--build", type=Path, default=ROOT / "target/release", help="cargo's output folder")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    multi30k = arguments.data.absolute() / "multi30k"
    wmt = arguments.data / "wmt22-de-en"

    print("| Through Python | Ours | The other | Outcome | Goal |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        model = time_run(arguments.build / "beamtune", multi30k, Path(folder), arguments.repeats)
        time_translation(arguments.build, model, multi30k / "test.de", 2 * arguments.repeats)
        translator = beamtune.Translator(model)
        sources = beamtune.read_lines(multi30k / "test.de")[:30]
        k_best = [[entry.text for entry in translator.k_best(line, 100)] for line in sources]
    time_metrics(wmt, arguments.repeats)
    time_minimum_risk("100-best lists", k_best, arguments.repeats)
    sentences = sorted(set(beamtune.read_lines(wmt / "ref.A.en")))
    sampler = random.Random(1)
    for count, size in [(20, 100), (1, 1000)]:
        samples = [sampler.sample(sentences, size) for _ in range(count)]
        time_minimum_risk(f"{size} unrelated samples", samples, arguments.repeats if size < 1000 else 1)

    example = re.search(
        r"^def pro\(.*?^    return .*?$", (ROOT / "docs/python.md").read_text(), re.MULTILINE | re.DOTALL
    )
    row("The manual's PRO", f"{len(example[0].splitlines()) if example else 0} lines", "", "", "25 lines")


if __name__ == "__main__":
    main()
