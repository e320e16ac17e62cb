"""The mining opponents, and the harvest loop that other bots borrow from them."""

import math
from collections import Counter
from collections.abc import Sequence

from sorts.model.actions import DELIVER, DIG, no_actions
from sorts.model.kernel import Table
from sorts.model.view import AWAY, DIGGING, NOBODY, OWN, UNFINISHED, Setting, View
from sorts.navigation import Navigator, Walkers

_DETOUR = 8  # tiles; a worker shares a full patch sooner than walk this much further to a free one
_SHUN = 240  # ticks for which a worker avoids what it has failed to reach

Hull = tuple[float, float, float, float, float]  # x, y, half width, half height, radius


class Miners:
    """Keeps workers mining. Call `work` each tick, between `Navigator.update` and `Walkers.step`.

    With `spread`, a patch gets no more workers than can dig at it, and the nearest by path fill up first.
    Without, each worker goes to the patch nearest itself and waits its turn.
    """

    def __init__(self, setting: Setting, navigator: Navigator, walkers: Walkers, spread: bool = True) -> None:
        self._types, self._navigator, self._walkers, self._spread = setting.types, navigator, walkers, spread
        self._detour = _DETOUR * setting.tile
        self._patches: dict[int, Hull] = {}
        self._depots: dict[int, Hull] = {}
        self._room: dict[int, int] = {}
        self._hauls: dict[int, float] = {}  # each patch's path length to a depot
        self._patch_of: dict[int, int] = {}
        self._heading: dict[int, int] = {}  # what each worker is walking to
        self._shunned: dict[tuple[int, int], int] = {}
        self._known = (-1, -1)

    def work(self, view: View, actions: Table, workers: Sequence[int]) -> None:
        """Mine with these workers. One that is left out is released, and keeps any new walk."""
        if self._known != (self._navigator.version, view.tick // 32):
            self._known = (self._navigator.version, view.tick // 32)
            self._survey(view)
        workers = [int(worker) for worker in workers if view.rows[worker] != NOBODY]
        for released in self._patch_of.keys() - set(workers):
            del self._patch_of[released]
            self._heading.pop(released, None)
        rows = view.rows[workers]
        columns = (view.objects[name][rows].tolist() for name in ("x", "y", "type", "activity", "minerals"))
        for worker, row, x, y, number, activity, load in zip(workers, rows.tolist(), *columns, strict=True):
            if activity in (DIGGING, AWAY):
                continue
            kind = self._types[number]
            if self._patch_of.get(worker) not in self._patches:
                self._patch_of[worker] = self._choose_patch(view, worker, x, y, kind.radius)
            homeward = load >= kind.capacity or (load > 0 and self._patch_of[worker] == NOBODY)
            places, reach = (
                (self._depots, kind.deliver_reach) if homeward else (self._patches, kind.dig_reach)
            )
            target = self._heading.get(worker, NOBODY)
            if target not in places:
                target = self._nearest(view, worker, x, y, places) if homeward else self._patch_of[worker]
            if target == NOBODY:
                continue
            if _gap(x, y, places[target]) - kind.radius <= reach:
                self._walkers.halt(worker)
                self._heading.pop(worker, None)
                actions[row] = (0, 0, 0, DELIVER if homeward else DIG, target, NOBODY)
            elif self._heading.get(worker) != target:
                self._heading[worker] = target
                self._walkers.approach(view, worker, target, reach)
            elif not self._walkers.walking(worker):
                self._shunned[worker, target] = view.tick + _SHUN
                self._patch_of[worker] = self._heading[worker] = NOBODY

    def _survey(self, view: View) -> None:
        patches, depots = {}, {}
        for thing in self._navigator.fixed:
            number, kind = int(thing["id"]), self._types[thing["type"]]
            x, y, wide, high, rim = (
                float(thing[f]) for f in ("x", "y", "half_width", "half_height", "radius")
            )
            if kind.resource:
                patches[number], self._room[number] = (x, y, wide, high, rim), kind.max_diggers
            elif (
                kind.depot
                and thing["side"] == OWN
                and view.objects[view.rows[number]]["activity"] != UNFINISHED
            ):
                depots[number] = (x, y, wide, high, rim)
        if depots != self._depots:
            self._hauls.clear()
            self._patch_of = dict.fromkeys(self._patch_of, NOBODY)
        self._patches, self._depots = patches, depots

    def _nearest(self, view: View, worker: int, x: float, y: float, places: dict[int, Hull]) -> int:
        return min(self._allowed(view, worker, places), key=lambda n: _gap(x, y, places[n]), default=NOBODY)

    def _allowed(self, view: View, worker: int, places: dict[int, Hull]) -> list[int]:
        return [place for place in places if self._shunned.get((worker, place), 0) <= view.tick]

    def _choose_patch(self, view: View, worker: int, x: float, y: float, radius: float) -> int:
        if not (self._spread and self._depots):
            return self._nearest(view, worker, x, y, self._patches)
        crews = Counter(self._patch_of.values())
        return min(
            self._allowed(view, worker, self._patches),
            key=lambda patch: self._haul(patch, radius) + self._detour * (crews[patch] // self._room[patch]),
            default=NOBODY,
        )

    def _haul(self, patch: int, radius: float) -> float:
        if patch not in self._hauls:
            x, y = self._patches[patch][:2]
            depot = min(self._depots.values(), key=lambda hull: _gap(x, y, hull))
            door = (
                min(max(x, depot[0] - depot[2]), depot[0] + depot[2]),
                min(max(y, depot[1] - depot[3]), depot[1] + depot[3]),
            )
            self._hauls[patch] = self._navigator.distance(door, (x, y), radius)
        return self._hauls[patch]


def _gap(x: float, y: float, hull: Hull) -> float:
    return math.hypot(max(abs(x - hull[0]) - hull[2], 0), max(abs(y - hull[1]) - hull[3], 0)) - hull[4]


class Nearest:
    """Every worker digs at the patch nearest itself, with no thought for the others."""

    spread = False

    def __init__(self, setting: Setting, seed: int) -> None:
        self._harvests = setting.types.table["harvests"]
        self.navigator = Navigator(setting)
        self.walkers = Walkers(setting, self.navigator)
        self._miners = Miners(setting, self.navigator, self.walkers, self.spread)

    def act(self, view: View) -> Table:
        objects = view.objects
        actions = no_actions(len(objects))
        self.navigator.update(view)
        workers = objects["id"][self._harvests[objects["type"]] & (objects["side"] == OWN)]
        self._miners.work(view, actions, workers.tolist())
        self.walkers.step(view, actions)
        return actions


class Spread(Nearest):
    """Four workers to a patch, on the patches with the shortest paths."""

    spread = True
