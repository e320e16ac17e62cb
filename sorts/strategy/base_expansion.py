"""The best known mineral field for a new base, and the place for its depot."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

import numpy as np

from sorts.model.kernel import Table
from sorts.model.unit_types import UnitType
from sorts.model.view import ENEMY
from sorts.navigation.navigator import Navigator
from sorts.perception import group
from sorts.strategy.base_ground import Ground, Point, crosses_cliff
from sorts.strategy.forecast import HAUL, hauls

# Distances in tiles.
_NEIGHBOURS: Final = 3  # between the patches of one field
_FAR: Final = 20  # a walk that halves a field's worth
_MENACE: Final = 20  # from a field, within which an enemy counts as a danger to it

_STRONG: Final = 50  # an enemy's strength that halves a field's worth
_TRIES: Final = 40  # of the nearest places, in search of one with no cliff before the patches


@dataclass(frozen=True)
class Field:
    center: Point
    patches: Table
    minerals: int
    walk: float  # points
    danger: int  # the strength of the armed enemies near it
    worth: float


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
    strengths = np.sqrt(enemies["hp"] * theirs["damage_rate"]) * ~theirs["harvests"]
    xy = np.column_stack((patches["x"], patches["y"]))
    labels = group(xy, np.zeros(len(patches), np.int64), _NEIGHBOURS * setting.tile)
    fields = []
    for label in np.unique(labels):
        x, y = xy[labels == label].mean(axis=0).tolist()
        minerals = int(patches["minerals"][labels == label].sum())
        away = np.hypot(enemies["x"] - x, enemies["y"] - y)
        their_walk = float(away[theirs["building"]].min(initial=math.inf))
        if minerals < least or their_walk < keep_away or math.isinf(length := walk((x, y))):
            continue
        danger = float(strengths[away < _MENACE * setting.tile].sum())
        exposure = danger / _STRONG + (length / max(their_walk, 1)) ** 2
        worth = minerals / (1 + length / (_FAR * setting.tile)) / (1 + caution * exposure)
        fields.append(Field((x, y), patches[labels == label], minerals, length, round(danger), worth))
    return sorted(fields, key=lambda field: -field.worth)


def depot_site(
    navigator: Navigator, fixed: Table, kind: UnitType, field: Field, start: Point
) -> tuple[Point, bool] | None:
    """The free place with the shortest mean haul, and whether its ground has been seen."""
    tile, patches = navigator.setting.tile, field.patches
    ground = Ground(navigator, fixed, kind, field.center, HAUL * tile)
    rows, columns = np.nonzero(ground.free)
    dx = np.maximum(np.abs(ground.xs[columns, None] - patches["x"]) - kind.width / 2, 0)
    dy = np.maximum(np.abs(ground.ys[rows, None] - patches["y"]) - kind.height / 2, 0)
    haul = np.hypot(dx, dy) @ (patches["minerals"] / max(field.minerals, 1))
    # Among equals, take ground that has been seen, and the side toward home.
    cost = haul + tile / 2 * ~ground.explored[rows, columns] + ground.distances(start)[rows, columns] / 50
    best = np.argsort(cost, kind="stable")
    places = [ground.place(rows[n] * len(ground.xs) + columns[n]) for n in best[: 8 * _TRIES : 8].tolist()]
    clear = (place for place in places if not crosses_cliff(navigator, place[0], field.center))
    return next(clear, places[0] if places else None)
