"""The goal stack: substates come with impasses, and go when what they rest on goes."""

from typing import Final, final

from sorts.engine.learning import Learner
from sorts.engine.memory import Memory
from sorts.engine.network import Network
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
_NIL: Final = symbol("nil")
_TRUE: Final = symbol("t")
_NONE: Final = symbol("none")
_MULTIPLE: Final = symbol("multiple")
_NO_CHANGE: Final = symbol("no-change")
_NAMES: Final = {
    TIE: symbol("tie"),
    CONFLICT: symbol("conflict"),
    CONSTRAINT_FAILURE: symbol("constraint-failure"),
}
# What the architecture says about a state. The top state has the first five.
_ATTRIBUTES: Final = (
    *("type", "superstate", "reward-link", "epmem", "smem"),
    *("attribute", "impasse", "choices", "quiescence"),
)
_R: Final = 82
_E: Final = 69
_C: Final = 67
_L: Final = 76
_S: Final = 83


@final
class Stack:
    def __init__(self, memory: Memory, network: Network, learner: Learner | None) -> None:
        self.memory = memory
        self.learner = learner
        self.top = memory.top
        self.bottom = memory.top
        # A substate gets the facts that no rule names only if something looks for them.
        everything = memory.reporter is not None or network.lists_objects
        named = {"superstate", *network.attributes}
        self._early = [name for name in _ATTRIBUTES if everything or name in named]
        self._late = [name for name in _ATTRIBUTES if name not in self._early]
        memory.matcher.complete = self.complete

    def start(self) -> None:
        self._furnish(self.top, list(_ATTRIBUTES[:5]))

    def push(self, impasse: int) -> Goal:
        above = self.bottom
        goal = Goal(self.memory.identifier(_S, above.level + 1), above, impasse)
        above.below = self.bottom = goal
        goal.sparse = len(self._late) > 0
        self._furnish(goal, self._early)
        return goal

    def complete(self, goal: Goal) -> None:
        if goal.sparse and goal.alive:
            goal.sparse = False
            self._describe(goal, self._late)

    def _furnish(self, goal: Goal, attributes: list[str]) -> None:
        memory, state = self.memory, goal.id
        state.goal = goal.proposals.goal = goal
        state.slots[PROPOSED] = goal.proposals
        state.slots[OPERATOR] = goal.selected
        counters = memory.counters
        goal.numbers = r, e, c, last = counters[_R], counters[_E], counters[_C], counters[_L]
        counters[_R], counters[_E], counters[_C], counters[_L] = r + 3, e + 1, c + 2, last + 1
        self._describe(goal, attributes)
        memory.mention(memory.matcher.root, STATES, state)

    def _describe(self, goal: Goal, attributes: list[str]) -> None:
        memory, state, impasse = self.memory, goal.id, goal.impasse
        r, e, c, last = goal.numbers
        for name in attributes:
            if name == "type":
                memory.give(state, name, _STATE)
            elif name == "superstate":
                memory.give(state, name, _NIL if goal.above is None else goal.above.id)
            elif name == "reward-link":
                self._part(state, name, _R, r + 1)
            elif name == "epmem":
                memory.give(self._buffers(self._part(state, name, _E, e + 1), c + 1, r + 2), "present-id", 1)
            elif name == "smem":
                self._buffers(self._part(state, name, _L, last + 1), c + 2, r + 3)
            elif name == "attribute":
                memory.give(state, name, _STATE if impasse == STATE_NO_CHANGE else OPERATOR)
            elif name == "impasse":
                memory.give(state, name, _NAMES.get(impasse, _NO_CHANGE))
            elif name == "choices":
                memory.give(state, name, _MULTIPLE if impasse in (TIE, CONFLICT) else _NONE)
            else:
                memory.give(state, name, _TRUE)

    def _buffers(self, owner: Identifier, command: int, result: int) -> Identifier:
        self._part(owner, "command", _C, command)
        self._part(owner, "result", _R, result)
        return owner

    def _part(self, owner: Identifier, attribute: str, letter: int, number: int) -> Identifier:
        id = Identifier(letter, number, owner.level)
        self.memory.give(owner, attribute, id)
        return id

    def remove_below(self, above: Goal, cause: str) -> None:
        memory = self.memory
        while self.bottom is not above:
            goal = self.bottom
            parent = goal.above
            assert parent is not None
            if self.learner is not None:
                self.learner.removing(goal)
            self.bottom = parent
            parent.below = None
            goal.alive = False
            if memory.reporter is not None:
                memory.reporter.state_removed(goal, cause)
            for match in goal.retractions:
                if match.state == RETRACTING:
                    memory.matcher.orphans.append(match)
            goal.above = None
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
            slot = memory.changed_slots.pop()
            invalid = memory.update_slot(slot)
            if invalid is not None:
                self.invalidate(invalid)
                memory.overlook(slot, memory.tag)
        self.settle()

    def settle(self) -> None:
        """Removes operators that are no longer proposed, and objects that are no longer linked."""
        memory = self.memory
        while memory.changed_goals:
            goal = memory.changed_goals.pop()
            tag = memory.tag
            if memory.update_proposals(goal) and goal.below is not None:
                self.remove_below(goal, "operator retracted")
                memory.overlook(goal.proposals, tag)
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
            # Backtracing passes through an item to the proposed operator, but never on to what proposed it.
            copy = Match(None, None, goal, False)
            copy.tested = [Tested(candidate, goal.level, None), Tested(superstate, goal.level, None)]
            item.support = Preference(copy, ACCEPTABLE, state, attribute, candidate.value, None)
        for item in listed.values():
            memory.take(item, "impasse changed")
        if candidates:
            memory.give(state, counter, len(candidates))


def _given(id: Identifier, attribute: str) -> list[Wme]:
    slot = id.slots.get(attribute)
    return [] if slot is None else [wme for wme in slot.values() if wme.given]
