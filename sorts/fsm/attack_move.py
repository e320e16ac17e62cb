"""Walk to a point and fight whatever is met: approaching <-> fighting, and guarding once there."""

from sorts.fsm.attack import Attack
from sorts.fsm.behaviour import Event


class AttackMove(Attack):
    """Those that arrive first still join a fight. The coordinator ends it when all are there and at peace."""

    name = "attack-move"

    def on_the_way(self, event: Event) -> None:
        if event is Event.ARRIVED and self.heading == self.squad.goal:
            self.state = "guarding"
        else:
            super().on_the_way(event)
