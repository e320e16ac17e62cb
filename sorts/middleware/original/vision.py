"""The original's vision commands, `vision-state` and `feature-maps`."""

from typing import Final

import numpy as np

from sorts.engine.interface import INPUT_LINK, Engine, Value
from sorts.middleware.dispatch import Dispatcher
from sorts.middleware.original.requests import Request, obey
from sorts.middleware.original.side import OriginalSide
from sorts.middleware.receipt import RefusedError
from sorts.perception.vision import FEATURES, SECTORS

VISION_COMMANDS: Final = (
    *("look-location", "move-location", "look-feature", "move-feature", "view-width"),
    *("grouping-radius", "num-objects", "enable-owner-grouping", "disable-owner-grouping"),
)

_SECTORS: Final = tuple(f"sector{index}" for index in range(SECTORS))
_STATE: Final = (
    *("center-x", "center-y", "focus-x", "focus-y"),
    *("view-width", "num-objects-visible", "grouping-radius", "owner-grouping"),
)


class OriginalVision:
    def __init__(self, engine: Engine, dispatcher: Dispatcher, side: OriginalSide) -> None:
        self._engine = engine
        self._dispatcher = dispatcher
        self._side = side
        self._maps = side.dialect.feature_maps
        self._state = engine.add(INPUT_LINK, "vision-state")
        parent = engine.add(INPUT_LINK, "feature-maps")
        self._nodes = [engine.add(parent, name) for name in self._maps]
        self._sums = np.array([[name in parts for name in FEATURES] for parts in self._maps.values()], int)
        self._counts_shown = b""
        self._state_shown: tuple[float, ...] = ()

    def write(self) -> None:
        vision, counts = self._side.vision, self._side.perception.feature_members
        radius = vision.grouping_radius ** (2 if self._side.dialect.early else 1)
        window = (*vision.center, *vision.focus, vision.view_width)
        state = (*window, vision.attended_groups, radius, vision.owner_grouping)
        if state != self._state_shown:
            self._state_shown = state
            self._engine.write(self._state, _STATE, [int(value) for value in state])
        if counts.tobytes() != self._counts_shown:
            self._counts_shown = counts.tobytes()
            for node, sectors in zip(self._nodes, (self._sums @ counts).tolist(), strict=True):
                self._engine.write(node, _SECTORS, sectors)

    def look(self, request: Request) -> None:
        if (change := self._translate(request)) is not None:
            center = "yes" if request.name.startswith("move-") else "no"
            obey(self._dispatcher, request, "look", center=center, **change)

    def _translate(self, request: Request) -> dict[str, Value] | None:
        match request.name:
            case "look-location" | "move-location":
                return {"x": request.number("x"), "y": request.number("y")}
            case "look-feature" | "move-feature":
                return self._feature(request.word("feature"), request.word("sector"))
            case "view-width":
                return dict.fromkeys(("view_width", "view_height"), max(request.amount("value"), 1))
            case "grouping-radius":
                return {"grouping_radius": request.amount("value")}
            case "num-objects":
                return {"attended_groups": request.amount("value")}
        return {"owner_grouping": "yes" if request.name == "enable-owner-grouping" else "no"}

    def _feature(self, name: str, sector: str) -> dict[str, Value] | None:
        """None if there is nothing to look at, which is no fault."""
        if sector not in _SECTORS:
            raise RefusedError("bad-parameter", "sector")
        index, counts = _SECTORS.index(sector), self._side.perception.feature_members
        for feature in self._maps.get(name, ()):
            if counts[FEATURES.index(feature), index]:
                return {"feature": feature, "sector": index}
        return None
