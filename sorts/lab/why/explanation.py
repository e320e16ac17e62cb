"""One rule on one tick of a replay."""

import re
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import islice
from typing import Any, Final

from msgspec.structs import asdict

from sorts.engine.grounding import Grounding
from sorts.engine.lexer import Source
from sorts.engine.parser import Parser
from sorts.engine.syntax import Condition, Mistake, Rule
from sorts.errors import UsageError, UserError
from sorts.lab.replays.reader import Replay
from sorts.lab.replays.records import (
    SAMPLE_TICKS,
    Answered,
    Command,
    Commanded,
    Decided,
    Event,
    Fact,
    Fired,
    Firing,
    Mind,
    Preference,
    Removed,
    Repeated,
    RuleText,
)
from sorts.lab.why.attention import find_oversight
from sorts.lab.why.choices import Fate, differences, fate, standing
from sorts.lab.why.conditions import Matching, Step, match
from sorts.lab.why.phrasing import origin, triple
from sorts.lab.why.symbols import Id, accepts
from sorts.middleware.schema.commands import COMMANDS, REASONS

_SHOWN: Final = 5
_HEADLINES: Final = {
    "no-match": "did not match",
    "unattended": "did not match: such a group existed, but was unattended",
    "merged": "did not match: such a group existed, but was merged into a larger one",
    "overtaken": "matched, but the match was gone before its turn to fire",
    "lost": "proposed an operator, which lost",
    "refused": "was applied, but its command was refused",
    "selected": "proposed an operator, which was selected",
    "fired": "fired",
    "holds": "fired earlier, and still matches",
}


@dataclass
class Explanation:
    rule: str
    tick: int
    file: str
    line: int
    verdict: str = ""  # a key of _HEADLINES
    headline: str = ""
    conditions: list[Step] = field(default_factory=list)
    sections: dict[str, list[str]] = field(default_factory=dict)  # sentences, by heading
    previous: int | None = None  # the nearest other ticks on which it fired
    next: int | None = None

    def lines(self) -> list[str]:
        lines = [f"{self.file}:{self.line}: on tick {self.tick}, {self.rule} {self.headline}."]
        if self.conditions:
            lines += ["", "Conditions, with the matches that survive each:", *map(str, self.conditions)]
        for heading, sentences in self.sections.items():
            lines += ["", f"{heading}:", *(f"  {sentence}" for sentence in sentences)]
        near = [
            f"{word} on tick {tick}"
            for word, tick in (("last", self.previous), ("next", self.next))
            if tick is not None
        ]
        lines += ["", f"It fired {', and '.join(near)}." if near else "It fired on no other tick."]
        # A replay may come from anyone, and must not drive the terminal.
        return ["".join(c if c.isprintable() else " " for c in line) for line in lines]


def explain(replay: Replay, name: str, tick: int) -> Explanation:
    number = _find(replay, name)
    text = replay.header.rules[number]
    inquiry = _Inquiry(replay, number, _parse(replay, text), tick)
    explanation = Explanation(name, tick, text.file, text.line)
    inquiry.answer(explanation)
    explanation.headline = _HEADLINES[explanation.verdict]
    explanation.sections = {heading: lines for heading, lines in explanation.sections.items() if lines}
    explanation.previous, explanation.next = _neighbours(replay, number, tick)
    return explanation


def _find(replay: Replay, name: str) -> int:
    header = replay.header
    names = [rule.name for rule in header.rules]
    if not names:
        raise UserError(f"{replay.path}: {header.players[header.player]} has no Soar rules to ask about.")
    if name not in names:
        near = get_close_matches(name, names, 3, 0.5) + [
            other for other in names if name.lower() in other.lower()
        ]
        near = list(dict.fromkeys(near))[:_SHOWN] or get_close_matches(name, names, 3, 0)
        raise UsageError(f"There is no rule {name!r} in {replay.path}. The nearest are: {', '.join(near)}.")
    if header.engine != "native":
        raise UserError(
            f"{replay.path}: only the native engine records what rules match. Play without --engine."
        )
    return names.index(name)


def _parse(replay: Replay, rule: RuleText) -> Rule:
    source = Source(rule.file, rule.text)
    try:
        source.next_command()
        return Grounding(Parser(source.rule()).rule(rule.text)).rule
    except Mistake as mistake:
        raise UserError(f"{replay.path}: the text of {rule.name} cannot be read: {mistake.message}") from None


