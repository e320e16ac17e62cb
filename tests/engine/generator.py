"""Random agents over a small vocabulary, so that rules interact, reach impasses and return results."""

import random

ATTRIBUTES = "abc"
LINKS = "pq"
VALUES = ["1", "2", "3", "x"]
OPERATORS = ["eat", "run", "nap", "dig"]
PREAMBLE = """soar max-elaborations 12
soar max-goal-depth 5
decide indifferent-selection --epsilon-greedy
decide indifferent-selection --epsilon 0
multi-attributes p 4
"""


class Rule:
    def __init__(self, chance, place):
        self.chance = chance
        self.objects = ["<s>"]
        self.values = []
        self.tested = []
        self.count = 0
        self.conditions = [
            {
                "top": "(state <s> ^superstate nil)",
                "any": "(state <s> ^type state)",
                "sub": "(state <s> ^superstate <ss>) (<ss> ^type state)",
                "below": "(state <s> ^superstate <ss>) (<ss> ^superstate nil)",
                "task": f"(state <s> ^superstate <ss>) (<ss> ^operator <so>) (<so> ^name {self.pick(OPERATORS)})",
                "item": "(state <s> ^superstate <ss> ^item <so>)",
                "deep": "(state <s> ^superstate <ss>) (<ss> ^superstate <sss>) (<sss> ^type state)",
            }[place]
        ]
        self.objects += [name for name in ("<ss>", "<so>", "<sss>") if name in self.conditions[0]]
        self.states = [name for name in self.objects if name != "<so>"]
        self.actions = []

    def pick(self, options):
        return self.chance.choice(options)

    def often(self, rate):
        return self.chance.random() < rate

    def variable(self, letter):
        self.count += 1
        return f"<{letter}{self.count}>"

    def test(self):
        roll = self.chance.random()
        if roll < 0.6:
            return self.pick(VALUES)
        if roll < 0.7:
            return f"<< {' '.join(self.chance.sample(VALUES, 2))} >>"
        if roll < 0.85 and self.values:
            return f"{self.pick(['', '<>', '<=>'])} {self.pick(self.values)}"
        return f"{self.pick(['<>', '<', '>', '<=', '>='])} {self.pick(VALUES[:3])}"

    def negation(self, owner, depth=0):
        roll = self.chance.random()
        if roll < 0.7 or depth > 1:
            return f"-({owner} ^{self.pick(ATTRIBUTES)} {self.test() if self.often(0.6) else ''})"
        part = self.variable("n")
        inner = self.negation(part, depth + 1) if self.often(0.4) else f"({part} ^{self.pick(ATTRIBUTES)})"
        return f"-{{({owner} ^{self.pick(LINKS)} {part}) {inner}}}"

    def look(self, most):
        for _ in range(self.chance.randint(0, most)):
            owner, attribute, roll = self.pick(self.objects), self.pick(ATTRIBUTES), self.chance.random()
            if roll < 0.25:
                self.conditions.append(self.negation(owner))
            elif roll < 0.45:
                self.conditions.append(f"({owner} ^{attribute} {self.test()})")
            elif roll < 0.7:
                value = self.variable("v")
                self.conditions.append(f"({owner} ^{attribute} {value})")
                self.values.append(value)
                self.tested.append((owner, attribute, value))
            elif roll < 0.74:
                self.conditions.append(f"({owner} ^<< a b >> {self.test()})")
            elif roll < 0.77 and self.values:
                part = self.variable("k")
                keyed = f"({owner} ^{self.pick(LINKS)} {part}) ({part} ^{attribute} {self.pick(self.values)})"
                self.conditions.append(keyed if self.often(0.6) else f"-{{{keyed}}}")
            elif roll < 0.79:
                name = self.variable("n")
                self.conditions.append(f"({owner} ^{{{name} << a b c >>}} {self.pick(VALUES)})")
                self.conditions.append(
                    f"{self.pick(['', '-'])}({self.pick(self.objects)} ^{name} {self.test()})"
                )
            elif roll < 0.86:
                part = self.variable("i")
                self.conditions.append(f"({self.states[-1]} ^io.input-link{self.pick(['', '.p'])} {part})")
                self.conditions.append(f"({part} ^{attribute} {self.test()})")
            else:
                part, link = self.variable("l"), self.pick(LINKS)
                self.conditions.append(f"({owner} ^{link} {part})")
                self.objects.append(part)
                self.tested.append((owner, link, part))

    def change(self, most, owners=None):
        for _ in range(self.chance.randint(1, most)):
            owner, roll = self.pick(owners or self.objects), self.chance.random()
            value = self.pick(self.values) if self.values and self.often(0.3) else self.pick(VALUES)
            if roll < 0.2 and self.tested:
                self.actions.append("({} ^{} {} -)".format(*self.pick(self.tested)))
            elif roll < 0.28:
                self.actions.append(f"({owner} ^{self.pick(ATTRIBUTES)} {value} -)")
            elif roll < 0.42:
                part = self.variable("m")
                self.actions.append(
                    f"({owner} ^{self.pick(LINKS)} {part}) ({part} ^{self.pick(ATTRIBUTES)} {value})"
                )
            elif roll < 0.5 and len(self.objects) > len(self.states):
                self.actions.append(
                    f"({owner} ^{self.pick(LINKS)} {self.pick(self.objects[len(self.states) :])})"
                )
            else:
                self.actions.append(f"({owner} ^{self.pick(ATTRIBUTES)} {value})")

    def text(self, name, flag=""):
        return f"sp {{{name} {flag} {' '.join(self.conditions)} --> {' '.join(self.actions)}}}"


