"""What to attack, and from where."""

from dataclasses import dataclass
from typing import Final, Literal

import numpy as np
from scipy.spatial import KDTree

from sorts.model.kernel import Table
from sorts.model.places import Point, distances, middle
from sorts.spatial.atlas import Atlas, Route
from sorts.spatial.ground import Field, along

_MARCH: Final = (
    0.5  # what a tile of the march to a staging point counts for, against one of the attack from it
)
_BERTH: Final = 3  # tiles between a staging point and where its force opens fire
_ASIDE: Final = np.radians(35)  # how far a flank may lie from square
_CLUSTER: Final = 4  # tiles within which targets are taken in one blow
_FAR: Final = 64  # tiles of walking that halve a target's appeal


@dataclass(frozen=True)
class Approach:
    place: Point  # where to gather
    route: Route  # to there
    strike: Point  # where the force first has the target in range
    threat: float  # the worst between those two


@dataclass(frozen=True)
class Target:
    id: int
    place: Point
    value: int  # the cost of it, and of the like around it
    threat: float


def weakest_approach(atlas: Atlas, start: Point, target: Point, reach: float = 0) -> Approach | None:
    """A staging point outside the defenders' range, from which least fire is met on the way to the target.

    `reach` is how near the attackers must come. None if they cannot.
    """
    tolls, apart = atlas.tolls(1), np.abs(atlas.offsets(target))
    march = atlas.ground.walks(atlas.footing(start), tolls)
    posts = (apart <= max(reach, atlas.tile)) & np.isfinite(march.cost)
    if not posts.any():
        return None
    attack = atlas.ground.walks(posts, tolls)
    cost = attack.cost + _MARCH * march.cost
    outside = np.isfinite(cost) & (apart >= reach + _BERTH * atlas.tile)
    if outside.any():
        cost[~outside | (atlas.threat > atlas.threat[outside].min())] = np.inf
    place = _cheapest(atlas, cost)
    route, run = atlas.follow(march, tolls, start, place), attack.to(atlas.tile_of(place))
    assert route is not None and run is not None
    return Approach(place, route, atlas.middle(run[0]), float(along(atlas.threat, run).max()))


def flank(
    atlas: Atlas, start: Point, group: Table, side: Literal["left", "right", "best"] = "best"
) -> tuple[str, Route] | None:
    """A route to beside a group and outside its range. Left and right are as seen from `start`, facing it."""
    centre = middle(group)
    tolls, offsets = atlas.tolls(1), atlas.offsets(centre)
    march = atlas.ground.walks(atlas.footing(start), tolls)
    bearing = np.angle(offsets * ((complex(*centre) - complex(*start)) or 1).conjugate())
    spread = distances(group, centre).max()
    beyond = np.isfinite(march.cost) & (np.abs(offsets) >= spread + _BERTH * atlas.tile)
    # A flank is of use only if the group can be walked to from it, without a long way round.
    attack = atlas.ground.walks(atlas.footing(centre)).cost
    offers = []
    for name, square in (("left", -np.pi / 2), ("right", np.pi / 2)):
        fit = beyond & (np.abs(bearing - square) <= _ASIDE)
        if side in (name, "best") and fit.any():
            askew = np.abs(bearing - square) * np.abs(offsets) / atlas.tile
            closing = np.where(np.isfinite(attack), attack, np.abs(offsets) / atlas.tile)
            fit &= atlas.threat <= atlas.threat[fit].min()
            cost = np.where(fit, closing + askew + _MARCH * march.cost, np.inf)
            offers.append((float(atlas.threat[fit].min()), float(cost.min()), name, _cheapest(atlas, cost)))
    if not offers:
        return None
    *_, name, place = min(offers)
    route = atlas.follow(march, tolls, start, place)
    assert route is not None
    return name, route


def exposed_target(
    atlas: Atlas, start: Point, among: Table, strength: float = 0, most_threat: float = np.inf
) -> Target | None:
    """The OBJECT with most value around it, for its threat and the safest walk to it.

    Wounds add to a thing's appeal. `strength` is the attackers': a threat as great quarters the appeal.
    """
    if not len(among):
        return None
    places, kinds = np.column_stack((among["x"], among["y"])), atlas.types.table[among["type"]]
    cells = (places // atlas.tile).astype(np.int64).clip(0, np.array(atlas.terrain.shape[::-1]) - 1)
    walk = along(atlas.ground.walks(atlas.footing(start), atlas.tolls(1 / max(strength, 1))).cost, cells)
    threat = along(atlas.threat, cells)
    allowed = np.isfinite(walk) & (threat <= most_threat)
    if not allowed.any():
        return None
    pairs = KDTree(places).query_pairs(_CLUSTER * atlas.tile, output_type="ndarray")
    one, other = np.concatenate((pairs, pairs[:, ::-1])).T
    value = kinds["cost"] + np.bincount(one, kinds["cost"][other], len(among))
    frailty = 2 - among["hp"] / np.maximum(kinds["hp"], 1)
    appeal = (value + 1) * frailty / (1 + threat / max(strength, 1)) ** 2 / (1 + walk / _FAR)
    best = np.where(allowed, appeal, -np.inf).argmax()
    x, y = places[best].tolist()
    return Target(int(among["id"][best]), (x, y), int(value[best]), float(threat[best]))


def _cheapest(atlas: Atlas, cost: Field) -> Point:
    y, x = divmod(int(cost.argmin()), cost.shape[1])
    return atlas.middle((x, y))
