import pytest

from sorts.model.view import ENEMY, NOBODY

TANK, BASE = 0, 1


@pytest.fixture
def fogged(scene):
    scene.add("tank", (610, 100), side=ENEMY, shooting=True)
    scene.add("base", (700, 100), side=ENEMY)
    scene.look()
    scene.fog(600)
    return scene


def enemies(scene):
    return {kind.name: n for kind, n in zip(scene.types, scene.eyes.census[ENEMY], strict=True) if n}


def test_what_is_fogged_stays_as_it_was_last_seen(fogged):
    id_ = fogged.eyes.group_of(TANK)
    fogged.set(TANK, x=800, hp=1)
    eyes = fogged.look(5)
    seen = fogged.group(TANK)[["id", "x", "hp", "remembered", "last_seen", "shooting"]]
    assert seen.tolist() == (id_, 610, 100, True, 0, 0)
    assert eyes.known["id"][eyes.known_rows].tolist() == [TANK, BASE]
    assert eyes.last_seen[10, 59:61].tolist() == [5, 0]


def test_a_tile_never_seen_says_so(scene):
    scene.fog(600)
    assert scene.look().last_seen[0, 59:61].tolist() == [0, -1]


def test_the_remembered_never_group_with_the_seen(fogged):
    (seen,) = fogged.add("tank", (595, 100), side=ENEMY)
    fogged.look()
    assert fogged.partition() == [[TANK], [BASE], [seen]]
    fogged.fog(900)
    fogged.look()
    assert fogged.partition() == [[TANK, seen], [BASE]]


def test_units_fade_but_still_count_and_buildings_stay(fogged):
    assert len(fogged.look(480).known) == 2
    assert fogged.look().known_rows.tolist() == [NOBODY, 0]
    assert enemies(fogged) == {"tank": 1, "base": 1}
    assert fogged.eyes.strength[ENEMY] == 20


def test_an_empty_place_means_a_unit_has_left_and_a_building_is_gone(fogged):
    fogged.kill(TANK)
    fogged.kill(BASE)
    assert len(fogged.look().known) == 2
    fogged.fog(900)
    assert not len(fogged.look().known)
    assert enemies(fogged) == {"tank": 1}


def test_a_death_in_sight_ends_the_count(fogged):
    fogged.fog(650)
    fogged.kill(TANK)
    fogged.fog(600)
    assert fogged.look().known["id"].tolist() == [BASE]
    assert enemies(fogged) == {"base": 1}
    assert fogged.eyes.strength[ENEMY] == 0


def test_a_unit_that_walks_into_the_fog_is_remembered_at_its_edge(scene):
    scene.fog(600)
    (tank,) = scene.add("tank", (598, 100), side=ENEMY, vx=3)
    scene.look()
    scene.set(tank, x=601)
    scene.look()
    assert scene.look().known[["x", "vx"]].tolist() == [(601, 0)]


def test_memory_can_be_turned_off(fogged):
    fogged.vision.memory_ticks = 0
    assert not len(fogged.look().known)
    assert enemies(fogged) == {}
