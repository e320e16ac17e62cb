import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sorts.bots import BOTS
from sorts.middleware.schema.commands import COMMANDS, REASONS, STATUSES
from tests.situations import Commander, thing, world

FAR_BASE = thing("control-center", 1, 470, 470)
WALL = "\n".join("." * 16 + "#" + "." * 15 for _ in range(32))


def base(*more, stock=600, **settings):
    things = thing("control-center", 0, 100, 100), thing("worker", 0, 170, 100, count=4)
    return Commander(
        world(*things, thing("mineral", None, 100, 220, count=2), FAR_BASE, *more, stock=stock), **settings
    )


def test_a_group_holds_together_under_an_order_and_regroups_after_it():
    c = Commander(world(thing("tank", 0, 60, 60, count=5), thing("tank", 0, 300, 300), FAR_BASE))
    c.send("look", x=60, y=60)
    group = c.group("tank")
    receipt = c.send("move", group=group, x=280, y=280)
    c.send("look", grouping_radius=0)
    c.run(20)
    assert len(c.side.perception.members(group)) == 5
    c.send("look", grouping_radius=80)
    assert c.finish(receipt) == ("complete", None)
    c.run(1)
    assert len(c.side.perception.members(c.group("tank"))) == 6


def test_an_unreachable_goal_ends_the_order():
    c = Commander(world(thing("tank", 0, 60, 60), FAR_BASE, terrain=WALL))
    receipt = c.send("move", group=c.group("tank"), x=450, y=60)
    assert c.finish(receipt) == ("failed", "no-path")


def test_an_unreachable_target_ends_the_order():
    c = Commander(world(thing("tank", 0, 60, 60), FAR_BASE, terrain=WALL))
    receipt = c.send("attack", group=c.group("tank"), target=c.group("control-center", 1))
    assert c.finish(receipt) in [("failed", "no-path"), ("failed", "no-progress")]


def test_repeating_an_order_does_not_restart_it():
    c = base()
    first = c.send("train", group=c.group("control-center"), type="worker")
    c.run(30)
    second = c.send("train", group=first.results["acting"], type="worker")
    assert first.status == "cancelled"
    assert c.finish(second, within=40) == ("complete", None)
    assert len(c.all("worker")) == 5


def test_attack_destroys_its_targets():
    c = Commander(world(thing("tank", 0, 60, 60, count=4), thing("marine", 1, 400, 100, count=3), FAR_BASE))
    receipt = c.send(
        "attack", group=c.group("tank"), target=[c.group("marine", 1), c.group("control-center", 1)]
    )
    assert c.finish(receipt) == ("complete", None)
    assert c.world.winner == 0


def test_attack_move_fights_on_the_way_and_then_arrives():
    c = Commander(world(thing("tank", 0, 60, 60, count=4), thing("marine", 1, 250, 190), FAR_BASE))
    assert c.finish(c.send("attack-move", group=c.group("tank"), x=450, y=60)) == ("complete", None)
    assert not len(c.all("marine", 1))
    assert c.all("tank")["x"].min() > 400


def test_idle_soldiers_focus_on_the_greatest_threat_and_waste_no_shot():
    enemies = thing("tank", 1, 200, 100, hp=20), thing("tank", 1, 200, 130), thing("worker", 1, 180, 80)
    c = Commander(world(thing("tank", 0, 110, 110, count=3), *enemies))
    c.run(1)
    (survivor,) = c.all("tank", 1)
    assert survivor["hp"] <= 100
    assert c.all("worker", 1)["hp"].tolist() == [60]


def test_an_idle_worker_flees_from_fire():
    c = Commander(world(thing("worker", 0, 200, 200), thing("marine", 1, 250, 200)), rival=BOTS["charge"])
    c.run(12)
    assert c.all("worker")["x"][0] < 180


def test_a_building_goes_up_at_the_site_that_was_found():
    c = base()
    site = c.send("find-site", type="barracks", x=100, y=100).results
    receipt = c.send("build", group=c.group("worker"), type="barracks", x=site["found-x"], y=site["found-y"])
    assert (receipt.results["members"], c.side.hands.purse.spendable) == (1, 200)
    assert c.send("find-site", type="barracks", x=100, y=100).results != site
    assert c.finish(receipt) == ("complete", None)
    assert c.all("barracks")[["x", "y"]].tolist() == [(site["found-x"], site["found-y"])]
    assert c.side.hands.purse.spendable == 200


def test_a_blocked_site_fails_and_gives_the_minerals_back():
    c = base()
    assert c.finish(c.send("build", group=c.group("worker"), type="barracks", x=100, y=220)) == (
        "failed",
        "blocked-site",
    )
    assert c.side.hands.purse.spendable == 600


def test_only_an_order_from_the_reserve_can_spend_it():
    c = base(stock=60)
    c.send("reserve", amount=50)
    center = c.group("control-center")
    assert c.send("train", group=center, type="worker").reason == "too-few-minerals"
    assert c.finish(c.send("train", group=center, type="worker", from_reserve=50)) == ("complete", None)
    assert (c.side.hands.purse.reserved, c.side.hands.purse.spendable) == (0, 10)


def test_training_waits_for_minerals_only_as_long_as_its_patience():
    c = base(stock=120)
    receipt = c.send("train", group=c.group("control-center"), type="worker", count=3, patience=50)
    assert c.finish(receipt, within=200) == ("failed", "too-few-minerals")
    assert len(c.all("worker")) == 6