PLACES = ["top", "top", "any", "sub", "below", "below", "task", "task", "item", "deep"]


def operator(chance, number, places):
    """A proposal, and mostly an application that retracts it."""
    place, name = chance.choice(places), chance.choice(OPERATORS)
    proposal, application = Rule(chance, place), Rule(chance, place)
    owner, attribute, value = proposal.pick(proposal.states), proposal.pick(ATTRIBUTES), proposal.pick(VALUES)
    adds = proposal.often(0.65)
    proposal.conditions.append(f"{'-' * adds}({owner} ^{attribute} {value})")
    proposal.look(1)
    marks = ["+"] * 4 + [f"+ = {2**number}"] * 8 + ["+ >", "+ <", "+ =", "!"]
    state = proposal.pick(proposal.states) if proposal.often(0.1) else "<s>"
    proposal.actions.append(f"({state} ^operator <o> {proposal.pick(marks)}) (<o> ^name {name})")
    if proposal.often(0.3):
        proposal.change(1, ["<o>"])
    yield proposal.text(f"propose*{number}")
    if application.often(0.75):
        application.conditions.append(f"(<s> ^operator <o>) (<o> ^name {name})")
        application.look(2)
        application.actions.append(f"({owner} ^{attribute} {value} {'+' if adds else '-'})")
        if application.often(0.7):
            application.change(2)
        if application.often(0.1) and place in ("top", "below", "task"):
            application.conditions.append(f"({application.states[-1]} ^io.output-link <out>)")
            application.actions.append(f"(<out> ^{name} <c>) (<c> ^a {value})")
        yield application.text(f"apply*{number}")


def preference(chance, number, places):
    rule = Rule(chance, chance.choice(places))
    state = rule.pick(rule.states)
    if "^item" in rule.conditions[0]:
        state = "<ss>"
        rule.conditions.append("(<s> ^item <o>)")
    else:
        rule.conditions.append(f"({state} ^operator <o> +)")
    rule.conditions.append(f"(<o> ^name {rule.pick(OPERATORS)})")
    rule.look(1)
    if rule.often(0.5):
        rule.conditions.append(f"({state} ^operator <p> +) (<p> ^name {rule.pick(OPERATORS)})")
        rule.actions.append(f"({state} ^operator <o> {rule.pick('>><<=')} <p>)")
    else:
        rule.actions.append(f"({state} ^operator <o> {rule.pick('>>><<<--~=!')})")
    return rule.text(f"prefer*{number}")


def elaboration(chance, number, places):
    rule = Rule(chance, chance.choice(places))
    if rule.often(0.04):
        rule.conditions.append(f"(<any> ^{rule.pick(LINKS)}.a {rule.pick(VALUES)})")
    if rule.often(0.15):
        rule.conditions.append(f"({rule.pick(rule.states)} ^operator <o> {rule.pick(['', '+'])})")
        rule.objects.append("<o>")
    rule.look(3)
    rule.change(2)
    return rule.text(f"elaborate*{number}", rule.pick([""] * 10 + [":o-support", ":i-support"]))


# Starts that lead straight into substates, with the places where the other rules should then work.
FACTS = "sp {facts (state <s> ^superstate nil) --> (<s> ^a 1 ^b 2 ^p <p>) (<p> ^a 1 ^c x)}"
TASK = "sp {task (state <s> ^superstate nil -^c 3) --> (<s> ^operator <o> + >) (<o> ^name eat ^a 2)}"
RIVALS = "sp {rivals (state <s> ^superstate nil -^c 3) --> (<s> ^operator <o> <p>) (<o> ^name eat) (<p> ^name run)}"
CONFLICT = """sp {conflict (state <s> ^operator <o> + ^operator {<p> <> <o>} + -^b 3)
    --> (<s> ^operator <o> > <p>)}""".replace("\n", "")
STARTS = [
    ([], PLACES),
    ([], PLACES),
    ([FACTS, TASK], ["below"] * 5 + ["top", "deep"]),
    ([FACTS, TASK], ["below", "below", "sub", "deep", "deep", "top"]),
    ([FACTS, RIVALS], ["item", "item", "below", "below", "deep", "top"]),
    ([FACTS, RIVALS, CONFLICT], ["item", "below", "below", "deep", "top"]),
]


def generate(seed):
    """The text of an agent, one rule to a line."""
    chance = random.Random(seed)
    start, places = chance.choice(STARTS)
    rules = [*start, *operator(chance, 0, places[:1])]
    rules += [rule for number in range(1, chance.randint(3, 9)) for rule in operator(chance, number, places)]
    rules += [preference(chance, number, places) for number in range(chance.randint(0, 5))]
    rules += [elaboration(chance, number, places) for number in range(chance.randint(1, 7))]
    if chance.random() < 0.5:
        rules.append("soar wait-snc on")
    return PREAMBLE + "\n".join(rules) + "\n"
