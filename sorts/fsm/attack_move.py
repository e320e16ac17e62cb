"""Go to a place as one of a squad, and be guarding once there. The squad says whether to fight on the way."""

from sorts.fsm.attack import Attack


class AttackMove(Attack):
    """Those that arrive first still join a fight. The coordinator ends it when all are there and at peace."""

    name = "attack-move"


class MoveInRanks(Attack):
    name = "move"


class Patrol(Attack):
    name = "patrol"


class StandGround(Attack):
    name = "stand-ground"


class Free(Attack):
    name = "free"


class Evade(Attack):
    name = "evade"


class Work(Attack):
    """On the way to the minerals, or guarding those who mine them."""

    name = "work"
