"""What a running agent is made of. Sets that change all the time are linked lists, so that a change costs O(1).

These records are hidden from Python's cycle collector, which would otherwise take most of the time. Whoever ends a
record's life must therefore clear its links; `teardown` does so for what is left at the end.
"""

from typing import TYPE_CHECKING, Final, final

from mypy_extensions import mypyc_attr

from sorts.engine.symbols import ATTRIBUTE, FIELDS, OPERATOR, VALUE, key, same

if TYPE_CHECKING:
    from sorts.engine.network import Gate, Join, Production

# The life of a match.
PENDING: Final = 0
FIRED: Final = 1
RETRACTING: Final = 2
GONE: Final = 3

# Impasses.
NO_IMPASSE: Final = 0
TIE: Final = 1
CONFLICT: Final = 2
CONSTRAINT_FAILURE: Final = 3
STATE_NO_CHANGE: Final = 4
OPERATOR_NO_CHANGE: Final = 5
IMPASSES: Final = ("none", "tie", "conflict", "constraint-failure", "state no-change", "operator no-change")

_FEW: Final = 8


@final
@mypyc_attr(acyclic=True)
class Identifier:
    def __init__(self, letter: int, number: int, level: int) -> None:
        self.letter = letter
        self.number = number
        self.level = level  # of the highest state that it hangs under; 0 for the matcher's hidden root
        self.slots: dict[object, Slot] = {}
        self.watchers: Waiter | None = None
        self.goal: Goal | None = None
        self.incoming: Wme | None = None
        self.anchor: Wme | None = None  # the one incoming link that vouches for its level
        self.fresh = True  # never linked to
        self.loose = False  # its level is in doubt
        self.listing: Wme | None = None  # on the hidden root
        self.node = -1  # its number on the input or output link
        self.hook: Wme | None = None  # the fact that holds it there
        self.takes_commands = False
        self.visit = 0

    def __str__(self) -> str:
        return f"{chr(self.letter)}{self.number}"

    def slot(self, attribute_key: object) -> "Slot":
        slot = self.slots.get(attribute_key)
        if slot is None:
            slot = Slot()
            self.slots[attribute_key] = slot
        return slot

    def slot_for(self, attribute: object) -> "Slot | None":
        """Where the preferences about an attribute are, if it has any."""
        if attribute is OPERATOR and self.goal is not None and self.goal.alive:
            return self.goal.proposals
        return self.slots.get(key(attribute))

    def drop(self, attribute: object) -> None:
        """Forgets a slot that has nothing in it. A state's goal holds on to the one for its operator."""
        if attribute is not OPERATOR:
            del self.slots[key(attribute)]

    def entries(self) -> "list[Wme]":
        """Every value of every attribute, whether present or only named by a preference."""
        found = []
        for slot in self.slots.values():
            wme = slot.first
            while wme is not None:
                found.append(wme)
                wme = wme.next
        return found


@final
@mypyc_attr(acyclic=True)
class Slot:
    """The values of one attribute of one object, newest first, and the partial matches that wait for them."""

    def __init__(self) -> None:
        self.first: Wme | None = None
        self.size = 0
        self.index: dict[object, Wme] | None = None
        self.waiters: Waiter | None = None
        self.changed: Wme | None = None
        self.overlooked: list[Wme] | None = None  # entries that wait for the slot's next change
        self.goal: Goal | None = None  # set for a state's proposals

    def find(self, value: object) -> "Wme | None":
        """The entry that holds the preferences for a value."""
        if self.index is not None:
            return self.index.get(key(value))
        wme = self.first
        while wme is not None and (wme.given or not same(wme.value, value)):
            wme = wme.next
        return wme

    def insert(self, wme: "Wme") -> None:
        first = self.first
        wme.next = first
        if first is not None:
            first.previous = wme
        self.first = wme
        self.size += 1
        if wme.given:
            return
        if self.index is not None:
            self.index[key(wme.value)] = wme
        elif self.size > _FEW:
            self.index = {key(entry.value): entry for entry in self.values() if not entry.given}

    def delete(self, wme: "Wme") -> None:
        before, after = wme.previous, wme.next
        if before is None:
            self.first = after
        else:
            before.next = after
        if after is not None:
            after.previous = before
        wme.next = wme.previous = None
        self.size -= 1
        if self.index is not None and not wme.given:
            del self.index[key(wme.value)]

    def values(self) -> "list[Wme]":
        """Oldest first."""
        found = []
        wme = self.first
        while wme is not None:
            found.append(wme)
            wme = wme.next
        found.reverse()
        return found


