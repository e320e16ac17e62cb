"""The tests that a scenario file can make of a value: `3`, `">= 3"`, `"10..20"`, `"yes"` or a list of these."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Any, Final

from sorts.engine.interface import Value

if TYPE_CHECKING:
    from numpy.typing import NDArray

_NUMBER: Final = r"\s*(-?\d{1,18}(?:\.\d+)?)\s*"
_RELATIONS: Final[dict[str, Callable[[Any, Any], bool]]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<>": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}

Comparisons = tuple[tuple[str, Value], ...]
# What is known of something, by attribute. An attribute may have several values.
Description = Mapping[str, Sequence[Value]]


@dataclass(frozen=True)
class Criterion:
    """Holds if all the comparisons of any one alternative do."""

    alternatives: tuple[Comparisons, ...]
    text: str

    @classmethod
    def read(cls, given: object) -> "Criterion":
        options = given if isinstance(given, list) and given else [given]
        return cls(tuple(map(_comparisons, options)), " or ".join(map(str, options)))

    def holds(self, value: Value) -> bool:
        return any(all(_compare(value, *pair) for pair in pairs) for pairs in self.alternatives)

    def mask(self, values: "NDArray[Any]") -> "NDArray[Any]":
        """`holds` for each of an array of numbers or of words. The constants must be of the same sort."""
        tests = ([_RELATIONS[relation](values, it) for relation, it in pairs] for pairs in self.alternatives)
        fitting: NDArray[Any] = reduce(operator.or_, (reduce(operator.and_, masks) for masks in tests))
        return fitting

    def constants(self) -> Iterator[Value]:
        return (constant for pairs in self.alternatives for _, constant in pairs)


def read_criteria(given: Mapping[str, object]) -> dict[str, Criterion]:
    """`target.type = "tank"` is a table within a table in TOML. Here it keeps its dotted name."""
    flat: dict[str, object] = {}
    for key, value in given.items():
        flat |= (
            {f"{key}.{inner}": v for inner, v in value.items()} if isinstance(value, dict) else {key: value}
        )
    return {key: Criterion.read(value) for key, value in flat.items()}


def fits(description: Description, criteria: Mapping[str, Criterion]) -> bool:
    return all(any(map(criterion.holds, description.get(key, ()))) for key, criterion in criteria.items())


def _comparisons(given: object) -> Comparisons:
    if isinstance(given, bool):
        return (("=", "yes" if given else "no"),)
    if isinstance(given, int | float):
        return (("=", given),)
    if isinstance(given, str):
        if span := re.fullmatch(rf"{_NUMBER}\.\.{_NUMBER}", given):
            if float(span[1]) <= float(span[2]):
                return (">=", float(span[1])), ("<=", float(span[2]))
        elif number := re.fullmatch(rf"\s*({'|'.join(_RELATIONS)})?{_NUMBER}", given):
            return ((number[1] or "=", float(number[2])),)
        elif word := re.fullmatch(r"\s*(<>|=)?\s*([^\W\d][\w*-]*)\s*", given):
            return ((word[1] or "=", word[2]),)
    raise ValueError(f'must be a number, a word, or a test such as ">= 3" or "10..20", not {given!r:.60}')


def _compare(value: Value, relation: str, constant: Value) -> bool:
    if isinstance(value, str) != isinstance(constant, str):
        return relation == "<>"
    return _RELATIONS[relation](value, constant)
