"""The classic tasks with a few slips of the kind that authors make, which lead to deep and unusual stacks."""

import random
import re

from sorts.files import RULES

CLASSIC = RULES / "examples" / "classic"
TASKS = ["blocks-look-ahead", "blocks-subgoaling", "eight-puzzle", "hanoi", "missionaries", "water-jug"]
RULE = re.compile(r"^sp \{(\S+)\n(.*?)\}$(?=\n\n|\n\Z)", re.DOTALL | re.MULTILINE)
# What a rule can lose and still bind its variables.
OPTIONAL = re.compile(r" -\^[a-z.]+(?: \d)?(?=\)| [-^])| \^(?:superstate nil|tried yes|name [a-z]+)(?= \^)")


def slip(chance, rule):
    name, body = rule.groups()
    roll = chance.random()
    if roll < 0.2:
        return ""
    if roll < 0.55 or not OPTIONAL.search(body):
        body = f"{chance.choice([':o-support', ':i-support'])} {body.replace(':o-support', '')}"
    else:
        lost = chance.choice(list(OPTIONAL.finditer(body)))
        body = body[: lost.start()] + body[lost.end() :]
    return f"sp {{{name}\n{body}}}"


def mutant(seed):
    chance = random.Random(seed)
    text = (CLASSIC / f"{chance.choice(TASKS)}.soar").read_text()
    text = text.replace("source look-ahead.soar", (CLASSIC / "look-ahead.soar").read_text())
    for _ in range(chance.randint(1, 3)):
        rule = chance.choice([rule for rule in RULE.finditer(text) if "start" not in rule[1]])
        text = text[: rule.start()] + slip(chance, rule) + text[rule.end() :]
    return "soar max-elaborations 20\nsoar max-goal-depth 8\n" + text
