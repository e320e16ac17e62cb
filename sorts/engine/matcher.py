"""Incremental matching: a Rete whose memories are the slots of working memory, so joins need no hashing."""

from collections.abc import Callable
from typing import Final, final

from sorts.engine.chains import detach, enter, leave, stop_waiting, wait
from sorts.engine.checks import passes
from sorts.engine.network import Gate, Join, Node, Production
from sorts.engine.planning import NOWHERE
from sorts.engine.records import (
    FIRED,
    GONE,
    PENDING,
    RETRACTING,
    Goal,
    Identifier,
    Match,
    Slot,
    Tested,
    Token,
    Waiter,
    Wme,
)
from sorts.engine.symbols import OPERATOR, PROPOSED, LimitError, key

MAX_TOKENS: Final = 1_500_000


@final
class Matcher:
    """Keeps each state's lists of matches to fire and to retract in step with working memory."""

    def __init__(self, top: Goal, indexed: set[object]) -> None:
        self.root = Identifier(0, 0, 0)
        # For each attribute that is looked up by value, a hidden object that has a slot for each value.
        self.indexes = {attribute: Identifier(0, 0, 0) for attribute in indexed}
        self.top = top
        self.orphans: list[Match] = []  # retractions whose state is gone
        self.interrupted = False
        self.size = 0
        self.counts: list[int] | None = None  # the tokens made at each node, while someone counts
        self.complete: Callable[[Goal], None] | None = None  # gives a sparse state the rest of its facts
        self._nothing = Wme(self.root, None, self.root, Slot(), True)
        self.first = Token(None, self._nothing)
        self._blocked: dict[int, Match] = {}  # retractions that a negation caused, and may yet take back
        self._threatened: list[Token] = []
        self._elaborating: dict[int, list[Token]] = {}  # by rule: matches that add to a selected operator

    def start(self, node: Node) -> None:
        self._extend(self.first, node)

    def expose(self, id: Identifier) -> None:
        """Something is about to look at attributes that no rule names."""
        if id.goal is not None and id.goal.sparse and self.complete is not None:
            self.complete(id.goal)

    def add(self, wme: Wme) -> None:
        # Waiters that arrive meanwhile go to the front, and find the fact for themselves.
        waiter = wme.slot.waiters
        watcher = wme.id.watchers
        seeker: Waiter | None = None
        if len(self.indexes) > 0 and wme.slot.goal is None and wme.id.level:
            index = self.indexes.get(wme.attribute)
            if index is not None:
                seeker = enter(wme, index.slot(key(wme.value)))
        while seeker is not None:
            if seeker.token.alive:
                self._join(seeker.token, seeker.join, wme)
            seeker = seeker.next
        while waiter is not None:
            if waiter.token.alive:
                self._join(waiter.token, waiter.join, wme)
            waiter = waiter.next
        while watcher is not None:
            if watcher.token.alive:
                self._watch(watcher.token, watcher.join, wme)
            watcher = watcher.next

    def remove(self, wme: Wme) -> None:
        equals = wme.equals
        if equals is not None:
            leave(wme, equals, self.indexes[wme.attribute])
        while wme.tokens is not None:
            self._delete(wme.tokens, False)

    def guard(self, justification: Match, grounds: list[Tested], negations: list[Token]) -> bool:
        """Arranges to retract a justification when a fact goes or a negation fails. False if one has."""
        guards = [self._token(None, ground.wme) for ground in grounds if ground.wme.present]
        if self.size > MAX_TOKENS:
            raise LimitError(f"the rules and their results have over {MAX_TOKENS:,} partial matches")
        holds = len(guards) == len(grounds)
        for negation in negations:
            gate = negation.gate
            assert gate is not None
            # It reads its variables from the match that it came from, but outlives that match.
            token = self._token(None, self._nothing)
            token.parent = negation.parent
            token.gate = gate
            self._extend(token, gate.inside)
            guards.append(token)
            holds = holds and token.blockers == 0
        justification.guards = guards
        if negations:
            justification.negations = guards[-len(negations) :]
        if not holds:
            self.forget(justification)
            return False
        for token in guards:
            token.match = justification
        return True

    def supersede(self, justification: Match) -> None:
        if justification.guards:
            self._delete(justification.guards[0], False)

    def check_guards(self) -> None:
        while self._threatened:
            token = self._threatened.pop()
            if token.alive and token.blockers:
                self._delete(token, False)

    def forget(self, match: Match) -> None:
        """The match has been retracted."""
        match.state = GONE
        if match.fingerprint:
            self._blocked.pop(match.fingerprint, None)
        if match.guards is not None:
            for token in match.guards:
                if token.alive:
                    self._delete(token, False)
            match.guards = None

    # Growing partial matches

    def _token(self, parent: Token | None, wme: Wme) -> Token:
        token = Token(parent, wme)
        if parent is not None:
            sibling = parent.children
            if sibling is not None:
                token.next_sibling = sibling
                sibling.previous_sibling = token
            parent.children = token
        if wme is not self._nothing:
            other = wme.tokens
            if other is not None:
                token.next_of_wme = other
                other.previous_of_wme = token
            wme.tokens = token
            wme.matched = True
        self.size += 1
        return token

    def _watch(self, token: Token, watch: Join, wme: Wme) -> None:
        acceptable = wme.slot.goal is not None
        if not acceptable:
            self._join(token, watch, wme)
        join = watch.by_attribute.get(PROPOSED if acceptable else key(wme.attribute))
        if join is not None:
            self._join(token, join, wme)

    def _join(self, token: Token, join: Join, wme: Wme) -> None:
        if join.has_constants:
            nodes = join.by_value.get(key(wme.value))
            if nodes is not None:
                for node in nodes:
                    if passes(node.checks, token, wme):
                        self._extend(self._token(token, wme), node)
        for node in join.nodes:
            if passes(node.checks, token, wme):
                self._extend(self._token(token, wme), node)

    def _extend(self, token: Token, node: Node) -> None:
        if self.size > MAX_TOKENS:
            raise LimitError(
                f"while matching {node.rule}, the rules have over {MAX_TOKENS:,} partial matches"
            )
        if self.counts is not None:
            self.counts[node.number] += 1
        for join in node.joins:
            owner = token.at(join.owner)
            if isinstance(owner, Identifier):
                if join.attribute_at == NOWHERE:
                    slot = owner.slot(join.attribute)
                else:
                    self.expose(owner)
                    slot = owner.slot(key(token.at(join.attribute_at)))
                slot.waiters = wait(Waiter(token, join, owner, slot, join.attribute_at), slot.waiters)
                wme = slot.first
                while wme is not None:
                    if wme.present:
                        self._join(token, join, wme)
                    wme = wme.next
        for join in node.lookups:
            index = self.indexes[join.attribute]
            slot = index.slot(key(token.at(join.owner)))
            slot.waiters = wait(Waiter(token, join, index, slot, join.owner), slot.waiters)
            wme = slot.first
            while wme is not None:
                self._join(token, join, wme)
                wme = wme.next_equal
        for join in node.watches:
            owner = token.at(join.owner)
            if isinstance(owner, Identifier):
                if join.nodes or join.has_constants:
                    self.expose(owner)
                owner.watchers = wait(Waiter(token, join, owner, None, NOWHERE), owner.watchers)
                for entry in _watched(owner, join):
                    if entry.present:
                        self._watch(token, join, entry)
        for gate in node.gates:
            opening = self._token(token, self._nothing)
            opening.gate = gate
            self._extend(opening, gate.inside)
            if opening.blockers == 0:
                self._extend(self._pass(opening, gate), gate.after)
        for production in node.productions:
            self._match(token, production)
        if node.blocks:
            self._block(token, node.blocks)

    def _pass(self, opening: Token, gate: Gate) -> Token:
        token = self._token(opening.parent, self._nothing)
        token.gate = gate
        opening.passed = token
        return token

    def _block(self, blocker: Token, steps: int) -> None:
        opening = blocker
        for _ in range(steps):
            parent = opening.parent
            assert parent is not None
            opening = parent
        blocker.blocks = opening
        opening.blockers += 1
        passed = opening.passed
        if passed is not None:
            opening.passed = None
            self._delete(passed, True)
        elif opening.match is not None:
            self._threatened.append(opening)

    def _match(self, token: Token, production: Production) -> None:
        match = self._revive(token, production) if self._blocked else None
        if match is None:
            goal = self.top
            operator: Wme | None = None
            step: Token | None = token
            while step is not None:
                state = step.wme.id.goal
                if state is not None and state.level >= goal.level:
                    goal = state
                    if step.wme.attribute is OPERATOR and step.wme.given:
                        operator = step.wme
                step = step.parent
            applies = (
                operator is not None and operator.id is goal.id and self._applies(production, token, operator)
            )
            match = Match(production, token, goal, applies or production.o_support)
            if match.o_support:
                goal.applications.append(match)
                goal.application_count += 1
            else:
                goal.elaborations.append(match)
                goal.elaboration_count += 1
            if production.interrupts:
                self.interrupted = True
        match.sibling = token.match
        token.match = match

    def _applies(self, production: Production, token: Token, operator: Wme) -> bool:
        """Whether a rule that tests the selected operator applies it, and so gets o-support."""
        if production.i_support:
            return False
        for place in production.proposers:
            owner = token.at(place)
            if isinstance(owner, Identifier) and owner.goal is not None:
                return False
        if not _adds_to(production, token, operator.value):
            return len(production.owners) > 0
        # Soar tells elaborating from applying by the operator of the rule's oldest match, not of this one.
        matches = [other for other in self._elaborating.get(production.number) or [] if other.alive]
        matches.append(token)
        self._elaborating[production.number] = matches
        return not _adds_to(production, token, _lowest_operator(matches[0]))

    def _revive(self, token: Token, production: Production) -> Match | None:
        """A match that comes back before it was retracted does not fire again."""
        match = self._blocked.pop(_fingerprint(token, production), None)
        if match is None or not match.goal.alive:
            return None
        match.fingerprint = 0
        match.state = FIRED
        match.token = token
        match.goal.retraction_count -= 1
        return match

    # Shrinking them

    def _delete(self, token: Token, blocked: bool) -> None:
        token.alive = False
        self.size -= 1
        while token.children is not None:
            self._delete(token.children, blocked)
        detach(token)
        if token.waiters is not None:
            stop_waiting(token)
        match = token.match
        token.match = token.passed = None
        while match is not None:
            self._unmatch(match, token, blocked)
            sibling = match.sibling
            match.sibling = None
            match = sibling
        opening = token.blocks
        if opening is not None and opening.alive:
            opening.blockers -= 1
            if opening.blockers == 0 and opening.match is None:
                gate = opening.gate
                assert gate is not None
                self._extend(self._pass(opening, gate), gate.after)

    def _unmatch(self, match: Match, token: Token, blocked: bool) -> None:
        goal = match.goal
        if match.state == PENDING:
            match.state = GONE
            if match.o_support:
                goal.application_count -= 1
                if goal.application_count == 0:
                    goal.applications.clear()
            else:
                goal.elaboration_count -= 1
                if goal.elaboration_count == 0:
                    goal.elaborations.clear()
        elif match.state == FIRED:
            match.state = RETRACTING
            if not goal.alive:
                self.orphans.append(match)
                return
            goal.retractions.append(match)
            goal.retraction_count += 1
            if blocked and match.production is not None:
                match.fingerprint = _fingerprint(token, match.production)
                self._blocked[match.fingerprint] = match