class _Inquiry:
    """Goes through the tick's events, and keeps what concerns the rule."""

    def __init__(self, replay: Replay, number: int, rule: Rule, tick: int) -> None:
        self._replay, self._number, self._rule, self._tick = replay, number, rule, tick
        self._matching = Matching(passed=-1)  # at the moment when the rule came nearest to matching
        self._firing: Firing | None = None  # its latest
        self._facts: list[str] = []  # that this matched
        self._fates: dict[object, Fate] = {}  # by operator
        self._commands: dict[int, Command] = {}
        self._removals: list[tuple[Fact, int, str]] = []
        last: Event | None = None
        for now, mind, event in replay.thoughts(tick):
            if isinstance(event, Removed) and (entry := mind.facts.get(mind.tag - event.age)):
                self._removals.append((entry[0], now, event.cause))
            if now == tick:
                self._hear(mind, event, last)
                last = event

    def _hear(self, mind: Mind, event: Event | None, last: Event | None) -> None:
        """`mind` is as it was after `last` and before `event`. None stands for the tick's start, or its end."""
        if last is None or isinstance(last, Commanded | Answered):
            self._commands |= {n: c for n, c in mind.commands.items() if self._number in c.given.rules}
        if isinstance(event, Fired) and event.rule == self._number:
            self._keep(mind, Firing(event, self._tick, mind.tag))
            self._match(mind)
        elif isinstance(event, Decided):
            self._judge(mind, event)
        elif isinstance(event, Repeated) and mind.decisions and not isinstance(last, Decided | Repeated):
            self._judge(mind, mind.decisions[-1][0])
        elif event is None:
            self._judge(mind, None)

    def _live(self, mind: Mind) -> list[Firing]:
        return [firing for firing in mind.firings.values() if firing.fired.rule == self._number]

    def _record(self, fact: Fact, since: int) -> dict[str, Any]:
        return asdict(fact) | {"rule": self._replay.rule_name(fact.rule), "since": since}

    def _keep(self, mind: Mind, firing: Firing) -> None:
        entries = (mind.facts.get(firing.newest - age) for age in firing.fired.ages)
        records = [self._record(*entry) for entry in entries if entry is not None]
        self._firing = firing
        self._facts = list(dict.fromkeys(f"{triple(record)}  {origin(record)}" for record in records))

    def _match(self, mind: Mind) -> None:
        if not self._matching.matches:
            matching = match(self._rule, (self._record(*entry) for entry in mind.facts.values()))
            if matching.passed > self._matching.passed:
                self._matching = matching

    def _judge(self, mind: Mind, decided: Decided | None) -> None:
        """Look at the rule and its operators at a decision, or else as the tick ends."""
        live = self._live(mind)
        if decided is not None or live or self._matching.passed < 0:
            self._match(mind)
        if live and self._firing is None:
            self._keep(mind, live[-1])
        proposals = {
            (made.id, made.value): f for f in live for made in f.fired.preferences if _proposes(made)
        }
        for state in sorted({state for state, _ in proposals}):
            current = decided if decided and decided.state == state else standing(mind, state)
            traits = differences(mind, current) if current else {}
            for operator in current.operators if current else ():
                if current and (state, operator.id) in proposals:
                    new, old = (
                        fate(operator, current, self._replay.rule_name, traits),
                        self._fates.get(operator.id),
                    )
                    if new.selected:  # of several matches, this is the one to show
                        self._keep(mind, proposals[state, operator.id])
                    if old is None or (not old.selected and (new.selected or current is decided)):
                        self._fates[operator.id] = new

    def answer(self, explanation: Explanation) -> None:
        matching, sections, tick = self._matching, explanation.sections, self._tick
        explanation.conditions = [
            Step(step.text, step.line + explanation.line - 1, step.count) for step in matching.steps
        ]
        commands = sorted(self._commands.values(), key=lambda command: -command.tick)
        given = [command for command in commands if command.tick == tick]
        fates = sorted(self._fates.values(), key=lambda found: not found.selected)
        sections["Operators"] = _few([found.sentence for found in fates])
        sections["Commands"] = _few([self._story(command) for command in given])
        if (firing := self._firing) is not None:
            if any(command.answer.status == "refused" for command in given):
                explanation.verdict = "refused"
            elif fates:
                explanation.verdict = "selected" if fates[0].selected else "lost"
            else:
                explanation.verdict = "fired" if firing.tick == tick else "holds"
            lasts = "persists" if firing.fired.persistent else "lasts while it matches"
            sections[f"What it made on tick {firing.tick}, which {lasts}"] = list(
                map(_spelt, firing.fired.preferences)
            )
            sections["Where the facts that it matched came from"] = self._facts
        elif matching.failed is None:
            explanation.verdict = "overtaken"
        else:
            oversight = find_oversight(self._rule, matching, self._replay.header, self._replay.frame(tick))
            explanation.verdict = oversight.verdict if oversight else "no-match"
            sections["At the marked condition"] = [
                *matching.diagnosis(),
                *self._removed(matching),
                *self._makers(matching),
            ]
            sections["Attention"] = oversight.lines if oversight else []
        sections["Its earlier commands"] = [self._story(c) for c in commands if c.tick < tick][:2]

    def _removed(self, matching: Matching) -> list[str]:
        """The last fact that would have passed the condition, if it went since the keyframe."""
        failed = matching.failed
        if isinstance(failed, Condition):
            for fact, when, cause in reversed(self._removals):
                parts = list(
                    zip(
                        failed[:3],
                        (Id(fact.id), fact.attribute, Id(str(fact.value)) if fact.link else fact.value),
                        strict=True,
                    )
                )
                if fact.acceptable == failed.acceptable and any(
                    all(accepts(part, symbol, bindings) for part, symbol in parts)
                    for bindings in matching.survivors[:20]
                ):
                    return [f"{triple(self._record(fact, when))} was removed on tick {when}: {cause}."]
        return []

    def _makers(self, matching: Matching) -> list[str]:
        """The rules to ask about next, if the attribute that is missing is the author's own."""
        failed = matching.failed
        attribute = failed.attribute.equals if isinstance(failed, Condition) else None
        if matching.nearest or not isinstance(attribute, str) or attribute in ("name", "operator"):
            return []
        written = re.compile(rf"[\^.]{re.escape(attribute)}[\s.]")
        names = [
            rule.name for rule in self._replay.header.rules if written.search(rule.text.partition("-->")[2])
        ]
        return [f"Rules that make ^{attribute}: {', '.join(names[:_SHOWN])}."] if names else []

    def _story(self, command: Command) -> str:
        given, answer, when = command.given, command.answer, command.answered
        schema = COMMANDS.get(given.name)
        known = {parameter.name for parameter in schema.parameters} if schema else None
        words = [f"^{name} {value}" for name, value in given.parameters if known is None or name in known]
        if answer.status == "running":
            answer, when = self._outcome(answer) or (answer, when)
        story = f"{' '.join([given.name, *words])}, given on tick {command.tick}: {answer.status}"
        if when != command.tick and answer.status != "running":
            story += f" on tick {when}"
        if answer.reason is None:
            return f"{story}."
        reason = " ".join(filter(None, [answer.reason, answer.parameter and f"^{answer.parameter}"]))
        return f"{story}, {reason}. {REASONS.get(answer.reason, '')}".rstrip(". ") + "."

    def _outcome(self, running: Answered) -> tuple[Answered, int] | None:
        """How a command ended, if that was within a keyframe or two."""
        replay = self._replay
        for start in [self._tick, *islice((first for first in replay.keyframes if first > self._tick), 1)]:
            for number, tick in enumerate(replay.ticks(start), start):
                for event in tick.events:
                    if (
                        isinstance(event, Answered)
                        and event.node == running.node
                        and event.status != "running"
                    ):
                        return event, number
        return None


