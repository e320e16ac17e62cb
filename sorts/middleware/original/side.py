"""Eyes and hands as the original set them up: sticky groups, a square window, and a queue of orders."""

from collections.abc import Callable

from sorts.fsm.build import Build
from sorts.fsm.hands import Hands
from sorts.fsm.purse import Purse
from sorts.middleware.original.dialects import Dialect
from sorts.middleware.settings import Settings
from sorts.middleware.side import Side
from sorts.model.kernel import Table
from sorts.model.view import AWAY, NOBODY, TRAINING, Setting


class OriginalSide(Side):
    hand_over: Callable[[], None]  # the link's; it empties the queue

    def __init__(self, setting: Setting, settings: Settings, dialect: Dialect) -> None:
        super().__init__(setting, settings, keep_held=True)
        self.dialect = dialect
        self.hands.purse = MineralBuffer(self.hands)
        self.vision.view_height = self.vision.view_width
        if not settings.pinned("attended-groups"):
            self.vision.attended_groups = dialect.attended_groups

    def act(self) -> Table:
        # After the tick's last decision, and before regrouping, so an order meets the group that rules saw.
        self.hand_over()
        return super().act()


class MineralBuffer(Purse):
    """The reserve falls only when minerals are really spent, so a build that fails leaves it as it was."""

    def __init__(self, hands: Hands) -> None:
        super().__init__()
        self._hands = hands
        self._shares: dict[int, int] = {}  # by unit: what its claim will take from the reserve

    def claim(self, unit: int, cost: int, share: int = 0) -> bool:
        if unit in self._shares:
            return True
        job = self._hands.behaviours[unit]
        if isinstance(job, Build) and job.state == "new":  # a builder claims nothing until it arrives
            return False
        share = max(min(share, self.reserved - sum(self._shares.values())), 0)
        if self.spendable + share < cost:
            return False
        self._shares[unit] = min(share, cost)
        self._claims[unit] = cost - self._shares[unit]
        return True

    def release(self, unit: int) -> None:
        super().release(unit)
        share, view = self._shares.pop(unit, 0), self._hands.view
        row = view.rows[unit]
        if share and row != NOBODY and view.objects[row]["activity"] in (AWAY, TRAINING):
            self.reserved = max(self.reserved - share, 0)
