"""The terms in which percepts and commands are declared."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from sorts.engine.interface import Value

YES_NO = ("no", "yes")


@dataclass(frozen=True)
class Attribute:
    """A percept, a command's parameter or one of its results."""

    name: str
    type: Literal["integer", "number", "symbol", "unit-type"]
    meaning: str
    unit: str = ""
    values: tuple[str, ...] = ()  # all that a symbol may be; for a unit type, what else it may be
    required: bool = False
    default: Value | None = None
    least: float | None = None
    most: float | None = None
    many: bool = False  # may be given more than once


@dataclass(frozen=True)
class Percept:
    """An object on the input link."""

    name: str
    meaning: str
    attributes: tuple[Attribute, ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.attributes)


@dataclass(frozen=True)
class CommandType:
    """An object that rules may put on the output link."""

    name: str
    kind: Literal["order", "vision", "query"]  # only orders count against the command rate
    meaning: str
    parameters: tuple[Attribute, ...]
    results: tuple[Attribute, ...] = ()


def integer(name: str, meaning: str, unit: str = "") -> Attribute:
    return Attribute(name, "integer", meaning, unit)


def points(name: str, meaning: str) -> Attribute:
    return integer(name, meaning, "points")


def place(name: str, meaning: str) -> tuple[Attribute, Attribute]:
    """A point that the middleware writes, as `NAME-x` and `NAME-y`."""
    return points(f"{name}-x", meaning), points(f"{name}-y", "The same, downward")


def coordinates(prefix: str, meaning: str, required: bool = False) -> tuple[Attribute, Attribute]:
    """A point that rules give. `referents.point` reads it by the same prefix."""
    x = Attribute(f"{prefix}x", "number", meaning, "points", required=required)
    return x, replace(x, name=f"{prefix}y", meaning="The same, downward")


def amount(
    name: str, meaning: str, unit: str = "", default: int | None = None, least: int = 0, most: int = 1_000_000
) -> Attribute:
    return Attribute(name, "number", meaning, unit, default=default, least=least, most=most)


def choice(name: str, values: tuple[str, ...], meaning: str, default: str | None = None) -> Attribute:
    return Attribute(name, "symbol", meaning, values=values, default=default)


def flag(name: str, meaning: str, default: str | None = None) -> Attribute:
    return choice(name, YES_NO, meaning, default)
