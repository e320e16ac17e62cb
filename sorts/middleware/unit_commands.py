"""The commands that order a group: each checks that it makes sense, picks the units, and starts them."""

from collections.abc import Callable

import numpy as np

from sorts.fsm.attack import Attack
from sorts.fsm.attack_move import AttackMove, MoveInRanks
from sorts.fsm.behaviour import Behaviour
from sorts.fsm.build import Build
from sorts.fsm.move import Move
from sorts.fsm.train import Train
from sorts.middleware.arguments import Arguments
from sorts.middleware.drill.briefing import brief, pace, waypoints
from sorts.middleware.orders import Order
from sorts.middleware.receipt import Receipt, RefusedError
from sorts.middleware.referents import able_members, having, members, own_members, point
from sorts.middleware.side import Side
from sorts.model.kernel import Table
from sorts.model.places import Point, distances, middle
from sorts.model.view import AWAY, ENEMY, IDLE, OWN, UNFINISHED


def move(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    goal = point(side, arguments)
    units = _nearest(able_members(side, arguments["group"], "speed"), goal, arguments["count"])
    if arguments["formation"] == "none" and arguments["route"] is None:
        speed, tolerance = pace(side, units, arguments), arguments["tolerance"]
        _give(side, receipt, arguments, units, lambda unit: Move(side.hands, unit, goal, tolerance, speed))
    else:
        squad = brief(side, units, arguments, goal, waypoints(side, arguments), fights=False)
        _give(side, receipt, arguments, units, lambda unit: MoveInRanks(side.hands, unit, squad))


def attack(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    able = able_members(side, arguments["group"], "speed", "armed")
    targets = np.concatenate([members(side, group, "target") for group in arguments["target"]])
    if (targets["side"] != ENEMY).any():
        raise RefusedError("bad-target", "target")
    units = _nearest(able, middle(targets), arguments["count"])
    squad = brief(side, units, arguments, set(targets["id"].tolist()), waypoints(side, arguments))
    # The same group may have new members by now, and those make it a new order.
    arguments = arguments | {"target": sorted(targets["id"].tolist())}
    _give(side, receipt, arguments, units, lambda unit: Attack(side.hands, unit, squad))


def attack_move(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    goal = point(side, arguments)
    units = _nearest(able_members(side, arguments["group"], "speed", "armed"), goal, arguments["count"])
    squad = brief(side, units, arguments, goal, waypoints(side, arguments))
    _give(side, receipt, arguments, units, lambda unit: AttackMove(side.hands, unit, squad))


def mine(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    units, patches = able_members(side, arguments["group"], "harvests"), None
    goal = middle(units)
    if arguments["target"] is not None:
        target = members(side, arguments["target"], "target")
        if not side.setting.types.table["resource"][target["type"]].all():
            raise RefusedError("bad-target", "target")
        patches, goal = target["id"].tolist(), middle(target)
    units = _nearest(units, goal, arguments["count"])
    _give(side, receipt, arguments, units, lambda unit: side.mining.harvest(unit, patches))


def build(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    site, product = point(side, arguments), arguments["type"]
    if not side.setting.types[product].building:
        raise RefusedError("bad-parameter", "type")
    if _repeats(side, receipt, arguments):
        return
    if side.setting.grid:
        tile = side.setting.tile
        site = (site[0] // tile + 0.5) * tile, (site[1] // tile + 0.5) * tile
    makers = _makers(side, arguments)
    _check_means(side, arguments)
    share, patience = int(arguments["from-reserve"]), int(arguments["patience"])
    units = _nearest(makers, site, 1)
    _give(
        side, receipt, arguments, units, lambda unit: Build(side.hands, unit, product, site, share, patience)
    )


def train(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    product, count = arguments["type"], arguments["count"]
    if side.setting.types[product].building:
        raise RefusedError("bad-parameter", "type")
    door = (
        (side.setting.width / 2, side.setting.height / 2)
        if arguments["x"] is None
        else point(side, arguments)
    )
    if _repeats(side, receipt, arguments):
        return
    makers = _makers(side, arguments)
    _check_means(side, arguments)
    makers = makers[np.argsort(makers["activity"] != IDLE, kind="stable")][:count]
    ids = makers["id"].tolist()
    share, patience = int(arguments["from-reserve"]) // len(ids), int(arguments["patience"])

    def behave(unit: int) -> Train:
        quota = len(range(ids.index(unit), count, len(ids)))
        return Train(side.hands, unit, product, quota, share, patience, door)

    _give(side, receipt, arguments, makers, behave)


def stop(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    side.orders.stop(own_members(side, arguments["group"])["id"].tolist())
    receipt.settle("complete")


def release(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    own_members(side, arguments["group"])
    side.orders.release(arguments["group"])
    receipt.settle("complete")


def hold(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    order = _held(side, arguments["group"], "group")
    order.role = arguments["role"]
    side.orders.hold(order, receipt)


def split(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    units = own_members(side, arguments["group"])
    place = middle(units) if arguments["x"] is None else point(side, arguments)
    order = Order("none", -1, arguments["role"])
    side.orders.give(order, _nearest(units, place, arguments["count"])["id"].tolist())
    side.orders.hold(order, receipt)


def join(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    units = own_members(side, arguments["group"])
    own_members(side, arguments["into"], "into")
    if arguments["into"] == arguments["group"]:
        raise RefusedError("bad-parameter", "into")
    if current := side.orders.by_group.get(arguments["into"]):
        abilities = _ABILITIES.get(current.name, ()) if current.running else ()
        if current.running and (not abilities or len(having(side, units, *abilities)) < len(units)):
            raise RefusedError("unable")
    order = _held(side, arguments["into"], "into")
    side.orders.add(order, units["id"].tolist())
    receipt.results.update(acting=order.group, members=len(order.members))
    receipt.settle("complete")


# What a unit needs to take up an order that is already running.
_ABILITIES = {
    "move": ("speed",),
    "attack": ("speed", "armed"),
    "attack-move": ("speed", "armed"),
    "mine": ("harvests",),
    "queue": ("speed",),
}


def _held(side: Side, group: int, parameter: str) -> Order:
    units = own_members(side, group, parameter)
    if group not in side.orders.by_group:
        side.orders.give(Order("none", group, "none"), units["id"].tolist())
    return side.orders.by_group[group]


def _give(
    side: Side, receipt: Receipt, arguments: Arguments, units: Table, behave: Callable[[int], Behaviour]
) -> None:
    if not _repeats(side, receipt, arguments):
        order = Order(receipt.command.name, -1, arguments["role"], arguments, receipt, behave)
        side.orders.give(order, units["id"].tolist())


def _repeats(side: Side, receipt: Receipt, arguments: Arguments) -> bool:
    """If the group is already doing just this, it carries on, and answers to the new command."""
    order = side.orders.by_group.get(arguments["group"])
    if order is None or order.receipt is None or order.name != receipt.command.name:
        return False
    if order.arguments | {"group": order.group} != arguments:
        return False
    earlier, order.receipt = order.receipt, receipt
    earlier.settle("cancelled")
    receipt.results.update(earlier.results)
    receipt.settle("running")
    return True


def _makers(side: Side, arguments: Arguments) -> Table:
    types, units = side.setting.types, own_members(side, arguments["group"])
    name = types[arguments["type"]].name
    makers = units[np.array([name in types[number].makes for number in units["type"]])]
    if not len(makers):
        raise RefusedError("unable")
    free: Table = makers[(makers["activity"] != AWAY) & (makers["activity"] != UNFINISHED)]
    if not len(free):
        raise RefusedError("busy")
    return free


def _check_means(side: Side, arguments: Arguments) -> None:
    types, purse, objects = side.setting.types, side.hands.purse, side.hands.view.objects
    product = types[arguments["type"]]
    if product.needs:
        standing = objects["type"][(objects["side"] == OWN) & (objects["activity"] != UNFINISHED)]
        if not all(types.numbers[name] in standing for name in product.needs):
            raise RefusedError("missing-building")
    funds = purse.spendable + min(arguments["from-reserve"], purse.reserved)
    if funds < product.cost and not arguments["patience"]:
        raise RefusedError("too-few-minerals")


def _nearest(units: Table, place: Point, count: int | None) -> Table:
    if count is None or count >= len(units):
        return units
    chosen: Table = units[np.sort(np.argsort(distances(units, place), kind="stable")[:count])]
    return chosen
