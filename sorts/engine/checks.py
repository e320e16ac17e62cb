"""The tests that a fact must pass to extend a partial match."""

from sorts.engine.network import Check
from sorts.engine.planning import AT_MOST, EQUAL, GREATER, IS_STATE, LESS, NOWHERE, ONE_OF, SAME_TYPE, UNEQUAL
from sorts.engine.records import Identifier, Token, Wme
from sorts.engine.symbols import FIELDS, key, same


def passes(checks: list[Check], token: Token, wme: Wme) -> bool:
    for check in checks:
        subject = _at(check.subject, token, wme)
        referent = check.constant if check.referent == NOWHERE else _at(check.referent, token, wme)
        relation = check.relation
        if relation == EQUAL:
            holds = same(subject, referent)
        elif relation == UNEQUAL:
            holds = not same(subject, referent)
        elif relation == ONE_OF:
            holds = key(subject) in check.choices
        elif relation == IS_STATE:
            holds = isinstance(subject, Identifier) and subject.goal is not None
        elif relation == SAME_TYPE:
            holds = type(subject) is type(referent)
        else:
            order = _compare(subject, referent)
            if relation == LESS:
                holds = order < 0
            elif relation == AT_MOST:
                holds = order <= 0
            else:
                holds = order > 0 if relation == GREATER else order >= 0
        if not holds:
            return False
    return True


def _at(place: int, token: Token, wme: Wme) -> object:
    """What would be at a place if the fact extended the token."""
    return token.at(place - FIELDS) if place >= FIELDS else wme.at(place)


def _compare(a: object, b: object) -> int:
    """As in Soar, a symbol is less than any of another kind."""
    if isinstance(a, int) and isinstance(b, int):
        return -1 if a < b else 1 if a > b else 0
    if isinstance(a, int | float) and isinstance(b, int | float):
        x, y = float(a), float(b)
        return -1 if x < y else 1 if x > y else 0
    if isinstance(a, str) and isinstance(b, str):
        return -1 if a < b else 1 if a > b else 0
    if isinstance(a, Identifier) and isinstance(b, Identifier):
        return a.letter - b.letter or a.number - b.number
    return -1
