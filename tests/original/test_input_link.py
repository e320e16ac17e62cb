import math

import pytest

WORLD = [
    ("worker", 0, (100, 100), {"hp": 31}),
    ("worker", 0, (110, 120)),
    ("control-center", 0, (200, 100)),
    ("tank", 1, (400, 400)),
    ("mineral", None, (60, 60), {"minerals": 500}),
    ("sheep", None, (60, 400)),
]
COMMON = "id owner enemy type x-pos y-pos x-min x-max y-min y-max health speed shooting taking-damage"
NAMES = {
    2006: (
        f"{COMMON} num_members dist_to_focus dist_to_query",
        "sticky command command_running command_success command_failure command_stuck",
        "minerals",
    ),
    2008: (
        f"{COMMON} heading num-members dist-to-focus dist-to-query",
        "sticky command command-running command-success command-failure",
        "minerals active-mining",
    ),
}
MAPS = {
    2006: "friendly enemy minerals moving_units friendly_workers terrain air_units land_units",
    2008: "friendly enemy minerals moving-units friendly-workers",
}


def counts(game, name):
    return [game.link["feature-maps"][name][f"sector{n}"] for n in range(9)]


@pytest.mark.parametrize("year", [2006, 2008])
def test_each_version_has_exactly_its_own_names(table, year):
    game = table(WORLD, year)
    everyone, own, workers = (set(names.split()) for names in NAMES[year])
    assert set(game.group(type="tank")) == everyone
    assert set(game.group(type="controlCenter")) == everyone | own
    assert set(game.groups(type="worker")[0]) == everyone | own | workers
    assert set(game.link["feature-maps"]) == set(MAPS[year].split())
    top = {"groups", "feature-maps", "game-info", "vision-state", "query-results"}
    assert set(game.link) == (top | {"map"} if year == 2006 else top)
    assert type(game.group(type="tank")["speed"]) is (int if year == 2006 else float)


@pytest.mark.parametrize(("year", "limit"), [(2006, 40), (2008, 200)])
def test_defaults(table, year, limit):
    link = table(WORLD, year, stock=70).link
    assert link["vision-state"] == {
        **dict.fromkeys(("center-x", "center-y", "focus-x", "focus-y"), 256),
        "view-width": 512,
        "num-objects-visible": limit,
        "grouping-radius": 0,
        "owner-grouping": 0,
    }
    assert link["query-results"] == {"query-name": "none", "param0": -1, "param1": -1}
    assert link["game-info"] == {
        "player-id": 0,
        "num-players": 2,
        "map-xdim": 512,
        "map-ydim": 512,
        "view-frame": 0,
        "my-minerals": 70,
        "mineral-buffer": 0,
        "worker-count": 2,
        "marine-count": 0,
        "tank-count": 0,
    }


def test_a_group_is_summarized(table):
    game = table(WORLD)
    game.send("grouping-radius", value=30)
    group = game.group(type="worker")
    expected = {
        "owner": 0,
        "enemy": 0,
        "num-members": 2,
        "x-pos": 105,
        "y-pos": 110,
        "health": 45,
        "speed": 0.0,
        "x-min": 97,
        "x-max": 113,
        "y-min": 97,
        "y-max": 123,
        "minerals": 0,
        "active-mining": 0,
        "dist-to-focus": math.hypot(151, 146),
        "dist-to-query": math.hypot(105, 110),
    }
    assert {key: group[key] for key in expected} == pytest.approx(expected)
    assert game.state(group["id"]) == ("none", 0, 0, 0, 0)
    assert game.group(type="tank", enemy=1)["owner"] == 1


def test_a_heading_is_the_plain_mean_of_those_that_members_last_had(table):
    game = table([("tank", 0, at) for at in ((100, 100), (101, 301), (301, 301))])
    for group, (x, y) in zip(game.groups(type="tank"), ((100, 140), (60, 301), (301, 260)), strict=True):
        game.post("move", group0=group["id"], param0=x, param1=y)
    tanks = game.step(30).groups(type="tank")
    assert [tank["heading"] for tank in tanks] == [16, 8, 24]
    for tank in tanks:
        game.post("free", group0=tank["id"])
    game.step(2).send("grouping-radius", value=400)
    assert game.group(type="tank")["heading"] == 16


def test_a_centre_is_truncated(table):
    game = table([("tank", 0, at) for at in ((100, 100), (101, 131))], settings={"grouping-radius": 400})
    assert game.groups(type="tank", **{"x-pos": 100, "y-pos": 115})


def test_neutrals_form_groups_only_in_2008(table):
    assert not table(WORLD, 2006).groups(owner=2)
    neutrals = table(WORLD, 2008).groups(owner=2, enemy=0, health=0)
    assert {group["type"] for group in neutrals} == {"mineral", "sheep"}


@pytest.mark.parametrize(("year", "shown"), [(2006, 4096), (2008, 64)])
def test_the_radius_reads_squared_in_2006(table, year, shown):
    game = table(WORLD, year)
    command = game.send("grouping-radius", value=64.9)
    assert (command["status"], command["answered-at"]) == ("complete", command["read-at"])
    assert game.link["vision-state"]["grouping-radius"] == shown
    assert len(game.groups(type="worker")) == 1


