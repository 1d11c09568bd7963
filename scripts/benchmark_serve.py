#!/usr/bin/env python3
"""Measures `beamtune serve` on a finished run: its latency, throughput and memory. It needs Linux or macOS."""

import argparse
import json
import random
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

VISITORS = 30
CLASS_SECONDS = 15
BATCH_LINES = 250


@dataclass
class Server:
    address: str
    process_id: int

    def megabytes(self) -> float:
        """The resident memory, which includes the parts of the model that have been read."""
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process_id)])) / 1024


class Visitor:
    """A client with its own connection. Any refusal ends the benchmark."""

    def __init__(self, server: Server, number: int = 0) -> None:
        self.connection = HTTPConnection(server.address)
        self.headers = {"Content-Type": "application/json", "Beamtune-Visitor": f"benchmark-{number}"}
        self.random = random.Random(number)
        self.weights: list[float] = self.call("/api/model")["weights"]

    def call(self, path: str, body: object = None) -> Any:
        if body is None:
            self.connection.request("GET", path, headers=self.headers)
        else:
            self.connection.request("POST", path, json.dumps(body).encode(), self.headers)
        response = self.connection.getresponse()
        answer = json.load(response)
        if response.status != 200:
            raise RuntimeError(f"{path}: status {response.status}: {answer}")
        return answer

    def move_weight(self, line: str) -> float:
        """Decodes a line with one weight changed, and returns the seconds until the answer is read."""
        weights = self.weights.copy()
        weights[self.random.randrange(len(weights))] *= self.random.uniform(0.5, 1.5)
        start = time.perf_counter()
        self.call("/api/decode", {"text": line, "weights": weights})
        return time.perf_counter() - start


@contextmanager
def serve(program: str, run: str) -> Iterator[Server]:
    with subprocess.Popen([program, "serve", run, "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            yield Server(urlsplit(process.stdout.readline().strip()).netloc, process.pid)
        finally:
            process.terminate()


def slowest_twentieth(seconds: list[float]) -> str:
    return f"{1000 * statistics.quantiles(seconds, n=20)[-1]:.0f} ms"


def measure_one_visitor(server: Server, lines: list[str]) -> str:
    visitor = Visitor(server)
    return slowest_twentieth([visitor.move_weight(line) for line in lines[:200]])


def measure_batches(server: Server, lines: list[str], decode: list[str]) -> str:
    """Compares the best of three rounds. The time that `decode` takes to start is left out."""
    visitor = Visitor(server)

    def time_server() -> float:
        start = time.perf_counter()
        for first in range(0, len(lines), BATCH_LINES):
            visitor.call("/translate", {"q": lines[first : first + BATCH_LINES]})
        return time.perf_counter() - start

    def time_decode(text: str) -> float:
        start = time.perf_counter()
        subprocess.run(decode, input=text.encode(), capture_output=True, check=True)
        return time.perf_counter() - start

    served = min(time_server() for _ in range(3))
    decoded = min(time_decode("\n".join(lines)) for _ in range(3)) - min(time_decode("") for _ in range(3))
    return f"{served:.2f} s against {decoded:.2f} s ({served / decoded - 1:+.0%})"


def measure_class(server: Server, lines: list[str]) -> str:
    is_over = threading.Event()

    def tune() -> None:
        visitor = Visitor(server, VISITORS)
        while not is_over.is_set():
            loop = visitor.call("/api/loops/first", {})
            while loop["next_step"] and not is_over.is_set():
                loop = visitor.call("/api/loops/first/step", {})

    def move_weights(number: int) -> list[float]:
        """A move that is late because the last one was slow counts from the time when it was due."""
        visitor = Visitor(server, number)
        start = time.perf_counter() + visitor.random.uniform(0, 0.5)
        seconds = []
        for move in range(2 * CLASS_SECONDS):
            due = start + move / 2
            time.sleep(max(0.0, due - time.perf_counter()))
            visitor.move_weight(visitor.random.choice(lines))
            seconds.append(time.perf_counter() - due)
        return seconds

    with ThreadPoolExecutor(VISITORS + 1) as threads:
        tuning = threads.submit(tune)
        try:
            seconds = [one for own in threads.map(move_weights, range(VISITORS)) for one in own]
        finally:
            is_over.set()
        tuning.result()
    return f"{slowest_twentieth(seconds)}, and no error"


def measure_memory(server: Server, lines: list[str], requests: int) -> str:
    """One request in a hundred shows a search. The others translate a line's first words, which is quick."""
    visitor = Visitor(server)
    early = 0.0
    for count in range(1, requests + 1):
        line = lines[count % len(lines)]
        if count % 100 == 0:
            visitor.move_weight(visitor.random.choice(lines))
        else:
            visitor.call("/translate", {"q": " ".join(line.split()[:2])})
        if count == 1000:
            early = server.megabytes()
    late = server.megabytes()
    return f"{late:.0f} MB against {early:.0f} MB ({late / early - 1:+.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="the folder of a finished run")
    parser.add_argument("source", type=Path, help="sentences to translate, of at most 60 tokens each")
    parser.add_argument("--program", default="target/release/beamtune")
    parser.add_argument("--requests", type=int, default=100_000, help="for the memory; at least 1,000")
    options = parser.parse_args()
    lines = [line for line in options.source.read_text(encoding="utf-8").splitlines() if line.strip()]
    decode = [options.program, "decode", "--model", options.run]

    with serve(options.program, options.run) as server:
        print("A moved weight, 95th percentile, without drawing:", measure_one_visitor(server, lines))
        print(f"/translate in batches of {BATCH_LINES}, against decode:", measure_batches(server, lines, decode))
        print(f"{VISITORS} visitors while one tunes, 95th percentile:", measure_class(server, lines))
    with serve(options.program, options.run) as server:
        memory = measure_memory(server, lines, options.requests)
        print(f"Memory after {options.requests:,} requests, against after 1,000:", memory)


if __name__ == "__main__":
    main()
