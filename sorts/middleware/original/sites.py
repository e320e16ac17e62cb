"""`locate-building`.

Our `find-site` keeps to explored ground. Agents for the original ask for sites beyond it before any unit has
moved, and wait for an answer, so this tries bearings on a ring as the original did.
"""

import math
from random import Random
from typing import Final

from sorts.model.unit_types import UnitType
from sorts.model.view import AWAY, CLIFF, UNKNOWN, Setting, View

_BEARINGS: Final = 70


def locate(
    setting: Setting, view: View, kind: UnitType, near: tuple[int, int], distance: int, random: Random
) -> tuple[int, int] | None:
    """The centre of a clear footprint `distance` beyond the building's own reach, explored if one is."""
    half_width, half_height = kind.width / 2 + 1, kind.height / 2 + 1
    radius, tile = distance + (44 if kind.depot else 38), setting.tile
    things = view.objects[view.objects["activity"] != AWAY]
    across = things["half_width"] + things["radius"] + half_width
    down = things["half_height"] + things["radius"] + half_height
    unexplored = None
    for _ in range(_BEARINGS):
        bearing = random.uniform(0, math.tau)
        x, y = round(near[0] + radius * math.cos(bearing)), round(near[1] + radius * math.sin(bearing))
        left, right, top, bottom = x - half_width, x + half_width, y - half_height, y + half_height
        if left < 0 or top < 0 or right > setting.width or bottom > setting.height:
            continue
        ground = view.terrain[
            int(top / tile) : math.ceil(bottom / tile), int(left / tile) : math.ceil(right / tile)
        ]
        if (ground == CLIFF).any() or ((abs(things["x"] - x) < across) & (abs(things["y"] - y) < down)).any():
            continue
        if (ground != UNKNOWN).all():
            return x, y
        unexplored = unexplored or (x, y)
    return unexplored
