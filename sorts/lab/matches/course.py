"""The games of a match whose first player learns."""

import pickle
from collections.abc import Iterator
from dataclasses import replace
from os import fspath

from sorts.errors import UsageError
from sorts.lab.matches.arena import Arena
from sorts.lab.matches.fixture import Competitor, Fixture, Name, Venue
from sorts.lab.result import Result


class Course:
    """Only this process touches the file. A seed's games share one record, so `jobs` cannot change a result."""

    def __init__(self, knowledge: Name, pupil: Competitor, venue: Venue, store: Name | None) -> None:
        from sorts.lab.learning import Learner

        if venue.solo:
            raise UsageError("This game is played alone, so there is no opponent to keep knowledge of.")
        if store is not None:
            raise UsageError(
                "A match with --knowledge takes no --store: each game changes the next, so none can be reused. "
                "The knowledge file keeps what was learnt; to go on, give the seeds that are left."
            )
        self._file, self._pupil = fspath(knowledge), pupil
        self._learner = Learner(knowledge, pickle.loads(pupil.entrant), venue.game, venue.map)

    def play(self, arena: Arena, fixtures: list[Fixture], each_seed: int) -> Iterator[Result]:
        """Each fixture is replaced by the one that was really played."""
        for first in range(0, len(fixtures), each_seed):
            planned = fixtures[first : first + each_seed]
            fixtures[first : first + each_seed] = briefed = list(map(self._briefed, planned))
            results = list(arena.play(briefed))
            for fixture, result in zip(briefed, results, strict=True):
                self._learner.note(fixture.competitors[1].name, result)
            yield from results

    def _briefed(self, fixture: Fixture) -> Fixture:
        agent, opponent = fixture.competitors
        if agent is not self._pupil:
            return fixture
        entrant = self._learner.briefed(opponent.name)
        games = entrant.record[-1].number if entrant.record else 0
        competitors = Competitor.of(entrant, agent.settings), opponent
        return replace(fixture, competitors=competitors, recalled=(self._file, games))
