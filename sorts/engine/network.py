"""Rules compiled into one tree of joins. It holds no matches, so engines share it."""

from typing import Final, final

from sorts.engine.functions import FUNCTIONS, Function, missing
from sorts.engine.ordering import multi_valued
from sorts.engine.planning import NOWHERE, Bound, Negated, Plan, Step
from sorts.engine.symbols import ACCEPTABLE, BINARY, UNARY, symbol
from sorts.engine.syntax import Action, Call, Rule, Term, Variable, is_rl_rule, terms
from sorts.engine.templates import Template

# With more attributes than this to wait for, watching the whole object is cheaper than waiting in each slot.
_WIDE: Final = 8


@final
class Check:
    """Compares what is at `subject` with what is at `referent`, or else with a constant."""

    def __init__(self, subject: int, relation: int, referent: int, constant: object) -> None:
        self.subject = subject
        self.relation = relation
        self.referent = referent
        self.constant = constant
        self.choices: frozenset[object] = constant if isinstance(constant, frozenset) else frozenset()


@final
class Node:
    """The checks that a fact must pass to extend a partial match, and all that follows from it."""

    def __init__(self, number: int, checks: list[Check], rule: str) -> None:
        self.number = number
        self.rule = rule  # the label of the first that uses it
        self.checks = checks
        self.joins: list[Join] = []
        self.watches: list[Join] = []
        self.lookups: list[Join] = []  # by value; their `owner` is the place of that value
        self.gates: list[Gate] = []
        self.productions: list[Production] = []
        self.blocks = 0  # at the end of a negation, the number of steps back to its gate


@final
class Join:
    """The nodes that wait for one attribute of one object, or, as a watch, for any of its attributes."""

    def __init__(self, owner: int, attribute: object) -> None:
        self.owner = owner
        self.attribute = attribute
        self.attribute_at = attribute.place if isinstance(attribute, Bound) else NOWHERE
        self.by_value: dict[object, list[Node]] = {}
        self.has_constants = False
        self.nodes: list[Node] = []
        self.by_attribute: dict[object, Join] = {}  # watches only


@final
class Gate:
    """A negation. Partial matches go on to `after` while nothing matches from `inside`."""

    def __init__(self, inside: Node, after: Node, owners: list[int]) -> None:
        self.inside = inside
        self.after = after
        self.owners = owners  # the places of the outer objects that it looks at


@final
class Expression:
    """A value in an action: at a place, a new identifier, a function's result, or else a constant."""

    def __init__(self, constant: object, place: int, new: int) -> None:
        self.constant = constant
        self.place = place
        self.new = new  # which of the rule's new identifiers; `constant` is then its letter
        self.function: Function | None = None
        self.arguments: list[Expression] = []


@final
class Effect:
    """An action. One with no preference only calls the function in `value`."""

    def __init__(
        self, kind: int, id: Expression, attribute: Expression, value: Expression, referent: Expression | None
    ) -> None:
        self.kind = kind
        self.id = id
        self.attribute = attribute
        self.value = value
        self.referent = referent


@final
class Production:
    def __init__(self, rule: Rule, number: int, effects: list[Effect], new_count: int) -> None:
        self.name = rule.name
        self.label = rule.label
        self.number = number
        self.effects = effects
        self.new_count = new_count
        self.o_support = ":o-support" in rule.flags
        self.i_support = ":i-support" in rule.flags
        self.interrupts = ":interrupt" in rule.flags
        self.template = Template(rule) if ":template" in rule.flags else None
        self.places: list[int] = []  # of a template's variables
        self.learns = self.template is not None or is_rl_rule(rule)
        makes = [effect for effect in effects if effect.kind]
        # The places of the objects that it changes, and of those on which it proposes operators.
        self.owners = sorted({effect.id.place for effect in makes} - {NOWHERE})
        self.builds = any(effect.id.place == NOWHERE for effect in makes)
        proposals = [e for e in makes if e.kind == ACCEPTABLE and e.attribute.constant == "operator"]
        self.proposers = sorted({effect.id.place for effect in proposals} - {NOWHERE})


