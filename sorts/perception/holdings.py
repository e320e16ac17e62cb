"""What a player knows of its own side without looking: how much it has, and where it was last hit."""

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import Table, kernel
from sorts.model.view import NOBODY, OWN, TRAINING, UNFINISHED, Setting, View
from sorts.perception.summary import RECENT


class Holdings:
    def __init__(self, setting: Setting) -> None:
        self._types = setting.types.table
        self.counts = np.zeros((2, len(setting.types)), np.int64)  # by type: finished, and under way
        # The tick of the last hit; and the tick and place of the last on a building or worker.
        self.alarm = np.array([-RECENT, -RECENT, NOBODY, NOBODY])

    def see(self, view: View) -> None:
        _survey(view.objects, self._types, view.tick, self.counts, self.alarm)


@kernel
def _survey(
    objects: Table, types: Table, tick: int, counts: NDArray[np.int64], alarm: NDArray[np.int64]
) -> None:
    """Count own things by type, finished and under way, and note when and where they were last hit."""
    for number in range(len(types)):
        counts[0, number] = counts[1, number] = 0
    for row in range(len(objects)):
        thing = objects[row]
        if thing["side"] != OWN:
            continue
        counts[int(thing["activity"] == UNFINISHED), thing["type"]] += 1
        if thing["activity"] == TRAINING:
            counts[1, thing["product"]] += 1
        if thing["hit"]:
            alarm[0] = tick
            if not types[thing["type"]]["soldier"]:
                alarm[1], alarm[2], alarm[3] = tick, thing["x"], thing["y"]
