"""Gifts to allies that are being saved for."""

from dataclasses import dataclass
from typing import Final

from sorts.fsm.hands import Hands
from sorts.middleware.receipt import Receipt
from sorts.model.mail import MAX_SENT

_CLAIMANT: Final = -1  # in the purse, where units go by their ids


@dataclass
class Gift:
    to: int
    amount: int
    deadline: int
    receipt: Receipt


class Gifts:
    """They are paid in the order in which they were promised."""

    def __init__(self, hands: Hands) -> None:
        self._hands = hands
        self.waiting: list[Gift] = []

    def save(self) -> None:
        """Pay those that can be paid, and keep what is left for the others."""
        purse, view = self._hands.purse, self._hands.view
        assert view.mail is not None
        purse.release(_CLAIMANT)
        gifts, self.waiting = self.waiting, []
        for gift in gifts:
            if not self.waiting and gift.amount <= purse.spendable and len(view.mail.sent) < MAX_SENT:
                view.mail.give(gift.to, gift.amount)
                purse.stock -= gift.amount
                gift.receipt.settle("complete")
            elif view.tick >= gift.deadline:
                gift.receipt.settle("failed", "too-few-minerals")
            else:
                self.waiting.append(gift)
        if self.waiting:
            purse.claim(_CLAIMANT, max(min(purse.spendable, sum(gift.amount for gift in self.waiting)), 0))
