"""The native engine: the input and output links around the decision cycle."""

from collections.abc import Callable, Sequence
from typing import final

from sorts.engine.cycle import Cycle
from sorts.engine.estimates import Estimates
from sorts.engine.exploration import Chance
from sorts.engine.functions import Context
from sorts.engine.inspection import Record, all_facts, all_preferences, describe_stack
from sorts.engine.interface import (
    COMMAND_FOLDER,
    INPUT_LINK,
    Command,
    Value,
    missing_function,
    parameter_order,
    plain_constant,
    wording_order,
)
from sorts.engine.learning import Learner
from sorts.engine.memory import Memory
from sorts.engine.program import Program
from sorts.engine.records import Identifier, Match, Wme
from sorts.engine.reporter import Reporter
from sorts.engine.stack import Stack
from sorts.engine.symbols import LimitError, same, symbol, text
from sorts.engine.syntax import Rule, RuleError
from sorts.engine.teardown import Teardown
from sorts.events import Listener


@final
class NativeEngine:
    def __init__(
        self, program: Program, seed: int, listener: Listener | None, output: Callable[[str], object] | None
    ) -> None:
        if program.kernel_only:
            raise RuleError(program.kernel_only, program.sources)
        settings, network = program.settings, program.network
        self._context = Context(
            Chance(seed if settings.seed is None else settings.seed), output, network.constants
        )
        self._memory = Memory(network, None if listener is None else Reporter(listener))
        self._teardown = Teardown(self._memory)
        learning = settings.learning
        learner = Learner(learning, self._memory.top, self._memory.reporter) if learning.learning else None
        self._estimates = (
            Estimates(program.rules, learning.meta) if learner or network.has_templates else None
        )
        self._stack = Stack(self._memory, network, learner)
        self._cycle = Cycle(self._stack, self._context, settings, self._estimates)
        self._network = network
        self._nodes = self._memory.nodes
        self._next_node = INPUT_LINK
        io, input_link, self._output_link = [self._memory.identifier(ord("I"), 1) for _ in range(3)]
        self._number(input_link)
        self._output_link.takes_commands = True
        try:
            self._stack.start()
            self._memory.give(self._stack.top.id, "io", io)
            self._memory.give(io, "input-link", input_link)
            self._memory.give(io, "output-link", self._output_link)
            # Of the rules that match as they load, Soar fires the last one first.
            self._stack.top.elaborations.sort(key=_last_loaded_first)
        except LimitError as error:
            self._cycle.stop_at(error)

    @property
    def decisions(self) -> int:
        return self._context.decisions

    @property
    def halted(self) -> bool:
        return self._context.halted

    @property
    def stopped(self) -> bool:
        return self._cycle.stopped

    @property
    def faults(self) -> list[str]:
        return [*self._cycle.faults, *map(missing_function, sorted(self._context.missing))]

    @property
    def warnings(self) -> list[str]:
        return self._cycle.firer.warnings

    # Input

    def add(self, parent: int, attribute: str) -> int:
        letter = attribute[:1].upper()
        id = self._memory.identifier(ord(letter if "A" <= letter <= "Z" else "I"), 1)
        owner = self._object(parent)
        if owner is None:
            self._next_node += 1
            return self._next_node - 1
        try:
            id.hook = self._memory.give(owner, symbol(attribute), id)
        except LimitError as error:
            self._cycle.stop_at(error)
        return self._number(id)

    def write(self, node: int, attributes: Sequence[str], values: Sequence[Value | None]) -> None:
        id = self._object(node)
        try:
            if id is not None:
                self._write(id, tuple(attributes), values if isinstance(values, list) else list(values))
        except LimitError as error:
            self._cycle.stop_at(error)

    def _write(self, id: Identifier, attributes: tuple[str, ...], values: list[Value | None]) -> None:
        for index in range(len(attributes)):
            attribute, value = attributes[index], values[index]
            slot = id.slots.get(attribute)
            wme = None if slot is None else slot.first
            while wme is not None and not wme.given:
                wme = wme.next
            if wme is None:
                if value is not None:
                    self._memory.give(id, symbol(attribute), _constant(value))
            elif value is None:
                self._take(wme)
            elif not same(wme.value, value):
                constant = _constant(value)
                if not same(wme.value, constant):
                    self._invalidate(wme)
                    self._memory.revalue(wme, constant)

    def remove(self, node: int) -> None:
        id = self._object(node)
        if id is None or id.hook is None or not id.hook.given:
            return
        try:
            self._take(id.hook)
        except LimitError as error:
            self._cycle.stop_at(error)
        below = [id]
        for part in below:
            self._nodes.pop(part.node, None)
            below += [w.value for w in part.entries() if w.given and isinstance(w.value, Identifier)]

    def _object(self, node: int) -> Identifier | None:
        id = self._nodes.get(node)
        gone = id is None or self._context.halted or (id.hook is not None and not id.hook.present)
        return None if gone else id

    def _number(self, id: Identifier) -> int:
        id.node = self._next_node
        self._next_node += 1
        self._nodes[id.node] = id
        return id.node

    def _take(self, wme: Wme) -> None:
        self._invalidate(wme)
        self._memory.take(wme, "input")

    def _invalidate(self, wme: Wme) -> None:
        if wme.dependent is not None and wme.dependent.alive:
            self._stack.invalidate(wme.dependent)

    # Running, and output

    def decide(self) -> list[Command]:
        if not self._context.halted:
            self._cycle.run(False)
        return self._commands() if self._memory.new_commands and not self._context.halted else []

    def run(self, decisions: int) -> None:
        context = self._context
        context.interrupted = self._memory.matcher.interrupted = False
        last = context.decisions + decisions
        while context.decisions < last and not context.halted and not self._cycle.interrupted():
            self._cycle.run(True)
            self._memory.new_commands.clear()

    def finish(self) -> None:
        """Ends an episode as `halt` does, once the rules have had the chance to reward their last input."""
        if not self._context.halted:
            self._cycle.finish()

    def close(self) -> None:
        """There is nothing outside Python to free."""

    def _commands(self) -> list[Command]:
        found: list[tuple[str, tuple[tuple[str, Value], ...], Identifier]] = []
        new = self._memory.new_commands
        for wme in new:
            id = wme.value
            if not wme.present or not isinstance(id, Identifier):
                continue
            if wme.attribute != COMMAND_FOLDER or wme.id is not self._output_link:
                if id.hook is None or not id.hook.given:
                    id.hook = wme
                found.append((text(wme.attribute), _parameters(id), id))
            elif not id.takes_commands:
                id.takes_commands = True
                new.extend(id.entries())
        new.clear()
        if len(found) > 1:
            found.sort(key=lambda one: wording_order(one[0], one[1]))
        return [
            Command(id.node if id.node in self._nodes else self._number(id), name, parameters)
            for name, parameters, id in found
        ]

    # Inspection

    def facts(self) -> list[Record]:
        """All of working memory, oldest first."""
        goal = self._stack.top.below
        while goal is not None:
            self._stack.complete(goal)
            goal = goal.below
        return all_facts(self._stack.top)

    def goal_stack(self) -> list[Record]:
        """The states, from the top down."""
        return describe_stack(self._stack.top)

    def preferences(self) -> list[Record]:
        """Every preference in force, with the rule that made it."""
        return all_preferences(self._stack.top)

    def values(self) -> dict[str, tuple[float, int]]:
        """Each RL rule's value and number of updates, if the agent learns or has templates."""
        return {} if self._estimates is None else self._estimates.values()

    def learned(self) -> dict[str, Rule]:
        """The same rules in full, as they now stand."""
        return {} if self._estimates is None else self._estimates.rules()

    def count_costs(self) -> None:
        """Starts the counts that `costs` reports."""
        self._cycle.firer.firings = [0] * len(self._network.paths)
        self._memory.matcher.counts = [0] * self._network.size

    def costs(self) -> dict[str, tuple[int, int]]:
        """Each rule's firings and partial matches. Those that rules share count in full for each."""
        firings, counts = self._cycle.firer.firings, self._memory.matcher.counts
        if firings is None or counts is None:
            return {}
        return {
            name: (firings[number], sum([counts[node] for node in path]))
            for number, (name, path) in enumerate(self._network.paths.items())
        }


def _last_loaded_first(match: Match) -> int:
    return 0 if match.production is None else -match.production.number


def _constant(value: object) -> object:
    return value if type(value) is int or type(value) is float else symbol(plain_constant(value))


def _parameters(command: Identifier) -> tuple[tuple[str, Value], ...]:
    found: list[tuple[str, Value]] = []
    for wme in command.entries():
        value = wme.value
        if wme.present and not wme.given and isinstance(value, int | float | str):
            found.append((text(wme.attribute), value))
    if len(found) > 1:
        found.sort(key=parameter_order)
    return tuple(found)
