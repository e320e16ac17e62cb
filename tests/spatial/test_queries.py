import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sorts.middleware.schema.commands import COMMANDS, REASONS
from sorts.middleware.schema.spatial import SPATIAL_COMMANDS
from sorts.spatial.waypoints import read_route
from tests.situations import Commander, thing, world

WIDE = {"tiles": [64, 48]}


def wall(*gaps):
    """Three tiles thick, down the middle of a wide map, and open at these rows."""
    return "\n".join("." * 64 if y in gaps else "." * 31 + "###" + "." * 30 for y in range(48))


def side(*things, **keys):
    return Commander(world(*things, **WIDE, **keys))


def ask(c, name, **parameters):
    receipt = c.send(name, **parameters)
    assert (receipt.status, receipt.reason) == ("complete", None)
    assert set(receipt.results) <= {result.name for result in COMMANDS[name].results}
    return receipt.results


def why(c, name, **parameters):
    receipt = c.send(name, **parameters)
    return receipt.status, receipt.reason, receipt.parameter


def place(answer, name="found"):
    return answer[f"{name}-x"], answer[f"{name}-y"]


def test_a_force_can_be_a_group_part_of_one_all_soldiers_or_imagined():
    c = side(thing("tank", 0, 100, 100, count=8), thing("tank", 1, 600, 100, count=4))
    tanks, foe = c.group("tank"), c.group("tank", 1)
    whole = ask(c, "simulate-attack", group=tanks, target=foe)
    assert (whole["winner"], whole["foes"], whole["enemy-losses"]) == ("own", 4, 800)
    assert ask(c, "simulate-attack", target=foe) == whole
    assert ask(c, "simulate-attack", group=[tanks, tanks], all_soldiers="yes", target=[foe, foe]) == whole
    assert ask(c, "simulate-attack", group=tanks, count=2, target=foe)["winner"] == "enemy"
    assert ask(c, "simulate-attack", make_up="1 tank, 2 marine")["winner"] == "enemy"
    assert ask(c, "simulate-attack", make_up="1 tank", all_soldiers="yes")["odds"] > whole["odds"]
    assert ask(c, "simulate-attack", enemy_make_up=["10 tank", "9 marine"])["foes"] == 19
    assert ask(c, "simulate-attack", x=900, y=600)["foes"] == 0


def test_the_force_that_is_needed_is_a_little_above_the_enemy():
    c = side(thing("tank", 0, 100, 100, count=12), thing("tank", 1, 500, 100, count=4))
    needed = ask(c, "find-force", group=c.group("tank"), target=c.group("tank", 1))["needed"]
    assert 4 <= needed <= 6
    assert why(c, "find-force", count=2)[:2] == ("failed", "too-weak")


def test_helpers_matter_from_the_side_that_they_stand_on():
    c = side(
        thing("tank", 0, 60, 60, count=5),
        thing("marine", 1, 500, 380, count=3),
        thing("tank", 1, 500, 130, count=6),
    )
    foe = c.group("marine", 1)
    past = ask(c, "simulate-attack", target=foe, from_x=400, from_y=20)
    round_them = ask(c, "simulate-attack", target=foe, from_x=500, from_y=700)
    assert (past["winner"], round_them["winner"]) == ("enemy", "own")


def test_allies_near_the_fight_count():
    things = thing("tank", 0, 300, 100, count=3), thing("tank", 1, 330, 160, count=6)
    c = side(*things, thing("tank", 2, 560, 100, count=6), teams=[0, 0, 1])
    assert ask(c, "simulate-attack", x=560, y=100)["winner"] == "own"
    assert ask(c, "simulate-attack", x=560, y=100, allies="no")["winner"] == "enemy"


