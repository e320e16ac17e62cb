"""The decision cycle: propose, decide, apply."""

from typing import Final, final

from sorts.engine.estimates import Estimates
from sorts.engine.exploration import Exploration
from sorts.engine.firing import Firer
from sorts.engine.functions import Context
from sorts.engine.inspection import describe_impasse
from sorts.engine.records import (
    NO_IMPASSE,
    OPERATOR_NO_CHANGE,
    STATE_NO_CHANGE,
    Goal,
    Match,
    Wme,
)
from sorts.engine.selection import cite_indifference, resolve
from sorts.engine.stack import Stack
from sorts.engine.symbols import LimitError, same
from sorts.engine.syntax import Settings

# Kinds of wave.
_ELABORATING: Final = 1
_APPLYING: Final = 2

# The rules that fire in this many waves before the limit are taken to be the cycling ones.
_LAST_WAVES: Final = 10
_MAX_FAULTS: Final = 20
# With no input, nothing from outside can end the cycling.
MAX_CYCLING_WAVES: Final = 2_000_000


@final
class Cycle:
    def __init__(
        self, stack: Stack, context: Context, settings: Settings, estimates: Estimates | None
    ) -> None:
        self.faults: list[str] = []
        self.stopped = False
        self.firer = Firer(stack.memory, context, estimates)
        self._stack = stack
        self._memory = stack.memory
        self._context = context
        self._exploration = Exploration(settings, context.chance)
        self._max_elaborations = settings.max_elaborations
        self._max_goal_depth = settings.max_goal_depth
        self._wait_snc = settings.wait_snc
        self._add_osk = settings.add_osk
        self._auto_reduce = settings.auto_reduce
        self._candidates: list[Wme] = []
        self._cycling: set[str] = set()
        self._cycling_waves = 0
        self._decided = False
        self._importance = 1.0  # of the latest choice

    def run(self, without_input: bool) -> None:
        """One decision cycle, or what an interruption left of one."""
        context = self._context
        try:
            if not self._decided:
                self._stack.settle()
                self._elaborate(False)
                if without_input and self.interrupted() and not context.halted:
                    return
                if not context.halted:
                    context.decisions += 1
                    self._decide()
            self._decided = False
            if not context.halted:
                self._elaborate(True)
            if context.halted and self._stack.learner is not None:
                self._stack.learner.conclude(self._stack.bottom)
            if without_input and self._cycling_waves >= MAX_CYCLING_WAVES:
                raise LimitError(f"rules have cycled for {MAX_CYCLING_WAVES:,} waves in all")
        except LimitError as error:
            self.stop_at(error)

    def finish(self) -> None:
        """Lets the rules see their last input, and halts before they decide."""
        try:
            self._stack.settle()
            self._elaborate(False)
            self._context.halted = True
            if self._stack.learner is not None:
                self._stack.learner.conclude(self._stack.bottom)
        except LimitError as error:
            self.stop_at(error)

    def stop_at(self, error: LimitError) -> None:
        labels = {match.production.label for match in self.firer.fired if match.production is not None}
        last = f" The last rules to fire: {_listed(sorted(labels))}." if labels else ""
        self._stop(f"{error}, which is the limit.{last}")

    def interrupted(self) -> bool:
        return self._context.interrupted or self._memory.matcher.interrupted

    # Proposing and applying

    def _elaborate(self, apply_phase: bool) -> None:
        """Fires waves of rules, highest state first, until none is left or a decision no longer holds."""
        stack = self._stack
        kind = _APPLYING if apply_phase else _ELABORATING
        previous: Goal | None = None
        waves = 0
        while True:
            goal = _next_active(stack.top, apply_phase)
            if goal is None and not self._memory.matcher.orphans:
                if kind == _ELABORATING:
                    self._is_consistent(stack.bottom)
                break
            if waves >= self._max_elaborations:
                self._cycling_waves += waves
                self._report_cycling()
                break
            if (
                goal is not None
                and previous is not None
                and not self._may_go_on(previous, goal, kind, apply_phase)
            ):
                break
            kind = _APPLYING if goal is not None and not _elaborates(goal) else _ELABORATING
            self._wave(goal, kind == _APPLYING, apply_phase, waves + _LAST_WAVES >= self._max_elaborations)
            if self._context.halted:
                break
            previous = goal
            waves += 1
        goal = stack.top.below
        while goal is not None:
            goal.interrupted_in = 0
            goal = goal.below
        if self._cycling:
            self._cycling.clear()

    def _may_go_on(self, previous: Goal, goal: Goal, kind: int, apply_phase: bool) -> bool:
        """Decisions are checked whenever work leaves a state, or turns from elaborating to applying."""
        if goal.level < previous.level:
            previous.interrupted_in = kind
            return self._is_consistent(goal)
        if goal.level > previous.level:
            if kind == _ELABORATING and not self._is_consistent(previous):
                return False
            kind = goal.interrupted_in
        return not apply_phase or kind != _ELABORATING or _elaborates(goal) or self._is_consistent(goal)

    def _wave(self, highest: Goal | None, applying: bool, apply_phase: bool, near_limit: bool) -> None:
        """The waterfall: lower states fire along with the highest, unless they would change what it changes."""
        firer = self.firer
        changing_level = 0
        goal = highest
        while goal is not None:
            if goal.application_count if applying else goal.elaboration_count:
                firer.fire(goal, applying, changing_level)
                changing_level = goal.level
                if near_limit:
                    self._cycling.update(_names(firer.fired))
            elif goal is highest:
                changing_level = goal.level
            goal = _next_active(goal.below, apply_phase)
        if highest is not None and highest.retractions:
            firer.retract(highest.retractions)
            highest.retraction_count = 0
        if self._memory.matcher.orphans:
            firer.retract(self._memory.matcher.orphans)
        self._stack.update()

    def _is_consistent(self, lowest: Goal) -> bool:
        """Takes back the highest decision, down to a state, that the preferences no longer bear out."""
        goal = self._memory.highest_changed
        while goal is not None and goal.level <= lowest.level:
            if (
                goal.changed
                and (goal.operator is not None or goal.below is not None)
                and not self._holds(goal)
            ):
                self._memory.deselect(goal, "no longer preferred")
                self._stack.remove_below(goal, "preferences changed")
                self._stack.settle()
                return False
            goal = goal.below
        return True

    def _holds(self, goal: Goal) -> bool:
        impasse = resolve(goal, self._candidates, None)
        operator = goal.operator
        if operator is None:
            return goal.below is not None and goal.below.impasse == impasse
        return impasse == NO_IMPASSE and any(same(wme.value, operator.value) for wme in self._candidates)

    # Deciding

    def _decide(self) -> None:
        stack, memory = self._stack, self._memory
        goal = memory.highest_changed
        if goal is None or not goal.alive:
            goal = stack.bottom
        while True:
            while goal.below is not None and not (goal.changed and goal.operator is None):
                goal = goal.below
            if self._decide_state(goal):
                break
        memory.highest_changed = None
        stack.settle()
        if memory.changed_slots:
            stack.update()
        if self._auto_reduce:
            self._exploration.reduce()

    def _decide_state(self, goal: Goal) -> bool:
        """Selects an operator or makes a substate. False if an impasse only had its items changed."""
        stack, candidates = self._stack, self._candidates
        impasse = STATE_NO_CHANGE if goal.operator is None else OPERATOR_NO_CHANGE
        candidates.clear()
        if goal.changed and goal.operator is None:
            goal.selection = [] if self._add_osk and goal.level > 1 else None
            goal.winner = None
            impasse = resolve(goal, candidates, goal.selection)
            if impasse == NO_IMPASSE and not candidates:
                impasse = STATE_NO_CHANGE
        goal.changed = False
        below = goal.below
        if below is not None and below.impasse == impasse:
            stack.list_items(below, candidates)
            return False
        winner = self._choose(goal) if impasse == NO_IMPASSE else None
        stack.remove_below(goal, "impasse resolved")
        if winner is not None:
            self._select(goal, winner)
        elif impasse != STATE_NO_CHANGE or not self._wait_snc:
            below = stack.push(impasse)
            if candidates:
                stack.list_items(below, candidates)
            # Soar limits only no-change impasses. The others get twice the room, so that they too end.
            if below.level > self._max_goal_depth * (1 if impasse >= STATE_NO_CHANGE else 2):
                depth = f"the goal stack passed its limit of {self._max_goal_depth} states"
                self._stop(f"{depth}, in {describe_impasse(below)}")
        if self._memory.reporter is not None:
            self._memory.reporter.decided(self._context.decisions, goal, impasse, candidates)
        return True

    def _choose(self, goal: Goal) -> Wme:
        candidates, learner, exploration = self._candidates, self._stack.learner, self._exploration
        if len(candidates) == 1 and learner is None:
            return candidates[0]
        values = [exploration.value(candidate) for candidate in candidates]
        winner = exploration.choose(values) if len(candidates) > 1 else 0
        if learner is not None:
            learner.chose(goal, candidates, values, winner)
            self._importance = exploration.importance(values, winner) if learner.weighs_choices else 1.0
        return candidates[winner]

    def _select(self, goal: Goal, winner: Wme) -> None:
        if len(self._candidates) > 1 and goal.selection is not None:
            cite_indifference(goal, winner, goal.selection)
        if goal.selection and winner.support is not None:
            goal.winner = winner.support.match
        self._memory.select(goal, winner)
        if self._stack.learner is not None:
            self._stack.learner.selected(goal, winner, self._importance)

    # Faults

    def _report_cycling(self) -> None:
        rules = _listed(sorted(self._cycling))
        ending = f"rules still fired after {self._max_elaborations} waves (max-elaborations): {rules}."
        ending += " A rule may be undoing its own condition."
        if len(self.faults) < _MAX_FAULTS and not any(fault.endswith(ending) for fault in self.faults):
            self.faults.append(f"After {self._context.decisions} decisions, {ending}")

    def _stop(self, reason: str) -> None:
        self.faults.append(f"Stopped after {self._context.decisions} decisions: {reason}")
        self._context.halted = self.stopped = True


def _elaborates(goal: Goal) -> bool:
    return goal.elaboration_count > 0 or goal.retraction_count > 0


def _next_active(goal: Goal | None, apply_phase: bool) -> Goal | None:
    while goal is not None and not _elaborates(goal) and not (apply_phase and goal.application_count):
        goal = goal.below
    return goal


def _names(matches: list[Match]) -> list[str]:
    return sorted({match.production.name for match in matches if match.production is not None})


def _listed(names: list[str]) -> str:
    return ", ".join(names[:20]) + (f" and {len(names) - 20} more" if len(names) > 20 else "")
