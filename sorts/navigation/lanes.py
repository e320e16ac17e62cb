"""Keeping to one side, so that traffic in the other direction has room between a way and the walls on its left."""

import math
from typing import Final

from sorts.model.kernel import kernel
from sorts.navigation.clearance import Field, Points, clearance_at

_SPACING: Final = 5.0  # points between the places at which a way is tested
_PROBE: Final = 0.5  # and between those across it
_TAPER: Final = 0.4  # how fast the lanes part, from each end of a way
_NEEDLESS: Final = 0.7  # points; a post that bends the way by less is left out


@kernel
def _room(
    clearance: Field, cell: float, x: float, y: float, dx: float, dy: float, radius: float, most: float
) -> float:
    """How far a unit could shift in a direction."""
    shift = 0.0
    while shift < most:
        spare = clearance_at(clearance, cell, x + dx * (shift + _PROBE), y + dy * (shift + _PROBE)) - radius
        if spare < 0:
            return shift
        shift += _PROBE + spare
    return most


@kernel
def _add(lane: Points, count: int, x: float, y: float, post: bool) -> int:
    """Add a waypoint, less the posts before it that a taut string would not touch."""
    while lane[count - 1, 2]:
        dx, dy = x - lane[count - 2, 0], y - lane[count - 2, 1]
        off_x, off_y = lane[count - 1, 0] - lane[count - 2, 0], lane[count - 1, 1] - lane[count - 2, 1]
        if off_x * dy - off_y * dx > _NEEDLESS * math.sqrt(dx * dx + dy * dy):
            break
        count -= 1
    lane[count, 0], lane[count, 1], lane[count, 2] = x, y, post
    return count + 1


@kernel
def lay_lane(way: Points, clearance: Field, cell: float, radius: float, width: float, lane: Points) -> int:
    """Write a way's waypoints as (x, y, 0), and posts to keep on the left as (x, y, 1). Returns how many."""
    total = gone = 0.0
    for n in range(len(way) - 1):
        total += math.hypot(way[n + 1, 0] - way[n, 0], way[n + 1, 1] - way[n, 1])
    lane[0, 0], lane[0, 1], lane[0, 2], count = way[0, 0], way[0, 1], 0.0, 1
    for n in range(len(way) - 1):
        dx, dy = way[n + 1, 0] - way[n, 0], way[n + 1, 1] - way[n, 1]
        span = max(math.hypot(dx, dy), 1e-9)
        dx, dy, parts, shift = dx / span, dy / span, int(span / _SPACING) + 1, 0.0
        for part in range(parts + 1):
            along = span * part / parts
            x, y = way[n, 0] + dx * along, way[n, 1] + dy * along
            wanted = min(width, (min(gone + along, total - gone - along) - width) * _TAPER)
            wanted -= _room(clearance, cell, x, y, -dy, dx, radius, wanted)
            shift = _room(clearance, cell, x, y, dy, -dx, radius, wanted)
            if shift > 0 and count < len(lane) - len(way):
                count = _add(lane, count, x + dy * shift, y - dx * shift, True)
        gone += span
        if count < len(lane) and (shift <= 0 or n == len(way) - 2):
            count = _add(lane, count, way[n + 1, 0], way[n + 1, 1], False)
    return count
