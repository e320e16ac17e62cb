"""The commands that ask about the ground. Their modules are slow to import, and many games never ask."""

from typing import TYPE_CHECKING

import numpy as np

from sorts.middleware.arguments import Arguments
from sorts.middleware.receipt import Receipt, RefusedError
from sorts.middleware.referents import enemy_members, own_members, point, start
from sorts.middleware.side import Side
from sorts.model.kernel import Table
from sorts.model.places import middle
from sorts.model.view import CLIFF, ENEMY, GROUND, UNKNOWN
from sorts.spatial.waypoints import write_route

if TYPE_CHECKING:
    from sorts.spatial.atlas import Route

_GROUNDS = {GROUND: "open", CLIFF: "cliff", UNKNOWN: "unknown"}
_HOLD = 0.75  # of their range, so that holders can all fire on what comes out of a choke


def find_route(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    route = side.atlas.route(start(side, arguments), point(side, arguments), arguments["caution"])
    if route is None:
        receipt.settle("failed", "no-path")
    else:
        _answer(receipt, route, threat=route.threat)


def find_approach(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    from sorts.spatial.attack import weakest_approach

    if (arguments["target"] is None) == (arguments["x"] is None):
        raise RefusedError("missing-parameter" if arguments["x"] is None else "bad-parameter", "target")
    aimed = arguments["target"] is not None
    target = middle(enemy_members(side, arguments["target"])) if aimed else point(side, arguments)
    found = weakest_approach(side.atlas, start(side, arguments), target, _range(side, arguments))
    if found is None:
        receipt.settle("failed", "no-path")
    else:
        places = {"found": found.place, "strike": found.strike}
        _answer(receipt, found.route, **places, threat=found.threat, route_threat=found.route.threat)


def find_flank(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    from sorts.spatial.attack import flank

    group = enemy_members(side, arguments["target"])
    found = flank(side.atlas, start(side, arguments), group, arguments["side"])
    if found is None:
        receipt.settle("failed", "no-path")
    else:
        receipt.results["flank"], route = found
        _answer(receipt, route, found=route.waypoints[-1], threat=route.threat)


def find_target(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    from sorts.spatial.attack import exposed_target

    perception, types = side.perception, side.setting.types
    known, kind, limit = perception.known, arguments["kind"], arguments["most-threat"]
    fits = types.table["hp"] > 0
    if kind != "any":
        fits &= types.table["harvests" if kind == "worker" else kind]
    among = known[(known["side"] == ENEMY) & fits[known["type"]]]
    strength = float(types.strengths(_members(side, arguments)).sum())
    found = exposed_target(
        side.atlas, start(side, arguments), among, strength, np.inf if limit is None else limit
    )
    if found is None:
        receipt.settle("failed", "no-target")
        return
    receipt.results["found-type"] = types[perception.tracks["type"][found.id]].name
    if (group := perception.group_of(found.id)) in perception.attended["id"]:
        receipt.results["found-group"] = group
    _answer(receipt, found=found.place, value=found.value, threat=found.threat)


def look_between(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    from sorts.spatial.passage import between

    passage = between(side.atlas, start(side, arguments), point(side, arguments))
    receipt.results.update(direct=round(passage.direct), cliffs=passage.cliffs)
    if passage.length is None:
        receipt.settle("failed", "no-path")
        return
    if passage.chokes:
        receipt.results["narrowest"] = round(min(choke.width for choke in passage.chokes) * side.setting.tile)
    _answer(
        receipt,
        length=passage.length,
        chokes=len(passage.chokes),
        enemy_strength=passage.enemy_strength,
        unexplored=100 * passage.unexplored,
    )


def find_choke(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    from sorts.spatial.passage import between, gate

    atlas, distance, pick = side.atlas, arguments["distance"], arguments["pick"]
    stand_off = _HOLD * _range(side, arguments) if distance is None else distance
    passage = between(atlas, start(side, arguments), point(side, arguments))
    if passage.way is None or not (chokes := passage.chokes):
        receipt.settle("failed", "no-path" if passage.way is None else "no-choke")
        return
    picks = {"first": chokes[0], "narrowest": min(chokes, key=lambda choke: choke.width), "last": chokes[-1]}
    found = gate(atlas, passage.way, picks[pick], stand_off)
    x, y = atlas.tile_of(found.beyond)
    receipt.results["seen"] = "yes" if side.hands.view.visible[y, x] else "no"
    _answer(receipt, found=found.place, hold=found.hold, width=found.width, threat=found.threat)


def survey(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    place, atlas = point(side, arguments), side.atlas
    (x, y), regions = atlas.tile_of(place), atlas.regions
    region = int(regions.labels[atlas.footing(place)[::-1]])
    threat, support = round(atlas.threat[y, x]), round(atlas.support[y, x])
    receipt.results.update(ground=_GROUNDS[atlas.terrain[y, x]], region=region)
    _answer(
        receipt,
        threat=threat,
        support=support,
        influence=support - threat,
        region=atlas.middle(regions.centre(region)),
        exits=len(regions.exits(region)),
        explored=100 * (atlas.terrain[regions.labels == region] != UNKNOWN).mean(),
    )


def _members(side: Side, arguments: Arguments) -> Table:
    """The group that asks, or else all own soldiers."""
    if arguments["group"] is not None:
        return own_members(side, arguments["group"])
    guards = side.atlas.guards(hostile=False)
    found: Table = guards[(guards["owner"] == side.setting.player) & (guards["half_width"] == 0)]
    return found


def _range(side: Side, arguments: Arguments) -> float:
    """The shortest among their weapons."""
    kinds = side.setting.types.table[_members(side, arguments)["type"]]
    return float(min(kinds["range"][kinds["armed"]], default=0))


def _answer(receipt: Receipt, route: "Route | None" = None, **figures: float | tuple[float, float]) -> None:
    if route is not None:
        receipt.results["route"] = write_route(route.waypoints)
        figures |= {"via": route.waypoints[0], "waypoints": len(route.waypoints), "length": route.length}
    for name, figure in figures.items():
        if isinstance(figure, tuple):
            receipt.locate(name, figure)
        else:
            receipt.results[name.replace("_", "-")] = round(figure)
    receipt.settle("complete")
