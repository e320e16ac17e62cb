"""Who goes where, at the least total cost. Importing scipy's solver would take as long as a short game."""

import math

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import kernel

Floats = NDArray[np.float64]
Longs = NDArray[np.int64]

_NONE = -1


def assign(costs: Floats) -> tuple[Longs, Longs]:
    """Rows in rising order and their columns, as `scipy.optimize.linear_sum_assignment` gives them."""
    if not np.isfinite(costs).all():
        raise ValueError("costs must be finite")
    tall = costs.shape[0] > costs.shape[1]
    wide = np.ascontiguousarray(costs.T if tall else costs, np.float64)
    links = np.full((4, wide.shape[1]), _NONE, np.int64)
    _augment(wide, np.zeros((3, wide.shape[1])), links)
    row_of, column_of = links[:2]
    if tall:
        rows = (row_of != _NONE).nonzero()[0]
        return rows, row_of[rows]
    return np.arange(len(costs)), column_of[: len(costs)]


@kernel
def _augment(costs: Floats, figures: Floats, links: Longs) -> None:
    """Jonker and Volgenant's method: each row in turn takes the shortest augmenting path to a free column."""
    rows, columns = costs.shape
    row_price, column_price, distance = figures[0], figures[1], figures[2]
    row_of, column_of, reached_from, order = links[0], links[1], links[2], links[3]
    for new in range(rows):
        for column in range(columns):
            order[column], distance[column] = column, math.inf
        row, settled, least, column = new, 0, 0.0, 0
        while row != _NONE:
            nearest = settled
            for place in range(settled, columns):
                column = order[place]
                through = least + costs[row, column] - row_price[row] - column_price[column]
                if through < distance[column]:
                    distance[column], reached_from[column] = through, row
                if distance[column] < distance[order[nearest]]:
                    nearest = place
            column = order[nearest]
            order[nearest], order[settled] = order[settled], column
            row, least, settled = row_of[column], distance[column], settled + 1
        row_price[new] += least
        for passed in order[: settled - 1]:
            row_price[row_of[passed]] += least - distance[passed]
            column_price[passed] -= least - distance[passed]
        while row != new:
            row = row_of[column] = reached_from[column]
            column_of[row], column = column, column_of[row]
