"""One side's running behaviours: it wakes them with events, and collects their primitive actions."""

import math
from collections import defaultdict
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from sorts.fsm.behaviour import Behaviour, Event
from sorts.fsm.flee import Flee
from sorts.fsm.purse import Purse
from sorts.model.actions import STOP, no_actions
from sorts.model.kernel import Table, kernel
from sorts.model.places import Point
from sorts.model.view import AWAY, DIGGING, MOVING, NOBODY, OWN, TRAINING, Setting, View
from sorts.navigation import ARRIVED, NO_PATH, STUCK, Navigator, Walkers
from sorts.navigation.tiles.walkers import TileWalkers

_DEPARTURES = 200  # routes planned in a tick; a larger army sets out over several
_WALK_EVENTS = {ARRIVED: Event.ARRIVED, NO_PATH: Event.NO_PATH, STUCK: Event.STUCK}
_FINISHED = int(Event.FINISHED)
_REFUSED = int(Event.REFUSED)
_HIT = int(Event.HIT)


class Hands:
    """Call `begin` with each view, start behaviours as orders come, then take the actions from `finish`."""

    view: View
    actions: Table

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.navigator = Navigator(setting)
        self.walkers = TileWalkers(self.navigator) if setting.grid else Walkers(setting, self.navigator)
        self.purse = Purse()
        self.behaviours: dict[int, Behaviour] = {}
        self._timers: defaultdict[int, list[Behaviour]] = defaultdict(list)
        self._alarms: dict[int, int] = {}
        self._watched: dict[int, int] = {}
        self._walks: dict[int, tuple[Point, float, float]] = {}
        self._was_doing = np.zeros(0, np.int32)
        self._sensed = np.zeros((0, 2), np.int32)

    def begin(self, view: View) -> None:
        self.view = view
        self.actions = no_actions(len(view.objects))
        self.purse.stock = view.minerals
        self.navigator.update(view)
        if len(view.died):
            self._mourn(view.died.tolist())
        if len(view.rows) > len(self._was_doing):
            self._was_doing = np.pad(self._was_doing, (0, len(view.rows)))
            self._sensed = np.zeros((3 * len(self._was_doing), 2), np.int32)
        if count := _sense(view.objects, self.setting.types.table, self._was_doing, self._sensed):
            for unit, event in self._sensed[:count].tolist():
                if event == _HIT and unit not in self.behaviours:
                    self.start(Flee(self, unit))
                else:
                    self.wake(unit, Event(event))
        for behaviour in self._timers.pop(view.tick, ()):
            unit = behaviour.unit
            if self.behaviours.get(unit) is behaviour and self._alarms.get(unit) == view.tick:
                del self._alarms[unit]
                behaviour.on(Event.TIMER)

    def finish(self) -> Table:
        parties = defaultdict(list)
        for unit in list(islice(self._walks, _DEPARTURES)):
            parties[self._walks.pop(unit)].append(unit)
        for (goal, tolerance, speed), units in parties.items():
            self.walkers.go(self.view, units, goal, tolerance=tolerance, speed=speed)
        for unit, event in self.walkers.step(self.view, self.actions):
            self.wake(unit, _WALK_EVENTS[event])
        return self.actions

    def start(self, behaviour: Behaviour) -> None:
        """Run a behaviour in place of the unit's present one."""
        self.cancel(behaviour.unit)
        self.behaviours[behaviour.unit] = behaviour
        behaviour.start()

    def cancel(self, unit: int) -> None:
        behaviour = self.behaviours.pop(unit, None)
        if behaviour is None:
            return
        behaviour.leave()
        self.halt(unit)
        self._alarms.pop(unit, None)
        self._watched.pop(unit, None)
        row = self.view.rows[unit]
        if row != NOBODY:
            under_way = self.view.objects[row]["activity"] in (MOVING, DIGGING)
            self.actions[row] = 0
            if under_way:
                self.do(unit, STOP)

    def end(self, behaviour: Behaviour, reason: str | None) -> None:
        if self.behaviours.get(behaviour.unit) is behaviour:
            self.cancel(behaviour.unit)
            if behaviour.report is not None:
                behaviour.report(behaviour.unit, reason)

    def wake(self, unit: int, event: Event) -> None:
        if behaviour := self.behaviours.get(unit):
            behaviour.on(event)

    def do(
        self, unit: int, kind: int, target: int = NOBODY, at: Point = (0, 0), product: int = NOBODY
    ) -> None:
        """Make this the unit's primitive action for the tick."""
        self.actions[self.view.rows[unit]] = (*at, 0, kind, target, product)

    def walk(self, unit: int, goal: Point, tolerance: float, speed: float = 0) -> None:
        """Head for a point. Units sent the same way on one tick share one search."""
        self._walks[unit] = (goal, tolerance, speed)

    def stride(self, unit: int, start: Point, goal: Point, speed: float) -> None:
        """Head for a point that is near, with no search if the way is straight."""
        radius = self.view.objects["radius"][self.view.rows[unit]]
        if math.dist(start, goal) <= radius / 2:
            self.halt(unit)
        elif isinstance(self.walkers, Walkers) and self.navigator.clear(start, goal, radius):
            self._walks.pop(unit, None)
            self.walkers.follow(self.view, unit, [goal], radius / 2, speed)
        else:
            self.walk(unit, self.on_map(complex(*goal)), radius / 2)

    def on_map(self, place: complex) -> Point:
        """The nearest point that lies half a tile inside the map."""
        setting, edge = self.setting, self.setting.tile / 2
        x, y = float(place.real), float(place.imag)
        return min(max(x, edge), setting.width - edge), min(max(y, edge), setting.height - edge)

    def halt(self, unit: int) -> None:
        self._walks.pop(unit, None)
        self.walkers.halt(unit)

    def wake_in(self, behaviour: Behaviour, ticks: int) -> None:
        """Send it TIMER after at least one tick. A behaviour has one timer; this replaces it."""
        tick = self.view.tick + max(ticks, 1)
        self._alarms[behaviour.unit] = tick
        self._timers[tick].append(behaviour)

    def watch(self, unit: int, target: int) -> None:
        """Send the unit TARGET_GONE if this object is seen to die. A unit watches one object."""
        self._watched[unit] = target

    def _mourn(self, dead: list[int]) -> None:
        for unit in dead:
            if behaviour := self.behaviours.get(unit):
                behaviour.fail("destroyed")
        gone = set(dead)
        for unit in [unit for unit, target in self._watched.items() if target in gone]:
            if self._watched.get(unit) in gone:
                del self._watched[unit]
                self.wake(unit, Event.TARGET_GONE)


@kernel
def _sense(objects: Table, types: Table, was_doing: NDArray[np.int32], events: NDArray[np.int32]) -> int:
    """List the own objects whose work has ended, whose action was refused, or that should think of fleeing."""
    count = 0
    for row in range(len(objects)):
        unit = objects[row]
        if unit["side"] != OWN:
            continue
        before = was_doing[unit["id"]]
        was_doing[unit["id"]] = unit["activity"]
        if before != unit["activity"] and (before == DIGGING or before == AWAY or before == TRAINING):  # noqa: SIM109
            events[count, 0] = unit["id"]
            events[count, 1] = _FINISHED
            count += 1
        if unit["refusal"]:
            events[count, 0] = unit["id"]
            events[count, 1] = _REFUSED
            count += 1
        if unit["hit"] and types[unit["type"]]["speed"] > 0 and not types[unit["type"]]["soldier"]:
            events[count, 0] = unit["id"]
            events[count, 1] = _HIT
            count += 1
    return count