def test_only_enemies_that_were_seen_count_and_they_outlast_their_places():
    things = (
        thing("tank", 0, 400, 100),
        thing("tank", 1, 490, 100, hp=70),
        thing("tank", 1, 900, 700, count=9),
    )
    c = Commander(world(*things, **WIDE, fog=True, types={"tank": {"range": 20}}), **{"memory-ticks": "20"})
    seen = ask(c, "simulate-attack")
    assert (seen["foes"], ask(c, "survey", x=900, y=700)["threat"]) == (1, 0)
    c.finish(c.send("move", group=c.group("tank"), x=60, y=100))
    assert ask(c, "simulate-attack", x=490, y=100)["foes"] == 0
    assert ask(c, "simulate-attack") == seen


def test_the_best_buy_follows_the_enemy_and_the_buildings():
    c = side(thing("control-center", 0, 100, 100), thing("barracks", 0, 100, 200), thing("tank", 1, 800, 100))
    assert ask(c, "best-buy", available="yes")["buy"] == "marine"
    assert why(c, "best-buy", budget=10)[:2] == ("failed", "unable")
    plated = side(thing("tank", 0, 100, 100), thing("tank", 1, 800, 100), types={"tank": {"armor": 5}})
    assert ask(plated, "best-buy")["buy"] == "tank"
    frail = side(
        thing("tank", 0, 100, 100), thing("marine", 1, 800, 100), types={"tank": {"hp": 20, "range": 64}}
    )
    assert ask(frail, "best-buy")["buy"] == "marine"


def test_the_safest_route_takes_the_unguarded_gap():
    c = side(
        thing("tank", 0, 100, 100), thing("tank", 1, 580, 100, count=3), terrain=wall(5, 6, 7, 40, 41, 42)
    )
    safe = ask(c, "find-route", group=c.group("tank"), x=950, y=100)
    short = ask(c, "find-route", group=c.group("tank"), x=950, y=100, caution=0)
    assert safe["threat"] == 0 < short["threat"] and short["length"] < 870 < safe["length"]
    route = read_route(safe["route"])
    assert route[-1] == (950, 100) and route[0] == place(safe, "via") and max(y for _, y in route) > 640
    for x, y in route:
        assert c.finish(c.send("move", group=c.group("tank"), x=x, y=y)) == ("complete", None)
        assert math.dist((x, y), (580, 100)) > 150


def test_the_weakest_approach_is_round_the_back_and_out_of_range():
    c = side(
        thing("marine", 0, 60, 380, count=4),
        thing("control-center", 1, 640, 380),
        thing("tank", 1, 500, 380, count=5),
    )
    found = ask(c, "find-approach", group=c.group("marine"), target=c.group("control-center", 1))
    assert found["found-x"] > 640 and found["route-threat"] == 0
    assert found["threat"] < ask(c, "survey", x=570, y=380)["threat"] / 4
    assert ask(c, "survey", x=found["found-x"], y=found["found-y"])["threat"] == 0


def test_a_flank_lies_to_the_side_that_was_asked_for():
    c = side(
        thing("tank", 0, 60, 380, count=4), thing("tank", 1, 600, 380, count=5), thing("tank", 1, 600, 700)
    )
    c.send("look", x=600, y=380)
    foe = c.group("tank", 1)
    left, right = (ask(c, "find-flank", target=foe, side=way) for way in ("left", "right"))
    assert left["found-y"] < 250 and right["found-y"] > 500
    assert abs(left["found-x"] - 600) < 100 and left["threat"] == 0
    assert ask(c, "find-flank", target=foe)["flank"] == "left"


def test_the_exposed_target_is_found_outside_attention():
    things = [thing("worker", 1, 500, 100, count=8), thing("tank", 1, 560, 100, count=6)]
    things += [thing("worker", 1, 900, 700, count=5), thing("marine", 0, 60, 100, count=4)]
    c = side(*things)
    c.send("look", x=60, y=100, attended_groups=1)
    found = ask(c, "find-target", kind="worker")
    assert math.dist(place(found), (900, 700)) < 30 and "found-group" not in found
    assert (found["value"], found["threat"], found["found-type"]) == (250, 0, "worker")
    assert why(c, "find-target", kind="soldier", most_threat=5)[:2] == ("failed", "no-target")


