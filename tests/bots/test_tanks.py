"""The tank opponents: each uses its tactics, and each rung beats the one below."""

from collections import Counter
from functools import cache

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

import sorts
from sorts.bots import BOTS
from sorts.bots.army import distances, places
from sorts.games.orts import Simulator, load_scenario
from sorts.model.actions import ATTACK
from sorts.model.view import ENEMY, OWN

LADDER = ["charge", "focus", "kite", "fields"]
SCENARIO = load_scenario("tanks")
TYPES = Simulator(SCENARIO, 0).setting(0).types
TANK = next(kind for kind in TYPES if kind.name == "tank")


@cache
def watch(name, seed=3):
    """What a bot saw and did on each tick of a battle with `charge`."""
    game = Simulator(SCENARIO, seed, 400)
    bot, other = BOTS[name](game.setting(0), 0), BOTS["charge"](game.setting(1), 0)
    ticks = []
    while not game.over:
        view = game.view(0)
        ticks.append((view.objects, bot.act(view)))
        game.step([ticks[-1][1].copy(), other.act(game.view(1))])
    return ticks


def tanks(objects, side):
    return objects[TYPES.table["soldier"][objects["type"]] & (objects["side"] == side)]


def gaps(ours, theirs):
    return distances(places(ours), places(theirs)) - 2 * TANK.radius


def shots(name):
    """For each shot at a tank: the enemy's tanks, the gaps to them, and which of them was the target."""
    for objects, actions in watch(name):
        theirs = tanks(objects, ENEMY)
        for row in np.flatnonzero(actions["kind"] == ATTACK):
            for target in np.flatnonzero(theirs["id"] == actions["target"][row]):
                yield theirs, gaps(objects[[row]], theirs)[0], target


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(("upper", "lower"), [("focus", "charge"), ("kite", "focus"), ("fields", "focus")])
def test_a_rung_beats_the_one_below(upper, lower, seat):
    games = [sorts.play("tanks", f"bot:{upper}", f"bot:{lower}", seed, seat=seat) for seed in range(4)]
    assert sum(game.winner == 0 for game in games) >= 3


@pytest.mark.parametrize("name", LADDER)
def test_an_undefended_side_is_razed_quickly(name):
    game = sorts.play("tanks", f"bot:{name}", "bot:idle", 5, ticks=1000)
    assert [player.score for player in game.players] == [5, 0]


@pytest.mark.parametrize("name", LADDER)
def test_no_order_is_refused(name):
    assert not any(objects["refusal"].any() for objects, _ in watch(name))


def test_a_seed_fixes_the_game():
    first, second = (sorts.play("tanks", "bot:kite", "bot:fields", 1, ticks=300) for _ in range(2))
    assert first.digest == second.digest


def test_charge_shoots_the_nearest():
    excess = [apart[target] - apart.min() for _, apart, target in shots("charge")]
    assert len(excess) > 100
    assert max(excess) < 1e-6


def test_focus_shoots_the_weakest_in_range():
    excess = [
        theirs["hp"][target] - theirs["hp"][apart <= TANK.range].min()
        for theirs, apart, target in shots("focus")
    ]
    assert len(excess) > 100
    assert max(excess) == 0


def test_focus_draws_into_one_army():
    def largest_force(name, tick):
        """The share of the tanks in the largest chain of them, each in range of the next."""
        forces = [tanks(watch(name, seed)[tick][0], OWN) for seed in range(6)]
        chains = [connected_components(gaps(ours, ours) < TANK.range)[1] for ours in forces]
        return np.mean([np.bincount(chain).max() / len(chain) for chain in chains])

    assert largest_force("focus", 200) > 0.85 > largest_force("charge", 200)


@pytest.mark.parametrize("name", ["kite", "fields"])
def test_no_shot_goes_at_a_tank_that_is_sure_to_die(name):
    volleys = 0
    for objects, actions in watch(name):
        aimed = Counter(actions["target"][actions["kind"] == ATTACK].tolist())
        for tank in tanks(objects, ENEMY):
            volleys += aimed[tank["id"]] > 1
            assert (aimed[tank["id"]] - 1) * (TANK.min_damage - TANK.armor) < tank["hp"]
    assert volleys > 0


@pytest.mark.parametrize("name", ["kite", "fields"])
def test_a_kiting_tank_fires_from_full_range_and_reloads_beyond_it(name):
    reloading = []
    for objects, _ in watch(name):
        ours, theirs = tanks(objects, OWN), tanks(objects, ENEMY)
        if len(theirs):
            reloading += gaps(ours[ours["reload"] == TANK.cooldown // 2], theirs).min(axis=1).tolist()
    assert np.median([apart[target] for _, apart, target in shots(name)]) > 0.95 * TANK.range
    assert np.mean(np.array(reloading) > TANK.range) > 0.75
