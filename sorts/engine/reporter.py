"""The native engine's events. docs/engine.md lists their keys."""

from typing import final

from sorts.engine.inspection import (
    describe_fact,
    describe_operators,
    describe_preference,
    describe_stack,
    name_of,
    plain,
)
from sorts.engine.records import IMPASSES, NO_IMPASSE, Estimate, Goal, Match, Wme
from sorts.events import Listener


@final
class Reporter:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener

    def added(self, wme: Wme) -> None:
        self._listener("fact-added", describe_fact(wme))

    def removed(self, wme: Wme, cause: str) -> None:
        fact = {"id": str(wme.id), "attribute": plain(wme.attribute), "value": plain(wme.value)}
        self._listener("fact-removed", {"tag": wme.tag, **fact, "cause": cause})

    def fired(self, match: Match) -> None:
        made = []
        preference = match.made
        while preference is not None:
            made.append(describe_preference(preference))
            preference = preference.next_made
        made.reverse()
        self._listener("firing", {**_describe(match), "preferences": made})

    def retracted(self, match: Match) -> None:
        if match.token is not None:
            self._listener("retraction", _describe(match))

    def state_removed(self, goal: Goal, cause: str) -> None:
        self._listener("state-removed", {"id": str(goal.id), "cause": cause})

    def learned(self, goal: Goal, estimate: Estimate, old: float, reward: float) -> None:
        change = {"old": old, "new": estimate.value, "reward": reward}
        self._listener("rl-update", {"rule": estimate.name, "state": str(goal.id), **change})

    def decided(self, number: int, goal: Goal, impasse: int, candidates: list[Wme]) -> None:
        top = goal
        while top.above is not None:
            top = top.above
        winner = goal.operator.value if impasse == NO_IMPASSE and goal.operator is not None else None
        decision = {
            "number": number,
            "state": str(goal.id),
            "depth": goal.level,
            "stack": describe_stack(top),
            "operators": describe_operators(goal),
            "candidates": [plain(candidate.value) for candidate in candidates],
            "winner": None if winner is None else plain(winner),
            "winner_name": name_of(winner),
            "impasse": None if impasse == NO_IMPASSE else IMPASSES[impasse],
        }
        self._listener("decision", decision)


def _describe(match: Match) -> dict[str, object]:
    tags = []
    token = match.token
    while token is not None:
        if token.wme.id.level:
            tags.append(token.wme.tag)
        token = token.parent
    return {
        "rule": None if match.production is None else match.production.name,
        "state": str(match.goal.id),
        "support": "o" if match.o_support else "i",
        "facts": sorted(tags),
    }
