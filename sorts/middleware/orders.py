"""The orders that own groups are carrying out."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from sorts.engine.interface import Value
from sorts.fsm.behaviour import Behaviour
from sorts.fsm.build import Build
from sorts.fsm.hands import Hands
from sorts.fsm.train import Train
from sorts.middleware.arguments import Arguments
from sorts.middleware.receipt import Receipt
from sorts.perception import Perception


class Itinerary(Protocol):
    def review(self) -> None:
        """Restart the order on its next step, or end it, if the time has come."""


@dataclass(eq=False)
class Order:
    """A held group and its task. A group that is merely held has the order `none`."""

    name: str
    group: int
    role: Value
    arguments: Arguments = field(default_factory=dict)
    receipt: Receipt | None = None
    behave: Callable[[int], Behaviour] | None = None  # makes a member's behaviour, also for those that join
    hold: Receipt | None = None  # the `hold` or `split` that keeps the group together between orders
    itinerary: Itinerary | None = None  # with one, the order outlasts its behaviours
    members: set[int] = field(default_factory=set)
    running: set[int] = field(default_factory=set)
    succeeded: int = 0
    failures: Counter[str] = field(default_factory=Counter)


class Orders:
    """A group holds together under its order, and regroups when that ends, unless it has a hold or `keep_held`."""

    def __init__(self, hands: Hands, perception: Perception, keep_held: bool) -> None:
        self.hands = hands
        self.perception = perception
        self.keep_held = keep_held
        self.by_group: dict[int, Order] = {}
        self.by_unit: dict[int, Order] = {}
        self._listed: dict[Order, Itinerary] = {}
        self.version = 0  # changes whenever an order begins or ends, or gains or loses a member

    def give(self, order: Order, units: Sequence[int]) -> None:
        """Make the units one held group under this order, taking them from any other."""
        group = self.perception.hold(units)
        if (earlier := self.by_group.get(group)) and earlier.hold:
            order.hold, earlier.hold = earlier.hold, None
            order.role = earlier.role if order.role == "none" else order.role
        self._withdraw(units, keeping=group)
        order.group = group
        self.by_group[group] = order
        if order.itinerary:
            self._listed[order] = order.itinerary
        self.add(order, units)

    def add(self, order: Order, units: Sequence[int]) -> None:
        """Add units to an order's group, and start them on it."""
        self._withdraw(units, keeping=order.group)
        self.perception.hold(units, into=order.group)
        order.members.update(units)
        self.by_unit.update(dict.fromkeys(units, order))
        self.version += 1
        _answer(order, order.hold, "running")
        self._start(order, units)

    def restart(self, order: Order, behave: Callable[[int], Behaviour]) -> None:
        """Give all of an order's members new behaviours."""
        order.behave, order.succeeded = behave, 0
        order.failures.clear()
        self._start(order, sorted(order.members))

    def end(self, order: Order) -> None:
        """Stop what is left of an order, and answer by how its members fared."""
        for unit in sorted(order.running):
            self.hands.cancel(unit)
        order.running.clear()
        self.version += 1
        self._end(order, cancelled=False)

    def update(self) -> None:
        """Call once a tick, after the commands."""
        for itinerary in list(self._listed.values()) if self._listed else ():
            itinerary.review()

    def hold(self, order: Order, receipt: Receipt) -> None:
        """Keep the order's group together, through later orders too, and report on it to this receipt."""
        _answer(order, order.hold, "cancelled")
        order.hold = receipt
        self.version += 1
        _answer(order, receipt, "running")

    def stop(self, units: Sequence[int]) -> None:
        self._withdraw(units)
        for unit in units:
            self.hands.cancel(unit)

    def release(self, group: int) -> None:
        """The members keep their behaviours, but nobody hears how those end."""
        if order := self.by_group.get(group):
            for unit in order.running:
                self.hands.behaviours[unit].report = None
            order.running.clear()
            self._withdraw(sorted(order.members))

    def mourn(self, dead: Iterable[int]) -> None:
        self._withdraw([unit for unit in dead if unit in self.by_unit], died=True)

    def jobs(self) -> list[Build | Train]:
        """The behaviours that are making something."""
        return [job for job in self.hands.behaviours.values() if isinstance(job, (Build, Train))]

    def _start(self, order: Order, units: Sequence[int]) -> None:
        if order.behave is not None:
            # All are listed first, because the first to start may fail at once.
            order.running.update(units)
            _answer(order, order.receipt, "running")
            for unit in units:
                behaviour = order.behave(unit)
                behaviour.report = self._report
                self.hands.start(behaviour)

    def _withdraw(self, units: Sequence[int], keeping: int | None = None, died: bool = False) -> None:
        """Take units out of their orders. A group that is left empty is released, unless it is `keeping`."""
        touched: dict[Order, None] = {}
        for unit in units:
            if order := self.by_unit.pop(unit, None):
                touched[order] = None
                order.members.remove(unit)
                if unit in order.running:
                    order.running.remove(unit)
                    self.hands.cancel(unit)
        for order in touched:
            self.version += 1
            if order.members:
                _answer(order, order.hold, "running")
            else:
                _answer(order, order.hold, *(("failed", "destroyed") if died else ("cancelled",)))
                del self.by_group[order.group]
                if order.group != keeping:
                    self.perception.release(order.group)
            if order.running or (order.itinerary and order.members):
                _answer(order, order.receipt, "running")
            elif order.receipt is not None:
                self._end(order, cancelled=not order.members and not died)

    def _report(self, unit: int, reason: str | None) -> None:
        order = self.by_unit[unit]
        order.running.remove(unit)
        self.version += 1
        if reason is None:
            order.succeeded += 1
        else:
            order.failures[reason] += 1
        if not order.running and not order.itinerary:
            self._end(order, cancelled=False)

    def _end(self, order: Order, cancelled: bool) -> None:
        # Losses do not spoil an order that the survivors finish.
        troubles = [(count, reason) for reason, count in order.failures.items() if reason != "destroyed"]
        if cancelled:
            _answer(order, order.receipt, "cancelled")
        elif order.succeeded > sum(count for count, _ in troubles):
            _answer(order, order.receipt, "complete")
        else:
            _answer(order, order.receipt, "failed", max(troubles)[1] if troubles else "destroyed")
        order.receipt = order.behave = order.itinerary = None
        self._listed.pop(order, None)
        if not self.keep_held:
            order.name = "none"
            if order.hold is None:
                self._withdraw(sorted(order.members))


def _answer(order: Order, receipt: Receipt | None, status: str, reason: str | None = None) -> None:
    if receipt is not None:
        receipt.results.update(acting=order.group, members=len(order.members))
        receipt.settle(status, reason)
