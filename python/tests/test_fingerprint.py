"""Any edit to a function, or to what it uses, changes its fingerprint or puts it in doubt."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

from beamtune._fingerprint import fingerprint

# In each program, 1 and then 2 stand in place of the #.
PROGRAMS = [
    "def f(x): return x + #",
    "def f(x, step=#): return x + step",
    "def f(x, *, step=#): return x + step",
    "STEP = #\ndef f(x): return [STEP for _ in x]",
    "def helper(): return #\ndef f(x): return helper()",
    "def make(step): return lambda x: x + step\nf = make(#)",
    "SETTINGS = {'steps': [0, {#}]}\ndef f(x): return SETTINGS",
    "import numpy as np\nA = np.zeros(5000)\nA[2500] = #\ndef f(x): return np.exp(A) @ np.linalg.solve(x, x)",
    "import functools\ndef g(step, x): return x + step\nf = functools.partial(g, #)",
    "import functools\n@functools.cache\ndef helper(): return #\ndef f(x): return helper()",
    "class F:\n  def __init__(self): self.step = 0\n  def __call__(self, x): return self.step\nf = F()\nf.step = #",
    "class Base:\n  def step(self): return #\nclass F(Base):\n  def g(self, x): return self.step()\nf = F().g",
    "import dataclasses\n@dataclasses.dataclass\nclass S:\n  step: int\ns = S(#)\ndef f(x): return s.step",
    "def f(x): return f.step + f(x)\nf.step = #",
    "from scipy.optimize import minimize\nfrom math import exp\ndef f(x): return minimize(exp, #)",
]


def fingerprint_of(program):
    names = {"__name__": "__main__"}
    exec(program, names)
    return fingerprint(names["f"])


@pytest.mark.parametrize("program", PROGRAMS)
def test_an_edit_is_noticed_and_nothing_else(program):
    first = fingerprint_of(program.replace("#", "1"))
    assert first.doubt is None
    assert first == fingerprint_of("\n\n" + program.replace("#", "1") + "  # a comment")
    assert first.digest != fingerprint_of(program.replace("#", "2")).digest


@pytest.mark.parametrize(
    "program",
    [
        "def f(x): return open('file').read()",
        "from pathlib import Path\ndef f(x): return Path('file').read_text()",
        "import numpy as np\ndef f(x): return np.load('file')",
        "from numpy import loadtxt as get\ndef f(x): return get('file')",
        "def f(x):\n  import os\n  return os.environ['STEP']",
        "def f(x): return globals()['STEP']",
        "import numpy as np\nrandom = np.random.default_rng(1)\ndef f(x): return random.random()",
        "import pytest\ndef f(x): return pytest.approx(x)",
        "class S:\n  __slots__ = ['step']\ns = S()\ndef f(x): return s.step",
    ],
)
def test_what_cannot_be_seen_is_in_doubt(program):
    assert fingerprint_of(program).doubt


def test_helpers_in_the_users_modules_count(monkeypatch):
    monkeypatch.syspath_prepend(".")
    Path("my_helpers.py").write_text("STEP = 1\ndef step(): return STEP")
    helpers = importlib.import_module("my_helpers")
    program = "import my_helpers\ndef g(module): return module.step()\ndef f(x): return g(my_helpers)"
    before = fingerprint_of(program)
    helpers.STEP = 2
    assert before.doubt is None and fingerprint_of(program).digest != before.digest


def test_a_fingerprint_is_the_same_in_another_process():
    program = "import numpy as np\nWORDS = set('abcdef')\ndef f(x): return np.sum(x in {'a', 'b', 'c'} or WORDS)"
    code = program + "\nfrom beamtune._fingerprint import fingerprint\nprint(fingerprint(f))"
    outputs = [
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    ]
    assert outputs[0] == outputs[1]
