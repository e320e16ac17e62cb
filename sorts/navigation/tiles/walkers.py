"""Walking on a grid. A step takes many ticks, so each is planned afresh when the last one ends."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from sorts.model.actions import MOVE, NOTHING
from sorts.model.kernel import Table
from sorts.model.view import CLIFF, NOBODY, View
from sorts.navigation.clearance import Points
from sorts.navigation.navigator import Navigator, Point
from sorts.navigation.tiles.board import FREE, PATCH, Board, Grid, Tile
from sorts.navigation.walking import ARRIVED, NO_PATH, STUCK

_GIVE_WAY: Final = 22  # ticks of standing in a queue, before a unit steps aside to break a deadlock
_PATIENCE: Final = 80
_HELD_UP: Final = 8  # ticks of that, after which it counts as stuck


@dataclass
class _Walk:
    goal: Tile
    reach: float | None  # tiles; None is beside the goal, and not on it
    crowd: float = 0  # tiles within which a unit that can get no nearer has arrived
    waited: int = 0


class TileWalkers:
    """It takes the orders of `Walkers`, and ends them with the same events. All go at their own top speed."""

    def __init__(self, navigator: Navigator) -> None:
        self.board = Board(navigator)
        self.walking_ticks = self.stuck_ticks = 0
        self._walks: dict[int, _Walk] = {}
        self._ended: dict[int, int] = {}

    def go(
        self, view: View, ids: Sequence[int], goal: Point, tolerance: float = 4.0, speed: float = 0
    ) -> None:
        tile = self.board.tile_of(goal[0], goal[1])
        if view.terrain[tile[1], tile[0]] == CLIFF:
            ys, xs = np.nonzero(view.terrain != CLIFF)
            nearest = np.hypot(xs - tile[0], ys - tile[1]).argmin()
            tile = int(xs[nearest]), int(ys[nearest])
        reach = tolerance / self.board.tile
        for unit in ids:
            self._begin(unit, _Walk(tile, reach, reach + math.sqrt(len(ids))))

    def approach(self, view: View, unit: int, target: int, reach: float, via: Points | None = None) -> None:
        """Send a unit to stand beside an object, in sight or remembered, where that is now."""
        row, fixed = view.rows[target], self.board.navigator.fixed
        found = view.objects[row : row + 1] if row != NOBODY else fixed[fixed["id"] == target]
        if len(found):
            self._begin(unit, _Walk(self.board.tile_of(found[0]["x"], found[0]["y"]), None))
        else:
            self.halt(unit)
            self._ended[unit] = NO_PATH

    def approach_box(
        self, view: View, unit: int, x: float, y: float, half_width: float, half_height: float, reach: float
    ) -> None:
        self._begin(unit, _Walk(self.board.tile_of(x, y), None))

    def halt(self, unit: int) -> None:
        self._walks.pop(unit, None)
        self._ended.pop(unit, None)

    def walking(self, unit: int) -> bool:
        return unit in self._walks or unit in self._ended

    def route(self, unit: int) -> Points:
        walk = self._walks.get(unit)
        return np.zeros((0, 2)) if walk is None else np.array([self.board.middle(walk.goal)])

    def intention(self, view: View, unit: int, here: Tile) -> Tile | None:
        """The free tile that it would step to now, if any."""
        walk = self._walks.get(unit)
        if walk is None or _is_there(walk, here):
            return None
        ahead = self._ahead(view, walk, here)
        return ahead if ahead and self._is_free(view, ahead) else None

    def step(self, view: View, actions: Table) -> list[tuple[int, int]]:
        """Move the walkers that are free and have no action yet. Returns each (id, ARRIVED | NO_PATH | STUCK)."""
        for dead in view.died.tolist():
            self.halt(dead)
        self.walking_ticks += len(self._walks)
        free = (view.objects["reload"] == 0) & (actions["kind"] == NOTHING)
        for unit, x, y in view.objects[["id", "x", "y"]][free].tolist() if self._walks else ():
            if walk := self._walks.get(unit):
                event = self._advance(view, walk, self.board.tile_of(x, y), actions[view.rows[unit] :])
                if event is not None:
                    del self._walks[unit]
                    self._ended[unit] = event
        ended = list(self._ended.items())
        self._ended.clear()
        return ended

    def _begin(self, unit: int, walk: _Walk) -> None:
        self._ended.pop(unit, None)
        self._walks[unit] = walk

    def _advance(self, view: View, walk: _Walk, here: Tile, actions: Table) -> int | None:
        if _is_there(walk, here):
            return ARRIVED
        ahead = self._ahead(view, walk, here)
        if ahead is None:
            return NO_PATH
        if not self._is_free(view, ahead):
            if math.dist(here, walk.goal) <= walk.crowd:
                return ARRIVED
            walk.waited += 1
            self.stuck_ticks += walk.waited > _HELD_UP
            if walk.waited > _PATIENCE:
                return STUCK
            aside = [tile for tile in self.board.around(here) if self._is_free(view, tile)]
            if walk.waited % _GIVE_WAY or not aside or self.board.tolls(view)[ahead[1], ahead[0]] == PATCH:
                return None
            ahead = aside[view.tick % len(aside)]
        self.board.claim(view, ahead)
        actions[0] = (*self.board.middle(ahead), 0, MOVE, NOBODY, NOBODY)
        return None

    def _ahead(self, view: View, walk: _Walk, here: Tile) -> Tile | None:
        if here == walk.goal:  # it stands on the site that it is to build on
            return min(self.board.around(here), key=lambda tile: not self._is_free(view, tile), default=None)
        goals: Grid = np.array([walk.goal], np.int32)
        return self.board.next_tile(view, here, goals)

    def _is_free(self, view: View, tile: Tile) -> bool:
        return bool(self.board.tolls(view)[tile[1], tile[0]] == FREE)


def _is_there(walk: _Walk, here: Tile) -> bool:
    distance = math.dist(here, walk.goal)
    return distance == 1 if walk.reach is None else distance <= walk.reach
