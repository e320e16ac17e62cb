"""What one player knows of the world on one tick. Nothing that fog hides is in it."""

from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import Table
from sorts.model.mail import Mailbox
from sorts.model.unit_types import UnitTypes

NOBODY: Final = -1

# Whose an object is, as this player sees it.
OWN: Final = 0
ALLY: Final = 1
ENEMY: Final = 2
NEUTRAL: Final = 3

# What an object is doing.
IDLE: Final = 0
MOVING: Final = 1
DIGGING: Final = 2
AWAY: Final = 3  # a builder, off the map until its building stands; only its owner sees it, at the site
TRAINING: Final = 4
UNFINISHED: Final = 5  # a building under construction

# Tiles.
UNKNOWN: Final = -1
GROUND: Final = 0
CLIFF: Final = 1

OBJECT = np.dtype(
    [
        ("x", "f8"),  # the centre
        ("y", "f8"),
        ("vx", "f8"),  # how far it moved on the last tick
        ("vy", "f8"),
        ("radius", "f8"),  # the hull is a box of these half sides, rounded out by the radius
        ("half_width", "f8"),
        ("half_height", "f8"),
        ("hit_dx", "f8"),  # unit vector toward where the last tick's hits came from
        ("hit_dy", "f8"),
        ("id", "i4"),  # counts from 0 in the order that this player first saw things, so it reveals nothing
        ("type", "i4"),
        ("owner", "i4"),  # neutral objects carry the number of players
        ("side", "i4"),  # OWN, ALLY, ENEMY or NEUTRAL
        ("hp", "i4"),
        ("activity", "i4"),
        ("minerals", "i4"),  # carried by a worker, or left in a patch
        ("reload", "i4"),  # ticks until the weapon is ready; at 0 an attack ordered now fires
        ("target", "i4"),  # the id of what it shot on the last tick or is digging, if that is in sight
        ("hit", "i4"),  # damage taken on the last tick
        ("remaining", "i4"),  # own only: ticks until its training or building ends
        ("product", "i4"),  # own only: the type that it is making, or NOBODY
        ("refusal", "i4"),  # own only: why its last action was refused (see `actions.REFUSALS`), or 0
        ("shooting", "?"),  # it fired on the last tick
        ("blocked", "?"),  # own only: an obstacle ended its move on the last tick
    ],
    align=True,
)


@dataclass(frozen=True, slots=True)
class Setting:
    """What a player is told before the first tick."""

    player: int
    teams: tuple[int, ...]  # each player's team
    types: UnitTypes
    width: int  # points
    height: int
    tile: int  # points along a tile's side
    fog: bool
    ticks: int  # the game's official length
    # On a grid each object fills one tile, and steps to or works on one of its four neighbours. An action takes
    # effect when it ends, and cannot be dropped: `reload` counts down to that, and (vx, vy) is the step under way.
    # A builder is AWAY where it stands, in sight of all, and its building appears finished.
    grid: bool = False

    @property
    def allies(self) -> list[int]:
        return [
            n for n, team in enumerate(self.teams) if team == self.teams[self.player] and n != self.player
        ]


@dataclass(slots=True)
class View:
    """A player must not change these arrays. `objects` is fresh each tick; the others may be reused."""

    tick: int
    minerals: int
    objects: Table  # of OBJECT: all that is in sight, by rising id
    rows: NDArray[np.int32]  # for every id given out so far, its row in `objects`, or NOBODY
    died: NDArray[np.int32]  # ids seen to die, or to run out, on the last tick
    roster: int  # changes whenever the ids in `objects` do; while it stays, so does every row
    terrain: NDArray[np.int8]  # [tile y, tile x]: UNKNOWN, GROUND or CLIFF
    terrain_version: int  # changes whenever `terrain` does
    visible: NDArray[np.bool_]  # [tile y, tile x]: in sight now
    claims: NDArray[np.int32] | None = (
        None  # on a grid, [tile y, tile x]: the row that will fill it, or NOBODY
    )
    mail: Mailbox | None = None  # for a player that has allies
