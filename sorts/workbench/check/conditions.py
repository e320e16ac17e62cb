"""Finds the conditions that can never match, or whose negation always does."""

from collections.abc import Iterator
from typing import Final

from sorts.engine.interface import Value
from sorts.engine.syntax import Choices, Condition, Field, Negation, Position, Variable
from sorts.middleware.schema.commands import COMMANDS
from sorts.middleware.schema.terms import Attribute
from sorts.workbench.check.findings import Findings, Severity, kind_of, nearest, wrong_value
from sorts.workbench.check.flow import Bindings, Conditions, Flow, attributes_of, values_of
from sorts.workbench.check.shapes import ANYTHING, Item, Shape, is_numeric, may_be, words

_ORDERINGS: Final = ("<", "<=", ">", ">=")
# Attributes of states that the library writes.
_FROM_LIBRARY: Final = {"in": "links", "out": "links", "top": "links", "task": "tasks", "squad": "squads"}
_MOST_LISTED: Final = 20
_PARAMETERS: Final = {parameter.name for command in COMMANDS.values() for parameter in command.parameters}


class ConditionChecker:
    """`warn` says whether to speak of the author's own attributes too."""

    def __init__(self, flow: Flow, findings: Findings, warn: bool) -> None:
        self._flow = flow
        self._findings = findings
        self._warn = warn and ANYTHING not in flow.strays

    def check(self, conditions: Conditions, outer: Bindings) -> None:
        bindings = self._flow.bind(conditions, outer)
        for condition in conditions:
            if isinstance(condition, Negation):
                self.check(condition.conditions, bindings)
            else:
                self._condition(condition, bindings)

    def _condition(self, condition: Condition, bindings: Bindings) -> None:
        assert isinstance(condition.id.equals, Variable)
        owners, names = bindings[condition.id.equals], self._flow.tested_names(condition.attribute)
        known = attributes_of(owners)
        if not owners or ANYTHING in known or ANYTHING in names or self._flow.strays.intersection(names):
            return
        from_schema = all(isinstance(o, Attribute) or (isinstance(o, Shape) and o.on_link) for o in owners)
        if not from_schema and not self._warn:
            return
        missing = [str(name) for name in names if name not in known]
        are_commands = all(isinstance(owner, Shape) and owner.command for owner in owners)
        for name in missing:
            # An operator's attributes reach a command only once some rule sends it.
            if from_schema and not (are_commands and name in self._flow.written - _PARAMETERS):
                self._not_in_schema(name, owners, condition.attribute.position, mend=len(names) == 1)
            elif self._warn:
                self._never_written(name, owners, condition.attribute.position)
        if not missing and (values := values_of(owners, names)) and ANYTHING not in values:
            self._value(str(names[0]), condition.value, values, "error" if from_schema else "warning")

    def _not_in_schema(self, name: str, owners: set[Item], position: Position, mend: bool) -> None:
        shapes = sorted((o for o in owners if isinstance(o, Shape)), key=lambda shape: shape.name)
        if not shapes:
            holder = min(owner.name for owner in owners if isinstance(owner, Attribute))
            self._findings.add(
                "error", position, f"^{holder} is a value, not an object, so it has no ^{name}."
            )
            return
        known = sorted(map(str, attributes_of(shapes)))
        message = f"^{shapes[0].name} has no ^{name}." if len(shapes) == 1 else f"none of these has ^{name}."
        percepts = self._flow.memory.input.slots
        homes = [f"^input-link.{percept}" for percept in percepts if name in attributes_of(percepts[percept])]
        homes += ["^input-link"] * (name in percepts)
        near = nearest(name, known, cutoff=0.8 if homes else 0.65)
        if near:
            message += f" Did you mean ^{near}?"
            if mend:
                self._findings.repairs[position] = near
        elif shapes[0].name == "tunable":
            message += f" Declare it with a line such as: #@tunable {name} 10 0..100"
        elif homes:
            message += f" It is on {' and on '.join(homes[:3])}."
        else:
            more = ", and more" * (len(known) > _MOST_LISTED)
            message += f" It has: {', '.join(known[:_MOST_LISTED]) or 'nothing'}{more}."
        self._findings.add("error", position, message, name)

    def _never_written(self, name: str, owners: set[Item], position: Position) -> None:
        shapes = sorted({owner.name for owner in owners if isinstance(owner, Shape)})
        where = "" if len(shapes) != 1 else " on a state" if shapes == ["state"] else f" on ^{shapes[0]}"
        message = f"^{name} is tested, but no rule writes it{where}."
        if shapes == ["state"] and name in _FROM_LIBRARY:
            message += f" To have it, add the line: source lib/{_FROM_LIBRARY[name]}.soar"
        elif near := nearest(name, attributes_of(owners)):
            message += f" Did you mean ^{near}?"
        self._findings.add("warning", position, message, name)

    def _value(self, name: str, field: Field, values: set[Item], severity: Severity) -> None:
        declared = sorted((v for v in values if isinstance(v, Attribute)), key=repr)
        for relation, constant in _constants(field):
            message, weight = None, severity
            if relation in _ORDERINGS:
                if len(declared) == len(values) and all(
                    is_numeric(a) == isinstance(constant, str) for a in declared
                ):
                    message = f"^{name} is {kind_of(declared[0])}, so it cannot be compared with {constant}."
            elif any(may_be(value, constant) for value in values):
                continue
            elif len(declared) == len(values):
                message = wrong_value(name, declared[0], constant)
            elif all(isinstance(value, Shape) and value.on_link for value in values):
                message = f"^{name} is an object, so it cannot be {constant}. Test one of its attributes."
            elif self._warn and (near := nearest(constant, words(values), cutoff=0.8)):
                message, weight = f"no rule writes ^{name} {constant}. Did you mean {near}?", "warning"
            if message:
                self._findings.add(weight, field.position, message, str(constant))


def _constants(field: Field) -> Iterator[tuple[str, Value]]:
    for relation, referent in (("=", field.equals), *field.tests):
        if isinstance(referent, Choices):
            yield from (("=", value) for value in referent.values)
        elif not isinstance(referent, Variable) and relation != "<=>":
            yield relation, referent
