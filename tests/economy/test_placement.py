"""Where buildings go. shapely judges the ground, from the world's true state and with none of the product's grids."""

import math

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from sorts.files import RULES
from sorts.middleware.attachments import Attachments
from sorts.model.view import CLIFF
from sorts.strategy.base_templates import Template, Templates, read_templates
from tests.situations import Commander, thing, world

BUNDLED = read_templates(RULES / "lib" / "bases.toml")
SLIVER = 16  # square points of room for a unit's centre: one cell of the path finder's grid
HOME = (thing("control-center", 0, 250, 250), thing("worker", 0, 250, 310, count=3))


def commander(game, templates=BUNDLED):
    player = Commander(game, grouping_radius=0, attended_groups="all")
    player.side.attached = Attachments({("base", "test"): templates})
    return player


def order(player, kind, answer):
    """Order a building, and return its footprint."""
    x, y, size = answer.results["found-x"], answer.results["found-y"], player.world.types.named(kind)
    groups = player.side.perception.attended
    idle = groups[(groups["type"] == player.world.types.numbers["worker"]) & (groups["owner"] == 0)]["id"]
    worker = next(group for group in idle.tolist() if group not in player.side.orders.by_group)
    assert player.send("build", group=worker, type=kind, x=x, y=y, patience=1).status == "running"
    return shapely.box(x - size.width / 2, y - size.height / 2, x + size.width / 2, y + size.height / 2)


def hull(it):
    wide, high = it["half_width"], it["half_height"]
    corners = [(it["x"] - wide, it["y"] - high), (it["x"] + wide, it["y"] + high)]
    return (
        shapely.envelope(shapely.multipoints(corners)).buffer(it["radius"])
        if wide
        else shapely.Point(corners[0]).buffer(it["radius"])
    )


def obstacles(game):
    rows, columns = np.nonzero(game.terrain == CLIFF)
    cliffs = shapely.box(columns * 16, rows * 16, columns * 16 + 16, rows * 16 + 16)
    things = [hull(it) for it in game.everything() if not game.types[it["type"]].speed]
    return shapely.union_all(cliffs), shapely.union_all(things)


@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(
    seed=st.integers(0, 10_000),
    share=st.sampled_from([0.05, 0.1, 0.2]),
    radius=st.sampled_from([5, 7, 11]),
    fog=st.booleans(),
    openings=st.integers(0, 4),
    zone=st.sampled_from(["protected", "barrier", "defensive"]),
    kinds=st.lists(st.sampled_from(["barracks", "factory", "control-center"]), min_size=8, max_size=8),
)
def test_buildings_wall_nothing_in_and_block_no_mining(seed, share, radius, fog, openings, zone, kinds):
    game = world(
        seed=seed,
        tiles=[44, 44],
        fog=fog,
        cliffs={"share": share},
        bases={"building": "control-center", "units": {"worker": 8}},
        clusters={"extra": 3},
        types={"tank": {"radius": radius}, "factory": {"needs": []}, "worker": {"sight": 220}},
    )
    template = Template.model_validate({"openings": openings, zone: ["any-producer"]})
    player = commander(game, Templates(BUNDLED.path, {"test": template}))
    cliffs, things = obstacles(game)
    solid, depot = cliffs | things, hull(player.all("control-center")[0])
    patches = [hull(it) for it in player.all("mineral", 2) if hull(it).distance(depot) < 100]
    lanes = shapely.union_all([shapely.shortest_line(patch, depot).buffer(3) for patch in patches])
    grounds = {size: shapely.box(0, 0, 704, 704).buffer(-size) - solid.buffer(size) for size in (3, radius)}
    for kind in kinds:
        answer = (
            player.send("find-expansion")
            if kind == "control-center"
            else player.send("find-plot", type=kind, template="test")
        )
        if answer.results.get("explored") != "yes":
            continue
        building = order(player, kind, answer)
        assert not building.intersects(solid)
        assert not building.intersects(lanes)
        solid |= building
        for size, ground in grounds.items():
            for region in shapely.get_parts(ground):
                pieces = shapely.get_parts(region - building.buffer(size))
                assert (shapely.area(pieces) > SLIVER).sum() <= 1
            grounds[size] = ground - building.buffer(size)