def test_those_that_join_take_up_the_order_and_those_split_off_drop_it():
    c = base()
    workers = c.group("worker")
    miners = c.send("mine", group=workers, count=3)
    c.send("join", group=workers, into=miners.results["acting"])
    assert miners.results["members"] == 4
    scout = c.send("split", group=miners.results["acting"], count=1)
    assert (miners.results["members"], scout.status, len(c.side.hands.behaviours)) == (3, "running", 3)
    assert c.finish(c.send("move", group=scout.results["acting"], x=300, y=100)) == ("complete", None)
    assert scout.status == "running"
    assert c.world.view(0).minerals >= 600


@pytest.mark.parametrize(("command", "still_mining"), [("stop", False), ("release", True)])
def test_stop_halts_a_group_and_release_only_lets_it_regroup(command, still_mining):
    c = base()
    miners = c.send("mine", group=c.group("worker"))
    c.run(5)
    c.send(command, group=miners.results["acting"])
    c.run(200)
    assert miners.status == "cancelled"
    assert not c.side.perception.attended["held"].any()
    assert (c.world.view(0).minerals > 600) == still_mining


@pytest.mark.parametrize(
    ("name", "parameters", "reason", "parameter"),
    [
        ("dance", {}, "unknown-command", None),
        ("move", {"group": "worker", "x": 5}, "missing-parameter", "y"),
        ("move", {"group": "worker", "x": math.nan, "y": 5}, "bad-parameter", "x"),
        ("move", {"group": "worker", "x": [1, 2], "y": 5}, "bad-parameter", "x"),
        ("move", {"group": "worker", "x": 5, "y": 9000}, "off-map", "y"),
        ("move", {"group": 999, "x": 5, "y": 5}, "group-gone", "group"),
        ("move", {"group": "control-center", "x": 5, "y": 5}, "unable", None),
        ("move", {"group": "mineral", "x": 5, "y": 5}, "not-own", "group"),
        ("attack", {"group": "worker", "target": "mineral"}, "bad-target", "target"),
        ("build", {"group": "worker", "type": "factory", "x": 300, "y": 300}, "missing-building", None),
        ("train", {"group": "control-center", "type": "tank"}, "unable", None),
        ("train", {"group": "control-center", "type": "dragon"}, "bad-parameter", "type"),
        ("look", {"attended_groups": 17}, "over-limit", "attended-groups"),
        ("look", {"feature": "enemy"}, "no-such-feature", "feature"),
    ],
)
def test_a_refusal_gives_its_reason(name, parameters, reason, parameter):
    c = base()
    named = {
        k: c.group(v, None if v == "mineral" else 0)
        for k, v in parameters.items()
        if k in ("group", "target") and isinstance(v, str)
    }
    receipt = c.send(name, **parameters | named)
    assert (receipt.status, receipt.reason, receipt.parameter) == ("refused", reason, parameter)
    assert c.dispatcher.accepted == 0


def test_an_unattended_group_cannot_be_named():
    c = base()
    enemy, workers = c.group("control-center", 1), c.group("worker")
    c.send("look", group=workers, attended_groups=1)
    assert c.send("attack", group=workers, target=enemy).reason == "unattended"
    c.send("look", feature="enemy-building", attended_groups=16)
    assert c.side.vision.focus == (470, 470)


def test_at_most_300_orders_are_accepted_in_any_480_ticks_and_looking_is_free():
    c = base()
    group = c.send("hold", group=c.group("worker")).results["acting"]
    c.run(100)
    answers = [c.send("move", group=group, x=200 + n % 2, y=200).reason for n in range(301)]
    assert answers == [None] * 299 + ["rate-limit"] * 2
    assert c.send("look", x=1, y=1).status == "complete"
    c.run(379)
    assert c.dispatcher.commands_left == 0
    c.run(1)
    assert c.dispatcher.commands_left == 1


def test_rules_cannot_undo_a_pinned_setting():
    c = base(grouping_radius=10, focus="5,6")
    receipt = c.send("look", grouping_radius=99, x=50, y=50, owner_grouping="yes")
    vision = c.side.vision
    assert (vision.grouping_radius, vision.focus, vision.owner_grouping) == (10, (5, 6), True)
    assert receipt.reason == "pinned"


@settings(max_examples=12)
@given(st.integers(0, 2**32))
def test_any_commands_get_a_listed_answer_and_every_order_but_mining_ends(seed):
    random = np.random.default_rng(seed)
    things = (
        thing("marine", 0, 250, 100, count=4),
        thing("marine", 1, 400, 300, count=3),
        thing("sheep", None, 300, 40),
    )
    c = base(*things, stock=1500)
    c.rival = BOTS["charge"](c.world.setting(1), 0)

    def value(parameter):
        if parameter.name in ("group", "target", "into"):
            return int(random.choice([*c.side.perception.attended["id"], 99]))
        if parameter.type == "unit-type":
            return str(random.choice(list(c.world.types.numbers)))
        if parameter.values:
            return str(random.choice(parameter.values))
        return int(random.integers(0, 4 if parameter.name in ("count", "sector") else 520))

    receipts = []
    for _ in range(250):
        command = COMMANDS[str(random.choice(list(COMMANDS)))]
        chosen = [p for p in command.parameters if p.required or random.random() < 0.2]
        receipts.append(c.send(command.name, **{p.name: value(p) for p in chosen}))
        c.run(int(random.integers(0, 3)))
    for receipt in receipts:
        if receipt.command.name not in ("mine", "hold", "split", "queue"):
            assert c.finish(receipt, within=3000)[0] != "running"
        assert receipt.status in STATUSES
        assert receipt.reason in (None, *REASONS)
