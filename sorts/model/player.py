"""The boundary between a game and whoever plays it."""

from collections.abc import Callable
from typing import Protocol

from sorts.model.kernel import Table
from sorts.model.view import Setting, View


class Player(Protocol):
    def act(self, view: View) -> Table:
        """One ACTION for each row of `view.objects`."""


# The number seeds the player's own random choices. It is a one-way hash, and tells nothing of the map.
PlayerFactory = Callable[[Setting, int], Player]
