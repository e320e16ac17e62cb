"""Results: what a substate's rule says about a higher state, and the justification that supports it there."""

from typing import Final, final

from sorts.engine.matcher import Matcher
from sorts.engine.records import FIRED, Goal, Identifier, Match, Preference, Tested, Token, Wme
from sorts.engine.selection import preferences
from sorts.engine.symbols import ACCEPTABLE, NUMERIC, OPERATOR, PROHIBIT, LimitError, same

MAX_HISTORY: Final = 500_000


def remember(match: Match) -> list[Tested]:
    """Notes what a match rests on, before working memory moves on."""
    tested: list[Tested] = []
    token = match.token
    while token is not None:
        wme = token.wme
        if wme.id.level:
            tested.append(Tested(wme, match.level, wme.support))
            if wme.attribute is OPERATOR and match.level > 1:
                _remember_selection(match, wme)
        elif token.gate is not None:
            if match.negations is None:
                match.negations = []
            match.negations.append(token)
        token = token.parent
    _rest_on(match, tested)
    return tested


def _rest_on(match: Match, tested: list[Tested]) -> None:
    match.tested = tested
    history = 0
    for one in tested:
        if one.trace is not None:
            history = max(history, one.trace.match.history)
    if match.selection is not None:
        for preference in match.selection:
            history = max(history, preference.match.history)
    if history >= MAX_HISTORY:
        raise LimitError(f"a substate's facts rest on a chain of over {MAX_HISTORY:,} firings")
    match.history = history + 1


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
        self._visit += 1
        results = _results(match, self._visit)
        negations: list[Token] = []
        grounds = self._backtrace(results, match.level, negations)
        if not grounds:
            return None
        goal = _lowest_goal(grounds, match.goal)
        justification = Match(match.production, None, goal, _applies(match, results, grounds, goal))
        for index, ground in enumerate(grounds):
            if ground.trace is not None and ground.trace.level > goal.level:
                grounds[index] = Tested(ground.wme, goal.level, ground.trace)
        _rest_on(justification, grounds)
        for result in results:
            clone = Preference(
                justification, result.kind, result.id, result.attribute, result.value, result.referent
            )
            clone.copies_o_support = result.o_support or result.copies_o_support
            clone.next_made = justification.made
            justification.made = clone
            if result.clones is None:
                result.clones = [clone]
            else:
                result.clones.append(clone)
        justification.state = FIRED
        twin = _twin(results, grounds, len(negations), self._visit)
        if twin is not None:
            self._matcher.supersede(twin)
        self._matcher.guard(justification, grounds, negations)
        return justification

    def _backtrace(self, results: list[Preference], level: int, negations: list[Token]) -> list[Tested]:
        """The facts of higher states that led to the results. `negations` receives those that are about them."""
        self._visit += 1
        visit = self._visit
        grounds: list[Tested] = []
        matches: list[Match] = []
        _follow(results, matches, visit)
        for match in matches:
            _follow(match.selection, matches, visit)
            if match.goal.winner is match:
                _follow(match.goal.selection, matches, visit)
            for tested in remember(match) if match.tested is None else match.tested:
                wme = tested.wme
                if wme.id.level >= level:
                    trace = None if tested.trace is None else tested.trace.at_level(level)
                    if trace is not None and trace.match.visit != visit:
                        trace.match.visit = visit
                        matches.append(trace.match)
                elif wme.visit != visit:
                    wme.visit = wme.id.visit = visit
                    value = wme.value
                    if isinstance(value, Identifier):
                        value.visit = visit
                    grounds.append(tested)
        for match in matches:
            if match.negations is not None:
                negations.extend([token for token in match.negations if _is_about(token, visit)])
        return grounds


def _follow(preferences: list[Preference] | None, matches: list[Match], visit: int) -> None:
    if preferences is not None:
        for preference in preferences:
            if preference.match.visit != visit:
                preference.match.visit = visit
                matches.append(preference.match)


