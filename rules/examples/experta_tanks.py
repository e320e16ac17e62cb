"""Gather the tanks into one army, destroy the enemy's tanks, and then its buildings.

sorts play tanks --agent rules/examples/experta_tanks.py
"""

from experta import MATCH, NOT, TEST, Fact, KnowledgeEngine, P, Rule

# @tunable lines work here as they do in Soar files, and arrive in Fact("tunable").
#@tunable muster-ticks 160 0..1000 How long the tanks gather before they set out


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

    @Rule(
        "phase" << Fact("phase", "muster"),
        Fact("tunable", muster_ticks=MATCH.ticks),
        Fact("game", tick=MATCH.now),
        TEST(lambda now, ticks: now >= ticks),
        salience=8,
    )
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
