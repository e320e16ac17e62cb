"""What the lab needs from a game."""

from collections.abc import Sequence
from typing import Protocol

from sorts.model.kernel import Table
from sorts.model.view import Setting, View


class Game(Protocol):
    @property
    def players(self) -> int: ...

    @property
    def tick(self) -> int: ...

    @property
    def over(self) -> bool:
        """Whether a team has won or time has run out."""

    @property
    def winner(self) -> int | None:
        """The team that has won, or would if time ran out now. None for a draw or a game played alone."""

    @property
    def scores(self) -> list[int]: ...

    @property
    def digest(self) -> str:
        """A fingerprint of every state that the world has been in."""

    def setting(self, player: int) -> Setting: ...

    def view(self, player: int) -> View: ...

    def step(self, actions: Sequence[Table]) -> None:
        """Apply each player's actions, given row for row against its view of this tick."""
