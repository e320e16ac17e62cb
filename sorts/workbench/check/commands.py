"""Finds the commands that the middleware would refuse, whatever the state of the game."""

from collections import defaultdict
from typing import Final

from sorts.engine.syntax import Action, Call, Position, Rule, Variable, bound_by
from sorts.middleware.schema.terms import Attribute, CommandType
from sorts.workbench.check.findings import Findings, kind_of, nearest, wrong_value
from sorts.workbench.check.flow import Bindings, Flow, items, values_of, writes
from sorts.workbench.check.shapes import ANYTHING, Name, Shape, is_numeric

ITINERARIES: Final = "drill*itinerary*propose"  # the rule of lib/drill.soar that sends them


class CommandChecker:
    """`tested` has every attribute that some rule tests.

    `sends` and `drills` say whether lib/send.soar and lib/drill.soar are loaded.
    """

    def __init__(self, flow: Flow, findings: Findings, tested: set[Name], sends: bool, drills: bool) -> None:
        self._memory = flow.memory
        self._strays = flow.strays
        self._findings = findings
        self._tested = tested
        self._sends = sends
        state = [flow.memory.state] if drills and "queue" in flow.memory.commands else []
        self._orders = values_of(values_of(state, ["itinerary"]), ["order"])
        self._drills = values_of(state, ["itinerary", "drill"]) | self._orders

    def check(self, rule: Rule, bindings: Bindings) -> None:
        existing = bound_by(rule.conditions)
        actions: dict[Variable, list[Action]] = defaultdict(list)
        for action in writes(rule):
            actions[action.id].append(action)
        for owner, written in list(actions.items()):
            shapes = [shape for shape in bindings[owner] if isinstance(shape, Shape)]
            if len(bindings[owner]) != 1 or not shapes:
                continue
            shape = shapes[0]
            if shape is self._memory.output:
                for action in written:
                    self._link(action, actions, existing, bindings)
            elif shape.command is not None and owner in existing:
                self._values(shape.command, written, bindings)
            elif shape.name == "operator":
                for action in written:
                    if action.attribute == "send" and isinstance(action.value, str):
                        self._send(action, shape, written, bindings)
            elif shape in self._drills:
                self._drill(shape, written, owner not in existing, bindings)

    def _drill(self, shape: Shape, written: list[Action], is_new: bool, bindings: Bindings) -> None:
        """A drill, an itinerary or one of its orders, whose attributes become parameters."""
        queue = self._memory.commands["queue"].command
        assert queue is not None
        self._values(queue, written, bindings)
        given = (
            shape.amended
            | self._strays
            | {a.attribute if isinstance(a.attribute, str) else ANYTHING for a in written}
        )
        if is_new and shape in self._orders and not given & {"step", ANYTHING}:
            message = "an itinerary's order needs a ^step, or it is never sent."
            self._findings.add("warning", written[0].position, message, "missing")

    def _link(
        self,
        action: Action,
        actions: dict[Variable, list[Action]],
        existing: set[Variable],
        bindings: Bindings,
    ) -> None:
        name, value = action.attribute, action.value
        if not isinstance(name, str) or self._memory.output in self._memory.output.slots.get(name, ()):
            return
        values = items(value, bindings)
        if not isinstance(value, Variable) or not any(isinstance(item, Shape) for item in values):
            if name in self._memory.commands and not isinstance(value, Variable | Call):
                message = f"a command is an object, so ^{name} {value} sends nothing. Write ^{name} <c>."
                self._findings.add("error", action.value_position, message)
        elif (
            (shape := self._named(name, action.position, mend=True))
            and shape.command
            and value not in existing
        ):
            self._parameters(shape.command, actions[value], shape.amended, action.position, bindings)

    def _send(self, action: Action, operator: Shape, written: list[Action], bindings: Bindings) -> None:
        if not self._sends:
            if "send" not in self._tested and action.value in self._memory.commands:
                message = "no rule acts on ^send. Add the line: source lib/send.soar"
                self._findings.add("warning", action.position, message)
        elif (shape := self._named(str(action.value), action.value_position, mend=False)) and shape.command:
            elsewhere = operator.amended | shape.amended
            self._parameters(shape.command, written, elsewhere, action.value_position, bindings)

    def _named(self, name: str, position: Position, mend: bool) -> Shape | None:
        """The command of this name, or the one that was probably meant."""
        commands = self._memory.commands
        if name in commands:
            return commands[name]
        near = nearest(name, commands)
        repair = f"Did you mean {near}?" if near else f"The commands are: {', '.join(map(str, commands))}."
        self._findings.add("error", position, f"there is no command {name}. {repair}")
        if near and mend:
            self._findings.repairs[position] = near
        return commands[near] if near else None

    def _parameters(
        self,
        command: CommandType,
        written: list[Action],
        elsewhere: set[Name],
        at: Position,
        bindings: Bindings,
    ) -> None:
        self._values(command, written, bindings)
        elsewhere = elsewhere | self._strays
        names = [parameter.name for parameter in command.parameters]
        given = {action.attribute for action in written}
        needed = [parameter.name for parameter in command.parameters if parameter.required]
        needed += [axis for axis in "xy" if axis in names and axis not in needed and given & {"x", "y"}]
        is_open = ANYTHING in elsewhere or not all(isinstance(name, str) for name in given)
        missing = [name for name in needed if name not in given | elsewhere and not is_open]
        absent = [name for name in names if name not in given]
        for action in written:
            name = action.attribute
            if not isinstance(name, str) or name in names:
                continue
            if near := nearest(name, missing):
                missing.remove(near)
                message = f"{command.name} has no parameter ^{name}. Did you mean ^{near}, which it needs?"
                self._findings.add("error", action.position, message)
            elif name not in self._tested and (near := nearest(name, absent, cutoff=0.75)):
                message = f"{command.name} ignores ^{name}, and no rule tests it. Did you mean ^{near}?"
                self._findings.add("warning", action.position, message)
        if missing:
            listed = " and ".join(f"^{name}" for name in missing)
            self._findings.add(
                "error", at, f"{command.name} needs {listed}, or it will be refused.", "missing"
            )

    def _values(self, command: CommandType, written: list[Action], bindings: Bindings) -> None:
        parameters = {parameter.name: parameter for parameter in command.parameters}
        first: dict[str, object] = {}
        for action in written:
            if not isinstance(action.attribute, str) or action.attribute not in parameters:
                continue
            parameter = parameters[action.attribute]
            message = _fault(parameter, action, bindings)
            is_single = not parameter.many and not isinstance(action.value, Variable | Call)
            if is_single and first.setdefault(parameter.name, action.value) != action.value:
                message = f"{command.name} takes only one ^{parameter.name}."
            if message:
                self._findings.add("error", action.value_position, message)


