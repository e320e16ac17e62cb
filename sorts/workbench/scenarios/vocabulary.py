"""Checks the names in an expectation. A mistyped `must-not` would otherwise always pass."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Final

from sorts.engine.program import Program
from sorts.errors import suggestion
from sorts.middleware.schema.commands import ANSWER, COMMANDS
from sorts.middleware.schema.percepts import GROUP, KINDS, PERCEPTS, SIDES, TUNABLE
from sorts.middleware.schema.terms import Attribute, choice, flag, integer
from sorts.workbench.check.flow import writes
from sorts.workbench.check.shapes import is_numeric
from sorts.workbench.scenarios.criteria import Criterion
from sorts.workbench.scenarios.files import MEASURES, Condition, Expectation, Step
from sorts.workbench.scenarios.selection import Selection

# The parameters that hold a group's id.
GROUP_PARAMETERS: Final = ("group", "target", "into")
ACTIVITIES: Final = ("idle", "moving", "digging", "building", "training", "unfinished")  # by their numbers
_PLACE: Final = (integer("x", ""), integer("y", ""))
_OBJECT: Final = (
    Attribute("type", "unit-type", ""),
    choice("kind", KINDS[:-1], ""),
    choice("side", SIDES, ""),
    choice("activity", ACTIVITIES, ""),
    *(flag(name, "") for name in ("finished", "moving", "shooting", "in-sight", "seen")),
    *_PLACE,
    *(integer(name, "") for name in ("owner", "hp", "health", "hit", "minerals", "cost", "born")),
)
_PERCEPTS: Final = {percept.name: percept for percept in PERCEPTS if percept is not TUNABLE}


@dataclass(frozen=True)
class Names:
    """What a test's situation holds."""

    types: tuple[str, ...]
    tags: tuple[str, ...]
    players: int
    grid: bool


def condition_faults(condition: Condition, names: Names) -> Iterator[str]:
    kind = condition.kind
    yield from _values(kind, getattr(condition, kind), integer(kind, ""), names.types)
    if names.grid and kind in ("shots", "gathered"):
        yield f"{kind}: microRTS does not report this"
    if condition.player >= names.players:
        yield f"player: must be from 0 to {names.players - 1}"
    for key, selection in condition.selections():
        yield from _selection_faults(key, selection, names, is_ground=kind == "explored")
    for number, other in enumerate(condition.and_, 1):
        yield from (f"and.{number}.{fault}" for fault in condition_faults(other, names))


def step_faults(step: Step, names: Names) -> Iterator[str]:
    yield from _selection_faults("with", step.with_, names)
    for name in step.targets or ():
        if name not in names.types:
            yield f"targets: there is no type {name}.{suggestion(name, names.types)}"
    if step.when is not None:
        yield from (f"when.{fault}" for fault in condition_faults(step.when, names))


def _selection_faults(key: str, selection: Selection, names: Names, is_ground: bool = False) -> Iterator[str]:
    own = (*_OBJECT, *[choice("tag", names.tags, "")] * bool(names.tags))
    attributes = (*own, *(replace(a, name=f"target.{a.name}") for a in own))
    for part in selection.parts():
        allowed = _PLACE if is_ground and part is selection else attributes
        yield from _details(part, allowed, names.types, key=key if part is selection else f"{key}.near")


def faults(expectation: Expectation, program: Program | None, names: Names) -> Iterator[str]:
    """`program` is the agent's, unless it is written in Python."""
    e, types = expectation, names.types
    if e.kind in MEASURES:
        yield from condition_faults(e, names)
    if e.kind in (*MEASURES, "outcome"):
        return
    if e.with_.near:
        yield "with.near: this is for objects"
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
        yield from _details(e.with_, _PERCEPTS[e.percept].attributes, types, own)
    if e.command and COMMANDS.keys() >= set(e.command):
        attributes = [a for name in e.command for a in COMMANDS[name].parameters + COMMANDS[name].results]
        groups = {attribute.name for attribute in attributes}.intersection(GROUP_PARAMETERS)
        attributes += [replace(a, name=f"{g}.{a.name}") for g in sorted(groups) for a in GROUP.attributes]
        yield from _details(e.with_, (*attributes, *ANSWER), types, own)


def _names(kind: str, given: list[str] | None, known: Iterable[str]) -> Iterator[str]:
    for name in given or ():
        if name not in known:
            yield f"{kind}: the agent knows no {kind} {name}.{suggestion(name, sorted(known))}"


def _details(
    selection: Selection,
    attributes: Iterable[Attribute],
    types: tuple[str, ...],
    own: Iterable[str] = (),
    key: str = "with",
) -> Iterator[str]:
    known = {attribute.name: attribute for attribute in attributes}
    for name, criterion in selection.criteria.items():
        if name in known:
            yield from _values(f"{key}.{name}", criterion, known[name], types)
        elif name not in own:
            plain = ", ".join(other for other in known if "." not in other)
            yield f"{key}.{name}: there is no such attribute.{suggestion(name, known)} There are: {plain}"


def _values(key: str, criterion: Criterion, attribute: Attribute, types: tuple[str, ...]) -> Iterator[str]:
    allowed = attribute.values + types * (attribute.type == "unit-type")
    for value in criterion.constants():
        if is_numeric(attribute) and isinstance(value, str):
            yield f"{key}: must be a number, not {value}"
        elif allowed and value not in allowed:
            yield f"{key}: cannot be {value}.{suggestion(str(value), allowed)} It is one of: {', '.join(allowed)}"
