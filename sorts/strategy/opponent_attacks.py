"""Notice the attacks on a player's bases: when each began, where, and with what."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Final

import numpy as np

from sorts.model.kernel import Table
from sorts.model.view import ENEMY, NOBODY, OWN, Setting, View

_NEAR: Final = 22  # tiles from an own building, so as to take in an army that is posted before it
_CALM: Final = 320  # ticks that part two attacks
_PARTY: Final = 3  # fewer workers than this are scouts
_MOST: Final = 4  # later attacks follow from how the game went, and not from habit


@dataclass
class Onset:
    tick: int
    place: complex
    ended: int
    attackers: dict[int, int] = field(default_factory=dict)  # types by id

    @property
    def force(self) -> Counter[int]:
        return Counter(self.attackers.values())


class AttackWatch:
    def __init__(self, setting: Setting) -> None:
        self._types, self._near = setting.types.table, _NEAR * setting.tile
        self._fighters = self._types["armed"] & ~self._types["building"]
        self.attacks: list[Onset] = []
        self.latest = -_CALM  # the tick on which attackers were last seen

    def see(self, view: View, objects: Table) -> None:
        """`objects` are all that are known, as the enemy's own buildings may be in the fog."""
        types, sides, kinds = self._types, objects["side"], objects["type"]
        foes = np.flatnonzero((sides == ENEMY) & self._fighters[kinds] & (view.rows[objects["id"]] != NOBODY))
        if not len(foes):
            return
        places = objects["x"] + 1j * objects["y"]
        ours, theirs = (
            np.abs(places[foes, None] - places[(sides == side) & types["building"][kinds]]).min(
                1, initial=np.inf
            )
            for side in (OWN, ENEMY)
        )
        foes = foes[ours < np.minimum(theirs, self._near)]
        if len(foes) < _PARTY:
            foes = foes[types["soldier"][kinds[foes]]]
        if not len(foes):
            return
        self.latest = view.tick
        if not self.attacks or view.tick - self.attacks[-1].ended > _CALM:
            if len(self.attacks) == _MOST:
                return
            self.attacks.append(Onset(view.tick, complex(places[foes].mean()), view.tick))
        onset = self.attacks[-1]
        onset.ended = view.tick
        if view.tick - onset.tick <= _CALM:  # what comes later is reinforcement
            onset.attackers |= zip(objects["id"][foes].tolist(), kinds[foes].tolist(), strict=True)
