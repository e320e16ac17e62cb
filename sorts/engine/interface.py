"""What the agent's tick needs from a rule engine, whichever one runs the strategy."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Final, NamedTuple, Protocol

Value = int | float | str

INPUT_LINK: Final = 0
# Agents from 2008 put their commands under `^output-link.sorts`. These count as being on the output link.
COMMAND_FOLDER: Final = "sorts"


class Command(NamedTuple):
    """An object that rules put on the output link, such as `^move <m>` with `(<m> ^x 10 ^y 20)`."""

    node: int  # for `Engine.write`, which gives the command its status
    name: str
    # Constant values only, sorted by attribute and then value, so that every engine reports alike.
    parameters: tuple[tuple[str, Value], ...]


class Engine(Protocol):
    """One agent's mind. Objects on the links are known by node numbers, which are never reused."""

    @property
    def decisions(self) -> int:
        """How many decision cycles have run."""

    @property
    def halted(self) -> bool:
        """Whether the rules called `halt` or met a limit; `decide` then does nothing."""

    @property
    def faults(self) -> list[str]:
        """Diagnoses of the limits met so far, such as the cycling rules."""

    def add(self, parent: int, attribute: str) -> int:
        """Hang a new, empty object under an input-link object."""

    def write(self, node: int, attributes: Sequence[str], values: Sequence[Value | None]) -> None:
        """Give each attribute its one value, or none. Only values that differ reach working memory.

        Changes arrive in the next input phase. Writing to a command that rules removed does nothing.
        """

    def remove(self, node: int) -> None:
        """Take an object, with all that hangs under it, off the input link."""

    def decide(self) -> list[Command]:
        """Run one decision cycle, from input to output. Returns the new commands in a fixed order."""

    def close(self) -> None:
        """Free what the engine holds outside Python."""


class Reasoner(Engine, Protocol):
    """An engine for Soar rules, which can also run with no game."""

    @property
    def warnings(self) -> list[str]:
        """What went wrong in actions without stopping the agent, such as a division by zero."""

    @property
    def stopped(self) -> bool:
        """Whether it was a limit, and not the rules, that halted it."""

    def run(self, decisions: int) -> None:
        """Run that many decision cycles, or until the rules halt or interrupt."""


def command_order(command: Command) -> list[tuple[str, bool, Value]]:
    """A sort key that depends on nothing but what a command says."""
    return wording_order(command.name, command.parameters)


def wording_order(name: str, parameters: tuple[tuple[str, Value], ...]) -> list[tuple[str, bool, Value]]:
    return [("", True, name), *map(parameter_order, parameters)]


def parameter_order(parameter: tuple[str, Value]) -> tuple[str, bool, Value]:
    """A sort key that puts numbers before text."""
    return parameter[0], isinstance(parameter[1], str), parameter[1]


def missing_function(name: str) -> str:
    return f"A rule called {name}, and there is no such function."


def plain_constant(value: Any) -> Value:
    """numpy's scalars, booleans and string enums become the plain values that they stand for."""
    if isinstance(value, str):
        return str(value)
    return int(value) if isinstance(value, Integral) else float(value)
