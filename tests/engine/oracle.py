"""Runs an agent on the native engine and on the real kernel, and compares them after every decision."""

import multiprocessing
import random
import re
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from sorts.engine import create, load
from sorts.engine.program import Program
from sorts.engine.soar import SoarEngine
from sorts.engine.syntax import Diagnostic, Position, RuleError

SYMBOL = r"(\|(?:[^|\\]|\\.)*\||[^\s)]+)"
FACT = re.compile(rf"\((\d+): (\w+) \^{SYMBOL} {SYMBOL}( \+)?", re.DOTALL)
IDENTIFIER = re.compile(r"[A-Z]\d+")
MOST_EVENTS = 1500
LEFT_OPEN = []


class Kernel(SoarEngine):
    """Soar reads the files itself, so that nothing of our parser reaches the oracle."""

    def __init__(self, path, seed=0):
        self.path = path
        super().__init__(Program(), seed, None, None)

    def _load(self, program, seed):
        for command in ("trace 0", "soar stop-phase input", f"decide srand {seed}"):
            self.ask(command)
        answer = self.ask(f'source "{self.path}"')
        if not self._agent.GetLastCommandLineResult():
            message = f"Soar refused it: {''.join(self._printed)}{answer}"
            raise RuleError([Diagnostic(Position(str(self.path), 1, 1, 1), message)], {})

    def close(self):
        """The kernel can crash in freeing an agent, so an isolated process leaves that to its own end."""
        if multiprocessing.parent_process() is None:
            super().close()
        else:
            LEFT_OPEN.append(self)

    def printed_in(self, decisions):
        self._agent.RunSelf(decisions)
        return "".join(self._printed)

    def firings(self):
        counts = re.findall(r"(\d+): +(\S+)", self.ask("production firing-counts"))
        return +Counter({name: int(count) for count, name in counts if not name.startswith("justify")})

    def picture(self):
        stack = self._decision()["stack"]
        printed = "".join(self.ask(f"print --internal --exact (* ^* *{plus})") for plus in ("", " +"))
        facts = [(id, _read(a), _read(v), bool(plus)) for _, id, a, v, plus in set(FACT.findall(printed))]
        return picture([state["id"] for state in stack], facts)


def _read(symbol):
    if IDENTIFIER.fullmatch(symbol):
        return ("id", symbol)
    if symbol.startswith("|"):
        return ("text", re.sub(r"\\(.)", r"\1", symbol[1:-1]))
    return ("number" if re.fullmatch(r"-?(\d+(\.\d+)?|nan|inf)", symbol) else "text", symbol)


def native_picture(engine):
    def tagged(value, link):
        if isinstance(value, str):
            return ("id" if link else "text", value)
        return ("number", f"{value:.6f}" if isinstance(value, float) else str(value))

    facts = engine.facts()
    names = {fact["id"] for fact in facts} | {fact["value"] for fact in facts if fact["link"]}
    triples = [
        (
            f["id"],
            tagged(
                f["attribute"], bool(IDENTIFIER.fullmatch(str(f["attribute"]))) and f["attribute"] in names
            ),
            tagged(f["value"], f["link"]),
            f["acceptable"],
        )
        for f in facts
    ]
    return picture([state["id"] for state in engine.goal_stack()], triples)


def picture(states, facts):
    """The facts under the states, with each identifier named by its surroundings instead of its number."""
    under = defaultdict(list)
    for fact in facts:
        under[fact[0]].append(fact)
    paths = {state: f"state-{depth}" for depth, state in enumerate(states, 1)}
    layer = list(states)
    while layer:
        found = defaultdict(list)
        for id, (kind, attribute), (is_id, value), _ in (fact for owner in layer for fact in under[owner]):
            if is_id == "id" and value not in paths:
                found[value].append(f"{paths[id]}.{'?' if kind == 'id' else attribute}")
        paths |= {value: min(ways) for value, ways in found.items()}
        layer = list(found)
    facts = [fact for id in paths for fact in under[id]]

    def named(symbol, names):
        return (
            names.get(symbol[1], "?")
            if symbol[0] == "id"
            else f"|{symbol[1]}|"
            if symbol[0] == "text"
            else symbol[1]
        )

    colours = paths
    for _ in range(3):
        around = defaultdict(list)
        for id, attribute, value, plus in facts:
            around[id].append(hash(("out", named(attribute, colours), named(value, colours), plus)))
            if value[0] == "id":
                around[value[1]].append(hash(("in", colours[id], named(attribute, colours), plus)))
        colours = {id: hash((colours[id], *sorted(around[id]))) for id in paths}
    readable = Counter(
        f"{paths[id]} ^{named(a, paths)} {named(v, paths)}{' +' * plus}" for id, a, v, plus in facts
    )
    return readable, Counter(colours.values())


