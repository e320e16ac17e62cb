"""What the combat kernels know of each own unit, and how they find its neighbours."""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import Record, Table, kernel
from sorts.model.view import AWAY, ENEMY, NOBODY, OWN

Ints = NDArray[np.int32]

# By id. A unit under no attack order is all zeros, and only fires at what is near.
FIGHTER = np.dtype(
    [
        ("post_x", "f8"),  # its place on the firing arc, if it is `posted`
        ("post_y", "f8"),
        ("anchor_x", "f8"),
        ("anchor_y", "f8"),
        ("leash", "f8"),  # how far from the anchor it will go to fight; 0 is any distance
        ("detour", "f8"),  # steps that it will walk for its prey or its victim
        ("prey", "i4"),  # the type that it is `matched` with
        ("victim", "i4"),  # the id on which it is `fixed`
        ("target", "i4"),  # the id that its squad is heading for, or NOBODY on an attack-move
        ("tactic", "i4"),
        ("prefer", "i4"),
        ("last_fired", "i4"),
        ("enlisted", "?"),
        ("spare", "?"),  # it leaves the enemy's shots to others when hurt
        ("contact", "?"),
        ("posted", "?"),
        ("matched", "?"),
        ("fixed", "?"),
        ("steered", "?"),  # on the last tick, by the coordinator and not along a path
    ],
    align=True,
)

CELL: Final = 128.0  # about a weapon's range, so a search reads few cells
LURKING: Final = 48  # ticks for which an enemy that left sight is still reckoned with
FRIENDS: Final = 0
FOES: Final = 1


@kernel
def add_lurkers(
    objects: Table, rows: Ints, known: Table, tracks: Table, types: Table, tick: int, scene: Table
) -> int:
    """Copy the view, and add the enemy soldiers that have just gone into the fog. Returns the scene's length."""
    count = len(objects)
    for row in range(count):
        scene[row] = objects[row]
    for thing in known:
        age = tick - tracks[thing["id"]]["last_seen"]
        if rows[thing["id"]] == NOBODY and types[thing["type"]]["soldier"] and age <= LURKING:
            scene[count] = thing
            scene[count]["reload"] = max(thing["reload"] - age, 0)
            count += 1
    return count


@kernel
def index_sides(objects: Table, types: Table, cells: Ints, following: Ints) -> int:
    """Chain the rows of own units and of enemies by cell, in `cells[side, y, x]`. Returns the enemies' number."""
    _, rows, columns = cells.shape
    for j in range(rows):
        for i in range(columns):
            cells[FRIENDS, j, i] = cells[FOES, j, i] = NOBODY
    foes = 0
    for row in range(len(objects)):
        thing = objects[row]
        kind = types[thing["type"]]
        foe = thing["side"] == ENEMY and kind["hp"] > 0
        if foe or (thing["side"] == OWN and kind["speed"] > 0 and thing["activity"] != AWAY):
            side = FOES if foe else FRIENDS
            j, i = min(int(thing["y"] / CELL), rows - 1), min(int(thing["x"] / CELL), columns - 1)
            following[row], cells[side, j, i] = cells[side, j, i], row
            foes += foe
    return foes


@kernel
def neighbours(
    objects: Table, row: int, side: int, reach: float, bulk: float, cells: Ints, following: Ints, found: Ints
) -> int:
    """List the rows of a side's objects within `reach` of a unit. No hull extends over `bulk` from its centre."""
    unit = objects[row]
    x, y, span = unit["x"], unit["y"], reach + unit["radius"] + bulk
    _, rows, columns = cells.shape
    count = 0
    for j in range(max(int((y - span) / CELL), 0), min(int((y + span) / CELL), rows - 1) + 1):
        for i in range(max(int((x - span) / CELL), 0), min(int((x + span) / CELL), columns - 1) + 1):
            other = cells[side, j, i]
            while other != NOBODY:
                thing = objects[other]
                dx = max(abs(thing["x"] - x) - thing["half_width"] - unit["half_width"], 0.0)
                dy = max(abs(thing["y"] - y) - thing["half_height"] - unit["half_height"], 0.0)
                limit = reach + unit["radius"] + thing["radius"]
                if other != row and dx * dx + dy * dy <= limit * limit:
                    found[count] = other
                    count += 1
                other = following[other]
    return count


@kernel
def mean_hit(weapon: Record, victim: Record) -> float:
    """What a shot by one type is expected to take off another."""
    return float(max((weapon["min_damage"] + weapon["max_damage"]) / 2 - victim["armor"], 0.01))


@kernel
def favour(fighter: Record, foe: Record) -> int:
    """One for being of the type that a fighter is matched with, and one for being its victim."""
    matched = fighter["matched"] and foe["type"] == fighter["prey"]
    return int(matched) + int(fighter["fixed"] and foe["id"] == fighter["victim"])
