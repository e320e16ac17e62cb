"""Faults that are the user's to mend. The command line prints them without a traceback."""

from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from typing import Any


class UserError(Exception):
    """A fault in one of the user's files."""

    status = 1


class UsageError(UserError):
    """A wrong argument or setting."""

    status = 2


class SettingError(UsageError):
    """A setting that is unknown, or whose value is not allowed. `key` is as the user spelt it."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        self.key = key


class LayoutError(UserError):
    """A scenario that does not fit its map. Whoever knows the file's name adds it."""


class MissingExtraError(UserError):
    """An optional dependency is not installed."""

    @classmethod
    def of(cls, extra: str, needed_for: str) -> "MissingExtraError":
        return cls(
            f'{needed_for} needs the `{extra}` extra. In the SORTS folder, run: pip install ".[{extra}]"'
        )


def suggestion(word: str, known: Iterable[str]) -> str:
    """' Did you mean ...?' for a near miss, or nothing."""
    spellings = {name.lower(): name for name in known}
    near = get_close_matches(word.lower(), spellings, n=1)
    return f" Did you mean {spellings[near[0]]}?" if near else ""


def explain_fault(fault: Mapping[str, Any], model_at: Callable[[Any], Any]) -> str:
    """One of pydantic's errors, in the file's own words. `model_at` gives the model that holds a key path."""
    keys = fault["loc"]
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in keys)
    if fault["type"] == "extra_forbidden":
        allowed = [str(field.alias) for field in model_at(keys).model_fields.values()]
        near = suggestion(keys[-1], allowed)
        return f"{key}: there is no such key.{near} The keys are: {', '.join(allowed)}"
    if fault["type"] == "value_error":
        return f"{key}: {fault['ctx']['error']}".removeprefix(": ")
    if fault["type"] == "too_long":
        comma = " A decimal number takes a point." * (fault["ctx"]["max_length"] == 2)
        return f"{key}: must have at most {fault['ctx']['max_length']} entries, not {len(fault['input'])}.{comma}"
    if fault["type"] == "missing":
        return f"{key}: must be given"
    return f"{key}: {fault['msg'].replace('Input should', 'must')}, not {fault['input']!r:.60}"
