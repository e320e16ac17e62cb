import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorts.model.view import ENEMY, NOBODY, OWN
from sorts.perception import FEATURES


def feature_map(eyes, name):
    return eyes.feature_groups[FEATURES.index(name)].tolist()


@pytest.fixture
def figure_3(new_scene):
    scene = new_scene(attended_groups=4)
    scene.add("tank", (450, 440), (400, 450), (450, 590), (800, 800), (810, 800), (700, 700))
    scene.add("tank", (520, 450), (100, 100), (110, 100), (800, 450), side=ENEMY)
    return scene


def test_the_papers_four_attended_groups_and_the_jump_to_the_upper_left(figure_3):
    eyes = figure_3.look()
    assert eyes.attended["distance"].tolist() == [10, 50, 70, 140]
    assert feature_map(eyes, "friendly") == [0, 0, 0, 0, 0, 0, 0, 0, 2]
    assert feature_map(eyes, "enemy") == [1, 0, 0, 0, 0, 1, 0, 0, 0]
    assert eyes.feature_members[FEATURES.index("friendly"), 8] == 3

    eyes.vision.focus = eyes.find_feature("enemy", 0)
    eyes.refresh()
    assert eyes.attended[["x", "y", "side", "members"]][0].tolist() == (105, 100, ENEMY, 2)
    assert feature_map(eyes, "enemy")[0] == 0


def test_looks_at_a_sector_take_turns(figure_3):
    eyes = figure_3.look()
    assert [eyes.find_feature("friendly", 8) for _ in range(3)] == [(805, 800), (700, 700), (805, 800)]
    assert eyes.find_feature("enemy", 8) is None


@pytest.mark.parametrize(("limits", "attended"), [(True, 1), (False, 4)])
def test_a_narrow_viewfield(figure_3, limits, attended):
    vision = figure_3.vision
    vision.center, vision.view_width, vision.view_height = (100, 100), 90, 60
    vision.viewfield_limits_attention = limits
    eyes = figure_3.look()
    assert len(eyes.attended) == attended
    assert feature_map(eyes, "enemy") == [0, 0, 0, 0, not limits, 0, 0, 0, 0]


@pytest.mark.parametrize("stay", [True, False])
def test_a_held_group_may_stay_attended(new_scene, stay):
    scene = new_scene(attended_groups=1, ordered_stay_attended=stay)
    near, other, never = scene.add("tank", (450, 450), (300, 300), (10, 10))
    eyes = scene.look()
    sent, _ = eyes.hold([near]), eyes.hold([never])
    scene.set(near, x=890)
    assert scene.look().attended["id"].tolist() == [eyes.group_of(other)] + [sent] * stay
    eyes.release(sent)
    assert len(scene.look().attended) == 1


@pytest.mark.parametrize(
    ("name", "fields", "features"),
    [
        ("worker", {}, "friendly worker idle"),
        ("worker", {"side": ENEMY, "hit": 3}, "enemy"),
        ("tank", {"side": ENEMY, "vx": 1}, "enemy moving enemy-soldier"),
        ("base", {"side": ENEMY}, "enemy enemy-building"),
        ("base", {"hp": 400, "hit": 3}, "friendly low-health under-attack"),
        ("mineral", {}, "mineral"),
        ("sheep", {}, ""),
    ],
)
def test_features(new_scene, name, fields, features):
    scene = new_scene(attended_groups=0)
    scene.add(name, (450, 100), **fields)
    counts = scene.look().feature_groups[:, 1]
    assert [feature for feature, count in zip(FEATURES, counts, strict=True) if count] == features.split()


def test_the_nearest_foe_is_an_attended_one(new_scene):
    scene = new_scene(attended_groups=2)
    (tank,) = scene.add("tank", (550, 450))
    far, _ = scene.add("tank", (400, 450), (600, 450), side=ENEMY)
    eyes = scene.look()
    assert scene.group(tank)[["nearest_foe", "foe_distance"]].tolist() == (eyes.group_of(far), 136)
    assert scene.group(far)["nearest_foe"] == eyes.group_of(tank)
    eyes.vision.attended_groups = 1
    assert scene.look().attended["nearest_foe"].tolist() == [NOBODY]


PLACE = st.tuples(st.integers(0, 899), st.integers(0, 899))


@given(st.lists(st.tuples(PLACE, st.sampled_from([OWN, ENEMY])), max_size=40), PLACE, st.integers(0, 50))
def test_the_nearest_are_attended_and_the_rest_are_counted(new_scene, units, focus, limit):
    scene = new_scene(grouping_radius=0, focus=focus, attended_groups=limit)
    for place, side in units:
        scene.add("tank", place, side=side)
    eyes = scene.look()
    nearest = sorted(math.dist(place, focus) for place, _ in units)[:limit]
    assert eyes.attended["distance"].tolist() == pytest.approx(nearest)
    assert sum(feature_map(eyes, "friendly") + feature_map(eyes, "enemy")) == len(units) - len(nearest)
