"""Parsed rules back into Soar's syntax."""

import re
from collections.abc import Callable

from mypy_extensions import mypyc_attr

from sorts.engine.syntax import (
    Action,
    Call,
    Choices,
    Condition,
    Field,
    Negation,
    Rule,
    Term,
    Variable,
    positives,
    sole_referent,
    with_value,
)

_PLAIN = re.compile(r"(?![A-Za-z][0-9]+$)[A-Za-z][A-Za-z0-9*_-]*")


@mypyc_attr(allow_interpreted_subclasses=True)
class Printer:
    """Prints the parts of rules. `rename` spells each variable."""

    def __init__(self, rename: Callable[[Variable], str] = lambda v: v.name.replace("#", "*")) -> None:
        self._rename = rename

    def rule(self, rule: Rule, documented: bool = False) -> str:
        """What goes between the braces of `sp`."""
        text = [quoted(rule.documentation)] if documented else []
        return "\n    ".join([self.term(rule.name), *text, *sorted(rule.flags), *self.body(rule)])

    def body(self, rule: Rule) -> list[str]:
        return [*map(self.condition, rule.conditions), "-->", *map(self.action, rule.actions)]

    def condition(self, condition: Condition | Negation) -> str:
        if isinstance(condition, Negation):
            inner = " ".join(map(self.condition, condition.conditions))
            simple = len(condition.conditions) == 1 and isinstance(condition.conditions[0], Condition)
            return f"-{inner}" if simple else f"-{{{inner}}}"
        owner, attribute, value = map(self.field, (condition.id, condition.attribute, condition.value))
        return f"({'state ' * condition.state}{owner} ^{attribute} {value}{' +' * condition.acceptable})"

    def field(self, field: Field) -> str:
        parts = [self.term(field.equals)]
        for relation, referent in field.tests:
            if not isinstance(referent, Choices):
                parts.append(f"{relation} {self.term(referent)}")
            elif relation == "<<":
                parts.append(" ".join(["<<", *map(self.term, referent.values), ">>"]))
            else:
                parts.append(relation)
        return f"{{ {' '.join(parts)} }}" if field.tests else parts[0]

    def action(self, action: Action | Call) -> str:
        if isinstance(action, Call):
            return self.term(action)
        owner, attribute, value = map(self.term, (action.id, action.attribute, action.value))
        referent = "" if action.referent is None else f" {self.term(action.referent)}"
        return f"({owner} ^{attribute} {value} {action.preference}{referent})"

    def term(self, term: Term) -> str:
        if isinstance(term, Variable):
            return self._rename(term)
        if isinstance(term, Call):
            return f"({' '.join([term.name, *map(self.term, term.arguments)])})"
        if isinstance(term, float):
            return repr(term) if "." in repr(term) else repr(term).replace("e", ".0e")
        if isinstance(term, int) or _PLAIN.fullmatch(term):
            return str(term)
        return "|" + term.replace("\\", "\\\\").replace("|", "\\|") + "|"


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def numbered() -> Callable[[Variable], str]:
    """Renames variables in order of appearance. They keep the letter that new identifiers are named after."""
    names: dict[Variable, str] = {}

    def rename(variable: Variable) -> str:
        letter = variable.name[1] if variable.name.isascii() and variable.name[1].isalpha() else "i"
        return names.setdefault(variable, f"<{letter}{len(names)}>")

    return rename


def meaning(rule: Rule) -> str:
    """The same for two rules that differ only in names and in the order of their conditions."""
    numbers: dict[Variable, str] = {}
    states = {c.id.equals for c in positives(rule.conditions) if c.state}
    conditions = tuple(
        c._replace(state=c.id.equals in states) if isinstance(c, Condition) else c
        for c in sorted(rule.conditions, key=_outline)
    )
    printer = Printer(lambda v: numbers.setdefault(v, f"<{len(numbers)}>"))
    return "".join(printer.body(rule._replace(conditions=conditions)))


def essence(rule: Rule) -> str:
    """The meaning of a rule, less the value that it may learn."""
    return meaning(with_value(rule, 0) if isinstance(sole_referent(rule), int | float) else rule)


def _outline(condition: Condition | Negation) -> tuple[str, ...]:
    if isinstance(condition, Negation):
        return ("-", *_outline(condition.conditions[0]))
    parts = (condition.attribute.equals, condition.value.equals)
    return tuple("" if isinstance(part, Variable) else str(part) for part in parts)
