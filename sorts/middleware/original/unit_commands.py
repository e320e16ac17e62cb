"""The original's unit commands. They wait in a queue, and always leave their group in one piece."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final

from sorts.middleware.dispatch import Dispatcher
from sorts.middleware.orders import Order
from sorts.middleware.original.dialects import BUILDINGS, NO_LIMIT, UNITS, type_words
from sorts.middleware.original.groups import Groups, Handle
from sorts.middleware.original.requests import Request, obey
from sorts.middleware.original.side import OriginalSide
from sorts.middleware.receipt import RefusedError
from sorts.model.view import OWN, UNFINISHED

LASTING: Final = ("move", "move-mark", "attack", "mine", "build", "train")
ENDING: Final = ("stop", "free")
UNIT_COMMANDS: Final = (*LASTING, *ENDING, "stick", "sever", "join")

_OTHER_GROUP: Final = re.compile(r"group[1-9]\d*")


@dataclass(frozen=True)
class Queued:
    request: Request
    actor: Handle
    others: list[Handle]  # the targets, or the group to join
    parameters: dict[str, Any]  # in our terms


class UnitCommands:
    def __init__(self, dispatcher: Dispatcher, side: OriginalSide, groups: Groups) -> None:
        self.waiting: dict[Order, Queued] = {}  # for a builder to return, or a building to be finished
        self._dispatcher = dispatcher
        self._side = side
        self._groups = groups
        self._queue: list[Queued] = []
        types = side.setting.types
        self._type_names = {word: kind.name for word, kind in zip(type_words(types), types, strict=True)}

    def enqueue(self, request: Request) -> None:
        others = {
            "join": ["group1"],
            "attack": sorted({"group1", *filter(_OTHER_GROUP.fullmatch, request.parameters)}),
        }.get(request.name, [])
        actor, *handles = (self._handle(request, name) for name in ("group0", *others))
        self._queue.append(Queued(request, actor, handles, self._translate(request)))

    def hand_over(self) -> list[tuple[Request, str]]:
        """Empty the queue. Returns each command's status."""
        side, queue, self._queue = self._side, self._queue, []
        for order, queued in list(self.waiting.items()):
            del self.waiting[order]
            if side.orders.by_group.get(order.group) is order:
                self.waiting[order] = queued
                if self._is_ready(order):
                    self._begin(queued)
        limit = side.vision.attended_groups
        statuses = [(queued.request, self._carry_out(queued)) for queued in queue]
        side.vision.attended_groups = limit
        return statuses

    def _handle(self, request: Request, name: str) -> Handle:
        handle = self._groups.by_id.get(request.number(name))
        if handle is None:
            raise RefusedError("group-gone", name)
        return handle

    def _translate(self, request: Request) -> dict[str, Any]:
        number, amount, setting = request.number, request.amount, self._side.setting
        match request.name:
            case "move" | "move-mark":
                return {"x": number("param0"), "y": number("param1"), "tolerance": amount("param2", 10)}
            case "attack":
                return {"tactic": "stand"}
            case "build":
                site = {"x": number("param1"), "y": number("param2")}
                return site | self._job(request.coded("param0", BUILDINGS), amount("param3", 0))
            case "train":
                job = self._job(request.coded("param0", UNITS), amount("param2", 0))
                return job | {"count": amount("param1")}
            case "sever":
                x, y = min(amount("param1"), setting.width), min(amount("param2"), setting.height)
                return {"count": amount("param0"), "x": x, "y": y}
        return {}

    def _job(self, word: str, share: int) -> dict[str, Any]:
        return {"type": self._type_names.get(word, word), "from_reserve": share, "patience": NO_LIMIT}

    def _carry_out(self, queued: Queued) -> str:
        side, request, actor = self._side, queued.request, queued.actor
        named = [handle.group for handle in (actor, *queued.others)]
        if not all(len(side.perception.members(group)) for group in named):
            self._dispatcher.refusals["group-gone"] += 1
            return "error"
        if self._dispatcher.commands_left <= 0:  # only where the user has set a limit
            self._dispatcher.refusals["rate-limit"] += 1
            return "error"
        if not set(named) <= set(side.perception.attended["id"].tolist()):
            # They were attended when the command was read, which is all that the original asked.
            side.vision.attended_groups = NO_LIMIT
            side.look_again(vision_changed=True)
        self._groups.renew(actor)
        if not self._is_own(actor):
            self._dispatcher.refusals["not-own"] += 1
        elif request.name in LASTING:
            self._begin(queued)
        elif request.name in ENDING:
            obey(self._dispatcher, request, "stop", group=actor.group)
        elif request.name == "stick":
            obey(self._dispatcher, request, "hold", group=actor.group, role=self._command(actor))
        elif request.name == "sever":
            self._sever(queued)
        else:
            self._join(request, actor, queued.others[0])
        return "complete"

    def _begin(self, queued: Queued) -> None:
        """The members that cannot take part stay in the group, and count as having failed."""
        orders, request, actor = self._side.orders, queued.request, queued.actor
        name, units = request.name.removesuffix("-mark"), self._members(actor)
        parameters: dict[str, Any] = queued.parameters | {"group": actor.group, "role": name}
        if name == "attack":
            parameters["target"] = [handle.group for handle in queued.others]
        elif name == "train":  # each building makes that many
            makers = max(self._makers(units, parameters["type"]), 1)
            parameters |= {key: min(parameters[key] * makers, NO_LIMIT) for key in ("count", "from_reserve")}
        receipt = obey(self._dispatcher, request, name, **parameters)
        if receipt.status != "refused":
            order = orders.by_group[int(receipt.results["acting"])]
            unable = [unit for unit in units if unit not in order.members]
            self._enrol(order, unable)
            order.failures["unable"] += len(unable)
            self._groups.follow(actor, order.group)
        else:
            order = Order("none", actor.group, name)
            orders.give(order, units)
            if receipt.reason == "busy" and name != "attack":
                self.waiting[order] = queued
            else:
                order.failures[str(receipt.reason)] = len(units)

    def _sever(self, queued: Queued) -> None:
        group = queued.actor.group
        receipt = obey(
            self._dispatcher, queued.request, "split", group=group, role="severed", **queued.parameters
        )
        if receipt.results.get("acting") == group:  # all went, and rules still expect a new group
            self._groups.drop(group)

    def _join(self, request: Request, actor: Handle, host: Handle) -> None:
        """Unlike our `join`, it leaves each member doing what it was."""
        orders, command = self._side.orders, self._command(host)
        if actor.group == host.group or self._command(actor) != command:
            self._dispatcher.refusals["bad-parameter"] += 1
            return
        was_sticky = host.group in orders.by_group
        if obey(self._dispatcher, request, "hold", group=host.group, role=command).status == "refused":
            return  # it is not the player's own
        order = orders.by_group[host.group]
        if earlier := orders.by_group.get(actor.group):
            order.running |= earlier.running
            order.failures += earlier.failures
            earlier.running.clear()
        self._enrol(order, self._members(actor))
        if not was_sticky:
            orders.release(host.group)

    def _enrol(self, order: Order, units: Sequence[int]) -> None:
        """Add units to an order's group without starting them on it."""
        if units:
            behave, order.behave = order.behave, None
            self._side.orders.add(order, units)
            order.behave = behave
            self._side.look_again(vision_changed=False)

    def _makers(self, units: list[int], product: str) -> int:
        view, types = self._side.hands.view, self._side.setting.types
        members = view.objects[view.rows[units]]
        return sum(
            product in types[kind].makes for kind in members["type"][members["activity"] != UNFINISHED]
        )

    def _is_ready(self, order: Order) -> bool:
        groups = self._side.perception.groups
        group = groups[groups["id"] == order.group]
        return bool((group["away"] + group["unfinished"] == 0).any())

    def _is_own(self, handle: Handle) -> bool:
        perception = self._side.perception
        return bool(perception.known["side"][perception.known_rows[self._members(handle)[0]]] == OWN)

    def _members(self, handle: Handle) -> list[int]:
        units: list[int] = self._side.perception.members(handle.group).tolist()
        return units

    def _command(self, handle: Handle) -> str:
        order = self._side.orders.by_group.get(handle.group)
        return "none" if order is None else str(order.role)
