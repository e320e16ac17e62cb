"""What is known of a grid before any search: jump distances, connected regions and lines of sight.

The grid has a blocked border and is stored flat, so a cell is one number and a direction is an offset.
"""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from sorts.model.kernel import kernel

Free = NDArray[np.bool_]
Jumps = NDArray[np.int16]  # [cell, heading]: steps to the next jump point, or minus the steps before a wall
Ints = NDArray[np.int32]

EAST: Final = 0
SOUTH: Final = 1
WEST: Final = 2
NORTH: Final = 3

NOWHERE: Final = -1


@kernel
def _sweep(free: Free, jumps: Jumps, last: int, length: int, ahead: int, side: int, heading: int) -> None:
    """Fill in one line's jumps, backward from its last cell. A jump point is just past a wall's end."""
    run = 0
    for back in range(length):
        cell = last - back * ahead
        jumps[cell, heading] = run
        if not free[cell]:
            run = 0
        elif (free[cell + side] and not free[cell + side - ahead]) or (
            free[cell - side] and not free[cell - side - ahead]
        ):
            run = 1
        else:
            run += 1 if run > 0 else -1


@kernel
def region(links: Ints, cell: int) -> int:
    """The same number for all the free cells that can reach each other."""
    while links[cell] != cell:
        links[cell] = links[links[cell]]
        cell = int(links[cell])
    return cell


@kernel
def _link_regions(free: Free, width: int, links: Ints) -> None:
    """Union-find over runs of free cells."""
    above, here, linked, run = free, free[width:], links[width:], 0
    for n in range(len(free) - 2 * width):
        run = run if here[n] and here[n - 1] else n + width
        linked[n] = run
        if here[n] and above[n] and not (here[n - 1] and above[n - 1]):
            links[region(links, n + width)] = region(links, n)


@kernel
def take_in(passable: Free, free: Free, jumps: Jumps, links: Ints, stale: Free) -> None:
    """Copy a grid into its border, and measure again the rows and columns near a change."""
    rows, columns = passable.shape
    width, changed = columns + 2, False
    for y in range(rows):
        given, kept, differs = passable[y], free[(y + 1) * width + 1 :], False
        for x in range(columns):
            differs |= given[x] != kept[x]
        for x in range(columns * differs):
            if given[x] != kept[x]:
                kept[x], changed = given[x], True
                for near in range(3):
                    stale[0, y + near] = stale[1, x + near] = True
    for axis in range(2):
        lines, length, ahead, side = (columns, rows, width, 1) if axis else (rows, columns, 1, width)
        for line in range(1, lines + 1):
            if stale[axis, line]:
                stale[axis, line] = False
                _sweep(free, jumps, line * side + length * ahead, length, ahead, side, EAST + axis)
                _sweep(free, jumps, line * side + ahead, length, -ahead, side, WEST + axis)
    if changed:
        _link_regions(free, width, links)


@kernel
def nearest_free(free: Free, width: int, links: Ints, x: float, y: float, limit: int, joined_to: int) -> int:
    """The free cell nearest (x, y), within `limit` cells, that can reach `joined_to` (if that is a cell)."""
    height = len(free) // width
    cx, cy = int(x + 0.5), int(y + 0.5)
    best, least = NOWHERE, np.inf
    for ring in range(limit + 1):
        if ring - 0.5 > least:
            break
        for row in range(max(cy - ring, 0), min(cy + ring + 1, height)):
            for column in range(cx - ring, cx + ring + 1, 1 if abs(row - cy) == ring else 2 * ring):
                cell = row * width + column
                if 0 <= column < width and free[cell]:
                    distance = np.sqrt((column - x) * (column - x) + (row - y) * (row - y))
                    if distance < least and (
                        joined_to == NOWHERE or region(links, cell) == region(links, joined_to)
                    ):
                        best, least = cell, distance
    return best


@kernel
def in_sight(free: Free, width: int, start: int, end: int) -> bool:
    """Whether every cell that the line between two centres touches, even at a corner, is free."""
    dx, dy = end % width - start % width, end // width - start // width
    step_x, step_y = (1 if dx > 0 else -1), (width if dy > 0 else -width)
    dx, dy = abs(dx), abs(dy)
    cell, error = start, dx - dy
    while cell != end:
        if error > 0:
            cell += step_x
            error -= 2 * dy
        elif error < 0:
            cell += step_y
            error += 2 * dx
        else:
            if not (free[cell + step_x] and free[cell + step_y]):
                return False
            cell += step_x + step_y
            error += 2 * (dx - dy)
        if not free[cell]:
            return False
    return True
