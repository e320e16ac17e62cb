"""What lies on the way between two points."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Final

import numpy as np
import shapely

from sorts.model.places import Point
from sorts.model.view import CLIFF, UNKNOWN
from sorts.spatial.atlas import Atlas
from sorts.spatial.ground import Cells, along, cells_on
from sorts.spatial.influence import fade, reach
from sorts.spatial.regions import Choke

_MOUTH: Final = 1.0  # the clearance, in tiles, that the ground gains where a choke opens out
_VIEW: Final = 6  # tiles beyond a choke that a force must see to know that nothing waits there


@dataclass(frozen=True)
class Gate:
    """A choke, as met from one side."""

    place: Point
    width: float
    hold: Point  # on the near side, in the open before its mouth
    beyond: Point  # a little way past it
    threat: float  # the worst from the one to the other


@dataclass(frozen=True)
class Passage:
    """All but `direct` and `cliffs` are of the shortest walk, and empty or None if there is none."""

    direct: float  # the straight distance
    cliffs: int  # separate stretches of cliff on the straight line
    length: float | None
    chokes: list[Choke]  # in order
    enemy_strength: float  # that bears on any of it
    unexplored: float  # its share that has never been seen
    way: Cells | None


def between(atlas: Atlas, start: Point, goal: Point) -> Passage:
    line = cells_on(atlas.tile_of(start), atlas.tile_of(goal))
    on_cliff = atlas.terrain[line[:, 1], line[:, 0]] == CLIFF
    cliffs = int(on_cliff[0]) + int((on_cliff[1:] & ~on_cliff[:-1]).sum())
    if (way := atlas.way(start, goal)) is None:
        return Passage(math.dist(start, goal), cliffs, None, [], 0.0, 0.0, None)
    corners = [start, *map(atlas.middle, atlas.ground.straighten(way)[1:-1].tolist()), goal]
    foes = atlas.guards(hostile=True)
    felt = np.array([reach(kind, atlas.tile) + fade(kind, atlas.tile) for kind in atlas.types])
    near = (
        shapely.distance(shapely.LineString(corners), shapely.points(foes["x"], foes["y"]))
        < felt[foes["type"]]
    )
    return Passage(
        math.dist(start, goal),
        cliffs,
        sum(math.dist(a, b) for a, b in pairwise(corners)),
        atlas.regions.crossed(way),
        float(atlas.types.strengths(foes[near]).sum()),
        float((atlas.terrain[way[:, 1], way[:, 0]] == UNKNOWN).mean()),
        way,
    )


def gate(atlas: Atlas, way: Cells, choke: Choke, stand_off: float) -> Gate:
    """One of a passage's chokes, with the place `stand_off` points before its mouth."""
    step = choke.step_on(way)
    clearance = atlas.regions.clearance
    wide = clearance >= clearance[choke.middle[1], choke.middle[0]] + _MOUTH
    # The walk may hug a wall, so the mouth is sought over all the ground on this side.
    depth = atlas.ground.walks(choke.middle).cost
    near = atlas.ground.walks((int(way[0, 0]), int(way[0, 1]))).cost
    this_side = np.isfinite(near) & (near < near[choke.middle[1], choke.middle[0]] + depth / 2)
    (left, right) = (complex(*end) for end in choke.ends)
    across = (atlas.offsets(atlas.middle(choke.middle)) * (right - left).conjugate()).imag
    before = way[max(step - 2, 0)]
    this_side &= np.sign(across) == np.sign(across[before[1], before[0]])
    hold = int(way[0, 0]), int(way[0, 1])
    if (this_side & wide).any():
        mouth = depth[this_side & wide].min()
        # Of the tiles at the right distance, the one with most room is square to the mouth.
        miss = 2 * np.abs(depth - max(mouth, mouth - _MOUTH - 1 + stand_off / atlas.tile)) - clearance
        y, x = divmod(int(np.where(this_side, miss, np.inf).argmin()), miss.shape[1])
        hold = x, y
    onward = way[step : step + _VIEW + 1]
    threat = max(along(atlas.threat, onward).max(), atlas.threat[hold[1], hold[0]])
    place = atlas.middle(choke.middle)
    return Gate(place, choke.width * atlas.tile, atlas.middle(hold), atlas.middle(onward[-1]), float(threat))
