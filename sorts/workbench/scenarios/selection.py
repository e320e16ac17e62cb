"""A `with` table: the tests that pick out objects, commands or percepts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Final

from sorts.workbench.scenarios.criteria import Criterion, read_criteria

_DEEPEST: Final = 4
_NEAR: Final = "near: give `within`, and a point or tests, such as { within = 80, at = [200, 300] }"


@dataclass(frozen=True)
class Near:
    """How many of some others, or of one point, lie within a distance."""

    within: float
    at: tuple[float, float] | None
    others: "Selection"
    count: Criterion

    def __str__(self) -> str:
        what = f"({self.others})" if self.at is None else str(list(self.at))
        return f"{self.count.text} of {what} within {self.within:g}"


@dataclass(frozen=True)
class Selection:
    criteria: Mapping[str, Criterion] = field(default_factory=dict)
    near: tuple[Near, ...] = ()

    @classmethod
    def read(cls, given: object, depth: int = 0) -> "Selection":
        if not isinstance(given, dict):
            raise ValueError('must be a table, such as { type = "tank" }')
        if depth > _DEEPEST:
            raise ValueError(f"near: may be nested {_DEEPEST} deep at most")
        tests = dict(given)
        near = tests.pop("near", [])
        tables = near if isinstance(near, list) else [near]
        return cls(read_criteria(tests), tuple(_near(table, depth) for table in tables))

    def parts(self) -> Iterator["Selection"]:
        """This one, and all that are nested in it."""
        yield self
        for near in self.near:
            yield from near.others.parts()

    def __bool__(self) -> bool:
        return bool(self.criteria or self.near)

    def __str__(self) -> str:
        return ", ".join([*(f"{key} {it.text}" for key, it in self.criteria.items()), *map(str, self.near)])


def _near(given: object, depth: int) -> Near:
    tests: dict[str, Any] = dict(given) if isinstance(given, dict) else {}
    within, at, count = tests.pop("within", None), tests.pop("at", None), tests.pop("count", ">= 1")
    is_point = isinstance(at, list) and len(at) == 2 and all(map(_is_length, at))
    if not _is_length(within) or not (is_point and not tests if at is not None else tests):
        raise ValueError(_NEAR)
    counted = Criterion.read(count)
    if any(isinstance(value, str) for value in counted.constants()):
        raise ValueError(f"near.count: must be a number, not {counted.text}")
    return Near(within, at and (at[0], at[1]), Selection.read(tests, depth + 1), counted)


def _is_length(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= 1e6
