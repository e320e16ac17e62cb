"""The harvest loop: walk to a spot, dig until full, carry the load to a depot, and ask where to go next."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Final, Protocol

from sorts.fsm.behaviour import WALK_FAILURES, Behaviour, Event
from sorts.model.actions import DELIVER, DIG
from sorts.model.geometry import gap
from sorts.model.view import NOBODY
from sorts.navigation.clearance import Points
from sorts.navigation.navigator import length

if TYPE_CHECKING:
    from sorts.fsm.hands import Hands

SLACK: Final = 0.05  # points by which a worker may miss its spot
_LATE: Final = 3  # ticks behind its turn, after which any place within reach will do
_OVERDUE: Final = 16  # and after which it asks for another spot
_MISHAPS: Final = 12  # in a row, before it gives up


@dataclass(eq=False)
class Route:
    """A standing spot beside a patch, and the shortest way between it and a depot."""

    patch: int
    depot: int
    waypoints: Points  # from the spot to where the depot comes within reach
    turns: dict[int, tuple[int, int]] = field(default_factory=dict)  # each booked worker's ticks at the spot
    closed_until: int = 0
    delay: float = 0  # how many ticks longer than planned its trips have been taking
    measured: int = 0  # the tick of the last such measurement

    def __post_init__(self) -> None:
        self.length = length(self.waypoints)
        self.spot: list[float] = self.waypoints[0].tolist()
        self.entry: list[float] = self.waypoints[-2].tolist()  # the first waypoint on the way out
        self.inner_length = length(self.waypoints[:-1])  # from there to the spot


class Foreman(Protocol):
    """What the loop needs from the mining coordinator."""

    def want_spot(self, worker: Harvest) -> None:
        """Leads to `go_dig` or a failure, later in this tick."""

    def want_depot(self, worker: Harvest) -> None:
        """Leads to `go_deliver` or a failure, later in this tick."""

    def digging(self, worker: Harvest) -> None: ...

    def delivered(self, worker: Harvest) -> None: ...

    def thwarted(self, worker: Harvest) -> None: ...

    def dismiss(self, worker: Harvest) -> None: ...


class Harvest(Behaviour):
    """States: asking, outbound, digging, homebound, delivering. It ends only by failing."""

    name = "harvest"

    def __init__(self, hands: Hands, unit: int, foreman: Foreman, patches: frozenset[int] | None) -> None:
        super().__init__(hands, unit)
        self.patches = patches
        self.kind = hands.setting.types[self.body["type"]]
        self.route: Route | None = None
        self._foreman = foreman
        self._depot = NOBODY
        self._turn = 0
        self._mishaps = 0

    def start(self) -> None:
        if self.kind.harvests:
            self.ask()
        else:
            self.fail("unable")

    def leave(self) -> None:
        self._foreman.dismiss(self)

    def ask(self) -> None:
        """Drop what it is doing, and get a spot, or a depot if it has a load worth carrying."""
        self.state = "asking"
        self.hands.halt(self.unit)
        if 2 * self.body["minerals"] > self.kind.capacity:
            self._foreman.want_depot(self)
        else:
            self._foreman.want_spot(self)

    def go_dig(self, route: Route, waypoints: Points, turn: int, speed: float) -> None:
        self.state, self.route, self._turn = "outbound", route, turn
        self.hands.walkers.follow(self.hands.view, self.unit, waypoints, SLACK, speed)
        self.hands.wake_in(self, turn + _LATE - self.hands.view.tick)

    def go_deliver(self, depot: int, via: Points | None = None) -> None:
        self.state, self._depot = "homebound", depot
        self.hands.walkers.approach(self.hands.view, self.unit, depot, self.kind.deliver_reach, via)
        self.hands.watch(self.unit, depot)

    def on(self, event: Event) -> None:
        match self.state, event:
            case "outbound", Event.ARRIVED:
                self._dig()
            case "outbound", Event.TIMER:
                self._run_late()
            case "digging", Event.FINISHED:
                self.ask()
            case "digging", Event.REFUSED if self.refusal == "crowded":
                self.state = "outbound"
                self._run_late()
            case "homebound", Event.ARRIVED:
                self.state = "delivering"
                self.hands.do(self.unit, DELIVER, self._depot)
                self.hands.wake_in(self, 1)
            case "homebound", Event.TARGET_GONE:
                self.ask()
            case "delivering", Event.TIMER:
                self._mishaps = 0
                self._foreman.delivered(self)
                self.ask()
            case (("outbound" | "homebound"), (Event.NO_PATH | Event.STUCK)):
                self._try_again(WALK_FAILURES[event])
            case (("digging" | "delivering"), Event.REFUSED):
                self._try_again(self.refusal)

    def _dig(self) -> None:
        assert self.route is not None
        self.state = "digging"
        self.hands.halt(self.unit)
        self.hands.do(self.unit, DIG, self.route.patch)
        self._foreman.digging(self)

    def _run_late(self) -> None:
        assert self.route is not None
        view = self.hands.view
        row = view.rows[self.route.patch]
        if view.tick > self._turn + _OVERDUE:
            self._foreman.thwarted(self)
            self.ask()
        elif row != NOBODY and gap(self.body, view.objects[row]) <= self.kind.dig_reach:
            self._dig()
        else:
            self.hands.wake_in(self, 1)

    def _try_again(self, reason: str) -> None:
        self._mishaps += 1
        if self._mishaps > _MISHAPS:
            self.fail(reason)
        else:
            self._foreman.thwarted(self)
            self.ask()