def _watched(owner: Identifier, watch: Join) -> list[Wme]:
    """The entries that a new watch must look at, found from whichever side has fewer attributes."""
    if watch.nodes or watch.has_constants:
        return owner.entries()
    fewer = owner.slots if len(owner.slots) < len(watch.by_attribute) else watch.by_attribute
    return [
        wme for a in fewer if a in watch.by_attribute and a in owner.slots for wme in owner.slots[a].values()
    ]


def _fingerprint(token: Token, production: Production) -> int:
    """Stands for a rule and the very facts that it matched."""
    parts = [production.number]
    step: Token | None = token
    while step is not None:
        parts.append(step.wme.tag)
        step = step.parent
    return hash(tuple(parts)) >> 2 | 1


def _adds_to(production: Production, token: Token, id: object) -> bool:
    for place in production.owners:  # noqa: SIM110 - compiled, a plain loop is faster
        if token.at(place) is id:
            return True
    return False


def _lowest_operator(token: Token) -> object:
    """The selected operator of the lowest state whose operator a match tests."""
    lowest: Wme | None = None
    step: Token | None = token
    while step is not None:
        wme = step.wme
        selected = wme.attribute is OPERATOR and wme.given and wme.id.goal is not None
        if selected and (lowest is None or wme.id.level > lowest.id.level):
            lowest = wme
        step = step.parent
    return None if lowest is None else lowest.value
