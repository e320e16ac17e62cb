import io
import sys
from dataclasses import dataclass

import pytest

from sorts.cli import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def sorts(monkeypatch, capsys, tmp_path):
    """Runs the command in an empty folder, with `typed` on its standard input."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["sorts", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return run
