"""Which known objects form a group, and which of the earlier groups each one continues.

A group's heir is the new group that got most of its members, or else the one with the lowest object id.
An heir of several groups takes the id of the one that gave it most members, or else of the oldest.
Any other group gets an id that was never used before.
"""

import numpy as np

from sorts.model.kernel import Table, kernel
from sorts.model.view import AWAY, NEUTRAL, NOBODY
from sorts.perception.proximity import Ints, Longs, Points, link, link_scratch
from sorts.perception.vision import Vision

_NEUTRALS = {"none": (False, False), "minerals": (True, False), "all": (True, True)}  # minerals, the others


class Grouping:
    """Keeps each track's `group` and `slot`. After `regroup`, slots count the groups from 0."""

    def __init__(self, types: Table) -> None:
        self._types = types
        self._slots = 0
        self._next_id = 0
        self._make_room(0)

    def regroup(self, known: Table, tracks: Table, tick: int, vision: Vision) -> int:
        """Return the number of groups."""
        if len(known) + self._slots > len(self._classes):
            self._make_room(2 * (len(known) + self._slots))
        minerals, others = _NEUTRALS[vision.neutrals]
        xy, classes, labels, work = self._xy, self._classes, self._labels, self._work
        free = _classify(
            known, tracks, self._types, tick, bool(vision.owner_grouping), minerals, others, xy, classes, work
        )
        labels = labels[:free]
        if vision.grouping_radius > 0:
            count = link(xy, classes, float(vision.grouping_radius), labels, *self._scratch)
        else:  # individuals, even where two share a spot
            labels[:], count = np.arange(free), free
        self._slots, self._next_id = _inherit(known, tracks, labels, count, self._slots, self._next_id, work)
        return self._slots

    def new_group(self) -> tuple[int, int]:
        """An unused id and slot."""
        self._next_id += 1
        self._slots += 1
        return self._next_id - 1, self._slots - 1

    def _make_room(self, size: int) -> None:
        self._xy = np.empty((size, 2))
        self._classes = np.empty(size, np.int64)
        self._labels = np.empty(size, np.int64)
        self._work = np.empty((10, size), np.int32)
        self._scratch = link_scratch(size)


@kernel
def _classify(
    known: Table,
    tracks: Table,
    types: Table,
    tick: int,
    by_owner: bool,
    minerals: bool,
    other_neutrals: bool,
    xy: Points,
    classes: Longs,
    work: Ints,
) -> int:
    """List the place, class and id of each object that proximity is free to group. Return how many."""
    ids = work[0]
    free = 0
    for row in range(len(known)):
        thing = known[row]
        track = tracks[thing["id"]]
        if thing["side"] == NEUTRAL and not (
            minerals if types[thing["type"]]["resource"] else other_neutrals
        ):
            track["group"] = track["slot"] = NOBODY
        elif not (track["held"] or (thing["activity"] == AWAY and track["slot"] != NOBODY)):
            kind = 0 if by_owner else thing["type"]
            classes[free] = (thing["owner"] * len(types) + kind) * 2 + (track["last_seen"] < tick)
            xy[free, 0], xy[free, 1], ids[free] = thing["x"], thing["y"], thing["id"]
            free += 1
    return free


@kernel
def _inherit(
    known: Table, tracks: Table, labels: Longs, count: int, slots: int, next_id: int, work: Ints
) -> tuple[int, int]:
    """Turn labels into group ids. Return the number of groups and the next unused id."""
    ids, following = work[0], work[1]  # of each free object
    first, new_id, claim = work[2], work[3], work[4]  # of each label
    old_id, heir, share, tally, tallied = work[5], work[6], work[7], work[8], work[9]  # of each slot
    for slot in range(slots):
        heir[slot] = tallied[slot] = NOBODY
        share[slot] = 0
    for label in range(count):
        first[label] = NOBODY
    for i in range(len(labels)):
        following[i] = first[labels[i]]
        first[labels[i]] = i

    for label in range(count):
        i = first[label]
        while i != NOBODY:
            track = tracks[ids[i]]
            slot = track["slot"]
            if slot != NOBODY:
                tally[slot] = tally[slot] + 1 if tallied[slot] == label else 1
                tallied[slot], old_id[slot] = label, track["group"]
                if tally[slot] > share[slot]:
                    heir[slot], share[slot] = label, tally[slot]
            track["slot"] = label
            i = following[i]

    # Held objects, and builders that are away, go with their group's heir.
    i = 0
    for row in range(len(known)):
        track = tracks[known[row]["id"]]
        slot = track["slot"]
        if i < len(labels) and ids[i] == known[row]["id"]:
            i += 1
        elif slot != NOBODY:
            if heir[slot] == NOBODY:
                heir[slot], old_id[slot] = count, track["group"]
                count += 1
            share[slot] += 1
            track["slot"] = heir[slot]

    for label in range(count):
        claim[label] = 0
    for slot in range(slots):
        label = heir[slot]
        if label != NOBODY and (
            share[slot] > claim[label] or (share[slot] == claim[label] and old_id[slot] < new_id[label])
        ):
            claim[label], new_id[label] = share[slot], old_id[slot]
    for label in range(count):
        if claim[label] == 0:
            new_id[label] = next_id
            next_id += 1
    for row in range(len(known)):
        track = tracks[known[row]["id"]]
        if track["slot"] != NOBODY:
            track["group"] = new_id[track["slot"]]
    return count, next_id
