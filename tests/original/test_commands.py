import math

import pytest

BASE = [("control-center", 0, (200, 100)), ("worker", 0, (150, 160))]
PATCH = ("mineral", None, (100, 100), {"minerals": 1000})
TANKS = [("tank", 0, (60 + 20 * n, 250)) for n in range(3)]
SITE = {"param0": 1, "param1": 200, "param2": 250}


def grouped(table, objects, *arguments, radius=40, **options):
    game = table(objects, *arguments, **options)
    game.send("grouping-radius", value=radius)
    return game


def own(game, kind):
    return game.group(type=kind, owner=0)["id"]


def info(game, key):
    return game.link["game-info"][key]


@pytest.mark.parametrize("year", [2006, 2008])
@pytest.mark.parametrize(
    "form",
    [
        {"attribute": "move"},
        {"attribute": "move-mark"},
        {"attribute": "command", "name": "move"},
        {"attribute": "move", "folder": "sorts"},
    ],
)
def test_a_move_in_each_form(table, year, form):
    game = grouped(table, TANKS, year)
    tanks = own(game, "tank")
    command = game.send(**form, group0=tanks, param0=200.9, param1=250)
    assert (command["status"], command["added-to-queue"]) == ("complete", 1)
    assert command["answered-at"] == command["read-at"] + 1
    assert game.state(tanks) == ("move", 1, 3, 0, 0)
    game.step(80)
    assert game.state(tanks) == ("move", 1, 0, 3, 0)
    assert abs(game.group(id=tanks)["x-pos"] - 200) < 25


def test_tolerance_speed_and_heading(table):
    game = table(TANKS[:1])
    tank = own(game, "tank")
    game.send("move", group0=tank, param0=60, param1=450, param2=100)
    group = game.step(3).group(id=tank)
    assert (group["speed"], group["heading"]) == (3.0, 8)
    game.until(lambda: game.state(tank) == ("move", 1, 0, 1, 0))
    assert 345 <= game.group(id=tank)["y-pos"] <= 360


def test_an_order_given_again_on_every_frame_still_gets_there(table):
    game = table(TANKS[:1], 2006)
    tank = own(game, "tank")
    for _ in range(40):
        game.post("move", group0=tank, param0=160, param1=250)
        game.step()
    assert abs(game.group(id=tank)["x-pos"] - 160) <= 10


def test_there_is_no_limit_on_the_rate_of_commands_unless_one_is_set(table):
    for settings, accepted in ((None, 320), ({"commands-per-minute": 5}, 5)):
        game = table(TANKS[:1], settings=settings)
        tank = own(game, "tank")
        for _ in range(320):
            game.post("stick", group0=tank)
        assert game.step(2).contest.result().players[0].commands == accepted


@pytest.mark.parametrize(
    ("kind", "name", "parameters"),
    [
        ("tank", "move", {"param0": -5, "param1": 9}),
        ("tank", "mine", {}),
        ("tank", "build", SITE),
        ("worker", "train", {"param0": 0, "param1": 1, "param2": 0}),
        ("controlCenter", "move", {"param0": 9, "param1": 9}),
    ],
)
def test_an_impossible_order_is_complete_and_its_members_fail(table, kind, name, parameters):
    game = table([*BASE, TANKS[0]], stock=1000)
    group = own(game, kind)
    assert game.send(name, group0=group, **parameters)["status"] == "complete"
    assert game.step(5).state(group) == (name, 1, 0, 0, 1)


@pytest.mark.parametrize("year", [2006, 2008])
def test_an_operator_that_retries_a_failed_order_is_selected_again(table, tmp_path, year):
    agent = tmp_path / "retry.soar"
    agent.write_text("""
        sp {propose (state <s> ^io.input-link.groups.group <g>)
           (<g> ^type tank ^id <id> ^<< command-running command_running >> 0)
           --> (<s> ^operator.group <id>)}
        sp {apply (state <s> ^operator.group <id> ^io.output-link <out>) --> (<out> ^mine.group0 <id>)}""")
    game = table(TANKS[:1], year, agent=agent).step(9)
    assert game.contest.result().players[0].refusals == {"unable": 10}


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("move", {"group0": 99, "param0": 1, "param1": 1}),
        ("attack", {"group0": 0, "group1": 99}),
        ("move", {"group0": 0, "param0": 1}),
        ("move", {"group0": 0, "param0": "here", "param1": 1}),
        ("build", {"group0": 0, **SITE, "param0": 7}),
        ("fov-width", {"value": 3}),
        ("reserve", {"amount": 3}),
        ("command", {}),
    ],
)
def test_a_bad_command_is_an_error_and_changes_nothing(table, name, parameters):
    game = table(TANKS[:1])
    before = game.groups()
    assert game.send(name, **parameters)["status"] == "error"
    assert game.groups() == before


