"""Mining in a war: several depots, patches that are unsafe, and workers who come and go."""

from collections import Counter
from typing import Final

import numpy as np

from sorts.bots.army import distances, places
from sorts.bots.census import Census, near, select
from sorts.bots.prospects import CLUSTER, DANGER, FIELD
from sorts.bots.scouting import Knowledge
from sorts.model.actions import DELIVER, DIG, NOTHING
from sorts.model.geometry import gap
from sorts.model.kernel import Table, kernel
from sorts.model.view import AWAY, DIGGING, NOBODY, UNFINISHED, Setting, View
from sorts.navigation import Navigator, Walkers
from sorts.navigation.clearance import Points

_CREW = np.dtype([(name, "i4") for name in ("id", "patch", "depot", "heading")])

_SHUN: Final = 480  # ticks
_FORGET: Final = 1024  # ticks after which routes are searched afresh, as more of the ground may be known

_CROWDING: Final = 6  # tiles; a worker walks this much further to avoid a patch that is full


@kernel
def _work(objects: Table, rows: Table, types: Table, crew: Table, actions: Table, lost: Table) -> int:
    """Dig or deliver where in reach. Lists in `lost` those who need a walk, and returns their number."""
    count = 0
    for n in range(len(crew)):
        miner = crew[n]
        row = rows[miner["id"]]
        if row == NOBODY or objects[row]["activity"] == DIGGING or objects[row]["activity"] == AWAY:
            continue
        unit, kind = objects[row], types[objects[row]["type"]]
        full = unit["minerals"] >= kind["capacity"]
        target = miner["depot"] if full else miner["patch"]
        reach = kind["deliver_reach"] if full else kind["dig_reach"]
        if rows[target] != NOBODY and gap(unit, objects[rows[target]]) <= reach:
            if actions[row]["kind"] == NOTHING:
                actions[row]["kind"], actions[row]["target"] = DELIVER if full else DIG, target
            miner["heading"] = NOBODY
        elif miner["heading"] != target:
            miner["heading"], lost[count] = target, n
            count += 1
    return count


class Harvest:
    def __init__(
        self, setting: Setting, navigator: Navigator, walkers: Walkers, knowledge: Knowledge
    ) -> None:
        self._types, self._tile = setting.types.table, setting.tile
        self._navigator, self._walkers, self._knowledge = navigator, walkers, knowledge
        self._crew: Table = np.zeros(0, _CREW)
        self._lost = np.zeros(0, np.int64)
        self._patch_of: dict[int, int] = {}
        self._hauls: dict[int, tuple[int, float]] = {}  # by patch: its depot, and the length of the way
        self._routes: dict[tuple[int, float, float], Points] = {}  # by goal and start, to save searches
        self._open: set[int] = set()  # the patches that may be mined
        self._deadly: dict[int, int] = {}  # those whose miner was killed, and until when they are shunned
        self._depots: list[int] = []
        self._state: object = None

    def employ(self, view: View, census: Census, workers: Table) -> None:
        """Mine with just these workers from now on."""
        depots = select(census.depots, census.depots["activity"] != UNFINISHED)
        knowledge, ids = self._knowledge, workers["id"].tolist()
        self._deadly = {patch: until for patch, until in self._deadly.items() if until > view.tick}
        self._deadly.update(
            (patch, view.tick + _SHUN) for n, patch in self._patch_of.items() if view.rows[n] == NOBODY
        )
        known = (len(knowledge.patches), len(knowledge.buildings))
        state = (ids, depots["id"].tolist(), known, list(self._deadly))
        if state != self._state:
            self._state = state
            self._assign(workers, depots, self._safe_patches(depots))
        if view.tick % _FORGET == 0:
            self._routes.clear()
        for n, (worker, _, _, heading) in enumerate(self._crew.tolist()):
            if heading != NOBODY and not self._walkers.walking(worker):  # it failed, so it tries again
                self._crew["heading"][n] = NOBODY

    def work(self, view: View, actions: Table) -> None:
        """Call every tick, before `Walkers.step`."""
        count = _work(view.objects, view.rows, self._types, self._crew, actions, self._lost)
        for n in self._lost[:count].tolist():
            worker, patch, _, target = self._crew[n].item()
            unit = view.objects[view.rows[worker]]
            reach = self._types["dig_reach" if target == patch else "deliver_reach"][unit["type"]]
            trip = (target, unit["x"] // (self._tile / 2), unit["y"] // (self._tile / 2))
            self._walkers.approach(view, worker, target, reach, self._routes.get(trip))
            if trip not in self._routes and len(route := self._walkers.route(worker)):
                self._routes[trip] = route[:-1]

    def _safe_patches(self, depots: Table) -> Table:
        """Those far from the enemy and from recent deaths. With none beside a depot, the risk there is taken."""
        patches, tile = self._knowledge.patches, self._tile
        ours = near(patches, depots, FIELD * tile)
        safe = ours | ~near(patches, self._knowledge.buildings, DANGER * tile)
        if self._deadly:
            safe &= ~near(
                patches, select(patches, np.isin(patches["id"], list(self._deadly))), CLUSTER * tile
            )
        return select(patches, safe if (safe & ours).any() else safe | ours)

    def _assign(self, workers: Table, depots: Table, patches: Table) -> None:
        headings = dict(self._crew[["id", "heading"]].tolist())
        if not (len(workers) and len(depots) and len(patches)):
            self._crew, self._patch_of = self._crew[:0], {}
            for worker in workers["id"].tolist():
                self._walkers.halt(worker)
            return
        numbers, points = patches["id"].tolist(), places(patches)
        if self._depots != depots["id"].tolist():
            self._depots, self._hauls = depots["id"].tolist(), {}
        if not self._hauls or not self._open.issuperset(numbers):  # there may be better work for anyone
            self._patch_of = {}
        self._open = set(numbers)
        for patch, point in zip(numbers, points, strict=True):
            if patch not in self._hauls:
                self._hauls[patch] = self._haul(point[None], depots, float(workers["radius"][0]))
        ids = workers["id"].tolist()
        self._patch_of = {n: self._patch_of[n] for n in ids if self._patch_of.get(n) in numbers}
        counts = Counter(self._patch_of.values())
        crews, room = (
            np.array([counts[patch] for patch in numbers]),
            self._types["max_diggers"][patches["type"]],
        )
        hauls = np.array([self._hauls[patch][1] for patch in numbers])
        for worker, apart in zip(ids, distances(places(workers), points), strict=True):
            if worker not in self._patch_of:
                best = (hauls + apart / 16 + _CROWDING * self._tile * (crews / room) ** 2 / 2).argmin()
                self._patch_of[worker] = numbers[best]
                crews[best] += 1
        self._crew = np.array(
            [
                (n, patch, self._hauls[patch][0], headings.get(n, NOBODY))
                for n, patch in self._patch_of.items()
            ],
            _CREW,
        )
        self._lost = np.zeros(len(ids), np.int64)

    def _haul(self, patch: Points, depots: Table, radius: float) -> tuple[int, float]:
        depot = depots[distances(places(depots), patch).argmin()]
        half = np.array((depot["half_width"], depot["half_height"]))
        centre = np.array((depot["x"], depot["y"]))
        door = patch[0].clip(centre - half, centre + half)
        return int(depot["id"]), self._navigator.distance(door, patch[0], radius)
