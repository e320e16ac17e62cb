import math
from itertools import pairwise

import numpy as np
import pytest

from sorts.model.view import ENEMY, UNKNOWN
from sorts.navigation import find_site, is_clear

WALL = np.s_[:, 15:17]


def test_a_corridor_one_tile_wide_takes_a_tank_but_nothing_wider(yard):
    yard.cliff(np.s_[:4, 15:17])
    yard.cliff(np.s_[5:, 15:17])
    navigator = yard.navigator
    path = navigator.path((100, 300), (400, 300), 7)
    assert path[[0, -1]].tolist() == [[100, 300], [400, 300]]
    assert all(is_clear(navigator.clearance, navigator.cell, *a, *b, 5.0) for a, b in pairwise(path))
    assert navigator.distance((100, 300), (400, 300), 7) == pytest.approx(575, rel=0.03)
    assert navigator.distance((100, 300), (400, 300), 9) == math.inf


def test_unknown_tiles_count_as_ground(yard):
    yard.cliff(WALL, UNKNOWN)
    assert yard.navigator.distance((100, 300), (400, 300), 7) == 300


@pytest.mark.parametrize(
    ("goal", "end"), [((270, 256), (296, 256)), ((-50, 100), (8, 100)), ((1e9, 1e9), (504, 504))]
)
def test_an_obstructed_goal_snaps_to_the_nearest_place(yard, goal, end):
    yard.add("depot", 256, 256)
    assert yard.navigator.path((100, 256), goal, 7)[-1] == pytest.approx(end)


def test_a_goal_in_a_wall_snaps_to_the_near_side_when_the_far_side_is_cut_off(yard):
    yard.cliff(WALL)
    assert yard.navigator.path((100, 100), (268, 100), 7)[-1] == pytest.approx((232, 100))


def test_a_building_out_of_sight_stays_until_its_place_is_seen_empty(new_yard):
    yard = new_yard(fog=True)
    depot = yard.add("depot", 256, 256, ENEMY)
    yard.view.visible[:] = False
    yard.hide(depot)
    assert yard.navigator.distance((156, 256), (356, 256), 7) > 215
    yard.view.visible[:] = True
    yard.navigator.update(yard.view)
    assert yard.navigator.distance((156, 256), (356, 256), 7) == 200


def test_a_group_shares_one_route(yard):
    yard.cliff(np.s_[6:, 15:17])
    starts = [(100 + 16 * n, 300) for n in range(5)]
    paths = yard.navigator.paths(starts, (400, 300), 7)
    for start, path in zip(starts, paths, strict=True):
        assert tuple(path[0]) == start
        assert path[-2:].tolist() == paths[0][-2:].tolist()
        assert np.hypot(*np.diff(path, axis=0).T).sum() < 1.05 * yard.navigator.distance(start, (400, 300), 7)


def test_sites_leave_lanes_and_keep_off_the_mining(yard):
    yard.add("depot", 256, 256)
    yard.add("patch", 420, 256)
    kind, taken = yard.types.named("depot"), []
    while site := find_site(yard.navigator, yard.view, kind, (340, 256), taken=taken):
        x, y = site
        assert all(max(abs(x - a), abs(y - b)) > 62 + 14 for _, a, b in [*taken, (kind, 256, 256)])
        assert not (256 < x < 420 and abs(y - 256) < 31 + 6)
        taken.append((kind, x, y))
    assert len(taken) >= 10


def test_a_site_keeps_its_distance_and_lies_on_explored_ground(yard):
    yard.cliff(np.s_[:, 16:], UNKNOWN)
    x, y = find_site(yard.navigator, yard.view, yard.types.named("depot"), (300, 256), distance=150)
    assert 150 <= math.dist((x, y), (300, 256)) < 155
    assert x + 31 <= 256
