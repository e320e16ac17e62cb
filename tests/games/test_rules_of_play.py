import math

import pytest

from sorts.model import actions as do
from sorts.model.view import ALLY, AWAY, DIGGING, ENEMY, IDLE, UNFINISHED, UNKNOWN
from tests.situations import thing, world


def order(game, orders=(), ticks=1):
    """Give {(player, row): fields} on the first tick, and nothing after."""
    for tick in range(ticks):
        actions = [do.no_actions(len(game.view(player).objects)) for player in range(game.players)]
        for (player, row), fields in dict(orders).items() if tick == 0 else ():
            for name, value in fields.items():
                actions[player][row][name] = value
        game.step(actions)
    return game.view(0).objects


def test_a_unit_moves_straight_at_top_speed_and_stops_at_its_goal():
    game = world(thing("tank", 0, 100, 100))
    tank = order(game, {(0, 0): {"kind": do.MOVE, "x": 130, "y": 140}}, 10)[0]
    assert math.dist((tank["x"], tank["y"]), (100, 100)) == pytest.approx(30, abs=0.1)
    tank = order(game, ticks=10)[0]
    assert (tank["x"], tank["y"], tank["activity"]) == (130, 140, IDLE)


def test_an_obstacle_stops_a_unit_at_contact_until_it_is_ordered_again():
    game = world(thing("tank", 0, 100, 100), thing("mineral", None, 130, 100))
    tank = order(game, {(0, 0): {"kind": do.MOVE, "x": 200, "y": 100}}, 6)[0]
    assert tank["blocked"]
    assert order(game, ticks=5)[0]["x"] == pytest.approx(117, abs=0.05)
    assert order(game, {(0, 0): {"kind": do.MOVE, "x": 0, "y": 100}})[0]["x"] < 115


@pytest.mark.parametrize(("apart", "refusal"), [(126, 0), (127, do.OUT_OF_REACH)])
def test_range_is_measured_between_hulls(apart, refusal):
    game = world(thing("tank", 0, 100, 100), thing("tank", 1, 100 + apart, 100))
    own, enemy = order(game, {(0, 0): {"kind": do.ATTACK, "target": 1}})
    assert own["refusal"] == refusal
    assert enemy["hp"] == 150 if refusal else 150 - 33 <= enemy["hp"] <= 150 - 25


def test_a_weapon_fires_once_a_cooldown_and_nothing_returns_fire():
    game = world(thing("tank", 0, 100, 100), thing("tank", 1, 200, 100))
    shots = [
        tick for tick in range(45) if order(game, {(0, 0): {"kind": do.ATTACK, "target": 1}})[0]["shooting"]
    ]
    assert shots == [0, 20, 40]
    assert game.view(0).objects[0]["hp"] == 150


def test_two_that_kill_each_other_on_one_tick_both_die():
    game = world(thing("tank", 0, 100, 100, hp=1), thing("tank", 1, 200, 100, hp=1), scoring="units")
    order(game, {(0, 0): {"kind": do.ATTACK, "target": 1}, (1, 1): {"kind": do.ATTACK, "target": 0}})
    assert game.over
    assert game.winner is None
    assert game.view(0).died.tolist() == [0, 1]


def test_a_load_takes_forty_ticks_and_only_four_dig_at_once():
    spots = [(110, 100), (90, 100), (100, 110), (100, 90), (107.5, 107.5)]
    game = world(*(thing("worker", 0, *spot) for spot in spots), thing("mineral", None, 100, 100))
    workers = order(game, {(0, row): {"kind": do.DIG, "target": 5} for row in range(5)})[:5]
    assert sorted(workers["refusal"]) == [0, 0, 0, 0, do.CROWDED]
    assert (order(game, ticks=38)["activity"] == DIGGING).sum() == 4
    assert sorted(order(game)["minerals"]) == [0, 10, 10, 10, 10, 960]


def test_a_builder_leaves_the_map_and_returns_beside_its_building():
    game = world(thing("worker", 0, 165, 200), thing("control-center", 0, 60, 60), stock=400)
    barracks = game.types.numbers["barracks"]
    objects = order(game, {(0, 0): {"kind": do.BUILD, "type": barracks, "x": 200, "y": 200}})
    assert objects["activity"].tolist() == [AWAY, IDLE, UNFINISHED]
    assert len(game.view(1).objects) == 2
    assert game.view(0).minerals == 0
    assert order(game, ticks=200)["activity"].tolist() == [IDLE] * 3


@pytest.mark.parametrize(
    ("kind", "stock", "x", "refusal"),
    [
        ("factory", 400, 200, do.MISSING_BUILDING),
        ("barracks", 399, 200, do.TOO_FEW_MINERALS),
        ("barracks", 400, 300, do.OUT_OF_REACH),
        ("barracks", 400, 130, do.BLOCKED_SITE),
        ("barracks", 400, math.nan, do.BLOCKED_SITE),
        ("tank", 400, 200, do.UNABLE),
    ],
)
def test_a_refused_building_costs_nothing(kind, stock, x, refusal):
    game = world(thing("worker", 0, 165, 200), thing("control-center", 0, 80, 200), stock=stock)
    objects = order(game, {(0, 0): {"kind": do.BUILD, "type": game.types.numbers[kind], "x": x, "y": 200}})
    assert (objects["refusal"][0], len(objects), game.view(0).minerals) == (refusal, 2, stock)


def test_a_player_cannot_order_what_it_does_not_own():
    game = world(thing("tank", 0, 100, 100), thing("tank", 1, 300, 100))
    assert order(game, {(0, 1): {"kind": do.MOVE, "x": 0, "y": 0}})["x"].tolist() == [100, 300]


def test_allies_share_sight_and_win_together():
    things = thing("tank", 0, 50, 50), thing("tank", 1, 400, 400), thing("tank", 2, 450, 400, hp=1)
    game = world(*things, teams=[0, 0, 1], fog=True)
    assert game.view(0).objects["side"].tolist()[1:] == [ALLY, ENEMY]
    assert game.view(0).terrain[2, 28] == UNKNOWN
    order(game, {(1, 1): {"kind": do.ATTACK, "target": 2}})
    assert (game.over, game.winner) == (True, 0)


def test_a_builder_that_is_shot_as_it_lays_the_foundation_is_gone():
    game = world(
        thing("worker", 0, 100, 100, hp=1),
        thing("tank", 1, 60, 100),
        thing("control-center", 0, 300, 300),
        stock=400,
    )
    ours, theirs = (do.no_actions(len(game.view(player).objects)) for player in (0, 1))
    ours[0] = (136, 100, 0, do.BUILD, -1, game.types.numbers["barracks"])
    theirs[1] = (0, 0, 0, do.ATTACK, 0, -1)
    game.step([ours, theirs])
    names = [game.types[number].name for number in game.view(0).objects["type"]]
    assert names == ["tank", "control-center", "barracks"]