def _proposes(made: Preference) -> bool:
    return made.attribute == "operator" and made.mark in ("+", "!")


def _spelt(made: Preference) -> str:
    mark = "" if made.mark == "+" and made.attribute != "operator" else made.mark
    words = (made.id, f"^{made.attribute}", made.value, mark, made.referent)
    return f"({' '.join(str(word) for word in words if word not in ('', None))})"


def _few(lines: list[str]) -> list[str]:
    return lines[:_SHOWN] + [f"And {len(lines) - _SHOWN} more."] * (len(lines) > _SHOWN)


def _neighbours(replay: Replay, rule: int, tick: int) -> tuple[int | None, int | None]:
    """The nearest ticks, before and after, on which a rule fired. The samples say where to look."""
    samples = [sample for sample in replay.samples if sample.tick <= replay.last_tick]
    marked = [sample.tick for sample in samples if rule in sample.fired]
    places = [
        *[t for t in marked if t < tick][-1:],
        tick,
        *[t for t in marked if t >= tick][:2],
        replay.last_tick,
    ]
    fired = [
        number
        for first in {
            replay.keyframe_before(max(place - back, 0)) for place in places for back in (0, SAMPLE_TICKS)
        }
        for number, record in enumerate(replay.ticks(first), first)
        if any(isinstance(event, Fired) and event.rule == rule for event in record.events)
    ]
    return max((t for t in fired if t < tick), default=None), min(
        (t for t in fired if t > tick), default=None
    )
