"""A rule's conditions as a list of steps, in a form that is equal for rules that can share them.

A partial match is a chain of tokens, one for each step. A *place* says where in that chain a variable's value
is: three times the number of steps back, plus the field.
"""

from typing import Final, NamedTuple

from sorts.engine.ordering import flattened, ordered
from sorts.engine.symbols import ATTRIBUTE, FIELDS, ID, PROPOSED, key, symbol
from sorts.engine.syntax import Choices, Condition, Negation, Variable

# Every rule starts from a hidden root, whose attributes list the states and, if need be, all objects.
STATES: Final = "state"
OBJECTS: Final = "object"

EQUAL: Final = 0
UNEQUAL: Final = 1
SAME_TYPE: Final = 2
ONE_OF: Final = 3
IS_STATE: Final = 4
LESS: Final = 5
AT_MOST: Final = 6
GREATER: Final = 7
AT_LEAST: Final = 8
_RELATIONS: Final = {
    "=": EQUAL,
    "<>": UNEQUAL,
    "<=>": SAME_TYPE,
    "<<": ONE_OF,
    "state": IS_STATE,
    "<": LESS,
    "<=": AT_MOST,
    ">": GREATER,
    ">=": AT_LEAST,
}

NOWHERE: Final = -1


class Bound(NamedTuple):
    """An attribute that is a variable's value. The second field keeps it apart from the key of a float."""

    place: int
    bound: bool = True


class Step(NamedTuple):
    owner: int  # or, in a step by value, the place of the value
    attribute: object  # a key, a `Bound`, or None for any
    value: object  # likewise
    checks: tuple[tuple[int, int, int, object], ...]
    by_value: bool = False


class Negated(NamedTuple):
    steps: "tuple[Step | Negated, ...]"
    owners: tuple[int, ...]


class Plan:
    """The steps for a list of conditions. Until they are used, places count from the root."""

    def __init__(self, places: dict[Variable, int], depth: int) -> None:
        self.places = places
        self.depth = depth
        self.steps: list[Step | Negated] = []
        self.lists_objects = False
        self._waiting: list[tuple[int, str, object]] = []  # tests whose referent has no value yet

    def back(self, place: int) -> int:
        return FIELDS * (self.depth - place // FIELDS) + place % FIELDS

    def add(self, conditions: tuple[Condition | Negation, ...], sets: set[object]) -> None:
        for condition, by_value in ordered(conditions, set(self.places), sets):
            if isinstance(condition, Condition):
                (self._by_value if by_value else self._positive)(condition)
                continue
            inner = Plan(dict(self.places), self.depth + 1)
            inner.add(condition.conditions, sets)
            self.lists_objects |= inner.lists_objects
            looked_at = [c.id.equals for c in flattened(condition.conditions)]
            owners = {
                self.back(self.places[v]) for v in looked_at if isinstance(v, Variable) and v in self.places
            }
            self.steps.append(Negated(tuple(inner.steps), tuple(sorted(owners))))
            self.depth += 1

    def _positive(self, condition: Condition) -> None:
        variable = condition.id.equals
        assert isinstance(variable, Variable)
        if variable not in self.places:
            self.lists_objects |= not condition.state
            self.steps.append(Step(self.back(0), STATES if condition.state else OBJECTS, None, ()))
            self.depth += 1
            self.places[variable] = FIELDS * self.depth
        elif condition.state:
            self._waiting.append((self.places[variable], "state", 0))
        owner = self.back(self.places[variable])
        name = condition.attribute.equals
        known = isinstance(name, Variable) and name in self.places and not condition.acceptable
        bound = Bound(self.back(self.places[name])) if known and isinstance(name, Variable) else None
        self.depth += 1
        here = FIELDS * self.depth
        attribute = bound or self._equate(name, here + ATTRIBUTE)
        value = self._equate(condition.value.equals, here)
        if condition.acceptable:
            if attribute is not None and attribute != "operator":
                self._waiting.append((here + ATTRIBUTE, "=", name))
            attribute = PROPOSED
        self.steps.append(Step(owner, attribute, value, self._checks(condition)))

    def _by_value(self, condition: Condition) -> None:
        """Looks the fact up by its attribute and value, and only then minds whose it is."""
        value = condition.value.equals
        assert isinstance(value, Variable)
        known = self.back(self.places[value])
        self.depth += 1
        self._equate(condition.id.equals, FIELDS * self.depth + ID)
        if condition.state:
            self._waiting.append((FIELDS * self.depth + ID, "state", 0))
        self.steps.append(
            Step(known, symbol(condition.attribute.equals), None, self._checks(condition), True)
        )

    def _checks(self, condition: Condition) -> tuple[tuple[int, int, int, object], ...]:
        """The tests that can be made now that this condition has its fact."""
        here = FIELDS * self.depth
        for field, place in (
            (condition.id, here + ID),
            (condition.attribute, here + ATTRIBUTE),
            (condition.value, here),
        ):
            self._waiting += [(place, test.relation, test.referent) for test in field.tests]
        if not self._waiting:
            return ()
        ready: list[tuple[int, str, object]] = []
        later: list[tuple[int, str, object]] = []
        for test in self._waiting:
            (later if isinstance(test[2], Variable) and test[2] not in self.places else ready).append(test)
        self._waiting = later
        return tuple(self._check(*test) for test in ready)

    def _equate(self, equals: object, place: int) -> object:
        """The key that the join can look up, if the field is a constant."""
        if not isinstance(equals, Variable):
            return key(symbol(equals))
        if self.places.setdefault(equals, place) != place:
            self._waiting.append((place, "=", equals))
        return None

    def _check(self, subject: int, relation: str, referent: object) -> tuple[int, int, int, object]:
        if isinstance(referent, Variable):
            return self.back(subject), _RELATIONS[relation], self.back(self.places[referent]), None
        constant = frozenset(map(key, referent.values)) if isinstance(referent, Choices) else key(referent)
        return self.back(subject), _RELATIONS[relation], NOWHERE, constant
