"""What is known: all that is in sight, and what was seen before the fog covered it."""

import math
from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import Table, blank_table, kernel
from sorts.model.view import ENEMY, IDLE, MOVING, NEUTRAL, NOBODY, OBJECT, Setting, View
from sorts.perception.proximity import Ints, Longs

SIDES: Final = NEUTRAL + 1
_LONG_AGO: Final = -(2**30)

# What perception keeps about an object from tick to tick, by id.
TRACK = np.dtype(
    [
        ("strength", "f8"),  # when last seen; 0 if unarmed
        ("type", "i4"),
        ("side", "i4"),
        ("last_seen", "i4"),  # ticks
        ("last_fired", "i4"),
        ("last_hit", "i4"),
        ("row", "i4"),  # in the table of what is known, or NOBODY
        ("group", "i4"),  # its group's id, or NOBODY
        ("slot", "i4"),  # a small number that stands for that group, or NOBODY
        ("alive", "?"),  # as far as the player knows
        ("held", "?"),
        ("attended", "?"),
    ],
    align=True,
)


class Memory:
    """Adds each view to what is known."""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self.tracks: Table = np.zeros(0, TRACK)
        self.known: Table = np.zeros(0, OBJECT)
        self.known_rows: Ints = np.zeros(0, np.int32)
        self.census: Longs = np.zeros((SIDES, len(setting.types)), np.int64)
        self.strength: Longs = np.zeros(SIDES, np.int64)
        tiles = (math.ceil(setting.height / setting.tile), math.ceil(setting.width / setting.tile))
        self.last_seen: Ints = np.full(tiles, -1, np.int32)
        self._sums = np.zeros(SIDES)

    def update(self, view: View, memory_ticks: int) -> None:
        ids, setting = len(view.rows), self._setting
        if ids > len(self.tracks):
            self._make_room(2 * ids)
        if view.visible.shape != self.last_seen.shape:
            raise ValueError(f"The view has {view.visible.shape} tiles, but the map {self.last_seen.shape}")
        known = blank_table(min(ids, len(view.objects) + len(self.known)), OBJECT)
        self.known_rows = np.empty(ids, np.int32)
        self.census = np.zeros(self.census.shape, np.int64)
        self.strength = np.empty(SIDES, np.int64)
        count = _remember(
            view.objects,
            view.rows,
            view.died,
            view.visible,
            view.tick,
            int(min(memory_ticks, -_LONG_AGO)) if setting.fog else 0,
            setting.tile,
            setting.types.table,
            self.tracks,
            self.known,
            known,
            self.known_rows,
            self.last_seen,
            self.census,
            self._sums,
            self.strength,
        )
        self.known = known[:count]

    def _make_room(self, ids: int) -> None:
        tracks = np.zeros(ids, TRACK)
        tracks[["row", "group", "slot"]] = NOBODY
        tracks[["last_seen", "last_fired", "last_hit"]] = _LONG_AGO
        tracks[: len(self.tracks)] = self.tracks
        self.tracks = tracks


@kernel
def _remember(
    objects: Table,
    rows: Ints,
    died: Ints,
    visible: NDArray[np.bool_],
    tick: int,
    memory_ticks: int,
    tile: int,
    types: Table,
    tracks: Table,
    before: Table,
    known: Table,
    known_rows: Ints,
    last_seen: Ints,
    census: Longs,
    sums: NDArray[np.float64],
    strength: Longs,
) -> int:
    """Fill `known` by rising id from the view and from what was known `before`. Return its length."""
    tiles_down, tiles_across = visible.shape
    for y in range(tiles_down):
        for x in range(tiles_across):
            # Ticks only rise, and this form needs no branch.
            last_seen[y, x] = max(last_seen[y, x], np.int32(visible[y, x] * (tick + 1) - 1))
    for i in range(len(died)):
        tracks[died[i]]["alive"] = False
    for side in range(SIDES):
        sums[side] = 0.0

    count = 0
    for id_ in range(len(rows)):
        track = tracks[id_]
        keep = rows[id_] != NOBODY
        if keep:
            known[count] = objects[rows[id_]]
            seen = known[count]
            track["type"], track["side"] = seen["type"], seen["side"]
            track["strength"] = math.sqrt(max(seen["hp"], 0) * types[seen["type"]]["damage_rate"])
            track["last_seen"], track["alive"] = tick, True
            if seen["shooting"]:
                track["last_fired"] = tick
            if seen["hit"] > 0:
                track["last_hit"] = tick
        elif memory_ticks <= 0 or track["side"] < ENEMY:  # fog never hides one's own team
            track["alive"] = False
        elif track["alive"] and track["row"] != NOBODY:
            known[count] = before[track["row"]]
            lost = known[count]
            # One that walks out of sight goes a step further, since its last place is seen to be empty.
            lost["x"] = min(max(lost["x"] + lost["vx"], 0.0), tiles_across * tile - 1e-6)
            lost["y"] = min(max(lost["y"] + lost["vy"], 0.0), tiles_down * tile - 1e-6)
            lost["vx"] = lost["vy"] = lost["hit_dx"] = lost["hit_dy"] = 0.0
            lost["hit"], lost["shooting"], lost["target"] = 0, False, NOBODY
            if lost["activity"] == MOVING:
                lost["activity"] = IDLE
            mobile = types[track["type"]]["speed"] > 0
            faded = mobile and tick - track["last_seen"] > memory_ticks
            keep = not faded and not visible[int(lost["y"] / tile), int(lost["x"] / tile)]
            track["alive"] = keep or (mobile and track["side"] == ENEMY)

        if keep:
            track["row"] = known_rows[id_] = count
            count += 1
        else:
            track["row"] = known_rows[id_] = track["group"] = track["slot"] = NOBODY
            track["held"] = False
        if track["alive"]:
            census[track["side"], track["type"]] += 1
            if types[track["type"]]["soldier"]:
                sums[track["side"]] += track["strength"]
    for side in range(SIDES):
        strength[side] = int(sums[side] + 0.5)
    return count
