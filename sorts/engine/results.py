"""Results: what a substate's rule says about a higher state, and the justification that supports it there."""

from typing import final

from sorts.engine.matcher import Matcher
from sorts.engine.records import FIRED, Goal, Identifier, Match, Preference, Tested, Token, Wme
from sorts.engine.selection import preferences
from sorts.engine.symbols import ACCEPTABLE, OPERATOR, PROHIBIT, key


def remember(match: Match) -> list[Tested]:
    """Notes what a match rests on, before working memory moves on."""
    tested: list[Tested] = []
    token = match.token
    while token is not None:
        wme = token.wme
        if wme.id.level:
            tested.append(Tested(wme, wme.id.level, wme.support))
            if wme.attribute is OPERATOR:
                _remember_selection(match, wme)
        token = token.parent
    match.tested = tested
    return tested


def _remember_selection(match: Match, operator: Wme) -> None:
    goal = operator.id.goal
    if goal is None or operator.support is None or operator.support.entry is None:
        return
    if operator.given and goal is match.goal and goal.selection:
        match.selection = (match.selection or []) + goal.selection
    entry = goal.proposals.first
    while entry is not None:
        if entry.kinds & PROHIBIT:
            match.selection = (match.selection or []) + preferences(entry, PROHIBIT)
        entry = entry.next


@final
class Justifier:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._visit = 0

    def justify(self, match: Match) -> Match | None:
        """A match in a higher state that makes the same results, from what they were derived from there."""
        results = _results(match)
        if not results:
            return None
        grounds, negations = self._backtrace(results, match.level)
        if not grounds:
            return None
        goal = _lowest_goal(grounds, match.goal)
        justification = Match(match.production, None, goal, _applies(match, results, grounds, goal))
        justification.tested = grounds
        for result in results:
            clone = Preference(
                justification, result.kind, result.id, result.attribute, result.value, result.referent
            )
            clone.next_made = justification.made
            justification.made = clone
            family = result.clones or [result]
            family.append(clone)
            result.clones = clone.clones = family
        justification.state = FIRED
        self._matcher.guard(justification, [tested.wme for tested in grounds], negations)
        return justification

    def _backtrace(self, results: list[Preference], level: int) -> tuple[list[Tested], list[Token]]:
        """The facts of higher states that led to the results, and the negations that are about them."""
        self._visit += 1
        grounds: dict[Wme, Tested] = {}
        negations: list[Token] = []
        matches = [result.match for result in results]
        while matches:
            match = matches.pop()
            if match.visit == self._visit:
                continue
            match.visit = self._visit
            if match.selection is not None:
                matches.extend([preference.match for preference in match.selection])
            if match.goal.winner is match and match.goal.selection is not None:
                matches.extend([preference.match for preference in match.goal.selection])
            for tested in remember(match) if match.tested is None else match.tested:
                if tested.wme.id.level < level:
                    grounds.setdefault(tested.wme, tested)
                elif tested.trace is not None:
                    trace = tested.trace.at_level(level)
                    if trace is not None:
                        matches.append(trace.match)
            negations.extend(_negations(match))
        objects = {wme.id for wme in grounds} | {wme.value for wme in grounds}
        return list(grounds.values()), [token for token in negations if _is_about(token, objects)]


def has_results(match: Match) -> bool:
    preference = match.made
    while preference is not None:
        if preference.id.level < match.level:
            return True
        preference = preference.next_made
    return False


def _results(match: Match) -> list[Preference]:
    """Preferences about higher objects, and about every local object that these link to."""
    level = match.level
    made: dict[Identifier, list[Preference]] = {}
    preference = match.made
    while preference is not None:
        made.setdefault(preference.id, []).append(preference)
        preference = preference.next_made
    waiting = [preference for id, own in made.items() if id.level < level for preference in own]
    waiting.reverse()
    results: dict[tuple[Identifier, object, object, int, object], Preference] = {}
    seen: set[Identifier] = set()
    linked: list[object] = []
    while waiting or linked:
        if waiting:
            result = waiting.pop().at_level(level)
            if result is not None:
                statement = (
                    result.id,
                    key(result.attribute),
                    key(result.value),
                    result.kind,
                    key(result.referent),
                )
                results.setdefault(statement, result)
                linked += [result.value, result.referent]
            continue
        id = linked.pop()
        if not isinstance(id, Identifier) or id.level < level or id in seen:
            continue
        seen.add(id)
        own: list[Preference] = []
        for entry in id.entries():
            if not entry.given:
                linked.append(entry.value)
            preference = entry.preferences
            while preference is not None:
                own.append(preference)
                preference = preference.next
        waiting += reversed(own + made.get(id, []))
    return list(results.values())


def _negations(match: Match) -> list[Token]:
    if match.guards is not None:
        return [token for token in match.guards if token.gate is not None]
    found = []
    token = match.token
    while token is not None:
        if token.gate is not None:
            found.append(token)
        token = token.parent
    return found


def _is_about(negation: Token, objects: set[object]) -> bool:
    gate, parent = negation.gate, negation.parent
    assert gate is not None and parent is not None
    return len(gate.owners) > 0 and all(parent.at(place) in objects for place in gate.owners)


def _lowest_goal(grounds: list[Tested], below: Goal) -> Goal:
    """The lowest state that is tested, or else the state that the lowest object belongs to."""
    levels = [tested.wme.id.level for tested in grounds if tested.wme.id.goal is not None]
    level = max(levels or [tested.wme.id.level for tested in grounds])
    goal = below
    while goal.level > level and goal.above is not None:
        goal = goal.above
    return goal


def _applies(match: Match, results: list[Preference], grounds: list[Tested], goal: Goal) -> bool:
    """Results get o-support if they rest on the selected operator, and neither propose nor elaborate one."""
    preference = match.made
    while preference is not None:
        if (
            preference.kind == ACCEPTABLE
            and preference.attribute is OPERATOR
            and preference.id.goal is not None
        ):
            return False
        preference = preference.next_made
    for tested in grounds:
        wme = tested.wme
        if wme.id is goal.id and wme.attribute is OPERATOR and wme.given:
            return all(result.id is not wme.value for result in results)
    return False
