"""From a player's actions to the engine's orders.

The engine obeys an order to a busy or an enemy unit, and turns an illegal one into a long, silent wait. So only
legal orders to the player's own idle units get past here, and the rest are refused.
"""

import math

import numpy as np

from sorts.games.microrts.eye import Eye
from sorts.games.microrts.scenario import TILE
from sorts.games.microrts.state import (
    DIRECTIONS,
    HARVEST,
    PRODUCE,
    RETURN,
    STEP,
    STRIKE,
    Cell,
    Json,
    State,
    Unit,
)
from sorts.model import actions as act
from sorts.model.kernel import Table
from sorts.model.view import CLIFF, NOBODY


class _RefusedError(Exception):
    pass


def translate(actions: Table, eye: Eye, state: State) -> list[Json]:
    """Refusals are left in `eye`, for its next view."""
    rows = np.flatnonzero((actions["kind"] != act.NOTHING) & (actions["kind"] != act.STOP)).tolist()
    clerk, orders = _Clerk(eye, state), []
    for row in rows:
        unit = eye.units[row]
        if unit.owner == eye.player:
            try:
                orders.append({"unitID": unit.id, "unitAction": clerk.order(unit, *actions[row].item())})
            except _RefusedError as refusal:
                eye.refusals[unit.id] = refusal.args[0]
    return orders


def _require(condition: object, refusal: int) -> None:
    if not condition:
        raise _RefusedError(refusal)


class _Clerk:
    """It keeps one tick's orders from claiming the same cell or the same minerals."""

    def __init__(self, eye: Eye, state: State) -> None:
        self._eye, self._state, self._types = eye, state, eye.types
        self._taken: set[Cell] = set()
        self._stock = state.spendable[eye.player]

    def order(self, unit: Unit, x: float, y: float, _: float, kind: int, target: int, product: int) -> Json:
        _require(unit.action is None, act.BUSY)
        if kind in (act.ATTACK, act.DIG, act.DELIVER):
            rows = self._eye.view(self._state).rows
            _require(0 <= target < len(rows) and rows[target] != NOBODY, act.BAD_TARGET)
            other = self._eye.units[rows[target]]
            return self._strike(unit, other) if kind == act.ATTACK else self._carry(unit, other, kind)
        _require(math.isfinite(x) and math.isfinite(y), act.BAD_TARGET)
        cell = int(x // TILE), int(y // TILE)
        if kind == act.MOVE:
            return self._step(unit, cell)
        _require(kind in (act.BUILD, act.TRAIN) and 0 <= product < len(self._types), act.UNABLE)
        return self._produce(unit, cell, kind, product)

    def _strike(self, unit: Unit, other: Unit) -> Json:
        weapon = self._types[unit.type]
        _require(weapon.armed, act.UNABLE)
        _require(other.owner == 1 - unit.owner, act.BAD_TARGET)
        _require(math.dist(unit.cell, other.cell) <= weapon.range / TILE + 1, act.OUT_OF_REACH)
        return {"type": STRIKE, "x": other.cell[0], "y": other.cell[1]}

    def _carry(self, unit: Unit, other: Unit, kind: int) -> Json:
        digging, thing = kind == act.DIG, self._types[other.type]
        _require(self._types[unit.type].harvests and digging == (unit.minerals == 0), act.UNABLE)
        _require(thing.resource if digging else thing.depot and other.owner == unit.owner, act.BAD_TARGET)
        return {"type": HARVEST if digging else RETURN, "parameter": _direction(unit, other.cell)}

    def _step(self, unit: Unit, goal: Cell) -> Json:
        _require(self._types[unit.type].speed, act.UNABLE)
        nearer = [c for c in self._free_around(unit, goal) if math.dist(c, goal) < math.dist(unit.cell, goal)]
        _require(nearer, act.CROWDED)
        self._taken.add(nearer[0])
        return {"type": STEP, "parameter": _direction(unit, nearer[0])}

    def _produce(self, unit: Unit, cell: Cell, kind: int, product: int) -> Json:
        made, free = self._types[product], self._free_around(unit, cell)
        _require(
            made.name in self._types[unit.type].makes and made.building == (kind == act.BUILD), act.UNABLE
        )
        if made.building:
            _direction(unit, cell)
            _require(cell in free, act.BLOCKED_SITE)
        _require(free, act.CROWDED)
        _require(made.cost <= self._stock, act.TOO_FEW_MINERALS)
        self._stock -= made.cost
        self._taken.add(free[0])
        return {"type": PRODUCE, "parameter": _direction(unit, free[0]), "unitType": made.name.title()}

    def _free_around(self, unit: Unit, goal: Cell) -> list[Cell]:
        """The nearest to the goal first."""
        terrain, state = self._eye.terrain, self._state
        around = [(unit.cell[0] + dx, unit.cell[1] + dy) for dx, dy in DIRECTIONS]
        free = [
            (x, y)
            for x, y in around
            if 0 <= y < len(terrain) and 0 <= x < len(terrain[0]) and terrain[y, x] != CLIFF
            if (x, y) not in state.at and (x, y) not in state.claims and (x, y) not in self._taken
        ]
        return sorted(free, key=lambda cell: math.dist(cell, goal))


def _direction(unit: Unit, cell: Cell) -> int:
    offset = cell[0] - unit.cell[0], cell[1] - unit.cell[1]
    _require(offset in DIRECTIONS, act.OUT_OF_REACH)
    return DIRECTIONS.index(offset)
