"""Draw the tanks together, and then send each idle group at the nearest enemy.

sorts play tanks --agent rules/examples/experta_tanks.py
"""

from experta import AS, GE, MATCH, NOT, Fact, KnowledgeEngine, P, Rule

MUSTER_TICKS = 160


def army(**tests):
    return Fact("group", side="own", kind="soldier", **tests)


class Tanks(KnowledgeEngine):
    @Rule(Fact("map"), salience=9)
    def see_armies_whole(self):
        self.declare(Fact(command="look", grouping_radius=96), Fact("phase", "muster"))

    @Rule(
        Fact("phase", "muster"),
        Fact("map", home_x=MATCH.x, home_y=MATCH.y),
        army(id=MATCH.group, order="none"),
        Fact("game", tick=P(lambda tick: tick % 32 == 0)),
    )
    def muster(self, group, x, y):
        self.declare(Fact(command="attack-move", group=group, x=x, y=y, tolerance=48))

    @Rule(AS.phase << Fact("phase", "muster"), Fact("game", tick=GE(MUSTER_TICKS)), salience=8)
    def set_out(self, phase):
        self.retract(phase)

    @Rule(
        NOT(Fact("phase", "muster")),
        army(id=MATCH.group, order="none", nearest_foe=MATCH.foe),
        NOT(Fact(command="attack", group=MATCH.group)),
        salience=2,
    )
    def attack_nearest(self, group, foe):
        self.declare(Fact(command="attack", group=group, target=foe))

    # Groups outside attention show only as features. Jump to one.
    @Rule(Fact("sector", idle=P(bool)), NOT(Fact(command="look")), salience=1)
    def find_idle(self):
        self.declare(Fact(command="look", feature="idle"))

    @Rule(Fact("sector", enemy=P(bool)), NOT(Fact("group", side="enemy")), NOT(Fact(command="look")))
    def find_enemy(self):
        self.declare(Fact(command="look", feature="enemy"))
