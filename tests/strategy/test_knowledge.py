"""The knowledge file, and learning from it."""

import json
import shlex
import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sorts as api
from sorts.errors import UserError
from sorts.lab.single import prepare
from sorts.strategy.knowledge import KEPT, Attack, Experience, Knowledge
from sorts.strategy.knowledge_lessons import Lesson, habits

SAMPLE = Path(__file__).with_name("knowledge-1.json")
WIN = Experience(result="win", ticks=100)

attacks = st.builds(
    Attack,
    tick=st.integers(0, 9000),
    ahead=st.integers(-500, 500),
    aside=st.integers(-500, 500),
    force=st.dictionaries(st.text(max_size=5), st.integers(1, 50), min_size=1, max_size=3),
)
games = st.builds(
    Experience,
    result=st.sampled_from(["win", "draw", "loss", "unfinished"]),
    ticks=st.integers(0, 9600),
    played=st.sampled_from([(), ("a",), ("b", "a")]),
    attacks=st.lists(attacks, max_size=3).map(tuple),
)


@settings(max_examples=20)
@given(st.text(), st.lists(games, max_size=3))
def test_what_is_written_is_read_back(tmp_path_factory, opponent, record):
    knowledge = Knowledge(tmp_path_factory.mktemp("knowledge") / "new folder" / "k.json")
    for game in record:
        knowledge.add("full", opponent, game)
    assert knowledge.record("full", opponent) == tuple(
        game.model_copy(update={"number": n}) for n, game in enumerate(record, 1)
    )


@given(st.lists(games, max_size=8).map(tuple), st.floats(0, 100))
def test_a_win_never_lowers_an_openings_promise_below_a_loss(record, expected):
    won, lost = (
        Lesson.of((*record, Experience(result=result, ticks=9600, played=("a",))), "a", expected, 9600)
        for result in ("win", "loss")
    )
    assert 0 <= lost.promise < won.promise <= 100
    assert all(any(habit.tick == a.tick for game in record for a in game.attacks) for habit in habits(record))


def test_one_odd_attack_is_no_habit():
    odd = Experience(result="win", ticks=900, attacks=(Attack(tick=50, ahead=0, aside=0, force={"tank": 1}),))
    assert habits((odd,)) and not habits((odd, WIN, WIN, WIN))


def test_parallel_writers_lose_nothing(tmp_path):
    knowledge = Knowledge(tmp_path / "k.json")
    with ProcessPoolExecutor(3, get_context("spawn")) as pool:
        list(pool.map(knowledge.add, ["full"] * 60, ["a", "b"] * 30, [WIN] * 60))
    assert [[game.number for game in knowledge.record("full", name)] for name in "ab"] == [
        [*range(1, 31)]
    ] * 2


def test_only_the_latest_games_are_kept(tmp_path):
    data = json.loads(SAMPLE.read_text())
    data["games"]["full"]["x"] = [{"number": n + 1, "result": "win", "ticks": 1} for n in range(KEPT)]
    (path := tmp_path / "k.json").write_text(json.dumps(data))
    Knowledge(path).add("full", "x", WIN)
    assert [game.number for game in Knowledge(path).record("full", "x")] == [*range(2, KEPT + 2)]
    assert len(Knowledge(path).record("full", "bot:idle")) == 2


def test_a_failed_write_leaves_the_file_whole(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = Path(shutil.copy(SAMPLE, tmp_path))
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(UserError, match="No space left"):
        Knowledge(path).add("full", "x", WIN)
    assert path.read_bytes() == SAMPLE.read_bytes()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SAMPLE.read_text()[:200], "not valid JSON"),
        (SAMPLE.read_text().replace('"version": 1', '"version": 2'), "reads version 1, not 2"),
        (SAMPLE.read_text().replace("1900", "NaN"), "bot:idle.1.ticks"),
        ('{"name": "something else"}', "not a knowledge file"),
        ("[" * 50_000, "not a knowledge file"),
        ("\0\1\2", "not a text file"),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_or_newer_file_is_refused_and_left_alone(sorts, tmp_path, text, message):
    (tmp_path / "k.json").write_text(text)
    status, _, err = sorts("play full --knowledge k.json --ticks 1 --no-check")
    assert (status, message in err) == (1, True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("k.json", text)]


def test_nothing_is_kept_unless_a_file_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert api.play("full", ticks=5).seen is None
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_teaches_the_opening_and_the_attack(write_tree, tmp_path, encoding):
    report = "sp {tell (state <s> ^expected-attack <a>) (<a> ^tick <t> ^members <n>) --> (write <t> | | <n>)}"
    agent, written = write_tree(rules=report).with_name("agent.soar"), []
    (path := tmp_path / "k.json").write_text(SAMPLE.read_text(), encoding, newline="\r\n")
    result = api.play("full", agent, "bot:idle", ticks=4, knowledge=path, output=written.append)
    assert result.seen["played"] == ["tanks"]  # its weight is 0
    assert "".join(written) == "700 9"
    assert [game.result for game in Knowledge(path).record("full", "bot:idle")] == [
        "loss",
        "win",
        "unfinished",
    ]


def test_each_opponent_has_its_own_record_and_the_player_sees_no_name(tmp_path):
    path = Path(shutil.copy(SAMPLE, tmp_path))
    for opponent, count in (("bot:idle", 2), ("bot:rush", 0)):
        with prepare("full", "full", opponent, knowledge=path) as contest:
            record = contest.players[0].side.strategist.record
        assert [(game.agent, game.played) for game in record] == [("", ())] * count
    assert path.read_bytes() == SAMPLE.read_bytes()  # a game that is abandoned adds nothing


def test_an_opponents_file_has_one_record_however_it_is_named(write_tree, tmp_path, monkeypatch):
    agent = write_tree().with_name("agent.soar")
    monkeypatch.chdir(tmp_path)
    for name in (agent, "agent.soar", "./agent.soar"):
        api.play("full", agent, name, ticks=1, knowledge="k.json")
    assert len(Knowledge(tmp_path / "k.json").record("full", "agent.soar")) == 3


def test_a_match_learns_and_its_games_can_be_played_again(sorts, write_tree, tmp_path):
    write_tree(rules="source lib/production.soar\nsource lib/gather-minerals.soar\n")
    path = Path(shutil.copy(SAMPLE, tmp_path / "k.json"))
    match = api.match("full", ["agent.soar", "bot:idle"], [1, 2], ticks=40, knowledge="k.json")
    assert len(Knowledge(path).record("full", "bot:idle")) == 6
    before, command = path.read_bytes(), shlex.split(match.fixtures[-1].command)
    assert command[-2:] == ["--as-of", "4"]
    _, out, _ = sorts(shlex.join([*command[1:], "--json"]))
    assert json.loads(out)["digest"] == match.games[-1].digest
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "line",
    [
        "match full full bot:idle --knowledge k.json --store s.db",
        "match full full bot:idle --knowledge k.json --csv k.json",
        "play full --knowledge k.json --replay k.json",
        "play full --agent bot:rush --knowledge k.json",
        "play mining --knowledge k.json",
        "play full --as-of 2",
    ],
)
def test_wrong_usage_writes_nothing(sorts, tmp_path, line):
    assert sorts(f"{line} --no-check")[0] == 2
    assert not any(tmp_path.iterdir())
