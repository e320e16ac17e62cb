"""The level of the bots: every object in sight, and an action for every unit on every tick."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from gymnasium import spaces

from sorts.env.level import Observation, figures, padded
from sorts.errors import UsageError
from sorts.model.actions import TRAIN, no_actions
from sorts.model.kernel import Table
from sorts.model.view import CLIFF, NOBODY, OBJECT, UNKNOWN, Setting, View

_FIELDS: Final = OBJECT.names or ()
_STATUS: Final = ("tick", "minerals")
_CHOICES: Final = ("kind", "target", "type")


@dataclass(frozen=True)
class PrimitiveLevel:
    rows: int

    @property
    def columns(self) -> dict[str, tuple[str, ...]]:
        return {"objects": ("present", *_FIELDS), "status": _STATUS}

    def observation_space(self, setting: Setting) -> spaces.Dict:
        tiles = setting.height // setting.tile, setting.width // setting.tile
        return spaces.Dict(
            objects=figures(self.rows, 1 + len(_FIELDS)),
            status=figures(len(_STATUS)),
            terrain=spaces.Box(UNKNOWN, CLIFF, tiles, np.int8),
            visible=spaces.MultiBinary(tiles),
        )

    def action_space(self, setting: Setting) -> spaces.Dict:
        fastest = max(1, *(kind.speed for kind in setting.types))
        return spaces.Dict(
            kind=spaces.MultiDiscrete(np.full(self.rows, TRAIN + 1)),
            target=spaces.MultiDiscrete(np.full(self.rows, self.rows)),
            type=spaces.MultiDiscrete(np.full(self.rows, len(setting.types))),
            x=spaces.Box(0, setting.width, (self.rows,), np.float64),
            y=spaces.Box(0, setting.height, (self.rows,), np.float64),
            speed=spaces.Box(0, fastest, (self.rows,), np.float64),
        )

    def learner(self, setting: Setting) -> "_Learner":
        return _Learner(self.rows)


class _Learner:
    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._shown = np.zeros(0, np.intp)  # for each row of the observation, its row in the view
        self._objects: Table = np.zeros(0, OBJECT)
        self._chosen: Table | None = None

    def observe(self, view: View) -> Observation:
        self._objects = view.objects
        self._shown = np.argsort(view.objects["side"], kind="stable")[: self._rows]
        return {
            "objects": padded(view.objects[self._shown], _FIELDS, self._rows),
            "status": np.array([view.tick, view.minerals], np.float32),
            "terrain": view.terrain.copy(),
            "visible": view.visible.astype(np.int8),
        }

    def choose(self, action: Any) -> None:
        chosen, shown = no_actions(len(self._objects)), self._shown
        keys = chosen.dtype.names or ()
        if not isinstance(action, Mapping) or not all(
            key in keys and np.shape(values) == (self._rows,) and np.isfinite(values).all()
            for key, values in action.items()
        ):
            raise UsageError(f"An action is a dict of {', '.join(keys)}, each {self._rows} finite numbers.")
        for key, values in action.items():
            chosen[key][shown] = used = np.asarray(values)[: len(shown)]
            if key in _CHOICES and (chosen[key][shown] != used).any():  # rounded, or wrapped around
                raise UsageError(f"An action's {key} takes whole numbers, as in the action space.")
        ids = np.append(self._objects["id"][shown], NOBODY)
        rows = chosen["target"][shown]
        chosen["target"][shown] = ids[np.where((rows >= 0) & (rows < len(shown)), rows, -1)]
        self._chosen = chosen

    def act(self, view: View) -> Table:
        chosen, self._chosen = self._chosen, None
        return no_actions(len(view.objects)) if chosen is None else chosen

    def info(self) -> dict[str, Any]:
        return {"left_out": len(self._objects) - len(self._shown)}
