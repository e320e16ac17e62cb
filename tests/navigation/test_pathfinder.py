import os
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from sorts.navigation import Pathfinder

MOVINGAI = Path(os.environ.get("SORTS_MOVINGAI", Path(__file__).parents[3] / "shared/data/movingai"))


def grid(*rows):
    return np.array([[mark == "." for mark in row] for row in rows])


def touches_a_wall(passable, a, b):
    """Whether the segment meets the closed square of any blocked cell, by the separating axis test."""
    (x0, x1), (y0, y1) = sorted((a[0], b[0])), sorted((a[1], b[1]))
    ys, xs = np.nonzero(~passable[y0 : y1 + 1, x0 : x1 + 1])
    dx, dy = b - a
    return bool((2 * abs((xs + x0 - a[0]) * dy - (ys + y0 - a[1]) * dx) <= abs(dx) + abs(dy)).any())


def checked_length(passable, path, start, goal):
    assert (tuple(path[0]), tuple(path[-1])) == (tuple(start), tuple(goal))
    assert not any(touches_a_wall(passable, a, b) for a, b in pairwise(path))
    return np.hypot(*np.diff(path, axis=0).T).sum()


def eight_way_distances(passable, start):
    free, width = np.pad(passable, 1).ravel(), passable.shape[1] + 2
    cells, edges = np.flatnonzero(free), []
    for dx, dy in ((1, 0), (0, 1), (1, 1), (-1, 1)):
        ends = cells[free[cells + dx] & free[cells + dy * width] & free[cells + dx + dy * width]]
        edges.append((np.full(len(ends), np.hypot(dx, dy)), ends, ends + dx + dy * width))
    lengths, tails, heads = map(np.concatenate, zip(*edges, strict=True))
    graph = coo_array((lengths, (tails, heads)), shape=(len(free), len(free)))
    distances = dijkstra(graph, directed=False, indices=(start[1] + 1) * width + start[0] + 1)
    return distances.reshape(-1, width)[1:-1, 1:-1]


@given(st.integers(0, 2**32), st.integers(1, 30), st.integers(1, 30), st.floats(0, 0.45))
def test_paths_are_clear_and_no_longer_than_the_best_eight_way_path(seed, width, height, density):
    random = np.random.default_rng(seed)
    passable = random.random((height, width)) >= density
    start = random.integers(width), random.integers(height)
    passable[start[1], start[0]] = True
    finder, best = Pathfinder(passable), eight_way_distances(passable, start)
    for goal in zip(random.integers(width, size=40), random.integers(height, size=40), strict=True):
        path = finder.path(start, goal)
        if np.isinf(best[goal[1], goal[0]]):
            assert path is None
        else:
            assert checked_length(passable, path, start, goal) <= best[goal[1], goal[0]] + 1e-2


@given(st.integers(0, 2**32))
def test_an_updated_finder_answers_like_a_new_one(seed):
    random = np.random.default_rng(seed)
    passable = random.random((20, 25)) > 0.25
    finder = Pathfinder(passable)
    for _ in range(4):
        x, y = random.integers(20, size=2)
        passable[y : y + 3, x : x + 2] = random.random() < 0.5
        finder.update(passable)
        fresh = Pathfinder(passable)
        for start, goal in random.integers(20, size=(10, 2, 2)):
            assert np.array_equal(finder.path(start, goal), fresh.path(start, goal))


def test_open_ground_takes_one_straight_line():
    assert Pathfinder(np.ones((9, 30), bool)).path((0, 0), (29, 7)).tolist() == [[0, 0], [29, 7]]


def test_a_path_to_the_start_is_that_one_cell():
    assert Pathfinder(grid("..")).path((1, 0), (1, 0)).tolist() == [[1, 0]]


@pytest.mark.parametrize("goal", [(1, 1), (1, 0), (-1, 0), (2, 0), (0, 99)])
def test_no_path_squeezes_between_corners_or_ends_off_the_ground(goal):
    assert Pathfinder(grid(".#", "#.")).path((0, 0), goal) is None


def test_a_grid_must_have_two_axes():
    with pytest.raises(ValueError, match=r"\[y, x\] grid"):
        Pathfinder([True, False])


@pytest.mark.parametrize("path", sorted(MOVINGAI.glob("*.map")), ids=lambda path: path.stem)
def test_starcraft_paths_are_no_longer_than_the_published_optimum(path):
    passable = np.isin([list(row) for row in path.read_text().splitlines()[4:]], list(".GS"))
    finder = Pathfinder(passable)
    for line in Path(f"{path}.scen").read_text().splitlines()[1::10]:
        *ends, optimal = line.split("\t")[4:]
        start, goal = np.array(ends, int).reshape(2, 2)
        assert checked_length(passable, finder.path(start, goal), start, goal) <= float(optimal) + 1e-2
