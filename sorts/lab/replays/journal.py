"""The event stream, as a replay stores it."""

from collections.abc import Callable, Iterable
from typing import Any

from sorts.engine.interface import Value, plain_constant
from sorts.lab.replays.frame import think
from sorts.lab.replays.records import (
    Added,
    Answered,
    Changed,
    Commanded,
    Decided,
    Event,
    Fact,
    Fired,
    Mind,
    Operator,
    Preference,
    Removed,
    Repeated,
    Retracted,
    State,
)

Record = dict[str, Any]


class Journal:
    """A `Listener`. It keeps the mind that its events add up to, for keyframes."""

    def __init__(self, rules: Iterable[str]) -> None:
        self.mind = Mind()
        self.events: list[Event] = []
        self._numbers = {name: number for number, name in enumerate(rules)}
        self._tick = 0
        self._serials: dict[tuple[object, ...], list[int]] = {}
        self._written: list[Fact] = []  # by rules, since the last decision
        self._handlers: dict[str, Callable[[Record], None]] = {
            "tick": self._begin,
            "fact-added": self._added,
            "fact-removed": self._removed,
            "firing": self._fired,
            "retraction": self._retracted,
            "decision": self._decided,
            "command": self._answered,
        }

    def __call__(self, kind: str, event: Record) -> None:
        if handler := self._handlers.get(kind):
            handler(event)

    def _note(self, event: Event) -> None:
        self.events.append(event)
        think(self.mind, event, self._tick)

    def _begin(self, event: Record) -> None:
        self._tick = event["tick"]

    def _added(self, event: Record) -> None:
        fact = Fact(
            event["id"],
            event["attribute"],
            event["value"],
            event["support"],
            event["link"],
            self._numbers.get(event["rule"]),
            event["acceptable"],
        )
        if fact.rule is not None:
            self._written.append(fact)
        self._note(Added(event["tag"] - self.mind.tag - 1, fact))

    def _removed(self, event: Record) -> None:
        mind, last = self.mind, self.events[-1] if self.events else None
        if event["tag"] not in mind.facts:
            return
        old, age = mind.facts[event["tag"]][0], mind.tag - event["tag"]
        self._note(Removed(age, event["cause"]))
        # Most events are a percept's new value followed by the removal of its old one.
        if age and isinstance(last, Added) and not last.skip:
            new = last.fact
            if new == Fact(old.id, old.attribute, new.value) and old == Fact(
                old.id, old.attribute, old.value
            ):
                self.events[-2:] = [Changed(age - 1, new.value)]

    def _fired(self, event: Record) -> None:
        if (rule := self._numbers.get(event["rule"])) is not None:
            ages = [self.mind.tag - tag for tag in event["facts"]]
            made = [self._preference(preference) for preference in event["preferences"]]
            self._note(Fired(rule, event["state"], event["support"] == "o", ages, made))
            self._serials.setdefault((event["rule"], *event["facts"]), []).append(self.mind.serial)

    def _retracted(self, event: Record) -> None:
        key = (event["rule"], *event["facts"])
        if serials := self._serials.get(key):
            self._note(Retracted(self.mind.serial - serials.pop(0)))
            if not serials:
                del self._serials[key]

    def _preference(self, made: Record) -> Preference:
        rule = self._numbers.get(made["rule"])
        return Preference(
            made["id"], made["attribute"], made["value"], made["preference"], made["referent"], rule
        )

    def _decided(self, event: Record) -> None:
        decided = Decided(
            event["state"],
            [State(*(state[key] for key in State.__struct_fields__)) for state in event["stack"]],
            [
                Operator(
                    operator["id"], operator["name"], list(map(self._preference, operator["preferences"]))
                )
                for operator in event["operators"]
            ],
            event["candidates"],
            event["winner"],
            event["impasse"],
        )
        earlier = self.mind.decisions
        self._note(Repeated() if earlier and earlier[-1][0] == decided else decided)
        self._written.clear()

    def _answered(self, event: Record) -> None:
        node = event["node"]
        if node not in self.mind.commands:
            parameters = [(name, plain_constant(value)) for name, value in event["parameters"]]
            self._note(Commanded(node, event["name"], parameters, *self._authors(event["name"], parameters)))
        results = {
            name: plain_constant(value) for name, value in event["results"].items() if value is not None
        }
        answer = Answered(node, event["status"], event["reason"], event["parameter"], results)
        if answer != self.mind.commands[node].answer:
            self._note(answer)

    def _authors(self, name: str, parameters: list[tuple[str, Value]]) -> tuple[str | None, list[int]]:
        """The operator that was selected when a command appeared, and the rules behind both."""
        rules: list[int | None] = []
        operator = None
        if self.mind.decisions:
            decided = self.mind.decisions[-1][0]
            state = next((state for state in reversed(decided.stack) if state.operator is not None), None)
            if state is not None:
                operator = state.operator_name
                rules += [
                    preference.rule
                    for earlier, _ in self.mind.decisions
                    for rival in earlier.operators
                    for preference in rival.preferences
                    if rival.id == state.operator and preference.mark in ("+", "!")
                ]
        for link in self._written:
            if link.link and link.attribute == name:
                parts = [fact for fact in self._written if fact.id == link.value and not fact.link]
                if all((fact.attribute, fact.value) in parameters for fact in parts):
                    rules += [link.rule, *(fact.rule for fact in parts)]
        return operator, [rule for rule in dict.fromkeys(rules) if rule is not None]
