"""Gestalt grouping by proximity: points of one class chain together when no farther apart than a radius.

Points fall into square cells a little wider than the radius, so only neighbouring cells need comparing.
The rows of cells are wound around a ring of buckets, so the extent of the data costs nothing. Strangers may
share a bucket, which costs only time: every link rests on a measured distance.
"""

import math
from typing import Any, Final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sorts.model.kernel import kernel

Points = NDArray[np.float64]
Longs = NDArray[np.int64]
Ints = NDArray[np.int32]
Places = NDArray[np.uint32]  # unsigned, which spares a test for negative indices

NOT_FINITE: Final = -1

_CELLS_PER_RADIUS: Final = 0.987654321  # under 1 to allow for rounding; odd, to scatter regular patterns
_ISOLATED: Final = 2.0**54  # this many cells out, two different coordinates are never within the radius
_SCATTER: Final = 0x4F1BBCDCBFA53E0B  # a multiplicative hash
_ROW_STRIDE: Final = 0.414214  # of the ring; irrational, and unrelated to the hash, so rows spread evenly
_CROWD: Final = 12  # a run this long is worth testing as a whole
_BUCKETS_PER_POINT: Final = 4  # at least, and fewer than twice as many


def group(xy: ArrayLike, classes: ArrayLike, radius: float) -> Longs:
    """A group label for each row of `xy`, counting from 0 in order of first appearance.

    Two points of the same class that are no farther apart than `radius` share a group, and this chains.
    """
    points, kinds = np.asarray(xy, np.float64, order="C"), np.asarray(classes)
    if points.shape != (0,) and (points.ndim != 2 or points.shape[1] != 2):
        raise ValueError(f"xy must have the shape (n, 2), not {points.shape}")
    count = len(points)
    if kinds.shape != (count,):
        raise ValueError(f"classes must have the shape ({count},), one for each point, not {kinds.shape}")
    if not radius >= 0:
        raise ValueError(f"radius must be 0 or more, not {radius}")
    if kinds.dtype.kind not in "iub":
        if (kinds != kinds).any():
            raise ValueError("classes must not hold NaN")
        kinds = np.unique(kinds, return_inverse=True)[1]
    labels = np.empty(count, np.int64)
    kinds = np.ascontiguousarray(kinds, np.int64)
    if count and link(points, kinds, float(radius), labels, *link_scratch(count)) == NOT_FINITE:
        raise ValueError("xy must be finite, but holds NaN or infinity")
    return labels


def link_scratch(count: int) -> tuple[Points, Places]:
    """Working space for `link` on up to this many points."""
    return np.empty((count, 3)), np.empty((2 * _BUCKETS_PER_POINT + 5) * count + 32, np.uint32)


@kernel
def link(xy: Points, classes: Longs, radius: float, labels: Longs, ring: Points, scratch: Places) -> int:
    """Fill `labels` as `group` does, and return the number of groups, or NOT_FINITE."""
    count = len(labels)
    bits = 4
    while 1 << bits < _BUCKETS_PER_POINT * count:
        bits += 1
    mask, per_row = (1 << bits) - 1, int((1 << bits) * _ROW_STRIDE) | 1
    # By place on the ring. A negative place counts from the end, which closes the ring.
    # A row of `ring` is x, y, and the square of how far its run reaches from the run's first point.
    ring, kinds, source, bucket_at = ring[:count], labels, scratch[:count], scratch[count : 2 * count]
    parent, run = scratch[2 * count : 3 * count], scratch[3 * count : 4 * count]
    spare = scratch[4 * count : 5 * count]
    # Bucket b will start at starts[b + 2]; the first two entries repeat the last two buckets.
    starts = scratch[5 * count : 5 * count + mask + 4].view(np.int32)
    buckets = starts[2:]

    bucket_of, scale = spare, _CELLS_PER_RADIUS / radius
    for i in range(count):
        x, y = xy[i, 0], xy[i, 1]
        if abs(x * scale) + abs(y * scale) < _ISOLATED:
            cell = math.floor(x * scale) + math.floor(y * scale) * per_row
        elif math.isfinite(x) and math.isfinite(y):
            cell = _far_cell(x, scale) + _far_cell(y, scale) * per_row
        else:
            return NOT_FINITE
        bucket_of[i] = (cell + ((classes[i] ^ classes[i] >> 32) * _SCATTER >> 63 - bits)) & mask
    _sort(bucket_of, buckets, source)
    starts[0], starts[1] = buckets[mask - 1] - count, buckets[mask] - count
    for i in range(count):
        point = source[i]
        ring[i, 0], ring[i, 1], ring[i, 2] = xy[point, 0], xy[point, 1], 0.0
        kinds[i], bucket_at[i], parent[i], run[i] = classes[point], bucket_of[point], i, 0
    _join(ring, kinds, bucket_at, starts, per_row, radius, parent, run, spare)

    root_of, label_of, groups = spare, run, 0
    for i in range(count):  # a parent always comes before its children
        root_of[source[i]] = parent[i] = parent[parent[i]]
        label_of[i] = count
    for i in range(count):
        label = min(label_of[root_of[i]], groups)
        label_of[root_of[i]] = labels[i] = label
        groups += label == groups
    return groups


