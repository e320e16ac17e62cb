"""Checks the names in an expectation. A mistyped `must-not` would otherwise always pass."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Final

from sorts.engine.program import Program
from sorts.errors import suggestion
from sorts.middleware.schema.commands import ANSWER, COMMANDS
from sorts.middleware.schema.percepts import GROUP, PERCEPTS, SIDES, TUNABLE
from sorts.middleware.schema.terms import Attribute, choice, flag, integer
from sorts.workbench.check.flow import writes
from sorts.workbench.check.shapes import is_numeric
from sorts.workbench.scenarios.criteria import Criterion
from sorts.workbench.scenarios.files import Expectation

# The parameters that hold a group's id.
GROUP_PARAMETERS: Final = ("group", "target", "into")
OBJECT: Final = (
    Attribute("type", "unit-type", ""),
    choice("side", SIDES, ""),
    flag("finished", ""),
    *(integer(name, "") for name in ("owner", "x", "y", "hp", "minerals")),
)
_PERCEPTS: Final = {percept.name: percept for percept in PERCEPTS if percept is not TUNABLE}


def faults(expectation: Expectation, program: Program | None, types: tuple[str, ...]) -> Iterator[str]:
    """`program` is the agent's, unless it is written in Python."""
    e = expectation
    for name in ("objects", "score"):
        if criterion := getattr(e, name):
            yield from _values(name, criterion, integer(name, ""), types)
    if e.kind == "objects":
        yield from _details(e, OBJECT, types)
    if e.kind in ("objects", "score", "outcome"):
        return
    if program is None:
        yield f"{e.kind}: this is for agents that are written as rules"
        return
    actions = [action for rule in program.rules.values() for action in writes(rule)]
    yield from _names("rule", e.rule, program.rules)
    yield from _names("operator", e.operator, {a.value for a in actions if isinstance(a.value, str)})
    yield from _names("command", e.command, COMMANDS)
    yield from _names("percept", [e.percept] if e.percept is not None else [], _PERCEPTS)
    own = {action.attribute for action in actions if isinstance(action.attribute, str)}
    if e.percept in _PERCEPTS:
        yield from _details(e, _PERCEPTS[e.percept].attributes, types, own)
    if e.command and COMMANDS.keys() >= set(e.command):
        attributes = [a for name in e.command for a in COMMANDS[name].parameters + COMMANDS[name].results]
        groups = {attribute.name for attribute in attributes}.intersection(GROUP_PARAMETERS)
        attributes += [replace(a, name=f"{g}.{a.name}") for g in sorted(groups) for a in GROUP.attributes]
        yield from _details(e, (*attributes, *ANSWER), types, own)


def _names(kind: str, given: list[str] | None, known: Iterable[str]) -> Iterator[str]:
    for name in given or ():
        if name not in known:
            yield f"{kind}: the agent knows no {kind} {name}.{suggestion(name, sorted(known))}"


def _details(
    e: Expectation, attributes: Iterable[Attribute], types: tuple[str, ...], own: Iterable[str] = ()
) -> Iterator[str]:
    known = {attribute.name: attribute for attribute in attributes}
    for key, criterion in e.with_.items():
        if key in known:
            yield from _values(f"with.{key}", criterion, known[key], types)
        elif key not in own:
            plain = ", ".join(name for name in known if "." not in name)
            yield f"with.{key}: there is no such attribute.{suggestion(key, known)} There are: {plain}"


def _values(key: str, criterion: Criterion, attribute: Attribute, types: tuple[str, ...]) -> Iterator[str]:
    allowed = attribute.values + types * (attribute.type == "unit-type")
    for value in criterion.constants():
        if is_numeric(attribute) and isinstance(value, str):
            yield f"{key}: must be a number, not {value}"
        elif allowed and value not in allowed:
            yield f"{key}: cannot be {value}.{suggestion(str(value), allowed)} It is one of: {', '.join(allowed)}"
