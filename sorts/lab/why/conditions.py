"""Match one rule against working memory, condition by condition, in the order that its author wrote them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Final

from sorts.engine.syntax import Condition, Field, Negation, Rule, Variable, bound_by
from sorts.errors import UserError, suggestion
from sorts.lab.why.phrasing import Conditions, Fact, Phraser, flatten, origin, triple, value_of
from sorts.lab.why.symbols import Bindings, Id, Symbol, accepts, remoteness, spell

MAX_COMPARISONS: Final = 500_000
_SHOWN: Final = 4


@dataclass(frozen=True)
class Step:
    text: str
    line: int
    count: int | None  # the partial matches that survive it; None after the first failure

    def __str__(self) -> str:
        return f"{'>>' * (self.count == 0):2} {'' if self.count is None else self.count:>5}  {self.text}"


@dataclass
class Matching:
    steps: list[Step] = field(default_factory=list)
    matches: int = 0
    passed: int = 0  # conditions, before the first failure
    failed: Condition | Negation | None = None
    survivors: list[Bindings] = field(default_factory=list)  # of the last condition that passed
    problem: str = ""
    nearest: list[Fact] = field(default_factory=list)

    def diagnosis(self) -> list[str]:
        if self.failed is None:
            return [f"{self.matches} complete match{'es' * (self.matches != 1)}."]
        return [self.problem, *(f"  {triple(fact)}  {origin(fact)}" for fact in self.nearest)]

    def lines(self) -> list[str]:
        return [*map(str, self.steps), *self.diagnosis()]


def match(rule: Rule, facts: Iterable[Fact]) -> Matching:
    memory, phraser, matching = _Memory(rule.name, facts), Phraser(rule.conditions), Matching()
    partial: list[Bindings] = [{}]
    done: list[Condition] = []
    for condition in _ordered(rule.conditions, set()):
        count = None
        if partial:
            matching.survivors = partial
            partial = list(memory.extend(partial, condition, done))
            count = len(partial)
            matching.passed += bool(partial)
            if not partial:
                matching.failed = condition
                matching.problem, matching.nearest = memory.diagnose(matching.survivors, condition)
        if isinstance(condition, Condition):
            done.append(condition)
        if count == 0 or not phraser.is_step(condition):
            position = condition.position if isinstance(condition, Negation) else condition.attribute.position
            matching.steps.append(Step(phraser.condition(condition), position.line, count))
    matching.matches = len(partial)
    return matching


def _ordered(conditions: Conditions, outer: set[Variable]) -> Iterator[Condition | Negation]:
    """As written, except that a condition waits for the variables that it cannot do without."""
    waiting, bound, eventually = list(conditions), set(outer), bound_by(conditions)

    def ready(condition: Condition | Negation) -> bool:
        if isinstance(condition, Condition):
            return condition.state or condition.id.equals in bound
        return all(name in bound for name in _variables(condition) if name in eventually)

    while waiting:
        chosen = waiting.pop(next((n for n, condition in enumerate(waiting) if ready(condition)), 0))
        bound |= bound_by((chosen,))
        yield chosen


def _variables(negation: Negation) -> Iterator[Variable]:
    for condition in flatten(negation.conditions):
        for part in condition[:3]:
            terms = (part.equals, *(test.referent for test in part.tests))
            yield from (term for term in terms if isinstance(term, Variable))


def _value(part: Field, bindings: Bindings) -> Symbol | None:
    return bindings.get(part.equals) if isinstance(part.equals, Variable) else part.equals


class _Memory:
    def __init__(self, rule: str, facts: Iterable[Fact]) -> None:
        self._rule = rule
        self._comparisons = 0
        self._by_id: defaultdict[Symbol, list[Fact]] = defaultdict(list)
        self._by_slot: defaultdict[tuple[Symbol, Symbol], list[Fact]] = defaultdict(list)
        self._states: dict[Symbol, None] = {}
        for fact in facts:
            owner = Id(fact["id"])
            self._by_id[owner].append(fact)
            self._by_slot[owner, fact["attribute"]].append(fact)
            if fact["attribute"] == "superstate" and fact["support"] == "architecture":
                self._states[owner] = None

    def extend(
        self, partial: list[Bindings], condition: Condition | Negation, done: list[Condition]
    ) -> Iterator[Bindings]:
        if isinstance(condition, Negation):
            yield from (bindings for bindings in partial if not self._inner(bindings, condition))
            return
        # An earlier test may have been waiting for a variable that this condition binds.
        parts = [*(part for earlier in done for part in earlier[:3] if part.tests), *condition[:3]]
        for bindings in partial:
            for fact in self._slot(bindings, condition):
                self._spend()
                new = dict(bindings)
                found = (Id(fact["id"]), fact["attribute"], value_of(fact))
                pairs = list(zip(condition[:3], found, strict=True))
                for part, symbol in pairs:
                    if isinstance(part.equals, Variable):
                        new.setdefault(part.equals, symbol)
                pairs += [(part, value) for part in parts[:-3] if (value := _value(part, new)) is not None]
                if all(accepts(part, symbol, new) for part, symbol in pairs):
                    yield new

    def diagnose(self, partial: list[Bindings], condition: Condition | Negation) -> tuple[str, list[Fact]]:
        """What is wrong with a condition that nothing survives, and the facts that show it."""
        if isinstance(condition, Negation):
            blocking = [
                fact
                for bindings in partial[:_SHOWN]
                for inner in self._inner(bindings, condition)[:1]
                for part in condition.conditions[-1:]
                if isinstance(part, Condition)
                for fact in self._slot(inner, part)
                if accepts(part.value, value_of(fact), inner)
            ]
            return "What it rules out is there:", _distinct(blocking)
        near = [
            (remoteness(condition.value, value_of(fact), bindings), number, fact)
            for number, bindings in enumerate(partial[:1000])
            for fact in self._slot(bindings, condition)
        ]
        if near:
            near.sort(key=lambda entry: entry[:2])
            return "The nearest values:", _distinct(fact for *_, fact in near)
        owners = {owner: None for bindings in partial for owner in self._owners(bindings, condition)}
        names = [spell(owner) for owner in owners]
        who = ", ".join(names[:_SHOWN]) + (f" and {len(names) - _SHOWN} more" if names[_SHOWN:] else "")
        attribute = _value(condition.attribute, partial[0])
        others = {str(fact["attribute"]) for owner in owners for fact in self._by_id.get(owner, ())}
        if attribute == "operator" and not condition.acceptable:
            return f"No operator is selected in {who}.", []
        wanted = "attributes" if attribute is None else f"^{spell(attribute)}{' +' * condition.acceptable}"
        hint = suggestion(str(attribute), sorted(others - {str(attribute)}))
        if condition.state and _value(condition.id, partial[0]) is None:
            return f"No state has {wanted}. The goal stack was: {who}.{hint}", []
        return f"{who or 'It'} {'have' if names[1:] else 'has'} no {wanted}.{hint}", []

    def _inner(self, bindings: Bindings, negation: Negation) -> list[Bindings]:
        self._spend()
        partial = [bindings]
        done: list[Condition] = []
        for condition in _ordered(negation.conditions, set(bindings)):
            partial = list(self.extend(partial, condition, done))
            if isinstance(condition, Condition):
                done.append(condition)
        return partial

    def _owners(self, bindings: Bindings, condition: Condition) -> list[Symbol]:
        owner = _value(condition.id, bindings)
        owners = list(self._by_id) if owner is None else [owner]
        return [owner for owner in owners if not condition.state or owner in self._states]

    def _slot(self, bindings: Bindings, condition: Condition) -> Iterator[Fact]:
        attribute = _value(condition.attribute, bindings)
        for owner in self._owners(bindings, condition):
            facts = self._by_id.get(owner) if attribute is None else self._by_slot.get((owner, attribute))
            yield from (fact for fact in facts or () if fact["acceptable"] == condition.acceptable)

    def _spend(self) -> None:
        self._comparisons += 1
        if self._comparisons > MAX_COMPARISONS:
            raise UserError(
                f"Matching {self._rule} in its written order is over the limit of {MAX_COMPARISONS:,} "
                "comparisons. Put its most selective conditions first."
            )


def _distinct(facts: Iterable[Fact]) -> list[Fact]:
    """The first few, with each value once."""
    found: dict[object, Fact] = {}
    for fact in facts:
        found.setdefault((fact["attribute"], value_of(fact)), fact)
    return list(islice(found.values(), _SHOWN))