def test_a_group_that_is_merged_away_while_its_order_waits_is_an_error(table):
    game = table(TANKS)
    numbers = [game.post("stick", group0=group["id"]) for group in game.groups(type="tank")]
    game.post("grouping-radius", value=40)
    game.step(2)
    assert sorted(game.answer(number)["status"] for number in numbers) == ["complete", "error", "error"]


def test_an_order_outlasts_a_look_elsewhere_and_its_group_stays_on_the_link(table):
    game = table([TANKS[0], ("marine", 1, (300, 250))])
    attack = game.post("attack", group0=own(game, "tank"), group1=game.group(type="marine")["id"])
    game.post("num-objects", value=0)
    assert game.step(2).answer(attack)["status"] == "complete"
    assert game.link["vision-state"]["num-objects-visible"] == 0
    tank = game.group(type="tank", command="attack")["id"]
    game.until(lambda: game.state(tank) == ("attack", 1, 0, 1, 0))
    assert len(game.groups()) == 1


def test_an_attack_kills_the_groups_that_it_names(table):
    foes = [("worker", 1, at) for at in ((250, 250), (250, 330), (30, 490))]
    game = grouped(table, [*TANKS, *foes])
    _, first, second = (group["id"] for group in game.groups(type="worker"))
    tanks = own(game, "tank")
    game.send("attack", group0=tanks, group1=first, group2=second)
    assert game.state(tanks) == ("attack", 1, 3, 0, 0)
    game.until(lambda: game.state(tanks) == ("attack", 1, 0, 3, 0))
    assert game.group(type="worker")["x-pos"] == 30


def test_an_attack_succeeds_when_its_target_leaves_sight(table):
    objects = [("tank", 0, (30, 30)), ("worker", 0, (100, 450)), ("worker", 1, (170, 450))]
    game = table(objects, fog=True)
    tank = own(game, "tank")
    game.send("attack", group0=tank, group1=game.group(enemy=1)["id"])
    game.send("move", group0=own(game, "worker"), param0=10, param1=450)
    assert game.step(30).state(tank) == ("attack", 1, 0, 1, 0)


@pytest.mark.parametrize(("kind", "fires"), [("marine", True), ("tank", True), ("worker", False)])
def test_idle_soldiers_fire_at_what_is_in_range(table, kind, fires):
    game = table([(kind, 0, (100, 250)), ("barracks", 1, (100, 281 if kind != "tank" else 300))])
    before = game.group(type="barracks")["health"]
    assert (game.step(40).group(type="barracks")["health"] < before) == fires


def test_workers_attack_when_told(table):
    game = table([("worker", 0, (100, 250)), ("worker", 1, (200, 250), {"hp": 10})])
    worker = own(game, "worker")
    game.send("attack", group0=worker, group1=game.group(type="worker", enemy=1)["id"])
    game.until(lambda: game.state(worker) == ("attack", 1, 0, 1, 0))
    assert not game.groups(type="worker", enemy=1)


@pytest.mark.parametrize("goal", [(0, 0), (0, 512), (0, 256), (511, 0), (200, 100)])
def test_a_crowd_arrives_at_a_corner_an_edge_or_a_building(table, goal):
    game = grouped(table, [BASE[0], ("marine", 0, (250, 250), {"count": 8})])
    marines = own(game, "marine")
    game.send("move", group0=marines, param0=goal[0], param1=goal[1])
    game.until(lambda: game.state(marines)[2] == 0)
    group = game.group(id=marines)
    assert math.dist(goal, (group["x-pos"], group["y-pos"])) < 70
    assert game.state(marines) == ("move", 1, 0, 8, 0)


def test_the_dead_leave_the_counters(table):
    objects = [
        ("marine", 0, (100, 250), {"hp": 1}),
        ("marine", 0, (100, 270)),
        ("marine", 1, (250, 250), {"hp": 40}),
    ]
    game = grouped(table, objects, opponent="bot:focus")
    marines = own(game, "marine")
    game.send("attack", group0=marines, group1=game.group(type="marine", enemy=1)["id"])
    game.until(lambda: not game.groups(type="marine", enemy=1))
    members = game.step(10).group(id=marines)["num-members"]
    assert game.state(marines) == ("attack", 1, 0, members, 0)


def test_a_mixed_group_stays_whole_under_an_order_that_only_some_can_obey(table):
    game = grouped(table, [*BASE, PATCH], radius=100, stock=1000)
    game.send("enable-owner-grouping")
    mixed = own(game, "mixed")
    game.send("mine", group0=mixed)
    assert game.state(mixed) == ("mine", 1, 1, 0, 1)
    game.send("train", group0=mixed, param0=0, param1=1, param2=0)
    game.until(lambda: game.state(mixed) == ("train", 1, 0, 1, 1))
    assert info(game, "worker-count") == 2


