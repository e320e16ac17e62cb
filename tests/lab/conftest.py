import sys

import pytest

from sorts.cli import main
from sorts.files import RULES

MINER = """
#@tunable crew 20 1..20 How many workers dig
#@tunable mood calm calm|keen It changes nothing
source send.soar
sp {dig
   (state <s> ^superstate nil ^in <in>)
   (<in> ^group <g> ^tunable.crew <crew> -^group.order mine)
   (<g> ^side own ^kind worker ^order none ^id <id>)
-->
   (<s> ^operator <o> +)
   (<o> ^name dig ^rank 1 ^send mine ^group <id> ^count <crew>)}
"""


@pytest.fixture
def miner(tmp_path, monkeypatch):
    """A rule agent in two files, in a fresh working folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "send.soar").write_text(f'source "{(RULES / "lib" / "send.soar").as_posix()}"\n')
    (tmp_path / "miner.soar").write_text(MINER)
    return "miner.soar"


@pytest.fixture
def command(monkeypatch, capsys):
    def run(*words):
        monkeypatch.setattr(sys, "argv", ["sorts", *map(str, words)])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code or 0, *capsys.readouterr()

    return run
