import math
from pathlib import Path

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from sorts.model.view import ENEMY, OBJECT
from sorts.spatial.atlas import Atlas
from sorts.spatial.attack import flank, weakest_approach
from sorts.spatial.ground import Ground
from sorts.spatial.influence import influence_map
from sorts.spatial.passage import between, gate
from sorts.spatial.regions import Regions
from sorts.spatial.waypoints import read_route, write_route
from tests.situations import scenario

TYPES = scenario().unit_types
REAL = Path(__file__).parents[3] / "shared" / "data" / "movingai" / "BigGameHunters.map"
seeds = given(st.integers(0, 2**32))
quick = settings(max_examples=60, derandomize=True, deadline=None)


def caves(random):
    noise = ndimage.gaussian_filter(random.random(random.integers(4, 48, 2)), random.uniform(0.5, 3))
    return noise >= np.quantile(noise, random.uniform(0, 0.5))


def situation(seed):
    random = np.random.default_rng(seed)
    passable = caves(random)
    places = ((random.choice(np.argwhere(passable), 6)[:, ::-1] + 0.5) * 16).tolist()
    foes = np.zeros(4, OBJECT)
    foes["x"], foes["y"] = np.transpose(places[2:])
    foes["type"], foes["hp"], foes["side"] = TYPES.numbers["marine"], 80, ENEMY
    return Atlas(TYPES, 16, ~passable, foes), tuple(places[0]), tuple(places[1])


@quick
@seeds
def test_regions_are_connected_and_cover_the_ground(seed):
    passable = caves(np.random.default_rng(seed))
    regions = Regions(Ground(passable))
    assert np.array_equal(regions.labels >= 0, passable)
    for region in range(len(regions)):
        assert ndimage.label(regions.labels == region)[1] == 1
        assert regions.labels[regions.centre(region)[::-1]] == region
    for choke in regions.chokes:
        assert passable[choke.middle[::-1]] and 0 < choke.width <= 8
        assert not any(np.pad(passable, 1)[y + 1, x + 1] for x, y in choke.ends)


@pytest.mark.parametrize("width", [1, 2, 3, 6])
@pytest.mark.parametrize("length", [1, 4, 15])
@pytest.mark.parametrize("turned", [False, True])
def test_a_corridor_is_one_choke_and_is_held_from_outside(width, length, turned):
    passable = np.ones((24, 40 + length), bool)
    passable[:, 20 : 20 + length] = False
    passable[9 : 9 + width] = True
    order = slice(None, None, -1 if turned else 1)
    atlas = Atlas(TYPES, 16, ~(passable.T if turned else passable))
    (choke,) = atlas.regions.chokes
    assert (len(atlas.regions), choke.width, set(choke.regions)) == (2, width, {0, 1})
    passage = between(atlas, (20, 20), (600, 20)[order])
    assert passage.chokes == [choke]
    x, y = gate(atlas, passage.way, choke, 64).hold[order]
    assert 200 <= x <= 300 and abs(y - (9 + width / 2) * 16) <= 32


def test_open_ground_with_boulders_has_no_choke():
    passable = np.ones((40, 40), bool)
    passable[18:20, 14:16] = passable[18:20, 18:20] = False
    assert Regions(Ground(passable)).chokes == []


@pytest.mark.skipif(not REAL.exists(), reason="the Moving AI maps are absent")
def test_each_start_of_a_real_map_is_a_region_with_one_exit():
    passable = np.array([[mark == "." for mark in line] for line in REAL.read_text().splitlines()[4:]])
    regions = Regions(Ground(passable), widest=40)
    starts = [(60, 50), (260, 40), (460, 50), (460, 260), (450, 460), (240, 460), (50, 450), (50, 200)]
    found = {regions.labels[y, x] for x, y in starts}
    assert [len(regions.exits(region)) for region in found] == [1] * 8


@quick
@seeds
def test_a_route_exists_if_the_ground_joins_and_touches_no_cliff(seed):
    atlas, start, goal = situation(seed)
    parts = ndimage.label(atlas.ground.passable)[0]
    safe, short = atlas.route(start, goal), atlas.route(start, goal, caution=0)
    assert (safe is not None) == (parts[atlas.tile_of(start)[::-1]] == parts[atlas.tile_of(goal)[::-1]])
    if safe:
        ys, xs = 16 * np.array(atlas.terrain.nonzero())
        cliffs = shapely.box(xs, ys, xs + 16, ys + 16)
        for route in (safe, short):
            assert not shapely.intersects(cliffs, shapely.LineString([start, *route.waypoints])).any()
            assert read_route(write_route(route.waypoints))[-1] == goal
        assert math.dist(start, goal) <= short.length + 1e-6 <= 1.09 * safe.length + 1
        if atlas.safe_from(start)[atlas.tile_of(goal)[::-1]] and not atlas.threat[atlas.tile_of(start)[::-1]]:
            assert atlas.route(start, goal, caution=1e6).threat == 0


@quick
@seeds
def test_every_place_that_is_answered_can_be_walked_to(seed):
    atlas, start, goal = situation(seed)
    passage = between(atlas, start, goal)
    places = [gate(atlas, passage.way, choke, 48).hold for choke in passage.chokes]
    if approach := weakest_approach(atlas, start, goal, 64):
        assert math.dist(approach.strike, goal) <= 64
        places += [approach.place, approach.strike]
    if found := flank(atlas, start, atlas.known[:1]):
        places.append(found[1].waypoints[-1])
    for place in places:
        assert atlas.route(start, place).waypoints[-1] == place


@quick
@seeds
def test_threat_adds_up_and_is_whole_within_range(seed):
    atlas, *_ = situation(seed)
    alone = [influence_map(TYPES, atlas.known[n : n + 1], atlas.terrain.shape, 16) for n in range(4)]
    assert np.allclose(sum(alone), atlas.threat) and not atlas.support.any()
    apart = np.abs(atlas.offsets(atlas.known[["x", "y"]][0].tolist()))
    assert np.allclose(alone[0][apart <= 64 + 8], math.sqrt(80 * 0.75)) and not alone[0][apart > 160].any()


@pytest.mark.parametrize("text", ["", "3", "1,2,3", "a,b", "nan,1", "1, 2"])
def test_other_text_is_no_route(text):
    with pytest.raises(ValueError):
        read_route(text)
