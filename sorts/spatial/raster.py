"""What `scipy.ndimage` and `scipy.sparse.csgraph` would do for a grid. Importing them takes a sixth of a game."""

from typing import Any, TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from sorts.model.kernel import kernel

Mask = NDArray[np.bool_]  # [y, x], as all grids here
Field = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
_Grid = TypeVar("_Grid", bound=NDArray[Any])


def label(mask: Mask, diagonal: bool = False) -> Ints:
    """Number the connected parts from 1, in reading order. The rest is 0."""
    labels = -np.ascontiguousarray(mask, np.int32)
    _fill(labels, diagonal, np.empty((mask.size, 2), np.int64))
    return labels


def dilate(grid: _Grid) -> _Grid:
    """The greatest of each cell and its four neighbours."""
    grown = grid.copy()
    for to, given in ((grown, grid), (grown.T, grid.T)):
        np.maximum(to[1:], given[:-1], out=to[1:])
        np.maximum(to[:-1], given[1:], out=to[:-1])
    return grown


def smooth(field: Field, side: int) -> Field:
    """The mean over a square of odd side, mirrored at the edges."""
    field = np.pad(field, side // 2, "symmetric")
    for axis in (0, 1):
        field = sliding_window_view(field, side, axis).sum(axis=-1)
    return field / side**2


def distance_to(walls: Mask) -> Field:
    """From each cell to the nearest wall, in a straight line. There must be one in each column."""
    rows = np.arange(len(walls), dtype=np.float64)[:, None]
    above = rows - np.maximum.accumulate(np.where(walls, rows, -np.inf))
    below = np.minimum.accumulate(np.where(walls, rows, np.inf)[::-1])[::-1] - rows
    in_column = np.minimum(above, below) ** 2
    least, shift = in_column.copy(), 1
    while shift < walls.shape[1] and shift**2 < least.max():
        np.minimum(least[:, shift:], in_column[:, :-shift] + shift**2, out=least[:, shift:])
        np.minimum(least[:, :-shift], in_column[:, shift:] + shift**2, out=least[:, :-shift])
        shift += 1
    return np.sqrt(least)


def cheapest_walks(firsts: Longs, heads: Longs, prices: Field, starts: Longs) -> tuple[Field, Longs]:
    """Each node's cost from the best start, and the node before it or -1.

    The links from node `n` are those from `firsts[n]` up to `firsts[n + 1]`.
    """
    cost, links = np.full(len(firsts) - 1, np.inf), np.full((3, len(firsts) - 1), -1, np.int64)
    cost[starts] = 0
    _dijkstra(firsts, heads, prices, cost, links)
    return cost, links[0]


@kernel
def _fill(labels: Ints, diagonal: bool, stack: Longs) -> None:
    rows, columns = labels.shape
    count = 0
    for cell in range(rows * columns):
        y, x, size = cell // columns, cell % columns, 0
        if labels[y, x] < 0:
            count += 1
            labels[y, x], stack[0, 0], stack[0, 1], size = count, y, x, 1
        while size:
            size -= 1
            y, x = stack[size, 0], stack[size, 1]
            for j in range(max(y - 1, 0), min(y + 2, rows)):
                for i in range(max(x - 1, 0), min(x + 2, columns)):
                    if labels[j, i] < 0 and (diagonal or i == x or j == y):
                        labels[j, i], stack[size, 0], stack[size, 1] = count, j, i
                        size += 1


@kernel
def _rise(heap: Longs, places: Longs, cost: Field, place: int, node: int) -> None:
    while place and cost[heap[(place - 1) >> 1]] > cost[node]:
        heap[place] = heap[(place - 1) >> 1]
        places[heap[place]], place = place, (place - 1) >> 1
    heap[place], places[node] = node, place


@kernel
def _dijkstra(firsts: Longs, heads: Longs, prices: Field, cost: Field, links: Longs) -> None:
    previous, heap, places, size = links[0], links[1], links[2], 0
    for node in range(len(cost)):
        if cost[node] == 0:
            heap[size], places[node], size = node, size, size + 1
    while size:
        node, place, size = heap[0], 0, size - 1
        while 2 * place + 1 < size:
            below = 2 * place + 1
            below += below + 1 < size and cost[heap[below + 1]] < cost[heap[below]]
            heap[place], places[heap[below]], place = heap[below], place, below
        _rise(heap, places, cost, place, heap[size])
        for link in range(firsts[node], firsts[node + 1]):
            head, through = heads[link], cost[node] + prices[link]
            if through < cost[head]:
                if places[head] < 0:
                    places[head], size = size, size + 1
                cost[head], previous[head] = through, node
                _rise(heap, places, cost, places[head], head)
