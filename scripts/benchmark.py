#!/usr/bin/env python3
"""Times beamtune and a Moses that you point it to, side by side on one corpus. Prints Markdown tables.

Needs GNU time. Run it with nothing else running, and quote the ratios of one run.
"""

import argparse
import gzip
import json
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | int | Path]

# A command is repeated until it has run this often, or for this many seconds in all.
REPEATS, PATIENCE = 9, 5
POP_LIMITS = (400, 1000)


@dataclass
class Cost:
    seconds: float
    megabytes: int


@dataclass
class Point:
    """One search setting: the cost of its best translations and of its lists, and their quality."""

    best: Cost
    lists: Cost
    model_score: float
    entries: int


def read(path: Path) -> Iterator[str]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="\n") as file:
        yield from (line.rstrip("\n") for line in file)


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.work: Path = options.work
        self.moses: Path = options.moses
        self.beamtune: Command = [options.beamtune, "--threads", 2]
        self.results: dict[str, str] = {}
        self.work.mkdir(parents=True, exist_ok=True)

    def corpus(self, part: str) -> list[Path]:
        return [self.options.data / f"{part}.{language}" for language in self.options.languages]

    def measure(self, command: Command, clear: str | None = None) -> Cost:
        """Runs a command in the work folder, without the folder `clear`. Its output is left in `out` and `log`."""
        if clear:
            shutil.rmtree(self.work / clear, ignore_errors=True)
        timed = ["time", "-f", "%M", "-o", "peak", *map(str, command)]
        with (self.work / "out").open("w") as out, (self.work / "log").open("w") as log:
            start = time.perf_counter()
            status = subprocess.run(timed, cwd=self.work, stdout=out, stderr=log, check=False).returncode
            seconds = time.perf_counter() - start
        if status != 0:
            sys.exit(f"{command[0]} failed; see {self.work / 'log'}")
        return Cost(seconds, int((self.work / "peak").read_text()) // 1024)

    def median(self, command: Command, clear: str | None = None) -> Cost:
        costs: list[Cost] = []
        while len(costs) < REPEATS and sum(cost.seconds for cost in costs) < PATIENCE:
            costs.append(self.measure(command, clear))
        return Cost(statistics.median(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))

    def run(self, model: object, *options: str | int) -> Command:
        """The command for a whole experiment. One that trains also has a test set."""
        config = {"model": model, "text": "tokenized"}
        for part in ["dev", "test"] if isinstance(model, dict) and "train" in model else ["dev"]:
            source, reference = map(str, self.corpus(part))
            config[part] = {"source": source, "references": [reference]}
        (self.work / "run.yaml").write_text(json.dumps(config))
        return [self.options.beamtune, "run", "run.yaml", "--out=run", *options]

    def compiled(self) -> Command:
        """The command that decodes with Moses' tuned model in binary form, but for its threads."""
        self.measure([*self.beamtune, "compile", "--model", self.options.model / "tuned.ini", "--out=model"], "model")
        return [self.options.beamtune, "decode", "--model=model"]

    def one_line(self) -> Command:
        (self.work / "line").write_text(next(read(self.corpus("test")[0])) + "\n", encoding="utf-8")
        return ["--input=line"]

    def moses2_ini(self, ini: Path) -> Path:
        """The model in Moses2's fastest form: a probing LM, and a probing table that holds the reordering scores."""
        moses, text = self.moses, ini.read_text()
        paths = {kind: ini.parent / path for kind, path in re.findall(r"^(\w+) .*path=(\S+)", text, re.MULTILINE)}
        if not (self.work / "probing").exists():
            self.measure([moses / "bin/build_binary", "probing", paths["KENLM"], "lm.probing"])
            orientations = dict(line.rsplit(" ||| ", 1) for line in read(paths["LexicalReordering"]))
            with (self.work / "joined").open("w", encoding="utf-8") as joined:
                for line in read(paths["PhraseDictionaryMemory"]):
                    scores = orientations[" ||| ".join(line.split(" ||| ")[:2])].strip()
                    joined.write(line + " {{LexRO " + scores + "}}\n")
            shape: Command = ["--num-scores", 4, "--num-lex-scores", 6, "--log-prob"]
            self.measure([moses / "bin/CreateProbingPT", *shape, "--input-pt", "joined", "--output-dir", "probing"])
        settings = {
            "PhraseDictionaryMemory": f"table-limit=20 path={self.work / 'probing'}",
            "LexicalReordering": "property-index=0",
            "KENLM": f"path={self.work / 'lm.probing'}",
        }
        text = re.sub(r"^((\w+) .*)path=\S+", lambda found: found[1] + settings[found[2]], text, flags=re.MULTILINE)
        (self.work / "moses2.ini").write_text(text.replace("PhraseDictionaryMemory", "ProbingPT"))
        return self.work / "moses2.ini"

    def point(self, name: str, command: Command, for_lists: Command) -> Point:
        best, lists = self.median(command), self.median([*command, *for_lists])
        totals: dict[str, list[float]] = {}
        for fields in (line.split(" ||| ") for line in read(self.work / "lists")):
            totals.setdefault(fields[0], []).append(float(fields[3]))
        score = statistics.mean(scores[0] for scores in totals.values())
        point = Point(best, lists, score, sum(map(len, totals.values())))
        row(name, f"{score:.5f}", f"{best.seconds:.2f}", f"{lists.seconds:.2f}", point.entries, best.megabytes)
        return point

    def decode(self) -> None:
        source = self.corpus("test")[0]
        decode: Command = [*self.compiled(), "--threads=2", "--input", source]
        moses2: Command = [self.moses / "bin/moses2", "-f", self.moses2_ini(self.options.model / "tuned.ini")]
        cube: Command = [*moses2, "-i", source, "-threads", 2, "-search-algorithm", 1, "-cube-pruning-pop-limit"]
        header("Search", "Mean model score", "1-best s", "100-best s", "Entries", "Peak MB")
        for_lists: Command = ["--k-best", 100, "--k-best-out", "lists"]
        ours = {beam: self.point(f"beam {beam}", [*decode, "--beam", beam], for_lists) for beam in self.options.beams}
        for pops in POP_LIMITS:
            peer = self.point(f"Moses2, pop limit {pops}", [*cube, pops], ["-n-best-list", "lists", 100, "distinct"])
            as_good = (beam for beam, it in ours.items() if it.model_score >= peer.model_score)
            beam = min((beam for beam in as_good if ours[beam].entries >= 0.95 * peer.entries), default=None)
            if beam is None:
                self.results[f"Pop limit {pops}"] = "none of these beams is as good"
                continue
            best, lists = ours[beam].best, ours[beam].lists
            self.results[f"1-best, pop limit {pops}"] = f"{peer.best.seconds / best.seconds:.1f}x at beam {beam}"
            self.results[f"100-best, pop limit {pops}"] = f"{peer.lists.seconds / lists.seconds:.1f}x"
            self.results[f"Memory, pop limit {pops}"] = f"{best.megabytes / peer.best.megabytes:.0%}"

    def tune(self, optimizer: str) -> None:
        (source, reference), ini, times = self.corpus("dev"), self.options.model / "moses.ini", []
        header(optimizer, "Seconds", "Iterations", "Dev BLEU")
        for seed in (1, 2, 3):
            command = self.run({"moses": str(ini)}, "--threads=2", f"--seed={seed}", f"--set=tuning.optimizer={optimizer}")
            times.append(self.measure(command, "run").seconds)
            summary = json.loads((self.work / "run/summary.json").read_text())
            row(f"beamtune, seed {seed}", f"{times[-1]:.1f}", len(summary["iterations"]), f"{summary['dev']['score']:.2f}")
        folder, moses2 = self.work / optimizer, self.moses / "bin/moses2"
        search = "-threads 2 -search-algorithm 1 -cube-pruning-pop-limit 400"
        command = [
            *(self.moses / "scripts/training/mert-moses.pl", source, reference, moses2, self.moses2_ini(ini)),
            *("--mertdir", self.moses / "bin", "--working-dir", folder, "--no-filter-phrase-table"),
            *("--threads", 2, "--decoder-flags", search),
            *(["--batch-mira"] if optimizer == "mira" else []),
        ]
        seconds = self.measure(command, optimizer).seconds
        self.measure([moses2, "-f", folder / "moses.ini", "-i", source, *search.split()])
        (self.work / "out").replace(self.work / "dev.out")
        self.measure([*self.beamtune, "score", "--hyp=dev.out", "--ref", reference, "--tokenize=none", "--json"])
        bleu = json.loads((self.work / "out").read_text())["score"]
        row("mert-moses.pl", f"{seconds:.1f}", len(list(folder.glob("run*.best*.out*"))), f"{bleu:.2f}")
        self.results[f"A whole {optimizer.upper()} run"] = f"{seconds / statistics.mean(times):.0f}x"

    def training(self, *options: str) -> Command:
        source, target = self.corpus("train")
        return [*self.beamtune, "train", "--source", source, "--target", target, "--text=tokenized", *options]

    def train(self) -> None:
        header("Training", "Seconds", "Peak MB")
        ours = self.median(self.training("--recipe=standard", "--out=trained"), "trained")
        peer = self.measure([self.options.train_moses, *self.corpus("train"), "peer"], "peer")
        for name, cost in [("beamtune", ours), ("Moses", peer)]:
            row(name, f"{cost.seconds:.2f}", cost.megabytes)
        self.results["Training the standard recipe"] = f"{peer.seconds / ours.seconds:.0f}x"

    def scaling(self) -> None:
        decode, model = self.compiled(), {"moses": str(self.options.model / "moses.ini")}
        works = {"decoding": [*decode, "--input", self.corpus("test")[0]], "tuning": self.run(model)}
        for name, command in works.items():
            # In turns, so that a slow spell of the machine hits both.
            times = [[self.measure([*command, "--threads", n], "run").seconds for n in (1, 2)] for _ in range(3)]
            self.results[f"Two threads against one: {name}"] = f"{statistics.median(a / b for a, b in times):.2f}x"
        seconds = self.median([*decode, *self.one_line()]).seconds
        self.results["Opening a compiled model and translating a line"] = f"{1000 * seconds:.0f} ms"

    def commands(self) -> None:
        """Every command with its defaults, and so with the full recipe."""
        (source, target), (dev, reference), beamtune = self.corpus("train"), self.corpus("dev"), self.beamtune
        header("Command", "Seconds", "Peak MB")

        def show(name: str, command: Command, clear: str | None = None) -> None:
            cost = self.median(command, clear)
            row(name, f"{cost.seconds:.3f}", cost.megabytes)

        show("train", self.training("--out=trained"), "trained")
        show("run", self.run({"train": {"source": str(source), "target": str(target)}}, "--threads=2"), "run")
        decode: Command = [*beamtune, "decode", "--model=run", "--input", dev]
        show("decode, one line", [*beamtune, "decode", "--model=run", *self.one_line()])
        systems = {"plain": [], "k-best": ["--mbr=k-best"], "lattice": ["--mbr=lattice"]}
        for name, options in systems.items():
            show(" ".join(["decode", *options]), [*decode, *options])
            (self.work / "out").replace(self.work / name)
        show("decode --k-best=100", [*decode, "--k-best=100", "--k-best-out=lists"])
        show("explain", [*beamtune, "explain", "--model=run", "--input", dev, "--ref", reference])
        show("optimize", [*beamtune, "optimize", "--k-best=lists", "--ref", reference, "--out=weights.yaml"])
        show("rerank", [*beamtune, "rerank", "--k-best=lists", "--weights=weights.yaml"])
        show("score", [*beamtune, "score", "--hyp=plain", "--ref", reference, "--metric", "bleu", "chrf", "ter"])
        show("compare", [*beamtune, "compare", *systems, "--ref", reference])
        show("combine", [*beamtune, "combine", *systems, "--text=tokenized"])
        show("report", [*beamtune, "report", "run"])
        show("compile", [*beamtune, "compile", "--model", self.options.model / "moses.ini", "--out=model"], "model")


JOBS: dict[str, Callable[[Bench], None]] = {
    "decode": Bench.decode,
    "mert": lambda bench: bench.tune("mert"),
    "mira": lambda bench: bench.tune("mira"),
    "train": Bench.train,
    "scaling": Bench.scaling,
    "commands": Bench.commands,
}


def main() -> None:
    def path(text: str) -> Path:
        return Path(text).resolve()

    release = Path(__file__).resolve().parent.parent / "target/release/beamtune"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=path, required=True, help="tokenised train.L, dev.L and test.L for each language L")
    parser.add_argument("--languages", nargs=2, required=True, metavar="L", help="source and target")
    parser.add_argument("--model", type=path, required=True, help="Moses' standard recipe: moses.ini and tuned.ini")
    parser.add_argument("--work", type=path, required=True, help="a scratch folder, one for each model")
    parser.add_argument("--moses", type=path, help="a built mosesdecoder with moses2 in bin/")
    parser.add_argument("--train-moses", type=path, help="a program that trains Moses, given SOURCE TARGET FOLDER")
    parser.add_argument("--only", nargs="+", choices=list(JOBS), default=list(JOBS))
    parser.add_argument("--beamtune", type=path, default=release)
    parser.add_argument("--beams", type=int, nargs="+", default=[10, 30, 60, 100, 150, 200, 300])
    options = parser.parse_args()
    for job, needed in {"decode": "moses", "mert": "moses", "mira": "moses", "train": "train_moses"}.items():
        if job in options.only and getattr(options, needed) is None:
            parser.error(f"{job} needs --{needed.replace('_', '-')}")
    bench = Bench(options)
    for job in options.only:
        JOBS[job](bench)
    header("Work", "Result")
    for name, result in bench.results.items():
        row(name, result)


if __name__ == "__main__":
    main()
