"""Lay a scenario out from a seed: bases, mineral clusters, cliffs, units and sheep."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sorts.errors import LayoutError
from sorts.games.orts.cliffs import grow_cliffs
from sorts.games.orts.scenario import Bases, Clusters, Placement, Scenario
from sorts.model.kernel import Table
from sorts.model.unit_types import UnitType
from sorts.model.view import CLIFF, GROUND

Point = tuple[float, float]

_TRIES = 200
MAX_TRIES = 1_000_000  # places tried for all objects, so that a crowded map is refused in seconds
_BUCKET = 32
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


class Placed(NamedTuple):
    type: int
    owner: int
    x: float
    y: float
    hp: int
    minerals: int


class Layout:
    """With `symmetric`, each odd player gets the half-turn image of the player before it."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self._scenario = scenario
        self._types = scenario.unit_types
        self._random = Random(f"map {seed}")  # only its `random` is used, which no Python version changes
        self._width, self._height = (side * scenario.tile for side in scenario.tiles)
        self._neutral = len(scenario.teams)
        self._buckets: defaultdict[tuple[int, int], list[Placed]] = defaultdict(list)
        self._tries = count()
        self.objects: list[Placed] = []
        self.terrain: NDArray[np.int8] = np.full(scenario.tiles[::-1], GROUND, np.int8)
        if scenario.terrain is not None:
            self.terrain[np.array([list(row) for row in scenario.terrain.split()]) == "#"] = CLIFF

        self._place_listed()
        homes = self._place_bases(scenario.bases) if scenario.bases else []
        if scenario.clusters is not None:
            self._place_clusters(scenario.clusters, homes)
        for name, number in scenario.bases.units.items() if scenario.bases else ():
            for player, home in homes:
                self._pack(
                    f"bases.units.{name}", self._types.named(name), player, home, number, mirrored=True
                )
        if scenario.cliffs is not None:
            grow_cliffs(self.terrain, self._built_up(), scenario.cliffs, scenario.symmetric, self._random)
        for name, number in scenario.wanderers.items():
            for _ in range(number):
                self._pack(f"wanderers.{name}", self._types.named(name), self._neutral, self._anywhere(0), 1)

    @classmethod
    def arrivals(
        cls, scenario: Scenario, terrain: NDArray[np.int8], present: Table, listed: Placement
    ) -> list[Placed]:
        """Where objects that join a game under way find room, among the OBJECTs that are `present`."""
        empty: dict[str, object] = dict.fromkeys(("terrain", "cliffs", "bases", "clusters"))
        empty.update(wanderers={}, objects=())
        layout = cls(scenario.model_copy(update=empty), 0)
        layout.terrain = terrain
        for number, owner, x, y in present[["type", "owner", "x", "y"]].tolist():
            layout._add(layout._types[number], owner, (x, y))
        kind, owner, minerals = layout._read(listed)
        layout._pack("objects", kind, owner, listed.at, listed.count, listed.hp, minerals)
        return layout.objects[len(present) :]

    def _read(self, listed: Placement) -> tuple[UnitType, int, int]:
        """Its type, owner and minerals."""
        kind = self._types.named(listed.type)
        owner = self._neutral if listed.owner is None else listed.owner
        return kind, owner, listed.minerals if listed.minerals is not None else 1000 * kind.resource

    def _place_listed(self) -> None:
        for n, listed in enumerate(self._scenario.objects, 1):
            kind, owner, minerals = self._read(listed)
            if listed.count != 1:
                self._pack(f"objects.{n}", kind, owner, listed.at, listed.count, listed.hp, minerals)
            elif self._free(kind, listed.at, 0):
                self._add(kind, owner, listed.at, listed.hp, minerals)
            else:
                raise LayoutError(
                    f"objects.{n}.at: a {kind.name} there overlaps an object, a cliff or the edge"
                )

    def _place_bases(self, bases: Bases) -> list[tuple[int, Point]]:
        """Each base's player and centre, without the mirror images."""
        scenario, teams = self._scenario, self._scenario.teams
        building = self._types.named(bases.building) if bases.building else None
        margin = min(_extent(building) + 4 * scenario.tile, min(self._width, self._height) / 2)
        players = [*range(0, len(teams), 1 + scenario.symmetric)] * bases.count
        for _ in range(_TRIES):
            homes: list[tuple[int, Point]] = []
            taken: list[tuple[int, Point]] = []
            for player in players:
                for _ in range(_TRIES // 4):
                    home = self._anywhere(margin)
                    new = self._images(player, home, True)
                    if all(
                        math.dist(p, q)
                        >= max(bases.apart if teams[a] == teams[b] else bases.enemy_apart, margin)
                        for n, (a, p) in enumerate(new)
                        for b, q in taken + new[:n]
                    ) and (building is None or all(self._free(building, p, 16) for _, p in new)):
                        homes.append((player, home))
                        taken += new
                        break
                else:
                    break
            else:
                for player, home in taken if building else ():
                    self._add(self._types.named(str(bases.building)), player, home)
                return homes
        raise LayoutError("bases: they do not fit the map. Lower count, apart or enemy-apart, or add tiles")

    def _place_clusters(self, clusters: Clusters, homes: list[tuple[int, Point]]) -> None:
        kind, scenario = self._types.named(clusters.type), self._scenario
        building = scenario.bases.building if scenario.bases else None
        wall = _extent(self._types.named(building) if building else None)
        extra = -(-clusters.extra // (1 + scenario.symmetric))
        for home in [*(home for _, home in homes), *[None] * extra]:
            patches = clusters.patches[0] + int(
                self._between(0, clusters.patches[1] - clusters.patches[0] + 1)
            )
            size = 0.7 * clusters.spacing * math.sqrt(patches) + kind.radius
            for _ in range(_TRIES):
                if home is None:
                    center, gap = self._anywhere(size + 2 * scenario.tile), size + 6 * scenario.tile
                else:
                    angle, far = self._between(0, math.tau), wall + self._between(*clusters.distance)
                    center, gap = (home[0] + far * math.cos(angle), home[1] + far * math.sin(angle)), size
                inside = (
                    min(*center, self._width - center[0], self._height - center[1]) >= size + scenario.tile
                )
                if inside and all(math.dist(center, (it.x, it.y)) > gap for it in self.objects):
                    break
            else:
                raise LayoutError(
                    "clusters: they do not fit the map. Lower distance, patches or extra, or add tiles"
                )
            gap = max(clusters.spacing - 2 * kind.radius, 0)
            self._pack("clusters", kind, self._neutral, center, patches, None, clusters.minerals, True, gap)

    def _pack(
        self,
        key: str,
        kind: UnitType,
        owner: int,
        center: Point,
        number: int,
        hp: int | None = None,
        minerals: int = 0,
        mirrored: bool = False,
        gap: float = 2,
    ) -> None:
        """Put objects in the free places nearest a point, `gap` apart."""
        places = self._spiral(key, center, (2 * _extent(kind) + gap) / 3)
        for _ in range(number):
            for place in places:
                images = self._images(owner, place, mirrored)
                apart = len(images) == 1 or math.dist(place, images[1][1]) > 3 * _extent(kind) + gap
                if apart and all(self._free(kind, image, gap) for _, image in images):
                    for player, image in images:
                        self._add(kind, player, image, hp, minerals)
                    break

    def _spiral(self, key: str, center: Point, pitch: float) -> Iterator[Point]:
        turn = self._between(0, math.tau)
        for n in count():
            far, angle = 0.6 * pitch * math.sqrt(n), turn + n * _GOLDEN_ANGLE
            if far > math.hypot(self._width, self._height) or next(self._tries) > MAX_TRIES:
                raise LayoutError(f"{key}: there is no room for so many. Lower the number, or add tiles")
            yield round(center[0] + far * math.cos(angle)), round(center[1] + far * math.sin(angle))

    def _images(self, owner: int, place: Point, mirrored: bool) -> list[tuple[int, Point]]:
        if not (mirrored and self._scenario.symmetric):
            return [(owner, place)]
        return [
            (owner, place),
            (min(owner + 1, self._neutral), (self._width - place[0], self._height - place[1])),
        ]

    def _free(self, kind: UnitType, place: Point, gap: float) -> bool:
        (x, y), tile = place, self._scenario.tile
        across, down = kind.radius + kind.width / 2, kind.radius + kind.height / 2
        if not (across <= x <= self._width - across and down <= y <= self._height - down):
            return False
        rows = slice(int((y - down) / tile), math.ceil((y + down) / tile))
        if self.terrain[rows, int((x - across) / tile) : math.ceil((x + across) / tile)].any():
            return False
        for bucket in _buckets(x, y, _extent(kind) + gap):
            for other in self._buckets.get(bucket, ()):
                its = self._types[other.type]
                dx = abs(other.x - x) - (kind.width + its.width) / 2
                dy = abs(other.y - y) - (kind.height + its.height) / 2
                if max(dx, dy) < 0 or math.hypot(max(dx, 0), max(dy, 0)) < kind.radius + its.radius + gap:
                    return False
        return True

    def _add(
        self, kind: UnitType, owner: int, place: Point, hp: int | None = None, minerals: int = 0
    ) -> None:
        placed = Placed(self._types.numbers[kind.name], owner, *place, hp or kind.hp, minerals)
        self.objects.append(placed)
        for bucket in _buckets(*place, _extent(kind)):
            self._buckets[bucket].append(placed)

    def _built_up(self) -> NDArray[np.bool_]:
        """The tiles that must stay ground, so that there is room to pass round everything placed."""
        keep, tile = np.zeros(self.terrain.shape, bool), self._scenario.tile
        for placed in self.objects:
            kind = self._types[placed.type]
            reach = _extent(kind) + (2 * tile if kind.building else tile + 2 if kind.resource else 1)
            left, top = max(int((placed.x - reach) / tile), 0), max(int((placed.y - reach) / tile), 0)
            keep[top : math.ceil((placed.y + reach) / tile), left : math.ceil((placed.x + reach) / tile)] = (
                True
            )
        return keep

    def _between(self, low: float, high: float) -> float:
        return low + (high - low) * self._random.random()

    def _anywhere(self, margin: float) -> Point:
        return round(self._between(margin, self._width - margin)), round(
            self._between(margin, self._height - margin)
        )


def _extent(kind: UnitType | None) -> float:
    return 0 if kind is None else kind.radius + max(kind.width, kind.height) / 2


def _buckets(x: float, y: float, reach: float) -> Iterator[tuple[int, int]]:
    for i in range(int((x - reach) // _BUCKET), int((x + reach) // _BUCKET) + 1):
        for j in range(int((y - reach) // _BUCKET), int((y + reach) // _BUCKET) + 1):
            yield i, j
