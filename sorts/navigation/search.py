"""Jump point search over precomputed straight jumps, then string pulling.

After Harabor and Grastien, "Improving Jump Point Search" (2014), without corner cutting. Only cells just past
the end of a wall enter the heap; the way from one to the next runs diagonally first, then straight.
"""

from collections.abc import Callable
from typing import Any, Final, cast

import numpy as np

from sorts.model.kernel import Table, kernel
from sorts.navigation.grid import EAST, NORTH, SOUTH, WEST, Free, Ints, Jumps, in_sight

NODE = np.dtype([("cost", "f4"), ("parent", "i4"), ("search", "i4"), ("place", "i4"), ("heading", "i4")])
ENTRY = np.dtype([("rank", "f4"), ("cell", "i4")])

_CLOSED: Final = -1  # a node's `place`, once it has left the heap
_ANY: Final = 4  # the start's heading
_DIAGONAL: Final = 2**0.5
whole: Final = cast(Callable[[Any], int], np.int64)  # one width of integer, so each kernel compiles once


@kernel
def _rise(nodes: Table, heap: Table, place: int, cell: int, rank: float) -> None:
    while place > 0 and heap[(place - 1) >> 1]["rank"] > rank:
        above = (place - 1) >> 1
        heap[place] = heap[above]
        nodes[heap[place]["cell"]]["place"] = place
        place = above
    heap[place]["rank"] = rank
    heap[place]["cell"] = cell
    nodes[cell]["place"] = place


@kernel
def _close_first(nodes: Table, heap: Table, size: int) -> None:
    """Take the first entry off the heap, leaving `size` entries."""
    first, place = heap[0]["cell"], whole(0)
    while 2 * place + 1 < size:
        below = 2 * place + 1
        below += below + 1 < size and heap[below + 1]["rank"] < heap[below]["rank"]
        heap[place] = heap[below]
        nodes[heap[place]["cell"]]["place"] = place
        place = below
    _rise(nodes, heap, place, whole(heap[size]["cell"]), np.float64(heap[size]["rank"]))
    nodes[first]["place"] = _CLOSED


@kernel
def _octile(dx: int, dy: int) -> float:
    dx, dy = abs(dx), abs(dy)
    return float(max(dx, dy) + (_DIAGONAL - 1) * min(dx, dy))


@kernel
def search(
    free: Free,
    width: int,
    jumps: Jumps,
    nodes: Table,
    heap: Table,
    number: int,
    start: int,
    goal: int,
) -> None:
    """Leave the shortest chain of parents from `goal` back to `start`, which must be connected.

    Nodes that carry another search `number` count as unvisited.
    """
    goal_x, goal_y = goal % width, goal // width
    first = nodes[start]
    first["cost"], first["parent"], first["search"], first["heading"] = 0, start, number, _ANY
    heap[0]["cell"], size = start, 1
    while size:
        cell = whole(heap[0]["cell"])
        if cell == goal:
            return
        size -= 1
        _close_first(nodes, heap, size)
        came, so_far = nodes[cell]["heading"], nodes[cell]["cost"]
        from_x, from_y = cell % width, cell // width
        for quadrant in range(4):
            sx, sy = 1 - 2 * (quadrant & 1), 1 - (quadrant & 2)
            across, down = (EAST if sx > 0 else WEST), (SOUTH if sy > 0 else NORTH)
            if came == across:
                turns = free[cell + sy * width] and not free[cell + sy * width - sx]
            elif came == down:
                turns = free[cell + sx] and not free[cell + sx - sy * width]
            elif came == _ANY:
                turns = True
            else:
                continue
            at, x, y, walked = cell, from_x, from_y, np.float64(so_far)
            while True:
                for axis in range(2):
                    heading = down if axis else across
                    run = whole(jumps[at, heading])
                    ahead = (goal_y - y) * sy if axis else (goal_x - x) * sx
                    if (x == goal_x if axis else y == goal_y) and 0 <= ahead <= abs(run):
                        run = ahead
                    elif run <= 0 or not (turns or heading == came):
                        continue
                    to_x, to_y = (x, y + run * sy) if axis else (x + run * sx, y)
                    to, cost = to_y * width + to_x, walked + run
                    node = nodes[to]
                    if node["search"] != number:
                        node["search"], node["place"] = number, size
                        size += 1
                    elif node["place"] == _CLOSED or node["cost"] <= cost + 1e-3:
                        continue
                    node["cost"], node["parent"], node["heading"] = cost, cell, heading
                    rank = cost + _octile(goal_x - to_x, goal_y - to_y)
                    _rise(nodes, heap, whole(node["place"]), to, rank)
                if not (turns and free[at + sx] and free[at + sy * width] and free[at + sx + sy * width]):
                    break
                at, x, y, walked = at + sx + sy * width, x + sx, y + sy, walked + _DIAGONAL


@kernel
def pull_string(free: Free, width: int, nodes: Table, start: int, goal: int, out: Ints) -> int:
    """Write as (x, y), goal first, the corners of the chain that sight cannot skip. Returns how many."""
    count, anchor, last, cell = 1, goal, goal, goal
    out[0, 0], out[0, 1] = goal % width - 1, goal // width - 1
    while cell != start:
        parent = whole(nodes[cell]["parent"])
        dx, dy = cell % width - parent % width, cell // width - parent // width
        bend = parent + min(abs(dx), abs(dy)) * ((1 if dx > 0 else -1) + (width if dy > 0 else -width))
        for corner in (bend, parent):
            if corner != last and not in_sight(free, width, anchor, corner):
                anchor = last
                out[count, 0], out[count, 1] = last % width - 1, last // width - 1
                count += 1
            last = corner
        cell = parent
    out[count, 0], out[count, 1] = start % width - 1, start // width - 1
    return count + (start != goal)
