from sorts.spatial.waypoints import read_route
from tests.situations import Commander

PICTURE = """
    ......#.......
    .HH...#.....w.
    .HH...#.......
    ......#.......
    ......#.......
    ..............
    ......#.......
    ......#.....b.
    .B....#.......
    ......#.......
"""


def test_the_queries_answer_on_the_grid(game):
    c = Commander(game(PICTURE))
    assert c.send("simulate-attack", target=c.group("worker", 1)).results["winner"] == "own"
    assert c.send("simulate-attack", enemy_make_up="8 heavy").results["winner"] == "enemy"
    assert c.send("find-force", target=c.group("worker", 1)).results["needed"] == 1
    assert c.send("best-buy", enemy_make_up="6 light").results["buy"] in ("heavy", "ranged")
    choke = c.send("find-choke", x=200, y=24).results
    assert (choke["found-x"], choke["found-y"], choke["width"]) == (104, 88, 16) and choke["hold-x"] < 96
    assert read_route(c.send("find-route", x=200, y=24).results["route"])[-1] == (200, 24)
    assert c.send("find-approach", target=c.group("base", 1)).results["strike-x"] > 160
    assert c.send("find-target", kind="worker").results["found-x"] == 200
