"""Go for a squad's targets: approaching or marching <-> fighting, and withdrawing <-> sheltering when hurt.

While it fights, the attack coordinator steers it, and while it marches, its wing does.
"""

import math
from typing import Protocol

from sorts.fsm.behaviour import WALK_FAILURES, Behaviour, Event
from sorts.fsm.hands import Hands
from sorts.model.places import Point

_SHELTER = 24.0  # how near a refuge counts as there


class Squad(Protocol):
    """The units that share one attack order, as the coordinator keeps them."""

    goal: Point
    tolerance: float
    pace: float

    @property
    def in_ranks(self) -> bool: ...

    @property
    def waits(self) -> bool:
        """Whether its goal is a place to stand at."""

    def place_of(self, unit: int) -> tuple[Point, float]:
        """Where the unit should head for, and how near is there."""

    def enlist(self, unit: int) -> None: ...

    def discharge(self, unit: int) -> None: ...


class Attack(Behaviour):
    """The coordinator ends it, when the targets are dead or lost. Leashed, it may be guarding till they come."""

    name = "attack"

    def __init__(self, hands: Hands, unit: int, squad: Squad) -> None:
        super().__init__(hands, unit)
        self.squad = squad
        self.heading: Point = (-1, -1)

    @property
    def withdrawn(self) -> bool:
        return self.state in ("withdrawing", "sheltering")

    def start(self) -> None:
        self.squad.enlist(self.unit)
        if self.squad.in_ranks:
            self.state = "marching"
        else:
            self.resume()

    def resume(self) -> None:
        self.state = "approaching"
        self.advance()

    def advance(self) -> None:
        self.heading, tolerance = self.squad.place_of(self.unit)
        self.hands.walk(self.unit, self.heading, tolerance, self.squad.pace)

    def follow(self) -> None:
        """Set out again if its place has moved far, for the way that is left, or if it has come to a stop."""
        place, tolerance = self.squad.place_of(self.unit)
        body = self.body
        left = math.dist((body["x"], body["y"]), place)
        if self.state == "marching":
            self.resume()
        elif self.hands.walkers.walking(self.unit):
            if math.dist(place, self.heading) > max(2 * tolerance, left / 4):
                self.advance()
        elif self.state == "guarding":
            if place != self.heading:
                self.resume()
        elif left > tolerance or place != self.heading:
            self.advance()

    def keep_rank(self, arrived: bool) -> None:
        self.state, self.heading = "guarding" if arrived else "marching", (-1, -1)

    def withdraw(self, shelter: Point | None) -> None:
        """Leave the fight for a place, or stay where it is."""
        if shelter is None:
            self.state = "sheltering"
            self.hands.halt(self.unit)
        elif shelter != self.heading or not self.withdrawn:
            self.state, self.heading = "withdrawing", shelter
            self.hands.walk(self.unit, shelter, _SHELTER)

    def on(self, event: Event) -> None:
        if self.withdrawn:
            if event is Event.ARRIVED or event in WALK_FAILURES:
                self.state = "sheltering"
        elif event is Event.CONTACT:
            self.state = "fighting"
        elif event is Event.CLEAR:
            self.state = "approaching"
            if not self.hands.walkers.walking(self.unit):
                self.advance()
        elif self.state == "approaching":
            self.on_the_way(event)

    def on_the_way(self, event: Event) -> None:
        # Being stuck in a crowd passes: the squad is sent on again, or gives up as a whole.
        if event is Event.ARRIVED and self.heading == self.squad.goal and self.squad.waits:
            self.state = "guarding"
        elif event is Event.NO_PATH and self.heading == self.squad.goal:
            self.fail(WALK_FAILURES[event])
        elif event is Event.NO_PATH:  # only its post is out of reach
            self.heading = self.squad.goal
            self.hands.walk(self.unit, self.heading, self.squad.tolerance, self.squad.pace)

    def leave(self) -> None:
        self.squad.discharge(self.unit)