def test_a_crowded_base_fills_up_and_then_has_no_site():
    crew = thing("worker", 0, 150, 220, count=12)
    player = commander(world(thing("control-center", 0, 150, 150), crew, tiles=[20, 20], teams=[0]))
    built = []
    while (answer := player.send("find-plot", type="barracks")).status == "complete":
        built.append(order(player, "barracks", answer))
    assert answer.reason == "no-site"
    assert len(built) >= 4
    assert min(a.distance(b) for a in built for b in built if a is not b) > 14


@pytest.mark.parametrize(("template", "sign"), [("sheltered", -1), ("forward", 1)])
@pytest.mark.parametrize("angle", range(0, 360, 72))
def test_a_template_puts_producers_on_their_side_and_keeps_the_street_clear(template, sign, angle):
    player = commander(world(*HOME, teams=[0]))
    ahead = np.array([math.cos(math.radians(angle)), math.sin(math.radians(angle))])
    x, y = (250 + 240 * ahead).tolist()
    for _ in range(2):
        answer = player.send("find-plot", type="barracks", template=template, toward_x=x, toward_y=y)
        building = order(player, "barracks", answer)
        assert sign * (np.array(building.centroid.coords[0]) - 250) @ ahead > 0
        assert building.distance(shapely.LineString([(250, 250), (x, y)])) > 7


def field(x, y, minerals=1000):
    return thing("mineral", None, x, y, count=6, minerals=minerals)


NEAR, FAR = (250, 560), (640, 250)


@pytest.mark.parametrize(
    ("others", "terms", "best"),
    [
        ((field(*NEAR), field(*FAR)), {}, NEAR),
        ((field(*NEAR, 400), field(*FAR)), {}, FAR),
        ((field(*NEAR, 900), field(*FAR)), {"least": 5500}, FAR),
        ((field(*NEAR), field(*FAR)), {"x": 640, "y": 100}, FAR),
        ((field(*NEAR), field(*FAR), thing("tank", 1, 200, 680, count=4)), {}, FAR),
        ((field(*NEAR), field(*FAR), thing("tank", 1, 200, 680, count=4)), {"caution": 0}, NEAR),
        ((field(*NEAR), field(*FAR), thing("barracks", 1, 200, 720)), {"caution": 0, "keep_away": 200}, FAR),
        ((field(*NEAR), field(*FAR), thing("control-center", 0, 340, 560)), {}, FAR),
    ],
)
def test_a_field_is_chosen_by_minerals_walk_and_danger(others, terms, best):
    player = commander(world(*HOME, field(150, 250), thing("worker", 1, 740, 740), *others, tiles=[48, 48]))
    answer = player.send("find-expansion", **terms)
    assert math.dist((answer.results["field-x"], answer.results["field-y"]), best) < 20
    patches = shapely.union_all([hull(it) for it in player.all("mineral", 2)])
    assert 32 <= order(player, "control-center", answer).distance(patches) < 40


def test_a_field_that_is_ordered_or_unseen_is_not_offered():
    player = commander(world(*HOME, field(*NEAR), tiles=[48, 48], teams=[0]))
    order(player, "control-center", player.send("find-expansion"))
    assert player.send("find-expansion").reason == "no-site"
    player = commander(world(*HOME, field(*NEAR), tiles=[48, 48], teams=[0], fog=True))
    assert player.send("find-expansion").reason == "no-site"


@pytest.mark.parametrize(
    ("command", "parameters", "reason", "fault"),
    [
        ("find-plot", {"type": "tank"}, "bad-parameter", "type"),
        ("find-plot", {"type": "barracks", "template": "castle"}, "bad-parameter", "template"),
        ("find-plot", {"type": "barracks", "toward_x": 5}, "missing-parameter", "toward-y"),
        ("find-plot", {"type": "barracks", "toward_x": 5, "toward_y": 1e9}, "off-map", "toward-y"),
        ("find-expansion", {"type": "barracks"}, "bad-parameter", "type"),
        ("find-expansion", {"x": -1, "y": 0}, "off-map", "x"),
        ("find-expansion", {"caution": math.nan}, "bad-parameter", "caution"),
        ("forecast", {"every": -1}, "bad-parameter", "every"),
    ],
)
def test_nonsense_is_refused(command, parameters, reason, fault):
    answer = commander(world(*HOME, teams=[0])).send(command, **parameters)
    assert (answer.status, answer.reason, answer.parameter) == ("refused", reason, fault)


def test_the_enemy_may_be_expected_from_the_very_corner():
    answer = commander(world(*HOME, teams=[0])).send("find-plot", type="barracks", toward_x=512, toward_y=512)
    assert answer.status == "complete"
