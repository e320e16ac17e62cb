"""How a learner sees and acts. Figures are in the game's own units."""

from collections.abc import Sequence
from typing import Any, Final, Protocol

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sorts.model.kernel import Table
from sorts.model.view import Setting, View

Observation = dict[str, NDArray[Any]]

_LARGEST: Final = 2.0**31  # the game counts in 32 bits


class Learner(Protocol):
    """A `Player` for one game, whose choices come from outside."""

    def observe(self, view: View) -> Observation: ...

    def choose(self, action: Any) -> None:
        """An answer to the last observation, for the next `act`."""

    def act(self, view: View) -> Table: ...

    def info(self) -> dict[str, Any]: ...


class Level(Protocol):
    @property
    def columns(self) -> dict[str, tuple[str, ...]]:
        """For each table of figures in an observation, the names along its last axis."""

    def observation_space(self, setting: Setting) -> spaces.Dict: ...

    def action_space(self, setting: Setting) -> spaces.Space[Any]: ...

    def learner(self, setting: Setting) -> Learner: ...


def figures(*shape: int) -> spaces.Box:
    return spaces.Box(-_LARGEST, _LARGEST, shape, np.float32)


def padded(table: Table, fields: Sequence[str], rows: int) -> NDArray[np.float32]:
    """A first column of ones marks the rows that are in use."""
    figures = np.zeros((rows, 1 + len(fields)), np.float32)
    figures[: len(table), 0] = 1
    for column, name in enumerate(fields, 1):
        figures[: len(table), column] = table[name]
    return figures
