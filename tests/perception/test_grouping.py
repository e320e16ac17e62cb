import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorts.model.view import AWAY, DIGGING, ENEMY, NOBODY


def row(*xs):
    return [(x, 100) for x in xs]


@pytest.fixture
def figure_2(scene):
    scene.add("worker", (100, 100), (125, 100), (150, 110), (100, 200), (120, 210), (110, 225), (260, 150))
    scene.add("mineral", (90, 80), (105, 75), (120, 80), (280, 150), (290, 165))
    scene.add("base", (170, 130))
    return scene


def test_the_papers_seven_workers_five_minerals_and_a_building(figure_2):
    groups = figure_2.look().groups
    assert [(figure_2.types[g["type"]].name, g["members"]) for g in groups] == [
        ("worker", 3),
        ("worker", 3),
        ("worker", 1),
        ("mineral", 3),
        ("mineral", 2),
        ("base", 1),
    ]


@pytest.mark.parametrize(
    ("vision", "sizes"),
    [
        ({"grouping_radius": 0}, [1] * 13),
        ({"grouping_radius": 9999}, [7, 5, 1]),
        ({"owner_grouping": True}, [4, 3, 1, 3, 2]),
        ({"neutrals": "none"}, [3, 3, 1, 1]),
    ],
)
def test_vision_regroups_within_the_tick(figure_2, vision, sizes):
    eyes = figure_2.look()
    for name, value in vision.items():
        setattr(eyes.vision, name, value)
    eyes.refresh()
    assert eyes.groups["members"].tolist() == sizes
    assert len(eyes.known) == 13


def test_owners_never_mix_and_sheep_can_be_ignored(new_scene):
    scene = new_scene(owner_grouping=True, neutrals="minerals")
    scene.add("tank", (10, 10))
    scene.add("tank", (10, 10), side=ENEMY)
    scene.add("mineral", (10, 10))
    (sheep,) = scene.add("sheep", (10, 10))
    assert scene.look().group_of(sheep) == NOBODY
    assert scene.partition() == [[0], [1], [2]]


def test_radius_zero_shows_individuals_even_on_one_spot(new_scene):
    scene = new_scene(grouping_radius=0)
    scene.add("worker", (10, 10), (10, 10))
    assert len(scene.look().groups) == 2


def test_a_summary(new_scene):
    scene = new_scene(owner_grouping=True)
    scene.add("tank", (100, 100), hp=25, vx=3, vy=4, shooting=True)
    scene.add("worker", (120, 100), minerals=7, activity=DIGGING, hit=2)
    (group,) = scene.look().groups
    expected = {
        "type": NOBODY,
        "members": 2,
        "x": 110,
        "y": 100,
        "spread": 10,
        "x_min": 93,
        "x_max": 123,
        "y_min": 93,
        "y_max": 107,
        "hp": 85,
        "health": 63,
        "damage_rate": 4.25,
        "range": 112,
        "strength": 14,
        "speed": 2.5,
        "vx": 1.5,
        "vy": 2,
        "moving": 1,
        "shooting": 1,
        "hit": 1,
        "minerals": 7,
        "digging": 1,
        "workers": 1,
        "soldiers": 1,
        "buildings": 0,
        "fighting": True,
        "under_attack": True,
        "held": False,
        "remembered": False,
    }
    assert {name: group[name] for name in expected} == expected


def test_an_attack_is_felt_for_sixteen_ticks(scene):
    (tank,) = scene.add("tank", (10, 10), hit=5)
    scene.look()
    scene.set(tank, hit=0)
    assert scene.look(15).groups["under_attack"].all()
    assert not scene.look().groups["under_attack"].any()


def test_the_largest_part_of_a_split_keeps_the_id(scene):
    scene.add("tank", *row(100, 120, 140))
    whole = scene.look().group_of(0)
    scene.set(0, x=10)
    assert scene.look().members(whole).tolist() == [1, 2]


@pytest.mark.parametrize(("places", "survivor"), [((10, 200, 220), 1), ((10, 200), 0)])
def test_the_larger_or_else_the_older_group_survives_a_merge(scene, places, survivor):
    scene.add("tank", *row(*places))
    kept = scene.look().group_of(survivor)
    scene.set(0, x=180)
    assert scene.look().groups["id"].tolist() == [kept]


