#!/usr/bin/env python3
"""Tunes one model with every learner, from the plain noisy channel, and prints a Markdown table.

Each learner runs in the loop, and once on k-best files that were decoded with the noisy channel. Results
are kept in the output folder, so a second call only adds the seeds that are missing.
"""

import argparse
import json
import resource
import statistics
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

EARLY = "perceptron, early update"
LEARNERS = [
    "mert", "lattice-mert", "powell", "simplex", "pro", "mira", "expected-bleu", "gradient-descent",
    "maxent", "crf", "logistic", "perceptron", EARLY,
]  # fmt: skip
NEED_SEARCH = {"lattice-mert", EARLY}
# These draw no random numbers, so one seed stands for all.
UNSEEDED = {"powell", "expected-bleu", "maxent", "crf", "logistic"}

Result = dict[str, float]


class Comparison:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.out: Path = options.out
        self.sets: dict[str, list[Path]] = {"dev": options.dev, "test": options.test}

    def call(self, *arguments: object, output: str = "output") -> Path:
        with (self.out / output).open("w") as file, (self.out / "log").open("a") as log:
            subprocess.run([self.options.binary, *map(str, arguments)], stdout=file, stderr=log, check=True)
        return self.out / output

    def kept(self, name: str, measure: Callable[[], Result]) -> Result:
        """The result of this name, with the CPU seconds that it took."""
        path = self.out / f"{name}.json"
        if not path.exists():
            before = cpu_seconds()
            result = measure()
            path.write_text(json.dumps(result | {"seconds": cpu_seconds() - before}))
        return dict(json.loads(path.read_text()))

    def score(self, translations: Path, name: str) -> float:
        references = self.sets[name][1]
        report = self.call("score", "--hyp", translations, "--ref", references, "--tokenize", "none", "--json")
        return float(json.loads(report.read_text())["score"])

    def noisy_channel(self) -> Result:
        scores = {}
        for name, (source, _) in self.sets.items():
            search = ["--model", self.options.model, "--noisy-channel", "--beam", self.options.beam]
            lists = ["--k-best", self.options.k_best, "--k-best-out", self.out / f"{name}.kbest"]
            scores[name] = self.score(self.call("decode", *search, "--input", source, *lists, output="best"), name)
        return scores

    def in_the_loop(self, learner: str, seed: int) -> Result:
        tuning = {
            "optimizer": learner.split(",")[0],
            "settings": {"unreachable": "early"} if learner == EARLY else {},
            "start": "noisy-channel",
            "k_best": self.options.k_best,
            "max_iterations": self.options.max_iterations,
        }
        sets = {name: {"source": str(files[0]), "references": str(files[1])} for name, files in self.sets.items()}
        config = {"model": {"path": str(self.options.model)}, "search": {"beam": self.options.beam}, **sets}
        (self.out / "config.yaml").write_text(json.dumps(config | {"tuning": tuning, "seed": seed}))
        run = self.out / "runs" / f"{learner}-{seed}"
        self.call("run", self.out / "config.yaml", "--out", run)
        summary = json.loads((run / "summary.json").read_text())
        return {name: summary[name]["score"] for name in self.sets} | {"iterations": len(summary["iterations"])}

    def from_files(self, learner: str, seed: int) -> Result:
        weights = self.out / "weights.yaml"
        lists = ["--k-best", self.out / "dev.kbest", "--ref", self.sets["dev"][1]]
        self.call("optimize", *lists, "--optimizer", learner, "--seed", seed, "--out", weights)
        chosen = self.call("rerank", "--k-best", self.out / "test.kbest", "--weights", weights, output="best")
        return {"test": self.score(chosen, "test")}

    def results(self, way: Callable[[str, int], Result], learner: str) -> list[Result]:
        seeds = range(1, 2 if learner in UNSEEDED else self.options.seeds + 1)
        return [self.kept(f"{way.__name__}-{learner}-{seed}", partial(way, learner, seed)) for seed in seeds]

    def row(self, learner: str) -> list[str]:
        loop = self.results(self.in_the_loop, learner)
        files = "" if learner in NEED_SEARCH else spread(self.results(self.from_files, learner), "test")
        costs = [f"{statistics.mean(result[key] for result in loop):.0f}" for key in ("iterations", "seconds")]
        return [learner, spread(loop, "dev"), spread(loop, "test"), *costs, files]


def spread(results: list[Result], key: str) -> str:
    """The mean, and the standard deviation if there are several results."""
    values = [result[key] for result in results]
    return f"{statistics.mean(values):.2f}" + (f" ± {statistics.stdev(values):.2f}" if len(values) > 1 else "")


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def absolute(path: str) -> Path:
    return Path(path).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=absolute, required=True, help="a compiled model loads quickest")
    for name in ("--dev", "--test"):
        parser.add_argument(name, type=absolute, required=True, nargs=2, metavar=("SOURCE", "REFERENCE"))
    parser.add_argument("--out", type=absolute, required=True, help="a folder for this model and these settings")
    parser.add_argument("--binary", default="beamtune")
    for name, default in [("--beam", 10), ("--k-best", 50), ("--max-iterations", 8), ("--seeds", 3)]:
        parser.add_argument(name, type=int, default=default)
    comparison = Comparison(parser.parse_args())
    comparison.out.mkdir(parents=True, exist_ok=True)

    start = comparison.kept("noisy-channel", comparison.noisy_channel)
    print("| Learner | Dev | Test | Iterations | CPU seconds | Test, from files |\n|---|---|---|---|---|---|")
    print(f"| noisy channel | {start['dev']:.2f} | {start['test']:.2f} | | | {start['test']:.2f} |")
    for learner in LEARNERS:
        print("|", " | ".join(comparison.row(learner)), "|", flush=True)


if __name__ == "__main__":
    main()
