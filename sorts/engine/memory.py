"""Working memory: preferences go in, and facts come out."""

from typing import Final, final

from sorts.engine.dependency import note_dependencies, release
from sorts.engine.links import Links, is_held
from sorts.engine.matcher import Matcher
from sorts.engine.network import Network
from sorts.engine.planning import OBJECTS
from sorts.engine.preferences import delete, insert, note_kinds, persists
from sorts.engine.records import NO_IMPASSE, Goal, Identifier, Preference, Slot, Wme
from sorts.engine.reporter import Reporter
from sorts.engine.symbols import ACCEPTABLE, OPERATOR, REQUIRE, LimitError, key, same

MAX_FACTS: Final = 500_000
MAX_PREFERENCES: Final = 1_000_000


@final
class Memory:
    def __init__(self, network: Network, reporter: Reporter | None) -> None:
        self.reporter = reporter
        self.counters = [0] * 128  # the last identifier's number, for each letter
        self.top = Goal(self.identifier(ord("S"), 1), None, NO_IMPASSE)
        self.matcher = Matcher(self.top, network.indexed)
        self.links = Links()
        self.size = 0
        self.tag = 0  # of the newest fact
        self.highest_changed: Goal | None = None  # whose operator preferences changed in this cycle
        self.changed_slots: list[Slot] = []
        self.changed_goals: list[Goal] = []
        self.new_commands: list[Wme] = []
        self.nodes: dict[int, Identifier] = {}
        self._gone = Goal(self.matcher.root, None, NO_IMPASSE)  # stands for every removed state's goal
        self._gone.alive = False
        self._preferences = 0
        self._lists_objects = network.lists_objects
        self.matcher.start(network.top)

    def identifier(self, letter: int, level: int) -> Identifier:
        number = self.counters[letter] + 1
        self.counters[letter] = number
        return Identifier(letter, number, level)

    # Facts

    def give(self, id: Identifier, attribute: object, value: object) -> Wme:
        """Adds a fact that needs no preference: an input, or one that the architecture keeps."""
        wme = self.mention(id, attribute, value)
        self._link(wme)
        return wme

    def mention(self, id: Identifier, attribute: object, value: object) -> Wme:
        """Gives a fact that does not keep its value in memory."""
        wme = Wme(id, attribute, value, id.slot(attribute), True)
        wme.slot.insert(wme)
        self._show(wme)
        return wme

    def take(self, wme: Wme, cause: str) -> None:
        """Removes a fact that was given."""
        self._hide(wme, cause)
        self._discard(wme)

    def revalue(self, wme: Wme, value: object) -> Wme:
        """Replaces a given constant. One that no rule has ever matched can be used again."""
        if wme.matched or self.reporter is not None:
            new = self.give(wme.id, wme.attribute, value)
            self.take(wme, "input")
            return new
        wme.value = value
        self.matcher.add(wme)
        return wme

    def _show(self, wme: Wme) -> None:
        id = wme.id
        if self._lists_objects and id.listing is None and id.level:
            id.listing = self.mention(self.matcher.root, OBJECTS, id)
        wme.present = True
        self.tag += 1
        wme.tag = self.tag
        self.size += 1
        if self.size > MAX_FACTS:
            raise LimitError(f"working memory has over {MAX_FACTS:,} facts")
        if id.takes_commands:
            self.new_commands.append(wme)
        if self.reporter is not None and id.level:
            self.reporter.added(wme)
        self.matcher.add(wme)

    def _hide(self, wme: Wme, cause: str) -> None:
        wme.present = False
        wme.support = None
        self.size -= 1
        if wme.dependent is not None:
            release(wme)
        if self.reporter is not None and wme.id.level:
            self.reporter.removed(wme, cause)
        self.matcher.remove(wme)

    def _link(self, wme: Wme) -> None:
        value = wme.value
        if isinstance(value, Identifier):
            self.links.add(wme, value)

    def _discard(self, wme: Wme) -> None:
        slot = wme.slot
        slot.delete(wme)
        if wme.linked:
            self.links.remove(wme)
        if slot.first is None and slot.waiters is None:
            wme.id.drop(wme.attribute)

    # Preferences

    def prefer(self, preference: Preference) -> None:
        id = preference.id
        slot = id.slot_for(preference.attribute)
        if slot is None:
            slot = id.slots[key(preference.attribute)] = Slot()
        wme = slot.find(preference.value)
        if wme is None:
            wme = Wme(id, preference.attribute, preference.value, slot, False)
            slot.insert(wme)
        elif preference.o_support and preference.level == 1 and slot.goal is None and persists(wme):
            return
        insert(preference, wme)
        self._preferences += 1
        if self._preferences > MAX_PREFERENCES:
            raise LimitError(f"the rules keep over {MAX_PREFERENCES:,} preferences")
        referent = preference.referent
        if isinstance(referent, Identifier):
            preference.referent_link = Wme(id, None, referent, slot, True)
            self.links.add(preference.referent_link, referent)
        self._mark(wme, preference.kind)

    def withdraw(self, preference: Preference, cause: str) -> None:
        wme = preference.entry
        assert wme is not None
        self._unprefer(preference, wme)
        wme.cause = cause
        self._mark(wme, preference.kind)

    def reject(self, rejection: Preference) -> None:
        """An o-supported reject takes away every preference for its value, and does not stay itself."""
        slot = rejection.id.slot_for(rejection.attribute)
        wme = None if slot is None else slot.find(rejection.value)
        while wme is not None and wme.preferences is not None:
            self.withdraw(wme.preferences, "rejected")

    def _unprefer(self, preference: Preference, wme: Wme) -> None:
        delete(preference, wme)
        self._preferences -= 1
        link = preference.referent_link
        if link is not None and link.linked:
            self.links.remove(link)

    def _mark(self, wme: Wme, kind: int) -> None:
        slot = wme.slot
        goal = slot.goal
        overlooked = slot.overlooked
        if overlooked is not None and (goal is None or kind & (ACCEPTABLE | REQUIRE)):
            slot.overlooked = None
            for entry in overlooked:
                if entry.present:
                    self._mark(entry, kind)
        if goal is not None:
            goal.changed = True
            highest = self.highest_changed
            if highest is None or goal.level < highest.level:
                self.highest_changed = goal
        if wme.changed:
            return
        wme.changed = True
        wme.next_changed = slot.changed
        if slot.changed is None:
            if goal is None:
                self.changed_slots.append(slot)
            else:
                self.changed_goals.append(goal)
        slot.changed = wme

    # From preferences to facts

    def update_slot(self, slot: Slot) -> Goal | None:
        """Brings facts in line with preferences. Returns the highest substate that lost what it depended on."""
        invalid: Goal | None = None
        _oldest_first(slot)
        while slot.changed is not None:
            wme = _next_changed(slot, slot.changed)
            support = None if wme.rejects else wme.preferences
            goal = wme.dependent
            lost = support is None and goal is not None and goal.alive
            if lost and goal is not None and (invalid is None or goal.level < invalid.level):
                invalid = goal
            if support is not None and support.o_support and support.level > 1 and not wme.present:
                note_dependencies(wme, support)
            self._update(wme, support)
        return invalid

    def overlook(self, slot: Slot, up_to_tag: int) -> None:
        """When a change to a slot removes a substate, Soar leaves that substate's facts in the slot for now."""
        changed = []
        while slot.changed is not None:
            changed.append(_next_changed(slot, slot.changed))
        overlooked = [wme for wme in changed if wme.present and wme.tag <= up_to_tag]
        for wme in changed:
            if wme.present and wme.tag <= up_to_tag:
                wme.support = note_kinds(wme)
            else:
                self._mark(wme, 0)
        if overlooked:
            slot.overlooked = overlooked + (slot.overlooked or [])

    def update_proposals(self, goal: Goal) -> bool:
        """Does the same for `^operator <o> +`. True if the selected operator lost its proposal."""
        slot = goal.proposals
        lost = False
        while slot.changed is not None:
            wme = _next_changed(slot, slot.changed)
            support = note_kinds(wme)
            if support is None and slot.overlooked is not None and wme in slot.overlooked:
                continue
            operator = goal.operator
            if support is None and operator is not None and same(operator.value, wme.value):
                self.deselect(goal, wme.cause)
                lost = True
            self._update(wme, support)
        return lost

    def select(self, goal: Goal, proposal: Wme) -> None:
        # It needs no link of its own, as it never outlasts its proposal.
        operator = Wme(goal.id, OPERATOR, proposal.value, goal.selected, True)
        operator.support = proposal.support
        goal.selected.insert(operator)
        goal.operator = operator
        self._show(operator)

    def deselect(self, goal: Goal, cause: str) -> None:
        operator = goal.operator
        if operator is not None:
            goal.operator = None
            self.take(operator, cause)

    def _update(self, wme: Wme, support: Preference | None) -> None:
        if wme.preferences is None:
            if wme.present:
                self._hide(wme, wme.cause)
            self._discard(wme)
            return
        if not wme.linked:
            self._link(wme)
        if not is_held(wme.id):
            self.links.loosen(wme.id)
        if support is not None:
            wme.support = support
            if not wme.present:
                self._show(wme)
        elif wme.present:
            self._hide(wme, "rejected" if wme.rejects else wme.cause)
            self._renew(wme)

    def _renew(self, old: Wme) -> None:
        """Moves preferences to a new entry, because a fact that comes back is not the one that rules matched."""
        new = Wme(old.id, old.attribute, old.value, old.slot, False)
        new.preferences, new.rejects, new.kinds = old.preferences, old.rejects, old.kinds
        old.preferences = None
        preference = new.preferences
        while preference is not None:
            preference.entry = new
            preference = preference.next
        old.slot.delete(old)
        old.slot.insert(new)
        self._link(new)
        if old.linked:
            self.links.remove(old)

    def collect_garbage(self) -> None:
        while self.links.unsettled:
            id = self.links.next_garbage()
            if id is None:
                return
            cause = "unlinked" if id.goal is None else "state removed"
            for wme in id.entries():
                wme.slot.overlooked = None
                while wme.preferences is not None:
                    self._unprefer(wme.preferences, wme)
                if wme.present:
                    self._hide(wme, cause)
                if not wme.changed:
                    self._discard(wme)
                elif wme.linked:
                    self.links.remove(wme)
            if id.listing is not None:
                self.take(id.listing, cause)
                id.listing = None
            if id.node >= 0:
                self.nodes.pop(id.node, None)
                id.hook = None
            if id.goal is not None and id.goal is not self._gone:
                id.goal.proposals.goal = self._gone
                id.goal = self._gone


def _oldest_first(slot: Slot) -> None:
    """Turns the list of changes round, so that rules meet one attribute's new values in Soar's order."""
    wme = slot.changed
    if wme is None or wme.next_changed is None:
        return
    slot.changed = None
    while wme is not None:
        following = wme.next_changed
        wme.next_changed = slot.changed
        slot.changed = wme
        wme = following


def _next_changed(slot: Slot, wme: Wme) -> Wme:
    slot.changed = wme.next_changed
    wme.next_changed = None
    wme.changed = False
    return wme