@final
@mypyc_attr(acyclic=True)
class Wme:
    """A working-memory element with the preferences about it. It is a fact only while `present`."""

    def __init__(self, id: Identifier, attribute: object, value: object, slot: Slot, given: bool) -> None:
        self.id = id
        self.attribute = attribute
        self.value = value
        self.slot = slot
        self.given = given  # by the architecture or the input link, where preferences have no say
        self.present = False
        self.tag = 0
        self.next: Wme | None = None
        self.previous: Wme | None = None
        self.preferences: Preference | None = None  # those of higher states first, then the newest
        self.rejects = 0
        self.kinds = 0  # of all its preferences; kept for operators only
        self.support: Preference | None = None  # the one that explains it
        self.changed = False
        self.next_changed: Wme | None = None
        self.cause = ""  # why it last lost a preference
        self.tokens: Token | None = None
        self.matched = False  # ever
        self.dependent: Goal | None = None  # the highest substate whose dependency set holds it
        self.linked = False
        self.visit = 0
        self.beaten = False  # by another candidate
        self.next_incoming: Wme | None = None
        self.previous_incoming: Wme | None = None
        self.equals: Slot | None = None  # in the matcher's index: the facts with this attribute and value
        self.next_equal: Wme | None = None
        self.previous_equal: Wme | None = None

    def at(self, field: int) -> object:
        if field == VALUE:
            return self.value
        return self.attribute if field == ATTRIBUTE else self.id


@final
@mypyc_attr(acyclic=True)
class Estimate:
    """What an RL rule has learned. Its value is the reward expected at once, plus that expected later."""

    def __init__(self, name: str, value: float) -> None:
        self.name = name
        self.value = value
        self.immediate = 0.0
        self.future = value
        self.updates = 0
        self.weight = 0.0  # GQ(lambda)'s second one
        self.log_rate = -3.0  # delta-bar-delta's beta
        self.momentum = 0.0  # and its h


@final
@mypyc_attr(acyclic=True)
class Preference:
    def __init__(
        self, match: "Match", kind: int, id: Identifier, attribute: object, value: object, referent: object
    ) -> None:
        self.match = match
        self.level = match.level
        self.o_support = match.o_support
        self.kind = kind
        self.id = id
        self.attribute = attribute
        self.value = value
        self.referent = referent
        self.next_made: Preference | None = None
        self.entry: Wme | None = None  # set while the preference is in force
        self.next: Preference | None = None
        self.previous: Preference | None = None
        self.next_of_goal: Preference | None = None
        self.previous_of_goal: Preference | None = None
        self.referent_link: Wme | None = None
        self.clones: list[Preference] | None = None  # a result's copies for higher states
        self.copies_o_support = False  # it is a clone of a result that has o-support
        self.estimate: Estimate | None = None  # of the RL rule that made it

    def current_referent(self) -> object:
        """While an RL rule matches, its preference follows its value."""
        estimate = self.estimate
        return self.referent if estimate is None or self.match.state == GONE else estimate.value

    def at_level(self, level: int) -> "Preference | None":
        """This preference, or its copy that was made for a higher state at that level."""
        if self.level == level:
            return self
        if self.clones is not None:
            for clone in self.clones:
                found = clone.at_level(level)
                if found is not None:
                    return found
        return None


