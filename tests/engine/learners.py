"""Generated agents that learn, and their comparison with the real kernel."""

import random
import re
from contextlib import closing

from sorts.engine import create, load
from sorts.engine.lexer import Source
from sorts.engine.ordering import flattened
from sorts.engine.parser import Parser
from sorts.engine.syntax import Variable, initial_value
from tests.engine.oracle import Kernel, native_picture

SETTINGS = {
    "learning-policy": ["sarsa", "q-learning", "on-policy-gq-lambda", "off-policy-gq-lambda"],
    "learning-rate": [0.05, 0.2, 0.6],
    "discount-rate": [0, 0.5, 0.95, 1],
    "eligibility-trace-decay-rate": [0.3, 0.6, 0.9],
    "eligibility-trace-tolerance": [0.01, 0.2],
    "temporal-extension": ["off"],
    "temporal-discount": ["off"],
    "hrl-discount": ["on"],
    "decay-mode": ["normal", "exp", "log", "delta-bar-delta"],
    "meta-learning-rate": [0.01, 0.3],
    "step-size-parameter": [0.1, 0.5],
}
STEPS = (1, 2, 3, 5)
POLICIES = ["-x", "-f", "-l", "-b\ninds -t 2", "-g\ninds -e 0", "-g\ninds -e 0.3", "-g\ninds -e 0.3"]


def generate(seed):
    """A walk on a ring in each of up to three nested states. Some steps are subgoals, gaps or ties."""
    chance = random.Random(seed)
    lines = ["rl --set learning on", "soar max-goal-depth 8", f"inds {chance.choice(POLICIES)}"]
    lines += [
        f"rl --set {name} {chance.choice(of)}" for name, of in SETTINGS.items() if chance.random() < 0.5
    ]
    lines += ["numeric-indifferent-mode --avg"] * (chance.random() < 0.2)
    lines.append("sp {top (state <s> ^superstate nil) --> (<s> ^level 0)}")
    depth = chance.randint(1, 3)
    for level in range(depth):
        lines += _walk(chance, level, level + 1 < depth)
    if chance.random() < 0.5:
        lines.append(
            f"sp {{stop (state <s> ^level {chance.randrange(depth)} ^steps {chance.randint(2, 25)}) --> (halt)}}"
        )
    return "\n".join(lines)


def _walk(chance, level, has_subgoal):
    size, state = chance.randint(2, 4), f"state <s> ^level {level}"
    rules = []

    def rule(conditions, actions, flag=""):
        rules.append(f"sp {{rule*{level}*{len(rules)} {flag} {conditions} --> {actions}}}")

    def number():
        return round(chance.uniform(-1, 2), 3)

    def move(owner):
        return f"({owner} ^at <at> - (mod (+ <at> <by>) {size}) ^steps <n> - (+ <n> 1))"

    rule(f"({state} -^steps)", "(<s> ^operator <o> +) (<o> ^name start)")
    rule(f"({state} ^operator.name start)", "(<s> ^at 0 ^steps 0)")
    # One rule proposes them all, so that both engines draw among them in one order.
    steps = [by for by in STEPS if by % size][: chance.randint(1, 3)]
    tied = chance.random() < 0.2
    proposals = "".join(
        f"(<s> ^operator <o{by}> + {'=' * (not tied)}) (<o{by}> ^name move ^by {by} ^n <n>)" for by in steps
    )
    rule(f"({state} ^steps <n>)", proposals)
    below = f"(state <s> ^superstate <ss>) (<ss> ^level {level}"
    if tied:
        value = chance.choice(["", number(), "<by>"])
        rule(f"{below}) (<s> ^impasse tie ^item <o>) (<o> ^by <by>)", f"(<ss> ^operator <o> = {value})")
    slow = chance.choice(steps) if has_subgoal else 0
    rule(f"({state} ^operator <o> ^at <at> ^steps <n>) (<o> ^n <n> ^by {{<by> <> {slow}}})", move("<s>"))
    if has_subgoal:
        rule(f"{below} ^operator.by {slow})", f"(<s> ^level {level + 1})")
        done = f"(<s> ^steps {chance.randint(1, 4)}) (<o> ^n <n> ^by <by>)"
        rule(f"{below} ^operator <o> ^at <at> ^steps <n>) {done}", move("<ss>"))
    proposed = f"({state} ^operator <o> +"
    for at in range(size):
        for by in steps:
            if chance.random() < 0.5:
                rule(f"{proposed} ^at {at}) (<o> ^by {by})", f"(<s> ^operator <o> = {number()})")
        if chance.random() < 0.6:
            values = " ".join(str(chance.choice([number(), 1, "none"])) for _ in range(chance.randint(1, 2)))
            rule(f"({state} ^at {at} ^reward-link <r>)", f"(<r> ^reward.value {values})")
    extras = [
        (f"{proposed} ^at <at>) (<o> ^by <by>)", number(), ":template"),
        (f"{proposed} ^at {{<at> > 0}}) (<o> ^name move)", "<at>", ":template"),
        (f"{proposed} -^at 1) (<o> ^by <by>)", 0, ":template"),
        (f"{proposed} ^at <> 0) (<o> ^by)", number(), ""),
        (f"{proposed}) (<o> ^by <by>)", "<by>", ""),
        (f"{proposed} ^operator <p> +) (<o> ^by 1) (<p> ^by)", number(), ""),
    ]
    for conditions, value, flag in extras:
        if chance.random() < 0.3:
            rule(conditions, f"(<s> ^operator <o> = {value})", flag)
    if chance.random() < 0.4:
        rule(f"({state} ^operator.by <by> ^reward-link <r>)", "(<r> ^reward.value (* <by> 0.25))")
    return rules


