"""Small irregular obstacles that leave the ground in one piece."""

from random import Random

import numpy as np
from numpy.typing import NDArray

from sorts.games.orts.scenario import Cliffs
from sorts.model.view import CLIFF

_MOAT = 2  # tiles of ground between one blob and the next, or the edge
_AROUND = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))


def grow_cliffs(
    terrain: NDArray[np.int8], keep: NDArray[np.bool_], cliffs: Cliffs, symmetric: bool, random: Random
) -> None:
    """Add blobs off the tiles in `keep`. No blob has a hole or touches another, so none encloses ground."""
    rows, columns = terrain.shape
    barred = np.ones_like(keep)
    barred[_MOAT:-_MOAT, _MOAT:-_MOAT] = keep[_MOAT:-_MOAT, _MOAT:-_MOAT]
    if symmetric:
        barred |= barred[::-1, ::-1]
        barred[rows // 2 - _MOAT : rows // 2 + _MOAT + 1, columns // 2 - _MOAT : columns // 2 + _MOAT + 1] = (
            True
        )

    def raise_cliff(j: int, i: int) -> None:
        terrain[j, i] = CLIFF
        barred[max(j - _MOAT, 0) : j + _MOAT + 1, max(i - _MOAT, 0) : i + _MOAT + 1] = True

    for j, i in np.argwhere(terrain == CLIFF).tolist():
        raise_cliff(j, i)
    wanted = int(cliffs.share * terrain.size)
    for _ in range(terrain.size):
        start = int(random.random() * rows), int(random.random() * columns)
        if wanted <= 0 or barred[start]:
            continue
        size = cliffs.blob[0] + int(random.random() * (cliffs.blob[1] - cliffs.blob[0] + 1))
        blob = _blob(start, size, barred, random)
        image = [(rows - 1 - j, columns - 1 - i) for j, i in blob] if symmetric else []
        if len(blob) >= cliffs.blob[0] and all(
            abs(j - v) > _MOAT or abs(i - u) > _MOAT for j, i in blob for v, u in image
        ):
            for j, i in blob + image:
                raise_cliff(j, i)
            wanted -= len(blob + image)


def _blob(
    start: tuple[int, int], size: int, barred: NDArray[np.bool_], random: Random
) -> list[tuple[int, int]]:
    blob = [start]
    for _ in range(8 * size):
        if len(blob) == size:
            break
        j, i = blob[int(random.random() * len(blob))]
        dj, di = _AROUND[2 * int(random.random() * 4)]
        tile = j + dj, i + di
        ring = [(tile[0] + dj, tile[1] + di) in blob for dj, di in _AROUND]
        # A tile that touches the blob in two separate places would close a hole.
        if tile not in blob and not barred[tile] and sum(ring[n] and not ring[n - 1] for n in range(8)) == 1:
            blob.append(tile)
    return blob
