"""One engine's RL rules, written or made by templates, with their present values. The program never changes."""

import re
from typing import Final, final

from sorts.engine.network import Production
from sorts.engine.printer import meaning
from sorts.engine.records import Estimate, Identifier, Token
from sorts.engine.symbols import LimitError, key
from sorts.engine.syntax import Rule, Variable, initial_value, is_rl_rule, with_value
from sorts.engine.templates import CONSTANT, Binding, Template

MAX_MADE: Final = 50_000

MADE_NAME: Final = re.compile(r"rl\*(.+)\*([0-9]{1,9})")
_UPDATES: Final = re.compile(r"rl-updates=([0-9]{1,15}(?:\.[0-9]*)?(?:e\+?0?[0-9])?);")
_MOMENTUM: Final = re.compile(r"delta-bar-delta-h=(-?[0-9]+(?:\.[0-9]*)?(?:e[+-]?[0-9]+)?);")

Shape = tuple[int, ...]
# By constants. There is no estimate where another rule already has the same conditions.
Instances = dict[tuple[object, ...], Estimate | None]


@final
class Estimates:
    def __init__(self, rules: dict[str, Rule], meta: bool) -> None:
        self._program = rules
        self._rules = {name: rule for name, rule in rules.items() if is_rl_rule(rule)}
        self._by_name = {name: _estimate(rule, meta) for name, rule in self._rules.items()}
        self._instances: dict[int, dict[Shape, Instances]] = {}  # by the template's number
        self._conditions: set[str] = set()  # of every rule, once a template needs them
        self._tried = 0
        self._number = 1
        for name in rules:
            made = MADE_NAME.fullmatch(name)
            if made is not None:
                self._number = max(self._number, int(made[2]) + 1)

    def rules(self) -> dict[str, Rule]:
        """Each with its value, and with its history where Soar's `rl --set meta on` keeps it."""
        return {name: _updated(rule, self._by_name[name]) for name, rule in self._rules.items()}

    def values(self) -> dict[str, tuple[float, int]]:
        return {name: (one.value, one.updates) for name, one in self._by_name.items()}

    def matched(self, production: Production, token: Token, referent: object) -> list[Estimate]:
        """The RL rules that a match stands for. A template's first match with these constants makes one."""
        template = production.template
        if template is None:
            return [self._by_name[production.name]]
        values = [token.at(place) for place in production.places]
        shapes = self._instances.setdefault(production.number, {})
        shape = _shape(values, template.owns)
        instances = shapes.setdefault(shape, {})
        constants = _constants(values, shape)
        if constants not in instances and isinstance(referent, int | float):
            instances[constants] = self._make(template, shape, values, float(referent))
        found = [made.get(_constants(values, its)) for its, made in shapes.items() if _fits(values, its)]
        return [estimate for estimate in found if estimate is not None]

    def _make(self, template: Template, shape: Shape, values: list[object], value: float) -> Estimate | None:
        self._tried += 1
        if self._tried > MAX_MADE:
            raise LimitError(f"templates have made over {MAX_MADE:,} rules")
        if not self._conditions:
            written = [rule for rule in self._program.values() if ":template" not in rule.flags]
            self._conditions = {meaning(rule._replace(actions=())) for rule in written}
        variables: list[Variable] = template.variables
        binding: Binding = {}
        for index, one in enumerate(values):
            if shape[index] != CONSTANT:
                binding[variables[index]] = variables[shape[index]]
            elif isinstance(one, int | float | str):
                binding[variables[index]] = one
        rule = template.instance(f"rl*{template.rule.name}*{self._number}", binding, value)
        conditions = meaning(rule._replace(actions=()))
        if conditions in self._conditions:
            return None
        self._conditions.add(conditions)
        self._number += 1
        self._rules[rule.name] = rule
        estimate = self._by_name[rule.name] = Estimate(rule.name, value)
        return estimate


def _estimate(rule: Rule, meta: bool) -> Estimate:
    estimate = Estimate(rule.name, initial_value(rule))
    if meta:
        updates, momentum = _UPDATES.search(rule.documentation), _MOMENTUM.search(rule.documentation)
        estimate.updates = 0 if updates is None else int(float(updates[1]))
        estimate.momentum = 0.0 if momentum is None else float(momentum[1])
    return estimate


def _updated(rule: Rule, estimate: Estimate) -> Rule:
    history = f"rl-updates={estimate.updates};delta-bar-delta-h={estimate.momentum!r};"
    return with_value(rule, estimate.value)._replace(documentation=history)


def _shape(values: list[object], owns: list[bool]) -> Shape:
    first: dict[object, int] = {}
    return tuple(
        [
            first.setdefault(key(value), index) if owns[index] or isinstance(value, Identifier) else CONSTANT
            for index, value in enumerate(values)
        ]
    )


def _constants(values: list[object], shape: Shape) -> tuple[object, ...]:
    return tuple([key(value) for index, value in enumerate(values) if shape[index] == CONSTANT])


def _fits(values: list[object], shape: Shape) -> bool:
    """A rule made where two variables had one object matches only where they do again."""
    return all(first == CONSTANT or key(values[first]) == key(values[i]) for i, first in enumerate(shape))
