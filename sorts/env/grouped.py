"""The level of the rules: attended groups and feature maps in, commands to groups out."""

from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from gymnasium import spaces

from sorts.engine.interface import Command, Value
from sorts.env.level import Observation, figures, padded
from sorts.errors import UsageError
from sorts.middleware.dispatch import Dispatcher
from sorts.middleware.receipt import Receipt
from sorts.middleware.schema.commands import COMMANDS, LASTING_ORDERS, TACTICS
from sorts.middleware.settings import Settings
from sorts.middleware.side import Side
from sorts.model.kernel import Table
from sorts.model.view import NOBODY, Setting, View
from sorts.perception.summary import GROUP
from sorts.perception.vision import FEATURES, SECTORS

# The parts of an action, and what the numbers in some of them stand for.
PARTS: Final = ("command", "group", "target", "x", "y", "type", "count", "tactic", "radius", "width")
ACTIONS: Final = (
    *("wait", "move", "attack", "attack-move", "mine", "build", "train"),
    *("stop", "hold", "release", "split", "join", "look"),
)
CELLS: Final = 32  # along each side of the map
COUNTS: Final = (None, 1, 2, 4, 8, 16, 32)  # None is the whole group, or one unit to train
RADII: Final = (None, 0, 16, 32, 64, 128, 256)  # None leaves it as it is
WIDTHS: Final = (None, 1 / 8, 1 / 4, 1 / 2, 1, 2)  # of the viewfield, as a share of the map's

_FIELDS: Final = tuple(name for name in GROUP.names or () if name != "attended")
_ORDERS: Final = {name: ACTIONS.index(name) for name in LASTING_ORDERS if name in ACTIONS}
_STATUS: Final = (
    *("tick", "minerals", "spendable", "commands_left"),
    *("focus_x", "focus_y", "center_x", "center_y", "view_width", "grouping_radius"),
)


@dataclass(frozen=True)
class GroupedLevel:
    rows: int
    settings: Settings

    @property
    def columns(self) -> dict[str, tuple[str, ...]]:
        return {"groups": ("present", *_FIELDS, "order"), "features": tuple(FEATURES), "status": _STATUS}

    def observation_space(self, setting: Setting) -> spaces.Dict:
        return spaces.Dict(
            groups=figures(self.rows, 2 + len(_FIELDS)),
            features=figures(SECTORS, len(FEATURES)),
            census=figures(4, len(setting.types)),
            status=figures(len(_STATUS)),
        )

    def action_space(self, setting: Setting) -> spaces.MultiDiscrete:
        choices = len(setting.types), len(COUNTS), len(TACTICS), len(RADII), len(WIDTHS)
        return spaces.MultiDiscrete([len(ACTIONS), self.rows, self.rows, CELLS, CELLS, *choices])

    def learner(self, setting: Setting) -> "_Learner":
        return _Learner(self, setting)


class _Learner:
    """An `Agent`'s tick, with a pause where the rules would decide."""

    def __init__(self, level: GroupedLevel, setting: Setting) -> None:
        self._rows, self._space = level.rows, level.action_space(setting)
        self._side = Side(setting, level.settings)
        self._dispatcher = Dispatcher(self._side)
        self._tick = -1
        self._ids: list[int] = []  # of the groups last shown
        self._chosen: list[int] | None = None
        self._receipt: Receipt | None = None

    def observe(self, view: View) -> Observation:
        self._perceive(view)
        side, perception, vision = self._side, self._side.perception, self._side.vision
        attended = perception.attended[: self._rows]
        self._ids = attended["id"].tolist()
        orders = np.zeros((self._rows, 1), np.float32)
        for row, group in enumerate(self._ids):
            order = side.orders.by_group.get(group)
            orders[row] = _ORDERS.get(order.name, 0) if order else 0
        stock = view.tick, view.minerals, side.hands.purse.spendable, self._dispatcher.commands_left
        sight = *vision.focus, *vision.center, vision.view_width, vision.grouping_radius
        return {
            "census": perception.census.astype(np.float32),
            "features": perception.feature_groups.T.astype(np.float32),
            "groups": np.hstack([padded(attended, _FIELDS, self._rows), orders]),
            "status": np.array([*stock, *sight], np.float32),
        }

    def choose(self, action: Any) -> None:
        if not self._space.contains(np.asarray(action)):
            raise UsageError(f"An action is {', '.join(PARTS)}: whole numbers below {self._space.nvec}.")
        self._chosen, self._receipt = np.asarray(action).tolist(), None

    def act(self, view: View) -> Table:
        self._perceive(view)
        chosen, self._chosen = self._chosen, None
        if chosen is not None and (name := ACTIONS[chosen[0]]) != "wait":
            self._receipt = self._carry_out(name, self._parameters(name, *chosen[1:]))
        self._dispatcher.changed.clear()
        return self._side.act()

    def info(self) -> dict[str, Any]:
        receipt = self._receipt
        return {
            "status": receipt.status if receipt else "",
            "reason": (receipt and receipt.reason) or "",
            "left_out": len(self._side.perception.attended) - len(self._ids),
        }

    def _perceive(self, view: View) -> None:
        if view.tick != self._tick:
            self._tick = view.tick
            self._side.feel(view)
            self._side.see(view)

    def _parameters(self, name: str, *parts: int) -> dict[str, Value | None]:
        group, target, x, y, kind, count, tactic, radius, width = parts
        setting, ids, share = self._side.setting, self._ids, WIDTHS[width]
        place = {"x": (x + 0.5) * setting.width / CELLS, "y": (y + 0.5) * setting.height / CELLS}
        if name == "look":
            sight = {"grouping-radius": RADII[radius], "view-width": share and share * setting.width}
            return {**place, **sight, "center": "yes" if share else "no"}
        other = ids[target] if target < len(ids) else NOBODY
        return {
            **place,
            "group": ids[group] if group < len(ids) else NOBODY,
            "target": other if name == "attack" else None,  # the mining coordinator picks its own patches
            "into": other,
            "type": setting.types[kind].name,
            "count": COUNTS[count],
            "tactic": TACTICS[tactic],
        }

    def _carry_out(self, name: str, given: dict[str, Value | None]) -> Receipt:
        if name == "build":  # a cell is too coarse to be a site
            found = self._carry_out("find-site", given)
            if not found.results:
                return found
            given = {**given, "x": found.results["found-x"], "y": found.results["found-y"]}
        wanted = (parameter.name for parameter in COMMANDS[name].parameters)
        parameters = tuple((key, value) for key in wanted if (value := given.get(key)) is not None)
        return self._dispatcher.obey([Command(0, name, parameters)])[0]