def spelled_out(text):
    """In a substate, the kernel's templates make garbled rules. So it is given every rule that they could make."""

    def instances(template):
        name, body = template.groups()
        body = body.replace("{<at> > 0}", "<at>")
        places = [1, 2, 3] if "> 0" in template[0] else [0, 1, 2, 3] if "<at>" in body else [0]
        bodies = {body.replace("<at>", str(at)).replace("<by>", str(by)) for at in places for by in STEPS}
        return "\n".join(f"sp {{rl*{name}*{number} {body}" for number, body in enumerate(sorted(bodies)))

    return re.sub(r"sp \{(rule\*[12]\S+) :template (.*)", instances, text)


def _used(rows):
    return sorted(row for row in rows if row[2] or not re.match(r"rl\*rule\*[12]", row[0]))


def _row(rule, updates):
    """Rules that templates make in one wave are numbered in either order, so they are known by their constants."""
    pairs = {(c.attribute.equals, c.value.equals) for c in flattened(rule.conditions)}
    constants = sorted(str(pair) for pair in pairs if not isinstance(pair[1], Variable))
    name = re.sub(r"^(rl\*.*)\*\d+$", r"\1", rule.name)
    return name, constants, updates, initial_value(rule)


def kernel_values(kernel):
    updates = dict(re.findall(r"^(\S+) .*?(\d+)\.0+ \S+$", kernel.ask("print --rl"), re.MULTILINE))
    source, rows = Source("", kernel.ask("print --rl --full")), []
    while source.next_command():
        rule = Parser(source.rule()).rule("")
        rows.append(_row(rule, int(updates[rule.name])))
    return _used(rows)


def native_values(engine):
    values = engine.values()
    return _used(_row(rule, values[name][1]) for name, rule in engine.learned().items())


def agree(ours, theirs):
    """To the six decimals that the kernel prints."""
    return len(ours) == len(theirs) and all(
        a[:3] == b[:3] and abs(a[3] - b[3]) <= 1e-6 * max(1, abs(a[3]))
        for a, b in zip(ours, theirs, strict=True)
    )


def _apart(rows, others):
    return [row for row in rows if not any(agree([row], [other]) for other in others)]


def compare(path, decisions, seed=0):
    """The first difference or None, and how many updates agreed. Values are compared every few decisions."""
    native = create(load(path), seed=seed)
    updates = 0
    its_own = path.with_suffix(".kernel.soar")
    its_own.write_text(spelled_out(path.read_text()))
    with closing(Kernel(its_own, seed)) as kernel:
        for number in range(1, decisions + 1):
            native.decide()
            kernel.decide()
            if number % 4 and number < decisions and not native.halted:
                continue
            ours = native_values(native)
            if any(abs(row[3]) > 1e9 for row in ours) or "diverged" in "".join(native.faults):
                break
            if re.search(r"\b(nan|inf)$", kernel.ask("print --rl"), re.MULTILINE):
                break
            theirs = kernel_values(kernel)
            if not agree(ours, theirs):
                return f"decision {number}: {_apart(ours, theirs)} != {_apart(theirs, ours)}", updates
            updates = sum(row[2] for row in ours)
            if native.halted or number == decisions:
                if native.halted != kernel.halted or native_picture(native) != kernel.picture():
                    return f"decision {number}: working memory differs", updates
                break
    return None, updates
