"""A group's list of orders. Arrival advances it, it may be a loop, and the last order persists."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Final

from sorts.fsm.attack import Attack
from sorts.fsm.attack_move import Evade, Free, Patrol, StandGround, Work
from sorts.fsm.behaviour import Behaviour
from sorts.fsm.harvest import Harvest
from sorts.middleware.arguments import Arguments
from sorts.middleware.combat.squad import Squad
from sorts.middleware.drill.briefing import brief
from sorts.middleware.orders import Order
from sorts.middleware.schema.drill import MOST_STEPS, PATROL_LEASH
from sorts.middleware.schema.terms import YES_NO
from sorts.middleware.side import Side
from sorts.model.kernel import Table
from sorts.model.places import Point, distances, middle

_BEHAVIOURS: Final[dict[str, type[Attack]]] = {
    kind.name: kind for kind in (Patrol, StandGround, Free, Evade, Work)
}
_FIELD: Final = 10  # tiles round its place within which `work` takes the patches
_PASSING: Final = {"destroyed", "target-lost", "no-minerals"}  # failures that end a step, and not the list


@dataclass(eq=False)
class Step:
    number: int
    duty: str
    way: list[Point]  # its place comes last. With none, it is done wherever the group then is
    arguments: Arguments
    targets: frozenset[int] | None = None
    stay: float | None = None


class Itinerary:
    def __init__(self, side: Side, order: Order) -> None:
        self.side = side
        self.order = order
        self.steps: list[Step] = []
        self.loops = False
        self._step: Step | None = None
        self._squad: Squad | None = None
        self._way: list[Point] = []  # of the leg that it is on, from where that began
        self._returning = self._mining = False
        self._arrival: int | None = None
        self._laps = 0

    @property
    def ahead(self) -> list[Step]:
        """The steps that it is on, or has yet to come to."""
        return self.steps if self.loops or self._step is None else self.steps[self.steps.index(self._step) :]

    def put(self, steps: list[Step]) -> None:
        """Add steps that share a number, in place of any that have it."""
        number = steps[0].number
        listed = self.steps if len(self.steps) < MOST_STEPS else self.ahead
        kept = [step for step in listed if step.number != number]
        self.steps = sorted(kept + steps, key=lambda step: step.number)
        if self._step is not None and self._step.number == number:
            self._begin(steps[0])

    def review(self) -> None:
        """Call once a tick. It starts here and not in `put`, as one decision's commands come in any order."""
        step, order, tick = self._step, self.order, self.side.hands.view.tick
        if step is None:
            self._begin(self.steps[0])
        elif not order.running or (self._mining and tick % 8 == 0 and not self._has_miners()):
            self._after_end(step)
        elif self._mining or (self._squad is not None and self._squad.arrived):
            if step.duty == "work" and not self._mining:
                self._mine(step)
                return
            if self._arrival is None:
                self._arrival = tick
                self.tell()
            stay = step.stay if step.stay is not None else math.inf if self._mining else 0
            if tick >= self._arrival + stay:
                self._go_on(step)

    def tell(self) -> None:
        if (step := self._step) and (receipt := self.order.receipt):
            arrived = YES_NO[self._arrival is not None]
            receipt.results |= {
                "now-step": step.number,
                "now-duty": step.duty,
                "arrived": arrived,
                "laps": self._laps,
            }
            receipt.settle("running")

    def _following(self, step: Step) -> Step | None:
        index = self.steps.index(step) + 1
        if index < len(self.steps):
            return self.steps[index]
        return self.steps[0] if self.loops and (index > 1 or len(step.way) > 1) else None

    def _go_on(self, step: Step) -> None:
        if following := self._following(step):
            self._laps += following is self.steps[0]
            self._begin(following)
        elif step.duty == "patrol" and step.way:
            self._laps += self._returning
            self._returning = not self._returning
            self._walk(step, self._way[::-1])

    def _after_end(self, step: Step) -> None:
        """Its targets are gone, its minerals have run out, or it has failed."""
        following, failures = self._following(step), self.order.failures
        if failures.keys() - _PASSING or (failures["no-minerals"] and following in (None, step)):
            self.order.succeeded = 0
            self.side.orders.end(self.order)
            return
        if step.targets is not None:
            step.targets, step.way = None, []
        self._laps += following is self.steps[0]
        self._begin(following or step)

    def _begin(self, step: Step) -> None:
        self._step, self._returning = step, False
        here = middle(self._units())
        if step.duty == "work" and len(step.way) <= 1 and self._patches((step.way or [here])[0]):
            self._way = [here, *step.way]
            self._mine(step)
        else:
            self._walk(step, [here, *step.way])

    def _walk(self, step: Step, way: list[Point]) -> None:
        self._way, self._mining = way, False
        route = way[1:] if step.targets is not None else way[1:-1]
        squad = self._brief(step, route)
        self._restart(lambda unit: _BEHAVIOURS[step.duty](self.side.hands, unit, squad))

    def _mine(self, step: Step) -> None:
        self._mining, side = True, self.side
        patches, guards = self._patches(self._way[-1]), self._brief(replace(step, duty="patrol"), [])

        def behave(unit: int) -> Behaviour:
            view = side.hands.view
            if side.setting.types[view.objects["type"][view.rows[unit]]].harvests:
                return side.mining.harvest(unit, patches)
            return Work(side.hands, unit, guards)

        self._restart(behave)

    def _brief(self, step: Step, route: list[Point]) -> Squad:
        arguments = step.arguments
        if step.duty == "patrol" and arguments["leash"] is None:
            arguments = arguments | {"leash": PATROL_LEASH}
        aim = self._way[-1] if step.targets is None else set(step.targets)
        fights, evades = step.duty in ("patrol", "free"), step.duty == "evade"
        self._squad = brief(self.side, self._units(), arguments, aim, route, fights=fights, evades=evades)
        self._squad.lasting = True
        return self._squad

    def _restart(self, behave: Callable[[int], Behaviour]) -> None:
        self._arrival = None
        self.side.orders.restart(self.order, behave)
        self.tell()

    def _units(self) -> Table:
        view = self.side.hands.view
        units: Table = view.objects.take(view.rows[sorted(self.order.members)])
        return units

    def _patches(self, place: Point) -> list[int]:
        known, setting = self.side.perception.known, self.side.setting
        near = distances(known, place) <= _FIELD * setting.tile
        patches: list[int] = known["id"][near & setting.types.table["resource"][known["type"]]].tolist()
        return patches

    def _has_miners(self) -> bool:
        return any(isinstance(self.side.hands.behaviours[unit], Harvest) for unit in self.order.running)
