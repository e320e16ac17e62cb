"""Files that release 0.1.0 wrote, which every later release must open whole. Do not write them again.

sorts play full --opponent bot:rush --seed 1 --ticks 270 --replay full.sorts
sorts tune mining --vary grouping-radius=0,48 --seeds 1-2 --confirm 3-4 --ticks 100 --store study.db --save study.toml
"""

import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import sorts
from sorts.lab.matches.store import Store
from sorts.lab.replays.reader import Replay
from sorts.lab.why.explanation import explain
from sorts.viewer.gif import gif
from sorts.viewer.page import page
from tests.released.reading import reading

HERE = Path(__file__).parent


def rows(path):
    with closing(sqlite3.connect(path)) as db:
        return dict(db.execute("SELECT key, result FROM games"))


def within(old, new):
    """Whether all of `old` is in `new`, which may have more keys."""
    if isinstance(old, dict):
        return all(within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return all(within(*pair) for pair in zip(old, new, strict=True))
    return old == new


def test_a_replay_reads_as_its_own_release_read_it():
    replay = Replay(HERE / "full.sorts")
    assert reading(replay) == {
        "ticks": 270,
        "world": "0b3cbb35b30dc91d",
        "events": 7323,
        "facts": 574,
        "rules": 123,
        "samples": 39,
        "digest": "17d111fdbdc7cb28",
    }
    verdicts = Counter(explain(replay, rule.name, 260).verdict for rule in replay.header.rules[::8])
    assert verdicts == {"no-match": 15, "holds": 1}
    assert 'id="data-ticks-256"' in page(replay)
    assert gif(replay, 260).startswith(b"GIF")


def test_a_study_keeps_its_games_and_its_settings_still_apply(tmp_path):
    path = Path(shutil.copy(HERE / "study.db", tmp_path))
    old = rows(path)
    assert len(old) == 10
    with closing(Store(path)) as store:
        assert all(within(json.loads(text), store.get(key).to_dict()) for key, text in old.items())
    found = sorts.match("mining", "mining", [1], ticks=5, settings=HERE / "study.toml", store=path)
    assert "grouping-radius=48" in found.worst
    assert old.items() < rows(path).items()
