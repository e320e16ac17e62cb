"""The harvest loop: walk to a patch, dig until full, carry the load to a depot, and ask where to go next."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, Protocol

from sorts.fsm.behaviour import WALK_FAILURES, Behaviour, Event
from sorts.model.actions import DELIVER, DIG
from sorts.model.geometry import gap
from sorts.model.view import NOBODY

if TYPE_CHECKING:
    from sorts.fsm.hands import Hands

_MISHAPS: Final = 8  # since its last delivery, before it gives up
_PAUSE: Final = 8  # ticks between tries, for one that must wait its turn


class Foreman(Protocol):
    """What the loop needs from the mining coordinator."""

    def want_patch(self, worker: Harvest) -> None:
        """Leads to `head_for` or a failure, later in this tick."""

    def want_depot(self, worker: Harvest) -> None:
        """The same."""

    def digging(self, worker: Harvest) -> int | None:
        """For how many ticks to dig, or None for as long as it takes."""

    def delivered(self, worker: Harvest) -> None: ...

    def thwarted(self, worker: Harvest) -> None: ...

    def dismiss(self, worker: Harvest) -> None: ...


class Harvest(Behaviour):
    """States: asking, waiting, outbound, digging, homebound, delivering. It ends only by failing."""

    name = "harvest"

    def __init__(self, hands: Hands, unit: int, foreman: Foreman, patches: frozenset[int] | None) -> None:
        super().__init__(hands, unit)
        self.patches = patches
        self.kind = hands.setting.types[self.body["type"]]
        self.target = NOBODY
        self._foreman = foreman
        self.balks = 0  # tries in a row at getting under way
        self._mishaps = 0
        self._laden = False  # it has dug for as long as it was told to

    @property
    def place(self) -> tuple[float, float]:
        body = self.body
        return float(body["x"]), float(body["y"])

    @property
    def filling_time(self) -> int:
        """The ticks of digging that would fill it."""
        return (self.kind.capacity - int(self.body["minerals"])) * self.kind.dig_time

    def start(self) -> None:
        if self.kind.harvests:
            self.ask()
        else:
            self.fail("unable")

    def leave(self) -> None:
        self._foreman.dismiss(self)

    def ask(self) -> None:
        """Get a patch to go to, or a depot if it has a load worth carrying."""
        self.state = "asking"
        self.hands.halt(self.unit)
        if self._laden or 2 * self.body["minerals"] > self.kind.capacity:
            self._foreman.want_depot(self)
        else:
            self._foreman.want_patch(self)

    def head_for(self, state: str, target: int, arrival: int | None) -> None:
        """The coordinator has set it going: by the timetable, to be there at `arrival`, or else as a walker."""
        self.state, self.target, self.balks = state, target, 0
        self.hands.watch(self.unit, target)
        if arrival == self.hands.view.tick:
            self.on(Event.ARRIVED)
        elif arrival is not None:
            self.hands.wake_in(self, arrival - self.hands.view.tick)

    def balk(self) -> None:
        """Ask again, less soon each time."""
        self.state, self.balks = "waiting", self.balks + 1
        self.hands.wake_in(self, self.balks - 1)

    def rest(self, ticks: int) -> None:
        """There is no room for it now."""
        self.state = "waiting"
        self.hands.wake_in(self, ticks)

    def on(self, event: Event) -> None:
        walking = self.state in ("outbound", "homebound")
        match self.state, event:
            case _, Event.TIMER if walking and self.hands.walkers.walking(self.unit):
                pass  # left over from a timetable that it has dropped
            case "outbound", Event.ARRIVED | Event.TIMER if self._within(self.kind.dig_reach):
                self.state = "digging"
                self.hands.do(self.unit, DIG, self.target)
                if ticks := self._foreman.digging(self):
                    self.hands.wake_in(self, ticks)
            case "outbound", Event.ARRIVED:
                self.hands.wake_in(self, _PAUSE)
            case "homebound", Event.ARRIVED | Event.TIMER if self._within(self.kind.deliver_reach):
                self.state = "delivering"
                self.hands.do(self.unit, DELIVER, self.target)
                self.hands.wake_in(self, 1)
            case "delivering", Event.TIMER:
                self._mishaps, self._laden = 0, False
                self._foreman.delivered(self)
                self.ask()
            case "digging", Event.TIMER:
                self._laden = True
                self.ask()
            case ("digging", Event.FINISHED) | ("waiting", Event.TIMER):
                self.ask()
            case _, Event.TIMER | Event.TARGET_GONE if walking:
                self.ask()
            case _, Event.NO_PATH | Event.STUCK if walking:
                self.try_again(WALK_FAILURES[event])
            case "digging" | "delivering", Event.REFUSED:
                self.try_again(self.refusal)

    def _within(self, reach: float) -> bool:
        view = self.hands.view
        row = view.rows[self.target]
        return bool(row != NOBODY and gap(self.body, view.objects[row]) <= reach)

    def try_again(self, reason: str) -> None:
        self._mishaps += reason != "crowded"
        if self._mishaps > _MISHAPS:
            self.fail(reason)
            return
        if reason != "crowded":
            self._foreman.thwarted(self)
        self.ask()
