"""The goal dependency set: the facts of higher states on which a substate's persistent facts were built."""

from sorts.engine.records import Goal, Match, Preference, Wme
from sorts.engine.symbols import ACCEPTABLE


def note_dependencies(wme: Wme, support: Preference) -> None:
    """A substate has just made an o-supported fact."""
    goal = support.match.goal
    # Soar 9.6.5 builds the set when it has none, and never adds to it.
    if goal.has_dependencies:
        return
    goal.has_dependencies = True
    matches: list[Match] = []
    for entry in wme.slot.values():
        _queue(entry, goal.level, goal.level, matches)
    for match in matches:
        for tested in match.tested or []:
            fact = tested.wme
            trace = fact.support if fact.present else tested.trace
            if trace is not None:
                trace = trace.at_level(match.level) or trace
            if trace is None or tested.level < match.level:
                _depend(fact, match.goal)
            elif trace.match.production is None:
                # An impasse's `^item` depends on the proposal behind it.
                _depend((trace.match.tested or [])[0].wme, match.goal)
            elif not trace.o_support:
                proposals = fact.id.goal.proposals if fact.given and fact.id.goal is not None else fact.slot
                supported = proposals.find(fact.value)
                if supported is not None:
                    _queue(supported, 2, match.level, matches)


def _queue(entry: Wme, highest: int, lowest: int, matches: list[Match]) -> None:
    """Adds the matches, between two levels, that make a value acceptable."""
    preference = entry.preferences
    while preference is not None:
        match = preference.match
        if preference.kind == ACCEPTABLE and highest <= match.level <= lowest and not match.in_dependency_set:
            match.in_dependency_set = True
            matches.append(match)
        preference = preference.next


def _depend(wme: Wme, goal: Goal) -> None:
    other = wme.dependent
    if other is None or not other.alive or other.level > goal.level:
        release(wme)
        wme.dependent = goal
        goal.dependencies += 1
        goal.has_dependencies = True


def release(wme: Wme) -> None:
    goal = wme.dependent
    if goal is not None:
        wme.dependent = None
        goal.dependencies -= 1
        goal.has_dependencies = goal.dependencies > 0
