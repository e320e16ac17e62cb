"""The goal stack: substates come with impasses, and go when what they rest on goes."""

from typing import Final, final

from sorts.engine.memory import Memory
from sorts.engine.planning import STATES
from sorts.engine.records import (
    CONFLICT,
    CONSTRAINT_FAILURE,
    RETRACTING,
    STATE_NO_CHANGE,
    TIE,
    Goal,
    Identifier,
    Match,
    Preference,
    Tested,
    Wme,
)
from sorts.engine.symbols import ACCEPTABLE, NUMERIC, OPERATOR, PROPOSED, key, symbol

_STATE: Final = symbol("state")
_NONE: Final = symbol("none")
_MULTIPLE: Final = symbol("multiple")
_NO_CHANGE: Final = symbol("no-change")
_NAMES: Final = {
    TIE: symbol("tie"),
    CONFLICT: symbol("conflict"),
    CONSTRAINT_FAILURE: symbol("constraint-failure"),
}


@final
class Stack:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.top = memory.top
        self.bottom = memory.top
        self._furnish(self.top, symbol("nil"))

    def push(self, impasse: int) -> Goal:
        above = self.bottom
        goal = Goal(self.memory.identifier(ord("S"), above.level + 1), above, impasse)
        above.below = self.bottom = goal
        self._furnish(goal, above.id)
        give = self.memory.give
        give(goal.id, "attribute", _STATE if impasse == STATE_NO_CHANGE else OPERATOR)
        give(goal.id, "impasse", _NAMES.get(impasse, _NO_CHANGE))
        give(goal.id, "choices", _MULTIPLE if impasse == TIE or impasse == CONFLICT else _NONE)
        give(goal.id, "quiescence", symbol("t"))
        return goal

    def _furnish(self, goal: Goal, superstate: object) -> None:
        memory, state = self.memory, goal.id
        state.goal = goal.proposals.goal = goal
        state.slots[PROPOSED] = goal.proposals
        state.slots[OPERATOR] = goal.selected
        memory.give(state, "type", _STATE)
        memory.give(state, "superstate", superstate)
        self.attach(state, "reward-link", "R")
        episodic = self.attach(state, "epmem", "E")
        self.attach(episodic, "command", "C")
        self.attach(episodic, "result", "R")
        memory.give(episodic, "present-id", 1)
        semantic = self.attach(state, "smem", "L")
        self.attach(semantic, "command", "C")
        self.attach(semantic, "result", "R")
        memory.mention(memory.matcher.root, STATES, state)

    def attach(self, owner: Identifier, attribute: str, letter: str) -> Identifier:
        id = self.memory.identifier(ord(letter), owner.level)
        self.memory.give(owner, attribute, id)
        return id

    def remove_below(self, above: Goal, cause: str) -> None:
        memory = self.memory
        while self.bottom is not above:
            goal = self.bottom
            parent = goal.above
            assert parent is not None
            self.bottom = parent
            parent.below = None
            goal.alive = False
            if memory.reporter is not None:
                memory.reporter.state_removed(goal, cause)
            memory.matcher.orphans.extend([match for match in goal.retractions if match.state == RETRACTING])
            goal.retractions.clear()
            goal.retraction_count = 0
            goal.selection = goal.winner = None
            listing = memory.matcher.root.slots[STATES].first
            assert listing is not None
            memory.take(listing, cause)
            memory.deselect(goal, "state removed")
            while goal.preferences is not None:
                memory.withdraw(goal.preferences, "state removed")
            memory.links.loosen(goal.id)

    def invalidate(self, goal: Goal) -> None:
        """A fact in the substate's dependency set has changed."""
        above = goal.above
        assert above is not None
        highest = self.memory.highest_changed
        if highest is None:
            above.changed = True
        if highest is None or highest.level >= goal.level:
            self.memory.highest_changed = above
        self.remove_below(above, "dependency changed")

    def update(self) -> None:
        """The working-memory phase."""
        memory = self.memory
        # The bottom state's operator goes first, which saves matching it against the changes that it made.
        if self.bottom.proposals.changed is not None and self.bottom is self.top:
            memory.update_proposals(self.bottom)
        while memory.changed_slots:
            invalid = memory.update_slots()
            if invalid is not None:
                self.invalidate(invalid)
        self.settle()

    def settle(self) -> None:
        """Removes operators that are no longer proposed, and objects that are no longer linked."""
        memory = self.memory
        while memory.changed_goals:
            goal = memory.changed_goals.pop()
            if memory.update_proposals(goal):
                self.remove_below(goal, "operator retracted")
        memory.collect_garbage()
        memory.matcher.check_guards()

    def list_items(self, goal: Goal, candidates: list[Wme]) -> None:
        """Tells a substate which operators its impasse is about."""
        self._list(goal, "item", "item-count", candidates)
        self._list(goal, "non-numeric", "non-numeric-count", [c for c in candidates if not c.kinds & NUMERIC])

    def _list(self, goal: Goal, attribute: str, counter: str, candidates: list[Wme]) -> None:
        memory, state = self.memory, goal.id
        listed = {key(wme.value): wme for wme in _given(state, attribute)}
        superstate = _given(state, "superstate")[0]
        for count in _given(state, counter):
            memory.take(count, "impasse changed")
        for candidate in candidates:
            item = listed.pop(key(candidate.value), None) or memory.mention(state, attribute, candidate.value)
            # Backtracing passes through an item to the proposal, as if a rule had copied it.
            copy = Match(None, None, goal, False)
            copy.tested = [
                Tested(candidate, candidate.id.level, candidate.support),
                Tested(superstate, goal.level, None),
            ]
            item.support = Preference(copy, ACCEPTABLE, state, attribute, candidate.value, None)
        for item in listed.values():
            memory.take(item, "impasse changed")
        if candidates:
            memory.give(state, counter, len(candidates))


def _given(id: Identifier, attribute: str) -> list[Wme]:
    slot = id.slots.get(attribute)
    return [] if slot is None else [wme for wme in slot.values() if wme.given]