def test_mining(table):
    game = table([*BASE, PATCH])
    worker = own(game, "worker")
    game.send("mine", group0=worker)
    game.until(lambda: game.groups(id=worker, minerals=5, **{"active-mining": 1}))
    game.until(lambda: info(game, "my-minerals") == 20)
    assert game.state(worker) == ("mine", 1, 1, 0, 0)


@pytest.mark.parametrize("name", ["stop", "free"])
def test_ending_an_order_lets_the_group_regroup(table, name):
    game = grouped(table, TANKS)
    tanks = own(game, "tank")
    game.send("move", group0=tanks, param0=400, param1=250)
    game.send("grouping-radius", value=0)
    assert game.state(tanks) == ("move", 1, 3, 0, 0)
    game.send(name, group0=tanks)
    assert [game.state(group["id"]) for group in game.groups(type="tank")] == [("none", 0, 0, 0, 0)] * 3
    assert len(game.step(2).groups(type="tank", speed=0)) == 3


def test_a_group_can_be_freed_and_ordered_in_one_decision(table):
    game = table([TANKS[0], ("marine", 1, (300, 250))])
    tank = own(game, "tank")
    game.post("attack", group0=tank, group1=game.group(type="marine")["id"])
    game.send("free", group0=tank)
    assert game.state(tank) == ("attack", 1, 1, 0, 0)


def test_stick_freezes_membership_and_keeps_the_order(table):
    game = grouped(table, TANKS)
    tanks = own(game, "tank")
    game.send("stick", group0=tanks)
    game.send("grouping-radius", value=0)
    assert game.state(tanks) == ("none", 1, 0, 0, 0)
    game.send("move", group0=tanks, param0=400, param1=250)
    game.send("stick", group0=tanks)
    assert game.state(tanks) == ("move", 1, 3, 0, 0)


def test_sever_takes_the_nearest_into_a_new_idle_group(table):
    game = grouped(table, TANKS)
    tanks = own(game, "tank")
    game.send("move", group0=tanks, param0=400, param1=250)
    game.send("sever", group0=tanks, param0=1, param1=0, param2=250)
    severed = game.group(command="severed", **{"num-members": 1})
    assert game.state(severed["id"]) == ("severed", 1, 0, 0, 0)
    assert game.state(tanks) == ("move", 1, 2, 0, 0)
    assert game.step(9).group(id=severed["id"])["x-pos"] == severed["x-pos"] < 70
    game.send("sever", group0=tanks, param0=5, param1=0, param2=0)
    assert game.group(command="severed", **{"num-members": 2})["id"] > severed["id"]


def test_joined_members_carry_on_with_their_own_moves(table):
    game = table(TANKS)
    first, second, idle = (group["id"] for group in game.groups(type="tank"))
    game.send("move", group0=first, param0=60, param1=400)
    game.send("move", group0=second, param0=80, param1=100)
    game.send("join", group0=idle, group1=second)
    assert game.state(idle) == ("none", 0, 0, 0, 0)
    game.send("join", group0=first, group1=second)
    assert not game.groups(id=first)
    assert game.state(second) == ("move", 1, 2, 0, 0)
    game.until(lambda: game.state(second) == ("move", 1, 0, 2, 0))
    assert game.group(id=second)["y-max"] - game.group(id=second)["y-min"] > 280


def test_a_join_is_as_sticky_as_its_host(table):
    game = table(TANKS)
    first, second, third = (group["id"] for group in game.groups(type="tank"))
    game.send("stick", group0=first)
    game.send("join", group0=second, group1=first)
    assert game.group(id=first, sticky=1)["num-members"] == 2
    game.send("join", group0=first, group1=third)
    assert len(game.groups(type="tank", sticky=0)) == 3


@pytest.mark.parametrize(("code", "kind"), [(0, "controlCenter"), (1, "barracks"), (2, "factory")])
def test_building(table, code, kind):
    game = table([*BASE, ("barracks", 0, (350, 100))], stock=600)
    worker = own(game, "worker")
    game.send("build", group0=worker, param0=code, param1=200, param2=250, param3=0)
    assert game.state(worker) == ("build", 1, 1, 0, 0)
    game.until(lambda: game.state(worker) == ("build-started", 1, 1, 0, 0))
    assert game.group(id=worker)["x-pos"] < 0 > game.group(id=worker)["y-pos"]
    assert game.groups(type=kind, **{"x-pos": 200, "y-pos": 250})
    game.step(190).until(lambda: game.state(worker) == ("build-started", 1, 0, 1, 0))
    assert game.group(id=worker)["x-pos"] > 0


