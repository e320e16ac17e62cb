"""A strategy tree: openings, the strategies that follow them, and which beats which."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Final, NamedTuple

from sorts.errors import UserError, suggestion

if TYPE_CHECKING:
    from sorts.model.unit_types import UnitTypes

EVEN: Final = 50  # percent of games won, where the tree says nothing
UNLIMITED: Final = 1_000_000


class Goal(NamedTuple):
    type: str
    number: int | str  # a word is a tunable's name


class Tech(NamedTuple):
    """What it takes to make a type."""

    makers: tuple[str, ...]
    needs: tuple[str, ...]
    given: bool  # a depot or a harvester, such as a player starts with


@dataclass(frozen=True)
class Strategy:
    name: str
    after: tuple[str, ...]  # none for an opening
    weight: int
    time: int  # the tick by which its goals are usually met
    purpose: str
    goals: tuple[Goal, ...]  # in the order of buying
    keep: tuple[Goal, ...]  # what the rest of the minerals go on
    figures: Mapping[str, int | float | str]
    beats: Mapping[str, int]  # percent of games won
    fallback: str | None  # what to turn to if it fails
    played_by: str | None  # a player that stands in for a strategy which only opponents use


@dataclass(frozen=True)
class Tree:
    path: str
    strategies: Mapping[str, Strategy]
    places: Mapping[tuple[str, str], int]  # the line of each strategy's keys
    any_game: bool  # it names no ruleset, so it is checked against each game's own types

    def fault(self, name: str, key: str, message: str) -> UserError:
        line = self.places.get((name, key)) or self.places.get((name, ""), 1)
        return UserError(f"{self.path}:{line}:1: strategies.{name}.{key}: {message}")

    def following(self, name: str | None) -> list[Strategy]:
        """The strategies that may come next; the openings, after None."""
        return [s for s in self.strategies.values() if (name in s.after if name else not s.after)]

    def lines(self, start: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
        """Every way from an opening to a last strategy."""
        following = self.following(start[-1] if start else None)
        if not following:
            yield start
        for strategy in following:
            yield from self.lines((*start, strategy.name))

    def line_to(self, name: str) -> tuple[str, ...]:
        """From an opening to this strategy, by the first-named parents."""
        after = self.strategies[name].after
        return (*self.line_to(after[0]), name) if after else (name,)

    @cached_property
    def counters(self) -> dict[tuple[str, str], int]:
        """The percent of games that the first wins against the second, where the file says it either way."""
        given = {(s.name, other): share for s in self.strategies.values() for other, share in s.beats.items()}
        return {(b, a): 100 - share for (a, b), share in given.items()} | given

    def chance(self, ours: str, theirs: tuple[str, ...]) -> int:
        """Our strategy's percent of wins against a line of theirs: the latest pair of which the file speaks."""
        pairs = ((a, b) for a in reversed(self.line_to(ours)) for b in reversed(theirs))
        return next((self.counters[pair] for pair in pairs if pair in self.counters), EVEN)

    def tuned(self, tunables: Mapping[str, object]) -> "Tree":
        """With a number in place of each tunable's name."""

        def value(name: str, key: str, given: float | str) -> int | float:
            found = tunables.get(given) if isinstance(given, str) else given
            if not isinstance(found, int | float):
                near = suggestion(str(given), tunables)
                raise self.fault(name, key, f"{given!r} is neither a number nor a numeric tunable.{near}")
            return found

        def counted(name: str, key: str, goals: tuple[Goal, ...]) -> tuple[Goal, ...]:
            return tuple(Goal(goal.type, max(int(value(name, key, goal.number)), 0)) for goal in goals)

        strategies = {
            name: replace(
                strategy,
                goals=counted(name, "goals", strategy.goals),
                keep=counted(name, "keep", strategy.keep),
                figures={key: value(name, "figures", given) for key, given in strategy.figures.items()},
            )
            for name, strategy in self.strategies.items()
        }
        return replace(self, strategies=strategies)

    def vet(self, types: "UnitTypes") -> None:
        if self.any_game:
            self.vet_tech(
                {
                    kind.name: Tech(
                        tuple(maker.name for maker in types if kind.name in maker.makes),
                        kind.needs,
                        kind.depot or kind.harvests,
                    )
                    for kind in types
                }
            )

    def vet_tech(self, tech: Mapping[str, Tech]) -> None:
        """Each strategy must ask for all that its goals need: one that is switched to inherits nothing."""
        for name, strategy in self.strategies.items():
            listed = {goal.type for goal in strategy.goals + strategy.keep if goal.number != 0}
            at_hand = listed | {kind for kind, its in tech.items() if its.given}
            for key, goals in (("goals", strategy.goals), ("keep", strategy.keep)):
                for goal in goals:
                    if lack := _lack(goal.type, tech, at_hand if goal.type in listed else tech):
                        raise self.fault(name, key, lack)


def _lack(kind: str, tech: Mapping[str, Tech], at_hand: Collection[str]) -> str | None:
    if kind not in tech:
        return f"there is no type {kind!r}.{suggestion(kind, tech)} The types are: {', '.join(tech)}."
    makers, needs, _ = tech[kind]
    if not makers:
        return f"nothing makes a {kind}."
    missing = [need for need in needs if need not in at_hand]
    if not any(maker in at_hand for maker in makers):
        missing.append(makers[0])
    if missing:
        return f"a {kind} takes a {missing[0]}. Add {{{missing[0]} = 1}} to this strategy's goals."
    return None
