"""A game's events as lines for a person: tasks, operators, and what became of each command."""

from collections.abc import Callable
from typing import Any

from sorts.middleware.schema.commands import COMMANDS

# Selected on most decisions, and of no interest.
_IDLING = ("wait", "yield")


class GameTrace:
    """A `Listener`. Waiting is left out, and repeats are folded."""

    def __init__(self, show: Callable[[str], object]) -> None:
        self._show = show
        self._tick = 0
        self._statuses: dict[int, str] = {}
        self._last = ""
        self._repeats = 0

    def __call__(self, kind: str, event: dict[str, Any]) -> None:
        if kind == "tick":
            self._tick = event["tick"]
        elif kind == "decision":
            self._decision(event)
        elif kind == "command" and self._statuses.get(event["node"]) != event["status"]:
            self._command(event)

    def flush(self) -> None:
        if self._repeats:
            self._show(f"{'':>6}    ({self._repeats} more of the same)")
        self._repeats = 0

    def _decision(self, event: dict[str, Any]) -> None:
        name = event["winner_name"]
        if name is not None and name not in _IDLING:
            operators = [str(state["operator_name"]) for state in event["stack"] if state["operator"]]
            self._line(" > ".join(operators))
        elif name is None and event["impasse"] and "no-change" not in event["impasse"]:
            self._line(f"{event['impasse']} impasse among {len(event['candidates'])} operators")

    def _command(self, event: dict[str, Any]) -> None:
        name, status = event["name"], event["status"]
        if status == "running":
            self._statuses[event["node"]] = status
        else:
            self._statuses.pop(event["node"], None)
        known = {parameter.name for parameter in COMMANDS[name].parameters} if name in COMMANDS else None
        given = [f"^{key} {value}" for key, value in event["parameters"] if known is None or key in known]
        why = " ".join(filter(None, (event["reason"], event["parameter"])))
        found = [f"^{key} {value}" for key, value in event["results"].items()]
        self._line(
            f"    {' '.join([name, *given])}: {' '.join(filter(None, [status, why and f'({why})', *found]))}"
        )

    def _line(self, text: str) -> None:
        if text == self._last:
            self._repeats += 1
            return
        self.flush()
        self._last = text
        self._show(f"{self._tick:>6}  {text}")
