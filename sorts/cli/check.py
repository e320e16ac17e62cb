"""`sorts check`: find an agent's faults without running it."""

import json
import sys
from os.path import isdir, isfile
from pathlib import Path
from typing import Annotated

import typer

from sorts.cli.options import Json
from sorts.errors import UsageError


def check(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE",
            help="A .soar file, an agent's folder, a bundled agent, sorts2006:FILE or sorts2008:FILE.",
            show_default=False,
        ),
    ],
    map: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A scenario whose unit types the rules may name.")
    ] = None,
    no_schema: Annotated[
        bool, typer.Option("--no-schema", help="Allow anything on the links, for rules that play no game.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Report every fault in a rule file and in those that it sources."""
    from sorts.files import bundled_agents
    from sorts.workbench import check as checker
    from sorts.workbench.maps import types_of_map

    if file.startswith("bot:") or file.lower().endswith(".py"):
        raise UsageError(f"Only rules can be checked, and {file} is Python.")
    if isdir(file) and file in bundled_agents():
        print(f"This is the bundled {file}. For the folder here, write {file}/", file=sys.stderr)
    report = checker.check(file, () if map is None else types_of_map(map), schema=not no_schema)
    rules, errors = len(report.program.rules), len(report.errors)
    warnings = len(report.findings) - errors
    if as_json:
        findings = [{**finding._asdict(), **finding.position._asdict()} for finding in report.findings]
        findings = [{key: value for key, value in f.items() if key != "position"} for f in findings]
        print(json.dumps({"rules": rules, "errors": errors, "warnings": warnings, "findings": findings}))
    else:
        for finding in report.findings:
            print(finding.render(report.program.sources))
        faults = [
            _counted(count, noun) for count, noun in ((errors, "error"), (warnings, "warning")) if count
        ]
        clean = "no faults" if rules else "the file has none, so the agent would do nothing"
        print(f"Checked {_counted(rules, 'rule')}: {' and '.join(faults) or clean}.")
    if errors:
        raise typer.Exit(1)


def check_players(players: list[str | None], map: Path | None) -> None:
    """Before a game: stop at errors in the players' rules, and show the warnings."""
    from sorts.files import find_map
    from sorts.workbench.check import vet
    from sorts.workbench.maps import types_of_map

    # A map that is not a file is left for the game to find, or to report.
    types = types_of_map(map) if map is not None and isfile(find_map(Path(), str(map))) else ()
    for player in dict.fromkeys(filter(None, players)):
        for warning in vet(player, types):
            print(warning, file=sys.stderr)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
