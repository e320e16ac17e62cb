"""Workers who fight when the soldiers cannot protect them."""

import numpy as np

from sorts.bots.army import distances, places
from sorts.bots.census import Census, near, select, strength
from sorts.model.actions import ATTACK
from sorts.model.geometry import gap
from sorts.model.kernel import Table, kernel
from sorts.model.view import ENEMY, NOBODY, Setting, View
from sorts.navigation import Walkers

_ALARM = 11  # tiles from a depot
_GUARD = 10  # tiles from a raider within which our soldiers count
_CALL = 6  # the same for workers: from further off they would be shot down on the way
_ODDS = 1.5  # the strength that is called up, over the raiders'
_HOPELESS = 0.5  # with worse odds than this, workers do more good by mining


@kernel
def _strike(objects: Table, types: Table, rows: Table, actions: Table) -> None:
    """Each of these hits the weakest enemy in its reach."""
    for row in rows:
        if row == NOBODY or objects[row]["reload"] > 0:
            continue
        unit, reach, least = objects[row], types[objects[row]["type"]]["range"], np.inf
        for other in objects:
            if other["side"] == ENEMY and 0 < other["hp"] < least and gap(unit, other) <= reach:
                least = other["hp"]
                actions[row]["kind"], actions[row]["target"] = ATTACK, other["id"]


class Militia:
    def __init__(self, setting: Setting, walkers: Walkers) -> None:
        self._types, self._tile, self._walkers = setting.types.table, setting.tile, walkers
        self.targets: dict[int, int] = {}  # by worker

    def call_up(self, view: View, census: Census, workers: Table) -> None:
        """Send as many of these workers as the raiders call for, the nearest first, and release the rest."""
        types, enemies, targets = self._types, census.enemies, {}
        if len(enemies) and len(workers):
            close = near(enemies, census.depots, _ALARM * self._tile)
            # A lone worker is a scout, and is not worth chasing until it strikes.
            hostile = types["soldier"][enemies["type"]] | (enemies["reload"] > 0)
            targets = self._match(census, workers, select(enemies, close & hostile))
        for worker in self.targets.keys() - targets.keys():
            self._walkers.halt(worker)
        for worker, target in targets.items():
            if self.targets.get(worker) != target or not self._walkers.walking(worker):
                reach = types["range"][view.objects["type"][view.rows[worker]]]
                self._walkers.approach(view, worker, target, reach / 2)
        self.targets = targets

    def fight(self, view: View, actions: Table) -> None:
        if self.targets:
            _strike(view.objects, self._types, view.rows[list(self.targets)], actions)

    def _match(self, census: Census, workers: Table, raiders: Table) -> dict[int, int]:
        if not len(raiders):
            return {}
        types, call = self._types, _CALL * self._tile
        guards = select(census.soldiers, near(census.soldiers, raiders, _GUARD * self._tile))
        guard, raid = strength(types, guards), strength(types, raiders)
        apart = distances(places(workers), places(raiders))
        nearest = apart.min(axis=1)
        able = [n for n in nearest.argsort(kind="stable") if nearest[n] < call]
        if not able or not types["armed"][workers["type"][0]]:
            return {}
        each = strength(types, workers) / len(workers)
        if guard + each * len(able) < _HOPELESS * raid:
            return {}
        count = max(int(np.ceil((_ODDS * raid - guard) / each)), 0)
        return {int(workers["id"][n]): int(raiders["id"][apart[n].argmin()]) for n in able[:count]}
