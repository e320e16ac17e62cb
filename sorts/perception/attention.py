"""The zoom lens: the groups nearest the focus are seen in full, and the rest only as features by sector."""

import math
from typing import Final

import numpy as np

from sorts.model.kernel import Record, Table, kernel
from sorts.model.view import ENEMY, NEUTRAL, NOBODY, OWN
from sorts.perception.proximity import Longs

LOW_HEALTH: Final = 50  # percent

# A distance's bits sort as the distance does, and the last few can carry a slot along.
_SLOT_BITS: Final = 2**22 - 1


@kernel
def attend(
    groups: Table,
    focus: tuple[float, float],
    viewfield: tuple[float, float, float, float],
    limit: int,
    viewfield_limits: bool,
    held_stay: bool,
    attended: Table,
    maps: Longs,
    tracks: Table,
    work: Longs,
) -> int:
    """Copy the attended groups to `attended`, nearest first, and add the rest to `maps`. Return how many."""
    center_x, center_y, width, height = viewfield
    heap, chosen = work[0], work[1]
    waiting = staying = 0
    for slot in range(len(groups)):
        group = groups[slot]
        dx, dy = group["x"] - focus[0], group["y"] - focus[1]
        group["distance"] = math.sqrt(dx * dx + dy * dy)
        column, row = _third(group["x"] - center_x, width), _third(group["y"] - center_y, height)
        group["sector"] = NOBODY if column == NOBODY or row == NOBODY else 3 * row + column
        group["attended"] &= held_stay & group["held"]
        staying += group["attended"]
        if group["attended"] or group["sector"] != NOBODY or not viewfield_limits:
            heap[waiting] = np.float64(group["distance"]).view(np.int64) & ~_SLOT_BITS | slot
            waiting += 1

    for place in range(waiting // 2 - 1, -1, -1):
        _sink(heap, place, waiting)
    count = 0
    while waiting > 0 and (limit > 0 or staying > 0):
        group = groups[heap[0] & _SLOT_BITS]
        staying -= group["attended"]
        if limit > 0 and (group["sector"] != NOBODY or not viewfield_limits):
            group["attended"] = True
            limit -= 1
        if group["attended"]:
            chosen[count] = heap[0] & _SLOT_BITS
            count += 1
        waiting -= 1
        heap[0] = heap[waiting]
        _sink(heap, 0, waiting)

    for slot in range(len(groups)):
        group = groups[slot]
        counts = _feature_counts(group)
        for feature in range(len(counts)):
            if counts[feature] > 0:
                group["features"] |= 1 << feature
                if not group["attended"] and group["sector"] != NOBODY:
                    maps[0, feature, group["sector"]] += 1
                    maps[1, feature, group["sector"]] += counts[feature]

    for i in range(count):
        attended[i] = groups[chosen[i]]
    _find_foes(attended, count, heap)
    for i in range(count):
        groups[chosen[i]] = attended[i]
    for id_ in range(len(tracks)):
        track = tracks[id_]
        track["attended"] = track["slot"] != NOBODY and groups[track["slot"]]["attended"]
    return count


@kernel
def _third(offset: float, side: float) -> int:
    """Which third of the viewfield's side an offset from its centre is in, or NOBODY."""
    if not 2 * abs(offset) <= side:
        return NOBODY
    return int(6 * offset >= -side) + int(6 * offset >= side)


@kernel
def _feature_counts(group: Record) -> tuple[int, ...]:
    """How many members count toward each of FEATURES, in that order."""
    members, own, enemy = group["members"], group["side"] == OWN, group["side"] == ENEMY
    return (
        members * (group["side"] < ENEMY),
        members * enemy,
        group["workers"] * own,
        group["patches"] * 1,
        members * (group["moving"] > 0),
        members * ((group["health"] < LOW_HEALTH) & (group["unfinished"] == 0)),
        members * (own & group["under_attack"]),
        group["buildings"] * enemy,
        group["soldiers"] * enemy,
        (group["mobile"] - group["away"]) * (own & (not group["held"])),
    )


@kernel
def _sink(heap: Longs, place: int, size: int) -> None:
    """Restore a heap whose top is its least key."""
    key = heap[place]
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += heap[min(child + 1, size - 1)] < heap[child]
        if key < heap[child]:
            break
        heap[place], place = heap[child], child
    heap[place] = key


@kernel
def _find_foes(attended: Table, count: int, sides: Longs) -> None:
    """Give each group the nearest one on the opposing side; of equals, the one nearest the focus."""
    friends, enemies = 0, count  # friends fill `sides` from the front, and enemies from the back
    for i in range(count):
        if attended[i]["side"] == ENEMY:
            enemies -= 1
            sides[enemies] = i
        elif attended[i]["side"] != NEUTRAL:
            sides[friends] = i
            friends += 1
    for i in range(count):
        group = attended[i]
        if group["side"] == NEUTRAL:
            continue
        start, stop = (0, friends) if group["side"] == ENEMY else (enemies, count)
        least = 2**62
        for k in range(start, stop):
            foe = attended[sides[k]]
            dx = max(max(foe["x_min"] - group["x_max"], group["x_min"] - foe["x_max"]), 0)
            dy = max(max(foe["y_min"] - group["y_max"], group["y_min"] - foe["y_max"]), 0)
            square = dx * dx + dy * dy
            least = min(least, square * count + sides[k])
        if start < stop:
            square, nearest = least // count, least % count
            group["nearest_foe"], group["foe_distance"] = (
                attended[nearest]["id"],
                int(math.sqrt(square) + 0.5),
            )
