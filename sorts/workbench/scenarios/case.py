"""A test file, with its players and situation loaded and checked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import filter as matching
from pathlib import Path
from typing import Any, Final

from sorts.errors import UsageError, UserError, suggestion
from sorts.events import Listener
from sorts.files import find_map, read_toml
from sorts.games.microrts import scenario as microrts
from sorts.games.orts import Scenario, read_scenario
from sorts.lab.games import AnyScenario
from sorts.lab.matches.seeds import read_seeds
from sorts.lab.players import Entrant, OriginalEntrant, Output, RuleEntrant, load_player
from sorts.model.player import Player
from sorts.model.view import Setting
from sorts.workbench.check import vet
from sorts.workbench.scenarios import vocabulary
from sorts.workbench.scenarios.files import Cue, TestFile, read_test, take_cues

_MAX_PLAYERS: Final = 16
_OPEN_FIELD: Final = {"tiles": [32, 32], "ticks": 4800}
_OPEN_GRID: Final[dict[str, Any]] = {"terrain": ["." * 16] * 16, "objects": []}


@dataclass(frozen=True)
class Team:
    """The agent in the first seat, and its ally in the team's others."""

    agent: Entrant
    ally: Entrant

    @property
    def name(self) -> str:
        return self.agent.name

    def seat(self, setting: Setting, seed: int, listener: Listener | None, output: Output | None) -> Player:
        return (self.ally if setting.player else self.agent).seat(setting, seed, listener, output)


@dataclass(frozen=True)
class Case:
    file: TestFile
    path: Path
    scenario: AnyScenario
    cues: list[Cue]
    team: Team
    opponent: Entrant
    seeds: list[int]
    needed: int  # how many seeds must pass
    ticks: int
    warnings: list[str]  # the checker's

    def without(self, globs: Sequence[str]) -> "Case":
        """The same test of an agent that lacks some rules. An ally that is the same agent lacks them too."""
        agent = self.team.agent
        if not isinstance(agent, RuleEntrant | OriginalEntrant):
            raise UserError(f"{self.path}: {agent.name} has no Soar rules to remove")
        rules = agent.program.rules
        for glob in globs:
            if not matching(rules, glob):
                raise UserError(
                    f"{self.path}: no rule of {agent.name} matches {glob}.{suggestion(glob, rules)}"
                )
        gone = {name for glob in globs for name in matching(rules, glob)}
        program = replace(agent.program, rules={name: it for name, it in rules.items() if name not in gone})
        lesser = replace(agent, program=program)
        return replace(self, team=Team(lesser, lesser if self.team.ally is agent else self.team.ally))


def load_case(
    path: Path, agent: str | None = None, seeds: str | None = None, without: Sequence[str] = ()
) -> Case:
    """`agent` and `seeds` take the place of the file's own. `without` are globs of rules to leave out."""
    file = read_test(path)
    scenario: AnyScenario
    if file.game == "microrts":
        scenario, cues = _grid_situation(file, path), list[Cue]()
    else:
        situation, cues = take_cues(file, path)
        scenario = _situation(file, situation, path)
    names = [_beside(path, name) for name in (file.agent, file.ally or file.agent, file.opponent)]
    names[0] = agent or names[0]
    warnings = [warning for name in dict.fromkeys(names) for warning in vet(name, scenario.types)]
    try:
        first, opponent = load_player(names[0], settings=file.settings), load_player(names[2])
        team = Team(first, load_player(names[1]) if file.ally else first)
        own_seeds = read_seeds(file.seeds)
    except UsageError as error:
        raise UserError(f"{path}: {error}") from None
    spare = len(own_seeds) - (file.pass_on or len(own_seeds))
    chosen = own_seeds if seeds is None else read_seeds(seeds)
    deadlines = [expectation.by for _, expectation in file.expectations()]
    latest = max(scenario.ticks if by is None else by + 1 for by in deadlines)
    ticks = latest if file.ticks is None else file.ticks
    faults = ["pass-on: is more than the number of seeds"] * (spare < 0)
    faults += ["sometimes: this needs at least two seeds"] * (bool(file.sometimes) and len(own_seeds) < 2)
    faults += _faults(file, scenario, cues, first, ticks)
    if faults:
        raise UserError("\n".join(f"{path}: {fault}" for fault in faults))
    needed = len(chosen) - spare * len(chosen) // len(own_seeds)
    case = Case(file, path, scenario, cues, team, opponent, chosen, needed, ticks, warnings)
    if file.rests_on and agent is None:
        case.without(file.rests_on)  # a glob that has gone stale is an error in every run
    return case.without(without) if without else case


def _faults(
    file: TestFile, scenario: AnyScenario, cues: list[Cue], agent: Entrant, ticks: int
) -> Iterator[str]:
    tags = tuple(dict.fromkeys(cue.tag for cue in cues if cue.tag))
    names = vocabulary.Names(tuple(scenario.types), tags, len(scenario.teams), file.game == "microrts")
    for key in ("jitter", "script") if names.grid else ():
        if getattr(file, key):
            yield f"{key}: this is not for microRTS"
    if file.earlier_games and not isinstance(agent, RuleEntrant):
        yield "earlier-games: only an agent of Soar rules recalls them"
    for number, step in enumerate(file.script, 1):
        yield from (f"script.{number}.{fault}" for fault in vocabulary.step_faults(step, names))
    for key, expectation in file.expectations():
        found = [*vocabulary.faults(expectation, getattr(agent, "program", None), names)]
        if max(expectation.from_ + expectation.for_ - 1, expectation.by or 0) > ticks:
            found.append(f"{'by' if expectation.by else 'from'}: the test ends before that, at tick {ticks}")
        yield from (f"{key}.{fault}" for fault in found)


def _beside(path: Path, player: str) -> str:
    """A player's file is named relative to the test's."""
    prefix, colon, name = player.partition(":") if player.startswith("sorts20") else ("", "", player)
    if not name.lower().endswith((".soar", ".py")):
        return player
    return prefix + colon + str(path.parent / name.replace("\\", "/"))


def _situation(file: TestFile, situation: dict[str, Any], path: Path) -> Scenario:
    if file.map is None:
        objects = situation.get("objects")
        owners = [o.get("owner") for o in objects if isinstance(o, dict)] if isinstance(objects, list) else []
        players = 1 + max((owner for owner in range(_MAX_PLAYERS) if owner in owners), default=0)
        base: dict[str, Any] = {**_OPEN_FIELD, "teams": list(range(players))}
    else:
        origin = find_map(path.parent, file.map)
        base = read_toml(origin)
        if isinstance(ruleset := base.get("ruleset"), str):
            base["ruleset"] = str(find_map(origin.parent, ruleset).resolve())
    return read_scenario(_merge(base, situation), path)


def _grid_situation(file: TestFile, path: Path) -> microrts.GridScenario:
    base = _OPEN_GRID if file.map is None else microrts.read_map(microrts.find_map(path.parent, file.map))
    return microrts.read_scenario(_merge(base, file.situation), path)


def _merge(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """Tables are merged, and `objects` are added to the map's own."""
    merged = under | over
    for key in under.keys() & over.keys():
        if isinstance(under[key], dict) and isinstance(over[key], dict):
            merged[key] = _merge(under[key], over[key])
        elif key == "objects" and isinstance(under[key], list) and isinstance(over[key], list):
            merged[key] = under[key] + over[key]
    return merged
