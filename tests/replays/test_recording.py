import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import asdict

import sorts
from sorts.errors import UserError
from sorts.files import RULES as BUNDLED
from sorts.lab.replays import container, recorder
from sorts.lab.replays.preview import preview
from sorts.lab.replays.reader import Replay
from sorts.lab.replays.records import SCALE, Answered
from sorts.lab.single import prepare
from tests.replays.skirmish import MAP, RULES, SAMPLE, record

GAMES = [("mining", None), ("tanks", "bot:charge"), ("full", "bot:rush")]


@pytest.mark.parametrize(("game", "opponent"), GAMES)
def test_recording_does_not_change_the_game(tmp_path, game, opponent):
    plain, recorded = (
        sorts.play(game, opponent=opponent, seed=3, ticks=300, replay=path) for path in (None, tmp_path / "r")
    )
    assert (recorded.digest, recorded.players) == (plain.digest, plain.players)
    replay = Replay(tmp_path / "r")
    assert (replay.last_tick, replay.ending.digest) == (300, plain.digest)
    assert replay.frame(300).scores == [player.score for player in plain.players]


@pytest.mark.parametrize(("game", "opponent"), GAMES[1:])
def test_every_tick_reads_back_as_it_was(tmp_path, monkeypatch, game, opponent):
    monkeypatch.setattr(recorder, "KEYFRAME_TICKS", 16)
    truths = []
    with prepare(game, None, opponent, 2, ticks=70, seat=1, replay=tmp_path / "r") as contest:
        agent = contest.players[1]
        while not contest.world.over:
            objects = contest.world.everything().copy()
            ids = contest.world.world_ids(1)
            contest.step()
            states = {ids[unit]: (job.name, job.state) for unit, job in agent.side.hands.behaviours.items()}
            truths.append((objects, agent.engine.facts(), agent.side.perception.attended["id"], states))
    replay = Replay(tmp_path / "r")
    assert replay.keyframes == [0, 16, 32, 48, 64]
    for tick, (objects, facts, attended, states) in enumerate(truths):
        frame = replay.frame(tick)
        assert np.allclose(frame.column("objects", "x") / SCALE, objects["x"], atol=0.5 / SCALE)
        assert frame.column("objects", "hp").tolist() == objects["hp"].tolist()
        assert [group["id"] for group in frame.rows("groups") if group["attended"]] == sorted(attended)
        assert {unit: (doing.behaviour, doing.state) for unit, doing in frame.doing.items()} == states
        keys = ("id", "attribute", "value", "link", "acceptable")
        kept = {
            tag: [asdict(fact)[key] for key in keys] for tag, (fact, _) in replay.mind(tick).facts.items()
        }
        # What the last input cut loose is only cleared away by the next decision.
        loose = kept.keys() - {fact["tag"] for fact in facts}
        assert not loose & replay.mind(tick + 1).facts.keys() or tick == 69
        assert all(kept[fact["tag"]] == [fact[key] for key in keys] for fact in facts)


def test_a_preview_with_the_same_vision_gives_the_same_groups(tmp_path):
    sorts.play(
        "full", opponent="bot:rush", seed=1, ticks=900, settings={"attended-groups": 5}, replay=tmp_path / "r"
    )
    replay = Replay(tmp_path / "r")

    def outline(frame):
        return sorted(
            [g[key] for key in ("side", "type", "members", "remembered", "held", "attended")]
            for g in frame.rows("groups")
        )

    frames = [replay.frame(tick) for tick in range(50, 900, 100)]
    assert any(frame.tables["remembered"].size for frame in frames)
    for frame in frames:
        assert outline(preview(replay.header, frame, frame.vision)) == outline(frame)


def test_the_header_holds_what_fixes_the_game_and_no_folder_name(tmp_path):
    record(tmp_path / "r")
    header = Replay(tmp_path / "r").header
    assert (header.game, header.seed, header.players) == ("tanks", "1", ["questions.soar", "bot:idle"])
    assert header.sources == {"questions.soar": RULES.read_text()}
    assert (header.settings["attended-groups"], header.scenario["tiles"]) == (3, [32, 32])
    assert header.scenario["types"]["tank"]["hp"] > 0
    assert str(RULES.parent) not in repr(header)


@pytest.mark.parametrize(("agent", "ticks"), [("bot:charge", 5), (RULES, 0)])
def test_a_bot_and_a_game_of_no_ticks_can_be_recorded(tmp_path, agent, ticks):
    record(tmp_path / "r", agent, ticks, {})
    assert len(Replay(tmp_path / "r").frame(ticks).rows("objects")) == 11