def _fault(parameter: Attribute, action: Action, bindings: Bindings) -> str | None:
    name, value = parameter.name, action.value
    if isinstance(value, Call):
        return None
    if isinstance(value, Variable):
        return _variable_fault(parameter, value, bindings)
    if not is_numeric(parameter):
        return (
            wrong_value(name, parameter, value)
            if parameter.values and value not in parameter.values
            else None
        )
    if isinstance(value, str) or (parameter.type == "integer" and value % 1):
        return wrong_value(name, parameter, value)
    if parameter.least is not None and value < parameter.least:
        return f"^{name} must be at least {parameter.least}."
    if parameter.most is not None and value > parameter.most:
        return f"^{name} must be at most {parameter.most}."
    return None


def _variable_fault(parameter: Attribute, variable: Variable, bindings: Bindings) -> str | None:
    values = items(variable, bindings)
    wanted = f"^{parameter.name} takes {kind_of(parameter)}, but {variable.name}"
    if values and all(isinstance(item, Shape) for item in values):
        if any(isinstance(item, Shape) and item.name == "group" for item in values):
            return f"{wanted} is the group itself. Test ({variable.name} ^id <id>), and give <id>."
        return f"{wanted} is an object."
    is_free = parameter.type == "symbol" and not parameter.values
    kinds = {is_numeric(item) if isinstance(item, Attribute) else None for item in values}
    if not is_free and kinds == {not is_numeric(parameter)}:
        return f"{wanted} is {'a word' if is_numeric(parameter) else 'a number'}."
    return None
