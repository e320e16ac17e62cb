"""What working memory may hold: kinds of object, and the values that each attribute can have."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Final

from sorts.engine.interface import COMMAND_FOLDER, Value
from sorts.middleware.schema.commands import ANSWER, COMMANDS
from sorts.middleware.schema.percepts import PERCEPTS, TUNABLE
from sorts.middleware.schema.terms import Attribute, CommandType, choice, integer
from sorts.middleware.tunables import Tunable


class Unknown(Enum):
    ANYTHING = "anything"


ANYTHING: Final = Unknown.ANYTHING  # as a value, it passes every test; as an attribute, it stands for all


@dataclass(eq=False)
class Shape:
    """All the objects of one kind. Rules' own objects are of one kind if they hang by the same attribute."""

    name: str
    on_link: bool = False
    slots: "dict[Name, set[Item]]" = field(default_factory=dict)
    command: CommandType | None = None
    amended: "set[Name]" = field(default_factory=set)  # what rules add to one that already exists

    def declare(self, attributes: Iterable[Attribute]) -> "Shape":
        self.slots |= {attribute.name: {attribute} for attribute in attributes}
        return self

    def hang(self, name: str, attributes: Iterable[Attribute] = ()) -> "Shape":
        """A new kind of link object under this one."""
        child = Shape(name, on_link=True).declare(attributes)
        self.slots[name] = {child}
        return child


Name = str | Unknown
Item = Shape | Attribute | str | Unknown


class Memory:
    """What Soar itself puts in working memory, with empty links."""

    def __init__(self) -> None:
        self.state = Shape("state").declare(
            (
                choice("type", ("state",), ""),
                choice("impasse", ("tie", "conflict", "constraint-failure", "no-change"), ""),
                choice("attribute", ("state", "operator"), ""),
                choice("choices", ("multiple", "none", "constraint-failure"), ""),
                choice("quiescence", ("t",), ""),
                integer("item-count", ""),
                integer("non-numeric-count", ""),
            )
        )
        slots = self.state.slots
        slots["superstate"] = {self.state, "nil"}
        slots["operator"] = slots["item"] = slots["non-numeric"] = set()
        slots |= {name: {ANYTHING} for name in ("smem", "epmem", "reward-link", "svs")}
        io = self.state.hang("io")
        self.input = io.hang("input-link")
        self.output = io.hang("output-link")
        self.output.slots[COMMAND_FOLDER] = {self.output}
        self.commands: dict[Name, Shape] = {}


def without_schema() -> Memory:
    """For rules that are not meant for a game: their links may hold anything."""
    memory = Memory()
    memory.state.slots["io"] = {ANYTHING}
    return memory


def game_memory(unit_types: Iterable[str], tunables: Mapping[str, Tunable]) -> Memory:
    memory, types = Memory(), tuple(unit_types)

    def typed(attributes: Iterable[Attribute]) -> tuple[Attribute, ...]:
        return tuple(replace(a, values=types + a.values) if a.type == "unit-type" else a for a in attributes)

    roles: set[Item] = {"none"}  # groups show the roles that commands gave them
    for percept in PERCEPTS:
        attributes = map(_as_attribute, tunables.values()) if percept is TUNABLE else percept.attributes
        shape = memory.input.hang(percept.name, typed(attributes))
        if "role" in shape.slots:
            shape.slots["role"] = roles
    for name, command in COMMANDS.items():
        parameters = typed(command.parameters)
        shape = memory.commands[name] = memory.output.hang(name, parameters + command.results + ANSWER)
        shape.command = replace(command, parameters=parameters)
        if "role" in shape.slots:
            shape.slots["role"] = roles
    return memory


def _as_attribute(tunable: Tunable) -> Attribute:
    if tunable.choices:
        return choice(tunable.name, tunable.choices, tunable.meaning)
    return Attribute(tunable.name, "integer" if isinstance(tunable.default, int) else "number", "")


def is_numeric(attribute: Attribute) -> bool:
    return attribute.type in ("integer", "number")


def may_be(item: Item, value: Value) -> bool:
    """Whether something of this kind can equal the constant."""
    if not isinstance(item, Attribute):
        return item is ANYTHING or item == value
    if is_numeric(item):
        # In Soar, 3 and 3.0 are different symbols.
        return isinstance(value, int) or (isinstance(value, float) and item.type == "number")
    return not item.values or value in item.values


def words(items: Iterable[Item]) -> list[str]:
    """The symbols that these are known to stand for."""
    found: set[str] = set()
    for item in items:
        found.update(item.values if isinstance(item, Attribute) else [item] if isinstance(item, str) else ())
    return sorted(found)
