"""Where a building can go on a grid."""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sorts.model.view import OWN, View
from sorts.navigation.navigator import Point
from sorts.navigation.tiles.board import FAR, WALL, Board

_TOUCHING = np.array([[1, 3, 1], [3, 0, 3], [1, 3, 1]])  # tiles that it would go to avoid a wall there
_MINING_RANGE = 8  # steps; a longer way from a depot to a patch has room for a detour


def find_tile(
    board: Board, view: View, near: Point, distance: float, taken: Iterable[Point]
) -> tuple[float, float] | None:
    """The middle of the nearest tile that own units can reach, at least `distance` from `near`.

    If it can, it touches nothing fixed, so that it shuts no way, and keeps off the miners' lanes.
    """
    fixed, types = board.navigator.fixed, board.navigator.setting.types.table
    own = view.objects[view.objects["side"] == OWN]
    walls = board.ground == WALL
    for x, y in (board.tile_of(site[0], site[1]) for site in taken):
        walls[y, x] = True
    possible = ~walls & (board.steps_from(board.tiles_of(own)) < FAR)
    depots = board.steps_from(board.tiles_of(own[types["depot"][own["type"]]]))
    patches = board.steps_from(board.tiles_of(fixed[types["resource"][fixed["type"]]]))
    trips = depots.astype(np.int64) + patches
    lanes = trips <= min(trips.min() + 1, _MINING_RANGE)
    ys, xs = np.indices(walls.shape)
    away = np.hypot((xs + 0.5) * board.tile - near[0], (ys + 0.5) * board.tile - near[1])
    possible &= away >= distance
    if not possible.any():
        return None
    cramped = (sliding_window_view(np.pad(walls, 1), (3, 3)) * _TOUCHING).max(axis=(2, 3)) + 3 * lanes
    cost = np.where(possible, away + board.tile * cramped, np.inf)
    return board.middle((int(xs.flat[cost.argmin()]), int(ys.flat[cost.argmin()])))
