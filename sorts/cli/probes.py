"""`--step` and `--profile`, which `play` and `run` share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sorts.errors import UsageError
from sorts.events import Listener

if TYPE_CHECKING:
    from sorts.engine.interface import Reasoner
    from sorts.engine.program import Program
    from sorts.lab.contest import Contest
    from sorts.workbench.profiler import Profile

StepOption = Annotated[
    bool, typer.Option("--step", help="Pause at decisions and breakpoints, to look inside the agent.")
]
ProfileOption = Annotated[bool, typer.Option("--profile", help="Rank the rules and layers by cost.")]


class Probes:
    """`listener` is what the agent must be given, in place of `trace`."""

    def __init__(
        self,
        step: bool,
        profile: bool,
        as_json: bool,
        trace: Listener | None,
        end_line: Callable[[], object] = lambda: None,
    ) -> None:
        if step and (as_json or profile):
            raise UsageError(f"--step cannot be used with {'--json' if as_json else '--profile'}.")
        self._stepper = None
        if step:
            from sorts.workbench.stepping.stepper import Stepper

            self._stepper = Stepper(trace, end_line)
        self.listener: Listener | None = self._stepper or trace
        self._profiling = profile
        self._profile: Profile | None = None

    def run(self, mind: "Reasoner", program: "Program", decisions: int) -> None:
        from sorts.workbench.profiler import Profile, count_costs, rule_costs

        if self._profiling:
            count_costs(mind)
        if self._stepper is None:
            mind.run(decisions)
        else:
            with self._stepper.attached(mind, program):
                while not mind.halted and mind.decisions < decisions:  # an interrupt only pauses
                    mind.run(decisions - mind.decisions)
        if self._profiling:
            self._profile = Profile({}, rule_costs(mind, program))

    @contextmanager
    def watching(self, contest: "Contest") -> Iterator[None]:
        from sorts.agent import Agent
        from sorts.workbench.profiler import Profile, Stopwatch, count_costs, rule_costs

        first = contest.seats[0]
        player, program = contest.players[first], getattr(contest.entrants[first], "program", None)
        agent = player if isinstance(player, Agent) else None
        engine = None if agent is None else agent.engine
        stopwatch = None
        if self._profiling:
            stopwatch = Stopwatch(agent)
            count_costs(engine)
        with nullcontext() if self._stepper is None else self._stepper.attached(engine, program):
            yield
        if stopwatch is not None:
            self._profile = Profile(stopwatch.layers(contest.result().seconds), rule_costs(engine, program))

    def json(self) -> dict[str, Any]:
        return {} if self._profile is None else {"profile": asdict(self._profile)}

    def text(self) -> str:
        return "" if self._profile is None else "".join(f"{line}\n" for line in self._profile.lines())