@final
class Network:
    def __init__(self, rules: list[Rule], multi_attributes: dict[str, int]) -> None:
        self.size = 0  # in nodes
        self._rule = ""
        self.top = self._node([])
        self.paths: dict[str, list[int]] = {}  # the nodes that each rule uses
        self.attributes: set[object] = set()  # those that conditions name
        self.lists_objects = False
        self.has_templates = any(":template" in rule.flags for rule in rules)
        self.constants: set[object] = set()
        self._children: dict[tuple[Node, Step | Negated], Node] = {}
        self.indexed: set[object] = set()  # the attributes whose facts are looked up by value
        self._joins: dict[tuple[Node, int, bool], dict[object, Join]] = {}
        self._insides: dict[Node, Node] = {}
        sets = multi_valued(rules, multi_attributes)
        for number, rule in enumerate(rules):
            self._rule = rule.label
            plan = Plan({}, 0)
            plan.add(rule.conditions, sets)
            self.lists_objects |= plan.lists_objects
            path = self.paths[rule.name] = []
            last = self._follow(self.top, tuple(plan.steps), path)
            last.productions.append(_production(rule, number, plan))
            self.constants.update(term for a in rule.actions for term in terms(a) if isinstance(term, str))
        for (node, owner, by_value), joins in self._joins.items():
            if by_value:
                node.lookups.extend(joins.values())
                self.indexed.update(joins)
            else:
                _attach(node, owner, joins)
        self._children.clear()
        self._joins.clear()
        self._insides.clear()

    def _follow(self, node: Node, steps: "tuple[Step | Negated, ...]", path: list[int]) -> Node:
        for step in steps:
            child = self._children.get((node, step))
            if child is None:
                child = self._gate(node, step) if isinstance(step, Negated) else self._join(node, step)
                self._children[node, step] = child
            if isinstance(step, Negated):
                self._follow(self._insides[child], step.steps, path).blocks = len(step.steps)
            node = child
            path.append(node.number)
        return node

    def _node(self, checks: list[Check]) -> Node:
        self.size += 1
        return Node(self.size - 1, checks, self._rule)

    def _gate(self, node: Node, step: Negated) -> Node:
        gate = Gate(self._node([]), self._node([]), list(step.owners))
        node.gates.append(gate)
        self._insides[gate.after] = gate.inside
        return gate.after

    def _join(self, node: Node, step: Step) -> Node:
        child = self._node(
            [Check(s, r, p, symbol(c[0] if isinstance(c, tuple) else c)) for s, r, p, c in step.checks]
        )
        self.attributes.add(step.attribute)
        joins = self._joins.setdefault((node, step.owner, step.by_value), {})
        if step.attribute not in joins:
            joins[step.attribute] = Join(step.owner, step.attribute)
        join = joins[step.attribute]
        if step.value is None:
            join.nodes.append(child)
        else:
            join.by_value.setdefault(step.value, []).append(child)
            join.has_constants = True
        return child


def _attach(node: Node, owner: int, joins: dict[object, Join]) -> None:
    node.joins.extend([joins.pop(attribute) for attribute in list(joins) if isinstance(attribute, Bound)])
    watch = joins.pop(None, None)
    if watch is None and len(joins) <= _WIDE:
        node.joins.extend(joins.values())
        return
    watch = watch or Join(owner, None)
    watch.by_attribute = joins
    node.watches.append(watch)


def _production(rule: Rule, number: int, plan: Plan) -> Production:
    new: dict[Variable, int] = {}
    effects = []
    for action in rule.actions:
        if isinstance(action, Action):
            kind = (UNARY if action.referent is None else BINARY)[action.preference]
            owner = _expression(action.id, plan, new)
            attribute = _expression(action.attribute, plan, new)
            value = _expression(action.value, plan, new)
            referent = None if action.referent is None else _expression(action.referent, plan, new)
            effects.append(Effect(kind, owner, attribute, value, referent))
        else:
            call = _expression(action, plan, new)
            effects.append(Effect(0, call, call, call, None))
    production = Production(rule, number, effects, len(new))
    if production.template is not None:
        production.places = [plan.back(plan.places[variable]) for variable in production.template.variables]
    return production


def _expression(term: Term, plan: Plan, new: dict[Variable, int]) -> Expression:
    if isinstance(term, Call):
        call = Expression(None, NOWHERE, NOWHERE)
        call.function = FUNCTIONS.get(term.name) or missing(term.name)
        call.arguments = [_expression(argument, plan, new) for argument in term.arguments]
        return call
    if not isinstance(term, Variable):
        return Expression(symbol(term), NOWHERE, NOWHERE)
    if term in plan.places:
        return Expression(None, plan.back(plan.places[term]), NOWHERE)
    letter = term.name[1].upper()
    return Expression(ord(letter if "A" <= letter <= "Z" else "I"), NOWHERE, new.setdefault(term, len(new)))