def has_results(match: Match) -> bool:
    preference = match.made
    while preference is not None:
        if preference.id.level < match.level:
            return True
        preference = preference.next_made
    return False


def _results(match: Match, visit: int) -> list[Preference]:
    """Preferences about higher objects, and about every local object that these link to."""
    level = match.level
    results: list[Preference] = []
    linked: list[Identifier] = []
    preference = match.made
    while preference is not None:
        if preference.id.level < level and not (preference.kind == NUMERIC and _repeats(preference, results)):
            results.append(preference)
            _reach(preference.value, level, linked, visit)
            _reach(preference.referent, level, linked, visit)
        preference = preference.next_made
    if linked:
        _add_linked(match, linked, results, visit)
    return results


def _add_linked(match: Match, linked: list[Identifier], results: list[Preference], visit: int) -> None:
    level = match.level
    made: dict[Identifier, list[Preference]] = {}
    preference = match.made
    while preference is not None:
        made.setdefault(preference.id, []).append(preference)
        preference = preference.next_made
    for id in linked:
        for entry in id.entries():
            if not entry.given:
                _reach(entry.value, level, linked, visit)
            kinds = 0
            preference = entry.preferences
            while preference is not None:
                result = preference.at_level(level)
                if result is not None and not kinds & result.kind:
                    kinds |= result.kind
                    results.append(result)
                preference = preference.next
        for new in made.get(id) or []:
            results.append(new)
            _reach(new.value, level, linked, visit)


def _reach(value: object, level: int, linked: list[Identifier], visit: int) -> None:
    if isinstance(value, Identifier) and value.level >= level and value.visit != visit:
        value.visit = visit
        linked.append(value)


def _repeats(numeric: Preference, results: list[Preference]) -> bool:
    """Equal results count once. It shows only in numeric preferences, which add up."""
    for other in results:
        if (
            other.id is numeric.id
            and same(other.value, numeric.value)
            and same(other.referent, numeric.referent)
        ):
            return True
    return False


def _twin(results: list[Preference], grounds: list[Tested], negations: int, visit: int) -> Match | None:
    """A justification in force that says the same. Soar retracts it, in a wave that can change what follows."""
    first = results[0]
    slot = first.id.slot_for(first.attribute)
    entry = None if slot is None else slot.find(first.value)
    preference = None if entry is None else entry.preferences
    while preference is not None:
        other = preference.match
        tested = other.tested
        if (
            other.guards is not None
            and other.state == FIRED
            and tested is not None
            and len(tested) == len(grounds)
            and len(other.guards) == len(grounds) + negations
            and all(one.wme.visit == visit for one in tested)
            and _makes(other, results)
        ):
            return other
        preference = preference.next
    return None


def _makes(match: Match, results: list[Preference]) -> bool:
    made = match.made
    for index in range(len(results) - 1, -1, -1):
        result = results[index]
        if made is None or made.id is not result.id or made.kind != result.kind:
            return False
        if not same(made.attribute, result.attribute) or not same(made.value, result.value):
            return False
        if not same(made.referent, result.referent):
            return False
        made = made.next_made
    return made is None


def _is_about(negation: Token, visit: int) -> bool:
    gate, parent = negation.gate, negation.parent
    assert gate is not None and parent is not None
    for place in gate.owners:
        owner = parent.at(place)
        if not isinstance(owner, Identifier) or owner.visit != visit:
            return False
    return len(gate.owners) > 0


def _lowest_goal(grounds: list[Tested], below: Goal) -> Goal:
    """The lowest state that is tested, or else the state that the lowest object belongs to."""
    of_state = of_object = 0
    for tested in grounds:
        id = tested.wme.id
        of_object = max(of_object, id.level)
        if id.goal is not None:
            of_state = max(of_state, id.level)
    goal = below
    while goal.level > (of_state or of_object) and goal.above is not None:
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
