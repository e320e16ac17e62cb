"""Works out what each variable of each rule can stand for, by following what the rules write.

Every rule is taken to fire, and nothing is ever removed, so the answer errs toward "it may be there".
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Final

from sorts.engine.interface import COMMAND_FOLDER
from sorts.engine.syntax import (
    Action,
    Call,
    Choices,
    Condition,
    Field,
    Negation,
    Position,
    Rule,
    Term,
    Variable,
    bound_by,
    positives,
)
from sorts.middleware.schema.terms import Attribute
from sorts.workbench.check.shapes import ANYTHING, Item, Memory, Name, Shape

# The rule of lib/send.soar that copies an operator's attributes onto its command.
SENDER: Final = "send*apply*parameters"
MAX_EFFORT: Final = 1_000_000  # slots read or written; a bundled agent takes under a hundredth of it

Conditions = tuple[Condition | Negation, ...]
Bindings = dict[Variable, set[Item]]

_NOTHING: Final[frozenset[Item]] = frozenset()
# A state's `^item` and `^non-numeric` hold what its `^operator` does.
_SAME_SLOT: Final = {"item": "operator", "non-numeric": "operator"}


class TooIntricate(Exception):
    """Following what the rules write was over the limit when it came to the rule that is the argument."""


class Flow:
    """Fills `memory` with all that the rules may write.

    `repairs` gives the right spelling of mistyped attributes, so that what follows one is checked too.
    Without `following`, memory stays as it is, and all that rules write counts as stray.
    """

    def __init__(
        self, rules: list[Rule], memory: Memory, repairs: Mapping[Position, str], following: bool
    ) -> None:
        self.memory = memory
        self.strays: set[Name] = set()  # written to objects of which nothing is known
        self.written = {action.attribute for rule in rules for action in writes(rule)}  # on any object
        self._repairs = repairs
        self._own: dict[Name, Shape] = {}
        self._changed: set[Name] = set()
        self._effort = 0
        self._following = following
        if following:
            self._settle(rules)
        self.bindings = [self.fire(rule) for rule in rules]
        for rule, bindings in zip(rules, self.bindings, strict=True):
            for action in writes(rule):
                owners = bindings[action.id]
                if not following or ANYTHING in owners or (not owners and isinstance(action.attribute, str)):
                    self.strays |= self.written_names(action, bindings)

    def _settle(self, rules: list[Rule]) -> None:
        """Fires each rule again whenever something that it reads has grown."""
        readers: dict[Name, list[int]] = defaultdict(list)
        for number, rule in enumerate(rules):
            for name in self._read_by(rule):
                readers[name].append(number)
        waiting: Iterable[int] = range(len(rules))
        while waiting:
            for number in waiting:
                self.fire(rules[number])
                if self._effort > MAX_EFFORT:
                    raise TooIntricate(rules[number])
            names = readers.keys() if ANYTHING in self._changed else self._changed
            wild = readers.get(ANYTHING, []) if self._changed else []
            waiting = sorted({number for name in names for number in readers.get(name, ())}.union(wild))
            self._changed = set()

    def _read_by(self, rule: Rule) -> set[Name]:
        """The attributes whose values its variables take."""
        return {
            _SAME_SLOT.get(name, name) if isinstance(name, str) else name
            for c in positives(rule.conditions)
            if isinstance(c.value.equals, Variable) or isinstance(c.attribute.equals, Variable)
            for name in self.tested_names(c.attribute)
        }

    # Conditions

    def bind(self, conditions: Conditions, outer: Bindings) -> Bindings:
        """What the variables of the positive conditions can stand for. Those of `outer` stay as they are."""
        tested = positives(conditions)
        own: Bindings = {variable: set() for variable in bound_by(conditions) if variable not in outer}
        bindings = outer | own
        valued = {*outer, *(c.value.equals for c in tested)}
        reached = {*valued, *(c.attribute.equals for c in tested), *(c.id.equals for c in tested if c.state)}
        for variable in own.keys() - reached:
            own[variable].add(ANYTHING)
        size = -1
        while size != (size := sum(map(len, own.values()))):
            for c in tested:
                owner, attribute, value = c.id.equals, c.attribute.equals, c.value.equals
                assert isinstance(owner, Variable)
                if c.state and owner in own:
                    own[owner].add(self.memory.state)
                names = self.tested_names(c.attribute)
                if isinstance(attribute, Variable) and attribute in valued:
                    names = list(_as_names(bindings[attribute]))
                elif isinstance(attribute, Variable):
                    own[attribute].update(attributes_of(bindings[owner]) if ANYTHING in names else names)
                if isinstance(value, Variable) and value in own:
                    own[value].update(values_of(bindings[owner], names))
                    shapes = (shape for shape in bindings[owner] if isinstance(shape, Shape))
                    self._effort += sum(len(shape.slots if ANYTHING in names else names) for shape in shapes)
        return bindings

    def tested_names(self, field: Field) -> list[Name]:
        if field.position in self._repairs:
            return [self._repairs[field.position]]
        if not isinstance(field.equals, Variable):
            return [field.equals if isinstance(field.equals, str) else ANYTHING]
        for relation, referent in field.tests:
            if relation == "<<" and isinstance(referent, Choices):
                return [name if isinstance(name, str) else ANYTHING for name in referent.values]
        return [ANYTHING]

    # Actions

    def fire(self, rule: Rule) -> Bindings:
        bindings = self.bind(rule.conditions, {})
        tested = set(bindings)
        # `^<attribute> <value>` in a condition and in an action copies each attribute with its own values.
        copied: dict[tuple[Term, Term], Term] = {
            (c.attribute.equals, c.value.equals): c.id.equals
            for c in positives(rule.conditions)
            if isinstance(c.attribute.equals, Variable) and isinstance(c.value.equals, Variable)
        }
        for action in writes(rule):
            owners, names = list(bindings.setdefault(action.id, set())), self.written_names(action, bindings)
            if isinstance(action.value, Variable) and action.value not in bindings:
                bindings[action.value] = {self._new(owner, name) for owner in owners for name in names}
            source = copied.get((action.attribute, action.value))
            for name in names:
                values = (
                    values_of(items(source, bindings), [name]) if source else items(action.value, bindings)
                )
                for owner in owners:
                    if isinstance(owner, Shape):
                        self._write(owner, name, values)
                        if action.id in tested and rule.name != SENDER:
                            owner.amended.add(name)
        return bindings

    def written_names(self, action: Action, bindings: Bindings) -> set[Name]:
        if action.position in self._repairs:
            return {self._repairs[action.position]}
        return _as_names(items(action.attribute, bindings))

    def _new(self, owner: Item, name: Name) -> Item:
        memory = self.memory
        if not isinstance(owner, Shape):
            return ANYTHING
        if owner is memory.output and owner in owner.slots.get(name, ()):
            return owner
        if owner is memory.output and name in memory.commands:
            return memory.commands[name]
        if name not in self._own:
            self._own[name] = Shape(name if isinstance(name, str) else "object")
        return self._own[name]

    def _write(self, owner: Shape, name: Name, values: set[Item]) -> None:
        self._effort += 1 + len(values) // 32
        if not self._following or (name in owner.slots and values <= owner.slots[name]):
            return
        owner.slots.setdefault(name, set()).update(values)
        self._changed.add(_SAME_SLOT.get(name, name) if isinstance(name, str) else name)
        if owner is self.memory.output and name in self.memory.commands:
            # An object that was made elsewhere, and then linked here, gets the command's answers.
            for made in [value for value in values if isinstance(value, Shape) and not value.on_link]:
                for answer, kinds in list(self.memory.commands[name].slots.items()):
                    self._write(made, answer, kinds)


def writes(rule: Rule) -> Iterator[Action]:
    """The actions that can add a fact."""
    return (action for action in rule.actions if isinstance(action, Action) and action.preference in "+!")


def items(term: Term, bindings: Bindings) -> set[Item]:
    if isinstance(term, Variable):
        return set(bindings.get(term, (ANYTHING,)))
    if isinstance(term, Call) and term.name == "ifeq":
        return {item for argument in term.arguments[2:] for item in items(argument, bindings)}
    return {term if isinstance(term, str) else ANYTHING}


def _as_names(values: Iterable[Item]) -> set[Name]:
    names: set[Name] = set()
    for item in values:
        if isinstance(item, Attribute) and item.values:
            names.update(item.values)
        else:
            names.add(item if isinstance(item, str) else ANYTHING)
    return names


def attributes_of(owners: Iterable[Item]) -> set[Name]:
    found: set[Name] = set()
    for owner in owners:
        found.update(owner.slots if isinstance(owner, Shape) else [owner] if owner is ANYTHING else ())
    return found


def values_of(owners: Iterable[Item], names: list[Name]) -> set[Item]:
    found: set[Item] = set()
    for owner in owners:
        if isinstance(owner, Shape):
            for name in owner.slots if ANYTHING in names else (*names, ANYTHING):
                # The folder is the output link under another name, and no command.
                if name != COMMAND_FOLDER or name in names:
                    found |= owner.slots.get(name, _NOTHING)
        elif owner is ANYTHING:
            found.add(ANYTHING)
    return found
