"""Go for a squad's targets: approaching <-> fighting. While it fights, the attack coordinator steers it."""

import math
from typing import Protocol

from sorts.fsm.behaviour import WALK_FAILURES, Behaviour, Event
from sorts.fsm.hands import Hands, Point


class Squad(Protocol):
    """The units that share one attack order, as the coordinator keeps them."""

    goal: Point
    tolerance: float
    pace: float

    def place_of(self, unit: int) -> tuple[Point, float]:
        """Where the unit should head for, and how near is there."""

    def enlist(self, unit: int) -> None: ...

    def discharge(self, unit: int) -> None: ...


class Attack(Behaviour):
    """The coordinator ends it, when the targets are dead or lost."""

    name = "attack"

    def __init__(self, hands: Hands, unit: int, squad: Squad) -> None:
        super().__init__(hands, unit)
        self.squad = squad
        self.heading: Point = (-1, -1)

    def start(self) -> None:
        self.squad.enlist(self.unit)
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
        if self.hands.walkers.walking(self.unit):
            if math.dist(place, self.heading) > max(2 * tolerance, left / 4):
                self.advance()
        elif self.state == "guarding":
            if place != self.heading:
                self.state = "approaching"
                self.advance()
        elif left > tolerance or place != self.heading:
            self.advance()

    def on(self, event: Event) -> None:
        if event is Event.CONTACT:
            self.state = "fighting"
        elif event is Event.CLEAR:
            self.state = "approaching"
            if not self.hands.walkers.walking(self.unit):
                self.advance()
        elif self.state == "approaching":
            self.on_the_way(event)

    def on_the_way(self, event: Event) -> None:
        # Being stuck in a crowd passes: the squad is sent on again, or gives up as a whole.
        if event is Event.NO_PATH and self.heading == self.squad.goal:
            self.fail(WALK_FAILURES[event])
        elif event is Event.NO_PATH:  # only its post is out of reach
            self.heading = self.squad.goal
            self.hands.walk(self.unit, self.heading, self.squad.tolerance, self.squad.pace)

    def leave(self) -> None:
        self.squad.discharge(self.unit)
