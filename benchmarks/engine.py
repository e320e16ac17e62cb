"""The rule engine alone: reasoning beside soar-sml, idle rules and facts, and loading.

python -m benchmarks.engine
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from sorts.engine import create, load
from sorts.files import RULES

CLASSIC = RULES / "examples" / "classic"
START = """sp {propose*start (state <s> ^superstate nil -^count) --> (<s> ^operator <o>) (<o> ^name start)}
sp {apply*start (state <s> ^operator.name start) --> (<s> ^count 0)}
sp {propose*add (state <s> ^count <n>) --> (<s> ^operator <o>) (<o> ^name add)}
"""
COUNTER = START + "sp {add (state <s> ^operator.name add ^count <n>) --> (<s> ^count <n> - (+ <n> 1))}"
SUBSTATE_COUNTER = (
    START
    + """sp {propose*inner (state <s> ^superstate.operator.name add) --> (<s> ^operator <o>) (<o> ^name inner)}
sp {inner (state <s> ^operator.name inner ^superstate <ss>) (<ss> ^count <n>) --> (<ss> ^count <n> - (+ <n> 1))}"""
)
LIST = """sp {start :o-support (state <s> ^superstate nil -^head) --> (<s> ^head <h>)}
sp {propose (state <s> ^head <h>) --> (<s> ^operator <o>)}
sp {push (state <s> ^operator ^head <h>) --> (<s> ^head <h> - <new>) (<new> ^next <h>)}"""
TASKS = {
    "counter": COUNTER,
    "a growing list": LIST,
    "water jug": 'source "{classic}/water-jug.soar"\nexcise finish show*operator',
    "counter in a substate": SUBSTATE_COUNTER,
    "Hanoi by recursion": 'source "{classic}/hanoi.soar"\nsp {size (state <s> ^superstate nil) --> (<s> ^disks 12)}\n'
    "sp {apply*disk (state <s> ^operator.name disk) --> (<s> ^done 2)}",
    "missionaries, look-ahead": 'source "{classic}/missionaries.soar"\nexcise show*cross',
    "eight puzzle, look-ahead": 'source "{classic}/eight-puzzle.soar"\nexcise show*slide finish',
}
DECISIONS = 5000
REPEATS = 5
GROUPS, KINDS = 100, 30


def loaded(text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "agent.soar")
        path.write_text(text.replace("{classic}", CLASSIC.as_posix()))
        return load(path)


def timed(function, *arguments):
    began = time.process_time()
    function(*arguments)
    return time.process_time() - began


def rate(program, engine):
    with closing(create(program, engine)) as mind:
        seconds = timed(mind.run, DECISIONS)
        return mind.decisions / seconds


def reasoning():
    for name, text in TASKS.items():
        program = loaded(text)
        pairs = [(rate(program, "native"), rate(program, "soar")) for _ in range(REPEATS)]
        ours, theirs = map(max, zip(*pairs, strict=True))
        print(f"{name}: {ours:,.0f} decisions/s, Soar {theirs:,.0f}; ratio {ours / theirs:.2f} (target 0.5)")


def watching(rules):
    """Each rule marks the groups of one kind that are hurt."""
    return "soar wait-snc on\n" + "".join(
        f"sp {{hurt*{n} (state <s> ^io.input-link.group <g>) (<g> ^kind k{n}x ^health < 50) --> (<g> ^hurt {n})}}\n"
        for n in range(rules)
    )


def tick_cost(mind, idle_groups=0, ticks=1000):
    """Microseconds a tick, while ten groups' health changes in each."""
    nodes = [mind.add(0, "group") for _ in range(GROUPS + idle_groups)]
    for n, node in enumerate(nodes):
        mind.write(node, ("kind", "health"), (f"k{n % KINDS}x", 100))
    mind.decide()

    def play():
        for tick in range(ticks):
            for n in range(10):
                mind.write(nodes[(tick * 10 + n) % GROUPS], ("health",), (tick * 7 % 100,))
            mind.decide()

    return min(timed(play) for _ in range(3)) / ticks * 1e6


def idleness():
    few = loaded(watching(300))
    rules = tick_cost(create(loaded(watching(3000)))) / tick_cost(create(few))
    facts = tick_cost(create(few), 9900) / tick_cost(create(few), 900)
    print(f"Ten times the idle rules: {rules:.2f} times the cost; idle facts: {facts:.2f} (target under 2)")


def loading():
    text = "".join(
        f"sp {{rule*{n} (state <s> ^name task{n % 50}x ^io.input-link.group <g> -^done {n})\n"
        f"(<g> ^kind k{n % 97}x ^health < {n} ^id <id>) --> (<s> ^operator <o> + =) (<o> ^name go{n}x ^group <id>)}}\n"
        for n in range(5000)
    )
    print(f"5,000 rules load in {timed(lambda: create(loaded(text))):.1f} s (target: seconds)")
    command = [sys.executable, "-c", "from sorts.cli import main; main()", "run", CLASSIC / "water-jug.soar"]
    costs = []
    for _ in range(REPEATS):
        before = sum(os.times()[2:4])
        subprocess.run(command, check=True, capture_output=True)
        costs.append(sum(os.times()[2:4]) - before)
    print(f"sorts run, on the water jug: {min(costs):.2f} s in all (target 0.4)")


if __name__ == "__main__":
    reasoning()
    idleness()
    loading()
