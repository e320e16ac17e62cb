"""The order in which a rule's conditions are joined. It changes what matching costs, never what matches."""

from collections import Counter
from enum import IntEnum, auto

from sorts.engine.syntax import Action, Condition, Negation, Rule, Variable, bound_by, positives


class _Rank(IntEnum):
    """Filters come first. Values that change often come last, because a change redoes all that follows it."""

    NAME = auto()
    CONSTANT = auto()
    KNOWN_VALUE = auto()
    OPERATOR = auto()
    NEGATION = auto()
    LINK_TO_CONSTANT = auto()
    LINK = auto()
    KEY = auto()
    KEYED_SET = auto()
    FIRST_SET = auto()
    COMPARISON = auto()
    COMPARED_VALUE = auto()
    FURTHER_SET = auto()
    VALUE = auto()
    ROOT_STATE = auto()
    STATE = auto()
    ROOT = auto()
    UNCONNECTED = auto()
    NOT_READY = auto()


def multi_valued(rules: list[Rule], declared: dict[str, int]) -> set[object]:
    """The attributes that are declared to have several values, or that some rule treats so."""
    found: set[object] = {"item", "non-numeric"}
    for rule in rules:
        flat = flattened(rule.conditions)
        owners = {c.id.equals for c in flat}
        links = [c for c in flat if c.value.equals in owners]
        tested = Counter((c.id.equals, c.attribute.equals) for c in positives(rule.conditions))
        tested |= Counter(
            (id, name) for id, name, _ in {(c.id.equals, c.attribute.equals, c.value.equals) for c in links}
        )
        made = Counter(
            (a.id, a.attribute) for a in rule.actions if isinstance(a, Action) and a.preference == "+"
        )
        found.update(name for counts in (tested, made) for (_, name), count in counts.items() if count > 1)
    found -= {"operator", "io", "input-link", "output-link", "superstate", "top-state", *declared}
    return found | {name for name, count in declared.items() if count > 1}


def variables(condition: Condition | Negation) -> set[Variable]:
    """Every variable in a condition, at any depth."""
    if isinstance(condition, Negation):
        return {variable for inner in condition.conditions for variable in variables(inner)}
    fields = (condition.id, condition.attribute, condition.value)
    symbols = [*(field.equals for field in fields), *(test.referent for f in fields for test in f.tests)]
    return {symbol for symbol in symbols if isinstance(symbol, Variable)}


def flattened(conditions: tuple[Condition | Negation, ...]) -> list[Condition]:
    """The single conditions, those inside negations included."""
    return [
        c for one in conditions for c in (flattened(one.conditions) if isinstance(one, Negation) else [one])
    ]


def ordered(
    conditions: tuple[Condition | Negation, ...], known: set[Variable], sets: set[object]
) -> list[tuple[Condition | Negation, bool]]:
    """Takes the best-ranked condition, again and again. Ties keep the written order.

    With each comes whether to find its fact by value: so a set's member is found from its key, without a search.
    """
    ranking = _Ranking(conditions, known, sets)
    remaining = list(range(len(conditions)))
    chosen = []
    while remaining:
        ranks = [ranking.rank(index) for index in remaining]
        best = min(ranks)
        index = remaining.pop(ranks.index(best))
        if best == _Rank.KEYED_SET:
            key = ranking.keys(index)[0]
            remaining.remove(key)
            chosen.append((conditions[key], True))
        ranking.bound |= bound_by((conditions[index],))
        ranking.in_set |= best == _Rank.FIRST_SET
        chosen.append((conditions[index], best == _Rank.KEYED_SET))
    return chosen


def _is_named(condition: Condition) -> bool:
    return isinstance(condition.attribute.equals, str) and not condition.acceptable


class _Ranking:
    def __init__(self, conditions: tuple[Condition | Negation, ...], known: set[Variable], sets: set[object]):
        self.bound = set(known)
        self.in_set = False
        self._conditions = conditions
        self._sets = sets
        shared = known | bound_by(conditions)
        self._needs = [variables(c) & shared if isinstance(c, Negation) else set() for c in conditions]
        flat = flattened(conditions)
        self._owners = {c.id.equals for c in flat}
        self._filtered = {
            c.id.equals for c in positives(conditions) if not isinstance(c.value.equals, Variable)
        }
        self._values = Counter(c.value.equals for c in flat)
        self._linked = {c.value.equals for c in positives(conditions)}
        self._compared = {test.referent for c in flat for test in (*c.value.tests, *c.attribute.tests)}

    def keys(self, index: int) -> list[int]:
        """The conditions that give a known value to an attribute of this condition's value."""
        member = self._conditions[index]
        if not isinstance(member, Condition) or not _is_named(member):
            return []
        return [
            other
            for other, c in enumerate(self._conditions)
            if isinstance(c, Condition) and c.id.equals == member.value.equals
            if _is_named(c) and c.value.equals in self.bound
        ]

    def rank(self, index: int) -> _Rank:
        condition = self._conditions[index]
        if isinstance(condition, Negation):
            return _Rank.NEGATION if self._needs[index] <= self.bound else _Rank.NOT_READY
        owner, attribute, value = condition.id.equals, condition.attribute.equals, condition.value.equals
        if owner not in self.bound:
            if condition.state:
                return _Rank.STATE if owner in self._linked else _Rank.ROOT_STATE
            return _Rank.UNCONNECTED if owner in self._linked else _Rank.ROOT
        any_attribute = isinstance(attribute, Variable) and attribute not in self.bound
        if not isinstance(value, Variable) and not any_attribute:
            return _Rank.NAME if attribute == "name" else _Rank.CONSTANT
        if value in self.bound:
            return _Rank.KNOWN_VALUE
        if attribute == "operator" and not condition.acceptable:
            return _Rank.OPERATOR
        relations = [test.relation for test in condition.value.tests]
        useful = (
            value in self._owners or value in self._compared or self._values[value] > 1 or bool(relations)
        )
        if any_attribute or condition.acceptable or attribute in self._sets:
            if value in self._owners and self.keys(index):
                return _Rank.KEYED_SET
            return _Rank.VALUE if not useful else _Rank.FURTHER_SET if self.in_set else _Rank.FIRST_SET
        if "<<" in relations:
            return _Rank.CONSTANT
        if value in self._owners:
            return _Rank.LINK_TO_CONSTANT if value in self._filtered else _Rank.LINK
        if self._values[value] > 1:
            return _Rank.KEY
        if relations:
            return _Rank.COMPARISON
        return _Rank.COMPARED_VALUE if useful else _Rank.VALUE
