"""The preferences about one value, kept with those of higher states first, and listed for each substate."""

from sorts.engine.records import Preference, Wme
from sorts.engine.symbols import ACCEPTABLE, REJECT, REQUIRE


def note_kinds(wme: Wme) -> Preference | None:
    """Returns the preference that proposes an operator."""
    kinds = 0
    support: Preference | None = None
    preference = wme.preferences
    while preference is not None:
        kind = preference.kind
        if not kinds & (kind | REQUIRE) and kind & (ACCEPTABLE | REQUIRE):
            support = preference
        kinds |= kind
        preference = preference.next
    wme.kinds = kinds
    return support


def persists(wme: Wme) -> bool:
    """Whether the top state already gives o-support to a value. A second such preference would add nothing."""
    preference = wme.preferences
    while preference is not None and preference.level == 1:
        if preference.o_support:
            return True
        preference = preference.next
    return False


def insert(preference: Preference, wme: Wme) -> None:
    preference.entry = wme
    if preference.kind == REJECT:
        wme.rejects += 1
    before: Preference | None = None
    after = wme.preferences
    while after is not None and after.level < preference.level:
        before, after = after, after.next
    preference.previous, preference.next = before, after
    if before is None:
        wme.preferences = preference
    else:
        before.next = preference
    if after is not None:
        after.previous = preference
    if preference.level > 1:
        goal = preference.match.goal
        first = goal.preferences
        preference.next_of_goal = first
        if first is not None:
            first.previous_of_goal = preference
        goal.preferences = preference


def delete(preference: Preference, wme: Wme) -> None:
    preference.entry = None
    if preference.kind == REJECT:
        wme.rejects -= 1
    before, after = preference.previous, preference.next
    if before is None:
        wme.preferences = after
    else:
        before.next = after
    if after is not None:
        after.previous = before
    preference.previous = preference.next = None
    if preference.level > 1:
        before, after = preference.previous_of_goal, preference.next_of_goal
        if before is None:
            preference.match.goal.preferences = after
        else:
            before.next_of_goal = after
        if after is not None:
            after.previous_of_goal = before
        preference.previous_of_goal = preference.next_of_goal = None