def test_what_lies_between_and_where_to_hold_it():
    c = side(thing("tank", 0, 100, 100), thing("tank", 1, 620, 400), terrain=wall(23, 24))
    seen = ask(c, "look-between", x=950, y=100)
    assert (seen["chokes"], seen["narrowest"], seen["cliffs"], seen["enemy-strength"]) == (1, 32, 1, 15)
    assert seen["length"] == pytest.approx(ask(c, "find-way", x=950, y=100)["length"], rel=0.03)
    west, east = (
        ask(c, "find-choke", x=950, y=100),
        ask(c, "find-choke", from_x=950, from_y=100, x=100, y=100),
    )
    assert math.dist(place(west), (520, 384)) < 24 and west["threat"] == 15
    assert 390 < west["hold-x"] < 470 and 570 < east["hold-x"] < 650 and abs(west["hold-y"] - 384) < 32
    assert why(c, "find-choke", x=300, y=700)[:2] == ("failed", "no-choke")
    here, there = ask(c, "survey", x=100, y=100), ask(c, "survey", x=620, y=400)
    assert here["region"] != there["region"] and here["exits"] == 1
    assert (here["influence"], there["influence"]) == (15, -15)


@pytest.mark.parametrize("name", ["find-route", "find-approach", "look-between", "find-choke", "find-way"])
def test_a_shut_way_is_no_path(name):
    c = side(thing("tank", 0, 100, 100), thing("tank", 1, 900, 400), terrain=wall())
    assert why(c, name, x=950, y=100)[:2] == ("failed", "no-path")


def test_unseen_ground_can_be_asked_to_be_new_or_safe():
    c = side(thing("tank", 0, 100, 100), thing("tank", 1, 200, 100), fog=True)
    found = ask(c, "find-unseen", x=250, y=100, safe="yes", unexplored="yes")
    seen = ask(c, "survey", x=found["found-x"], y=found["found-y"])
    assert (seen["threat"], seen["ground"]) == (0, "unknown")
    c = side(thing("tank", 0, 100, 100), thing("tank", 1, 200, 100))
    assert why(c, "find-unseen", x=9, y=9, unexplored="yes")[:2] == ("failed", "no-site")


@pytest.mark.parametrize("text", ["tank", "3 tanks", "-1 tank", "5 tank5 marine", "99999 tank", "", 7])
def test_a_make_up_that_cannot_be_read_is_refused(text):
    c = side(thing("tank", 0, 100, 100), thing("tank", 1, 900, 400))
    assert why(c, "simulate-attack", make_up=text) == ("refused", "bad-parameter", "make-up")


@pytest.fixture(scope="module")
def crowded():
    things = [
        thing(kind, n % 2, 90 + 160 * n, 700 - 120 * n)
        for n, kind in enumerate(["tank"] * 2 + ["worker"] * 2)
    ]
    return side(*things, thing("factory", 1, 900, 80), thing("sheep", None, 50, 50), terrain=wall(3, 30))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(data=st.data(), command=st.sampled_from(SPATIAL_COMMANDS))
def test_any_query_gets_an_answer_in_the_schema(crowded, data, command):
    numbers = st.sampled_from([0, 1, 2, 3, 4, 5, 520, 768, 1024, 1e6, -1, 0.5])
    parameters = {}
    for p in command.parameters:
        if p.required or data.draw(st.integers(0, 2)) == 0:
            words = p.values or ("0 tank", "2 factory", "1 sheep", "3 worker 1 tank")
            parameters[p.name] = data.draw(st.sampled_from(words) if p.type == "symbol" else numbers)
    for prefix in ("", "from-"):
        if f"{prefix}x" in parameters:
            parameters[f"{prefix}y"] = data.draw(numbers)
    receipt = crowded.send(command.name, **parameters)
    assert receipt.status == "complete" or receipt.reason in REASONS
    declared = {result.name: result for result in command.results}
    for name, value in receipt.results.items():
        assert type(value) is (int if declared[name].type == "integer" else str)
