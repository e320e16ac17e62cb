"""One player's measures of its opponent and of its own plan, in this game and from earlier ones."""

from typing import TYPE_CHECKING, Final

import numpy as np

from sorts.model.view import ENEMY, OWN, Setting, View
from sorts.perception import Perception
from sorts.strategy.opponent import OpponentModel, Sightings
from sorts.strategy.opponent_attacks import AttackWatch
from sorts.strategy.opponent_base import OpponentBase
from sorts.strategy.tree import Tree
from sorts.strategy.tree_progress import Progress

if TYPE_CHECKING:
    from sorts.strategy.knowledge import Experience, Outcome, Record

REVIEW: Final = 32  # ticks between reviews
_GLANCE: Final = 16  # and between looks for attackers


class Strategist:
    """It needs a tree for all but the habits, and a record to learn from, which may be empty."""

    def __init__(
        self, setting: Setting, perception: Perception, tree: Tree | None, record: "Record | None"
    ) -> None:
        self.setting, self.tree, self.record = setting, tree, record
        self._perception = perception
        self.progress = Progress(tree, setting.types) if tree else None
        self.model: OpponentModel | None = None
        self.base = OpponentBase(setting, perception)
        self.watch = AttackWatch(setting)
        self.sightings = Sightings.of(perception.tracks, setting.types, 0)
        self.reviewed = -REVIEW
        self._buildings = setting.types.table["building"].astype(np.int64)
        self.home = self.forward = 0j  # the frame in which places are remembered
        self._opening: tuple[float, str | None] = (0, None)

    def see(self, view: View) -> None:
        if not self.forward:
            self._begin(view)
        if self.progress and len(view.died):
            for kind, side in self._perception.tracks[["type", "side"]][view.died].tolist():
                if side in (OWN, ENEMY):
                    self.progress.mourn(view.tick, self.setting.types[kind].name, side == OWN)
        if view.tick % _GLANCE == 0:
            self.watch.see(view, self._perception.known)
        # A scout that has just found the base must hear of it before it is sent elsewhere.
        found = self.base.place is None and self._perception.census[ENEMY].dot(self._buildings)
        if found or view.tick - self.reviewed >= REVIEW:
            self._review(view)

    def experience(self, result: "Outcome", ticks: int) -> "Experience":
        from sorts.strategy.knowledge import Attack, Experience

        attacks = []
        for onset in self.watch.attacks:
            place = (onset.place - self.home) / self.forward
            force = {self.setting.types[kind].name: count for kind, count in onset.force.most_common()}
            attacks.append(
                Attack(tick=onset.tick, ahead=round(place.real), aside=round(place.imag), force=force)
            )
        played = tuple(self.progress.played[:16]) if self.progress else ()
        return Experience(
            result=result, ticks=ticks, played=played, opening=self._opening[1], attacks=tuple(attacks)
        )

    def _begin(self, view: View) -> None:
        setting, own = self.setting, view.objects[view.objects["side"] == OWN]
        middle = complex(setting.width, setting.height) / 2
        self.home = complex(own["x"].mean(), own["y"].mean()) if len(own) else middle
        self.forward = (middle - self.home) / abs(middle - self.home) if middle != self.home else 1 + 0j
        if self.tree:
            table = setting.types.table
            start = np.bincount(own["type"], minlength=len(table)) * (table["depot"] | table["harvests"])
            openings = [game.opening for game in self.record or () if game.opening]
            self.model = OpponentModel(self.tree, setting.types, start.tolist(), view.minerals, openings[-8:])

    def _review(self, view: View) -> None:
        self.reviewed = view.tick
        self.sightings = Sightings.of(self._perception.tracks, self.setting.types, view.tick)
        self.base.update(view)
        if self.model is None:
            return
        attack = self.watch.attacks[0] if self.watch.attacks else None
        self.model.weigh(view.tick, self.sightings.made, self.base.look, attack)
        # Later, the lines come to look alike. So the opening on record is the one of which it was surest.
        if attack or self.base.look.share:
            opening = self.model.likeliest(view.tick)[0]
            sureness = self.model.likelihoods()[opening]
            least = 2 / (len(self.model.tree.following(None)) + 1)  # well above an even share
            early = view.tick <= 2 * self.model.tree.strategies[opening].time or self._opening[1] is None
            if early and sureness >= max(least, self._opening[0]):
                self._opening = sureness, opening
