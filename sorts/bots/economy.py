"""Spending: a build order first, then more works and new bases as the minerals allow."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from sorts.bots.army import distances, places
from sorts.bots.census import Census, Role, cast_roles, select
from sorts.bots.construction import Construction
from sorts.bots.scouting import Knowledge
from sorts.model.actions import TRAIN
from sorts.model.kernel import Table
from sorts.model.view import IDLE, NOBODY, TRAINING, UNFINISHED, Setting, View
from sorts.navigation.clearance import Points

BuildOrder = Sequence[tuple[Role, int]]  # how many of each to have, the most urgent first

_FIELD = 13  # tiles from a depot within which a patch counts as its own
_CLUSTER = 6  # tiles
_DANGER = 18  # tiles from the enemy within which no base is founded
_RESERVE = 1100  # ticks of mining left at which a new base is due
_HAUL = 2  # a round trip, in the time that it takes to dig a load
_WORKS = {Role.LIGHT: Role.LIGHT_WORKS, Role.HEAVY: Role.HEAVY_WORKS}


class Economy:
    def __init__(self, setting: Setting, knowledge: Knowledge, construction: Construction) -> None:
        self._types, self._tile = setting.types, setting.tile
        self._knowledge, self._construction = knowledge, construction
        self._cast = cast_roles(setting.types)

    def running_dry(self, census: Census) -> bool:
        """Whether the patches beside our depots will soon be empty."""
        patches = self._knowledge.patches
        left = patches["minerals"][self._near(patches, census.depots, _FIELD)].sum()
        rate = (1 / (_HAUL * self._types.table["dig_time"][census.workers["type"]])).sum()
        return bool(left < _RESERVE * rate)

    def lacks_field(self, census: Census) -> bool:
        """Whether no cluster is known at which to found a base."""
        return self._new_field(census) is None

    def spend(
        self,
        view: View,
        census: Census,
        order: BuildOrder,
        troops: Sequence[Role],
        builders: Table,
        camp: Points,
        actions: Table,
    ) -> None:
        """Work down the order, saving for the first step that lacks only minerals. Then train `troops`."""
        own, jobs = census.own, self._construction.jobs.values()
        self._have = Counter(own["type"].tolist() + own["product"][own["activity"] == TRAINING].tolist())
        self._have.update(job.product for job in jobs)
        self._stock = view.minerals - sum(self._types[job.product].cost for job in jobs)
        self._idle = select(census.buildings, census.buildings["activity"] == IDLE)[["id", "type"]].tolist()
        for role, count in (*order, *((role, len(own) * 2) for role in troops)):
            product = self._cast.get(role)
            if product is None or self._have[product] >= count:
                continue
            if self._types[product].building:
                self._build(view, census, product, builders, camp)
            else:
                self._train(view, product, count, actions)
            if self._stock <= 0:
                return
        # Minerals that the works cannot use up pay for more works, one at a time.
        works = self._cast.get(_WORKS[troops[0]])
        rising = (census.buildings["activity"] == UNFINISHED) & (census.buildings["type"] == works)
        if works is not None and not jobs and self._stock >= self._types[works].cost * (1 + rising.sum()):
            self._build(view, census, works, builders, camp)

    def _train(self, view: View, product: int, count: int, actions: Table) -> None:
        kind = self._types[product]
        for building, maker in list(self._idle):
            if kind.name in self._types[maker].makes and self._have[product] < count:
                self._stock -= kind.cost
                if self._stock < 0:
                    return
                self._idle.remove((building, maker))
                self._have[product] += 1
                actions[view.rows[building]] = (0, 0, 0, TRAIN, NOBODY, product)

    def _build(self, view: View, census: Census, product: int, builders: Table, camp: Points) -> None:
        kind, buildings = self._types[product], census.buildings
        standing = set(buildings["type"][buildings["activity"] != UNFINISHED].tolist())
        if not len(builders) or any(self._types.numbers[name] not in standing for name in kind.needs):
            return
        near = self._new_field(census) if kind.depot else places(buildings[:1])
        if near is None:
            return
        self._stock -= kind.cost
        if self._stock >= 0:
            free = [worker not in self._construction.jobs for worker in builders["id"].tolist()]
            self._construction.begin(view, builders[free], product, near, camp)
            self._have[product] += 1

    def _new_field(self, census: Census) -> Points | None:
        """The middle of the free cluster that is richest, nearest to us and furthest from the enemy."""
        patches, enemy = self._knowledge.patches, self._knowledge.buildings
        patches = select(
            patches, ~self._near(patches, census.depots, _FIELD) & ~self._near(patches, enemy, _DANGER)
        )
        if not len(patches):
            return None
        points = places(patches)
        cluster = distances(points, points) < _CLUSTER * self._tile
        cost = distances(points, places(census.buildings[:1]))[:, 0]
        if len(enemy):
            cost -= distances(points, places(enemy)).min(axis=1) / 2
        worth = cluster @ patches["minerals"]
        cost -= _FIELD * self._tile * worth / max(worth.max(), 1)
        return np.asarray(points[cluster[cost.argmin()]].mean(axis=0, keepdims=True))

    def _near(self, things: Table, others: Table, tiles: float) -> Table:
        return np.asarray((distances(places(things), places(others)) < tiles * self._tile).any(axis=1))
