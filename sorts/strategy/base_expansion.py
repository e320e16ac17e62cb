"""The best known mineral field for a new base, and the place for its depot."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from sorts.model.kernel import Table
from sorts.model.places import Point, distances
from sorts.model.unit_types import UnitType
from sorts.model.view import ENEMY
from sorts.navigation.navigator import Navigator
from sorts.perception import group
from sorts.strategy.base_ground import Ground, crosses_cliff
from sorts.strategy.forecast import HAUL, hauls

# Distances in tiles.
_NEIGHBOURS: Final = 3  # between the patches of one field
_FAR: Final = 20  # a walk that halves a field's worth
_ROUND_CLIFF: Final = 4  # what a cliff in the way adds to a haul
_MENACE: Final = 20  # from a field, within which an enemy counts as a danger to it

_STRONG: Final = 50  # an enemy's strength that halves a field's worth
_RIVALS: Final = 3  # fields whose sites are compared
_PLACES: Final = 400  # of the nearest, from which a depot's is chosen
_TRIES: Final = 30  # of those that are beside a cliff


@dataclass(frozen=True)
class Field:
    center: Point
    patches: Table
    minerals: int
    walk: float  # points
    danger: int  # the strength of the armed enemies near it
    worth: float


@dataclass(frozen=True)
class Site:
    place: Point
    explored: bool  # whether all its ground has been seen
    haul: float  # the mean distance from its wall to the minerals


def rank_fields(
    navigator: Navigator,
    known: Table,
    fixed: Table,
    walk: Callable[[Point], float],
    least: float,
    keep_away: float,
    caution: float,
) -> list[Field]:
    """The fields that no depot serves, best first. `caution` scales what the enemy takes off their worth."""
    setting, kinds = navigator.setting, navigator.setting.types.table
    patches, depots = known[kinds["resource"][known["type"]]], fixed[kinds["depot"][fixed["type"]]]
    patches = patches[(hauls(depots, patches) > HAUL * setting.tile).all(axis=0)]
    enemies = known[known["side"] == ENEMY]
    theirs = kinds[enemies["type"]]
    strengths = setting.types.strengths(enemies) * ~theirs["harvests"]
    xy = np.column_stack((patches["x"], patches["y"]))
    labels = group(xy, np.zeros(len(patches), np.int64), _NEIGHBOURS * setting.tile)
    fields = []
    for label in np.unique(labels):
        x, y = xy[labels == label].mean(axis=0).tolist()
        minerals = int(patches["minerals"][labels == label].sum())
        away = distances(enemies, (x, y))
        their_walk = float(away[theirs["building"]].min(initial=math.inf))
        if minerals < least or their_walk < keep_away or math.isinf(length := walk((x, y))):
            continue
        danger = float(strengths[away < _MENACE * setting.tile].sum())
        exposure = danger / _STRONG + (length / max(their_walk, 1)) ** 2
        worth = minerals / (1 + length / (_FAR * setting.tile)) / (1 + caution * exposure)
        fields.append(Field((x, y), patches[labels == label], minerals, length, round(danger), worth))
    return sorted(fields, key=lambda field: -field.worth)


def depot_site(navigator: Navigator, fixed: Table, kind: UnitType, field: Field, start: Point) -> Site | None:
    """The free place with the shortest mean haul."""
    tile, patches = navigator.setting.tile, field.patches
    ground = Ground(navigator, fixed, kind, field.center, HAUL * tile)
    rows, columns = np.nonzero(ground.free)
    places = np.column_stack((ground.xs[columns], ground.ys[rows]))
    xy = np.column_stack((patches["x"], patches["y"]))
    shares = patches["minerals"] / max(field.minerals, 1)
    gaps = (np.abs(places[:, None] - xy) - (kind.width / 2, kind.height / 2)).clip(0)
    haul = np.hypot(gaps[..., 0], gaps[..., 1]) @ shares
    # Among equals, take ground that has been seen, and the side toward home.
    bias = tile / 2 * ~ground.explored[rows, columns] + ground.distances(start)[rows, columns] / 50
    best = np.argsort(haul + bias, kind="stable")[:_PLACES]
    haul[best] += _ROUND_CLIFF * tile * crosses_cliff(navigator, places[best], xy) @ shares
    best = best[np.argsort((haul + bias)[best], kind="stable")]
    indices, cramped = rows * len(ground.xs) + columns, 0
    for n in best.tolist():
        cramped += not ground.roomy.flat[indices[n]]
        if (cramped <= _TRIES or ground.roomy.flat[indices[n]]) and ground.cuts_nothing(indices[n]):
            return Site(*ground.place(indices[n]), float(haul[n]))
    return None


def best_site(
    fields: Sequence[Field], site: Callable[[Field], Site | None], worker: UnitType
) -> tuple[Field, Site] | None:
    """Of fields in order of worth, the best once that is scaled by the share of its time that a miner digs."""
    best, most, digging = None, 0.0, max(worker.capacity * worker.dig_time, 1)
    for n, field in enumerate(fields):
        if best and (n >= _RIVALS or field.worth <= most):
            break
        if found := site(field):
            worth = field.worth * digging / (digging + 2 * found.haul / worker.speed)
            if best is None or worth > most:
                best, most = (field, found), worth
    return best
