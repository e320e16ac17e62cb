"""The agent that is being tuned."""

from collections.abc import Mapping
from dataclasses import replace
from os import fspath

from sorts.errors import UsageError
from sorts.lab.matches.fixture import Competitor, Name
from sorts.lab.players import OriginalEntrant, RuleEntrant, load_player
from sorts.lab.python_players import ExpertaEntrant
from sorts.middleware.settings import read_settings
from sorts.middleware.tunables import Tunable, find_tunables


class Subject:
    """Its files are read once, so editing them during a study changes nothing."""

    def __init__(self, name: Name, engine: str, fixed: Mapping[str, object]) -> None:
        entrant = load_player(fspath(name), engine, fixed)
        self.tunables: dict[str, Tunable] = {}
        if isinstance(entrant, RuleEntrant):
            self.tunables = find_tunables(entrant.program.sources)
        elif isinstance(entrant, ExpertaEntrant):
            self.tunables = find_tunables({entrant.name: entrant.file.source})
        elif not isinstance(entrant, OriginalEntrant):
            raise UsageError(f"Only a rule agent has settings to tune, and {entrant.name} is not one.")
        self._entrant, self._fixed = entrant, dict(fixed)

    def under(self, point: Mapping[str, object]) -> Competitor:
        entrant, given = self._entrant, {**self._fixed, **point}
        settings, values = read_settings(given, self.tunables)
        if isinstance(entrant, OriginalEntrant):
            return Competitor.of(replace(entrant, settings=entrant.dialect.settings(settings)), given)
        return Competitor.of(replace(entrant, settings=settings, tunables=values), given)
