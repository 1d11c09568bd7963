import signal
import subprocess
import sysconfig
from pathlib import Path

import pytest

import beamtune

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def demo():
    return ROOT / "corpora/demo"


@pytest.fixture(scope="session")
def model(demo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    beamtune.train(demo / "train.de", demo / "train.en", out=folder, recipe="standard", progress=False)
    return folder


@pytest.fixture
def config(demo, model):
    """A short experiment on the demo's model."""
    return {
        "model": {"path": model},
        "dev": {"source": demo / "dev.de", "references": [demo / "dev.en", demo / "dev.2.en"]},
        "test": {"source": demo / "test.de", "references": [demo / "test.en", demo / "test.2.en"]},
        "search": {"beam": 20},
        "tuning": {"start": "noisy-channel", "k_best": 20, "max_iterations": 3},
    }


@pytest.fixture
def make_tuner(demo, model):
    def make(translator=None, **options):
        translator = translator or beamtune.Translator(model, noisy_channel=True, beam=20)
        options = {"k_best": 20, "max_iterations": 3, "progress": False} | options
        return beamtune.Tuner(translator, demo / "dev.de", [demo / "dev.en", demo / "dev.2.en"], **options)

    return make


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def ctrl_c():
    """Makes Ctrl-C work here and in child processes, even if the tests were started with that signal ignored."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, handler)


@pytest.fixture
def command():
    program = Path(sysconfig.get_path("scripts"), "beamtune")

    def run(*arguments, text=""):
        return subprocess.run([program, *map(str, arguments)], input=text, capture_output=True, text=True, check=False)

    run.program = program
    return run
