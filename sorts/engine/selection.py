"""Preference semantics: from the preferences about a state's operators to its candidates, or an impasse."""

from sorts.engine.records import CONFLICT, CONSTRAINT_FAILURE, NO_IMPASSE, TIE, Goal, Preference, Wme
from sorts.engine.symbols import (
    ACCEPTABLE,
    BEST,
    BETTER,
    BINARY_INDIFFERENT,
    INDIFFERENT,
    NUMERIC,
    PROHIBIT,
    REJECT,
    REQUIRE,
    WORSE,
    WORST,
    key,
)


def resolve(goal: Goal, candidates: list[Wme], reasons: list[Preference] | None) -> int:
    """Fills `candidates` and returns the impasse. With none, any of the candidates may be selected.

    `reasons` receives the preferences that ruled the others out, on which results will depend.
    """
    candidates.clear()
    kinds = 0
    entry = goal.proposals.first
    while entry is not None:
        kinds |= entry.kinds
        if _is_candidate(entry):
            candidates.append(entry)
        entry = entry.next
    if kinds & REQUIRE:
        candidates[:] = [wme for wme in goal.proposals.values() if wme.kinds & REQUIRE]
        return CONSTRAINT_FAILURE if len(candidates) > 1 or candidates[0].kinds & PROHIBIT else NO_IMPASSE
    if reasons is not None and kinds & (REJECT | PROHIBIT):
        _cite(reasons, goal.proposals.values(), REJECT | PROHIBIT)
    if len(candidates) < 2:
        return NO_IMPASSE
    candidates.reverse()
    if kinds & (BETTER | WORSE) and not _keep_unbeaten(goal, candidates, reasons):
        return CONFLICT
    if kinds & BEST and len(candidates) > 1:
        best = [wme for wme in candidates if wme.kinds & BEST]
        if best:
            _cite(reasons, best, BEST)
            candidates[:] = best
    if kinds & WORST and len(candidates) > 1:
        others = [wme for wme in candidates if not wme.kinds & WORST]
        if others:
            _cite(reasons, candidates, WORST)
            candidates[:] = others
    return NO_IMPASSE if len(candidates) == 1 or _all_indifferent(goal, candidates) else TIE


def _is_candidate(entry: Wme) -> bool:
    return entry.kinds & (ACCEPTABLE | REJECT | PROHIBIT) == ACCEPTABLE


def preferences(entry: Wme, kinds: int) -> list[Preference]:
    """Those of some kinds that have the entry as their value."""
    found = []
    preference = entry.preferences if entry.kinds & kinds else None
    while preference is not None:
        if preference.kind & kinds:
            found.append(preference)
        preference = preference.next
    return found


def cite_indifference(goal: Goal, winner: Wme, reasons: list[Preference]) -> None:
    """Adds what a choice among indifferent operators rested on."""
    reasons.extend(preferences(winner, NUMERIC))
    pairs = set()
    for entry in goal.proposals.values():
        for preference in preferences(entry, BINARY_INDIFFERENT):
            other = goal.proposals.find(preference.referent)
            both_numeric = other is not None and bool(entry.kinds & other.kinds & NUMERIC)
            pair = frozenset([key(preference.value), key(preference.referent)])
            if (entry is winner or other is winner) and not both_numeric and pair not in pairs:
                pairs.add(pair)
                reasons.append(preference)


def _cite(reasons: list[Preference] | None, entries: list[Wme], kinds: int) -> None:
    """One preference of each kind for each entry is reason enough."""
    if reasons is not None:
        for entry in entries:
            reasons.extend({p.kind: p for p in reversed(preferences(entry, kinds))}.values())


def _keep_unbeaten(goal: Goal, candidates: list[Wme], reasons: list[Preference] | None) -> bool:
    """Drops the candidates that are worse than another, unless all are."""
    for entry in candidates:
        entry.beaten = False
    for entry in candidates:
        preference = entry.preferences if entry.kinds & (BETTER | WORSE) else None
        while preference is not None:
            other = goal.proposals.find(preference.referent) if preference.kind & (BETTER | WORSE) else None
            if other is not None and other is not entry and _is_candidate(other):
                (other if preference.kind == BETTER else entry).beaten = True
            preference = preference.next
    remaining = [wme for wme in candidates if not wme.beaten]
    if not remaining:
        return False
    candidates[:] = remaining
    if reasons is not None:
        unbeaten = {key(wme.value) for wme in candidates}
        cited: dict[tuple[object, object], Preference] = {}
        for kind in (BETTER, WORSE):
            for entry in goal.proposals.values():
                for p in preferences(entry, kind):
                    better, worse = (p.value, p.referent) if kind == BETTER else (p.referent, p.value)
                    if key(better) in unbeaten:
                        cited.setdefault((key(better), key(worse)), p)
        reasons.extend(cited.values())
    return True


def _all_indifferent(goal: Goal, candidates: list[Wme]) -> bool:
    choosy = [wme for wme in candidates if not wme.kinds & (INDIFFERENT | NUMERIC)]
    if not choosy:
        return True
    pairs = set()
    for entry in candidates:
        for preference in preferences(entry, BINARY_INDIFFERENT):
            other = goal.proposals.find(preference.referent)
            pairs.add((entry, other))
            if other is not None:
                pairs.add((other, entry))
    return all(one is other or (one, other) in pairs for one in choosy for other in candidates)
