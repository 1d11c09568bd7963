"""Tells whether a user's function is still the one with which stored results were made.

A fingerprint covers the function's code, its defaults, what it closes over, and the globals that it names, and so
on through its helpers. Whatever might give other results without changing any of those is a *doubt*: reading a
file, an object whose state cannot be seen, or a library that is not known to compute from its arguments alone.
"""

import dis
import enum
import functools
import hashlib
import re
import sys
import sysconfig
import types
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PURE_LIBRARIES = {
    "__future__", "_abc", "_bisect", "_collections", "_functools", "_heapq", "_operator", "abc", "beamtune", "bisect",
    "builtins", "cmath", "collections", "copy", "dataclasses", "difflib", "enum", "fractions", "functools", "heapq",
    "itertools", "math", "numpy", "operator", "random", "re", "sacrebleu", "scipy", "sklearn", "statistics", "string",
    "types", "typing", "unicodedata",
}  # fmt: skip
# These reach outside the program, or reach things by a name that is computed, even within those libraries.
IMPURE_NAMES = {
    "Translator", "__dict__", "__globals__", "__import__", "compare", "eval", "exec", "fromfile", "fromregex",
    "genfromtxt", "getattr", "globals", "input", "load", "load_npz", "loadmat", "loadtxt", "memmap", "mmread", "open",
    "read_lines", "rerank", "run", "vars",
}  # fmt: skip
# What the interpreter notes about a class, and what does not change its behaviour.
CLASS_BOOKKEEPING = {
    "__annotate_func__", "__annotations__", "__annotations_cache__", "__dataclass_fields__", "__dataclass_params__",
    "__dict__", "__doc__", "__firstlineno__", "__module__", "__slotnames__", "__weakref__", "_abc_impl",
}  # fmt: skip
PLAIN_TYPES = (type(None), type(Ellipsis), bool, int, float, complex, str, bytes, range, slice)
BUILT_IN_CALLABLES = (types.BuiltinFunctionType, types.MethodDescriptorType, types.WrapperDescriptorType)


@dataclass(frozen=True)
class Fingerprint:
    digest: str
    doubt: str | None
    """The first thing found that the digest cannot vouch for."""


def fingerprint(value: object) -> Fingerprint:
    reader = Reader()
    try:
        reader.add(value)
    except RecursionError:
        reader.doubt("data that is nested too deeply")
    return Fingerprint(reader.hash.hexdigest(), reader.first_doubt)


