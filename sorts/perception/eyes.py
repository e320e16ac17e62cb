"""One player's perception: remember, group, summarize, attend."""

from collections.abc import Iterable

import numpy as np

from sorts.model.kernel import Table, blank_table
from sorts.model.view import NOBODY, OWN, Setting, View
from sorts.perception.attention import attend
from sorts.perception.grouping import Grouping
from sorts.perception.memory import Memory
from sorts.perception.proximity import Ints, Longs
from sorts.perception.summary import GROUP, summarize
from sorts.perception.vision import FEATURES, SECTORS, Vision


class Perception:
    """Call `see` once a tick. Every array but `last_seen` is made afresh, so an earlier one can be kept."""

    groups: Table  # of GROUP: all of them
    attended: Table  # of GROUP, nearest the focus first
    feature_groups: Longs  # [feature, sector]: unattended groups in the viewfield
    feature_members: Longs  # [feature, sector]: their members

    def __init__(self, setting: Setting, vision: Vision) -> None:
        self.vision = vision
        self._types = setting.types.table
        self._memory = Memory(setting)
        self._grouping = Grouping(self._types)
        self._tick = 0
        self._work = np.empty((2, 0), np.int64)
        self._last_found: dict[tuple[int, int], int] = {}
        self.groups = self.attended = np.zeros(0, GROUP)
        self.feature_groups, self.feature_members = np.zeros((2, len(FEATURES), SECTORS), np.int64)

    def see(self, view: View) -> None:
        self._tick = view.tick
        self._memory.update(view, self.vision.memory_ticks)
        self.refresh()

    def refresh(self) -> None:
        """Regroup and attend again within the tick, after a change of vision, a hold or a release."""
        vision, known, tracks = self.vision, self._memory.known, self._memory.tracks
        if len(known) > self._work.shape[1]:
            self._work = np.empty((2, 2 * len(known)), np.int64)
        count = self._grouping.regroup(known, tracks, self._tick, vision)
        self.groups = blank_table(count, GROUP)
        summarize(known, tracks, self._types, self._tick, self.groups, self._work)
        attended = blank_table(count, GROUP)
        maps = np.zeros((2, len(FEATURES), SECTORS), np.int64)
        (focus_x, focus_y), (center_x, center_y) = vision.focus, vision.center
        count = attend(
            self.groups,
            (float(focus_x), float(focus_y)),
            (float(center_x), float(center_y), float(vision.view_width), float(vision.view_height)),
            int(min(vision.attended_groups, count)),
            bool(vision.viewfield_limits_attention),
            bool(vision.ordered_stay_attended),
            attended,
            maps,
            tracks,
            self._work,
        )
        self.attended, self.feature_groups, self.feature_members = attended[:count], maps[0], maps[1]

    @property
    def known(self) -> Table:
        """An OBJECT for everything in sight or remembered, by rising id."""
        return self._memory.known

    @property
    def known_rows(self) -> Ints:
        """For every id given out so far, its row in `known`, or NOBODY."""
        return self._memory.known_rows

    @property
    def tracks(self) -> Table:
        """A TRACK for each id."""
        return self._memory.tracks

    @property
    def last_seen(self) -> Ints:
        """[tile y, tile x]: the tick when it was last in sight, or -1."""
        return self._memory.last_seen

    @property
    def census(self) -> Longs:
        """[side, type]: how many there are. An enemy unit counts until it is seen to die."""
        return self._memory.census

    @property
    def strength(self) -> Longs:
        """[side]: the summed strength of the soldiers in the census."""
        return self._memory.strength

    def members(self, group_id: int) -> Ints:
        """The ids of a group's members, rising; none if it is gone."""
        if group_id < 0:
            return np.zeros(0, np.int32)
        ids: Ints = (self._memory.tracks["group"] == group_id).nonzero()[0].astype(np.int32)
        return ids

    def group_of(self, object_id: int) -> int:
        """The id of an object's group, or NOBODY."""
        tracks = self._memory.tracks
        return int(tracks["group"][object_id]) if 0 <= object_id < len(tracks) else NOBODY

    def hold(self, ids: Iterable[int], into: int | None = None) -> int:
        """Freeze own objects as one group, or add them to the group `into`, and return the group's id.

        Exactly the members of one group keep its id. Ids that are not of living own objects are passed over,
        and NOBODY is returned if that leaves none. `members` and `group_of` show the change at once, and the
        tables after the next `refresh`.
        """
        tracks = self._memory.tracks
        chosen = np.unique(np.fromiter(ids, np.int64))
        chosen = chosen[(chosen >= 0) & (chosen < len(tracks))]
        chosen = chosen[tracks["alive"][chosen] & (tracks["side"][chosen] == OWN)]
        hosts = self.members(NOBODY if into is None else into)
        if len(hosts) and tracks["side"][hosts[0]] != OWN:
            raise ValueError(f"Group {into} is not the player's own")
        if not len(hosts) and not len(chosen):
            return NOBODY
        if not len(hosts) and np.array_equal(chosen, self.members(self.group_of(chosen[0]))):
            hosts = self.members(self.group_of(chosen[0]))
        group_id, slot = tracks[["group", "slot"]][hosts[0]] if len(hosts) else self._grouping.new_group()
        tracks["group"][chosen], tracks["slot"][chosen] = group_id, slot
        tracks["held"][chosen] = tracks["held"][hosts] = True
        return int(group_id)

    def release(self, group_id: int) -> None:
        """Let a held group split and merge again."""
        self._memory.tracks["held"][self.members(group_id)] = False

    def find_feature(self, feature: str | int, sector: int) -> tuple[int, int] | None:
        """The place of an unattended group with this feature in this sector. Repeated calls take turns."""
        number = FEATURES.index(feature) if isinstance(feature, str) else feature
        groups = self.groups
        found = groups[
            (groups["sector"] == sector) & ~groups["attended"] & (groups["features"] >> number & 1 > 0)
        ]
        if not len(found) or sector == NOBODY:
            return None
        later = found[found["id"] > self._last_found.get((number, sector), NOBODY)]
        turn = later if len(later) else found
        group = turn[turn["id"].argmin()]
        self._last_found[number, sector] = int(group["id"])
        return int(group["x"]), int(group["y"])
