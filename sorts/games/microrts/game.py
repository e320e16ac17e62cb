"""The microRTS engine behind the `Game` interface."""

from collections.abc import Sequence
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from sorts.games.microrts import process
from sorts.games.microrts.eye import Eye
from sorts.games.microrts.names import ALL_SEEING, BOTS
from sorts.games.microrts.orders import translate
from sorts.games.microrts.scenario import TILE, GridScenario
from sorts.games.microrts.state import Json, State, read_types
from sorts.model.actions import ACTION
from sorts.model.kernel import Table
from sorts.model.view import CLIFF, GROUND, Setting, View


class MicroRTS:
    """Call `close` when done with it."""

    players = 2

    def __init__(self, scenario: GridScenario, seed: int, ticks: int | None = None) -> None:
        self.scenario = scenario
        self.ticks = scenario.ticks if ticks is None else ticks
        self.terrain = np.array(
            [[CLIFF if c == "#" else GROUND for c in row] for row in scenario.terrain], np.int8
        )
        self.engine = process.borrow()
        start = self.engine.ask("start", scenario.model_dump(), seed % 2**63)
        self.types = read_types(start["table"])
        self._eyes = [Eye(n, self.types, self.terrain, scenario.fog and n < 2) for n in range(3)]
        self._residents: set[int] = set()
        self._history = blake2b(self.terrain.tobytes(), digest_size=8)
        self._closed = False
        self._enter(start["state"])

    def seat(self, player: int, bot: str) -> None:
        """Let one of the engine's own bots play this seat. Actions given for it are then passed over."""
        self.engine.ask("seat", player, BOTS[bot], self.scenario.fog and bot not in ALL_SEEING)
        self._residents.add(player)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            process.give_back(self.engine)

    @property
    def tick(self) -> int:
        return self._state.tick

    @property
    def over(self) -> bool:
        return self.tick >= self.ticks or len(self._alive) < 2

    @property
    def winner(self) -> int | None:
        return min(self._alive) if len(self._alive) == 1 else None

    @property
    def scores(self) -> list[int]:
        """The cost of all that each player has standing. It decides nothing."""
        units = self._state.units.values()
        return [sum(self.types[u.type].cost for u in units if u.owner == n) for n in range(self.players)]

    @property
    def digest(self) -> str:
        return self._history.hexdigest()

    def setting(self, player: int) -> Setting:
        scenario, (height, width) = self.scenario, self.terrain.shape
        size = width * TILE, height * TILE, TILE
        return Setting(player, scenario.teams, self.types, *size, scenario.fog, scenario.ticks, grid=True)

    def view(self, player: int) -> View:
        return self._eyes[player].view(self._state)

    def everything(self) -> Table:
        """An OBJECT for all that lives, by world id. This is for onlookers: no player gets it."""
        return self.view(self.players).objects

    def world_ids(self, player: int) -> NDArray[np.int32]:
        """For each of a player's ids, the id in `everything`."""
        self.view(player)
        return np.array([self._eyes[self.players].names[id] for id in self._eyes[player].names], np.int32)

    def step(self, actions: Sequence[Table]) -> None:
        orders = [
            [] if player in self._residents else self._orders(player, given)
            for player, given in zip(range(self.players), actions, strict=True)
        ]
        self._enter(self.engine.ask("step", orders))

    def _orders(self, player: int, given: Table) -> list[Json]:
        shape = self.view(player).objects.shape
        if not isinstance(given, np.ndarray) or given.dtype != ACTION or given.shape != shape:
            raise ValueError(f"Player {player} must return no_actions(len(view.objects)), filled in")
        return translate(given, self._eyes[player], self._state)

    def _enter(self, state: Json) -> None:
        self._state = State(state, self.types)
        units, names = self._state.units.values(), self._eyes[self.players].names
        self._alive = {unit.owner for unit in units if unit.owner >= 0}
        for unit in units:
            names.setdefault(unit.id, len(names))
        figures = [(unit.type, unit.owner, unit.cell, unit.hp, unit.minerals) for unit in units]
        self._history.update(repr((figures, self._state.spendable)).encode())
