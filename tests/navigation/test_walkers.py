import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sorts.model.actions import ATTACK, no_actions
from sorts.model.geometry import gap
from sorts.model.view import ENEMY
from sorts.navigation import ARRIVED, NO_PATH, STUCK


def wall_with_gap(yard, tiles):
    yard.cliff(np.s_[:15, 15:17])
    yard.cliff(np.s_[15 + tiles :, 15:17])


def block(yard, count, x, y):
    return [yard.add("tank", x + 18 * (n % 5), y + 18 * (n // 5)) for n in range(count)]


@pytest.mark.parametrize(("speed", "ticks"), [(0, 101), (1.5, 201)])
def test_a_lone_unit_walks_straight_at_its_pace(yard, speed, ticks):
    tank = yard.add("tank", 100, 100)
    yard.walkers.go(yard.view, [tank], (400, 100), tolerance=0, speed=speed)
    assert yard.run(300) == {tank: ARRIVED}
    assert (yard.view.tick, yard.at(tank)) == (ticks, pytest.approx((400, 100)))


@pytest.mark.parametrize("tiles", [1, 3])
def test_fifty_tanks_pass_a_choke_and_pack_round_the_goal(yard, tiles):
    wall_with_gap(yard, tiles)
    tanks = block(yard, 50, 40, 160)
    yard.walkers.go(yard.view, tanks, (410, 256))
    assert yard.run(700) == dict.fromkeys(tanks, ARRIVED)
    assert max(math.dist(yard.at(tank), (410, 256)) for tank in tanks) < 150


@pytest.mark.parametrize("tiles", [1, 3])
def test_two_columns_pass_each_other_in_a_choke(yard, tiles):
    wall_with_gap(yard, tiles)
    west, east = block(yard, 15, 40, 230), block(yard, 15, 400, 230)
    yard.walkers.go(yard.view, west, (440, 256))
    yard.walkers.go(yard.view, east, (70, 256))
    assert yard.run(700) == dict.fromkeys(west + east, ARRIVED)
    assert max(yard.at(tank)[0] for tank in east) < 240 < min(yard.at(tank)[0] for tank in west)


@pytest.mark.parametrize(("side", "end"), [(0, ARRIVED), (ENEMY, STUCK)])
def test_a_friend_in_a_corridor_makes_room_and_an_enemy_ends_the_walk(yard, side, end):
    wall_with_gap(yard, 1)
    yard.add("tank", 256, 248, side)
    tank = yard.add("tank", 100, 248)
    yard.walkers.go(yard.view, [tank], (400, 248))
    assert yard.run(400) == {tank: end}
    assert (yard.walkers.stuck_ticks > 100) == (end == STUCK)


def test_a_unit_finds_its_way_out_of_a_pocket_of_standing_enemies(yard):
    for angle in np.linspace(-1.7, 1.7, 11):
        yard.add("tank", 200 + 50 * math.cos(angle), 256 + 50 * math.sin(angle), ENEMY)
    tank = yard.add("tank", 200, 256)
    yard.walkers.go(yard.view, [tank], (400, 256))
    assert yard.run(300) == {tank: ARRIVED}


def test_a_wall_that_comes_to_light_ends_the_walk(yard):
    tank = yard.add("tank", 100, 100)
    yard.walkers.go(yard.view, [tank], (400, 100))
    yard.run(5)
    yard.cliff(np.s_[:, 15:17])
    assert yard.run(2) == {tank: NO_PATH}


def test_a_unit_that_is_put_behind_a_wall_plans_again(yard):
    yard.cliff(np.s_[10, :28])
    tank = yard.add("tank", 100, 100)
    yard.walkers.go(yard.view, [tank], (300, 100))
    yard.view.objects["y"] = 220
    assert yard.run(260) == {tank: ARRIVED}


def test_a_row_that_has_an_action_is_left_alone_and_is_not_stuck(yard):
    tank = yard.add("tank", 100, 100)
    yard.walkers.go(yard.view, [tank], (400, 100))
    actions = no_actions(1)
    actions["kind"] = ATTACK
    for _ in range(500):
        assert yard.walkers.step(yard.view, actions) == []
    assert (actions["kind"][0], yard.walkers.stuck_ticks, yard.walkers.walking(tank)) == (ATTACK, 0, True)


@pytest.mark.parametrize("name", ["depot", "patch", "tank"])
def test_workers_come_within_reach_of_an_object(yard, name):
    wall_with_gap(yard, 2)
    target = yard.add(name, 400, 100, ENEMY)
    workers = [yard.add("worker", 100, 100 + 8 * n) for n in range(4)]
    for worker in workers:
        yard.walkers.approach(yard.view, worker, target, 2)
    assert yard.run(200) == dict.fromkeys(workers, ARRIVED)
    assert all(gap(yard.ended_as[worker], yard.view.objects[0]) <= 2 for worker in workers)


def test_a_chase_ends_when_its_quarry_vanishes(yard):
    worker, quarry = yard.add("worker", 100, 100), yard.add("tank", 400, 100, ENEMY)
    yard.walkers.approach(yard.view, worker, quarry, 2)
    yard.hide(quarry)
    assert yard.run(1) == {worker: NO_PATH}


@pytest.mark.parametrize("x", [100, 256, 270])
def test_a_builder_stands_outside_its_footprint(yard, x):
    worker = yard.add("worker", x, 256)
    yard.walkers.approach_box(yard.view, worker, 256, 256, 31, 23, 2)
    assert yard.run(60) == {worker: ARRIVED}
    x, y = yard.at(worker)
    assert 3 <= max(abs(x - 256) - 31, abs(y - 256) - 23) <= 5


@settings(max_examples=15)
@given(st.integers(0, 2**32))
def test_on_rough_ground_every_walk_ends_and_none_that_has_a_path_is_stuck(new_yard, seed):
    yard, random = new_yard(), np.random.default_rng(seed)
    rough = random.random((32, 32)) < 0.12
    yard.cliff(rough)
    places = (random.permutation(np.argwhere(~rough))[:24, ::-1] + 0.5) * 16
    units = [yard.add(("tank", "worker")[n % 2], *places[n]) for n in range(12)]
    for unit, goal in zip(units, places[12:], strict=True):
        yard.walkers.go(yard.view, [unit], goal)
    ended = yard.run(600)
    assert sorted(ended) == units
    assert STUCK not in ended.values()