class Reader:
    """Walks through a value and all that it refers to, and hashes what it meets."""

    def __init__(self) -> None:
        self.hash = hashlib.blake2b(sys.version.encode())
        self.first_doubt: str | None = None
        # Each object that was met, with its number. Holding on to it keeps its id from being used again.
        self.seen: dict[int, tuple[int, object]] = {}
        # The user's modules, and the names in any code so far. Any of those may be an attribute of such a module.
        self.modules: list[types.ModuleType] = []
        self.names: dict[str, None] = {}

    def write(self, *parts: object) -> None:
        self.hash.update(repr(parts).encode(errors="backslashreplace"))

    def doubt(self, what: str) -> None:
        self.first_doubt = self.first_doubt or what

    def add(self, value: Any) -> None:
        kind = type(value)
        if kind in PLAIN_TYPES:
            self.write(value)
        elif kind is tuple:
            self.add_items(kind, value)
        elif id(value) in self.seen:
            self.write("again", self.seen[id(value)][0])
        else:
            self.seen[id(value)] = (len(self.seen), value)
            self.add_new(value)

    def add_items(self, kind: type, items: Any) -> None:
        self.write(kind.__name__, len(items))
        for item in items:
            self.add(item)

    def add_new(self, value: Any) -> None:
        kind = type(value)
        if kind in (list, deque):
            self.add_items(kind, value)
        elif kind in (set, frozenset):
            # The order of a set differs from one process to the next.
            self.add_items(kind, sorted(value, key=repr))
        elif kind in (dict, Counter, OrderedDict, defaultdict):
            self.add_items(kind, [getattr(value, "default_factory", None), *value.items()])
        elif kind is types.CodeType:
            self.add_code(value)
        elif isinstance(value, types.ModuleType):
            self.add_module(value)
        elif kind is types.FunctionType:
            self.add_function(value)
        elif isinstance(value, type):
            self.add_class(value)
        elif kind is types.MethodType:
            self.add((value.__func__, value.__self__))
        elif kind in BUILT_IN_CALLABLES:
            self.check_name(value.__name__)
            self.add((value.__qualname__, getattr(value, "__self__", None)))
        elif kind is functools.partial:
            self.add((value.func, value.args, value.keywords))
        elif kind is property:
            self.add((value.fget, value.fset))
        elif kind is re.Pattern:
            self.write(value.pattern, value.flags)
        elif isinstance(value, enum.Enum):
            self.add((kind.__qualname__, value.name, value.value))
        else:
            self.add_instance(value)

    def add_code(self, code: types.CodeType) -> None:
        """Line numbers and the file's name are left out, so a cell can be run again and comments can change."""
        counts = (code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags)
        self.write(code.co_code, code.co_exceptiontable, code.co_names, code.co_varnames, code.co_freevars, counts)
        self.add(code.co_consts)
        for name in code.co_names:
            self.check_name(name)
            if name not in self.names:
                self.names[name] = None
                for module in list(self.modules):
                    self.add_attribute(module, name)

    def add_function(self, function: types.FunctionType) -> None:
        # A wrapper copies `__module__` from what it wraps, but its globals are its own.
        home = function.__globals__.get("__name__", "")
        if is_library(home):
            self.check_name(function.__name__)
            self.add_library(home, function.__qualname__)
            if function.__closure__ and "<locals>" in function.__code__.co_qualname:
                self.add_closure(function)
            return
        self.add((function.__code__, function.__defaults__, function.__kwdefaults__, vars(function)))
        self.add_closure(function)
        for instruction in instructions(function.__code__):
            name = instruction.argval
            if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME") and name in function.__globals__:
                self.add((name, function.__globals__[name]))
            elif instruction.opname == "IMPORT_NAME":
                if name.partition(".")[0] in PURE_LIBRARIES:
                    self.add_library(name, "")
                else:
                    self.doubt(f"the module `{name}`")
                    self.add(sys.modules.get(name))

    def add_closure(self, function: types.FunctionType) -> None:
        for cell in function.__closure__ or ():
            try:
                self.add(cell.cell_contents)
            except ValueError:
                self.write("empty cell")

    def add_module(self, module: types.ModuleType) -> None:
        if is_library(module.__name__):
            self.add_library(module.__name__, "")
            return
        if "__getattr__" in vars(module):
            self.doubt(f"the module `{module.__name__}`")
        self.modules.append(module)
        for name in list(self.names):
            self.add_attribute(module, name)

    def add_attribute(self, module: types.ModuleType, name: str) -> None:
        if name in vars(module):
            self.add((name, vars(module)[name]))

    def add_library(self, module: str, name: str) -> None:
        package = module.partition(".")[0]
        if package not in PURE_LIBRARIES:
            self.doubt(f"the module `{package}`")
        self.write(module, name, library_version(package))

    def add_class(self, kind: type) -> None:
        if is_library(kind.__module__):
            self.check_name(kind.__name__)
            self.add_library(kind.__module__, kind.__qualname__)
            return
        members = {name: member for name, member in vars(kind).items() if name not in CLASS_BOOKKEEPING}
        self.add((kind.__qualname__, kind.__bases__, members))

    def add_instance(self, value: Any) -> None:
        kind = type(value)
        self.add(kind)
        numpy = sys.modules.get("numpy")
        if numpy and (kind is numpy.ndarray or isinstance(value, numpy.generic)):
            self.write(value.dtype, value.shape)
            self.add(value.tolist() if value.dtype.hasobject else hashlib.blake2b(value.tobytes()).digest())
        elif numpy and kind is numpy.ufunc and hasattr(numpy, value.__name__):
            self.write(value.__name__)
        elif kind in (staticmethod, classmethod) or (is_library(kind.__module__) and hasattr(value, "__wrapped__")):
            self.add(value.__wrapped__)
        elif has_plain_state(kind):
            self.add(vars(value))
        else:
            self.doubt(f"an object of the type `{kind.__name__}`")

    def check_name(self, name: str) -> None:
        if name in IMPURE_NAMES:
            self.doubt(f"`{name}`")


def instructions(code: types.CodeType) -> list[dis.Instruction]:
    """The instructions of some code, and of the functions and comprehensions inside it."""
    found = list(dis.get_instructions(code))
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            found += instructions(constant)
    return found


def has_plain_state(kind: type) -> bool:
    """Whether all the state of this class's objects is in their `__dict__`, and is the user's own."""
    bases = [base for base in kind.__mro__ if base.__module__ not in ("abc", "typing") and base is not object]
    is_visible = [not is_library(base.__module__) and "__slots__" not in vars(base) for base in bases]
    return kind is types.SimpleNamespace or (bool(bases) and all(is_visible))


def is_library(module: str) -> bool:
    """Whether a module is part of Python, of this package, or of a known library.

    Any other module is read like the user's own if it is not installed, and is a doubt if it is.
    """
    package = module.partition(".")[0]
    file = getattr(sys.modules.get(package), "__file__", None)
    if package in ("", "__main__"):
        return False
    if package == __package__ or (file is None and package in sys.stdlib_module_names):
        return True
    if file is None:
        return False
    path = Path(file)
    is_installed = "site-packages" in path.parts or "dist-packages" in path.parts
    return is_installed or path.suffix != ".py" or path.is_relative_to(sysconfig.get_path("stdlib"))


@functools.cache
def library_version(package: str) -> str:
    """The version of a known library. It does not depend on whether the library has been imported yet."""
    if package in sys.stdlib_module_names or package not in PURE_LIBRARIES:
        return ""
    try:
        return str(getattr(__import__(package), "__version__", ""))
    except ImportError:
        return ""
