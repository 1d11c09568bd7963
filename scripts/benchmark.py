#!/usr/bin/env python3
"""Times beamtune, and a Moses that you point it to, side by side. Prints Markdown tables.

Needs GNU time. Run it with nothing else running, and quote the ratios of one run.
"""

import argparse
import gzip
import json
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | int | Path]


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
        self.moses: Path | None = options.moses
        self.beamtune: Command = [options.beamtune, "--threads", options.threads]
        self.work.mkdir(parents=True, exist_ok=True)

    def measure(self, command: Command) -> Cost:
        """Runs a command in the work folder, where its output is left in `out` and `log`."""
        timed = ["time", "-f", "%M", "-o", "peak", *map(str, command)]
        with (self.work / "out").open("w") as out, (self.work / "log").open("w") as log:
            start = time.perf_counter()
            status = subprocess.run(timed, cwd=self.work, stdout=out, stderr=log, check=False).returncode
            seconds = time.perf_counter() - start
        if status != 0:
            sys.exit(f"{command[0]} failed; see {self.work / 'log'}")
        return Cost(seconds, int((self.work / "peak").read_text()) // 1024)

    def moses2_ini(self, moses: Path) -> Path:
        """The model in Moses2's fastest form: a probing LM, and a probing table that holds the reordering scores."""
        ini: Path = self.options.ini
        text = ini.read_text()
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
        best, lists = self.measure(command), self.measure([*command, *for_lists])
        totals: dict[str, list[float]] = {}
        for fields in (line.split(" ||| ") for line in read(self.work / "lists")):
            totals.setdefault(fields[0], []).append(float(fields[3]))
        score = sum(scores[0] for scores in totals.values()) / len(totals)
        point = Point(best, lists, score, sum(map(len, totals.values())))
        row(name, f"{score:.5f}", f"{best.seconds:.2f}", f"{lists.seconds:.2f}", point.entries, best.megabytes)
        return point

    def decode(self) -> None:
        options = self.options
        self.measure([*self.beamtune, "compile", "--model", options.ini, "--out", "model"])
        decode: Command = [*self.beamtune, "decode", "--model", "model", "--input", options.source]
        header("Search", "Mean model score", "1-best s", "100-best s", "Entries", "Peak MB")
        for_lists: Command = ["--k-best", 100, "--k-best-out", "lists"]
        ours = {beam: self.point(f"beam {beam}", [*decode, "--beam", beam], for_lists) for beam in options.beams}
        if not self.moses:
            return
        moses2: Command = [self.moses / "bin/moses2", "-f", self.moses2_ini(self.moses), "-i", options.source]
        cube: Command = [*moses2, "-threads", options.threads, "-search-algorithm", 1, "-cube-pruning-pop-limit"]
        for_lists = ["-n-best-list", "lists", 100, "distinct"]
        theirs = {pops: self.point(f"Moses2, pop limit {pops}", [*cube, pops], for_lists) for pops in (400, 1000)}

        header("Pop limit", "Least beam as good", "1-best", "100-best", "Memory")
        for pops, peer in theirs.items():
            beam = min((beam for beam, point in ours.items() if point.model_score >= peer.model_score), default=None)
            if beam is None:
                row(pops, "none of these", "", "", "")
                continue
            best, lists = ours[beam].best, ours[beam].lists
            faster = (f"{peer.best.seconds / best.seconds:.1f}x", f"{peer.lists.seconds / lists.seconds:.1f}x")
            row(pops, beam, *faster, f"{best.megabytes / peer.best.megabytes:.0%}")

    def tune(self) -> None:
        options = self.options
        dev = {"source": str(options.source), "references": [str(options.reference)]}
        config = {"model": {"moses": str(options.ini)}, "dev": dev, "tuning": {"optimizer": options.optimizer}}
        (self.work / "tune.yaml").write_text(json.dumps(config))
        header("Tuning", "Seconds", "Iterations", "Dev BLEU", "Peak MB")
        times = []
        for seed in range(1, options.seeds + 1):
            cost = self.measure([*self.beamtune, "run", "tune.yaml", f"--seed={seed}", "--fresh", "--out=run"])
            summary = json.loads((self.work / "run/summary.json").read_text())
            figures = (len(summary["iterations"]), f"{summary['dev']['score']:.2f}", cost.megabytes)
            row(f"beamtune, seed {seed}", f"{cost.seconds:.1f}", *figures)
            times.append(cost.seconds)
        if not self.moses:
            return
        folder, moses2 = self.work / "mert", self.moses / "bin/moses2"
        shutil.rmtree(folder, ignore_errors=True)
        search = f"-threads {options.threads} -search-algorithm 1 -cube-pruning-pop-limit 400"
        command: Command = [
            *(self.moses / "scripts/training/mert-moses.pl", options.source, options.reference, moses2),
            *(self.moses2_ini(self.moses), "--mertdir", self.moses / "bin", "--working-dir", folder),
            *("--no-filter-phrase-table", "--threads", options.threads, "--decoder-flags", search),
            *(["--batch-mira"] if options.optimizer == "mira" else []),
        ]
        cost = self.measure(command)
        self.measure([moses2, "-f", folder / "moses.ini", "-i", options.source, *search.split()])
        (self.work / "out").replace(self.work / "dev.out")
        self.measure([*self.beamtune, "score", "--hyp=dev.out", "--ref", options.reference, "--tokenize=none", "--json"])
        bleu = json.loads((self.work / "out").read_text())["score"]
        iterations = len(list(folder.glob("run*.best*.out*")))
        row("mert-moses.pl", f"{cost.seconds:.1f}", iterations, f"{bleu:.2f}", cost.megabytes)
        print(f"\n{cost.seconds * len(times) / sum(times):.1f}x as fast")

    def train(self) -> None:
        options = self.options
        for folder in ("trained", "peer"):
            shutil.rmtree(self.work / folder, ignore_errors=True)
        corpus: Command = ["--source", options.source, "--target", options.reference, "--text", "tokenized"]
        ours = self.measure([*self.beamtune, "train", *corpus, "--recipe", "standard", "--out", "trained"])
        print((self.work / "log").read_text(), f"beamtune: {ours.seconds:.2f} s, {ours.megabytes} MB", sep="")
        if options.peer:
            peer = self.measure([options.peer, options.source, options.reference, "peer"])
            print((self.work / "out").read_text(), f"peer: {peer.seconds:.2f} s, {peer.megabytes} MB", sep="")
            print(f"\n{peer.seconds / ours.seconds:.1f}x as fast")


def main() -> None:
    def path(text: str) -> Path:
        return Path(text).resolve()

    release = Path(__file__).resolve().parent.parent / "target/release/beamtune"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["decode", "tune", "train"])
    parser.add_argument("--work", type=path, required=True, help="a scratch folder, one for each model")
    parser.add_argument("--source", type=path, required=True, help="tokenised text to translate, tune or train on")
    parser.add_argument("--reference", type=path, help="its translation (tune, train)")
    parser.add_argument("--ini", type=path, help="a moses.ini of Moses' standard recipe (decode, tune)")
    parser.add_argument("--moses", type=path, help="a built mosesdecoder with moses2 in bin/")
    parser.add_argument("--peer", type=path, help="a program that trains Moses, called as PEER SOURCE TARGET FOLDER")
    parser.add_argument("--beamtune", type=path, default=release)
    parser.add_argument("--beams", type=int, nargs="+", default=[10, 30, 60, 100, 150, 200, 300, 500])
    parser.add_argument("--optimizer", choices=["mert", "mira"], default="mert")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    for needed in {"decode": ["ini"], "tune": ["ini", "reference"], "train": ["reference"]}[options.job]:
        if getattr(options, needed) is None:
            parser.error(f"{options.job} needs --{needed}")
    getattr(Bench(options), options.job)()


if __name__ == "__main__":
    main()
