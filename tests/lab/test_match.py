import csv
import json
import shlex
from pathlib import Path

import pytest

import sorts
from sorts.lab.matches.standings import Outing, margin
from sorts.lab.result import Forfeit, PlayerResult, Result

FAULTY = """
import os, time
from sorts.model.actions import no_actions

class Bot:
    def __init__(self, setting, seed):
        print("chatter")

    def act(self, view):
        if view.tick == 2:
            {}
        return no_actions(len(view.objects))
"""


def test_any_number_of_jobs_plays_the_games_that_play_does(command, tmp_path):
    sheet = tmp_path / "new folder" / "games.csv"
    players = "bot:charge", "bot:idle"
    status, out, _ = command(
        "match", "tanks", *players, "--seeds=4,2", "--ticks=60", "--jobs=2", "--json", "--csv", sheet
    )
    found = json.loads(out)
    alone = [
        sorts.play("tanks", *players, seed, ticks=60, seat=seat).digest for seed in (4, 2) for seat in (0, 1)
    ]
    assert status == 0
    assert [game["digest"] for game in found["games"]] == alone
    assert [(row["name"], row["games"]) for row in found["table"]] == [(name, 4) for name in players]
    with sheet.open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["digest"] for row in rows] == alone
    assert json.loads(command(*shlex.split(rows[3]["command"])[1:], "--json")[1])["digest"] == alone[3]


def test_two_versions_are_told_apart_early(miner):
    pytest.importorskip("pandas")
    Path("=old.soar").write_text(Path(miner).read_text())
    found = sorts.match(
        "mining", [miner, "=old.soar"], "1-50", ticks=170, settings={"crew": 1}, stop_early=True
    )
    assert found.stopped_early
    assert found.comparison.better == 1
    assert found.comparison.high < 0
    games = found.to_pandas()
    means = games.groupby("agent").score.mean()
    assert means[miner] - means["=old.soar"] == pytest.approx(found.comparison.difference)
    assert found.worst in set(games[games.score == games[games.agent == miner].score.min()].command)
    found.to_csv("games.csv")
    assert ",'=old.soar," in Path("games.csv").read_text("utf-8")


def test_a_player_that_fails_forfeits_and_the_rest_go_on(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    faults = {"raises.py": "1 / 0", "hangs.py": "time.sleep(600)", "dies.py": "os._exit(7)"}
    for name, fault in faults.items():
        Path(name).write_text(FAULTY.format(fault))
    status, out, err = command(
        "match", "mining", *faults, "bot:idle", "--seeds=3", "--ticks=5", "--timeout=2", "--json"
    )
    found = json.loads(out)
    assert status == 0
    assert [(row["forfeits"], row["wins"]) for row in found["table"]] == [(1, 0), (1, 0), (1, 0), (0, 1)]
    for lapse, words in zip(found["forfeits"], ("ZeroDivisionError", "over 2 s", "status 7"), strict=True):
        assert words in lapse["reason"]
        assert lapse["command"] in err
    status, _, err = command(*shlex.split(found["forfeits"][0]["command"])[1:])
    assert (status, err.count("raises.py:11: ZeroDivisionError")) == (1, 1)


def test_the_opponent_is_blamed_from_either_seat(tmp_path):
    (faulty := tmp_path / "faulty.py").write_text(FAULTY.format("1 / 0"))
    found = sorts.match("tanks", ["bot:idle", faulty], [1], ticks=5)
    assert [(row.wins, row.forfeits) for row in found.table] == [(2, 0), (0, 2)]
    assert [(row["points"], row["forfeit_by"]) for row in found.rows()] == [(1, "opponent")] * 2


@pytest.mark.parametrize("order", [1, -1])
def test_a_crash_does_not_beat_an_honest_defeat(order):
    def outing(scores, forfeit=None):
        players = [PlayerResult("", score) for score in scores]
        winner = int(scores[0] < scores[1]) if forfeit is None else 1 - forfeit.player
        return [Outing.of(Result("tanks", 1, 0, 0, winner, "", None, players, None, forfeit))]

    crashed, spared = outing((0, 0), Forfeit(0, "")), outing((0, 0), Forfeit(1, ""))
    lost, won = outing((1, 5)), outing((5, 1))
    pairs = (crashed, lost), (crashed, won), (spared, won), (spared, lost), (won, lost)
    assert [order * margin(*pair[::order], "lead") for pair in pairs] == [0, -4, 0, 4, 8]


@pytest.mark.parametrize("words", ["match mining --csv send.soar miner.soar", "tune mining --save send.soar"])
def test_an_output_does_not_replace_rules(command, miner, words):
    before = Path("send.soar").read_text()
    status, _, err = command(*words.split(), "--seeds=1", "--ticks=1")
    assert (status, Path("send.soar").read_text()) == (2, before)
    assert "would be overwritten" in err


def test_settings_may_be_a_file_and_only_games_that_count_are_said_to_be_stored(miner):
    Path("few.toml").write_text("crew = 1\r\n", "utf-16")
    options = {"ticks": 170, "settings": "few.toml", "store": "kept.db"}
    sorts.match("mining", [miner, miner], "1-14", **options)
    found = sorts.match("mining", [miner, miner], "1-14", stop_early=True, jobs=4, **options)
    assert found.worst.endswith("--set crew=1")
    assert found.stopped_early
    assert found.reused == len(found.games)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("tanks bot:idle", "Name at least two"),
        ("tanks bot:idle bot:idle --seeds 9-1", "FIRST-LAST: 1-9"),
        ("mining bot:idle --csv /dev/null/games.csv", "cannot be written"),
        ("tanks bot:idle bot:idle --seeds 1-99999999999", "limit"),
        ("mining bot:idle --against bot:idle", "alone"),
        ("mining bot:idle --measure lead", "must be score"),
        ("mining bot:idle --timeout 0", "above 0"),
        ("mining bot:idle --store same --csv ./same", "overwritten"),
    ],
)
def test_wrong_usage_is_explained(command, words, message):
    status, out, err = command("match", *words.split())
    assert (status, out) == (2, "")
    assert message in err
