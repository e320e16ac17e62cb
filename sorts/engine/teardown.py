"""Frees an agent's records, which Python's cycle collector cannot see. It may have stopped at any point."""

from typing import final

from sorts.engine.memory import Memory
from sorts.engine.records import Goal, Identifier, Match, Preference, Slot, Token, Waiter, Wme


@final
class Teardown:
    """Acts when whoever holds it is freed."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def __del__(self) -> None:
        _dismantle(self._memory)


def _dismantle(memory: Memory) -> None:
    """Follows every link from the roots, and clears it on the way, so that no record is visited for ever."""
    matcher = memory.matcher
    waiting: list[object] = [
        memory.top,
        matcher.root,
        matcher.first,
        *matcher.indexes.values(),
        *matcher.orphans,
    ]
    waiting += [*memory.changed_slots, *memory.changed_goals, *memory.links.unsettled_objects()]
    matcher.complete = None
    while waiting:
        record = waiting.pop()
        if isinstance(record, Token):
            _token(record, waiting)
        elif isinstance(record, Wme):
            _fact(record, waiting)
        elif isinstance(record, Identifier):
            _object(record, waiting)
        elif isinstance(record, Preference):
            _preference(record, waiting)
        elif isinstance(record, Match):
            _visit(waiting, None if record.goal.alive else record.goal, record.made, record.sibling)
            if record.guards is not None:
                waiting.extend(record.guards)
            record.made = record.sibling = record.guards = None
        elif isinstance(record, Slot):
            _visit(waiting, record.first, record.waiters, record.changed)
            record.first = record.changed = record.index = record.waiters = record.goal = None
            record.overlooked = None
        elif isinstance(record, Waiter):
            waiting.append(record.next)
            record.next = record.previous = None
        elif isinstance(record, Goal):
            _goal(record, waiting)


def _visit(waiting: list[object], a: object, b: object, c: object) -> None:
    if a is not None:
        waiting.append(a)
    if b is not None:
        waiting.append(b)
    if c is not None:
        waiting.append(c)


def _token(token: Token, waiting: list[object]) -> None:
    _visit(waiting, token.children, token.next_sibling, token.next_of_wme)
    _visit(waiting, token.waiters, token.match, None)
    token.children = token.next_sibling = token.previous_sibling = token.passed = None
    token.next_of_wme = token.previous_of_wme = token.waiters = token.match = None


def _fact(wme: Wme, waiting: list[object]) -> None:
    _visit(waiting, wme.id, wme.value, wme.next)
    _visit(waiting, wme.next_changed, wme.preferences, wme.tokens)
    _visit(waiting, wme.next_equal, None, None)
    wme.next_equal = wme.previous_equal = wme.equals = None
    wme.next = wme.previous = wme.next_changed = wme.next_incoming = wme.previous_incoming = None
    wme.preferences = wme.support = wme.tokens = wme.dependent = None


def _object(id: Identifier, waiting: list[object]) -> None:
    _visit(waiting, id.goal, id.watchers, id.incoming)
    if len(id.slots) > 0:
        waiting.extend(id.slots.values())
        id.slots.clear()
    id.goal = id.watchers = id.incoming = id.anchor = id.listing = id.hook = None


def _preference(preference: Preference, waiting: list[object]) -> None:
    _visit(waiting, preference.match, preference.next, preference.next_made)
    _visit(waiting, preference.id, preference.value, preference.referent_link)
    preference.next = preference.previous = preference.next_made = preference.entry = None
    preference.next_of_goal = preference.previous_of_goal = preference.referent_link = None


def _goal(goal: Goal, waiting: list[object]) -> None:
    waiting += [goal.id, goal.below, goal.proposals, goal.selected, *goal.retractions]
    goal.above = goal.below = goal.operator = goal.preferences = goal.selection = goal.winner = None
    for matches in (goal.elaborations, goal.applications, goal.retractions):
        matches.clear()
