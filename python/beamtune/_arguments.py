"""Brings the forms in which users give texts, weights and settings into those of the native module."""

import dataclasses
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, SupportsFloat, TypeAlias, TypeGuard, TypeVar

from . import _native

File: TypeAlias = str | os.PathLike[str]
Text: TypeAlias = File | Iterable[str]
"""The path of a file, or the lines themselves."""
Weights: TypeAlias = File | Mapping[str, SupportsFloat | Iterable[SupportsFloat]]
"""A weights file, or weights by name, such as `{"LM0": 0.5, "TranslationModel0[2]": 0.1}`."""

Record = TypeVar("Record")


def is_file(value: object) -> TypeGuard[File]:
    return isinstance(value, str | os.PathLike)


def lines_of(text: Text) -> list[str]:
    """The lines of a text, which is read if it is a file."""
    if isinstance(text, str | os.PathLike):
        return _native.read_lines(text)
    return strings(text, "a text")


def strings(items: Iterable[str], what: str) -> list[str]:
    """The items as a list. A single string is refused, since it would be taken apart into characters."""
    if isinstance(items, str | bytes):
        raise TypeError(f"{what} must be a list of strings, not one string")
    lines = list(items)
    for line in lines:
        if not isinstance(line, str):
            raise TypeError(f"{what} must hold strings, not {type(line).__name__}")
    return lines


def text_list(texts: Iterable[Text] | File, what: str) -> list[Text]:
    """Several parallel texts as a list. One path stands for a list of one."""
    items: list[Text] = [texts] if isinstance(texts, str | os.PathLike) else list(texts)
    are_sentences = any(isinstance(item, str) and " " in item for item in items)
    if are_sentences and all(isinstance(item, str) and not os.path.exists(item) for item in items):
        raise TypeError(f"{what} must be a list of files or of lists of lines; write [lines] for a single list")
    return items


def parallel_texts(texts: Iterable[Text] | File, what: str) -> list[File] | list[list[str]]:
    """Several parallel texts, either all as files or all as lines."""
    items = text_list(texts, what)
    files = [item for item in items if is_file(item)]
    return files if len(files) == len(items) else [lines_of(item) for item in items]


def weights_argument(weights: Weights) -> File | list[tuple[str, list[float]]]:
    if isinstance(weights, str | os.PathLike):
        return weights
    return [(name, numbers(values)) for name, values in weights.items()]


def numbers(values: SupportsFloat | Iterable[SupportsFloat]) -> list[float]:
    """One number or several, as a list. An array or a tensor of no dimensions is one number."""
    if isinstance(values, Iterable) and getattr(values, "ndim", 1) > 0:
        return [float(value) for value in values]
    return [float(values)]  # type: ignore[arg-type]


def to_json(value: object) -> str:
    """Settings as JSON, in which paths become strings and NumPy's values become Python's."""

    def plain(item: object) -> object:
        if isinstance(item, os.PathLike):
            return os.fspath(item)
        if isinstance(item, Mapping):
            return dict(item)
        if hasattr(item, "tolist"):
            return item.tolist()
        raise TypeError(f"a setting cannot be of the type {type(item).__name__}")

    return json.dumps(value, default=plain, ensure_ascii=False, allow_nan=False)


def from_record(kind: type[Record], record: Mapping[str, Any], **others: object) -> Record:
    """A dataclass whose fields come from `others`, or else from the JSON record's keys of the same names."""
    names = [field.name for field in dataclasses.fields(kind)]  # type: ignore[arg-type]
    return kind(**{name: record.get(name) for name in names} | others)
