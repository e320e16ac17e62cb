"""Rules as parsed: every shorthand is spelled out as single conditions and actions that know their place."""

from dataclasses import dataclass, field
from os.path import basename
from typing import Literal, NamedTuple

from sorts.engine.interface import Value
from sorts.errors import UserError


class Position(NamedTuple):
    """A stretch of one line of a source file. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    width: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class Variable(NamedTuple):
    """`<s>`. Variables that the parser makes up, as for the steps of a dotted path, have a `#` inside."""

    name: str

    @property
    def written(self) -> bool:
        return "#" not in self.name


class Test(NamedTuple):
    """`> 5` or `<> <x>`; the relation `<<` is a disjunction, and its referent holds the choices."""

    relation: str
    referent: "Value | Variable | Choices"


class Choices(NamedTuple):
    values: tuple[Value, ...]


class Field(NamedTuple):
    """One of the three parts of a condition: what it equals, and what else must hold for it."""

    equals: Value | Variable
    tests: tuple[Test, ...]
    position: Position


class Condition(NamedTuple):
    """`(state <s> ^operator <o> +)` has both `state` and `acceptable` set."""

    id: Field
    attribute: Field
    value: Field
    acceptable: bool = False
    state: bool = False


class Negation(NamedTuple):
    """Holds while its conditions, taken together, have no match."""

    conditions: "tuple[Condition | Negation, ...]"
    position: Position


class Call(NamedTuple):
    name: str
    arguments: "tuple[Term, ...]"
    position: Position


Term = Value | Variable | Call


class Action(NamedTuple):
    """One preference. `>`, `<` and `=` are binary when there is a referent."""

    id: Variable
    attribute: Term
    value: Term
    preference: str
    referent: Term | None
    position: Position  # of the attribute
    value_position: Position


class Rule(NamedTuple):
    name: str
    conditions: tuple[Condition | Negation, ...]
    actions: tuple[Action | Call, ...]
    flags: frozenset[str]  # such as ":o-support"
    documentation: str
    position: Position  # of the name
    text: str  # as written

    @property
    def label(self) -> str:
        """For messages that may be passed around, so without the author's folder."""
        return f"{self.name} ({basename(self.position.file)}:{self.position.line})"


class Diagnostic(NamedTuple):
    position: Position
    message: str
    rule: str = ""
    severity: Literal["error", "warning"] = "error"

    def render(self, sources: dict[str, str]) -> str:
        """The message in the form that editors parse, above the underlined source."""
        file, number, column, width = self.position
        rule = f" in rule {self.rule}" if self.rule else ""
        heading = f"{self.position}: {self.severity}{rule}: {self.message}"
        lines = sources.get(file, "").split("\n", number)
        if number > len(lines):
            return heading
        start = max(0, column - 80)
        line = "".join(c if c.isprintable() else " " for c in lines[number - 1][start : start + 160])
        return f"{heading}\n    {line}\n    {' ' * (column - 1 - start)}{'^' * max(1, min(width, 80))}"


class RuleError(UserError):
    """Every error found in a program's files."""

    def __init__(self, diagnostics: list[Diagnostic], sources: dict[str, str]) -> None:
        super().__init__(diagnostics, sources)
        self.diagnostics = diagnostics
        self.sources = sources

    def __str__(self) -> str:
        return "\n".join(diagnostic.render(self.sources) for diagnostic in self.diagnostics)


class Mistake(Exception):
    """Ends the reading of one rule or command. The loader notes it and goes on with the next."""

    def __init__(self, position: Position, message: str) -> None:
        self.position = position
        self.message = message


@dataclass
class Schedule:
    """A parameter of exploration, and how it falls after each decision under `--auto-reduce`."""

    value: float
    reduction: str = "exponential"
    rates: dict[str, float] = field(default_factory=lambda: {"exponential": 1.0, "linear": 0.0})


@dataclass
class Learning:
    """What `rl --set` has set, under its names. The defaults are Soar's."""

    learning: bool = False
    learning_policy: str = "sarsa"
    learning_rate: float = 0.3
    discount_rate: float = 0.9
    eligibility_trace_decay_rate: float = 0.0
    eligibility_trace_tolerance: float = 0.001
    temporal_extension: bool = True
    temporal_discount: bool = True
    hrl_discount: bool = False
    decay_mode: str = "normal"
    meta_learning_rate: float = 0.1
    step_size_parameter: float = 1.0
    chunk_stop: bool = True
    meta: bool = False


@dataclass
class Settings:
    """What the commands in rule files have set. The defaults are Soar's."""

    max_elaborations: int = 100
    max_goal_depth: int = 100
    wait_snc: bool = False
    add_osk: bool = True
    seed: int | None = None
    policy: str = "softmax"
    numeric_mode: str = "sum"
    auto_reduce: bool = False
    epsilon: Schedule = field(default_factory=lambda: Schedule(0.1))
    temperature: Schedule = field(default_factory=lambda: Schedule(25.0))
    learning: Learning = field(default_factory=Learning)
    multi_attributes: dict[str, int] = field(default_factory=dict)
    # Commands for what only the real kernel has, such as `chunk always`, word by word.
    kernel_commands: list[list[str]] = field(default_factory=list)


def positives(conditions: tuple[Condition | Negation, ...]) -> list[Condition]:
    return [condition for condition in conditions if isinstance(condition, Condition)]


def bound_by(conditions: tuple[Condition | Negation, ...]) -> set[Variable]:
    """The variables to which the positive conditions give values."""
    fields = (part for c in positives(conditions) for part in (c.id, c.attribute, c.value))
    return {part.equals for part in fields if isinstance(part.equals, Variable)}


def sole_referent(rule: Rule) -> Term | None:
    """The `x` of a rule whose only action is `(<s> ^operator <o> = x)`."""
    action = rule.actions[0] if len(rule.actions) == 1 else None
    return action.referent if isinstance(action, Action) and action.preference == "=" else None


def is_rl_rule(rule: Rule) -> bool:
    return isinstance(sole_referent(rule), int | float) and ":template" not in rule.flags


def initial_value(rule: Rule) -> float:
    value = sole_referent(rule)
    assert isinstance(value, int | float)
    return float(value)


def with_value(rule: Rule, value: float) -> Rule:
    action = rule.actions[0]
    assert isinstance(action, Action)
    return rule._replace(actions=(action._replace(referent=value),))


def terms(action: Action | Call) -> list[Term]:
    """Everything in an action, with the arguments of its calls at any depth."""
    found: list[Term] = [action] if isinstance(action, Call) else [action.id, action.attribute, action.value]
    if isinstance(action, Action) and action.referent is not None:
        found.append(action.referent)
    for term in found:
        if isinstance(term, Call):
            found.extend(term.arguments)
    return found
