"""Firing and retracting: from matches to preferences."""

from typing import Final, final

from sorts.engine.estimates import Estimates
from sorts.engine.functions import DEEP_COPY, Context
from sorts.engine.memory import MAX_PREFERENCES, Memory
from sorts.engine.network import Effect, Expression, Production
from sorts.engine.planning import NOWHERE
from sorts.engine.records import (
    FIRED,
    GONE,
    PENDING,
    RETRACTING,
    Goal,
    Identifier,
    Match,
    Preference,
    Tested,
    Token,
    Wme,
)
from sorts.engine.results import Justifier, has_results, remember
from sorts.engine.symbols import (
    ACCEPTABLE,
    BINARY_INDIFFERENT,
    NUMERIC,
    OPERATOR,
    REJECT,
    LimitError,
    symbol,
    text,
)

MAX_WARNINGS: Final = 20


@final
class Firer:
    def __init__(self, memory: Memory, context: Context, estimates: Estimates | None) -> None:
        self.warnings: list[str] = []
        self.fired: list[Match] = []  # the latest batch, justifications included
        self.firings: list[int] | None = None  # of each rule, while someone counts
        self._memory = memory
        self._context = context
        self._estimates = estimates
        self._justifier = Justifier(memory.matcher)
        self._new: list[Identifier | None] = []  # the identifiers that the firing rule has made
        self._copied: list[Wme] = []
        self._actions = 0  # in this batch, whose preferences memory has yet to count

    def fire(self, goal: Goal, applying: bool, changing_level: int) -> None:
        """Fires a state's matches together, but for those that would touch a level that is already changing."""
        self.fired.clear()
        self._actions = 0
        matches = goal.applications if applying else goal.elaborations
        postponed = 0
        for match in matches:
            if match.state != PENDING:
                continue
            production, token = match.production, match.token
            assert production is not None and token is not None
            if changing_level and _touches(production, token, changing_level):
                matches[postponed] = match
                postponed += 1
            else:
                self._instantiate(match, production, token)
        if postponed:
            del matches[postponed:]
        else:
            matches.clear()
        if applying:
            goal.application_count = postponed
        else:
            goal.elaboration_count = postponed
        self._assert_preferences()

    def retract(self, matches: list[Match]) -> None:
        memory = self._memory
        for match in matches:
            if match.state != RETRACTING:
                continue
            memory.matcher.forget(match)
            if memory.reporter is not None:
                memory.reporter.retracted(match)
            if match.tested is not None:
                match.token = None
            self._let_go(match)
        matches.clear()

    def _let_go(self, match: Match) -> None:
        preference = match.made
        match.made = None
        while preference is not None:
            if preference.entry is not None and not preference.o_support:
                self._memory.withdraw(preference, "retracted")
            elif preference.estimate is not None:
                preference.referent = preference.estimate.value
            following = preference.next_made
            preference.next_made = None
            preference = following

    def _assert_preferences(self) -> None:
        memory, fired = self._memory, self.fired
        for match in fired:
            preference = match.made if match.o_support else None
            while preference is not None:
                if preference.kind == REJECT:
                    memory.reject(preference)
                preference = preference.next_made
        # Slots are updated last in, first out, so going backwards here links each new object before its parts.
        for index in range(len(fired) - 1, -1, -1):
            match = fired[index]
            preference = match.made if match.o_support or match.state == FIRED else None
            while preference is not None:
                if preference.kind != REJECT or not _is_spent(preference):
                    memory.prefer(preference)
                preference = preference.next_made
            if match.state == GONE:
                self._let_go(match)

    def _instantiate(self, match: Match, production: Production, token: Token) -> None:
        match.state = FIRED
        self.fired.append(match)
        self._spend(len(production.effects))
        if self.firings is not None:
            self.firings[production.number] += 1
        if match.level > 1:
            remember(match)
        new = self._new
        while len(new) < production.new_count:
            new.append(None)
        for effect in production.effects:
            try:
                self._perform(effect, match, token)
            except (ValueError, ArithmeticError) as error:
                self._warn(f"An action of {production.name} was skipped: {error}.")
        for index in range(production.new_count):
            new[index] = None
        reporter = self._memory.reporter
        if reporter is not None:
            reporter.fired(match)
        made: Match | None = match
        while made is not None and made.level > 1 and has_results(made):
            made = self._justifier.justify(made)
            if made is not None:
                self.fired.append(made)

    def _spend(self, actions: int) -> None:
        self._actions += actions
        if self._actions > MAX_PREFERENCES:
            raise LimitError(f"the rules take over {MAX_PREFERENCES:,} actions at once")

    def _perform(self, effect: Effect, match: Match, token: Token) -> None:
        kind = effect.kind
        if not kind:
            self._evaluate(effect.value, token, match.level)
            return
        id = self._evaluate(effect.id, token, match.level)
        if not isinstance(id, Identifier):
            raise ValueError(f"{text(id)} is not an identifier")
        attribute = self._evaluate(effect.attribute, token, id.level)
        value = self._evaluate(effect.value, token, id.level)
        referent = None if effect.referent is None else self._evaluate(effect.referent, token, id.level)
        if kind != ACCEPTABLE and kind != REJECT and (id.goal is None or attribute is not OPERATOR):
            raise ValueError(f"{id} is not a state, so its operators take only + and -")
        if kind == BINARY_INDIFFERENT:
            estimates, production = self._estimates, match.production
            if estimates is not None and production is not None and production.learns:
                for estimate in estimates.matched(production, token, referent):
                    _make(match, NUMERIC, id, attribute, value, estimate.value).estimate = estimate
                return
            if isinstance(referent, int | float):
                kind = NUMERIC
        _make(match, kind, id, attribute, value, referent)
        if self._copied:
            self._finish_copy(match)

    def _evaluate(self, expression: Expression, token: Token, level: int) -> object:
        if expression.place != NOWHERE:
            return token.at(expression.place)
        if expression.new != NOWHERE:
            id = self._new[expression.new]
            if id is None:
                letter = expression.constant
                assert isinstance(letter, int)
                id = self._new[expression.new] = self._memory.identifier(letter, level)
            return id
        function = expression.function
        if function is None:
            return expression.constant
        arguments = [self._evaluate(argument, token, level) for argument in expression.arguments]
        if function is DEEP_COPY and isinstance(arguments[0], Identifier):
            return self._start_copy(arguments[0], level)
        return symbol(function.code(self._context, arguments))

    def _start_copy(self, original: Identifier, level: int) -> Identifier:
        """Plans a copy of each fact under an object. Each plan's `next` is the fact that it copies."""
        copies = {original: self._memory.identifier(ord("D"), level)}
        waiting = [original]
        for id in waiting:
            self._memory.matcher.expose(id)
            for wme in id.entries():
                if not wme.present or wme.slot.goal is not None:
                    continue
                parts = [wme.attribute, wme.value]
                for index, part in enumerate(parts):
                    if isinstance(part, Identifier):
                        if part not in copies:
                            copies[part] = self._memory.identifier(part.letter, level)
                            waiting.append(part)
                        parts[index] = copies[part]
                plan = Wme(copies[id], parts[0], parts[1], wme.slot, False)
                plan.next = wme
                self._copied.append(plan)
        self._spend(len(self._copied))
        return copies[original]

    def _finish_copy(self, match: Match) -> None:
        for plan in self._copied:
            _make(match, ACCEPTABLE, plan.id, plan.attribute, plan.value, None)
            if match.tested is not None and plan.next is not None:
                match.tested.append(Tested(plan.next, match.level, plan.next.support))
        self._copied.clear()

    def _warn(self, message: str) -> None:
        if len(self.warnings) < MAX_WARNINGS and message not in self.warnings:
            self.warnings.append(message)


def _make(
    match: Match, kind: int, id: Identifier, attribute: object, value: object, referent: object
) -> Preference:
    preference = Preference(match, kind, id, attribute, value, referent)
    preference.next_made = match.made
    match.made = preference
    return preference


def _is_spent(rejection: Preference) -> bool:
    """A reject acts once, and is gone, if it has o-support in any state that it is a result for."""
    if rejection.o_support or rejection.copies_o_support:
        return True
    return rejection.clones is not None and any(_is_spent(clone) for clone in rejection.clones)


def _touches(production: Production, token: Token, level: int) -> bool:
    for place in production.owners:
        owner = token.at(place)
        if isinstance(owner, Identifier) and owner.level <= level:
            return True
    return False
