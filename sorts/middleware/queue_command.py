"""The command that adds to a group's list of orders."""

import numpy as np

from sorts.middleware.arguments import Arguments
from sorts.middleware.drill.briefing import brief, waypoints
from sorts.middleware.drill.itinerary import Itinerary, Step
from sorts.middleware.drill.way import Way
from sorts.middleware.orders import Order
from sorts.middleware.receipt import Receipt, RefusedError
from sorts.middleware.referents import able_members, members, point
from sorts.middleware.schema.drill import MOST_STEPS
from sorts.middleware.side import Side
from sorts.model.places import Point, middle
from sorts.model.view import ENEMY

# What some member must be able to do.
_ABILITIES = {"patrol": "armed", "free": "armed", "work": "harvests"}


def queue(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    units = able_members(side, arguments["group"], "speed")
    for duty in (arguments["duty"], arguments["then"]):
        if not side.setting.types.table[_ABILITIES.get(duty, "speed")][units["type"]].any():
            raise RefusedError("unable")
    way, targets = _aim(side, arguments)
    brief(side, units, arguments, middle(units), way)  # what would be refused later is refused now
    order = side.orders.by_group.get(arguments["group"])
    listed = order.itinerary if order and isinstance(order.itinerary, Itinerary) else None
    asked = arguments | {"group": None}
    # A rule sends its command for as long as it matches, and that must not lengthen the list.
    known = [] if listed is None else listed.ahead if arguments["step"] is None else listed.steps
    if listed and any(step.arguments == asked for step in known):
        _answer(listed, receipt)
        return
    steps = listed.steps if listed and arguments["clear"] == "no" else []
    if (
        listed
        and steps
        and len(listed.ahead) >= MOST_STEPS
        and all(step.number != arguments["step"] for step in steps)
    ):
        raise RefusedError("bad-parameter", "step")
    if listed is None or not steps:
        order = Order("queue", -1, arguments["role"])
        order.itinerary = listed = Itinerary(side, order)
        side.orders.give(order, units["id"].tolist())
    elif arguments["role"] != "none":
        listed.order.role = arguments["role"]
        side.orders.version += 1
    number = arguments["step"] if arguments["step"] is not None else steps[-1].number + 1 if steps else 1
    last = Step(number, arguments["then"] or arguments["duty"], way, asked, targets, arguments["stay"])
    if arguments["then"] is None:
        listed.put([last])
    else:
        start = next(
            (step.way[-1] for step in steps[::-1] if step.way and step.number < number), middle(units)
        )
        first, last.way = _cut(start, way, arguments["after"] / 100)
        listed.put([Step(number, arguments["duty"], first, asked), last])
    if arguments["loop"] is not None:
        listed.loops = arguments["loop"] == "yes"
    if way:
        listed.order.arguments = {"x": way[-1][0], "y": way[-1][1]}
    _answer(listed, receipt)


def _aim(side: Side, arguments: Arguments) -> tuple[list[Point], frozenset[int] | None]:
    """The points to pass, and the enemies to attack after those."""
    way = waypoints(side, arguments)
    if arguments["x"] is not None:
        way.append(point(side, arguments))
    if arguments["target"] is None:
        return way, None
    target, duty = members(side, arguments["target"], "target"), arguments["then"] or arguments["duty"]
    if duty == "free" and (target["side"] == ENEMY).all():
        return way, frozenset(target["id"].tolist())
    if duty == "work" and side.setting.types.table["resource"][target["type"]].all():
        return [*way, middle(target)], None
    raise RefusedError("bad-target", "target")


def _cut(start: Point, way: list[Point], share: float) -> tuple[list[Point], list[Point]]:
    """A way in two parts, of which the first has this share of its length."""
    line = Way(np.array([start, *way]), 1)
    cut, *rest = ((x, y) for x, y in line.after(share * line.length).tolist())
    legs = np.hypot(*np.diff([start, *way], axis=0).T).cumsum()
    return [*way[: int(np.searchsorted(legs, share * line.length))], cut], rest


def _answer(itinerary: Itinerary, receipt: Receipt) -> None:
    """The newest command answers for the whole list."""
    order = itinerary.order
    earlier, order.receipt = order.receipt, receipt
    if earlier is not None:
        earlier.settle("complete")
    receipt.results.update(acting=order.group, members=len(order.members))
    receipt.settle("running")
    itinerary.tell()
