import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

import sorts
from sorts.errors import UserError
from sorts.files import MAPS
from sorts.lab.matches.fixture import Competitor, Fixture, Venue
from sorts.lab.matches.store import Store

# It logs each game that it starts. While `gate` holds a number, it stalls in the game after that many.
LOGGER = """
import time
from pathlib import Path
from sorts.model.actions import no_actions

class Bot:
    def __init__(self, setting, seed):
        log, gate = Path("log"), Path("gate")
        if gate.exists() and len(log.read_text().split()) == int(gate.read_text()):
            time.sleep(600)
        log.write_text(f"{log.read_text()} {seed}")

    def act(self, view):
        return no_actions(len(view.objects))
"""


def stored():
    with closing(sqlite3.connect("games.db")) as db:
        tables = db.execute("SELECT name FROM sqlite_master").fetchall()
        return db.execute("SELECT count(*) FROM games").fetchone()[0] if tables else 0


@pytest.mark.skipif(os.name != "posix", reason="It sends signals")
def test_a_stopped_or_killed_match_resumes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("logger.py").write_text(LOGGER)
    Path("log").touch()
    words = [
        "match",
        "mining",
        "logger.py",
        "--seeds=1-6",
        "--ticks=3",
        "--store=games.db",
        "--json",
        "--timeout=600",
    ]
    for games, stop, status in ((2, signal.SIGINT, 130), (4, signal.SIGKILL, -9)):
        Path("gate").write_text(str(games))
        process = subprocess.Popen(
            [sys.executable, "-m", "sorts", *words],
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
        )
        try:
            deadline = time.monotonic() + 300
            while stored() < games and process.poll() is None and time.monotonic() < deadline:
                time.sleep(0.1)
            process.send_signal(stop)
            # The pipe closes only once the child that plays has gone too.
            assert b"Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()
        assert (process.returncode, stored()) == (status, games)
    Path("gate").unlink()
    found = json.loads(subprocess.check_output([sys.executable, "-m", "sorts", *words], timeout=300))
    assert (found["reused"], [game["seed"] for game in found["games"]]) == (4, [1, 2, 3, 4, 5, 6])
    log = Path("log").read_text().split()
    assert len(log) == len(set(log)) == 6


def test_any_change_makes_it_another_game(miner):
    for name in ("mining.toml", "orts.toml"):
        Path(name).write_text((MAPS / name).read_text("utf-8"), "utf-8")

    def key(settings=None, ticks=10, seed=1):
        venue = Venue.load("mining", "mining.toml", ticks, "native")
        return Fixture(venue, (Competitor.load(miner, "native", settings),), seed, 0).key

    def edit(name, old, new):
        text = Path(name).read_text("utf-8")
        Path(name).write_text(text.replace(old, new, 1), "utf-8")
        return key()

    assert key({"grouping_radius": "48.0"}) == key({"grouping-radius": 48})
    keys = [key(), key(ticks=11), key(seed=2), key({"crew": 3}), key({"grouping-radius": 48})]
    keys += (
        edit(miner, "^rank 1", "^rank 2"),
        edit("send.soar", "\n", "\nsp {more (state <s>) --> (<s> ^a b)}"),
    )
    keys += edit("mining.toml", "ticks = ", "ticks = 1"), edit("orts.toml", "hp = ", "hp = 1")
    assert len(set(keys)) == len(keys)


def test_a_changed_module_beside_a_python_player_counts(tmp_path):
    (player := tmp_path / "bot.py").write_text("import beside\nclass Bot: ...")
    marks = set()
    for text in ("A = 1", "A = 22"):
        (tmp_path / "beside.py").write_text(text)
        marks.add(Competitor.load(player, "native").fingerprint)
    assert len(marks) == 2


def test_a_module_that_changes_during_a_match_ends_it(tmp_path):
    (beside := tmp_path / "beside.py").write_text(
        f"{LOGGER.split('class')[0]}class Bot:\n"
        "    def __init__(self, *_): Path(__file__).write_text('')\n"
        "    def act(self, view): return no_actions(len(view.objects))"
    )
    (player := tmp_path / "bot.py").write_text("from beside import Bot")
    with pytest.raises(UserError, match=f"{beside.name} changed"):
        sorts.match("mining", player, "1-2", ticks=1)


def test_version_1_opens(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as db:
        db.executescript(Path(__file__).with_name("store-1.sql").read_text())
    with closing(Store(tmp_path / "old.db")) as store:
        assert (store.get("won").winner, store.get("won").players[0].score) == (0, 5)
        assert store.get("hung").forfeit.hung


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("CREATE TABLE notes (text)", "another program's"),
        ("PRAGMA application_id = 1397707348; PRAGMA user_version = 2", "later version"),
        (None, "not a database"),
    ],
)
def test_another_file_is_left_alone(tmp_path, script, message):
    path = tmp_path / "mine"
    if script is None:
        path.write_text("My notes")
    else:
        with closing(sqlite3.connect(path)) as db:
            db.executescript(script)
    before = path.read_bytes()
    with pytest.raises(UserError, match=message):
        sorts.match("mining", "bot:idle", [1], store=path)
    assert path.read_bytes() == before
