"""A live game as the person who plays it may know it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from sorts.lab.replays.capture import Watched
from sorts.lab.replays.frame import Frame, Grid
from sorts.lab.replays.reader import Replay
from sorts.lab.replays.records import COLUMNS, UNEXPLORED, Sample, Tick
from sorts.model.view import NOBODY, UNKNOWN

_ID, _TARGET, _SEEN = map(COLUMNS["objects"].index, ("id", "target", "seen"))


class FoggedReplay(Replay):
    """The replay that `world` is writing, less all that fog hides from its first player.

    Objects go by that player's own ids, since the world's would tell how much the others have made.
    """

    def __init__(self, path: Path, world: Watched) -> None:
        self._world = world
        super().__init__(path)
        self.header = replace(self.header, scenario={})  # it may place the enemy, or draw the map

    def refresh(self) -> None:
        old = len(self.samples)
        super().refresh()
        self.samples[old:] = map(self._sample, self.samples[old:])

    def ticks(self, start: int) -> Iterator[Tick]:
        first, whole, before = self.keyframe_before(start), Frame(), Frame()
        names = {id: name for name, id in enumerate(self._world.world_ids(self.header.player).tolist())}
        for number, tick in enumerate(super().ticks(first), first):
            whole.apply(tick)
            if number >= start - 1:
                known = self._known(whole, names)
                if number >= start:
                    yield replace(known.changes_since(before), mind=tick.mind, events=tick.events)
                before = known

    def _known(self, whole: Frame, names: dict[int, int]) -> Frame:
        tables = {name: grid.copy() for name, grid in whole.tables.items()}
        objects = tables["objects"][:, tables["objects"][_SEEN] > 0]
        in_sight = {id: names[id] for id in objects[_ID].tolist()}
        objects[_TARGET] = [in_sight.get(id, NOBODY) for id in objects[_TARGET].tolist()]
        tables["objects"] = _renamed(objects, names)
        tables["remembered"] = _renamed(tables["remembered"], names)
        terrain, sight = tables["tiles"]
        terrain[sight == UNEXPLORED] = UNKNOWN
        return Frame(
            tables=tables,
            vision=whole.vision,
            minerals=self._own(whole.minerals),
            scores=self._own(whole.scores),
            doing={names[id]: doing for id, doing in whole.doing.items()},
            paths={names[id]: path for id, path in whole.paths.items()},
            orders=dict(whole.orders),
        )

    def _sample(self, sample: Sample) -> Sample:
        scores, workers, army = map(self._own, (sample.scores, sample.workers, sample.army))
        return replace(sample, scores=scores, workers=workers, army=army)

    def _own(self, figures: list[int]) -> list[int]:
        return [figure * (player == self.header.player) for player, figure in enumerate(figures)]


def _renamed(objects: Grid, names: dict[int, int]) -> Grid:
    objects[_ID] = [names[id] for id in objects[_ID].tolist()]
    return objects[:, np.argsort(objects[_ID])]
