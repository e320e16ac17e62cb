"""Walk to a point. A soldier fires at what it passes, but does not turn aside."""

from sorts.fsm.behaviour import WALK_FAILURES, Behaviour, Event
from sorts.fsm.hands import Hands
from sorts.model.places import Point


class Move(Behaviour):
    name = "move"

    def __init__(self, hands: Hands, unit: int, goal: Point, tolerance: float, speed: float = 0) -> None:
        super().__init__(hands, unit)
        self.goal = goal
        self.tolerance = tolerance
        self.speed = speed

    def start(self) -> None:
        self.state = "walking"
        self.hands.walk(self.unit, self.goal, self.tolerance, self.speed)

    def on(self, event: Event) -> None:
        if event is Event.ARRIVED:
            self.succeed()
        elif event in WALK_FAILURES:
            self.fail(WALK_FAILURES[event])