@kernel
def _sort(bucket_of: Places, starts: Ints, source: Places) -> None:
    """A counting sort: `source` lists the points by bucket, and `starts` says where each bucket begins."""
    for bucket in range(len(starts)):
        starts[bucket] = 0
    for i in range(len(source)):
        starts[bucket_of[i]] += 1
    total = 0
    for bucket in range(len(starts)):
        total += starts[bucket]
        starts[bucket] = total
    for i in range(len(source)):
        place = np.uint32(starts[bucket_of[i]] - 1)
        starts[bucket_of[i]], source[place] = place, i


@kernel
def _join(
    ring: Points,
    kinds: Longs,
    bucket_at: Places,
    starts: Ints,
    per_row: int,
    radius: float,
    parent: Places,
    run: Places,
    busy: Places,
) -> None:
    """Union-find over neighbours. Mispredicted branches are most of its cost, so it decides by arithmetic."""
    count, reach, mask = len(ring), radius * radius, len(starts) - 4
    for sweep in range(2):
        listed = 0
        for i in range(count):  # pass over those with no neighbour, or just one that is out of reach
            low, high = _neighbours(starts, bucket_at[i], i, sweep, per_row, mask)
            j = np.uint32(max(high - 1, 0))
            near = (ring[j, 0] - ring[i, 0]) ** 2 + (ring[j, 1] - ring[i, 1]) ** 2 <= reach
            busy[np.uint32(listed)] = i
            listed += high - low + (near | (high <= 0)) > 1
        for k in range(listed):
            i = busy[k]
            low, high = _neighbours(starts, bucket_at[i], i, sweep, per_row, mask)
            x, y, mine = ring[i, 0], ring[i, 1], _root(parent, i)
            while high > low:
                high -= 1
                near = (ring[high, 0] - x) ** 2 + (ring[high, 1] - y) ** 2 <= reach
                linked, theirs = near & (kinds[i] == kinds[high]), np.int64(parent[parent[high]])
                if (linked & (theirs != mine)) | (parent[theirs] != theirs):
                    theirs = parent[high] = _root(parent, high)
                    if linked:
                        parent[max(mine, theirs)] = theirs = mine = min(mine, theirs)
                # `run` counts the points just before one that are in its group: a crowd is passed in a step.
                passed = theirs == mine
                if run[high] >= _CROWD and not passed:
                    first = high - run[high]
                    away = math.sqrt((ring[first, 0] - x) ** 2 + (ring[first, 1] - y) ** 2)
                    passed = away * _CELLS_PER_RADIUS > radius + math.sqrt(ring[high, 2])
                high -= run[high] * passed
            parent[i] = mine
            if sweep == 0 and i > 0:
                run[i] = (run[i - 1] + 1) * (parent[parent[i - 1]] == mine)
                first = i - np.int64(run[i])
                extent = (ring[first, 0] - x) ** 2 + (ring[first, 1] - y) ** 2
                ring[i, 2] = max(ring[i - 1, 2], extent) if run[i] else 0.0


@kernel
def _neighbours(
    starts: Ints, bucket: int, place: int, sweep: int, per_row: int, mask: int
) -> tuple[Any, Any]:
    """The places to meet: first those before it in its cell and to the left, then the cells above."""
    if sweep == 0:
        return np.int64(starts[bucket + 1]), np.int64(place)
    above = np.uint32((bucket - per_row + 1) & mask)
    return np.int64(starts[above]), np.int64(starts[above + 3])


@kernel
def _far_cell(coordinate: float, scale: float) -> int:
    """A column or row; or, too many radii from the origin to count them, a hash of the coordinate."""
    if abs(coordinate * scale) < _ISOLATED:
        return math.floor(coordinate * scale)
    pattern = int(np.float64(coordinate + 0.0).view(np.int64))  # adding 0.0 turns -0.0 into 0.0
    return (pattern ^ pattern >> 32) * _SCATTER >> 32


@kernel
def _root(parent: Places, place: Any) -> np.int64:
    root = parent[parent[place]]
    while parent[root] != root:
        parent[root] = parent[parent[root]]
        root = parent[root]
    return np.int64(root)
