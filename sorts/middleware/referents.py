"""What a command's group ids and points refer to. Rules can only name what attention lets through."""

from sorts.middleware.arguments import Arguments
from sorts.middleware.receipt import RefusedError
from sorts.middleware.side import Side
from sorts.model.kernel import Table
from sorts.model.places import Point, middle
from sorts.model.view import AWAY, ENEMY, OWN


def members(side: Side, group: int, parameter: str = "group") -> Table:
    """A held group can be named from anywhere, like a player's numbered control group."""
    perception = side.perception
    ids = perception.members(group)
    if not len(ids):
        raise RefusedError("group-gone", parameter)
    if group not in side.orders.by_group and group not in perception.attended["id"]:
        raise RefusedError("unattended", parameter)
    found: Table = perception.known.take(perception.known_rows[ids])
    return found


def own_members(side: Side, group: int, parameter: str = "group") -> Table:
    found = members(side, group, parameter)
    if found["side"][0] != OWN:
        raise RefusedError("not-own", parameter)
    return found


def having(side: Side, units: Table, *abilities: str) -> Table:
    kinds = side.setting.types.table.take(units["type"])
    able = units["activity"] != AWAY
    for ability in abilities:
        able &= kinds[ability] > 0
    chosen: Table = units.compress(able)
    return chosen


def able_members(side: Side, group: int, *abilities: str) -> Table:
    units = own_members(side, group)
    able = having(side, units, *abilities)
    if not len(able):
        raise RefusedError("busy" if (units["activity"] == AWAY).any() else "unable")
    return able


def enemy_members(side: Side, group: int) -> Table:
    found = members(side, group, "target")
    if found["side"][0] != ENEMY:
        raise RefusedError("bad-target", "target")
    return found


def start(side: Side, arguments: Arguments) -> Point:
    """Where a query measures from: `from-x` and `from-y`, or else its group, or else home."""
    group = None if arguments["group"] is None else own_members(side, arguments["group"])
    if given := optional_point(side, arguments, "from-"):
        return given
    return side.home or (0, 0) if group is None else middle(group)


def point(side: Side, arguments: Arguments, prefix: str = "") -> Point:
    for name, limit in ((f"{prefix}x", side.setting.width), (f"{prefix}y", side.setting.height)):
        if arguments[name] is None:
            raise RefusedError("missing-parameter", name)
        if not 0 <= arguments[name] <= limit:
            raise RefusedError("off-map", name)
    return float(arguments[f"{prefix}x"]), float(arguments[f"{prefix}y"])


def optional_point(side: Side, arguments: Arguments, prefix: str) -> Point | None:
    """None if neither coordinate is given. One alone is refused."""
    if arguments[f"{prefix}x"] is None and arguments[f"{prefix}y"] is None:
        return None
    return point(side, arguments, prefix)
