"""The findings of one pass over the rules, and the wording that conditions and commands share."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Final, Literal

from sorts.engine.interface import Value
from sorts.engine.syntax import Diagnostic, Position
from sorts.middleware.schema.terms import YES_NO, Attribute
from sorts.workbench.check.shapes import is_numeric

MAX_FINDINGS: Final = 100

Severity = Literal["error", "warning"]

_TRUTH: Final = {"true": "yes", "t": "yes", "on": "yes", "1": "yes", "false": "no", "off": "no", "0": "no"}


class Findings:
    def __init__(self) -> None:
        self.found: dict[tuple[Position, str], Diagnostic] = {}
        self.repairs: dict[Position, str] = {}
        self.rule = ""

    def add(self, severity: Severity, position: Position, message: str, about: str = "") -> None:
        """Only the first finding about one thing in one place is kept."""
        self.found.setdefault((position, about), Diagnostic(position, message, self.rule, severity))

    @property
    def full(self) -> bool:
        return sum(found.severity == "error" for found in self.found.values()) >= MAX_FINDINGS


def nearest(word: object, known: Iterable[object], cutoff: float = 0.7) -> str | None:
    """The known word of which this may be a misspelling."""
    spellings = {name.lower().replace("_", "-"): name for name in known if isinstance(name, str)}
    typed = str(word).lower().replace("_", "-")[:100]
    near = get_close_matches(typed, spellings, n=1, cutoff=cutoff)
    # Two swapped letters make a short word look very different.
    near = near or sorted(
        name for name in spellings if len(name) == len(typed) and sorted(name) == sorted(typed)
    )
    return spellings[near[0]] if near else None


def wrong_value(name: str, attribute: Attribute, value: Value) -> str:
    if is_numeric(attribute):
        return f"^{name} is {kind_of(attribute)}, so it cannot be {value}."
    near = _TRUTH.get(str(value).lower()) if attribute.values == YES_NO else nearest(value, attribute.values)
    message = f"^{name} cannot be {value}." + (f" Did you mean {near}?" if near else "")
    message += f" It is one of: {', '.join(attribute.values)}."
    if attribute.type == "unit-type" and not near:
        message += " For the types of another ruleset, give --map FILE."
    return message


def kind_of(attribute: Attribute) -> str:
    return {"integer": "a whole number", "number": "a number"}.get(attribute.type, "a word")
