"""What a bot remembers under fog, and the units that it sends to find out more."""

import numpy as np

from sorts.bots.army import distances, places
from sorts.bots.census import Census, select
from sorts.model.kernel import Record, Table
from sorts.model.view import CLIFF, ENEMY, NOBODY, OBJECT, OWN, Setting, View
from sorts.navigation import Navigator, Walkers
from sorts.navigation.clearance import Points

_PITCH = 4  # tiles between lookout points
_STALE = 1500  # ticks after which ground is worth another look
_NEVER = -10 * _STALE
_MARGIN = 4  # tiles that a scout keeps beyond a soldier's range


class Knowledge:
    """The enemy's soldiers and buildings as last seen, and when each part of the map was in sight."""

    def __init__(self, setting: Setting, navigator: Navigator) -> None:
        self._types, self._navigator = setting.types.table, navigator
        rows, columns = (np.arange(side // 2 % _PITCH + 2, side, _PITCH) for side in navigator.terrain.shape)
        self._tiles = tuple(axis.ravel() for axis in np.meshgrid(rows, columns))
        self.lookouts: Points = (np.column_stack(self._tiles[::-1]) + 0.5) * setting.tile
        self.seen = np.full(len(self.lookouts), _NEVER)
        self.soldiers: Table = np.zeros(0, OBJECT)
        self.buildings: Table = np.zeros(0, OBJECT)
        self.patches: Table = np.zeros(0, OBJECT)
        self.gunfire: Points = np.zeros((0, 2))  # whence the latest shot at us since the last update came
        self._left: dict[int, int] = {}  # minerals, by patch
        self._dead: list[int] = []
        self._victim: Record = None

    def listen(self, view: View) -> None:
        """Call every tick, as a death or a hit is told only once."""
        self._dead += view.died.tolist()
        objects = view.objects
        for row in objects["hit"].nonzero()[0].tolist():
            if objects["side"][row] == OWN:
                self._victim = objects[row]

    def update(self, view: View, census: Census) -> None:
        types, fixed = self._types, self._navigator.fixed
        self.seen[view.visible[self._tiles]] = view.tick
        self.gunfire = np.zeros((0, 2))
        if (victim := self._victim) is not None:
            reach = types["range"].max() + victim["half_width"]
            self.gunfire = np.array(
                [[victim["x"] + reach * victim["hit_dx"], victim["y"] + reach * victim["hit_dy"]]]
            )
            self._victim = None
        hidden = view.rows[self.soldiers["id"]] == NOBODY
        for dead in self._dead:
            hidden &= self.soldiers["id"] != dead
        self._dead.clear()
        in_sight = select(census.enemies, types["soldier"][census.enemies["type"]])
        if len(in_sight) or not hidden.all():
            self.soldiers = np.concatenate((select(self.soldiers, hidden), in_sight), dtype=OBJECT)
        self.buildings = select(fixed, fixed["side"] == ENEMY)
        self.patches = select(fixed, types["resource"][fixed["type"]])
        self._left.update(zip(view.objects["id"].tolist(), view.objects["minerals"].tolist(), strict=True))
        self.patches["minerals"] = [self._left.get(patch, 0) for patch in self.patches["id"].tolist()]

    def unexplored(self) -> Table:
        """Which lookouts have never been in sight."""
        return np.asarray(self.seen == _NEVER)

    def stale(self, view: View) -> Table:
        """Which lookouts could hide a building: the unexplored, and after them the longest unseen."""
        ground = view.terrain[self._tiles] != CLIFF
        oldest = self.seen[ground].min(initial=view.tick)
        return np.asarray(ground & (self.seen <= oldest + (view.tick - max(oldest, 0)) // 4))


class Scouts:
    """Each scout walks to the best of the wanted lookouts, apart from the others, and runs from soldiers."""

    def __init__(self, setting: Setting, knowledge: Knowledge, walkers: Walkers) -> None:
        self._types, self._tile = setting.types.table, setting.tile
        self._knowledge, self._walkers = knowledge, walkers
        self._neighbours = (
            distances(knowledge.lookouts, knowledge.lookouts) < 2.3 * _PITCH * setting.tile
        ) * 1.0
        self._goals: dict[int, int] = {}  # the lookout of each scout, or NOBODY while it flees

    def __contains__(self, unit: int) -> bool:
        return unit in self._goals

    def send(self, view: View, scouts: list[int], wanted: Table, home: Points, outward: float) -> None:
        """Recall any scout that is not listed. `outward` draws the rest from home or, if negative, to it."""
        for unit in self._goals.keys() - set(scouts):
            del self._goals[unit]
            self._walkers.halt(unit)
        soldiers = self._knowledge.soldiers
        for unit in scouts:
            here = places(view.objects[view.rows[unit] :][:1])
            goal, walking = self._goals.setdefault(unit, NOBODY), self._walkers.walking(unit)
            room = distances(places(soldiers), here)[:, 0] - self._types["range"][soldiers["type"]]
            if (room[view.rows[soldiers["id"]] != NOBODY] < _MARGIN * self._tile).any():
                self._flee(view, unit, here, places(soldiers)[[room.argmin()]])
            elif not walking or (goal != NOBODY and not wanted[goal]):
                if goal != NOBODY:  # also one that proved to be out of reach
                    self._knowledge.seen[goal] = view.tick
                self._go(view, unit, self._best(here, wanted, home, outward))

    def _flee(self, view: View, unit: int, here: Points, danger: Points) -> None:
        lookouts = self._knowledge.lookouts
        if self._goals[unit] != NOBODY:
            self._knowledge.seen[self._goals[unit]] = view.tick
        far = distances(lookouts, here)[:, 0]
        safety = distances(lookouts, danger)[:, 0] - far - abs(far - 2 * _PITCH * self._tile) / 2
        self._go(view, unit, int(safety.argmax()))
        self._goals[unit] = NOBODY

    def _best(self, here: Points, wanted: Table, home: Points, outward: float) -> int:
        lookouts, pitch = self._knowledge.lookouts, _PITCH * self._tile
        cost = distances(lookouts, here)[:, 0] - outward * distances(lookouts, home)[:, 0]
        cost -= pitch / 6 * (self._neighbours @ wanted)
        others = [goal for goal in self._goals.values() if goal != NOBODY and wanted[goal]]
        shunned = np.concatenate((lookouts[others], places(self._knowledge.soldiers)))
        cost += 8 * pitch * (distances(lookouts, shunned) < 3 * pitch).any(axis=1)
        return int(np.where(wanted, cost, np.inf).argmin())

    def _go(self, view: View, unit: int, lookout: int) -> None:
        self._goals[unit] = lookout
        self._walkers.go(view, [unit], self._knowledge.lookouts[lookout], self._tile)
