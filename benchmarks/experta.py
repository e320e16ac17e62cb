"""The native engine beside experta, on the same rules and the same changes to a set of groups.

experta is driven at its cheapest: a tick's changes are matched in one batch, and its rules only note their
command in a set, while the native rules put theirs on the output link.
"""

import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from random import Random

from sorts.engine import create, load, matcher
from sorts.engine.experta import importable
from sorts.engine.interface import INPUT_LINK

with importable():
    from experta import GT, LE, LT, MATCH, NOT, Fact, KnowledgeEngine, Rule

TARGET = 100
ROUNDS = 2
TYPES = ("worker", "marine", "tank", "barracks", "factory")
LEVELS = (1, 2, 3, 4)
# Each family has a rule for every type and level. Only what its rules test changes, so none can be passed over.
FAMILIES = {"retreat": ("hp",), "attack": ("foe", "members"), "scout": ("distance", "region")}
CASES = (  # families, groups, changes a tick, ticks
    (("retreat",), 40, 10, 200),
    (("retreat",), 250, 100, 30),
    (tuple(FAMILIES), 40, 10, 100),
    (tuple(FAMILIES), 40, 100, 20),
    (tuple(FAMILIES), 250, 10, 50),
    (tuple(FAMILIES), 250, 1000, 4),
)

Changes = dict[int, dict[str, int | str]]  # by group
Commands = set[tuple[str, int]]
Tick = Callable[[Changes], Commands]


def soar_conditions(kind: str, level: int) -> dict[str, str]:
    return {
        "retreat": f"(<in> ^group <g>) (<g> ^side own ^type {kind} ^hp < {3 * level} ^id <id>)",
        "attack": f"(<in> ^group <g> ^group <e>) (<g> ^side own ^type {kind} ^foe <foe> ^id <id>)"
        f" (<e> ^side enemy ^id <foe> ^members <= {level})",
        "scout": f"(<in> ^group <g>) (<g> ^side enemy ^type {kind} ^distance > {100 - 5 * level} ^region <r>"
        " ^id <id>) -{(<in> ^group <f>) (<f> ^side own ^region <r>)}",
    }


def experta_conditions(kind: str, level: int) -> dict[str, list[object]]:
    return {
        "retreat": [Fact(side="own", type=kind, hp=LT(3 * level), id=MATCH.id)],
        "attack": [
            Fact(side="own", type=kind, foe=MATCH.foe, id=MATCH.id),
            Fact(side="enemy", id=MATCH.foe, members=LE(level)),
        ],
        "scout": [
            Fact(side="enemy", type=kind, distance=GT(100 - 5 * level), region=MATCH.r, id=MATCH.id),
            NOT(Fact(side="own", region=MATCH.r)),
        ],
    }


def native_tick(families: Sequence[str], groups: int) -> Tick:
    rules = [
        f"sp {{{name}-{kind}-{level} (state <s> ^io <io>) (<io> ^input-link <in> ^output-link <out>)"
        f" {conditions} --> (<out> ^{name}-{kind}-{level}.group <id>)}}"
        for kind, level in product(TYPES, LEVELS)
        for name, conditions in soar_conditions(kind, level).items()
        if name in families
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rules.soar")
        path.write_text("\n".join(["soar wait-snc on", *rules]))
        engine = create(load(path))
    nodes = [engine.add(INPUT_LINK, "group") for _ in range(groups)]

    def tick(changes: Changes) -> Commands:
        for group, values in changes.items():
            engine.write(nodes[group], tuple(values), list(values.values()))
        return {(command.name, int(command.parameters[0][1])) for command in engine.decide()}

    return tick


def experta_tick(families: Sequence[str]) -> Tick:
    commands: Commands = set()

    def action(name: str) -> Callable[[object, int], None]:
        return lambda self, id: commands.add((name, id))

    rules = {
        f"{name}_{kind}_{level}": Rule(*conditions)(action(f"{name}-{kind}-{level}"))
        for kind, level in product(TYPES, LEVELS)
        for name, conditions in experta_conditions(kind, level).items()
        if name in families
    }
    engine = type("Strategy", (KnowledgeEngine,), rules)()
    engine.reset()
    facts: dict[int, Fact] = {}

    def tick(changes: Changes) -> Commands:
        commands.clear()
        for group, values in changes.items():
            if group in facts:
                engine.facts.retract(facts[group])
            fact = facts[group].copy() if group in facts else Fact()
            fact.update(values)
            facts[group] = engine.facts.declare(fact)
        engine.run()
        return set(commands)

    return tick


def script(families: Sequence[str], groups: int, per_tick: int, ticks: int) -> list[Changes]:
    """The first tick makes the groups. Each later one gives new values to that many attributes."""
    random = Random(per_tick)
    limits = {"hp": 100, "foe": groups, "members": 20, "distance": 100, "region": groups // 6}
    ranges = {key: limits[key] for family in families for key in FAMILIES[family]}
    values = {(group, key): random.randrange(ranges[key]) for group, key in product(range(groups), ranges)}
    first: Changes = {
        group: {"id": group, "side": ("own", "enemy")[group % 2], "type": TYPES[group % len(TYPES)]}
        | {key: values[group, key] for key in ranges}
        for group in range(groups)
    }
    later: list[Changes] = [{} for _ in range(ticks)]
    for changes in later:
        for group, key in random.sample(list(values), per_tick):
            values[group, key] = (values[group, key] + random.randrange(1, ranges[key])) % ranges[key]
            changes.setdefault(group, {})[key] = values[group, key]
    return [first, *later]


def measure(tick: Tick, ticks: list[Changes]) -> tuple[float, Commands]:
    """CPU microseconds a tick, and every distinct command. experta repeats one whenever its fact changes."""
    commands = tick(ticks[0])
    start = time.process_time()
    for changes in ticks[1:]:
        commands |= tick(changes)
    return (time.process_time() - start) / (len(ticks) - 1) * 1e6, commands


def best(runs: list[tuple[float, Commands]]) -> tuple[float, Commands]:
    return min(runs, key=lambda run: run[0])


def main() -> None:
    print("The native engine is", "interpreted." if matcher.__file__.endswith(".py") else "compiled.")
    print("rules  joins  groups  changes  commands  native µs  experta µs  ratio  target")
    for families, groups, per_tick, count in CASES:
        ticks = script(families, groups, per_tick, count)
        native, ours = best([measure(native_tick(families, groups), ticks) for _ in range(ROUNDS)])
        peer, theirs = best([measure(experta_tick(families), ticks) for _ in range(ROUNDS)])
        if ours != theirs:
            raise SystemExit(f"The engines disagree on these commands: {sorted(ours ^ theirs)}")
        rules, joins = len(families) * len(TYPES) * len(LEVELS), "yes" if "attack" in families else "no"
        print(
            f"{rules:5} {joins:>6} {groups:7} {per_tick:8} {len(ours):9} {native:10.0f} {peer:11.0f}"
            f" {peer / native:6.1f} {TARGET:7}"
        )


if __name__ == "__main__":
    main()
