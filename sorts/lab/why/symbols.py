"""Soar's tests on values, for facts that are plain data."""

import operator
from dataclasses import dataclass
from difflib import SequenceMatcher

from sorts.engine.interface import Value
from sorts.engine.printer import Printer
from sorts.engine.syntax import Choices, Field, Test, Variable


@dataclass(frozen=True)
class Id:
    """An identifier, which is not the text that spells it."""

    name: str


Symbol = Value | Id
Bindings = dict[Variable, Symbol]

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def same(a: Symbol, b: Symbol) -> bool:
    return type(a) is type(b) and a == b


def spell(symbol: Symbol) -> str:
    return symbol.name if isinstance(symbol, Id) else Printer().term(symbol)


def passes(subject: Symbol, test: Test, bindings: Bindings) -> bool:
    """A test against a variable that has no value yet passes."""
    relation, referent = test
    if isinstance(referent, Choices):
        return any(same(subject, choice) for choice in referent.values)
    other = bindings.get(referent) if isinstance(referent, Variable) else referent
    if other is None:
        return True
    if relation == "<=>":
        return type(subject) is type(other)
    if relation not in _ORDERS:
        return same(subject, other) == (relation == "=")
    # In Soar, a symbol of another kind is less than a constant, but greater than a variable's value.
    order = _order(subject, other, 1 if isinstance(referent, Variable) else -1)
    return bool(_ORDERS[relation](order, 0))


def accepts(field: Field, subject: Symbol, bindings: Bindings) -> bool:
    return all(passes(subject, test, bindings) for test in (Test("=", field.equals), *field.tests))


def remoteness(field: Field, subject: Symbol, bindings: Bindings) -> float:
    """How far a value is from what the field asks for. It only serves to sort by."""
    wanted: list[Symbol | None] = []
    for referent in (field.equals, *(test.referent for test in field.tests)):
        if isinstance(referent, Choices):
            wanted += referent.values
        else:
            wanted.append(bindings.get(referent) if isinstance(referent, Variable) else referent)
    return min((_distance(subject, other) for other in wanted), default=0)


def _distance(a: Symbol, b: Symbol | None) -> float:
    if isinstance(a, int | float) and isinstance(b, int | float):
        return abs(a - b)
    if isinstance(a, str) and isinstance(b, str):
        return 1 - SequenceMatcher(None, a[:100], b[:100]).ratio()
    return float("inf")


def _order(a: Symbol, b: Symbol, incomparable: int) -> int:
    if isinstance(a, int | float) and isinstance(b, int | float):
        return (a > b) - (a < b)
    if isinstance(a, str) and isinstance(b, str):
        return (a > b) - (a < b)
    if isinstance(a, Id) and isinstance(b, Id):
        x, y = ((name[:1], len(name), name) for name in (a.name, b.name))
        return (x > y) - (x < y)
    return incomparable
