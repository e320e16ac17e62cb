"""The grammar of one rule."""

from typing import Final

from sorts.engine.interface import Value
from sorts.engine.lexer import Lexeme
from sorts.engine.syntax import (
    Action,
    Call,
    Choices,
    Condition,
    Field,
    Mistake,
    Negation,
    Position,
    Rule,
    Term,
    Test,
    Variable,
)
from sorts.errors import suggestion

MAX_NESTING: Final = 50

FLAGS: Final = (":o-support", ":i-support", ":default", ":chunk", ":interrupt", ":template")
CURLY_QUOTES: Final = "\u201c\u201d\u201e\u2018\u2019\u201a\u00ab\u00bb"
_RELATIONS: Final = frozenset(["=", "<>", "<", ">", "<=", ">=", "<=>", "@", "!@"])
_PREFERENCES: Final = frozenset(["+", "-", "!", "~", ">", "<", "=", "&", "@"])
_SKIPPED: Final = "'`[]\\"


class Parser:
    """Reads one rule, and collects what Soar would warn of."""

    def __init__(self, lexemes: list[Lexeme]) -> None:
        self.warnings: list[tuple[Position, str]] = []
        self._lexemes: list[Lexeme] = []
        for lexeme in lexemes:
            if lexeme.kind == "stray" and str(lexeme.value) in _SKIPPED:
                message = f"{lexeme.value} is skipped; put a symbol between bars to keep such characters"
                self.warnings.append((lexeme.position, message))
            else:
                self._lexemes.append(lexeme)
        self._index = 0
        self._next = self._lexemes[0]
        self._depth = 0
        self._invented = 0
        self.name = str(self._next.value) if self._next.kind == "constant" else ""

    def rule(self, text: str) -> Rule:
        position = self._expect("constant", "the rule's name").position
        documentation = str(self._take().value) if self._next.kind == "text" else ""
        flags: list[str] = []
        while self._next.kind == "constant" and str(self._next.value).startswith(":"):
            flag = str(self._next.value)
            if flag not in FLAGS:
                raise Mistake(self._next.position, f"unknown flag {flag[:60]}.{suggestion(flag, FLAGS)}")
            # Of two support flags, the later one counts.
            flags = [f for f in flags if not (f.endswith("-support") and flag.endswith("-support"))] + [flag]
            self._take()
        conditions = self._conditions()
        self._expect("-->", "--> or another condition")
        actions: list[Action | Call] = []
        while self._next.kind != "end":
            self._action(actions)
        return Rule(
            self.name, tuple(conditions), tuple(actions), frozenset(flags), documentation, position, text
        )

    # Lexemes

    def _take(self) -> Lexeme:
        taken = self._next
        if self._index + 1 < len(self._lexemes):
            self._index += 1
            self._next = self._lexemes[self._index]
        return taken

    def _accept(self, kind: str) -> bool:
        if self._next.kind != kind:
            return False
        self._take()
        return True

    def _expect(self, kind: str, wanted: str) -> Lexeme:
        if self._next.kind != kind:
            raise self._unexpected(wanted)
        return self._take()

    def _unexpected(self, wanted: str) -> Mistake:
        kind, value, position = self._next
        if kind == "unclosed":
            return Mistake(position, "the rule's closing } is missing")
        if kind == "huge":
            return Mistake(position, "this integer does not fit in 64 bits")
        if kind == "stray" and value in ("|", '"'):
            return Mistake(position, f"this {value} is never closed")
        if kind == "stray" and str(value) in CURLY_QUOTES:
            return Mistake(
                position, f'{value} is a curly quote; write |text| for a symbol, or "text" to document'
            )
        if kind == ",":
            return Mistake(position, f"expected {wanted}, found a comma. A decimal number takes a point: 1.5")
        if kind == "text":
            return Mistake(
                position, f"expected {wanted}, found double quotes. Text goes between bars: |text|"
            )
        found = "the end of the rule" if kind == "end" else str(value)[:60]
        return Mistake(position, f"expected {wanted}, found {found}")

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise Mistake(self._next.position, f"nesting is over the limit of {MAX_NESTING}")

    def _invent(self, after: Term) -> Variable:
        """A variable that is named, as new identifiers will be, after its attribute."""
        self._invented += 1
        letter = after.name[1] if isinstance(after, Variable) else after[:1] if isinstance(after, str) else ""
        return Variable(f"<{letter if letter.isascii() and letter.isalpha() else 'i'}#{self._invented}>")

    # Conditions

    def _conditions(self) -> list[Condition | Negation]:
        conditions = self._condition()
        while self._next.kind in ("(", "{", "-"):
            conditions += self._condition()
        return conditions

    def _condition(self) -> list[Condition | Negation]:
        position = self._next.position
        negated = self._accept("-")
        conditions: list[Condition | Negation] = []
        if self._accept("{"):
            self._descend()
            conditions = self._conditions()
            self._expect("}", "} or another condition")
            self._depth -= 1
        else:
            self._object(conditions)
        return [Negation(tuple(conditions), position)] if negated else conditions

    def _object(self, conditions: list[Condition | Negation]) -> Field:
        """`(state <s> ^name x -^done)`"""
        position = self._expect("(", "( to begin a condition").position
        self._descend()
        state = self._next.kind == "constant" and self._next.value in ("state", "impasse")
        attribute_impasse = state and self._take().value == "impasse"
        owner = self._anything("s", position) if self._next.kind in ("^", "-", ")") else self._field("s")
        if not isinstance(owner.equals, Variable):
            message = f"expected a variable or `state`, found {owner.equals}."
            raise Mistake(owner.position, message + suggestion(str(owner.equals), ["state"]))
        if attribute_impasse:
            self.warnings.append((position, "Soar 9.6 has no attribute impasses, so this never matches"))
            owner = owner._replace(tests=(*owner.tests, Test("<<", Choices(()))))
        own: list[Condition | Negation] = []
        while not self._accept(")"):
            self._attribute(Field(owner.equals, (), owner.position), own)
        self._depth -= 1
        if not own:
            attribute = Field("type", (), position) if state else self._anything("a", position)
            own.append(Condition(owner, attribute, self._anything("v", position)))
        conditions += _about(owner, state, own)
        return Field(owner.equals, (), owner.position)

    def _attribute(self, owner: Field, conditions: list[Condition | Negation]) -> None:
        """`-^io.input-link <a> <b>`"""
        position = self._next.position
        negated = self._accept("-")
        self._expect("^", "^ before an attribute, or )")
        found: list[Condition | Negation] = []
        attribute = self._field("a")
        while self._accept("."):
            step = self._anything(attribute.equals, attribute.position)
            found.append(Condition(owner, attribute, step))
            owner, attribute = step, self._field("a")
        while True:
            inner: list[Condition | Negation] = []
            if self._next.kind in ("^", "-", ")", "+"):
                value = self._anything(attribute.equals, attribute.position)
            else:
                value = self._object(inner) if self._next.kind == "(" else self._field(attribute.equals)
            found += [Condition(owner, attribute, value, self._accept("+")), *inner]
            if self._next.kind in ("^", "-", ")"):
                break
        conditions += [Negation(tuple(found), position)] if negated else found

    def _anything(self, after: Term, position: Position) -> Field:
        return Field(self._invent(after), (), position)

    def _field(self, after: Term) -> Field:
        """`<x>`, `> 5` or `{<x> > 5}`"""
        position = self._next.position
        if self._accept("{"):
            tests = [self._test()]
            while not self._accept("}"):
                tests.append(self._test())
        else:
            tests = [self._test()]
        equals = [t.referent for t in tests if t.relation == "=" and not isinstance(t.referent, Choices)]
        others = tuple(test for test in tests if test.relation != "=")
        if not equals:
            return Field(self._invent(after), others, position)
        kept = next((value for value in equals if not isinstance(value, Variable)), equals[0])
        if any(value != kept for value in equals):
            name = kept.name if isinstance(kept, Variable) else kept
            self.warnings.append((position, f"Soar keeps one equality test in braces: only {name} counts"))
        return Field(kept, others, position)

    def _test(self) -> Test:
        if self._accept("<<"):
            choices = []
            while not self._accept(">>"):
                choices.append(self._expect("constant", "a constant or >>").value)
            return Test("<<", Choices(tuple(choices)))
        if self._next.kind in ("@+", "@-"):
            return Test(self._take().kind, Choices(()))
        relation = self._take().kind if self._next.kind in _RELATIONS else "="
        return Test(relation, self._symbol("a constant or variable"))

    def _symbol(self, wanted: str) -> Value | Variable:
        if self._next.kind == "variable":
            return Variable(str(self._take().value))
        return self._expect("constant", wanted).value

    # Actions

    def _action(self, actions: list[Action | Call]) -> None:
        self._expect("(", "( to begin an action")
        if self._next.kind != "variable":
            actions.append(self._call())
            return
        owner = Variable(str(self._take().value))
        self._make(owner, actions)
        while not self._accept(")"):
            self._make(owner, actions)

    def _make(self, owner: Variable, actions: list[Action | Call]) -> None:
        """`^operator <o> + =`"""
        self._expect("^", "^ before an attribute, or )")
        position = self._next.position
        attribute = self._term()
        while self._accept("."):
            step = self._invent(attribute)
            actions.append(Action(owner, attribute, step, "+", None, position, position))
            owner, position = step, self._next.position
            attribute = self._term()
        while True:
            place = self._next.position
            value = self._term()
            for preference, referent in self._preferences(attribute == "operator"):
                actions.append(Action(owner, attribute, value, preference, referent, position, place))
            if self._next.kind == ",":
                comma = self._take().position
                if isinstance(value, int) and isinstance(self._next.value, int):
                    self.warnings.append(
                        (comma, "a comma parts two values. A decimal number takes a point: 1.5")
                    )
            if self._next.kind in ("^", ")"):
                return

    def _preferences(self, for_operator: bool) -> list[tuple[str, Term | None]]:
        found: list[tuple[str, Term | None]] = []
        while self._next.kind in _PREFERENCES:
            mark, _, position = self._take()
            binary = mark in "<>=" and self._next.kind in ("variable", "constant", "(")
            referent = self._term() if binary else None
            self._accept(",")
            if binary and not for_operator:
                raise Mistake(position, f"only operators can be compared with {mark}")
            if mark == "-" or (for_operator and mark not in "&@"):
                found.append((mark, referent))
            elif mark != "+":
                self.warnings.append((position, f"the preference {mark} means nothing here, and is ignored"))
        return found or [("+", None)]

    def _term(self) -> Term:
        return self._call() if self._accept("(") else self._symbol("a value")

    def _call(self) -> Call:
        self._descend()
        if self._next.kind not in ("constant", "+", "-", "@"):
            raise self._unexpected("a variable or a function's name")
        _, name, position = self._take()
        arguments = []
        while not self._accept(")"):
            arguments.append(self._term())
        self._depth -= 1
        return Call(str(name), tuple(arguments), position)


def _about(owner: Field, state: bool, conditions: list[Condition | Negation]) -> list[Condition | Negation]:
    """Puts the tests of an object itself on its first positive condition, or else inside each negation."""
    for index, condition in enumerate(conditions):
        if isinstance(condition, Condition):
            conditions[index] = condition._replace(id=owner, state=state)
            return conditions
    return [
        Negation(tuple(_about(owner, state, list(negation.conditions))), negation.position)
        for negation in conditions
        if isinstance(negation, Negation)
    ]
