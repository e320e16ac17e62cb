"""What every behaviour shares: a named state, the events that wake it, and an outcome."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from typing import TYPE_CHECKING, ClassVar

from sorts.model.actions import REFUSALS
from sorts.model.kernel import Record

if TYPE_CHECKING:
    from sorts.fsm.hands import Hands


class Event(IntEnum):
    ARRIVED = 0
    NO_PATH = 1
    STUCK = 2
    FINISHED = 3  # its digging, building or training has ended
    REFUSED = 4  # the game turned down its last action
    TARGET_GONE = 5  # the object that it watches has died or run out
    TIMER = 6
    CONTACT = 7  # a fighter has come near the enemy
    CLEAR = 8  # no enemy is near it any more
    HIT = 9  # only for mobile units that are not soldiers


# Why a walk failed, in the words that rules see.
WALK_FAILURES = {Event.NO_PATH: "no-path", Event.STUCK: "stuck"}


class Behaviour:
    """One unit's state machine. It sleeps between events."""

    name: ClassVar[str]

    def __init__(self, hands: Hands, unit: int) -> None:
        self.hands = hands
        self.unit = unit
        self.state = "new"
        # Told the reason for a failure, or None for success. A cancelled behaviour reports nothing.
        self.report: Callable[[int, str | None], None] | None = None

    def start(self) -> None:
        raise NotImplementedError

    def on(self, event: Event) -> None:
        raise NotImplementedError

    def leave(self) -> None:
        """Give back whatever it holds. Called once, however it ends."""

    def succeed(self) -> None:
        self.hands.end(self, None)

    def fail(self, reason: str) -> None:
        self.hands.end(self, reason)

    @property
    def body(self) -> Record:
        """The unit's row of the current view."""
        view = self.hands.view
        return view.objects[view.rows[self.unit]]

    @property
    def refusal(self) -> str:
        return REFUSALS[int(self.body["refusal"])]
