"""The input and output links, as the schema declares them."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from sorts.engine.interface import INPUT_LINK, Command, Engine, Value
from sorts.middleware.ally_percepts import AllyPercepts, write_healers
from sorts.middleware.dispatch import Dispatcher
from sorts.middleware.economy_percepts import EconomyPercepts
from sorts.middleware.group_percepts import GroupPercepts
from sorts.middleware.schema.commands import ANSWER
from sorts.middleware.status_percepts import StatusPercepts
from sorts.middleware.strategy_percepts import StrategyPercepts
from sorts.middleware.vision_percepts import VisionPercepts

_ANSWER = tuple(attribute.name for attribute in ANSWER)


class Link(Protocol):
    """A dialect in which rules and middleware talk."""

    def write(self) -> None:
        """Bring the input link, and the commands' answers, up to date."""

    def read(self, commands: Sequence[Command]) -> None:
        """Carry out the commands of one decision."""


class _Part(Protocol):
    def write(self) -> None: ...


class SchemaLink:
    def __init__(self, engine: Engine, dispatcher: Dispatcher, tunables: Mapping[str, Value]) -> None:
        self._engine = engine
        self._dispatcher = dispatcher
        side = dispatcher.side
        self._parts: tuple[_Part, ...] = (
            GroupPercepts(engine, side),
            VisionPercepts(engine, side),
            StatusPercepts(engine, dispatcher),
            *([AllyPercepts(engine, side)] if side.setting.allies else []),
            EconomyPercepts(engine, side),
            *([StrategyPercepts(engine, side, side.strategist)] if side.strategist else []),
        )
        write_healers(engine, side)
        engine.write(engine.add(INPUT_LINK, "tunable"), tuple(tunables), tuple(tunables.values()))

    def write(self) -> None:
        for part in self._parts:
            part.write()
        if changed := self._dispatcher.changed:
            for receipt in changed:
                node = receipt.command.node
                self._engine.write(node, _ANSWER, (receipt.status, receipt.reason, receipt.parameter))
                self._engine.write(node, tuple(receipt.results), tuple(receipt.results.values()))
            changed.clear()

    def read(self, commands: Sequence[Command]) -> None:
        self._dispatcher.obey(commands)