def test_a_held_group_neither_splits_nor_merges_until_released(scene):
    scene.add("tank", *row(100, 120, 500))
    eyes = scene.look()
    pair = eyes.group_of(0)
    assert eyes.hold([1, 0]) == pair
    scene.set(1, x=490)
    scene.look()
    assert scene.partition() == [[0, 1], [2]]
    eyes.release(pair)
    eyes.refresh()
    assert scene.partition() == [[0], [1, 2]]


def test_holding_part_of_a_group_leaves_its_id_with_the_rest(scene):
    scene.add("tank", *row(100, 110, 120))
    eyes = scene.look()
    whole, part = eyes.group_of(0), eyes.hold([0, 1])
    assert eyes.members(part).tolist() == [0, 1]
    eyes.refresh()
    assert [eyes.members(id_).tolist() for id_ in (whole, part)] == [[2], [0, 1]]


def test_a_held_group_takes_in_other_types_and_loses_its_dead(scene):
    (tank,), (worker,) = scene.add("tank", (10, 10)), scene.add("worker", (500, 500))
    eyes = scene.look()
    team = eyes.hold([tank])
    assert eyes.hold([worker], into=team) == team
    assert scene.look().groups[["id", "type", "members"]].tolist() == [(team, NOBODY, 2)]
    scene.kill(tank)
    assert scene.look().members(team).tolist() == [worker]
    scene.kill(worker)
    assert not len(scene.look().members(team))


def test_only_living_own_objects_can_be_held(scene):
    (tank,), (foe,) = scene.add("tank", (10, 10)), scene.add("tank", (20, 10), side=ENEMY)
    eyes = scene.look()
    assert eyes.hold([foe, NOBODY, 999]) == eyes.hold([]) == NOBODY
    with pytest.raises(ValueError, match="own"):
        eyes.hold([tank], into=eyes.group_of(foe))


def test_a_builder_that_is_away_stays_in_its_group(scene):
    scene.add("worker", *row(100, 120))
    scene.look()
    scene.set(1, x=300, activity=AWAY)
    assert scene.look().groups[["members", "away"]].tolist() == [(2, 1)]


PLACES, IDS = st.integers(0, 199), st.integers(0, 11)
STEPS = st.one_of(
    st.tuples(st.just("move"), IDS, PLACES),
    st.tuples(st.just("hold"), st.lists(IDS, max_size=4), st.none() | st.integers(0, 7)),
    st.tuples(st.sampled_from(["release", "kill", "away"]), IDS),
    st.tuples(st.sampled_from(["radius", "fog"]), PLACES),
)


@given(st.lists(PLACES, min_size=12, max_size=12), st.lists(STEPS, max_size=30))
def test_groups_partition_what_is_known_and_ids_never_return(new_scene, xs, steps):
    scene = new_scene(grouping_radius=15)
    scene.add("tank", *row(*xs[:8]))
    scene.add("tank", *row(*xs[8:]), side=ENEMY)
    eyes = scene.look()
    before, gone = set(), set()
    for step in steps:
        match step:
            case "move", id_, x:
                scene.set(id_, x=x)
            case "hold", ids, host:
                eyes.hold(ids, None if host is None else eyes.group_of(host))
            case "release", id_:
                eyes.release(eyes.group_of(id_))
            case "kill", id_:
                scene.kill(id_)
            case "away", id_:
                scene.set(id_ % 8, activity=AWAY)
            case "radius", radius:
                eyes.vision.grouping_radius = radius // 4
            case "fog", x:
                scene.fog(x)
        groups = scene.look().groups.copy()
        assert sorted(id_ for part in scene.partition() for id_ in part) == eyes.known["id"].tolist()
        assert [len(eyes.members(id_)) for id_ in groups["id"]] == groups["members"].tolist()
        now = set(groups["id"].tolist())
        assert not now & gone
        before, gone = now, gone | (before - now)
        eyes.refresh()
        assert sorted(eyes.groups.tolist()) == sorted(groups.tolist())
