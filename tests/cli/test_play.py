import json

import pytest

from sorts import __version__
from sorts.files import MAPS
from sorts.lab.replays.reader import Replay


def test_version(sorts):
    assert sorts("--version")[:2] == (0, f"sorts {__version__}\n")


def test_json_is_one_object_whatever_the_rules_write(sorts, tmp_path):
    (tmp_path / "a.soar").write_text("sp {hello (state <s> ^superstate nil) --> (write hello)}")
    status, out, err = sorts("play mining --agent a.soar --ticks 3 --json")
    result = json.loads(out)
    assert status == 0
    assert "hello" in err
    assert result.keys() >= {"game", "seed", "ticks", "winner", "digest", "bound", "players", "seconds"}
    assert result["players"][0].keys() >= {"name", "score", "decisions", "commands", "refused"}
    assert result["seconds"].keys() >= {"total", "game", "perception", "rules", "execution"}


def test_the_trace_shows_tasks_and_commands(sorts):
    _, _, err = sorts("play mining --ticks 3 --trace")
    assert "gather-minerals > start-mining" in err
    assert "running" in err


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("play tank", 2, "tanks"),
        ("play tanks --opponent bot:kyte", 2, "bot:kite"),
        ("play mining --opponent bot:idle", 2, "played alone"),
        ("play tanks --set grouping-radis=3", 2, "grouping-radius"),
        ("play tanks --set grouping-radius=1,5", 2, "a number of points from 0"),
        ("play tanks --set grouping-radius=nan", 2, "a number of points from 0"),
        ("play tanks --set assault-radius=900", 2, "from 0 to 600"),
        ("play tanks --set focus", 2, "KEY=VALUE"),
        ("play tanks --seat 2", 2, "from 0 to 1"),
        ("play tanks --agent gone.soar", 1, "gone.soar"),
        ("play tanks --map gone.toml", 1, "gone.toml"),
    ],
)
def test_a_mistake_is_named(sorts, line, status, words):
    code, out, err = sorts(line)
    assert (code, out) == (status, "")
    assert words in err


def test_a_game_that_ticks_cut_says_so(sorts, tmp_path):
    (tmp_path / "short.toml").write_text((MAPS / "tanks.toml").read_text().replace("7200", "3"))
    for options, stopped in (
        ("--ticks 3", True),
        ("--map short.toml", False),
        ("--map short.toml --ticks 5", False),
    ):
        assert json.loads(sorts(f"play tanks --agent bot:idle --json {options}")[1])["stopped"] is stopped


def test_an_agent_may_be_named_by_its_folder(sorts, tmp_path):
    sorts("new mine")
    digests = {
        json.loads(sorts(f"play tanks --agent {name} --ticks 9 --json")[1])["digest"]
        for name in ("mine", "mine/", "mine/mine.soar")
    }
    assert len(digests) == 1
    (tmp_path / "mine" / "mine.soar").unlink()
    status, _, err = sorts("play tanks --agent mine")
    assert status == 1
    assert "mine.soar: No such file" in err


@pytest.mark.parametrize(
    "line", ["play tanks --opponent bot:x", "match tanks tanks bot:x", "tune tanks --against bot:x"]
)
def test_only_the_games_own_players_are_offered(sorts, line):
    assert sorts(line)[2].endswith(": tanks, bot:idle, bot:charge, bot:focus, bot:kite, bot:fields.\n")


def test_ctrl_c_says_where_the_game_stopped_and_keeps_the_replay(sorts, tmp_path):
    (tmp_path / "stop.py").write_text(
        "from sorts.model.actions import no_actions\n"
        "class Bot:\n"
        "    def __init__(self, *_): pass\n"
        "    def act(self, view):\n"
        "        if view.tick == 4: raise KeyboardInterrupt\n"
        "        return no_actions(len(view.objects))"
    )
    status, out, err = sorts("play mining --agent stop.py --replay r.sorts")
    assert (status, out) == (130, "")
    assert "Stopped on tick 4, before the game's end. The replay so far is in r.sorts." in err
    assert Replay(tmp_path / "r.sorts").last_tick == 3


def test_a_syntax_error_names_file_line_column_and_rule(sorts, tmp_path):
    (tmp_path / "a.soar").write_text("sp {my-rule\n   (state <s> ^superstate nil\n-->\n   (<s> ^a 1)}\n")
    status, _, err = sorts("play tanks --agent a.soar")
    assert status == 1
    assert "a.soar:3:1" in err
    assert "my-rule" in err
