"""Frozen dataclasses as JSON values and arrays, and back.

The type hints alone say what is built, so a file can never name a class to import.
"""

import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

ARRAY_KINDS = "biufU"  # booleans, integers, floats and text: never objects

# For each abstract type, the classes that may stand for it, by the name that is stored.
Kinds = Mapping[Any, Mapping[str, type]]


@dataclass(frozen=True)
class Encoder:
    """Gathers the arrays in `arrays`, under the file names that stand for them in the JSON."""

    kinds: Kinds
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    def encode(self, value: Any, hint: Any) -> Any:
        if value is None:
            return None
        hint = _without_none(hint)
        if hint in self.kinds:
            kind = {cls: name for name, cls in self.kinds[hint].items()}[type(value)]
            return {"kind": kind, "fields": self.encode(value, type(value))}
        if is_dataclass(hint):
            return {name: self.encode(getattr(value, name), part) for name, part in _hints(hint).items()}
        if _is_array(hint):
            return self._array(np.asarray(value))
        if get_origin(hint) is tuple:
            return [self.encode(*pair) for pair in zip(value, _item_hints(hint, len(value)), strict=True)]
        if get_origin(hint) is dict:
            return {key: self.encode(item, get_args(hint)[1]) for key, item in value.items()}
        if hint is float:
            return float(value) if math.isfinite(value) else str(float(value))
        if hint in (bool, int, str):
            return hint(value)
        if get_origin(hint) is Literal:
            return value
        raise TypeError(f"A field of type {hint} cannot be stored.")

    def _array(self, array: np.ndarray) -> str:
        if array.dtype.kind not in ARRAY_KINDS:
            raise TypeError(f"An array of {array.dtype} cannot be stored.")
        name = f"arrays/{len(self.arrays)}.npy"
        self.arrays[name] = array
        return name


@dataclass(frozen=True)
class Decoder:
    """Raises `ValueError` for a value that does not fit its hint. `read_array` takes a file name."""

    kinds: Kinds
    read_array: Callable[[str], np.ndarray]

    def decode(self, value: Any, hint: Any) -> Any:
        if value is None and NoneType in get_args(hint):
            return None
        hint = _without_none(hint)
        if hint in self.kinds:
            kind = _expect(_expect(value, dict).get("kind"), str)
            if kind not in self.kinds[hint]:
                raise ValueError(f"'{kind[:40]}' is no kind that this version knows")
            return self.decode(value.get("fields"), self.kinds[hint][kind])
        if isinstance(hint, type) and is_dataclass(hint):
            hints = _hints(hint)
            if _expect(value, dict).keys() != hints.keys():
                raise ValueError(f"{hint.__name__} has the wrong fields")
            return hint(**{name: self.decode(value[name], part) for name, part in hints.items()})
        if _is_array(hint):
            return self.read_array(_expect(value, str))
        if get_origin(hint) is tuple:
            items = zip(value, _item_hints(hint, len(_expect(value, list))), strict=True)
            return tuple(self.decode(*pair) for pair in items)
        if get_origin(hint) is dict:
            return {key: self.decode(item, get_args(hint)[1]) for key, item in _expect(value, dict).items()}
        if get_origin(hint) is Literal:
            return get_args(hint)[get_args(hint).index(value)]
        if hint is float:
            return float(value if value in ("nan", "inf", "-inf") else _expect(value, numbers.Real))
        return _expect(value, hint)


def _expect(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"{type(value).__name__} stands where {kind.__name__} should")
    return value


def _hints(cls: Any) -> dict[str, Any]:
    hints = get_type_hints(cls)
    return {part.name: hints[part.name] for part in fields(cls) if part.init}


def _without_none(hint: Any) -> Any:
    if get_origin(hint) not in (Union, UnionType):
        return hint
    (only,) = (option for option in get_args(hint) if option is not NoneType)
    return only


def _is_array(hint: Any) -> bool:
    return (get_origin(hint) or hint) is np.ndarray


def _item_hints(hint: Any, count: int) -> tuple[Any, ...]:
    items = get_args(hint)
    return items[:1] * count if items[-1] is Ellipsis else items
