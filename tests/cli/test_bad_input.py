"""Each case runs in a process of its own, under caps on memory and CPU time."""

import os
import sys
import traceback
from pathlib import Path
from random import Random

import pytest

from sorts import play
from sorts.cli import main
from sorts.files import MAPS

resource = pytest.importorskip("resource")
pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="It reads the process's size from /proc"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]

MEMORY, SECONDS = 2**30, 20  # besides what the tests already hold; and enough for the engine as plain Python
BINARY = Random(1).randbytes(100_000)
TANKS = (MAPS / "tanks.toml").read_text()
REPLAY = (Path(__file__).parents[1] / "replays" / "data" / "version-1.sorts").read_bytes()
PLACED = 'tiles = [32, 32]\nticks = 9\nobjects = [{{ type = "tank", owner = 0, {} }}]'.format
GROWS = "sp {a (state <s> ^superstate nil) --> (<s> ^n <a> <b>)} sp {b (state <s> ^n <n> ^n <k>) --> (<s> ^n <m>)}"
AGENT, MAP = "play tanks --ticks 2 --agent bad.soar", "play tanks --ticks 2 --map bad.toml"
CASES = {
    "sources itself": (AGENT, "source bad.soar", "1:8: error: bad.soar sources itself"),
    "nested braces": (AGENT, "sp " + "{" * 50_000 + "}" * 50_000, "1:5: error"),
    "binary rules": (AGENT, BINARY, "not a text file"),
    "rules that grow": (AGENT, GROWS, "which is the limit"),
    "binary map": (MAP, BINARY, "not a text file"),
    "long file": (MAP, "#" * (2**24 + 1), "limit of 16 MB"),
    "nested tables": (MAP, "a = " + "{a = " * 50_000 + "1" + "}" * 50_000, "limit of 50"),
    "dotted key": (MAP, "a" + ".a" * 50_000 + " = 1", "limit of 50"),
    "its own deep ruleset": (MAP, 'ruleset = "bad.toml"\n[types' + ".a" * 900 + "]", "limit of 50"),
    "long number": (MAP, "ticks = 0x" + "9" * 50_000, "ticks: the number is too large"),
    "enormous map": (MAP, TANKS.replace("[64, 64]", "[100000, 100000]"), "tiles.1: must be less than"),
    "enormous count": (
        MAP,
        TANKS.replace("tank = 10", "tank = 1000000000"),
        "bases.units.tank: must be less",
    ),
    "no room": (MAP, PLACED("at = [9, 9], count = 19000"), "objects.1: there is no room"),
    "long list": (MAP, PLACED("at = [9, 9]" + ' }, { type = "tank", at = [9, 9]' * 20_000), "at most 20000"),
    "NaN": (MAP, PLACED("at = [nan, 9]"), "objects.1.at.1: must be a finite number"),
    "off the map": (MAP, PLACED("at = [9000, 9]"), "objects.1.at: must be within the map"),
    "decimal comma": (MAP, PLACED("at = [9,5, 9]"), "takes a point"),
    "damaged replay": ("view --export x.html bad.sorts", REPLAY[:900] + b"x" + REPLAY[901:], "damaged"),
    "binary replay": ("why --tick 1 bad.sorts rule", BINARY, "not a replay"),
}


@pytest.fixture(scope="module", autouse=True)
def _compiled():
    play("tanks", ticks=30)


def capped(words):
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    status = 99
    try:
        size = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (size + MEMORY,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS,) * 2)
        sys.argv = ["sorts", *words]
        main()
    except SystemExit as ended:
        status = ended.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stderr.flush()
        os._exit(status)


@pytest.mark.parametrize("case", CASES)
def test_bad_input_gets_status_1_and_a_located_message(case, tmp_path, monkeypatch, capfd):
    line, contents, message = CASES[case]
    (name,) = (word for word in line.split() if word.startswith("bad."))
    monkeypatch.chdir(tmp_path)
    Path(name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    status, err = capped(line.split()), capfd.readouterr().err
    assert status == 1, err
    assert err.startswith(f"{name}:")
    assert message in err


@pytest.mark.parametrize("name", ["a\\u0000b", "a" * 5000, "maps\\new.toml"])
def test_a_name_that_no_file_has_is_shown(sorts, tmp_path, name):
    (tmp_path / "map.toml").write_text(f'ruleset = "{name}"')
    status, _, err = sorts("play tanks --map map.toml")
    assert (status, err.count("\n")) == (1, 1)


def test_an_agent_with_no_rules_is_no_fault(sorts, tmp_path):
    (tmp_path / "empty.soar").touch()
    assert sorts("play tanks --agent empty.soar --ticks 40")[0] == 0
