import json
import pickle
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sorts
from sorts.errors import UsageError
from sorts.lab.players import load_player


def test_telling_idle_workers_to_mine_delivers_over_half_of_the_bound(agents):
    result = sorts.play("mining", f"sorts2006:{agents / 'game1.soar'}", seed=3, ticks=1200)
    assert result.players[0].score > result.bound / 2
    assert (result.players[0].commands, result.players[0].faults) == (20, [])


def test_the_tank_agent_destroys_an_idle_opponent(agents):
    result = sorts.play("tanks", f"sorts2006:{agents / 'game2.soar'}", "bot:idle", seed=1, ticks=3000)
    assert (result.winner, result.players[0].score, result.players[0].faults) == (0, 5, [])


def test_the_full_game_agent_finds_and_destroys_an_idle_opponent(agents):
    result = sorts.play("full", f"sorts2008:{agents / 'game3.soar'}", "bot:idle", seed=0, ticks=5000)
    assert (result.winner, result.players[0].faults) == (0, [])
    assert result.ticks < 5000


def test_the_full_game_agent_wins_in_the_spelling_of_2006_and_from_one_file(agents, tmp_path):
    text = "\n".join(path.read_text() for path in sorted((agents / "game3").iterdir()))
    text = re.sub(r"num-members|command-[a-z]+|dist-to-", lambda name: name[0].replace("-", "_"), text)
    (tmp_path / "agent.soar").write_text(text.replace("move-mark", "move"))
    result = sorts.play("full", f"sorts2006:{tmp_path / 'agent.soar'}", "bot:idle", seed=1, ticks=5000)
    assert (result.winner, result.players[0].faults) == (0, [])
    assert result.ticks < 5000


def test_the_full_game_agent_defends_with_its_workers_and_mines_again(table, agents):
    home = [("control-center", 0, (200, 100)), ("worker", 0, (150, 160), {"count": 6})]
    others = [("mineral", None, (100, 100), {"minerals": 1000}), ("marine", 1, (250, 330))]
    game = table([*home, *others], opponent="bot:charge", agent=agents / "game3.soar", stock=600)
    game.until(lambda: game.groups(type="worker", command="attack"))
    game.until(lambda: not game.groups(type="marine", enemy=1))
    game.until(lambda: game.groups(type="worker", command="mine"))


def test_both_engines_play_the_same_game(agents, tmp_path):
    pytest.importorskip("soar_sml")
    agent = tmp_path / "agent.soar"
    agent.write_text(
        (agents / "game1.soar").read_text()
        + "sp {first (state <s> ^operator <a> + <b> +) (<a> ^group <n>) (<b> ^group > <n>)"
        " --> (<s> ^operator <a> > <b>)}"
    )
    native, soar = (
        sorts.play("mining", f"sorts2006:{agent}", ticks=200, engine=e) for e in ("native", "soar")
    )
    assert native.digest == soar.digest
    assert soar.players[0].score > 0


@pytest.mark.parametrize(
    "rules",
    ["", "sp {nap (state <s> ^attribute state) --> (<s> ^operator.name wait)}"],
    ids=["none", "endless"],
)
def test_an_agent_that_idles_in_ever_deeper_substates_is_not_stopped(table, tmp_path, rules):
    agent = tmp_path / "agent.soar"
    agent.write_text("sp {a (state <s> ^superstate nil) --> (<s> ^name a)}\n" + rules)
    engine = table([], agent=agent).step(40).agent.engine
    assert (engine.halted, engine.faults, engine.decisions) == (False, [], 41 * 6)


def test_an_entrant_keeps_its_pins_in_another_process(agents):
    entrant = load_player(f"sorts2008:{agents / 'relay.soar'}", settings={"focus": "3,4"})
    copy = pickle.loads(pickle.dumps(entrant)).settings
    assert (copy.focus, copy.pinned("focus"), copy.pinned("grouping-radius")) == ((3, 4), True, False)


def test_the_file_must_be_named():
    with pytest.raises(UsageError, match=r"sorts2006:agent\.soar"):
        load_player("sorts2006:")


def test_load_warnings_are_printed_once(tmp_path, capsys):
    agent = tmp_path / "agent.soar"
    agent.write_text("sp {loose (state <s> ^superstate nil) (<x> ^a b) --> (<s> ^c d)}")
    sorts.play("mining", f"sorts2008:{agent}", ticks=2)
    assert capsys.readouterr().err.count("warning in rule loose") == 1


NAMES = "move attack mine build train stop free stick sever join grouping-radius num-objects"
COMMAND = st.tuples(
    st.sampled_from([*NAMES.split(), "enable-owner-grouping"]),
    st.integers(0, 20),
    st.integers(0, 20),
    st.lists(st.sampled_from([-1, 0, 1, 2, 60, 200, 300, 1e30]), min_size=4, max_size=4),
    st.sampled_from([0, 0, 1, 25]),
)


@settings(max_examples=30)
@given(commands=st.lists(COMMAND, min_size=8, max_size=25))
def test_any_commands_are_answered_and_leave_the_counters_consistent(table, commands):
    own = [("control-center", 0, (200, 100)), ("worker", 0, (150, 160), {"count": 3})]
    armies = [("marine", 0, (100, 250), {"count": 3}), ("marine", 1, (200, 330), {"count": 3})]
    game = table(
        [*own, *armies, ("mineral", None, (99, 99), {"minerals": 30})], opponent="bot:charge", stock=900
    )
    numbers = []
    for name, first, second, values, ticks in commands:
        groups = game.groups() or [{"id": 0}]
        named = {"group0": groups[first % len(groups)]["id"], "group1": groups[second % len(groups)]["id"]}
        parameters = {f"param{n}": value for n, value in enumerate(values)}
        numbers.append(game.post(name, **named, **parameters, value=values[0]))
        for group in game.step(ticks).groups(owner=0):
            command, sticky, *counters = game.state(group["id"])
            assert sum(counters) == (0 if command in ("none", "severed") else group["num-members"])
            assert min(counters) >= 0
            assert sticky or command == "none"
    game.step(2)
    assert {game.answer(number)["status"] for number in numbers} <= {"complete", "error"}


def test_an_agent_as_the_old_editor_saved_it_plays_from_the_command_line(agents, tmp_path, monkeypatch):
    (tmp_path / "my agent" / "parts").mkdir(parents=True)
    chatter = "sp {say (state <s> ^operator.name mine) --> (write (crlf) |mining|) (interrupt)}"
    (tmp_path / "my agent" / "parts" / "mine.soar").write_text((agents / "game1.soar").read_text() + chatter)
    commands = "learn -d|o-support-mode 4|watch --decisions 0|indifferent-selection --random|pushd parts"
    lines = [*commands.split("|"), "source mine.soar", "source mine.soar", "popd"]
    (tmp_path / "my agent" / "top.soar").write_text("\n".join(lines), newline="\r\n")
    monkeypatch.chdir(tmp_path)
    arguments = ["play", "mining", "--agent", "sorts2006:my agent/top.soar", "--ticks", "20", "--json"]
    done = subprocess.run([sys.executable, "-m", "sorts", *arguments], capture_output=True, check=True)
    assert json.loads(done.stdout)["players"][0]["commands"] == 20
