"""Rule templates. Each rule that one makes is the template with a match's constants written in.

So such a rule matches only where its template does, and the matcher need never hear of it: the template's match
looks it up by those constants.
"""

from typing import Final

from sorts.engine.interface import Value
from sorts.engine.ordering import flattened
from sorts.engine.syntax import (
    Action,
    Condition,
    Field,
    Negation,
    Rule,
    Term,
    Test,
    Variable,
    positives,
    with_value,
)

# In a shape, this marks a variable that is a constant. Any other holds the index of the first with its object.
CONSTANT: Final = -1

Binding = dict[Variable, Value | Variable]


class Template:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        fields = [part for c in positives(rule.conditions) for part in (c.id, c.attribute, c.value)]
        self.variables = list(dict.fromkeys(f.equals for f in fields if isinstance(f.equals, Variable)))
        owners = {condition.id.equals for condition in flattened(rule.conditions)}
        # No condition can be about a constant, so these stay variables whatever they match.
        self.owns = [variable in owners for variable in self.variables]

    def instance(self, name: str, binding: Binding, value: float) -> Rule:
        action = self.rule.actions[0]
        assert isinstance(action, Action)
        owner = binding.get(action.id, action.id)
        action = action._replace(
            id=owner if isinstance(owner, Variable) else action.id, value=_term(action.value, binding)
        )
        conditions = _conditions(self.rule.conditions, binding, False)
        return with_value(Rule(name, conditions, (action,), frozenset(), "", self.rule.position, ""), value)

    def could_make(self, rule: Rule) -> bool:
        """Whether a saved rule has this template's conditions, and not those of an earlier wording."""
        own, its = flattened(self.rule.conditions), flattened(rule.conditions)
        binding: Binding = {}
        return len(own) == len(its) and all(
            theirs.equals
            == (
                binding.setdefault(ours.equals, theirs.equals)
                if isinstance(ours.equals, Variable)
                else ours.equals
            )
            for a, b in zip(own, its, strict=True)
            for ours, theirs in ((a.id, b.id), (a.attribute, b.attribute), (a.value, b.value))
        )


def _conditions(
    conditions: tuple[Condition | Negation, ...], binding: Binding, negated: bool
) -> tuple[Condition | Negation, ...]:
    return tuple(
        Negation(_conditions(c.conditions, binding, True), c.position)
        if isinstance(c, Negation)
        else Condition(
            _field(c.id, binding, negated),
            _field(c.attribute, binding, negated),
            _field(c.value, binding, negated),
            c.acceptable,
            c.state,
        )
        for c in conditions
    )


def _field(field: Field, binding: Binding, negated: bool) -> Field:
    equals = binding.get(field.equals, field.equals) if isinstance(field.equals, Variable) else field.equals
    if not negated and not isinstance(equals, Variable):
        return Field(equals, (), field.position)  # the constant has passed its tests
    tests = tuple(
        Test(test.relation, binding.get(test.referent, test.referent))
        if isinstance(test.referent, Variable)
        else test
        for test in field.tests
    )
    return Field(equals, tests, field.position)


def _term(term: Term, binding: Binding) -> Term:
    return binding.get(term, term) if isinstance(term, Variable) else term
