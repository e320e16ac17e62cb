import subprocess
import sys
from textwrap import dedent

import pytest

import sorts
from sorts.errors import MissingExtraError, UsageError, UserError
from sorts.files import RULES
from sorts.lab.players import load_player

BOT = """\
from sorts.model.actions import no_actions

class Bot:
    def __init__(self, setting, seed):
        {init}

    def act(self, view):
        {act}
"""
IDLE = "return no_actions(len(view.objects))"


def bot(init="pass", act=IDLE):
    return BOT.format(init=init, act=act)


def test_the_example_bot_destroys_buildings(tmp_path):
    scenario = tmp_path / "duel.toml"
    scenario.write_text(
        dedent("""
        tiles = [24, 24]
        ticks = 600
        scoring = "buildings"
        objects = [
            { type = "tank", owner = 0, at = [60, 100], count = 4 },
            { type = "barracks", owner = 0, at = [60, 300] },
            { type = "barracks", owner = 1, at = [320, 100] },
        ]""")
    )
    result = sorts.play("tanks", RULES / "examples" / "bot.py", "bot:idle", map=scenario)
    assert (result.winner, result.players[0].score) == (0, 1)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\ndef f(:\n", r"p.py:2:7: SyntaxError"),
        ("import nowhere_at_all", r"p.py:1: ModuleNotFoundError"),
        ("\nraise SystemExit(0)", r"p.py:2: SystemExit"),
        ("x = 1", r"p.py:1: it defines no player"),
        ("class Bot: pass", r"p.py: TypeError: Bot\(\) takes no arguments"),
        (bot(init="1 / 0"), r"p.py:5: ZeroDivisionError: division by zero\n    1 / 0"),
        (bot(act="view.units"), r"p.py:8: AttributeError"),
        (bot(act="pass"), r"p.py:7: act returned NoneType"),
        (bot(act="return view.objects"), r"p.py:7: act returned another kind of array"),
        (bot(act="return no_actions(1)"), r"p.py:7: act returned 1 actions for \d+ objects"),
    ],
)
def test_a_fault_is_located(tmp_path, source, message):
    (tmp_path / "p.py").write_text(source)
    with pytest.raises(UserError, match=message) as caught:
        sorts.play("mining", tmp_path / "p.py", ticks=2)
    assert caught.value.status == 1


def test_the_command_line_shows_no_traceback(tmp_path):
    (tmp_path / "p.py").write_text(bot(act="raise ValueError('oops')"))
    command = [sys.executable, "-m", "sorts", "play", "mining", "--agent", "p.py", "--json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "p.py:8: ValueError: oops\n    raise ValueError('oops')\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "p.py").write_text("# café\n" + bot(), encoding, newline="\r\n")
    assert sorts.play("mining", tmp_path / "p.py", ticks=2).ticks == 2


def test_a_file_imports_its_neighbours_and_starts_each_game_afresh(tmp_path, capsys):
    (tmp_path / "neighbour_of_p.py").write_text("WORD = 'games'")
    start = "from neighbour_of_p import WORD\nGAMES = []\n"
    (tmp_path / "p.py").write_text(start + bot(init="GAMES.append(1); print(WORD, len(GAMES))"))
    sorts.play("tanks", tmp_path / "p.py", tmp_path / "p.py", ticks=1)
    assert capsys.readouterr().out == "games 1\n" * 2


@pytest.mark.parametrize("helper", ["helper", "kit.helper"])
def test_two_players_each_import_their_own_neighbour(tmp_path, capsys, helper):
    for version in ("old", "new"):
        (tmp_path / version / "kit").mkdir(parents=True)
        (tmp_path / version / f"{helper.replace('.', '/')}.py").write_text(f"WORD = {version!r}")
        (tmp_path / version / "p.py").write_text(f"from {helper} import WORD\n" + bot(init="print(WORD)"))
    sorts.play("tanks", tmp_path / "old" / "p.py", tmp_path / "new" / "p.py", ticks=1)
    assert capsys.readouterr().out == "old\nnew\n"


def test_a_bot_takes_no_settings():
    with pytest.raises(UsageError, match="is not one"):
        load_player(str(RULES / "examples" / "bot.py"), settings={"grouping-radius": 3})


def test_without_experta_the_message_has_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "experta", None)
    with pytest.raises(MissingExtraError, match=r"pip install .*\[experta\]"):
        load_player(str(RULES / "examples" / "experta_mining.py"))
