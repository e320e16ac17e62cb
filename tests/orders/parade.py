"""Small forces under a commander that knows the bundled formations."""

import numpy as np

from sorts.bots import BOTS
from sorts.files import RULES, read_text
from sorts.middleware.attachments import find_attachments
from tests.situations import Commander, thing, world

LIBRARY = RULES / "lib" / "drill.soar"


class Parade(Commander):
    def __init__(self, game, rival=None):
        super().__init__(game, rival and BOTS[rival], owner_grouping="yes", grouping_radius=70)
        self.side.attached = find_attachments({str(LIBRARY): read_text(LIBRARY)})
        self.ours = self.force(0)

    def force(self, owner):
        """The id of a player's largest group of units."""
        groups = self.side.perception.attended
        groups = groups[(groups["owner"] == owner) & (groups["buildings"] == 0)]
        return int(groups["id"][groups["members"].argmax()]) if len(groups) else None

    def order(self, name, **parameters):
        return self.send(name, group=self.ours, **parameters)

    def spots(self, kind=None, owner=0):
        """Places as complex numbers."""
        things = self.world.everything()
        chosen = (things["owner"] == owner) & (self.world.types.table["speed"][things["type"]] > 0)
        things = things[chosen] if kind is None else self.all(kind, owner)
        return things["x"] + 1j * things["y"]

    def track(self, ticks, kind=None, every=4):
        """The force's places over time, while it has all its members."""
        frames = []
        for _ in range(ticks // every):
            self.run(every)
            frames.append(self.spots(kind))
        return np.array(frames)

    def doing(self):
        return {(behaviour.name, behaviour.state) for behaviour in self.side.hands.behaviours.values()}


def parade(*things, rival=None, tiles=(64, 32), **keys):
    bases = thing("control-center", 0, 40, 40), thing("control-center", 1, tiles[0] * 16 - 40, 40)
    return Parade(world(*things, *bases, ruleset="arms.toml", tiles=list(tiles), **keys), rival)


def wall(gap):
    """A cliff from x = 400 to 448, with an opening of so many tiles from y = 240."""
    return "\n".join(
        "".join("#" if 25 <= x < 28 and not 15 <= y < 15 + gap else "." for x in range(64)) for y in range(32)
    )
