"""A person in an agent's place: the mouse gives the commands that rules would."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Final

from sorts.agent import Agent
from sorts.engine.interface import Command, Value, parameter_order
from sorts.events import Listener
from sorts.lab.players import Output
from sorts.middleware.dispatch import Dispatcher
from sorts.middleware.link import SchemaLink
from sorts.middleware.settings import Settings, read_settings
from sorts.middleware.side import Side
from sorts.model.view import Setting

# A person can click on any group in sight.
_ATTENDED: Final = 1000


class Mouse:
    """An `Engine` that has no rules, and hands on the commands that it is given."""

    halted = False

    def __init__(self) -> None:
        self.decisions = 0
        self.faults: list[str] = []
        self._nodes = count(1)
        self._waiting: list[Command] = []

    def give(self, name: str, parameters: Mapping[str, Value]) -> None:
        ordered = tuple(sorted(parameters.items(), key=parameter_order))
        self._waiting.append(Command(next(self._nodes), name, ordered))

    def decide(self) -> list[Command]:
        commands, self._waiting = self._waiting, []
        self.decisions += bool(commands)
        return commands

    def add(self, parent: int, attribute: str) -> int:
        return next(self._nodes)

    def write(self, node: int, attributes: Sequence[str], values: Sequence[Value | None]) -> None:
        """The person reads the screen, and not the input link."""

    def remove(self, node: int) -> None:
        """As for `write`."""

    def close(self) -> None:
        """There is nothing to free."""


@dataclass(frozen=True)
class Person:
    name: str
    settings: Settings

    @classmethod
    def using(cls, name: str, settings: Mapping[str, object]) -> "Person":
        return cls(name, read_settings({"attended-groups": _ATTENDED, **settings}, {})[0])

    def seat(self, setting: Setting, seed: int, listener: Listener | None, output: Output | None) -> Agent:
        mouse, dispatcher = Mouse(), Dispatcher(Side(setting, self.settings), listener)
        return Agent(mouse, dispatcher, SchemaLink(mouse, dispatcher, {}))
