"""From an order's parameters to its squad."""

from collections.abc import Sequence

from sorts.middleware.arguments import Arguments
from sorts.middleware.combat.squad import Leash, Squad
from sorts.middleware.combat.wounded import Wounded
from sorts.middleware.drill.formation import BLOCK, Formation
from sorts.middleware.drill.march import March
from sorts.middleware.receipt import RefusedError
from sorts.middleware.referents import point
from sorts.middleware.schema.drill import MOST_WAYPOINTS
from sorts.middleware.side import Side
from sorts.model.kernel import Table
from sorts.model.places import Point, middle
from sorts.spatial.waypoints import read_route


def brief(
    side: Side,
    units: Table,
    arguments: Arguments,
    aim: Point | set[int],
    route: Sequence[Point],
    fights: bool = True,
    evades: bool = False,
) -> Squad:
    """A squad bound for a place or for some enemies. It changes nothing until units are started on it."""
    squad = Squad(side.combat, aim if isinstance(aim, set) else None, fights=fights, evades=evades)
    squad.pace = pace(side, units, arguments)
    formation = _formation(side, arguments)
    if formation or route or evades:
        squad.march = March(side.hands, formation or BLOCK, route)
    if "tactic" in arguments:
        _set_conduct(side, squad, units, arguments)
    if isinstance(aim, set):
        side.combat.direct(squad, units["id"].tolist())
    else:
        squad.goal, squad.tolerance = aim, arguments["tolerance"]
        if squad.leash and not squad.leash.fixed and not route:
            squad.leash.drag(middle(units), aim, gaining=False)
    return squad


def pace(side: Side, units: Table, arguments: Arguments) -> float:
    slowest = float(side.setting.types.table["speed"][units["type"]].min())
    return slowest if arguments["together"] == "yes" else 0


def waypoints(side: Side, arguments: Arguments) -> list[Point]:
    if arguments["route"] is None:
        return []
    try:
        route = read_route(str(arguments["route"]))
    except ValueError:
        raise RefusedError("bad-parameter", "route") from None
    if len(route) > MOST_WAYPOINTS:
        raise RefusedError("bad-parameter", "route")
    if not all(0 <= x <= side.setting.width and 0 <= y <= side.setting.height for x, y in route):
        raise RefusedError("off-map", "route")
    return route


def _formation(side: Side, arguments: Arguments) -> Formation | None:
    if arguments["formation"] == "none":
        return None
    formation: Formation | None = side.attached.of("formation").get(str(arguments["formation"]))
    if formation is None:
        raise RefusedError("bad-parameter", "formation")
    return formation


def _set_conduct(side: Side, squad: Squad, units: Table, arguments: Arguments) -> None:
    squad.tactic, squad.prefer = arguments["tactic"], arguments["prefer"]
    squad.spare_wounded = arguments["spare-wounded"] == "yes"
    squad.matches, squad.concentrates = arguments["match-types"] == "yes", arguments["concentrate"] == "yes"
    anchor, refuge = (
        _place(side, arguments, "anchor", "leash"),
        _place(side, arguments, "refuge", "withdraw-below"),
    )
    if arguments["leash"] is not None:
        fixed = anchor is not None or squad.targets is not None
        squad.leash = Leash(arguments["leash"], anchor or middle(units), fixed)
    if arguments["withdraw-below"]:
        squad.wounded = Wounded(arguments["withdraw-below"], refuge)


def _place(side: Side, arguments: Arguments, name: str, needs: str) -> Point | None:
    x, y = f"{name}-x", f"{name}-y"
    if arguments[x] is None and arguments[y] is None:
        return None
    for parameter in (x, y, needs):
        if arguments[parameter] is None:
            raise RefusedError("missing-parameter", parameter)
    return point(side, arguments, f"{name}-")
