"""Checks that a parsed rule makes sense, and mends what Soar mends when it loads one."""

from typing import Final

from sorts.engine.functions import FUNCTIONS
from sorts.engine.syntax import (
    Action,
    Call,
    Condition,
    Diagnostic,
    Field,
    Mistake,
    Negation,
    Position,
    Rule,
    Term,
    Variable,
    bound_by,
    positives,
    sole_referent,
    terms,
)
from sorts.errors import suggestion

MAX_CONDITIONS: Final = 400
_MAX_FINDINGS: Final = 10  # in one rule, of a kind that searches for a likely spelling

_DISPLAY_COMMANDS: Final = ("print", "p", "echo", "stats", "matches", "preferences", "watch", "w", "trace")
KERNEL_FUNCTIONS: Final = (
    "@",
    "link-stm-to-ltm",
    "from-st-xml",
    "select-point-closest-to-vector",
    "haversine",
)
_KERNEL_RELATIONS: Final = ("@", "!@", "@+", "@-")

Conditions = tuple[Condition | Negation, ...]


class Grounding:
    """The findings about one rule."""

    def __init__(self, rule: Rule) -> None:
        self.diagnostics: list[Diagnostic] = []
        self.kernel_only: list[tuple[Position, str]] = []
        self._name = rule.name
        if _size(rule.conditions) > MAX_CONDITIONS:
            raise Mistake(rule.position, f"the rule is over the limit of {MAX_CONDITIONS} conditions")
        conditions = _without_inner_state_tests(self._anchored(rule))
        conditions = self._conditions(conditions, set(), negated=False)
        self._check_roots(rule, conditions)
        actions = self._actions(rule.actions, bound_by(conditions))
        self.rule = rule._replace(conditions=conditions, actions=actions)
        if ":template" in rule.flags:
            self._check_template(rule)

    def _error(self, position: Position, message: str) -> None:
        self.diagnostics.append(Diagnostic(position, message, self._name))

    def _warn(self, position: Position, message: str) -> None:
        self.diagnostics.append(Diagnostic(position, message, self._name, "warning"))

    def _check_template(self, rule: Rule) -> None:
        if not isinstance(sole_referent(rule), int | float | Variable):
            example = "(<s> ^operator <o> = 0), with a number or a variable as the first value"
            self._error(rule.position, f"a template has exactly one action, such as {example}")
        for flag in sorted(rule.flags & {":o-support", ":i-support"}):
            self.kernel_only.append((rule.position, f"a template with {flag}"))

    def _anchored(self, rule: Rule) -> Conditions:
        """Older agents begin with `(state <s> -^done)`, which tests nothing that is there."""
        first = rule.conditions[0]
        inner = first.conditions[0] if isinstance(first, Negation) else None
        tested = {condition.id.equals for condition in positives(rule.conditions)} | bound_by(rule.conditions)
        rooted = any(c.state for c in positives(rule.conditions))
        if not isinstance(inner, Condition) or not inner.state or (rooted and inner.id.equals in tested):
            return rule.conditions
        position = inner.id.position
        self._warn(position, "Soar 9.6 wants a positive test of the state, so ^type state was added")
        kind = Condition(inner.id, Field("type", (), position), Field("state", (), position), state=True)
        return (kind, *rule.conditions)

    def _conditions(self, conditions: Conditions, outer: set[Variable], negated: bool) -> Conditions:
        bound = outer | bound_by(conditions)
        checked: list[Condition | Negation] = []
        for c in conditions:
            if isinstance(c, Negation):
                checked.append(Negation(self._conditions(c.conditions, bound, negated=True), c.position))
            else:
                owner, attribute, value = [
                    self._field(f, bound, negated) for f in (c.id, c.attribute, c.value)
                ]
                checked.append(Condition(owner, attribute, value, c.acceptable, c.state))
        return tuple(checked)

    def _field(self, field: Field, bound: set[Variable], negated: bool) -> Field:
        kept = []
        for test in field.tests:
            if test.relation in _KERNEL_RELATIONS:
                self.kernel_only.append((field.position, f"the test {test.relation} of semantic memory"))
            if not isinstance(test.referent, Variable) or test.referent in bound:
                kept.append(test)
                continue
            message = f"{test.referent.name} is compared with, but no positive condition gives it a value"
            if negated:
                self._error(field.position, message)
            else:
                self._warn(field.position, f"{message}, so the test is ignored")
        return field if len(kept) == len(field.tests) else field._replace(tests=tuple(kept))

    def _check_roots(self, rule: Rule, conditions: Conditions) -> None:
        tested = positives(conditions)
        if not tested:
            self._error(rule.position, "a rule needs a positive condition, such as (state <s> ^type state)")
        linked = {c.id.equals for c in tested if c.state}
        linked |= {part.equals for c in tested for part in (c.attribute, c.value)}
        for owner in (condition.id for condition in tested):
            if isinstance(owner.equals, Variable) and owner.equals not in linked:
                linked.add(owner.equals)
                self._warn(owner.position, f"{owner.equals.name} is not connected to a state")

    def _actions(self, actions: tuple[Action | Call, ...], bound: set[Variable]) -> tuple[Action | Call, ...]:
        """Puts the actions in an order in which each new object is linked before it is used."""
        ordered: list[Action | Call] = []
        waiting: list[tuple[Action | Call, list[Variable]]] = []
        for action in actions:
            for term in terms(action):
                if isinstance(term, Call):
                    self._check_call(term, alone=term is action)
            waiting.append((action, _needs(action)))
            while ready := [index for index, (_, needs) in enumerate(waiting) if bound.issuperset(needs)]:
                ordered.append(waiting.pop(ready[0])[0])
                bound.update(term for term in terms(ordered[-1]) if isinstance(term, Variable))
            if len(waiting) > MAX_CONDITIONS:
                break
        missing = {
            v: a.position for a, needs in reversed(waiting) for v in needs if v not in bound and v.written
        }
        known = [variable.name for variable in bound if variable.written]
        for variable, position in list(missing.items())[-_MAX_FINDINGS:]:
            message = f"{variable.name} is neither tested in a positive condition nor linked to what is."
            self._error(position, message + suggestion(variable.name, sorted(known)))
        return tuple(ordered)

    def _check_call(self, call: Call, alone: bool) -> None:
        name, arguments, position = call
        function = FUNCTIONS.get(name)
        if name in KERNEL_FUNCTIONS:
            self.kernel_only.append((position, f"the function {name}"))
        elif name in ("exec", "tcl") or (name == "cmd" and not _only_displays(arguments)):
            self._error(position, f"{name} is refused: a rule file never runs a program or writes a file")
        elif function is None:
            if len(self.diagnostics) < _MAX_FINDINGS:
                near = suggestion(name, FUNCTIONS)
                self._warn(position, f"there is no function {name[:60]}, so firing is a fault.{near}")
        elif function.arity not in (-1, len(arguments)):
            self._error(position, f"{name} takes {function.arity} arguments, not {len(arguments)}")
        elif name == "cmd":
            self._warn(position, "cmd shows nothing here; step through the agent to print from memory")
        elif alone and function.gives_value:
            self._error(position, f"{name} gives a value, so it cannot stand alone")
        elif not alone and not function.gives_value:
            self._error(position, f"{name} gives no value, so it must stand alone")


def _size(conditions: Conditions) -> int:
    return len(conditions) + sum([_size(c.conditions) for c in conditions if isinstance(c, Negation)])


def _without_inner_state_tests(conditions: Conditions) -> Conditions:
    """Soar ignores the word `state` before an object that the rule reaches from another state."""
    tested = positives(conditions)
    values = {c.value.equals for c in tested}
    if not any(c.state and c.id.equals in values for c in tested):
        return conditions
    reached = {c.id.equals for c in tested if c.state} - values
    while more := {c.value.equals for c in tested if c.id.equals in reached} - reached:
        reached |= more
    inner = reached & values
    return tuple(
        c._replace(state=False) if isinstance(c, Condition) and c.id.equals in inner else c
        for c in conditions
    )


def _only_displays(arguments: tuple[Term, ...]) -> bool:
    return bool(arguments) and arguments[0] in _DISPLAY_COMMANDS


def _needs(action: Action | Call) -> list[Variable]:
    """The variables that must have values before the action runs."""
    calls = (term for term in terms(action) if isinstance(term, Call))
    needed = [argument for call in calls for argument in call.arguments if isinstance(argument, Variable)]
    return [action.id, *needed] if isinstance(action, Action) else needed
