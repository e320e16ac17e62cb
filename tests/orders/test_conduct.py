"""Leashes, the wounded, and matching."""

from collections import Counter

import numpy as np
import pytest

from sorts.middleware.combat.matching import match_types
from sorts.model.actions import MOVE, no_actions
from sorts.model.view import OWN
from tests.orders.parade import parade
from tests.situations import thing


class Bait:
    """Walks east, more slowly than a tank."""

    def act(self, view):
        actions = no_actions(len(view.objects))
        ours = view.objects["side"] == OWN
        actions["kind"][ours], actions["speed"] = MOVE, 2
        actions["x"], actions["y"] = 1000, 256
        return actions


def baited():
    p = parade(
        thing("tank", 0, 200, 256, count=3), thing("brute", 1, 330, 256), types={"brute": {"hp": 9000}}
    )
    p.rival = Bait()
    return p


def test_with_no_leash_a_squad_is_led_away():
    p = baited()
    p.order("attack-move", x=200, y=256)
    assert p.track(240).real.max() > 600


@pytest.mark.parametrize("name", ["attack", "attack-move"])
@pytest.mark.parametrize("formation", ["none", "line"])
def test_a_leash_brings_it_back(name, formation):
    p = baited()
    aim = {"target": p.force(1)} if name == "attack" else {"x": 200, "y": 256}
    p.order(name, leash=80, formation=formation, **aim)
    assert 230 < p.track(240).real.max() < 330
    assert np.abs(p.spots() - (200 + 256j)).max() < 45


def test_a_leashed_squad_kills_what_comes_within_reach():
    p = parade(thing("tank", 0, 200, 256, count=3), thing("marine", 1, 800, 256, count=2), rival="charge")
    receipt = p.order("attack", target=p.force(1), leash=40, anchor_x=260, anchor_y=256)
    assert p.track(100).real.max() < 300
    assert p.doing() == {("attack", "guarding")}
    assert p.finish(receipt) == ("complete", None)


def battered(fit=4):
    ours = [thing("tank", 0, 230, 256, hp=20), *[thing("tank", 0, 200, 256, count=fit)] * (fit > 0)]
    return parade(*ours, thing("tank", 1, 420, 256, count=2), rival="focus")


def test_the_wounded_shelter_during_a_fight_and_go_on_after_it():
    p = battered()
    receipt = p.order("attack-move", x=700, y=256, withdraw_below=25)
    p.run(16)
    assert ("attack-move", "withdrawing") in p.doing()
    assert p.finish(receipt) == ("complete", None)
    assert 20 in p.all("tank")["hp"]
    assert p.spots().real.min() > 600


def test_the_wounded_stay_at_a_refuge():
    p = battered()
    receipt = p.order("attack-move", x=700, y=256, withdraw_below=15, refuge_x=60, refuge_y=450)
    assert p.finish(receipt) == ("complete", None)
    tanks = p.all("tank")
    assert np.hypot(tanks["x"] - 60, tanks["y"] - 450)[tanks["hp"] == 20] < 30


def test_an_order_fails_when_all_have_withdrawn():
    p = battered(fit=0)
    p.rival = None
    receipt = p.order("attack-move", x=700, y=256, withdraw_below=25, refuge_x=60, refuge_y=450)
    assert p.finish(receipt) == ("failed", "withdrawn")


def test_types_are_matched_by_comparative_advantage():
    types = parade(thing("tank", 0, 200, 256)).world.types
    marine, tank, brute, lancer = (types.numbers[name] for name in ("marine", "tank", "brute", "lancer"))
    assert match_types(types.table, [marine, lancer], [marine, brute]) == {marine: marine, lancer: brute}
    assert match_types(types.table, [marine, tank], [marine, tank]) == {}
    assert match_types(types.table, [marine], [marine, brute]) == {}


@pytest.mark.parametrize(("matching", "least", "most"), [("no", 0, 0.35), ("yes", 0.6, 1)])
def test_matched_marines_leave_armor_to_the_tanks(matching, least, most):
    ours = thing("tank", 0, 190, 290, count=8), thing("marine", 0, 190, 220, count=14)
    theirs = thing("brute", 1, 480, 200, count=4), thing("raider", 1, 480, 312, count=4)
    p, shots = parade(*ours, *theirs, types={"raider": {"hp": 160}}), Counter()
    p.order("attack-move", x=600, y=256, match_types=matching, formation="block")
    for _ in range(115):
        p.run(1)
        view = p.side.hands.view
        marines = view.objects[view.objects["type"] == p.world.types.numbers["marine"]]
        shots.update(view.objects["type"][view.rows[marines["target"][marines["target"] >= 0]]].tolist())
    assert least <= shots[p.world.types.numbers["raider"]] / shots.total() <= most


@pytest.mark.parametrize(
    ("parameters", "reason", "parameter"),
    [
        ({"formation": "phalanx"}, "bad-parameter", "formation"),
        ({"route": "10,10 20"}, "bad-parameter", "route"),
        ({"route": 7}, "bad-parameter", "route"),
        ({"route": "1,nan"}, "bad-parameter", "route"),
        ({"route": "1,1 " * 257}, "bad-parameter", "route"),
        ({"route": "10,10 5000,20"}, "off-map", "route"),
        ({"leash": 0}, "bad-parameter", "leash"),
        ({"leash": 9, "anchor_x": 5}, "missing-parameter", "anchor-y"),
        ({"anchor_x": 5, "anchor_y": 5}, "missing-parameter", "leash"),
        ({"withdraw_below": 101}, "bad-parameter", "withdraw-below"),
        ({"withdraw_below": 9, "refuge_x": -1, "refuge_y": 5}, "off-map", "refuge-x"),
    ],
)
@pytest.mark.parametrize("order", [{"name": "attack-move"}, {"name": "queue", "duty": "free"}])
def test_nonsense_is_refused_and_changes_nothing(order, parameters, reason, parameter):
    p = parade(thing("tank", 0, 200, 256))
    earlier = p.order("move", x=400, y=256)
    receipt = p.order(**order, x=300, y=300, **parameters)
    assert (receipt.status, receipt.reason, receipt.parameter) == ("refused", reason, parameter)
    assert earlier.status == "running"
