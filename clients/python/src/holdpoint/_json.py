"""JSON that loses no digit, and copies that hold nothing but what JSON carries."""

from __future__ import annotations

import json
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID

_MAX_DEPTH = 64


def snapshot(value: Any, depth: int = 0) -> Any:
    """A deep copy of whatever can change, so that an action gets nothing that was not reviewed."""
    if depth > _MAX_DEPTH:
        raise TypeError(f"The ask refers to itself, or is nested deeper than {_MAX_DEPTH} levels.")
    if isinstance(value, Mapping):
        if not all(isinstance(key, str) for key in value):
            raise TypeError("JSON's keys are strings. Convert the others first.")
        return {key: snapshot(member, depth + 1) for key, member in value.items()}
    if isinstance(value, (list, tuple)):
        items = [snapshot(item, depth + 1) for item in value]
        if isinstance(value, list):
            return items
        # A named tuple stays one.
        return getattr(value, "_make", tuple)(items)
    _write_scalar(value)
    return value


def write(value: Any) -> str:
    """Takes what `snapshot` gives."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{_write_text(key)}:{write(member)}" for key, member in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(write, value)) + "]"
    return _write_scalar(value)


def read(data: bytes) -> Any:
    """A fraction that a float would round comes back as a `Decimal`."""
    return json.loads(data, parse_float=_read_fraction, parse_int=lambda digits: int(Decimal(digits)))


def _write_scalar(value: Any) -> str:
    if isinstance(value, Enum):
        return _write_scalar(value.value)
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, str):
        return _write_text(value)
    if isinstance(value, (int, float, Decimal)):
        # By way of Decimal, since `str` refuses a long integer.
        number = Decimal(float.__repr__(value) if isinstance(value, float) else value)
        if not number.is_finite():
            raise TypeError(f"JSON has no {number}.")
        return str(number)
    if isinstance(value, (date, time)):
        return _write_text(value.isoformat())
    if isinstance(value, (UUID, PurePath)):
        return _write_text(str(value))
    raise TypeError(
        f"JSON has no {type(value).__name__}, so a reviewer could not see it. "
        "Pass plain values, lists and dicts, or name the parameter in `exclude`."
    )


def _write_text(text: str) -> str:
    # UTF-8 has no lone surrogates. Python's escape for one is also JSON's.
    return json.dumps(text, ensure_ascii=False).encode("utf-8", "backslashreplace").decode()


def _read_fraction(text: str) -> float | Decimal:
    rounded, exact = float(text), Decimal(text)
    return rounded if Decimal(repr(rounded)) == exact else exact