@final
@mypyc_attr(acyclic=True)
class Token:
    """One step of a partial match."""

    def __init__(self, parent: "Token | None", wme: Wme) -> None:
        self.parent = parent
        self.wme = wme
        self.alive = True
        self.children: Token | None = None
        self.next_sibling: Token | None = None
        self.previous_sibling: Token | None = None
        self.next_of_wme: Token | None = None
        self.previous_of_wme: Token | None = None
        self.waiters: Waiter | None = None
        self.match: Match | None = None
        # A negation has one token from which its inside is matched, and another while nothing blocks it.
        self.gate: Gate | None = None
        self.blockers = 0
        self.passed: Token | None = None
        self.blocks: Token | None = None

    def at(self, place: int) -> object:
        token = self
        while place >= FIELDS:
            parent = token.parent
            assert parent is not None
            token = parent
            place -= FIELDS
        return token.wme.at(place)


@final
@mypyc_attr(acyclic=True)
class Waiter:
    """A partial match that waits in a slot, or watches an object, for facts to join with."""

    def __init__(self, token: Token, join: "Join", owner: Identifier, slot: Slot | None, place: int) -> None:
        self.token = token
        self.join = join
        self.owner = owner
        self.slot = slot
        self.place = place  # of the slot's name, if a variable gave it; such a slot goes with its last use
        self.next: Waiter | None = None
        self.previous: Waiter | None = None
        self.next_of_token = token.waiters


@final
@mypyc_attr(acyclic=True)
class Tested:
    """A fact that a match at some level used, with its own level and explanation at the time of firing."""

    def __init__(self, wme: Wme, level: int, trace: Preference | None) -> None:
        self.wme = wme
        self.level = wme.id.level
        # Backtracing stops at the top state, and never goes down the stack.
        if trace is not None and (self.level == 1 or trace.level > level):
            trace = None if self.level == 1 else trace.at_level(level)
        self.trace = trace


@final
@mypyc_attr(acyclic=True)
class Match:
    """An instantiation of a rule. With no token, it is a justification or explains an impasse's `^item`."""

    def __init__(self, production: "Production | None", token: Token | None, goal: "Goal", o_support: bool):
        self.production = production
        self.token = token
        self.goal = goal
        self.level = goal.level
        self.o_support = o_support
        self.state = PENDING
        self.sibling: Match | None = None  # of another rule, on the same token
        self.fingerprint = 0
        self.made: Preference | None = None  # the last action's first
        # The rest serves backtracing, in substates.
        self.tested: list[Tested] | None = None
        self.negations: list[Token] | None = None
        self.selection: list[Preference] | None = None  # why the operator that it tested was chosen
        self.guards: list[Token] | None = None  # a justification holds while these do
        self.history = 0  # the longest chain of firings that it rests on, and so keeps in memory
        self.in_dependency_set = False
        self.visit = 0


@final
class Goal:
    """A state on the stack."""

    def __init__(self, id: Identifier, above: "Goal | None", impasse: int) -> None:
        self.id = id
        self.level = id.level
        self.above = above
        self.below: Goal | None = None
        self.impasse = impasse
        self.alive = True
        self.sparse = False  # facts about it that no rule names are yet to be given
        self.numbers = (0, 0, 0, 0)  # of the last R, E, C and L that were named before it
        self.proposals = Slot()
        self.selected = Slot()
        self.operator: Wme | None = None
        self.changed = False  # its operator preferences, since it was last decided
        self.selection: list[Preference] | None = None  # why its operator was chosen
        self.winner: Match | None = None  # the proposal of that operator
        self.preferences: Preference | None = None  # all that its matches keep in force
        self.has_dependencies = False
        self.dependencies = 0
        # Matches that no longer wait stay in these lists until they are next emptied, hence the counts.
        self.elaborations: list[Match] = []
        self.applications: list[Match] = []
        self.retractions: list[Match] = []
        self.elaboration_count = 0
        self.application_count = 0
        self.retraction_count = 0
        self.interrupted_in = 0  # the kind of wave that a higher state cut short
