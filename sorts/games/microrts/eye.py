"""One player's view of the engine's state."""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.games.microrts.scenario import TILE
from sorts.games.microrts.state import HARVEST, PRODUCE, RETURN, STEP, STRIKE, State, Unit
from sorts.model.unit_types import UnitTypes
from sorts.model.view import AWAY, DIGGING, ENEMY, IDLE, MOVING, NEUTRAL, NOBODY, OBJECT, OWN, TRAINING, View

_ACTIVITIES: Final[dict[int | None, int]] = {STEP: MOVING, HARVEST: DIGGING, PRODUCE: TRAINING}
_NEUTRAL_OWNER: Final = 2


class Eye:
    """It numbers things in the order that it sees them, since the engine's IDs tell what fog hides."""

    def __init__(self, player: int, types: UnitTypes, terrain: NDArray[np.int8], fog: bool) -> None:
        self.player, self.types, self.terrain, self.fog = player, types, terrain, fog
        self.names: dict[int, int] = {}  # by the engine's ID
        self.units: list[Unit] = []  # for each row of the view
        self.refusals: dict[int, int] = {}  # by the engine's ID, from the last tick
        self._visible = np.ones(terrain.shape, np.bool_)
        self._view: View | None = None
        self._roster = 0

    def view(self, state: State) -> View:
        if self._view is None or self._view.tick != state.tick:
            self._view = self._look(state)
        return self._view

    def _look(self, state: State) -> View:
        names, before = self.names, {unit.id: unit for unit in self.units}
        seen = self._in_sight(state) if self.fog else list(state.units.values())
        for unit in seen:
            names.setdefault(unit.id, len(names))
        seen.sort(key=lambda unit: names[unit.id])
        self.units, ids = seen, [names[unit.id] for unit in seen]
        self._roster += list(before) != [unit.id for unit in seen]
        rows = np.full(len(names), NOBODY, np.int32)
        rows[ids] = np.arange(len(ids))
        died = [
            names[unit.id]
            for unit in before.values()
            if unit.id not in state.units and (unit.owner == self.player or self._sees(unit))
        ]
        claims = np.full(self.terrain.shape, NOBODY, np.int32)
        for (x, y), unit in state.claims.items():
            if self._sees(unit):
                claims[y, x] = rows[names[unit.id]]
        objects = np.array([self._record(unit, before.get(unit.id, unit), state) for unit in seen], OBJECT)
        self.refusals = {}
        stock = state.spendable[self.player] if self.player < _NEUTRAL_OWNER else 0
        ground = self.terrain, 0, self._visible, claims
        return View(state.tick, stock, objects, rows, np.array(died, np.int32), self._roster, *ground)

    def _sees(self, unit: Unit) -> bool:
        return not self.fog or bool(self._visible[unit.cell[1], unit.cell[0]])

    def _in_sight(self, state: State) -> list[Unit]:
        ys, xs = np.ogrid[: self.terrain.shape[0], : self.terrain.shape[1]]
        self._visible = np.zeros(self.terrain.shape, np.bool_)
        for unit in state.units.values():
            if unit.owner == self.player:
                (x, y), sight = unit.cell, self.types[unit.type].sight / TILE
                self._visible |= (xs - x) ** 2 + (ys - y) ** 2 <= sight**2
        return [unit for unit in state.units.values() if self._sees(unit)]

    def _record(self, unit: Unit, before: Unit, state: State) -> tuple[float, ...]:
        kind, (x, y), action = self.types[unit.type], unit.cell, unit.action
        speed = kind.speed if action == STEP else 0
        activity = AWAY if action == PRODUCE and kind.speed else _ACTIVITIES.get(action, IDLE)
        target = state.at.get(unit.aim) if action in (HARVEST, STRIKE) else None
        side = NEUTRAL if unit.owner < 0 else OWN if unit.owner == self.player else ENEMY
        return (
            *((x + 0.5) * TILE, (y + 0.5) * TILE, (unit.aim[0] - x) * speed, (unit.aim[1] - y) * speed),
            *(kind.radius, kind.width / 2, kind.height / 2, 0, 0),
            *(self.names[unit.id], unit.type, _NEUTRAL_OWNER if side == NEUTRAL else unit.owner, side),
            *(unit.hp if kind.hp else 0, activity, 0 if action == RETURN else unit.minerals, unit.left),
            self.names[target.id] if target and self._sees(target) else NOBODY,
            *(before.hp - unit.hp, unit.left if action == PRODUCE else 0, unit.product),
            *(self.refusals.get(unit.id, 0), action == STRIKE, False),
        )
