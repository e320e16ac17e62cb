"""Go for a squad's targets: approaching <-> fighting. While it fights, the attack coordinator steers it."""

from typing import Protocol

from sorts.fsm.behaviour import WALK_FAILURES, Behaviour, Event
from sorts.fsm.hands import Hands, Point


class Squad(Protocol):
    """The units that share one attack order, as the coordinator keeps them."""

    goal: Point
    tolerance: float
    pace: float

    def enlist(self, unit: int) -> None: ...

    def discharge(self, unit: int) -> None: ...


class Attack(Behaviour):
    """The coordinator ends it, when the targets are dead or lost."""

    name = "attack"

    def __init__(self, hands: Hands, unit: int, squad: Squad) -> None:
        super().__init__(hands, unit)
        self.squad = squad

    def start(self) -> None:
        self.squad.enlist(self.unit)
        self.state = "approaching"
        self.advance()

    def advance(self) -> None:
        self.hands.walk(self.unit, self.squad.goal, self.squad.tolerance, self.squad.pace)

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
        if event is Event.NO_PATH:
            self.fail(WALK_FAILURES[event])

    def leave(self) -> None:
        self.squad.discharge(self.unit)
