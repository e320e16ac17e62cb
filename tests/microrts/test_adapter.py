"""What players see of the engine, and what it lets them do."""

import numpy as np
import pytest

from sorts.games.microrts.game import MicroRTS
from sorts.games.microrts.names import TYPES
from sorts.games.microrts.scenario import load_scenario
from sorts.games.microrts.state import WAIT
from sorts.model.actions import ATTACK, BUILD, DELIVER, DIG, MOVE, REFUSALS, TRAIN, no_actions
from sorts.model.view import ENEMY, IDLE, NOBODY, OWN


def middle(x, y):
    return 16 * x + 8, 16 * y + 8


def at(game, x, y):
    objects = game.view(0).objects
    (row,) = np.flatnonzero((objects["x"] == middle(x, y)[0]) & (objects["y"] == middle(x, y)[1]))
    return objects[row]


def order(game, *orders, ticks=1):
    """Each is player 0's (cell, kind, cell aimed at, product)."""
    for _ in range(ticks):
        actions = [no_actions(len(game.view(player).objects)) for player in (0, 1)]
        for cell, kind, aim, *product in orders:
            target = at(game, *aim)["id"] if kind in (ATTACK, DIG, DELIVER) else NOBODY
            made = game.types.numbers[product[0]] if product else NOBODY
            actions[0][game.view(0).rows[at(game, *cell)["id"]]] = (*middle(*aim), 0, kind, target, made)
        game.step(actions)
        orders = ()


@pytest.mark.parametrize(("table", "heavy_hp", "barracks_time"), [(1, 4, 200), (2, 8, 100)])
def test_types_come_from_the_engines_table(game, table, heavy_hp, barracks_time):
    types = game("Ww", table=table).types
    assert tuple(kind.name for kind in types) == TYPES
    assert (types.named("heavy").hp, types.named("barracks").build_time) == (heavy_hp, barracks_time)
    assert [kind.name for kind in types if kind.soldier] == ["light", "heavy", "ranged"]


def test_a_load_is_dug_and_delivered(game):
    world = game("*WB.w")
    order(world, ((1, 0), DIG, (0, 0)), ticks=20)
    assert (at(world, 1, 0)["minerals"], at(world, 0, 0)["minerals"]) == (1, 19)
    order(world, ((1, 0), DELIVER, (2, 0)), ticks=10)
    assert world.view(0).minerals == 6


def test_a_step_counts_down_and_claims_its_tile(game):
    world = game("W..w")
    order(world, ((0, 0), MOVE, (2, 0)), ticks=3)
    assert (at(world, 0, 0)["reload"], at(world, 0, 0)["vx"], world.view(0).claims[0, 1]) == (7, 1.6, 0)
    order(world, ticks=7)
    assert at(world, 1, 0)["activity"] == IDLE


def test_a_product_is_paid_for_when_it_is_ordered(game):
    world = game("B...w")
    order(world, ((0, 0), TRAIN, (3, 0), "worker"))
    assert world.view(0).minerals == 4
    order(world, ticks=49)
    assert (world.view(0).minerals, at(world, 1, 0)["side"]) == (4, OWN)


@pytest.mark.parametrize(
    ("picture", "given", "reason"),
    [
        ("W..w", (BUILD, (1, 0), "base"), "too-few-minerals"),
        ("W#.w", (BUILD, (1, 0), "barracks"), "blocked-site"),
        ("W..w", (BUILD, (2, 0), "barracks"), "out-of-reach"),
        ("W..w", (TRAIN, (1, 0), "light"), "unable"),
        ("W.w", (ATTACK, (2, 0)), "out-of-reach"),
        ("R...w", (ATTACK, (4, 0)), "out-of-reach"),
        ("WW.w", (ATTACK, (1, 0)), "bad-target"),
        ("W#.w", (MOVE, (2, 0)), "crowded"),
        ("W..w", (MOVE, (-1, 0)), "crowded"),
        ("B..w", (MOVE, (1, 0)), "unable"),
        ("WB.w", (DELIVER, (1, 0)), "unable"),
        ("L*.w", (DIG, (1, 0)), "unable"),
    ],
)
def test_an_illegal_order_is_refused_and_costs_no_time(game, picture, given, reason):
    world = game(picture)
    order(world, ((0, 0), *given))
    assert (REFUSALS[at(world, 0, 0)["refusal"]], at(world, 0, 0)["reload"]) == (reason, 0)


def test_busy_and_enemy_units_take_no_orders(game):
    world = game(".W..w.")
    order(world, ((1, 0), MOVE, (2, 0)), ((4, 0), MOVE, (5, 0)))
    order(world, ((1, 0), MOVE, (0, 0)))
    assert REFUSALS[at(world, 1, 0)["refusal"]] == "busy"
    order(world, ticks=10)
    assert (at(world, 2, 0)["side"], at(world, 4, 0)["side"]) == (OWN, ENEMY)


def test_random_actions_never_reach_the_engine_as_illegal_orders(game):
    """The engine would turn one into a wait."""
    world, random = game("*W.B..# .W.K.WW R..L..W ..#..*. .b....k", stocks=(12, 0)), np.random.default_rng(1)
    doing = set()
    for _ in range(400):
        view = world.view(0)
        actions = no_actions(count := len(view.objects))
        actions["kind"], actions["type"] = random.integers(-1, 9, count), random.integers(-1, 8, count)
        actions["target"] = random.integers(-2, len(view.rows) + 2, count)
        for axis in "xy":
            actions[axis] = view.objects[axis] + random.choice([-16, 0, 0, 16, np.nan, 1e30], count)
        world.step([actions, no_actions(len(world.view(1).objects))])
        doing |= {unit.action for unit in world._state.units.values()}
        assert world.view(0).minerals >= 0
    assert WAIT not in doing and len(doing) > 3


def test_fog_hides_what_is_out_of_sight_and_its_number(game):
    world = game("b.*....w...W", fog=True)
    assert world.view(0).objects[["id", "side"]].tolist() == [(0, OWN)]
    order(world, ((11, 0), MOVE, (10, 0)), ticks=10)
    assert world.view(0).objects[["id", "side"]].tolist() == [(0, OWN), (1, ENEMY)]
    assert world.view(0).visible[0].tolist() == [False] * 7 + [True] * 5
    assert len(world.everything()) == 4


def test_the_last_kill_wins_and_the_time_limit_draws(game):
    world = game("R..w")
    order(world, ((0, 0), ATTACK, (3, 0)), ticks=5)
    assert (world.over, world.winner, world.view(0).died.tolist()) == (True, 0, [1])
    world.close()
    world = game("HHH.w", ticks=3)
    order(world, ticks=3)
    assert (world.over, world.winner) == (True, None)


def test_a_rush_beats_the_passive_bot_the_same_way_each_time(engine):
    games = set()
    for _ in range(2):
        world = MicroRTS(load_scenario("8x8/basesWorkers8x8A.xml"), 0)
        world.seat(0, "PassiveAI")
        world.seat(1, "WorkerRush")
        while not world.over:
            world.step([no_actions(0)] * 2)
        world.close()
        games.add((world.winner, world.digest))
    assert [winner for winner, _ in games] == [1]
