"""Where a template puts a building."""

import math
from collections import Counter
from typing import Final

import numpy as np

from sorts.model.kernel import Table
from sorts.model.places import Point
from sorts.model.unit_types import UnitType, UnitTypes
from sorts.model.view import OWN
from sorts.navigation.navigator import Navigator
from sorts.strategy.base_ground import Ground, Points, along, crosses_cliff, widest
from sorts.strategy.base_templates import Template, fits

# Distances in tiles.
REACH: Final = 16  # of a base, from its centre
_FOG: Final = 8  # how much farther a building goes to stand on ground that has been seen
_CRAMPED: Final = 2  # and to have no cliff in its lane

_TRIES: Final = 48  # places to check; the first half may be beside a cliff
_WAY_ROUND: Final = 1.5  # reaches that the walk from the centre may take
_COMPACT: Final = 0.7  # the pull of the centre, where that of the building's side is 1


def centers(types: UnitTypes, fixed: Table, template: Template) -> Table:
    suits = np.array([fits(template.center, kind) for kind in types])
    found: Table = fixed[suits[fixed["type"]] & (fixed["side"] == OWN)]
    return found


def buildings_by_base(tile: int, fixed: Table, hubs: Table) -> list[Counter[int]]:
    """For each centre, the own buildings by type that are nearest to it and within its reach."""
    counts = [Counter[int]() for _ in hubs]
    for number, x, y in fixed[fixed["side"] == OWN][["type", "x", "y"]].tolist() if counts else ():
        away = np.maximum(np.abs(hubs["x"] - x), np.abs(hubs["y"] - y))
        counts[away.argmin()][number] += bool(away.min() <= REACH * tile)
    return counts


def find_plot(
    navigator: Navigator,
    fixed: Table,
    standing: Table,
    kind: UnitType,
    template: Template,
    center: Point,
    toward: Point,
) -> tuple[Point, bool] | None:
    """A place for the building, and whether its ground has been seen.

    It keeps off the units that are `standing`. The enemy is expected from `toward`.
    """
    tile = navigator.setting.tile
    ground = Ground(navigator, fixed, kind, center, REACH * tile)
    for x, y, radius in standing[["x", "y", "radius"]].tolist():
        ground.keep_off(x, y, radius, radius)
    approach = _approach(navigator, center, toward)
    away = np.hypot(*(approach - center).T)
    front = approach[np.argmax(away >= min(template.front * tile, away.max()))]
    heading, width = math.atan2(front[1] - center[1], front[0] - center[0]), template.opening_width * tile
    for n in range(template.openings):
        angle = heading + math.tau * n / template.openings
        end = center + REACH * tile * np.array([math.cos(angle), math.sin(angle)])
        ground.keep_off_way(np.array([center, end]) if n else approach[away <= REACH * tile], width)
    zone = template.zone(kind)
    x, y = center if zone is None else 2 * np.array(center) - front if zone == "protected" else front
    cost = ground.distances((x, y)) + _COMPACT * ground.distances(center) + _FOG * tile * ~ground.explored
    cost += _CRAMPED * tile * ~ground.roomy
    for tries in range(_TRIES):
        if tries == _TRIES // 2:
            ground.free &= ground.roomy
        if not ground.free.any():
            break
        best = int(np.where(ground.free, cost, np.inf).argmin())
        place, explored = ground.place(best)
        if not ground.cuts_nothing(best):
            ground.free &= ground.roomy | (ground.distances(place) > tile)
        elif navigator.distance(center, place, widest(navigator)) > _WAY_ROUND * REACH * tile:
            ground.keep_off(*place, 0, 0)  # cliffs cut it off from this base
        else:
            return place, explored
    return None


def _approach(navigator: Navigator, center: Point, toward: Point) -> Points:
    """The way from a base to the enemy. A side that cliffs shield is not on it, and so needs no defence."""
    way = navigator.path(toward, center, widest(navigator))
    way = np.array([toward]) if way is None else way
    # The path ends at any wall of the central building, so it is cut short where the centre comes in view.
    hidden = crosses_cliff(navigator, way, np.array([center]))[:, 0]
    last = len(way) - 1 if hidden.all() else int(hidden.argmin())
    return along(np.concatenate(([center], way[last::-1])), navigator.cell)
