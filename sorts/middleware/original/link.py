"""The original's input and output links."""

from collections.abc import Sequence
from random import Random
from typing import Final

from sorts.engine.interface import INPUT_LINK, Command, Engine
from sorts.middleware.dispatch import Dispatcher
from sorts.middleware.original.dialects import BUILDINGS, NO_LIMIT, UNITS, type_words
from sorts.middleware.original.groups import Groups
from sorts.middleware.original.requests import Request, obey
from sorts.middleware.original.side import OriginalSide
from sorts.middleware.original.sites import locate
from sorts.middleware.original.unit_commands import ENDING, UNIT_COMMANDS, UnitCommands
from sorts.middleware.original.vision import VISION_COMMANDS, OriginalVision
from sorts.middleware.receipt import RefusedError
from sorts.model.view import OWN

_GAME_INFO: Final = ("view-frame", "my-minerals", "mineral-buffer", *(f"{unit}-count" for unit in UNITS))
_RESULTS: Final = ("query-name", "param0", "param1")


class OriginalLink:
    def __init__(self, engine: Engine, dispatcher: Dispatcher, side: OriginalSide, seed: int) -> None:
        self._engine = engine
        self._dispatcher = dispatcher
        self._side = side
        self._random = Random(seed)
        self._groups = Groups(engine, side)
        self._vision = OriginalVision(engine, dispatcher, side)
        self._units = UnitCommands(dispatcher, side, self._groups)
        side.hand_over = self._hand_over
        setting = side.setting
        self._types = {word: number for number, word in enumerate(type_words(setting.types))}
        self._game_info = engine.add(INPUT_LINK, "game-info")
        engine.write(
            self._game_info,
            ("player-id", "num-players", "map-xdim", "map-ydim"),
            (setting.player, len(setting.teams), setting.width, setting.height),
        )
        self._results = engine.add(INPUT_LINK, "query-results")
        engine.write(self._results, _RESULTS, ("none", -1, -1))
        if side.dialect.early:
            engine.add(INPUT_LINK, "map")

    def write(self) -> None:
        hands, census = self._side.hands, self._side.perception.census[OWN].tolist()
        self._groups.write(self._units.waiting)
        self._vision.write()
        counts = [census[self._types[unit]] if unit in self._types else 0 for unit in UNITS]
        self._engine.write(
            self._game_info, _GAME_INFO, (hands.view.tick, hands.view.minerals, hands.purse.reserved, *counts)
        )
        self._dispatcher.changed.clear()  # outcomes show on the groups, and not on the commands

    def read(self, commands: Sequence[Command]) -> None:
        # Freeing a group must not undo the order that it is given in the same decision.
        for request in sorted(map(Request.of, commands), key=lambda request: request.name not in ENDING):
            try:
                status = self._take(request)
            except RefusedError as refusal:
                self._dispatcher.refusals[refusal.reason] += 1
                status = None if request.name in VISION_COMMANDS else "error"
            self._engine.write(request.node, ("added-to-queue", "status"), (1, status))

    def _take(self, request: Request) -> str | None:
        """The command's status, or None while it waits in the queue."""
        if request.name in UNIT_COMMANDS:
            self._units.enqueue(request)
            return None
        if request.name in VISION_COMMANDS:
            self._vision.look(request)
        elif request.name == "locate-building":
            self._locate(request)
        elif request.name == "increase-mineral-buffer":
            amount = self._side.hands.purse.reserved + request.number("value")
            obey(self._dispatcher, request, "reserve", amount=min(max(amount, 0), NO_LIMIT))
        elif request.name == "clear-mineral-buffer":
            obey(self._dispatcher, request, "reserve", amount=0)
        else:
            raise RefusedError("unknown-command")
        return "complete"

    def _locate(self, request: Request) -> None:
        setting, view = self._side.setting, self._side.hands.view
        number = self._types.get(request.coded("building", BUILDINGS))
        near, distance = (request.number("x"), request.number("y")), request.amount("distance")
        site = None
        if number is not None:
            site = locate(setting, view, setting.types[number], near, distance, self._random)
        self._groups.query = site or self._groups.query
        # Removed first, so that rules can tell a new answer from the last one even if they are alike.
        self._engine.write(self._results, _RESULTS, (None, None, None))
        self._engine.write(self._results, _RESULTS, ("locate-building", *(site or (-1, -1))))

    def _hand_over(self) -> None:
        for request, status in self._units.hand_over():
            self._engine.write(request.node, ("status",), (status,))
