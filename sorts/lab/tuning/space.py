"""What can be varied, and over which values."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, Final

import numpy as np

from sorts.errors import UsageError
from sorts.lab.matches.fixture import as_typed
from sorts.middleware.settings import ALL_GROUPS, KEYS, read_settings
from sorts.middleware.tunables import Tunable

# A value for each key that is varied.
Point = dict[str, Any]
# Keys, with what each may be: "0,32,64", "0..200", "0..200:9", a list of values, or None for the usual ones.
Vary = str | Sequence[str] | Mapping[str, object]

STEPS: Final = 5  # of a range in a grid
MAX_POINTS: Final = 2000
DEFAULT_VARY: Final = ("grouping-radius", "attended-groups")
USUAL: Final = {
    "grouping-radius": "0,32,64,128,256",
    "attended-groups": "2,4,8,16",
    "view-width": "128,256,512,1024",
    "decisions-per-tick": "1,2,3,5",
    "commands-per-minute": "30,75,150,300",
    "memory-ticks": "0,120,480,1920",
    "neutrals": "all,minerals,none",
} | {key: "no,yes" for key, field in KEYS.items() if field.annotation is bool}

_WIDE = 100
_NUMBER = r"\s*(-?\d{1,12}(?:\.\d{1,12})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?::\s*(\d{{1,9}})\s*)?")


@dataclass(frozen=True)
class Axis:
    key: str
    meaning: str
    values: tuple[Any, ...]  # what a grid tries
    span: tuple[float, float] | None = None  # what a search may try instead; whole numbers if both ends are

    def label(self, value: object) -> str:
        return "all" if (self.key, value) == ("attended-groups", ALL_GROUPS) else as_typed(value)

    def rounded(self, value: float) -> float:
        """To a thousandth of the span or so, which a person can type."""
        assert self.span is not None
        low, high = self.span
        if isinstance(low, int) and isinstance(high, int):
            return round(value)
        return min(max(round(value, 2 - math.floor(math.log10(high - low))), low), high)


def plain_key(key: str) -> str:
    return key.strip().lower().replace("_", "-")


def read_axes(vary: Vary | None, tunables: Mapping[str, Tunable], fixed: Iterable[str]) -> list[Axis]:
    """A key with a `*` stands for the declared tunables that it matches, and `tunables` for them all."""
    declared = {plain_key(name): tunable for name, tunable in tunables.items()}
    fixed = set(map(plain_key, fixed))
    axes: dict[str, Axis] = {}
    for typed, values in _pairs(vary or [key for key in DEFAULT_VARY if key not in fixed]):
        keys = [key := plain_key(typed)]
        if "*" in key or key == "tunables":
            keys = [name for name in declared if key == "tunables" or fnmatchcase(name, key)]
            keys = [name for name in keys if name not in fixed]
            if not keys:
                known = ", ".join(declared) or "none"
                raise UsageError(f"No free tunable matches {typed!r}. The agent declares: {known}.")
        elif key in fixed:
            raise UsageError(f"{key} is both set and varied. Choose one.")
        axes |= {key: _axis(key, values, declared) for key in keys}
    if not axes:
        raise UsageError("Nothing is left to vary. Name a setting with --vary; --list shows them.")
    return list(axes.values())


def usual_values(tunable: Tunable) -> str:
    ends = (
        np.format_float_positional(end, trim="0") if isinstance(end, float) else str(end)
        for end in (tunable.least, tunable.most)
    )
    return ",".join(tunable.choices) or "..".join(ends)


def _pairs(vary: Vary) -> list[tuple[str, object]]:
    if isinstance(vary, Mapping):
        return list(vary.items())
    parts = (text.partition("=") for text in ([vary] if isinstance(vary, str) else vary))
    return [(key, values if equals else None) for key, equals, values in parts]


def _axis(key: str, given: object, declared: Mapping[str, Tunable]) -> Axis:
    if key not in KEYS and key not in declared:
        read_settings({key: given}, declared)  # refuses it, and suggests another
    meaning = str(KEYS[key].description) if key in KEYS else declared[key].meaning
    if given is None:
        given = USUAL.get(key) if key in KEYS else usual_values(declared[key])
    if given is None:
        raise UsageError(f"Say which values of {key} to try, as in {key}=A|B.")

    def read(values: Iterable[object]) -> tuple[Any, ...]:
        found: dict[Any, None] = {}
        for value in values:
            found[_value(key, value, declared)] = None
            if len(found) > MAX_POINTS:
                raise UsageError(f"{key} has more values than the limit of {MAX_POINTS}.")
        if not found:
            raise UsageError(f"{key} has no values to try.")
        return tuple(sorted(found) if all(isinstance(value, int | float) for value in found) else found)

    if not isinstance(given, str):
        return Axis(key, meaning, read(given if isinstance(given, Iterable) else [given]))
    if ".." not in given:
        # A focus has a comma of its own.
        return Axis(key, meaning, read(given.split("|" if "|" in given or key == "focus" else ",")))
    ends, steps = _range(key, given)
    low, high = (_value(key, end, declared) for end in ends)
    if type(low) not in (int, float):
        raise UsageError(f"{key} is not a number, so it takes a list, as in {key}=A,B.")
    whole = KEYS[key].annotation is int if key in KEYS else isinstance(declared[key].default, int)
    # Over a wide range, whole numbers are fine enough, and easier to read.
    span = (low, high) if whole or high - low >= _WIDE else (float(low), float(high))
    ranged = Axis(key, meaning, (), span)
    values = read(ranged.rounded(float(value)) for value in np.linspace(low, high, steps or STEPS))
    return Axis(key, meaning, values, None if steps else span)


def _range(key: str, text: str) -> tuple[tuple[str, str], int | None]:
    found = _RANGE.fullmatch(text)
    if not found or float(found[1]) >= float(found[2]) or not 2 <= int(found[3] or STEPS) <= MAX_POINTS:
        raise UsageError(
            f"Give a range as {key}=LOW..HIGH, or with 2 to {MAX_POINTS} steps as LOW..HIGH:STEPS, "
            f"not {text!r}."
        )
    return (found[1], found[2]), int(found[3]) if found[3] else None


def _value(key: str, given: object, declared: Mapping[str, Tunable]) -> Any:
    """Checked as `--set` checks it, and in one spelling."""
    given = given.strip() if isinstance(given, str) else given
    settings, tunables = read_settings({key: given}, {item.name: item for item in declared.values()})
    return _tidy(settings.model_dump(by_alias=True)[key] if key in KEYS else tunables[declared[key].name])


def _tidy(value: object) -> object:
    if isinstance(value, tuple):
        return tuple(map(_tidy, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value
