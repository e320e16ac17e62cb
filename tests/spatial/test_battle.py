import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import battles
from sorts.model.unit_types import UnitType, UnitTypes
from sorts.strategy.battle import Battle, make_up


def soldier(name, hp=80, damage=6, speed=3, range=64, **more):
    figures = {"min_damage": damage, "max_damage": damage, "cooldown": 8, "cost": 50, "radius": 4}
    return UnitType(name, hp=hp, speed=speed, range=range, **figures | more)


TYPES = UnitTypes(
    [
        soldier("rifle"),
        soldier("plated", armor=6),
        soldier("sniper", range=160, hp=50),
        soldier("rooted", range=160, hp=50, speed=0),
        soldier("club", range=4, hp=120, damage=12, speed=2.5),
        soldier("cannon", damage=600, cooldown=80),
        soldier("gatling", damage=15, cooldown=2),
        UnitType("medic", radius=4, hp=60, speed=3, cooldown=8, heal=10, heal_reach=32, cost=50),
        UnitType("hut", width=40, height=40, hp=500, cost=300),
        UnitType("sheep", radius=4, speed=1),
    ]
)
BATTLE = Battle(TYPES)
forces = st.dictionaries(st.sampled_from([kind.name for kind in TYPES]), st.integers(0, 40), max_size=4)
quick = settings(max_examples=100, derandomize=True, deadline=None)


def sides(ours, theirs):
    return make_up(TYPES, ours), make_up(TYPES, theirs, (400, 0))


def fight(ours, theirs):
    return BATTLE.simulate(*sides(ours, theirs))


@quick
@given(forces, forces)
def test_an_estimate_agrees_with_itself(ours, theirs):
    e = fight(ours, theirs)
    assert (e.winner == "own") == (e.odds > 1) == (e.chance > 0.5)
    assert e.winner != "own" or e.enemy_left == 0 < e.own_left
    assert e.winner != "enemy" or e.own_left == 0 < e.enemy_left
    for force, left, losses in ((ours, e.own_left, e.own_losses), (theirs, e.enemy_left, e.enemy_losses)):
        assert 0 <= left <= sum(force.values())
        assert 0 <= losses <= sum(TYPES.named(name).cost * count for name, count in force.items())


@quick
@given(forces, forces)
def test_twice_the_force_is_no_worse(ours, theirs):
    assert fight({name: 2 * count for name, count in ours.items()}, theirs).odds >= fight(ours, theirs).odds


@quick
@given(st.sampled_from(["rifle", "sniper", "club"]), forces)
def test_the_smallest_force_wins_and_one_fewer_does_not(name, theirs):
    ours, theirs = sides({name: 60}, theirs)
    if found := BATTLE.smallest_force(ours, theirs):
        assert BATTLE.simulate(ours[: found[0]], theirs).winner == "own"
        assert BATTLE.simulate(ours[: found[0] - 1], theirs).winner != "own"
    else:
        assert BATTLE.simulate(ours, theirs).winner != "own"


def test_armor_that_stops_every_shot_beats_any_number():
    assert fight({"rifle": 100}, {"plated": 1}).winner != "own"
    assert fight({"plated": 1}, {"rifle": 10}).own_losses == 0
    assert fight({"plated": 3}, {"plated": 3}).winner == "none"


def test_range_is_worth_more_with_legs_and_less_on_a_grid():
    assert fight({"sniper": 4}, {"club": 8}).winner == "own"
    assert Battle(TYPES, grid=True).simulate(*sides({"sniper": 4}, {"club": 8})).winner == "enemy"
    assert fight({"club": 8}, {"rooted": 4}).winner == "own"


def test_overkill_is_wasted():
    assert TYPES.named("cannon").damage_rate == TYPES.named("gatling").damage_rate
    assert fight({"gatling": 2}, {"rifle": 20}).odds > 1.3 * fight({"cannon": 2}, {"rifle": 20}).odds


def test_wounds_and_healers_count():
    ours, theirs = sides({"rifle": 10}, {"rifle": 10})
    ours["hp"] = 20
    assert BATTLE.simulate(ours, theirs).winner == "enemy"
    assert fight({"rifle": 4}, {"rifle": 4, "medic": 2}).odds < 0.9 * fight({"rifle": 4}, {"rifle": 4}).odds


def test_help_from_far_off_comes_too_late():
    ours, theirs = sides({"rifle": 8}, {"rifle": 2})
    near, far = (BATTLE.simulate(ours, theirs, make_up(TYPES, {"rifle": 15}, (x, 0))) for x in (430, 1400))
    assert (near.winner, far.winner, far.enemy_left) == ("enemy", "own", 15)


def test_a_building_falls_in_the_time_that_the_shots_take():
    e = fight({"rifle": 2}, {"hut": 1})
    walk, shots = (400 - 64 - 24) / 3, 500 / 12 * 8
    assert (e.winner, e.own_losses, e.enemy_losses) == ("own", 0, 300)
    assert 0.7 < e.ticks / (walk + shots) < 1.1


def test_it_picks_the_winners_of_played_fights():
    played = [f for f in battles.fights(range(20_000, 20_040)) if f.won is not None]
    picks = [Battle(f.types).simulate(f.ours, f.theirs).winner == "own" for f in played]
    assert np.mean(np.equal(picks, [f.won for f in played])) >= 0.8
