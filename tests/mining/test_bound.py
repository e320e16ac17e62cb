import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from benchmarks.mining import PLAYERS, Coordinated
from sorts.games.orts import bound

DEPOT = ("control-center", 100, 248, {})
LONE = [DEPOT, ("worker", 136, 248, {}), ("mineral", 248, 248, {})]  # a haul of 100 points: 25 ticks
WALL = {(12, y) for y in range(12, 19)}


def score(world, factory):
    player = factory(world.setting(0), 0)
    while not world.over:
        world.step([player.act(world.view(0))])
    return world.scores[0]


def test_a_lone_worker_is_allowed_a_load_for_each_round_trip(new_world):
    assert bound(new_world(LONE, ticks=902)) == 10 * 900 // (25 + 40 + 25)


def test_a_patch_yields_no_more_than_four_can_dig(new_world):
    crowd = [DEPOT, ("worker", 200, 248, {"count": 60}), ("mineral", 248, 248, {})]
    assert 940 < bound(new_world([crowd[0], crowd[2], crowd[1]], ticks=1000)) <= 1000 - 25


def test_a_patch_yields_no_more_than_it_holds(new_world):
    assert bound(new_world([*LONE[:2], ("mineral", 248, 248, {"minerals": 17})])) == 17


def test_a_patch_behind_a_wall_yields_nothing(new_world):
    assert bound(new_world(LONE, cliffs={(12, y) for y in range(32)})) == 0


@pytest.mark.parametrize("cliffs", [(), WALL])
def test_a_lone_worker_comes_close_to_the_bound(new_world, cliffs):
    limit = bound(new_world(LONE, 2400, cliffs))
    assert 0.94 * limit <= score(new_world(LONE, 2400, cliffs), Coordinated) <= limit


def test_where_workers_can_be_trained_only_the_patches_limit_the_harvest(new_world):
    assert bound(new_world(LONE, ticks=601, types={})) == 600


@settings(max_examples=12, derandomize=True, deadline=None, phases=[Phase.generate])
@given(
    worker=st.fixed_dictionaries(
        {
            "speed": st.sampled_from([1.5, 4, 9]),
            "radius": st.sampled_from([1, 3, 5]),
            "capacity": st.sampled_from([1, 10, 25]),
            "dig-time": st.sampled_from([1, 4]),
            "dig-reach": st.sampled_from([0.5, 2, 20]),
            "deliver-reach": st.sampled_from([0.5, 3, 30]),
        }
    ),
    crew=st.sampled_from([1, 3, 12]),
    patches=st.sets(
        st.tuples(st.sampled_from([230, 260, 300]), st.sampled_from([150, 248, 275])), min_size=1
    ),
    minerals=st.sampled_from([30, 10**6]),
    cliffs=st.sampled_from([(), WALL]),
)
def test_no_player_exceeds_the_bound(new_world, worker, crew, patches, minerals, cliffs):
    objects = [DEPOT, *(("mineral", x, y, {"minerals": minerals}) for x, y in sorted(patches))]
    objects.append(("worker", 150, 248, {"count": crew}))
    limit = bound(new_world(objects, 500, cliffs, worker))
    for name in ("coordinator", "bot:spread", "bot:nearest"):
        assert 0 < score(new_world(objects, 500, cliffs, worker), PLAYERS[name]) <= limit, name
