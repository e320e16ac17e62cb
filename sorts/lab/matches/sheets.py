"""Games as rows, for pandas and spreadsheets."""

import csv
from collections.abc import Mapping, Sequence
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING

from sorts.errors import UserError
from sorts.lab.matches.fixture import Fixture, Name
from sorts.lab.matches.standings import Outing
from sorts.lab.result import Result

if TYPE_CHECKING:
    from pandas import DataFrame

Row = dict[str, object]


def game_row(fixture: Fixture, result: Result) -> Row:
    """The figures are the agent's, unless their names say otherwise."""
    agent, opponent = result.players[0], None if fixture.venue.solo else result.players[-1]
    return {
        "game": result.game,
        "seed": result.seed,
        "seat": result.seat,
        "agent": agent.name,
        "opponent": opponent and opponent.name,
        "winner": result.winner,
        "points": None if opponent is None else Outing.of(result).points,
        "score": agent.score,
        "opponent_score": opponent and opponent.score,
        "bound": result.bound,
        "ticks": result.ticks,
        **{key: getattr(agent, key) for key in ("decisions", "commands", "refused", "stuck", "attended")},
        **{f"seconds_{layer}": seconds for layer, seconds in vars(result.seconds).items()},
        "forfeit": result.forfeit and result.forfeit.reason,
        "forfeit_by": result.forfeit and ("agent", "opponent")[result.forfeit.player],
        "digest": result.digest,
        "command": fixture.command,
        "stopped": result.stopped,
    }


def frame(rows: Sequence[Mapping[str, object]]) -> "DataFrame":
    try:
        from pandas import DataFrame
    except ImportError:
        raise UserError("to_pandas needs pandas. Run: pip install pandas") from None
    return DataFrame(rows)


def write_csv(path: Name, rows: Sequence[Row]) -> None:
    text = StringIO()
    sheet = csv.DictWriter(text, list({key: None for row in rows for key in row}))
    sheet.writerow({key: _inert(key) for key in sheet.fieldnames})
    sheet.writerows({key: _inert(cell) for key, cell in row.items()} for row in rows)
    write_file(path, text.getvalue(), "utf-8-sig")  # Excel needs the mark to read UTF-8


def _inert(cell: object) -> object:
    """A spreadsheet would take text that starts like a formula for one."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def write_file(path: Name, text: str, encoding: str = "utf-8") -> None:
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text, encoding, errors="backslashreplace", newline="")
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None
