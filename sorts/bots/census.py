"""What a full-game bot has, and what it faces, sorted by ability."""

from collections.abc import Container
from enum import Enum, auto

import numpy as np

from sorts.bots.army import distances, places
from sorts.model.kernel import Table
from sorts.model.unit_types import UnitTypes
from sorts.model.view import AWAY, ENEMY, OWN, View


class Role(Enum):
    """A part that some type plays. Build orders name these, so they fit any ruleset."""

    WORKER = auto()
    LIGHT = auto()  # the cheapest soldier
    HEAVY = auto()  # the soldier with the longest range
    DEPOT = auto()
    LIGHT_WORKS = auto()  # the building that trains LIGHT
    HEAVY_WORKS = auto()


def cast_roles(types: UnitTypes) -> dict[Role, int]:
    """The type for each role. One that no type can play is left out."""
    makers = {product: kind for kind in types for product in kind.makes}
    made = [kind for kind in types if kind.name in makers]
    soldiers = [kind for kind in made if kind.soldier]
    light = min(soldiers, key=lambda kind: kind.cost, default=None)
    heavy = max(soldiers, key=lambda kind: kind.range, default=None)
    cast = {
        Role.WORKER: next((kind for kind in made if kind.harvests), None),
        Role.LIGHT: light,
        Role.HEAVY: heavy,
        Role.DEPOT: next((kind for kind in made if kind.depot), None),
        Role.LIGHT_WORKS: makers[light.name] if light else None,
        Role.HEAVY_WORKS: makers[heavy.name] if heavy else None,
    }
    return {role: types.numbers[kind.name] for role, kind in cast.items() if kind}


def strength(types: Table, units: Table) -> float:
    """Strength by the square law, under which it adds up. Range counts, as it lets more units fire."""
    kinds = units["type"]
    return float(
        np.sqrt(units["hp"] * types["damage_rate"][kinds] * (1 + (types["range"][kinds] / 40) ** 2)).sum()
    )


def near(things: Table, others: Table, distance: float) -> Table:
    """Which of the things have their centre within `distance` of another's."""
    return np.asarray((distances(places(things), places(others)) < distance).any(axis=1))


def select(things: Table, mask: Table) -> Table:
    """As `things[mask]`, which copies records field by field and takes several times as long."""
    return things.take(mask.nonzero()[0])


def without(things: Table, ids: Container[int | None]) -> Table:
    return things.take([row for row, number in enumerate(things["id"].tolist()) if number not in ids])


class Census:
    def __init__(self, types: Table, view: View) -> None:
        objects = view.objects
        self.own = own = select(objects, objects["side"] == OWN)
        self.workers = select(own, types["harvests"][own["type"]] & (own["activity"] != AWAY))
        self.soldiers = select(own, types["soldier"][own["type"]])
        self.buildings = select(own, types["building"][own["type"]])
        self.depots = select(own, types["depot"][own["type"]])
        self.enemies = select(objects, objects["side"] == ENEMY)
