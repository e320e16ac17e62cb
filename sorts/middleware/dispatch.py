"""Hand each command to whatever carries it out, within a person's command rate."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from itertools import islice

from sorts.engine.interface import Command
from sorts.events import Listener
from sorts.middleware import (
    ally_commands,
    battle_queries,
    economy_queries,
    queries,
    queue_command,
    spatial_queries,
    strategy_commands,
    unit_commands,
    vision_commands,
)
from sorts.middleware.arguments import Arguments, read_arguments
from sorts.middleware.receipt import Receipt, RefusedError
from sorts.middleware.schema.commands import COMMANDS
from sorts.middleware.settings import RATE_WINDOW
from sorts.middleware.side import Side

# Each command is carried out by the function of its name in one of these.
_HOMES = (
    battle_queries,
    spatial_queries,
    ally_commands,
    economy_queries,
    unit_commands,
    queue_command,
    vision_commands,
    queries,
    strategy_commands,
)
_HANDLERS: dict[str, Callable[[Side, Receipt, Arguments], None]] = {
    name: handler
    for name in COMMANDS
    for home in _HOMES
    if (handler := getattr(home, name.replace("-", "_"), None)) and handler.__module__ == home.__name__
}


def _quoted(command: Command, parameter: str) -> str:
    values = (f"{value!s:.60}" for name, value in command.parameters if name == parameter)
    return " ".join([command.name, f"^{parameter}", *islice(values, 3)])


class Dispatcher:
    def __init__(self, side: Side, listener: Listener | None = None) -> None:
        self.side = side
        self.listener = listener
        self.accepted = 0  # orders to groups
        self.refusals: Counter[str] = Counter()  # of any command, by reason
        self.examples: dict[str, str] = {}  # by reason, the first parameter that was at fault
        self.changed: dict[Receipt, None] = {}  # answers that the rules have yet to hear
        self._recent: deque[int] = deque()  # the ticks of the orders in the last RATE_WINDOW

    @property
    def commands_left(self) -> int:
        tick, recent = self.side.hands.view.tick, self._recent
        while recent and recent[0] <= tick - RATE_WINDOW:
            recent.popleft()
        return self.side.settings.commands_per_minute - len(recent)

    def obey(self, commands: Sequence[Command]) -> list[Receipt]:
        """Carry out one decision's commands. The eyes move last, as the others name groups seen before."""
        receipts = [Receipt(command, self._notify) for command in commands]
        looks = [receipt for receipt in receipts if receipt.command.name == "look"]
        for receipt in [receipt for receipt in receipts if receipt not in looks] + looks:
            try:
                self._execute(receipt)
            except RefusedError as refusal:
                self.refusals[refusal.reason] += 1
                if refusal.parameter and refusal.reason not in self.examples:
                    self.examples[refusal.reason] = _quoted(receipt.command, refusal.parameter)
                receipt.settle("refused", refusal.reason, refusal.parameter)
        self.side.look_again(vision_changed=bool(looks))
        return receipts

    def _execute(self, receipt: Receipt) -> None:
        name = receipt.command.name
        arguments = read_arguments(receipt.command, self.side.setting.types)
        counted = COMMANDS[name].kind == "order"
        if counted and self.commands_left <= 0:
            raise RefusedError("rate-limit")
        _HANDLERS[name](self.side, receipt, arguments)
        if counted:
            self.accepted += 1
            self._recent.append(self.side.hands.view.tick)

    def _notify(self, receipt: Receipt) -> None:
        self.changed[receipt] = None
        if self.listener is not None:
            node, name, parameters = receipt.command
            answer = {"status": receipt.status, "reason": receipt.reason, "parameter": receipt.parameter}
            self.listener(
                "command",
                {
                    "node": node,
                    "name": name,
                    "parameters": parameters,
                    **answer,
                    "results": dict(receipt.results),
                },
            )
