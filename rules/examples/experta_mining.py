"""Send idle workers to mine.

sorts play mining --agent rules/examples/experta_mining.py
"""

from experta import MATCH, NOT, Fact, KnowledgeEngine, P, Rule


class Mining(KnowledgeEngine):
    @Rule(Fact("group", side="own", kind="worker", order="none", id=MATCH.group), salience=1)
    def start_mining(self, group):
        self.declare(Fact(command="mine", group=group))

    # Groups outside attention show only as features. Jump to one.
    @Rule(Fact("sector", idle=P(bool), worker=P(bool), index=MATCH.index), NOT(Fact(command="look")))
    def find_idle_workers(self, index):
        self.declare(Fact(command="look", feature="idle", sector=index))
