"""A strategy written with experta, behind the interface of the Soar engines.

An input-link object is a `Fact("group", x_min=3, ...)`. A rule gives a command by declaring
`Fact(command="move", ...)`, and that fact then gains the command's answer.
"""

import collections
import collections.abc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Final

from sorts.engine.interface import (
    INPUT_LINK,
    Command,
    Value,
    command_order,
    parameter_order,
    plain_constant,
)
from sorts.events import Listener

MAX_FIRINGS: Final = 10_000  # in one decision
UNFINISHED: Final = "running"  # a command with any other status is shown for one decision more


@contextmanager
def importable() -> Iterator[None]:
    """Lets experta be imported. It pins a frozendict that needs a name that Python has dropped."""
    names = vars(collections)
    if "Mapping" in names:
        yield
        return
    names["Mapping"] = collections.abc.Mapping
    try:
        yield
    finally:
        del names["Mapping"]


class ExpertaEngine:
    """A decision fires rules until one gives commands, or until none is left to fire."""

    def __init__(self, knowledge: Any, listener: Listener | None = None) -> None:
        """`knowledge` is a new `experta.KnowledgeEngine`."""
        from experta import Fact
        from experta.strategies import DepthStrategy

        self.decisions = 0
        self.halted = False
        self.faults: list[str] = []
        self._knowledge = knowledge
        self._listener = listener
        self._percept = Fact
        self._facts: dict[int, Any] = {}  # by node, as last declared
        self._changes: dict[int, Any] = {}  # by node: the fact to take its place, or None
        self._children: dict[int, dict[int, None]] = {INPUT_LINK: {}}
        self._parents: dict[int, int] = {}
        self._next_node = INPUT_LINK + 1
        knowledge.halt = self._halt
        if type(knowledge.strategy) is DepthStrategy:
            knowledge.strategy.get_key = _precedence
        knowledge.reset()
        self._unread = 0  # the first of the facts that have not been searched for commands

    def add(self, parent: int, attribute: str) -> int:
        node = self._new_node()
        place = {"node": node} if parent == INPUT_LINK else {"node": node, "parent": parent}
        self._changes[node] = self._percept(attribute, **place)
        self._children[parent][node], self._children[node], self._parents[node] = None, {}, parent
        return node

    def write(self, node: int, attributes: Sequence[str], values: Sequence[Value | None]) -> None:
        fact = self._changes.get(node, self._facts.get(node))
        if fact is None:
            return
        for attribute, value in zip(attributes, values, strict=True):
            key = attribute.replace("-", "_")
            if fact.get(key) == value:
                continue
            if node not in self._changes:
                fact = self._changes[node] = fact.copy()
            if value is None:
                del fact[key]
            else:
                fact[key] = plain_constant(value)

    def remove(self, node: int) -> None:
        if node in self._parents:
            for child in list(self._children[node]):
                self.remove(child)
            del self._children[node], self._children[self._parents.pop(node)][node]
            self._changes[node] = None

    def decide(self) -> list[Command]:
        if self.halted:
            return []
        self.decisions += 1
        self._take_input()
        agenda, recent = self._knowledge.agenda, collections.deque[str](maxlen=100)
        for _ in range(MAX_FIRINGS):
            commands = self._new_commands()
            if self.halted:
                return []
            if commands and recent:
                self._report(recent[-1])
            if commands or not agenda.activations:
                return commands
            recent.append(agenda.activations[-1].rule.__name__)
            self._knowledge.run(1)
            self._match()
        self.halted = True
        names = ", ".join(sorted(set(recent)))
        self.faults.append(
            f"Stopped: rules still fired after {MAX_FIRINGS} firings in one decision: {names}."
        )
        return []

    def close(self) -> None:
        """There is nothing outside Python to free."""

    def _halt(self) -> None:
        self.halted = True

    def _new_node(self) -> int:
        self._next_node += 1
        return self._next_node - 1

    def _take_input(self) -> None:
        if not self._changes:
            return
        facts, changes, self._changes = self._knowledge.facts, self._changes, {}
        for node, fact in changes.items():
            earlier = self._facts.pop(node, None)
            is_command = node not in self._parents
            if earlier is not None and earlier.__factid__ in facts:
                facts.retract(earlier)
            elif is_command:  # rules have retracted it
                continue
            if fact is not None:
                self._facts[node] = facts.declare(fact)
                if is_command and fact.get("status") != UNFINISHED:
                    self._changes[node] = None
        self._match()

    def _match(self) -> None:
        knowledge = self._knowledge
        knowledge.strategy.update_agenda(knowledge.agenda, *knowledge.get_activations())

    def _new_commands(self) -> list[Command]:
        facts = self._knowledge.facts
        new = [facts[index] for index in range(self._unread, facts.last_index) if index in facts]
        self._unread = facts.last_index
        given = [(_command(fact), fact) for fact in new if "command" in fact and "node" not in fact]
        commands = []
        for command, fact in sorted(given, key=lambda pair: command_order(pair[0])):
            node = self._new_node()
            self._facts[node], self._changes[node] = fact, fact.copy()
            self._changes[node]["node"] = node  # experta would merge two commands that were alike
            commands.append(command._replace(node=node))
        return commands

    def _report(self, rule: str) -> None:
        """Tell the trace of the rule that gave commands, as if it were an operator."""
        if self._listener is not None:
            state = {"id": "S1", "name": None, "impasse": None, "operator": rule, "operator_name": rule}
            place = {"number": self.decisions, "state": "S1", "depth": 1, "stack": [state]}
            choice: dict[str, Any] = {"operators": [], "candidates": [], "impasse": None}
            choice |= {"winner": rule, "winner_name": rule}
            self._listener("decision", place | choice)


def _command(fact: Any) -> Command:
    parameters = [
        (str(key).replace("_", "-"), _constant(value))
        for key, values in fact.items()
        if key != "command" and not fact.is_special(key)
        for value in (values if isinstance(values, tuple | frozenset) else [values])
        if value is not None
    ]
    return Command(0, str(fact["command"]).replace("_", "-"), tuple(sorted(parameters, key=parameter_order)))


def _constant(value: Any) -> Value:
    return ("no", "yes")[value] if isinstance(value, bool) else plain_constant(value)


def _precedence(activation: Any) -> tuple[object, ...]:
    """Salience and then recency, as in experta, which would leave the remaining ties to chance."""
    rule = activation.rule
    facts = sorted((fact.__factid__ for fact in activation.facts), reverse=True)
    bindings = sorted(repr(pair) for pair in activation.context.items() if not pair[0].startswith("__"))
    return rule.salience, facts, -rule.__wrapped__.__code__.co_firstlineno, bindings
