"""Conditions and facts in words that an author recognizes."""

from collections.abc import Iterator, Mapping
from typing import Any

from sorts.engine.printer import Printer
from sorts.engine.syntax import Choices, Condition, Field, Negation, Variable
from sorts.lab.why.symbols import Id, Symbol, spell

# As the engine describes one. A replay adds `since`, the tick on which it appeared.
Fact = Mapping[str, Any]
Conditions = tuple[Condition | Negation, ...]


def flatten(conditions: Conditions) -> Iterator[Condition]:
    for condition in conditions:
        if isinstance(condition, Negation):
            yield from flatten(condition.conditions)
        else:
            yield condition


class Phraser:
    """Puts back the dotted paths that the parser spelt out."""

    def __init__(self, conditions: Conditions) -> None:
        self._term = Printer().term
        self._steps = {
            c.value.equals: c
            for c in reversed(list(flatten(conditions)))
            if _invented(c.value) and c.value.equals != c.id.equals
        }
        self._owners = {c.id.equals for c in flatten(conditions)}

    def is_step(self, condition: Condition | Negation) -> bool:
        """Whether it is the first part of a path, which a later condition repeats."""
        if isinstance(condition, Negation) or condition.acceptable:
            return False
        return self._steps.get(condition.value.equals) is condition and condition.value.equals in self._owners

    def condition(self, condition: Condition | Negation) -> str:
        if isinstance(condition, Negation):
            parts = [self.condition(inner) for inner in condition.conditions if not self.is_step(inner)]
            return f"-{parts[0]}" if len(parts) == 1 else f"-{{{' '.join(parts)}}}"
        path, root = [condition], condition
        while root.id.equals in self._steps and self._steps[root.id.equals] not in path:
            root = self._steps[root.id.equals]
            path.insert(0, root)
        attribute = ".".join(self._field(step.attribute) or "<any>" for step in path)
        words = ["state" * root.state, self._field(root.id), f"^{attribute}", self._field(condition.value)]
        return f"({' '.join(filter(None, [*words, '+' * condition.acceptable]))})"

    def _field(self, field: Field) -> str:
        parts = [] if _invented(field) else [self._term(field.equals)]
        for relation, referent in field.tests:
            if isinstance(referent, Choices):
                parts.append(" ".join([relation, *map(self._term, referent.values), ">>"]))
            else:
                parts.append(f"{relation} {self._term(referent)}")
        return f"{{{' '.join(parts)}}}" if len(parts) > 1 else "".join(parts)


def value_of(fact: Fact) -> Symbol:
    value: Symbol = Id(str(fact["value"])) if fact["link"] else fact["value"]
    return value


def triple(fact: Fact) -> str:
    return f"({fact['id']} ^{spell(fact['attribute'])} {spell(value_of(fact))}{' +' * fact['acceptable']})"


def origin(fact: Fact) -> str:
    """Where a fact came from, and whether it persists."""
    since = f" on tick {fact['since']}" if "since" in fact else ""
    support, rule = fact["support"], fact["rule"] or "a subgoal's result"
    if support == "input":
        return f"written by the middleware{since}"
    if support == "architecture":
        return f"made by the architecture{since}"
    lasts = "persists until a rule removes it" if support == "o" else "lasts while that matches"
    return f"made by {rule}{since}; {lasts}"


def _invented(field: Field) -> bool:
    return isinstance(field.equals, Variable) and not field.equals.written
