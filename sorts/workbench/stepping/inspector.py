"""The commands that look at a paused agent: `print`, `matches` and `preferences`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from textwrap import wrap
from typing import Final

from sorts.engine.inspection import Record
from sorts.engine.native import NativeEngine
from sorts.engine.printer import Printer
from sorts.engine.program import Program
from sorts.engine.syntax import Rule
from sorts.errors import UsageError, suggestion
from sorts.lab.why.conditions import match

_SUPPORT: Final = {"i": "i-support", "o": "o-support", "input": "input", "architecture": "architecture"}
_WIDTH: Final = 100
_SPACE: Final = "\N{NO-BREAK SPACE}"  # keeps an attribute with its value when lines are wrapped


class Inspector:
    def __init__(self, engine: NativeEngine, program: Program) -> None:
        self._engine = engine
        self._program = program

    def rule(self, name: str) -> Rule:
        rules = self._program.rules | self._engine.learned()
        if name not in rules:
            raise UsageError(f"There is no rule {name}.{suggestion(name, rules)}")
        return rules[name]

    def print(self, words: list[str]) -> Iterator[str]:
        depth, internal, names = 1, False, []
        rest = iter(words)
        for word in rest:
            if word in ("-d", "--depth"):
                depth = read_count(next(rest, ""))
            elif word in ("-i", "--internal"):
                internal = True
            elif word in ("-r", "--rl"):
                yield from self._values()
                return
            elif not word.startswith("-"):
                names.append(word)
            elif word not in ("-s", "--stack"):
                raise UsageError(f"print takes --stack, --rl, --depth N and --internal, not {word}.")
        if not names:
            yield from self._stack()
        for name in names:
            if name in self._engine.values():
                rule = self.rule(name)
                yield from (f"# {rule.position}", f"sp {{{Printer().rule(rule, documented=True)}}}")
            elif name in self._program.rules:
                rule = self._program.rules[name]
                yield from (f"# {rule.position}", rule.text)
            else:
                yield from self._objects(name, depth, internal)

    def matches(self, words: list[str]) -> Iterator[str]:
        facts = self._engine.facts()
        for name in words:
            yield from match(self.rule(name), facts).lines()
        if not words:
            counts = {name: match(rule, facts).matches for name, rule in self._program.rules.items()}
            yield from [f"{n:>5}  {name}" for name, n in counts.items() if n] or ["No rule matches."]

    def preferences(self, words: list[str], state: str | None) -> Iterator[str]:
        """Those for the operators of `state`, unless the words name an object and an attribute."""
        words = [word.lstrip("^") for word in words if not word.startswith("-")]
        memory = self._memory()
        living = state if state in memory else "<s>"
        owners, attribute = (
            self._find(words[0] if words else str(living), memory),
            (*words[1:], "operator")[0],
        )
        names = {id: f["value"] for id, facts in memory.items() for f in facts if f["attribute"] == "name"}
        lines = []
        for p in self._engine.preferences():
            if p["id"] in owners and str(p["attribute"]) == attribute:
                value, referent = (
                    f"{v} ({names[v]})" if v in names else v for v in (p["value"], p["referent"])
                )
                said = f"({p['id']} ^{attribute} {value} {p['preference']}{'' if referent is None else f' {referent}'})"
                lines.append(
                    f"{said}  {_SUPPORT[p['support']]}, from {p['rl_rule'] or p['rule'] or 'a substate'}"
                )
        yield from lines or [f"There are no preferences for {' or '.join(owners)} ^{attribute}."]

    def _values(self) -> Iterator[str]:
        values = self._engine.values()
        yield f"{'value':>12} {'updates':>8}  rule" if values else "No rule is learning a value."
        yield from (f"{value:12.6f} {updates:8}  {name}" for name, (value, updates) in values.items())

    def _stack(self) -> Iterator[str]:
        for depth, state in enumerate(self._engine.goal_stack()):
            yield f"{'   ' * depth}==>S: {named(state['id'], state['impasse'])}"
            if state["operator"] is not None:
                yield f"{'   ' * depth}   O: {named(state['operator'], state['operator_name'])}"

    def _objects(self, name: str, depth: int, internal: bool) -> Iterator[str]:
        memory = self._memory()
        found = self._find(name, memory)
        yield from (value for value in found if value not in memory)
        waiting = [(id, 0) for id in reversed(found) if id in memory]
        seen = set(found)
        while waiting:
            id, level = waiting.pop()
            facts = sorted(memory[id], key=lambda fact: str(fact["attribute"]))
            indent = "  " * level
            if internal:
                for fact in facts:
                    origin = ", from ".join(filter(None, (_SUPPORT[fact["support"]], fact["rule"])))
                    yield f"{indent}({fact['tag']}: {id} {_pair(fact)})  {origin}"
            else:
                text = " ".join([id, *(_pair(fact).replace(" ", _SPACE) for fact in facts)])
                lines = wrap(
                    f"{indent}({text})", _WIDTH, subsequent_indent=f"{indent}    ", break_on_hyphens=False
                )
                yield from (line.replace(_SPACE, " ") for line in lines)
            below = dict.fromkeys(f["value"] for f in facts if f["link"] and f["value"] not in seen)
            if level + 1 < depth:
                seen.update(below)
                waiting += [(child, level + 1) for child in reversed(below)]

    def _memory(self) -> dict[str, list[Record]]:
        memory: dict[str, list[Record]] = defaultdict(list)
        for fact in self._engine.facts():
            memory[fact["id"]].append(fact)
            if fact["link"]:
                memory.setdefault(fact["value"], [])
        return dict(memory)

    def _find(self, name: str, memory: dict[str, list[Record]]) -> list[str]:
        """What an identifier, one of Soar's context variables, or a dotted path from either stands for."""
        stack = self._engine.goal_stack()
        top, above = stack[0], stack[-2] if stack[1:] else {}
        context = {"<s>": stack[-1]["id"], "<ss>": above.get("id"), "<ts>": top["id"]}
        context |= {"<o>": stack[-1]["operator"], "<so>": above.get("operator"), "<to>": top["operator"]}
        links = {"in": ["<ts>", "io", "input-link"], "out": ["<ts>", "io", "output-link"]}
        head, *path = name.split(".")
        head, *path = [*links.get(head, [head]), *path]
        start = context.get(head, head.upper())
        if start not in memory:
            is_object = head in context or re.fullmatch(r"[A-Za-z]\d+", head)
            near = "" if is_object else suggestion(name, [*self._program.rules, *links])
            raise UsageError(f"There is no {'' if is_object else 'object or rule '}{head} now.{near}")
        found = [str(start)]
        for step in path:
            facts = [fact for id in found for fact in memory.get(id, ())]
            found = list(dict.fromkeys(str(f["value"]) for f in facts if str(f["attribute"]) == step))
            if not found:
                raise UsageError(
                    f"There is no ^{step} there now.{suggestion(step, (str(f['attribute']) for f in facts))}"
                )
        return found


def read_count(word: str) -> int:
    if not re.fullmatch(r"[0-9]{1,12}", word):
        raise UsageError(f"Expected a whole number, not {word!r}.")
    return int(word)


def named(id: object, name: object) -> str:
    return f"{id} ({name})" if name else str(id)


def _pair(fact: Record) -> str:
    value = fact["value"] if fact["link"] else Printer().term(fact["value"])
    return f"^{fact['attribute']} {value}{' +' * fact['acceptable']}"
