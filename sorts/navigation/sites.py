"""Where a building can go."""

from collections.abc import Iterable

import numpy as np
import shapely
from numpy.typing import NDArray

from sorts.model.kernel import Table
from sorts.model.unit_types import UnitType, UnitTypes
from sorts.model.view import AWAY, CLIFF, ENEMY, OWN, UNKNOWN, View
from sorts.navigation.navigator import Navigator, Point

Shapes = NDArray[np.object_]

_BATCH = 256  # candidates tested at once, nearest first
_MINING_RANGE = 16  # tiles; patches further than this from a depot are not mined from it


def find_site(
    navigator: Navigator,
    view: View,
    unit_type: UnitType | int,
    near: Point,
    distance: float = 0,
    taken: Iterable[tuple[UnitType | int, float, float]] = (),
) -> tuple[float, float] | None:
    """The centre of the nearest free footprint that is at least `distance` from `near`.

    It lies on explored ground, leaves a lane for the widest unit all round, and keeps off the lanes between
    depots and patches and off the `taken` sites.
    """
    setting, types = navigator.setting, navigator.setting.types
    kind = _kind(types, unit_type)
    lane = 2 * max(other.radius for other in types if other.speed > 0) + 2 * navigator.cell
    planned = [(x, y, _kind(types, other).width / 2, _kind(types, other).height / 2) for other, x, y in taken]
    walls = [
        _tiles(navigator, CLIFF),
        _hulls(navigator.fixed),
        _boxes(*np.reshape(planned, (-1, 4)).T),
    ]
    units = view.objects
    # Our own units and the sheep will be gone, or can be moved, by the time work starts.
    standing = (units["side"] == ENEMY) & (units["activity"] != AWAY)
    floors = [_tiles(navigator, UNKNOWN), _mining_lanes(navigator), _hulls(units[standing])]
    wall_tree, floor_tree = (shapely.STRtree(np.concatenate(shapes)) for shapes in (walls, floors))

    wide, high = kind.width / 2 + lane, kind.height / 2 + lane
    step = setting.tile / 2
    xs, ys = (
        axis.ravel()
        for axis in np.meshgrid(np.arange(0, setting.width, step), np.arange(0, setting.height, step))
    )
    away = np.hypot(xs - near[0], ys - near[1])
    inside = (xs >= wide) & (xs <= setting.width - wide) & (ys >= high) & (ys <= setting.height - high)
    explored = (
        navigator.terrain[(ys // setting.tile).astype(int), (xs // setting.tile).astype(int)] != UNKNOWN
    )
    room = navigator.clearance[(ys / navigator.cell).astype(int), (xs / navigator.cell).astype(int)]
    roomy = room >= min(wide, high, navigator.clearance.max())
    candidates = np.flatnonzero(inside & explored & roomy & (away >= distance))
    candidates = candidates[np.argsort(away[candidates], kind="stable")]
    for first in range(0, len(candidates), _BATCH):
        batch = candidates[first : first + _BATCH]
        x, y = xs[batch], ys[batch]
        free = np.ones(len(batch), np.bool_)
        free[wall_tree.query(_boxes(x, y, wide, high))[0]] = False
        free[floor_tree.query(_boxes(x, y, kind.width / 2, kind.height / 2), "intersects")[0]] = False
        if free.any():
            return float(x[free.argmax()]), float(y[free.argmax()])
    return None


def _kind(types: UnitTypes, unit_type: UnitType | int) -> UnitType:
    return unit_type if isinstance(unit_type, UnitType) else types[unit_type]


def _boxes(x: Table, y: Table, half_width: Table | float, half_height: Table | float) -> Shapes:
    return shapely.box(x - half_width, y - half_height, x + half_width, y + half_height)


def _hulls(things: Table) -> Shapes:
    rim = things["radius"]
    return _boxes(things["x"], things["y"], things["half_width"] + rim, things["half_height"] + rim)


def _tiles(navigator: Navigator, state: int) -> Shapes:
    """One box for each run of such tiles in a row."""
    tile = navigator.setting.tile
    rows, columns = np.nonzero(np.diff(navigator.terrain == state, axis=1, prepend=False, append=False))
    return np.asarray(
        shapely.box(columns[::2] * tile, rows[::2] * tile, columns[1::2] * tile, (rows[::2] + 1) * tile)
    )


def _mining_lanes(navigator: Navigator) -> Shapes:
    """The ground between each own depot and each patch near it."""
    fixed, types = navigator.fixed, navigator.setting.types.table
    depots = fixed[types["depot"][fixed["type"]] & (fixed["side"] == OWN)]
    patches = fixed[types["resource"][fixed["type"]]]
    apart = np.hypot(depots["x"][:, None] - patches["x"], depots["y"][:, None] - patches["y"])
    depot, patch = np.nonzero(apart < _MINING_RANGE * navigator.setting.tile)
    return np.asarray(shapely.convex_hull(shapely.union(_hulls(depots)[depot], _hulls(patches)[patch])))
