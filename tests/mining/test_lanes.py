import numpy as np
import pytest

from sorts.navigation.lanes import lay_lane

CELL, RADIUS, WIDTH = 4.0, 3.0, 8.0
Y, X = np.mgrid[:64, :64] * CELL
PILLAR = (np.hypot(X - 128, Y - 128) - 10).astype(np.float32)


def posts(way):
    lane = np.zeros((64, 3))
    lane = lane[: lay_lane(np.array(way, float), PILLAR, CELL, RADIUS, WIDTH, lane)]
    assert lane[[0, -1], :2].tolist() == [list(way[0]), list(way[-1])]
    return lane[lane[:, 2] == 1]


def test_one_direction_hugs_an_obstacle_and_the_other_leaves_it_a_lane():
    way = [(30, 114.5), (226, 114.5)]
    assert not len(posts(way[::-1]))
    assert posts(way)[:, 1].min() == pytest.approx(128 - 10 - RADIUS - WIDTH, abs=1)


def test_a_way_over_open_ground_stays_straight():
    assert not len(posts([(30, 40), (226, 40)]))
