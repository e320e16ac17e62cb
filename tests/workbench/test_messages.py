"""What the commands say when they are given a near miss, or stopped early."""

import re
from pathlib import Path

import pytest

DUEL = """
tiles = [16, 16]
ticks = {}
scoring = "units"
objects = [
    {{ type = "tank", owner = 0, at = [60, 60], count = 4 }},
    {{ type = "worker", owner = 1, at = [120, 60] }},
    {{ type = "worker", owner = 1, at = [240, 240] }},
]
"""


@pytest.mark.parametrize("seat", [0, 1])
def test_only_a_game_that_was_decided_is_won_or_lost(sorts, seat):
    def heading(*options, length=999):
        Path("duel.toml").write_text(DUEL.format(length))
        agent, opponent = ("bot:idle", "bot:charge") if seat else ("bot:charge", "bot:idle")
        players = "--agent", agent, "--opponent", opponent, "--seat", seat
        return sorts("play", "tanks", "--map", "duel.toml", *players, *options).out.split("\n")[0]

    whole, decided = heading(), "bot:idle lost in" if seat else "bot:charge won in"
    last = int(re.search(r"(\d+) ticks", whole)[1])
    assert decided in whole and heading("--ticks", last) == whole
    assert heading("--ticks", last - 1).endswith(f"({last - 1} ticks), with bot:charge ahead on score")
    assert heading("--ticks", 0).endswith("stopped at 0:00 (0 ticks), level on score")
    assert decided in heading(length=last - 1)


def test_an_agent_is_not_passed_on_the_tests_of_another(sorts):
    sorts("new", "scout")
    Path("idle.soar").write_text("")
    refused = sorts("test", "idle.soar")
    assert refused.status == 2 and "has idle.soar as its agent" in refused.err
    mines = Path("scout/tests/mines.test.toml").read_text()
    Path("idle.test.toml").write_text(mines.replace("../scout.soar", "idle.soar"))
    assert sorts("test", "idle.soar").out.endswith("0 passed, 1 failed.\n")
    Path("idle.test.toml").write_text("agent = ")
    assert "ERROR idle.test.toml" in sorts("test", "idle.soar").out


def test_check_takes_a_new_agents_folder_and_notices_an_empty_file(sorts):
    sorts("new", "my scout")
    assert sorts("check", "my scout").out == sorts("check", "my scout/my scout.soar").out != ""
    Path("empty.soar").write_text("# to do")
    assert "the file has none" in sorts("check", "empty.soar").out


@pytest.mark.parametrize("command", ["check", "test"])
@pytest.mark.parametrize("name", ["my", "My.soar", "mi.soar"])
def test_a_near_miss_of_a_file_is_named(sorts, command, name):
    Path("my.soar").write_text("")
    outcome = sorts(command, name)
    assert outcome.status == 1 and "Did you mean my.soar?" in outcome.err


def test_check_says_when_a_bundled_agent_hides_a_folder(sorts):
    assert not sorts("check", "tanks").err
    sorts("new", "tanks")
    assert "write tanks/" in sorts("check", "tanks").err
    assert sorts("check", "tanks/").out == sorts("check", "tanks/tanks.soar").out


@pytest.mark.parametrize(
    ("line", "advice"),
    [("map = “tanks”", "straight quotes"), ("speed = 1,5", "takes a point"), ("fog = True", "lower case")],
)
def test_a_slip_in_a_test_or_a_map_is_quoted_with_its_remedy(sorts, line, advice):
    Path("a.test.toml").write_text(f"ticks = 5\n{line}\n", encoding="utf-8")
    for said in sorts("test").out, sorts("play", "tanks", "--map", "a.test.toml").err:
        assert line in said and advice in said