class Explosion(Exception):
    """An agent that multiplies its facts says little, and takes minutes to compare."""


class Watcher:
    """Notes what a run has reached, and when it leaves a choice to chance."""

    def __init__(self):
        self.reached = set()
        self.firings = Counter()
        self.chance = False
        self._states = ["S1"]
        self._events = 0

    def __call__(self, kind, event):
        self._events += 1
        if self._events > MOST_EVENTS:
            raise Explosion
        if kind == "firing":
            self.firings[event["rule"]] += 1
        if kind == "decision":
            self._events = 0
            self._states = [state["id"] for state in event["stack"]]
            self.reached.add(event["impasse"] or "operator")
            if event["impasse"] is None and len(event["candidates"]) > 1:
                values = sorted(
                    sum(p["referent"] for p in o["preferences"] if isinstance(p["referent"], int | float))
                    for o in event["operators"]
                    if o["id"] in event["candidates"]
                )
                self.chance |= values[-1] == values[-2]
        elif kind == "firing" and event["state"] in self._states:
            above = self._states[: self._states.index(event["state"])]
            if any(preference["id"] in above for preference in event["preferences"]):
                self.reached.add("result")
        elif kind == "state-removed" and event["cause"] == "dependency changed":
            self.reached.add("dependency set")


def compare(path, decisions, seed=0, with_input=False):
    """The first difference or None, how many decisions agreed, and what they reached."""
    watcher = Watcher()
    native = create(load(path), seed=seed, listener=watcher)
    world = random.Random(seed)
    groups = []
    with closing(Kernel(Path(path).resolve(), seed)) as kernel:
        engines = (native, kernel)
        for number in range(decisions):
            if with_input:
                _change_input(engines, world, groups)
            try:
                ours = native.decide()
            except Explosion:
                return None, number, watcher.reached
            facts, shape = native_picture(native)
            endless_tie = native.stopped and "no-change" not in native.goal_stack()[-1]["impasse"]
            if watcher.chance or endless_tie or facts.total() > MOST_EVENTS:
                return None, number, watcher.reached
            theirs = kernel.decide()
            their_facts, their_shape = kernel.picture()
            difference = None
            if facts != their_facts or shape != their_shape:
                difference = (
                    f"only native: {list(facts - their_facts)}; only Soar: {list(their_facts - facts)}"
                )
            elif (ours, native.halted, native.decisions) != (theirs, kernel.halted, kernel.decisions):
                difference = (
                    f"{ours, native.halted, native.decisions} != {theirs, kernel.halted, kernel.decisions}"
                )
            elif watcher.firings != (fired := kernel.firings()):
                difference = (
                    f"fired only here: {watcher.firings - fired}; only in Soar: {fired - watcher.firings}"
                )
            if difference or native.halted:
                return difference and f"decision {number + 1}: {difference}", number + 1, watcher.reached
            # Equal commands come in either order, so they are answered alike.
            for engine in engines:
                for command in ours:
                    engine.write(command.node, ["status"], ["complete"])
    return None, decisions, watcher.reached


def _change_input(engines, world, groups):
    roll = world.random()
    if roll < 0.15 and len(groups) < 2:
        groups.append(next(iter({engine.add(0, "p") for engine in engines})))
    elif roll < 0.2 and groups:
        node = groups.pop(0)
        for engine in engines:
            engine.remove(node)
    elif roll < 0.6:
        change = world.choice([0, *groups]), [world.choice("abc")], [world.choice([1, 2, 3, "x", 1.0, None])]
        for engine in engines:
            engine.write(*change)


def isolated(function, *arguments, seconds=30):
    """Calls a function in a process of its own, and gives None if the kernel takes that process down."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(False)

    def call():
        try:
            sender.send(function(*arguments))
        except Exception as error:
            sender.send(error)

    process = context.Process(target=call)
    process.start()
    sender.close()
    try:
        result = receiver.recv() if receiver.poll(seconds) else None
    except EOFError:
        result = None
    process.kill()
    process.join()
    if isinstance(result, Exception):
        raise result
    return result
