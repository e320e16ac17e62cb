"""The commands that start the forecasts, and that ask where a base or one of its buildings should go."""

import math

from sorts.fsm.build import Build
from sorts.middleware.arguments import Arguments
from sorts.middleware.receipt import Receipt, RefusedError
from sorts.middleware.referents import optional_point, point
from sorts.middleware.schema.terms import YES_NO
from sorts.middleware.side import Side
from sorts.model.places import Point, distances
from sorts.model.unit_types import UnitType
from sorts.model.view import ENEMY
from sorts.navigation.tiles.sites import find_tile
from sorts.navigation.tiles.walkers import TileWalkers
from sorts.strategy import base_plots
from sorts.strategy.base_expansion import Field, Site, best_site, depot_site, rank_fields
from sorts.strategy.base_ground import with_planned
from sorts.strategy.base_templates import Template


def forecast(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    side.forecast_every = arguments["every"]
    receipt.settle("complete")


def find_expansion(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    types, navigator, walkers = side.setting.types, side.hands.navigator, side.hands.walkers
    depot, start = _depot(side, arguments["type"]), _near(side, arguments)
    worker = next((kind for kind in types if depot.name in kind.makes and kind.speed), None)
    if worker is None:
        raise RefusedError("unable")

    ordered = planned(side)

    def walk(goal: Point) -> float:
        if isinstance(walkers, TileWalkers):
            return walkers.board.distance(start, goal)
        return navigator.distance(start, goal, worker.radius)

    def site(field: Field) -> Site | None:
        if not isinstance(walkers, TileWalkers):
            return depot_site(navigator, fixed, depot, field, start)
        tile = find_tile(walkers.board, side.hands.view, field.center, 0, [it[1:] for it in ordered])
        return tile and Site(tile, True, math.dist(tile, field.center))

    fixed = with_planned(navigator, ordered)
    limits = arguments["least"], arguments["keep-away"], arguments["caution"] / 100
    best = best_site(rank_fields(navigator, side.perception.known, fixed, walk, *limits), site, worker)
    if best is None:
        receipt.settle("failed", "no-site")
        return
    field, found = best
    receipt.locate("field", field.center)
    receipt.results.update(
        minerals=field.minerals, walk=round(field.walk / worker.speed), danger=field.danger
    )
    receipt.results["haul"] = round(found.haul)
    _answer(receipt, found.place, found.explored)


def find_plot(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    types, navigator = side.setting.types, side.hands.navigator
    kind, near = types[arguments["type"]], _near(side, arguments)
    template = Template() if arguments["template"] is None else templates(side).get(arguments["template"])
    if not kind.building:
        raise RefusedError("bad-parameter", "type")
    if template is None:
        raise RefusedError("bad-parameter", "template")
    toward = optional_point(side, arguments, "toward-")
    if side.setting.grid:
        raise RefusedError("unable")
    fixed = with_planned(navigator, planned(side))
    units = side.hands.view.objects
    standing = units[types.table["soldier"][units["type"]] & (units["vx"] == 0) & (units["vy"] == 0)]
    hubs = base_plots.centers(types, navigator.fixed, template)[["x", "y"]].tolist()
    for center in sorted(hubs, key=lambda hub: math.dist(hub, near)) or [near]:
        enemy = toward or _enemy(side, center)
        if found := base_plots.find_plot(navigator, fixed, standing, kind, template, center, enemy):
            _answer(receipt, *found)
            return
    receipt.settle("failed", "no-site")


def templates(side: Side) -> dict[str, Template]:
    """Of two templates with one name, the one that was loaded first wins."""
    files = reversed(side.attached.of("base").values())
    return {name: template for file in files for name, template in file.by_name.items()}


def planned(side: Side) -> list[tuple[int, float, float]]:
    """The type and place of each building that is ordered, and not yet on the map."""
    jobs = (job for job in side.orders.jobs() if isinstance(job, Build))
    return [(job.product, *job.site) for job in jobs if job.state != "building" or side.setting.grid]


def _near(side: Side, arguments: Arguments) -> Point:
    return side.home or (0, 0) if arguments["x"] is None else point(side, arguments)


def _depot(side: Side, number: int | None) -> UnitType:
    types = side.setting.types
    if number is not None and not (types[number].depot and types[number].building):
        raise RefusedError("bad-parameter", "type")
    made = [it for it in types if it.depot and it.building and any(it.name in maker.makes for maker in types)]
    if not made:
        raise RefusedError("unable")
    return min(made, key=lambda kind: kind.cost) if number is None else types[number]


def _enemy(side: Side, center: Point) -> Point:
    setting, known = side.setting, side.perception.known
    for ability in ("building", "soldier"):
        enemies = known[(known["side"] == ENEMY) & setting.types.table[ability][known["type"]]]
        if len(enemies):
            nearest = enemies[distances(enemies, center).argmin()]
            return float(nearest["x"]), float(nearest["y"])
    return setting.width - center[0], setting.height - center[1]


def _answer(receipt: Receipt, place: Point, explored: bool) -> None:
    receipt.locate("found", place)
    receipt.results["explored"] = YES_NO[explored]
    receipt.settle("complete")
