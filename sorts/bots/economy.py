"""Spending: a build order first, then more works and new bases as the minerals allow."""

from collections import Counter
from collections.abc import Sequence

from sorts.bots.army import places
from sorts.bots.census import Census, Role, cast_roles, select, without
from sorts.bots.construction import Construction
from sorts.bots.prospects import Prospects
from sorts.model.actions import TRAIN
from sorts.model.kernel import Table
from sorts.model.view import IDLE, NOBODY, TRAINING, UNFINISHED, Setting, View
from sorts.navigation.clearance import Points

BuildOrder = Sequence[tuple[Role, int]]  # how many of each to have, the most urgent first

_WORKS = {Role.LIGHT: Role.LIGHT_WORKS, Role.HEAVY: Role.HEAVY_WORKS}


class Economy:
    def __init__(self, setting: Setting, prospects: Prospects, construction: Construction) -> None:
        self._types, self._prospects, self._construction = setting.types, prospects, construction
        self._cast = cast_roles(setting.types)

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
        spot = self._prospects.vacant if kind.depot else places(buildings[:1])
        if kind.depot and not len(census.depots) and spot is None:
            spot = places(buildings[:1])
        if spot is None:
            return
        self._stock -= kind.cost
        if self._stock >= 0:
            self._construction.begin(view, without(builders, self._construction.jobs), product, spot, camp)
            self._have[product] += 1
            if kind.depot:
                self._prospects.claim(view)
