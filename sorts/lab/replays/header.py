"""What a replay says of its game before the first tick."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sorts import __version__
from sorts.engine.printer import Printer
from sorts.engine.program import Program
from sorts.engine.syntax import Rule
from sorts.files import RULES
from sorts.lab.replays.records import Header, Kind, RuleText
from sorts.perception.vision import FEATURES

if TYPE_CHECKING:
    from sorts.lab.contest import Contest


def program_of(entrant: object) -> Program:
    """Its rules; none if it is not a rule agent."""
    return getattr(entrant, "program", None) or Program()


def describe(contest: "Contest") -> Header:
    player = contest.seats[0]
    entrant, setting = contest.entrants[player], contest.world.setting(player)
    program = program_of(entrant)
    names = _short_names([*program.sources, *(rule.position.file for rule in program.rules.values())])
    settings: dict[str, Any] = dict(getattr(entrant, "tunables", {}))
    if given := getattr(entrant, "settings", None):
        settings |= given.model_dump(mode="json", by_alias=True)
    return Header(
        release=__version__,
        game=contest.game,
        seed=str(contest.seed),
        ticks=min(contest.ticks, 2**31 - 1),
        width=setting.width,
        height=setting.height,
        tile=setting.tile,
        fog=setting.fog,
        players=[Path(entrant.name).name for entrant in contest.entrants],
        teams=list(setting.teams),
        player=player,
        engine=getattr(entrant, "engine", ""),
        types=[Kind(*(getattr(kind, name) for name in Kind.__struct_fields__)) for kind in setting.types],
        features=list(FEATURES),
        scenario=contest.world.scenario.model_dump(mode="json", by_alias=True),
        settings=settings,
        sources={names[path]: text for path, text in program.sources.items()},
        rules=[_rule_text(rule, names[rule.position.file]) for rule in program.rules.values()],
    )


def _rule_text(rule: Rule, file: str) -> RuleText:
    text = rule.text if rule.text.startswith("sp") else f"sp {{{Printer().rule(rule)}}}"
    return RuleText(rule.name, file, rule.position.line, text)


def _short_names(paths: list[str]) -> dict[str, str]:
    """Replays are passed around, so they do not say where the author's folder is."""
    whole = {path: Path(path).resolve() for path in paths}
    bundled = RULES.resolve()
    folder = next(iter(whole.values()), bundled).parent
    names: dict[str, str] = {}
    for path, resolved in whole.items():
        if resolved.is_relative_to(bundled):
            name = Path("rules", resolved.relative_to(bundled))
        elif resolved.is_relative_to(folder.parent):
            name = Path(os.path.relpath(resolved, folder))
        else:
            name = Path("...", resolved.parent.name, resolved.name)
        names[path] = name.as_posix()
    return names
