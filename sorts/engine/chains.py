"""The matcher's linked lists: of facts with equal values, of waiters, and of tokens."""

from sorts.engine.planning import NOWHERE
from sorts.engine.records import Identifier, Slot, Token, Waiter, Wme


def enter(wme: Wme, equals: Slot) -> Waiter | None:
    wme.equals = equals
    wme.matched = True
    wme.next_equal = equals.first
    if equals.first is not None:
        equals.first.previous_equal = wme
    equals.first = wme
    return equals.waiters


def leave(wme: Wme, equals: Slot, index: Identifier) -> None:
    before, after = wme.previous_equal, wme.next_equal
    if before is None:
        equals.first = after
    else:
        before.next_equal = after
    if after is not None:
        after.previous_equal = before
    wme.equals = wme.next_equal = wme.previous_equal = None
    if equals.first is None and equals.waiters is None:
        index.drop(wme.value)


def wait(waiter: Waiter, first: Waiter | None) -> Waiter:
    waiter.token.waiters = waiter
    if first is not None:
        waiter.next = first
        first.previous = waiter
    return waiter


def detach(token: Token) -> None:
    before, after = token.previous_sibling, token.next_sibling
    if before is not None:
        before.next_sibling = after
        token.previous_sibling = None
    elif token.parent is not None and token.parent.children is token:
        token.parent.children = after
    if after is not None:
        after.previous_sibling = before
        token.next_sibling = None
    before, after = token.previous_of_wme, token.next_of_wme
    if before is not None:
        before.next_of_wme = after
        token.previous_of_wme = None
    elif token.wme.tokens is token:
        token.wme.tokens = after
    if after is not None:
        after.previous_of_wme = before
        token.next_of_wme = None


def stop_waiting(token: Token) -> None:
    waiter = token.waiters
    token.waiters = None
    while waiter is not None:
        # A waiter keeps its `next`, because `Matcher.add` may be standing on it.
        if waiter.previous is not None:
            waiter.previous.next = waiter.next
        elif waiter.slot is not None:
            waiter.slot.waiters = waiter.next
            if waiter.place != NOWHERE and waiter.next is None and waiter.slot.first is None:
                waiter.owner.drop(token.at(waiter.place))
        else:
            waiter.owner.watchers = waiter.next
        if waiter.next is not None:
            waiter.next.previous = waiter.previous
        waiter.previous = None
        waiter = waiter.next_of_token
