"""Plays a test on one seed, and notes when each thing that it expects or forbids happens."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Final

from sorts.agent import Agent
from sorts.engine.interface import Value
from sorts.engine.native import NativeEngine
from sorts.events import Listener
from sorts.lab.contest import Contest
from sorts.lab.players import RuleEntrant
from sorts.strategy.knowledge import Experience
from sorts.workbench.scenarios.case import Case
from sorts.workbench.scenarios.criteria import Description, fits
from sorts.workbench.scenarios.files import MEASURES, Expectation
from sorts.workbench.scenarios.gauges import Gauge
from sorts.workbench.scenarios.scene import Register
from sorts.workbench.scenarios.script import Director
from sorts.workbench.scenarios.stage import Stage
from sorts.workbench.scenarios.vocabulary import GROUP_PARAMETERS

_SEED_STRIDE: Final = 1_000_003


@dataclass
class _Watch:
    expectation: Expectation
    after: "_Watch | None"  # what must have happened first
    tick: int | None = None  # when it happened
    seen: str = ""  # the last thing of its kind that was not it
    streak: int = 0  # the ticks in a row on which it has held

    def is_open(self, tick: int) -> bool:
        ready = self.after is None or self.after.tick is not None
        return ready and self.tick is None and self.expectation.from_ <= tick and not self.is_late(tick)

    def is_late(self, tick: int) -> bool:
        return self.expectation.by is not None and tick > self.expectation.by


@dataclass(frozen=True)
class Showing:
    """One game. It passes if it has no failures and no faults."""

    failures: list[str]
    faults: list[str]  # of the rules, such as a loop
    sometimes: list[bool]  # whether each happened
    figures: list[str]
    seen: dict[str, Any] | None  # what the agent learned of its opponent, if it keeps a record


def play_seed(case: Case, seed: int, trace: Listener | None = None) -> Showing:
    """Each earlier game is played to its end on a seed of its own, and the agent recalls those before it."""
    agent, games = case.team.agent, case.file.earlier_games
    if games and isinstance(agent, RuleEntrant):
        record: tuple[Experience, ...] = ()
        for game in range(1, games + 1):
            earlier = replace(case, team=replace(case.team, agent=replace(agent, record=record)))
            seen = _Observer(earlier, None).play(seed + game * _SEED_STRIDE, to_the_end=True).seen
            record += (Experience.model_validate(seen).model_copy(update={"number": game}),)
        case = replace(case, team=replace(case.team, agent=replace(agent, record=record)))
    return _Observer(case, trace).play(seed)


class _Observer:
    def __init__(self, case: Case, trace: Listener | None) -> None:
        self._case = case
        self._trace = trace
        self._musts: list[_Watch] = []
        for expectation in case.file.must:
            self._musts.append(_Watch(expectation, self._musts[-1] if expectation.then else None))
        self._bans, self._maybes = (
            [_Watch(e, self._musts[-1] if e.then else None) for e in listed]
            for listed in (case.file.must_not, case.file.sometimes)
        )
        self._watches = self._musts + self._bans + self._maybes
        self._kinds = {watch.expectation.kind for watch in self._watches}
        self._groups: dict[int, Description] = {}  # what each command named, as its rules saw it
        self._tick = 0

    def play(self, seed: int, to_the_end: bool = False) -> Showing:
        case = self._case
        # The engine's events slow it down, so it is heard only if the test is about them.
        listener = self._hear if self._trace or self._kinds & {"operator", "rule"} else None
        entrants = (case.team, case.opponent)
        stage = Stage.set(case.scenario, case.cues, case.file.jitter, seed)
        with Contest("test", stage.scenario, entrants, seed, case.ticks, self._seat(), listener) as contest:
            world = self._world = contest.world
            self._agent = contest.players[0]
            if isinstance(self._agent, Agent):
                self._agent.dispatcher.listener = self._hear
            director, tags = Director(case, contest), stage.first_tags()
            measured = [watch for watch in self._watches if watch.expectation.kind in MEASURES]
            self._gauges = [(watch, Gauge(watch.expectation, world)) for watch in measured]
            register = Register(world, tags)
            self._scene = register.survey(world)
            self._survey()
            while not world.over and (to_the_end or not self._is_settled()):
                director.direct(self._scene)
                contest.step()
                self._perceive()
                stage.bring_on(world, tags)
                before, self._scene, self._tick = self._scene, register.survey(world), world.tick
                director.follow(before, self._scene)
                for _, gauge in self._gauges:
                    gauge.follow(before, self._scene)
                self._survey()
            result = contest.result()
        faults = [f"the rules met a fault: {fault}" for fault in result.players[0].faults]
        for watch, gauge in self._gauges:
            watch.seen = str(gauge)
        happened = [watch.tick is not None for watch in self._maybes]
        return Showing(list(self._verdicts()), faults, happened, list(self._figures()), result.seen)

    def _seat(self) -> int:
        teams = self._case.scenario.teams
        return sorted(set(teams)).index(teams[0])

    def _is_settled(self) -> bool:
        """Whether playing on could not change the verdict."""
        if any(maybe.tick is None and not maybe.is_late(self._tick) for maybe in self._maybes):
            return False
        if any(ban.tick is not None for ban in self._bans):
            return True
        if any(must.tick is None and must.is_late(self._tick) for must in self._musts):
            return True
        return all(must.tick is not None for must in self._musts) and all(
            ban.is_late(self._tick) for ban in self._bans
        )

    def _figures(self) -> Iterator[str]:
        for (key, _), watch in zip(self._case.file.expectations(), self._watches, strict=True):
            when = "never" if watch.tick is None else f"at tick {watch.tick}"
            yield f"{key} {when}{watch.seen and f': {watch.seen}'}"

    def _verdicts(self) -> Iterator[str]:
        for ban in self._bans:
            if ban.tick is not None:
                yield f"must not: {ban.expectation}. It happened at tick {ban.tick}{ban.seen and f': {ban.seen}'}."
        for must in self._musts:
            has_run_out = must.is_late(self._tick) or self._world.over
            if must.tick is None and has_run_out and (must.after is None or must.after.tick is not None):
                early = f" The game ended at tick {self._tick}." * (self._tick < self._case.ticks)
                seen = must.seen and f" Last seen: {must.seen}."
                yield f"must: {must.expectation}. It did not happen.{seen}{early * self._world.over}"
            elif must.tick is None and must.is_late(self._tick):
                yield f"must: {must.expectation}. What should come before it did not happen."

    def _open(self, kind: str) -> list[_Watch]:
        # Chosen before any is met, so that one event never counts for a `then` as well.
        return [w for w in self._watches if w.expectation.kind == kind and w.is_open(self._tick)]

    def _note(self, watch: _Watch, happened: bool, seen: str = "") -> None:
        watch.streak = watch.streak + 1 if happened else 0
        watch.tick = self._tick if happened and watch.streak >= watch.expectation.for_ else None
        watch.seen = seen

    # What the agent does

    def _hear(self, kind: str, event: dict[str, Any]) -> None:
        if self._trace is not None:
            self._trace(kind, event)
        if kind == "command":
            self._command(event)
        elif kind == "decision" and event["winner_name"] is not None:
            for watch in self._open("operator"):
                self._note(watch, event["winner_name"] in (watch.expectation.operator or ()))
        elif kind == "firing" and "rule" in self._kinds:
            for watch in self._open("rule"):
                self._note(watch, event["rule"] in (watch.expectation.rule or ()))

    def _command(self, event: dict[str, Any]) -> None:
        watches = [w for w in self._watches if event["name"] in (w.expectation.command or ())]
        is_new = event["node"] not in self._groups
        if is_new:
            asked = any("." in key for watch in watches for key in watch.expectation.with_.criteria)
            self._groups[event["node"]] = self._named_groups(event["parameters"]) if asked else {}
        answer = [(key, event[key]) for key in ("status", "reason", "parameter") if event[key]]
        command: dict[str, list[Value]] = defaultdict(list)
        for key, value in (*event["parameters"], *event["results"].items(), *answer):
            command[key].append(value)
        described = {**command, **self._groups[event["node"]]}
        for watch in self._open("command"):
            wanted = watch.expectation.with_.criteria
            about_answer = "status" in wanted or "reason" in wanted
            # Unless its answer is asked about, a command counts once: when it is accepted.
            if event["name"] in (watch.expectation.command or ()) and (about_answer or is_new):
                counts = about_answer or event["status"] != "refused"
                shown = _show(described, [*wanted, "status", "reason"])
                self._note(watch, counts and fits(described, wanted), f"{event['name']} {shown}")

    def _named_groups(self, parameters: tuple[tuple[str, Value], ...]) -> Description:
        groups = {group["id"][0]: group for group in self._percepts()["group"]}
        named: dict[str, list[Value]] = defaultdict(list)
        for parameter, id in parameters:
            for key, values in groups.get(id, {}).items() if parameter in GROUP_PARAMETERS else ():
                named[f"{parameter}.{key}"] += values
        return named

    # What the agent sees

    def _perceive(self) -> None:
        if watches := self._open("percept"):
            percepts = self._percepts()
            for watch in watches:
                wanted = watch.expectation.with_.criteria
                found = percepts[watch.expectation.percept]
                best = max(found, key=lambda p: sum(fits(p, {k: c}) for k, c in wanted.items()), default=None)
                self._note(watch, best is not None and fits(best, wanted), _show(best or {}, list(wanted)))

    def _percepts(self) -> dict[object, list[Description]]:
        assert isinstance(self._agent, Agent)
        assert isinstance(self._agent.engine, NativeEngine)
        objects: dict[Value, dict[str, list[Value]]] = defaultdict(lambda: defaultdict(list))
        link = ""
        for fact in self._agent.engine.facts():
            objects[fact["id"]][fact["attribute"]].append(fact["value"])
            link = link or (fact["value"] if fact["attribute"] == "input-link" else "")
        return defaultdict(list, {name: [objects[id] for id in ids] for name, ids in objects[link].items()})

    # What is so

    def _survey(self) -> None:
        world, team = self._world, self._case.scenario.teams[0]
        # Chosen before any is met, so that a `then` comes at least a tick later.
        for watch, gauge in [pair for pair in self._gauges if pair[0].is_open(self._tick)]:
            self._note(watch, gauge.holds(self._scene))
        for watch in self._open("outcome") if world.over else ():
            outcome = "draw" if world.winner is None else "win" if world.winner == team else "loss"
            self._note(watch, outcome == watch.expectation.outcome, f"a {outcome}")


def _show(description: Description, keys: list[str]) -> str:
    return " ".join(f"^{key} {value}" for key in dict.fromkeys(keys) for value in description.get(key, ()))