def test_a_builder_waits_for_the_cost_and_spends_only_its_share_of_the_buffer(table):
    game = table(BASE, stock=450)
    worker = own(game, "worker")
    for _ in range(2):
        game.send("increase-mineral-buffer", value=220)
    game.send("build", group0=worker, **SITE, param3=1)
    assert game.step(100).state(worker) == ("build", 1, 1, 0, 0)
    game.send("build", group0=worker, **SITE, param3=400)
    game.until(lambda: game.state(worker)[0] == "build-started")
    assert (info(game, "my-minerals"), info(game, "mineral-buffer")) == (50, 40)


def test_a_failed_build_leaves_the_buffer(table):
    game = table([*BASE, ("mineral", None, (200, 250), {"minerals": 9})], stock=400)
    worker = own(game, "worker")
    game.send("increase-mineral-buffer", value=400)
    game.send("build", group0=worker, **SITE, param3=400)
    assert info(game, "mineral-buffer") == 400
    game.until(lambda: game.state(worker) == ("build", 1, 0, 0, 1))
    assert info(game, "mineral-buffer") == 400


def test_orders_wait_for_a_builder_to_return_and_a_building_to_be_finished(table):
    game = table([*BASE, PATCH], stock=450)
    worker = own(game, "worker")
    game.send("build", group0=worker, **SITE, param3=0)
    game.until(lambda: game.groups(type="barracks"))
    barracks = own(game, "barracks")
    game.send("train", group0=barracks, param0=1, param1=1, param2=0)
    game.send("mine", group0=worker)
    assert [game.state(barracks), game.state(worker)] == [("train", 1, 1, 0, 0), ("mine", 1, 1, 0, 0)]
    game.step(200).until(lambda: game.state(barracks) == ("train", 1, 0, 1, 0))
    assert info(game, "marine-count") == 1
    game.until(lambda: info(game, "my-minerals") == 10)


@pytest.mark.parametrize(
    ("maker", "code", "unit"),
    [("control-center", 0, "worker"), ("barracks", 1, "marine"), ("factory", 2, "tank")],
)
def test_each_building_trains_that_many(table, maker, code, unit):
    game = grouped(table, [(maker, 0, (100, 200)), (maker, 0, (190, 200))], radius=100, stock=1000)
    makers = game.group(**{"num-members": 2})["id"]
    game.send("train", group0=makers, param0=code, param1=2, param2=0)
    assert game.state(makers) == ("train", 1, 2, 0, 0)
    game.step(120).until(lambda: game.state(makers) == ("train", 1, 0, 2, 0))
    assert info(game, f"{unit}-count") == 4


def test_training_keeps_out_of_the_buffer_beyond_its_share(table):
    game = table(BASE, stock=150)
    game.send("increase-mineral-buffer", value=150)
    game.send("train", group0=own(game, "controlCenter"), param0=0, param1=3, param2=50)
    game.step(200)
    assert [info(game, key) for key in ("worker-count", "my-minerals", "mineral-buffer")] == [2, 100, 100]
    assert game.send("clear-mineral-buffer")["status"] == "complete"
    game.step(140)
    assert [info(game, key) for key in ("worker-count", "my-minerals", "mineral-buffer")] == [4, 0, 0]


@pytest.mark.parametrize(("code", "reach"), [(0, 44), (1, 38)])
def test_a_located_site_can_be_built_on_even_in_fog(table, code, reach):
    game = table(BASE, stock=600, fog=True)
    command = game.send("locate-building", building=code, x=200, y=100, distance=103)
    assert (command["status"], command["answered-at"]) == ("complete", command["read-at"])
    answer = game.link["query-results"]
    site = answer["param0"], answer["param1"]
    assert answer["query-name"] == "locate-building"
    assert math.dist(site, (200, 100)) == pytest.approx(103 + reach, abs=1)
    worker = game.group(type="worker")
    assert worker["dist-to-query"] == pytest.approx(math.dist(site, (150, 160)))
    game.send("build", group0=worker["id"], param0=code, param1=site[0], param2=site[1], param3=0)
    game.until(lambda: game.state(worker["id"])[0] == "build-started")


@pytest.mark.parametrize("distance", [0, 900])
def test_no_site_is_minus_one(table, distance):
    game = table(BASE)
    game.send("locate-building", building=1, x=200, y=100, distance=distance)
    assert game.link["query-results"] == {"query-name": "locate-building", "param0": -1, "param1": -1}
    assert game.group(type="worker")["dist-to-query"] == pytest.approx(math.hypot(150, 160))
