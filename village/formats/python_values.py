"""Helpers for the values that a Python program passes to the public functions."""

from __future__ import annotations

import json

from village.words import Text, VillageError


def as_json(name: str, value: object) -> str:
    """Return an argument as JSON text. NumPy's numbers and arrays count as numbers and lists.

    If JSON cannot hold the value, this raises a VillageError that calls the argument `name`.
    """
    try:
        return json.dumps(value, default=lambda array: array.tolist())
    except (AttributeError, TypeError, ValueError, RecursionError):
        raise VillageError(Text("error.not_json", name=name)) from None


def type_name(value: object) -> str:
    """Return the name of a value's type for an error message, such as "int" or "numpy.bool"."""
    kind = type(value)
    if kind.__module__ == "builtins":
        return kind.__name__
    package, _, _ = kind.__module__.partition(".")
    return f"{package}.{kind.__name__}"
