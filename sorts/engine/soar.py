"""The real Soar kernel behind the engine interface."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import Any

from sorts.engine.interface import (
    COMMAND_FOLDER,
    INPUT_LINK,
    Command,
    Value,
    command_order,
    missing_function,
    parameter_order,
    plain_constant,
)
from sorts.engine.program import Program
from sorts.engine.script import rule_command, setting_commands
from sorts.engine.syntax import Diagnostic, RuleError
from sorts.errors import MissingExtraError, UserError
from sorts.events import Listener

try:
    import soar_sml as sml
except ImportError:
    raise MissingExtraError.of("soar", "--engine soar") from None

MAX_WARNINGS = 20

# Decisions between looks at the kernel's output and depth, and at Ctrl-C.
_SLICE = 1000
_serial = count()
_NO_RESULTS = re.compile(r"Sub-states analyzed +0\b")
_STACK_LINE = re.compile(r"(==>S|O): (\S+)(?: \((.*)\))?")


@cache
def _kernel() -> Any:
    """One kernel serves the whole process and is never shut down, because two of them crash at exit."""
    kernel = sml.Kernel.CreateKernelInCurrentThread(True, 0)  # port 0 opens no socket
    kernel.thisown = False
    kernel.SetAutoCommit(False)
    return kernel


@dataclass(slots=True)
class _Object:
    """What we put under an identifier. The kernel crashes if we touch an element that is gone."""

    element: Any
    values: dict[str, Value] = field(default_factory=dict)
    elements: dict[str, Any] = field(default_factory=dict)
    children: set[int] = field(default_factory=set)
    parent: int | None = None


class SoarEngine:
    def __init__(
        self, program: Program, seed: int, listener: Listener | None, output: Callable[[str], object] | None
    ) -> None:
        self.halted = self.stopped = False
        self.faults: list[str] = []
        self.warnings: list[str] = []
        self._listener = listener
        self._output = output
        self._written: list[str] = []
        self._printed: list[str] = []
        self._missing: list[str] = []
        self._name = f"sorts-{next(_serial)}"
        self._agent = _kernel().CreateAgent(self._name)
        self._agent.SetOutputLinkChangeTracking(True)
        self._decisions = self._unchecked = 0
        self._max_goal_depth = program.settings.max_goal_depth
        self._objects = {INPUT_LINK: _Object(self._agent.GetInputLink())}
        self._next_node = INPUT_LINK + 1
        self._commands: dict[int, int] = {}  # the node of each command on the link, by its time tag
        # An exception in a callback ends the process, so these only take notes.
        self._on_print = self._agent.RegisterForPrintEvent(sml.smlEVENT_PRINT, _note_print, self._printed)
        self._functions = [
            _kernel().AddRhsFunction(self._name, _note_write, self._written),
            _kernel().AddRhsFunction(f"{self._name}-missing", _note_write, self._missing),
        ]
        try:
            self._load(program, seed)
        except UserError:
            self.close()
            raise
        self._printed.clear()

    def _load(self, program: Program, seed: int) -> None:
        for line in setting_commands(program.settings, seed):
            answer = self.ask(line)
            if not self._agent.GetLastCommandLineResult():
                raise UserError(
                    f"{next(iter(program.sources))}: Soar refused `{line[:200]}`: {answer.strip()}"
                )
        errors = []
        for rule in program.rules.values():
            self._printed.clear()
            answer = self.ask(rule_command(rule, self._name, f"{self._name}-missing"))
            if not self._agent.GetLastCommandLineResult():
                reason = " ".join("".join([*self._printed, answer]).split())
                errors.append(Diagnostic(rule.position, f"Soar refused it: {reason}", rule.name))
        if errors:
            raise RuleError(errors, program.sources)

    def ask(self, command: str) -> str:
        """What Soar answers to a command, such as `print s1`."""
        return str(self._agent.ExecuteCommandLine(command))

    @property
    def decisions(self) -> int:
        return self._decisions if self._agent is None else int(self._agent.GetDecisionCycleCounter())

    def close(self) -> None:
        if self._agent is not None:
            self._decisions = self.decisions
            self.halted = True
            self._objects.clear()
            can_free = _NO_RESULTS.search(self.ask("chunk stats"))
            self._agent.UnregisterForPrintEvent(self._on_print)
            for function in self._functions:
                _kernel().RemoveRhsFunction(function)
            # The kernel can crash in freeing an agent whose substates gave results, so it keeps those.
            if can_free:
                _kernel().DestroyAgent(self._agent)
            self._agent = None

    # Input

    def add(self, parent: int, attribute: str) -> int:
        node = self._next_node
        self._next_node += 1
        if (owner := self._objects.get(parent)) is not None:
            self._objects[node] = _Object(owner.element.CreateIdWME(attribute), parent=parent)
            owner.children.add(node)
        return node

    def write(self, node: int, attributes: Sequence[str], values: Sequence[Value | None]) -> None:
        owner = self._objects.get(node)
        if owner is None:
            return
        known, elements = owner.values, owner.elements
        for attribute, given in zip(attributes, values, strict=True):
            old = known.get(attribute)
            if old == given and type(old) is type(given):
                continue
            value = given if given is None or type(given) in _CREATE else plain_constant(given)
            if value is not None and type(old) is type(value):
                if old != value:
                    elements[attribute].Update(value)
                    known[attribute] = value
                continue
            if old is not None:
                del known[attribute]
                elements.pop(attribute).DestroyWME()
            if value is not None:
                known[attribute] = value
                elements[attribute] = _CREATE[type(value)](owner.element, attribute, value)

    def remove(self, node: int) -> None:
        target = self._objects.get(node)
        if target is not None and target.parent is not None:
            self._objects[target.parent].children.remove(node)
            self._forget(node)
            target.element.DestroyWME()

    def _forget(self, node: int) -> None:
        for child in self._objects.pop(node).children:
            self._forget(child)

    # Running, and output

    def decide(self) -> list[Command]:
        if self.halted:
            return []
        while self._advance(1) and self._is_midway():
            pass
        return self._new_commands() if self._agent.GetNumberOutputLinkChanges() and not self.halted else []

    def run(self, decisions: int) -> None:
        size = 1 if self._listener is not None else _SLICE
        for done in range(0, decisions, size):
            if self.halted or self._advance(min(size, decisions - done)):
                return

    def _advance(self, decisions: int) -> bool:
        """True if the rules interrupted the run."""
        self._agent.RunSelf(decisions)
        interrupted = bool(self._printed or self._written or self._missing) and self._take_notes()
        if self._listener is not None:
            self._listener("decision", self._decision())
        self._unchecked += decisions
        if self._unchecked >= _SLICE and not self.halted:
            self._unchecked = 0
            # The kernel limits only no-change impasses.
            if 2 * self._max_goal_depth < self._decision()["depth"]:
                self._stop_at_depth()
        return interrupted

    def _stop_at_depth(self) -> None:
        impasse = self._decision()["stack"][-1]["impasse"]
        limit = f"its limit of {self._max_goal_depth} states"
        self.faults.append(
            f"Stopped after {self.decisions} decisions: the goal stack passed {limit}, in a {impasse} impasse."
        )
        self.halted = self.stopped = True

    def _is_midway(self) -> bool:
        return not self.halted and self._agent.GetCurrentPhase() != sml.sml_INPUT_PHASE

    def _take_notes(self) -> bool:
        """Passes on what the rules wrote and the kernel printed. True if the run was interrupted."""
        if self._output is not None:
            for written in self._written:
                self._output(written)
        self._written.clear()
        self.faults += sorted({missing_function(name) for name in self._missing} - set(self.faults))
        self._missing.clear()
        printed = "".join(self._printed)
        self._printed.clear()
        if "Goal stack depth exceeded" in printed:
            self._stop_at_depth()
        if "reached max-elaborations" in printed and not self.faults:
            lines = self.ask("production matches --names").splitlines()
            names = sorted({line.split()[0] for line in lines if line.startswith(" ") and line.strip()})
            self.faults.append(f"Rules still fired at the limit of max-elaborations: {', '.join(names)}.")
        for error in re.findall(r"^Error: .*", printed, re.MULTILINE):
            if len(self.warnings) < MAX_WARNINGS and error not in self.warnings:
                self.warnings.append(error)
        self.halted |= "halted" in printed and self._agent.GetRunState() == sml.sml_RUNSTATE_HALTED
        return "interrupt" in printed.lower()

    def _decision(self) -> dict[str, Any]:
        stack: list[dict[str, Any]] = []
        for kind, id, note in _STACK_LINE.findall(self.ask("print --stack")):
            if kind == "O":
                stack[-1].update(operator=id, operator_name=note or None)
            else:
                impasse = (note if "no-change" in note else note.removeprefix("operator ")) or None
                stack.append(
                    {"id": id, "name": None, "impasse": impasse, "operator": None, "operator_name": None}
                )
        # The stack is read after the apply phase, when an operator that has done its work is gone.
        bottom = stack[-1]
        return {
            "number": self.decisions,
            "state": bottom["id"],
            "depth": len(stack),
            "stack": stack,
            "operators": [],
            "candidates": [],
            "winner": bottom["operator"],
            "winner_name": bottom["operator_name"],
            "impasse": None if bottom["operator"] else bottom["impasse"],
        }

    def _new_commands(self) -> list[Command]:
        on_link = _links(self._agent.GetOutputLink())
        for tag, folder in list(on_link.items()):
            if folder.GetAttribute() == COMMAND_FOLDER:
                del on_link[tag]
                on_link |= _links(folder)
        for tag in self._commands.keys() - on_link.keys():
            self._forget(self._commands.pop(tag))
        new = [
            (Command(0, element.GetAttribute(), _parameters(element)), tag)
            for tag, element in on_link.items()
            if tag not in self._commands
        ]
        commands = []
        for command, tag in sorted(new, key=lambda pair: command_order(pair[0])):
            self._commands[tag] = self._next_node
            self._objects[self._next_node] = _Object(on_link[tag])
            commands.append(command._replace(node=self._next_node))
            self._next_node += 1
        return commands


_CREATE: dict[type, Any] = {
    int: sml.Identifier.CreateIntWME,
    float: sml.Identifier.CreateFloatWME,
    str: sml.Identifier.CreateStringWME,
}


def _note_print(_event: int, notes: list[str], _agent: object, message: str) -> None:
    notes.append(message)


def _note_write(_event: int, notes: list[str], _agent: object, _name: str, written: str) -> str:
    notes.append(written)
    return ""


def _children(identifier: Any) -> list[Any]:
    return [
        identifier.GetChild(index) for index in range(identifier.GetNumberChildren() if identifier else 0)
    ]


def _links(identifier: Any) -> dict[int, Any]:
    return {c.GetTimeTag(): c.ConvertToIdentifier() for c in _children(identifier) if c.IsIdentifier()}


def _parameters(command: Any) -> tuple[tuple[str, Value], ...]:
    found: list[tuple[str, Value]] = []
    for child in _children(command):
        kind = child.GetValueType()
        if kind == "int":
            found.append((child.GetAttribute(), child.ConvertToIntElement().GetValue()))
        elif kind == "double":
            found.append((child.GetAttribute(), child.ConvertToFloatElement().GetValue()))
        elif kind == "string":
            found.append((child.GetAttribute(), child.GetValueAsString()))
    return tuple(sorted(found, key=parameter_order))
