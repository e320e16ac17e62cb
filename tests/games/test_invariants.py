"""What must hold in any game, whatever the players do."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from sorts.games.orts import Simulator, load_scenario
from sorts.model import actions as do
from sorts.model.view import AWAY, CLIFF, NOBODY, OWN, UNFINISHED, UNKNOWN
from tests.situations import thing, world

seeds = st.integers(0, 2**32)


def crowded(seed, *extra):
    """A small map on which units meet, mine out patches, build and die within a few hundred ticks."""
    return world(
        *extra,
        seed=seed,
        tiles=[28, 28],
        fog=True,
        stock=2000,
        types={"barracks": {"build-time": 20}, "worker": {"build-time": 10, "dig-time": 1, "dig-reach": 30}},
        cliffs={"share": 0.15},
        bases={
            "building": "control-center",
            "units": {"worker": 8, "marine": 3, "tank": 2},
            "enemy-apart": 220,
        },
        clusters={"distance": [50, 60], "patches": [3, 3], "minerals": 25},
        wanderers={"sheep": 5},
    )


def flail(view, random):
    """Random actions, a few of them senseless, biased toward those that can succeed."""
    objects, count = view.objects, len(view.objects)
    actions = do.no_actions(count)
    actions["kind"] = random.choice(9, count, p=[0.5, 0.12, 0.01, 0.08, 0.12, 0.08, 0.04, 0.04, 0.01])
    actions["target"] = random.integers(-2, len(view.rows) + 2, count)
    actions["type"] = random.integers(-1, 9, count)
    spread = np.where(actions["kind"] == do.BUILD, 35, 200)
    for axis in "xy":
        actions[axis] = objects[axis] + random.uniform(-1, 1, count) * spread
    actions["x"][random.random(count) < 0.02] = random.choice([np.nan, np.inf, -1e300])
    return actions


def play(game, seed, ticks):
    random = np.random.default_rng(seed)
    for _ in range(ticks):
        game.step([flail(game.view(player), random) for player in range(game.players)])
        yield game.everything()


def cores(objects):
    x, y, across, down = (objects[name] for name in ("x", "y", "half_width", "half_height"))
    return np.where(across > 0, shapely.box(x - across, y - down, x + across, y + down), shapely.points(x, y))


@settings(max_examples=8)
@given(seeds)
def test_minerals_are_conserved(seed):
    game = crowded(seed)
    before, dropped = game.everything(), 0
    total = before["minerals"].sum() + 2 * 2000
    spent = 0
    for objects in play(game, seed, 300):
        dropped += before["minerals"][~np.isin(before["id"], objects["id"]) & (before["owner"] < 2)].sum()
        # A job is paid for when it begins, which is when its whole time is still to run.
        begun = (objects["product"] != NOBODY) & (
            objects["remaining"] == game.types.table["build_time"][objects["product"]] - 1
        )
        spent += game.types.table["cost"][objects["product"][begun]].sum()
        stocks = game.view(0).minerals + game.view(1).minerals
        assert objects["minerals"].sum() + stocks + spent + dropped == total
        before = objects
    assert spent > 0


@settings(max_examples=8)
@given(seeds)
def test_nothing_overlaps_or_crosses_a_cliff(seed):
    game = crowded(seed)
    j, i = np.nonzero(game.terrain == CLIFF)
    walls = shapely.union_all(
        [*shapely.box(16 * i, 16 * j, 16 * i + 16, 16 * j + 16), shapely.box(0, 0, 448, 448).boundary]
    )
    for objects in play(game, seed, 150):
        objects = objects[objects["activity"] != AWAY]
        shapes, radii = cores(objects), objects["radius"]
        a, b = np.triu_indices(len(objects), 1)
        assert (shapely.distance(shapes[a], shapes[b]) >= radii[a] + radii[b] - 1e-9).all()
        assert (shapely.distance(shapes, walls) >= radii - 1e-9).all()
        assert (
            np.hypot(objects["vx"], objects["vy"]) <= game.types.table["speed"][objects["type"]] + 1e-9
        ).all()
        ends = np.stack(
            [objects["x"], objects["y"], objects["x"] - objects["vx"], objects["y"] - objects["vy"]], 1
        )
        assert (shapely.distance(shapely.linestrings(ends.reshape(-1, 2, 2)), walls) >= radii - 0.05).all()


@settings(max_examples=8)
@given(seeds)
def test_a_view_holds_only_what_is_in_sight(seed):
    game = crowded(seed)
    explored = game.view(0).visible.copy()
    for _ in play(game, seed, 100):
        view = game.view(0)
        own, others = view.objects[view.objects["side"] == OWN], view.objects[view.objects["side"] != OWN]
        sight = game.types.table["sight"][own["type"]] + own["radius"]
        gaps = shapely.distance(cores(others)[:, None], cores(own)[None, :]) - sight
        assert (gaps.min(axis=1) <= 2**0.5 * (16 + others["radius"])).all()  # sight is by whole tiles
        assert not others["remaining"].any()
        assert (others["product"] == NOBODY).all()
        assert (others["activity"] != AWAY).all()
        explored |= view.visible
        assert ((view.terrain != UNKNOWN) == explored).all()


@settings(max_examples=8)
@given(seeds)
def test_what_fog_hides_changes_nothing_in_a_view(seed):
    home = thing("control-center", 0, 60, 60), thing("marine", 0, 120, 60)
    hidden = (
        thing("barracks", 1, 900, 900),
        thing("tank", 1, 800, 900, count=7),
        thing("mineral", None, 700, 900),
    )
    far = thing("control-center", 1, 900, 700)
    plain, busy = (
        world(*things, tiles=[64, 64], fog=True, stock=500)
        for things in ((*home, far), (*hidden, far, *home))
    )
    random = np.random.default_rng(seed)
    for _ in range(40):
        mine, theirs = plain.view(0), busy.view(0)
        assert mine.objects.tobytes() == theirs.objects.tobytes()
        assert (mine.rows.tolist(), mine.roster, mine.minerals) == (
            theirs.rows.tolist(),
            theirs.roster,
            theirs.minerals,
        )
        actions = flail(mine, random)
        actions["kind"][actions["kind"] == do.TRAIN] = do.NOTHING
        for game in (plain, busy):
            game.step([actions, flail(game.view(1), random)])


@pytest.mark.parametrize(
    ("name", "tiles", "ticks"), [("mining", 32, 4800), ("tanks", 64, 7200), ("full", 64, 9600)]
)
@settings(max_examples=10)
@given(seeds)
def test_maps_have_the_official_size_and_one_piece_of_ground(name, tiles, ticks, seed):
    game = Simulator(load_scenario(name), seed)
    assert (game.terrain.shape, game.ticks) == ((tiles, tiles), ticks)
    assert ndimage.label(game.terrain != CLIFF)[1] == 1
    assert 0.05 < (game.terrain == CLIFF).mean() < 0.13
    assert not (game.everything()["activity"] == UNFINISHED).any()


@settings(max_examples=10)
@given(seeds)
def test_the_tank_map_is_the_same_for_both_players(seed):
    game = Simulator(load_scenario("tanks"), seed)
    objects = game.everything()
    first, second = (objects[objects["owner"] == owner] for owner in (0, 1))
    assert len(first) == 55
    assert (first["x"] + second["x"] == 1024).all()
    assert (first["y"] + second["y"] == 1024).all()
    assert (game.terrain == game.terrain[::-1, ::-1]).all()
