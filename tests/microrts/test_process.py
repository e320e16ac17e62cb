"""Setting the engine up, and losing it."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from sorts.cli.setup import setup
from sorts.errors import MissingExtraError, UserError
from sorts.games.microrts import install, process
from sorts.model.actions import no_actions

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it uses signals and /proc")


def tick(world):
    world.step([no_actions(2)] * 2)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize(
    ("blow", "message"), [("SIGKILL", "died of signal 9"), ("SIGSTOP", "no answer for 0.5 s")]
)
def test_a_dead_or_hung_engine_ends_its_game_and_not_the_next(game, monkeypatch, blow, message):
    world = game("W.w")
    os.kill(world.engine.child.pid, getattr(signal, blow))
    with monkeypatch.context() as patch, pytest.raises(process.EngineError, match=message):
        patch.setattr(process, "TIMEOUT", 0.5)
        tick(world)
    assert not is_running(world.engine.child.pid)
    world.close()
    tick(following := game("W.w"))
    assert following.tick == 1


def test_the_engine_ends_with_a_parent_that_is_killed(engine):
    process.end_spare()
    code = "from sorts.games.microrts.process import *; print(EngineProcess().child.pid, flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as parent:
        pid = int(parent.stdout.readline())
        parent.kill()
    deadline = time.monotonic() + 60
    while is_running(pid) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not is_running(pid)


def test_setup_fetches_nothing_when_the_engine_is_there(engine, monkeypatch, capsys):
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: pytest.fail("it ran pip"))
    setup("microrts")
    assert str(engine) in capsys.readouterr().out


def test_a_missing_or_changed_engine_is_not_run(engine, monkeypatch, tmp_path):
    monkeypatch.setattr(install, "home", lambda: tmp_path / "engine")
    with pytest.raises(MissingExtraError, match=r"not installed.*sorts setup microrts"):
        install.installed()
    for name in (*install.JARS, "maps/a.xml"):
        (tmp_path / "engine" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "engine" / name).write_text("something else")
    with pytest.raises(MissingExtraError, match="damaged"):
        install.installed()


@pytest.mark.parametrize(("status", "message"), [(1, "no route"), (0, "does not hold the pinned engine")])
def test_a_bad_download_installs_nothing(monkeypatch, tmp_path, status, message):
    monkeypatch.setattr(install, "home", lambda: tmp_path / "engine")
    monkeypatch.setattr(
        subprocess, "run", lambda *_, **__: subprocess.CompletedProcess([], status, "", "no route")
    )
    with pytest.raises(UserError, match=message):
        install.install()
    assert not list(tmp_path.iterdir())


def test_a_java_that_cannot_start_is_named_by_setup_and_by_a_game(game, monkeypatch, tmp_path, capsys):
    process.end_spare()
    (library := tmp_path / "lib" / "server" / "libjvm.so").parent.mkdir(parents=True)
    library.write_text("damaged")
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    for attempt in (lambda: setup("microrts"), lambda: game("W.w")):
        with pytest.raises(UserError, match=r"Java could not start: .*libjvm\.so.*\n.*JAVA_HOME"):
            attempt()
    assert "ready" not in capsys.readouterr().out


def test_setup_says_how_to_get_what_is_missing(engine, monkeypatch):
    import jpype

    def no_java():
        raise jpype.JVMNotFoundException

    monkeypatch.setattr(jpype, "getDefaultJVMPath", no_java)
    with pytest.raises(MissingExtraError, match="default-jre-headless"):
        setup("microrts")
    monkeypatch.setattr(install, "find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match=r"\[microrts\]"):
        setup("microrts")
