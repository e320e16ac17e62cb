"""The viewfield and its feature maps, on the input link."""

from sorts.engine.interface import INPUT_LINK, Engine
from sorts.middleware.schema.percepts import PINNED, SECTOR, VISION
from sorts.middleware.schema.terms import YES_NO
from sorts.middleware.settings import Settings
from sorts.middleware.side import Side
from sorts.perception.vision import SECTORS

_PLACE, _COUNTS = SECTOR.names[:3], SECTOR.names[3:]


class VisionPercepts:
    def __init__(self, engine: Engine, side: Side) -> None:
        self._engine = engine
        self._side = side
        self._vision = engine.add(INPUT_LINK, "vision")
        self._sectors = [engine.add(INPUT_LINK, "sector") for _ in range(SECTORS)]
        self._pinned = engine.add(INPUT_LINK, "pinned")
        self._settings: Settings | None = None
        self._shown: tuple[float, ...] = ()
        self._maps = b""

    def write(self) -> None:
        engine, vision = self._engine, self._side.vision
        if (settings := self._side.settings) is not self._settings:  # the viewer can pin them in mid-game
            self._settings = settings
            engine.write(self._pinned, PINNED.names, [YES_NO[settings.pinned(key)] for key in PINNED.names])
        field = (*vision.center, vision.view_width, vision.view_height)
        state = (*vision.focus, *field, vision.grouping_radius, vision.owner_grouping, vision.attended_groups)
        if state != self._shown:
            owner_grouping = YES_NO[vision.owner_grouping]
            engine.write(
                self._vision, VISION.names, (*map(round, state[:-2]), owner_grouping, vision.attended_groups)
            )
            if field != self._shown[2:6]:
                x, y, width, height = field
                for index, node in enumerate(self._sectors):
                    place = round(x + (index % 3 - 1) * width / 3), round(y + (index // 3 - 1) * height / 3)
                    engine.write(node, _PLACE, (index, *place))
            self._shown = state
        counts = self._side.perception.feature_groups
        if (maps := counts.tobytes()) != self._maps:
            self._maps = maps
            for node, sector in zip(self._sectors, counts.T.tolist(), strict=True):
                engine.write(node, _COUNTS, sector)
