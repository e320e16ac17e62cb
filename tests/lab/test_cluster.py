import subprocess
import sys
from pathlib import Path

import pytest

import sorts
from sorts.errors import MissingExtraError
from sorts.files import MAPS


@pytest.fixture
def cluster(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("workers")
    loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, processes=False, scheduler_port=0, **loopback) as scheduler:
        words = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        words += [
            "--no-nanny",
            "--no-dashboard",
            "--nthreads=1",
            "--host=127.0.0.1",
            "--dashboard-address=127.0.0.1:0",
        ]
        workers = [
            subprocess.Popen([*words, f"--name=w{n}", "--local-directory=."], cwd=folder) for n in (0, 1)
        ]
        try:
            scheduler.wait_for_workers(2, timeout=120)
            yield scheduler, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_files_travel_and_a_killed_worker_loses_nothing(cluster, miner):
    scheduler, workers = cluster
    for name in ("mining.toml", "orts.toml"):
        Path(name).write_text((MAPS / name).read_text("utf-8"), "utf-8")
    options = {"map": "mining.toml", "ticks": 40}
    expected = [sorts.play("mining", miner, seed=seed, **options).digest for seed in range(12)]
    interrupted = []

    def sabotage(done, total):
        for file in [*Path().glob("*.soar"), *Path().glob("*.toml")]:
            file.unlink()
        busy = [worker.name for worker in list(scheduler.scheduler.workers.values()) if worker.processing]
        if done >= 2 and busy and not interrupted:
            workers[int(busy[0][1])].kill()
            interrupted.append(done)

    found = sorts.match(
        "mining", miner, range(12), cluster=scheduler.scheduler_address, progress=sabotage, **options
    )
    assert interrupted[0] < 12
    assert [game.digest for game in found.games] == expected
    assert len(scheduler.scheduler.workers) == 1


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(MissingExtraError, match=r'pip install "\.\[cluster\]"'):
        sorts.match("mining", "bot:idle", [1], cluster="tcp://127.0.0.1:0")
