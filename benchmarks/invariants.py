"""What must hold on every tick of every game: of the world, and of what a rule agent perceives of it."""

from collections import defaultdict

import numpy as np
from scipy.spatial import cKDTree

from sorts.middleware.link import SchemaLink
from sorts.model.view import AWAY, CLIFF, ENEMY, NEUTRAL, NOBODY, OWN


def minerals(world):
    """All that is in the ground, being carried, or delivered."""
    loose = int(world.everything()["minerals"].sum())
    return loose + (
        sum(world.view(n).minerals for n in range(world.players))
        if world.setting(0).grid
        else int(world.accounts["gathered"].sum())
    )


def check_world(world, first_minerals):
    things, setting = world.everything(), world.setting(0)
    x, y, full = things["x"], things["y"], setting.types.table["hp"][things["type"]]
    assert ((x >= 0) & (x <= setting.width) & (y >= 0) & (y <= setting.height)).all(), (
        "an object is off the map"
    )
    assert (things["hp"] > 0)[full > 0].all(), "a dead object remains"
    assert minerals(world) <= first_minerals, "minerals were made"
    assert all(world.view(n).minerals >= 0 for n in range(world.players)), "a stock is overdrawn"

    present = things[things["activity"] != AWAY]
    units, boxes = present[present["radius"] > 0], present[present["radius"] == 0]
    places = np.column_stack((units["x"], units["y"]))
    columns, rows = (places // setting.tile).astype(int).T
    assert not (world.terrain[rows, columns] == CLIFF).any(), "a unit is on a cliff"
    a, b = cKDTree(places).query_pairs(2 * units["radius"].max(initial=0), output_type="ndarray").T
    gaps = np.hypot(*(places[a] - places[b]).T) - units["radius"][a] - units["radius"][b]
    assert gaps.min(initial=0) > -1e-6, "two units overlap"
    dx = np.maximum(abs(units["x"][:, None] - boxes["x"]) - boxes["half_width"], 0)
    dy = np.maximum(abs(units["y"][:, None] - boxes["y"]) - boxes["half_height"], 0)
    assert (np.hypot(dx, dy) > units["radius"][:, None] - 1e-6).all(), "a unit is inside a building"


def check_agent(agent, world):
    """Call it when the agent has looked and written its input link, and not yet decided."""
    side = agent.side
    view = world.view(side.setting.player)
    _check_sight(side, view, world)
    _check_groups(side, view.tick)
    _check_attention(side)
    if isinstance(agent.link, SchemaLink) and not agent.engine.halted:
        _check_link(agent)


def _check_sight(side, view, world):
    setting, known, seen = side.setting, side.perception.known, view.objects
    things, rows = world.everything(), side.perception.known_rows[view.objects["id"]]
    assert (rows != NOBODY).all(), "something in sight is not known"
    true = things[np.searchsorted(things["id"], world.world_ids(setting.player)[seen["id"]])]
    for column in ("x", "y", "hp", "type", "owner"):
        assert (known[column][rows] == true[column]).all(), f"the {column} of something in sight is wrong"
    own = (things["owner"] == setting.player).sum()
    assert (known["side"] == OWN).sum() == own == side.perception.census[OWN].sum(), (
        "own objects are miscounted"
    )
    assert not np.isin(view.died, known["id"]).any(), "something that was seen to die is still known"
    if not setting.fog:
        assert len(known) == len(seen), "something is remembered, though all is in sight"
        return
    enemies, eyes = seen[seen["side"] == ENEMY], seen[seen["side"] < ENEMY]
    apart = np.hypot(enemies["x"][:, None] - eyes["x"], enemies["y"][:, None] - eyes["y"])
    reach = setting.types.table["sight"][eyes["type"]] + _bulk(eyes) + _bulk(enemies)[:, None]
    assert (apart <= reach + 2 * setting.tile).any(axis=1).all(), "an enemy is seen through the fog"


def _bulk(objects):
    return objects["radius"] + np.hypot(objects["half_width"], objects["half_height"])


def _check_groups(side, tick):
    perception, vision = side.perception, side.vision
    known, groups = perception.known, np.sort(perception.groups, order="id")
    group_of = perception.tracks["group"][known["id"]]
    assert (group_of != NOBODY)[known["side"] != NEUTRAL].all(), "an object is in no group"
    members, group_of = known[group_of != NOBODY], group_of[group_of != NOBODY]
    ids, row, sizes = np.unique(group_of, return_inverse=True, return_counts=True)
    assert np.array_equal(ids, groups["id"]), "a group is empty, missing or listed twice"
    assert (sizes == groups["members"]).all(), "a group is miscounted"
    assert (np.bincount(row, members["hp"]) == groups["hp"]).all(), "a group's hit points are wrong"
    assert (members["owner"] == groups["owner"][row]).all(), "a group has two owners"
    for axis in "xy":
        assert (abs(np.bincount(row, members[axis]) / sizes - groups[axis]) <= 0.501).all(), (
            "a group is misplaced"
        )

    # Like objects in sight are together within the radius, unless an order holds one or it is away building.
    in_sight = perception.tracks["last_seen"][members["id"]] == tick
    free = in_sight & ~groups["held"][row] & (members["activity"] != AWAY)
    places = np.column_stack((members["x"], members["y"]))[free]
    a, b = cKDTree(places).query_pairs(vision.grouping_radius * 0.99, output_type="ndarray").T
    kind = (members["owner"] * len(side.setting.types) + members["type"])[free]
    assert (row[free][a] == row[free][b])[kind[a] == kind[b]].all(), "near neighbours are in different groups"


def _check_attention(side):
    groups, attended, vision = side.perception.groups, side.perception.attended, side.vision
    open_to_it = groups[(groups["sector"] != NOBODY) | (not vision.viewfield_limits_attention)]
    distances = np.hypot(open_to_it["x"] - vision.focus[0], open_to_it["y"] - vision.focus[1])
    count = min(vision.attended_groups, len(open_to_it))
    if not vision.ordered_stay_attended:
        assert len(attended) == count, "too many or too few groups are attended"
    nearest = np.sort(distances[np.isin(open_to_it["id"], attended["id"])])[:count]
    assert np.allclose(nearest, np.sort(distances)[:count]), "the attended groups are not the nearest"


def _check_link(agent):
    """The rules' own working memory holds the attended groups, each once, and no others."""
    memory = defaultdict(lambda: defaultdict(list))
    for fact in agent.engine.facts():
        memory[fact["id"]][fact["attribute"]].append(fact["value"])
    (link,) = (name for node in memory.values() for name in node.get("input-link", ()))
    columns = ["id", "members", "x", "y", "hp"]
    shown = sorted(
        tuple(value for column in columns for value in memory[name][column]) for name in memory[link]["group"]
    )
    assert shown == sorted(agent.side.perception.attended[columns].tolist()), "the input link is out of date"