@pytest.mark.parametrize(
    "bot", ["def __init__(self, *_): raise RuntimeError", "def __init__(self, *_): pass"]
)
def test_a_run_that_fails_to_start_leaves_the_old_replay(tmp_path, bot):
    (tmp_path / "bot.py").write_text(f"class Bot:\n    {bot}\n    def act(self, view): raise RuntimeError\n")
    (tmp_path / "r").write_bytes(SAMPLE.read_bytes())
    with pytest.raises((UserError, RuntimeError)):
        record(tmp_path / "r", tmp_path / "bot.py", settings={})
    assert (tmp_path / "r").read_bytes() == SAMPLE.read_bytes()
    assert {path.name for path in tmp_path.iterdir()} <= {"bot.py", "r", "__pycache__"}


def test_only_a_replay_is_overwritten(tmp_path):
    (tmp_path / "mine.soar").write_text("# a day's work")
    for path in (tmp_path / "mine.soar", tmp_path):
        with pytest.raises(UserError, match="not a replay"):
            record(path)
    assert (tmp_path / "mine.soar").read_text() == "# a day's work"
    with pytest.raises(UserError, match="cannot be written: No such file"):
        record(tmp_path / "missing" / "r")
    for ticks in (9, 4):
        record(tmp_path / "my répłay", ticks=ticks)
    assert Replay(tmp_path / "my répłay").last_tick == 4


def test_a_replay_that_outgrows_its_limit_ends_and_the_game_goes_on(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(container, "MAX_BLOCKS", 20)
    assert record(tmp_path / "r", ticks=40).ticks == 40
    replay = Replay(tmp_path / "r")
    assert f"ends before tick {replay.last_tick + 1}: it is over the limit" in capsys.readouterr().err


def test_rules_that_run_away_on_the_first_tick_are_named_and_cost_no_replay(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_EVENTS", 600)
    (tmp_path / "a.soar").write_text("sp {flip (state <s> ^superstate nil -^on) --> (<s> ^on yes)}")
    (tmp_path / "r").write_bytes(SAMPLE.read_bytes())
    with pytest.raises(UserError, match=r"(?s)flip.*over the limit of 600 events"):
        record(tmp_path / "r", tmp_path / "a.soar")
    assert (tmp_path / "r").read_bytes() == SAMPLE.read_bytes()


def test_a_killed_game_opens_up_to_its_last_tick(tmp_path):
    (tmp_path / "bot.py").write_text(
        "import pathlib, time\n"
        "from sorts.model.actions import no_actions\n"
        "class Bot:\n"
        "    def __init__(self, *_): pass\n"
        "    def act(self, view):\n"
        "        if view.tick == 30:\n"
        "            pathlib.Path('there').touch()\n"
        "            time.sleep(60)\n"
        "        return no_actions(len(view.objects))\n"
    )
    command = ["play", "tanks", "--agent", RULES, "--opponent", "bot.py", "--map", MAP, "--replay", "r"]
    with subprocess.Popen([sys.executable, "-m", "sorts", *command], cwd=tmp_path) as process:
        while not Path(tmp_path, "there").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGKILL)
    replay = Replay(tmp_path / "r")
    assert (replay.last_tick, replay.ending) == (29, None)
    assert replay.frame(29).doing


@pytest.mark.parametrize(
    ("agent", "engine", "needs"),
    [
        (RULES, "soar", "soar_sml"),
        (BUNDLED / "examples" / "experta_tanks.py", "native", "experta"),
        (f"sorts2006:{Path(__file__).parents[1] / 'original' / 'agents' / 'game2.soar'}", "native", "sorts"),
    ],
)
def test_other_engines_and_links_are_recorded_too(tmp_path, agent, engine, needs):
    if find_spec(needs) is None:
        pytest.skip(f"{needs} is not installed")
    heard = {}

    def listener(kind, event):
        if kind == "command":
            heard[event["node"]] = event["status"]

    sorts.play("tanks", agent, "bot:idle", ticks=30, engine=engine, listener=listener, replay=tmp_path / "r")
    replay = Replay(tmp_path / "r")
    kept = {event.node: event.status for _, _, event in replay.thoughts(30) if isinstance(event, Answered)}
    assert heard and all(kept.get(node, "running") == status for node, status in heard.items())
    assert replay.frame(29).doing