@pytest.mark.parametrize("year", [2006, 2008])
def test_owner_grouping_comes_and_goes(table, year):
    game = table(WORLD, year)
    game.send("grouping-radius", value=9999)
    game.send("enable-owner-grouping")
    assert game.link["vision-state"]["owner-grouping"] == 1
    assert "minerals" not in game.group(owner=0, type="mixed")
    game.send("disable-owner-grouping")
    assert not game.groups(type="mixed")


def test_ids_count_from_0_and_are_new_on_each_entry_to_attention(table):
    game = table(WORLD)
    assert sorted(group["id"] for group in game.groups()) == list(range(8))
    game.send("look-location", x=400, y=400)
    tank = game.group(type="tank")["id"]
    game.send("num-objects", value=1)
    assert [group["id"] for group in game.groups()] == [tank]
    game.send("look-location", x=200, y=100)
    assert game.group()["id"] == 8
    game.send("look-location", x=400, y=400)
    assert game.group(type="tank")["id"] == 9


def test_the_window_shapes_the_feature_maps_and_not_attention(table):
    game = table(WORLD)
    game.send("view-width", value=90)
    game.send("look-location", x=10, y=20)
    vision = game.link["vision-state"]
    assert [vision[key] for key in ("focus-x", "focus-y", "center-x", "view-width")] == [10, 20, 256, 90]
    assert len(game.groups()) == 8
    game.send("num-objects", value=0)
    assert counts(game, "friendly") == [0] * 9
    game.send("move-location", x=100, y=100)
    assert game.link["vision-state"]["center-y"] == 100
    assert counts(game, "friendly-workers") == [0, 0, 0, 0, 1, 0, 0, 1, 0]
    assert counts(game, "minerals") == [1, 0, 0, 0, 0, 0, 0, 0, 0]


def test_feature_maps_count_the_members_of_unattended_groups(table):
    game = table([*WORLD, ("worker", 1, (60, 250))], 2006)
    assert counts(game, "friendly") == [0] * 9
    game.send("grouping-radius", value=30)
    game.send("num-objects", value=0)
    assert counts(game, "friendly") == [2, 1, 1, 0, 0, 0, 0, 0, 0]
    assert counts(game, "friendly_workers") == [2, 0, 0, 0, 0, 0, 0, 0, 0]
    assert counts(game, "enemy") == [0, 0, 0, 1, 0, 0, 0, 0, 2]
    assert counts(game, "land_units") == [2, 1, 1, 1, 0, 0, 0, 0, 2]
    for name in ("minerals", "moving_units", "terrain", "air_units"):
        assert counts(game, name) == [0] * 9


def test_a_wandering_sheep_is_a_moving_unit(table):
    game = table([], wanderers={"sheep": 6})
    game.send("num-objects", value=0)
    game.until(lambda: sum(counts(game, "moving-units")) > 0)


def test_looks_at_a_feature_take_turns(table):
    game = table(WORLD)
    game.send("num-objects", value=0)
    seen = []
    for _ in range(3):
        game.send("look-feature", feature="enemy", sector="sector8")
        seen.append(game.link["vision-state"]["focus-x"])
    assert seen == [400, 470, 400] or seen == [470, 400, 470]
    before = game.link["vision-state"]
    assert game.send("move-feature", feature="enemy", sector="sector0")["status"] == "complete"
    assert game.link["vision-state"] == before
    game.send("move-feature", feature="minerals", sector="sector0")
    assert [game.link["vision-state"][key] for key in ("center-x", "focus-y")] == [60, 60]


def test_a_vision_command_without_its_parameter_gets_no_status(table):
    command = table(WORLD).send("look-location", x=3)
    assert command["added-to-queue"] == 1
    assert "status" not in command


def test_settings_apply_and_pin(table):
    game = table(WORLD, 2006, {"grouping-radius": 30, "attended-groups": 3, "decisions-per-tick": 4})
    assert game.send("grouping-radius", value=1)["status"] == "complete"
    game.send("num-objects", value=1000)
    game.send("view-width", value=100)
    vision = game.link["vision-state"]
    assert [vision[key] for key in ("grouping-radius", "num-objects-visible", "view-width")] == [900, 3, 100]
    assert game.agent.engine.decisions == 4 * game.contest.world.tick


def test_what_leaves_sight_leaves_the_link(table):
    game = table([("worker", 0, (100, 300)), ("worker", 1, (150, 300))], fog=True)
    assert len(game.groups(enemy=1)) == 1
    game.send("move", group0=game.group(type="worker", enemy=0)["id"], param0=10, param1=300)
    assert not game.step(30).groups(enemy=1)


def test_fighting_shows_and_unit_counts_fall(table):
    game = table(
        [("marine", 0, (100, 300)), ("tank", 0, (20, 20)), ("tank", 1, (150, 300))], opponent="bot:charge"
    )
    assert [game.link["game-info"][key] for key in ("marine-count", "tank-count")] == [1, 1]
    game.until(
        lambda: game.groups(type="marine", shooting=1) and game.groups(enemy=1, **{"taking-damage": 1})
    )
    game.until(lambda: not game.groups(type="marine"))
    assert game.link["game-info"]["marine-count"] == 0


def test_an_unchanged_value_is_not_rewritten(table):
    game = table(WORLD[:4])

    def tags():
        return {fact["tag"] for fact in game.agent.engine.facts() if fact["attribute"] != "view-frame"}

    before = tags()
    game.step(5)
    assert tags() == before
