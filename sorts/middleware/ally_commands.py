"""The commands that help friends: `say`, `give` and `heal`."""

from functools import partial

import numpy as np

from sorts.fsm.heal import Heal
from sorts.middleware.arguments import Arguments
from sorts.middleware.gifts import Gift
from sorts.middleware.orders import Order
from sorts.middleware.receipt import Receipt, RefusedError
from sorts.middleware.referents import members, own_members, point
from sorts.middleware.side import Side
from sorts.model.kernel import Table
from sorts.model.mail import Mailbox, UnsendableError
from sorts.model.view import ALLY, AWAY, NOBODY, OWN


def say(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    mail = _mail(side, arguments["to"])
    place = None if arguments["x"] is None else point(side, arguments)
    text = "" if arguments["text"] is None else str(arguments["text"])
    try:
        mail.say(str(arguments["topic"]), place, text, arguments["amount"], arguments["to"])
    except UnsendableError as error:
        raise (
            RefusedError("rate-limit") if error.part == "rate" else RefusedError("bad-parameter", error.part)
        ) from None
    receipt.settle("complete")


def give(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    _mail(side, arguments["to"])
    if arguments["amount"] > side.hands.purse.spendable and not arguments["patience"]:
        raise RefusedError("too-few-minerals")
    deadline = side.hands.view.tick + arguments["patience"]
    side.gifts.waiting.append(Gift(arguments["to"], arguments["amount"], deadline, receipt))
    receipt.settle("running")
    side.gifts.save()


def heal(side: Side, receipt: Receipt, arguments: Arguments) -> None:
    units, types = own_members(side, arguments["group"]), side.setting.types
    healers = units[
        np.array([types[number].heal > 0 for number in units["type"]]) & (units["activity"] < AWAY)
    ]
    if not len(healers):
        raise RefusedError("unable")
    wards = None
    if (target := arguments["target"]) is not None:
        if members(side, target, "target")["side"][0] not in (OWN, ALLY) or target == arguments["group"]:
            raise RefusedError("bad-target", "target")
        wards = partial(_in_sight, side, target)
    order = Order(
        "heal", -1, arguments["role"], arguments, receipt, lambda unit: Heal(side.hands, unit, wards)
    )
    side.orders.give(order, healers["id"].tolist())


def _in_sight(side: Side, group: int) -> Table:
    view = side.hands.view
    rows = view.rows[side.perception.members(group)]
    found: Table = view.objects[rows[rows != NOBODY]]
    return found


def _mail(side: Side, to: int | None) -> Mailbox:
    mail = side.hands.view.mail
    if mail is None or (to is not None and to not in mail.allies):
        raise RefusedError("no-ally")
    return mail
