"""The attack coordinator's tactics, by their outcomes."""

import numpy as np
import pytest

from sorts.bots import BOTS
from tests.situations import Commander, thing, world


def battle(ours, theirs, rival=None, seed=0, **keys):
    things = thing(ours[0], 0, 110, 320, count=ours[1]), thing(theirs[0], 1, 500, 320, count=theirs[1])
    game = world(*things, seed=seed, tiles=[40, 40], scoring="units", **keys)
    return Commander(game, rival and BOTS[rival])


def survivors(tactic, seed):
    c = battle(("tank", 16), ("tank", 16), "kite", seed)
    c.finish(c.send("attack", group=c.group("tank"), target=c.group("tank", 1), tactic=tactic))
    return len(c.all("tank")) - len(c.all("tank", 1))


@pytest.mark.parametrize("seed", range(3))
def test_kiting_wins_an_even_battle_by_more_than_standing(seed):
    assert survivors("kite", seed) > max(survivors("stand", seed), 0)


def test_a_crowd_deploys_so_that_nearly_all_of_it_fires():
    c = battle(("tank", 24), ("tank", 1), types={"tank": {"hp": 100_000}})
    c.send("attack", group=c.group("tank"), target=c.group("tank", 1))
    c.run(160)
    assert (c.all("tank")["reload"] > 0).sum() >= 20


@pytest.mark.parametrize("fog", [False, True])
def test_tanks_keep_their_range_against_marines(fog):
    c = battle(("tank", 4), ("marine", 8), "charge", fog=fog)
    assert c.finish(c.send("attack-move", group=c.group("tank"), x=500, y=320)) == ("complete", None)
    assert not len(c.all("marine", 1))
    assert c.all("tank")["hp"].sum() > 0.9 * 4 * 150


def test_an_attack_move_is_complete_only_at_its_goal():
    c = battle(("tank", 6), ("marine", 2))
    assert c.finish(c.send("attack-move", group=c.group("tank"), x=400, y=600)) == ("complete", None)
    tanks = c.all("tank")
    assert np.hypot(tanks["x"] - 400, tanks["y"] - 600).max() < 70
