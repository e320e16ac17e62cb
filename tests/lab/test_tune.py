import json
import re
import shlex
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import pytest

import sorts
from sorts.errors import UsageError
from sorts.lab.tuning.search import search
from sorts.lab.tuning.space import read_axes
from sorts.lab.tuning.subject import Subject


def test_a_grid_finds_confirms_reports_and_resumes(miner, command):
    Path(name := "<b>é.soar").write_text(
        Path(miner).read_text().replace("crew 20", "crew 1").replace("How", "<script>")
    )
    words = [
        "tune",
        "mining",
        "--agent",
        name,
        "--vary=crew=1,12",
        "--vary=mood",
        "--seeds=1-2",
        "--confirm=11-16",
    ]
    words += ["--ticks=170", "--set=grouping-radius=300"]
    status, out, _ = command(*words, "--json")
    found = json.loads(out)
    assert (status, found["confirmed"], found["reused"], len(found["trials"])) == (0, True, 0, 4)
    assert found["options"] == "--set grouping-radius=300 --set crew=12 --set mood=calm"

    play = "play", "mining", "--agent", name, "--ticks=170", "--json"
    ways = shlex.split(found["options"]), ["--settings", found["settings_file"]]
    games = [json.loads(command(*play, f"--seed={seed}", *way)[1]) for seed, way in enumerate(ways, 1)]
    assert sum(game["players"][0]["score"] for game in games) == 2 * found["best"]["mean"]

    page = Path(found["report"]).read_text("utf-8")
    assert page.count("<svg") == 2 * 3 + 1
    assert "&lt;b&gt;é.soar" in page
    assert not re.search(r'<script|<b>é|src=|href="(?!#)', page)

    # The untuned agent is also a point of the grid, and its two games count once.
    assert "22 games, 20 from the store" in command(*words)[1]
    assert len(list(Path("sorts-tuning").glob("*.html"))) == 1


def test_a_longer_search_retraces_a_shorter_one(miner):
    pytest.importorskip("pandas")
    options = {"vary": {"crew": None, "grouping-radius": "0.0..90"}, "seeds": [1], "ticks": 1}
    short, long = (sorts.tune("mining", miner, trials=trials, **options) for trials in (14, 18))
    assert [trial.point for trial in short.trials] == [trial.point for trial in long.trials][:14]
    assert long.reused >= 15
    assert not long.confirmed
    assert "the same score" in long.advice
    games = long.to_pandas()
    assert set(games[games.stage == "search"].seed) == {1}
    assert set(games[games.stage == "fresh-best"].seed) == {2, 3}
    assert long.to_pandas("trial").set_crew[0] == long.settings["crew"]
    long.to_html("report.html")
    assert "The search" in Path("report.html").read_text("utf-8")


def test_the_search_climbs():
    axes = read_axes(["grouping-radius=0..1000", "neutrals"], {}, ())

    def judge(points):
        misses = [
            abs(point["grouping-radius"] - 700) + 300 * (point["neutrals"] != "none") for point in points
        ]
        return [
            SimpleNamespace(point=point, objective=-miss) for point, miss in zip(points, misses, strict=True)
        ]

    trials = search(axes, 48, judge)
    assert max(trial.objective for trial in trials) > -30
    blind = -(290 + 200)  # the mean of even draws
    assert fmean(trial.objective for trial in trials[12:]) > 0.7 * blind


@pytest.mark.parametrize(
    ("vary", "expected"),
    [
        ("Grouping_Radius = 64, 0, 64.0", {"grouping-radius": (0, 64)}),
        ("grouping-radius=0..1:3", {"grouping-radius": (0, 0.5, 1)}),
        ("attended-groups=all,2", {"attended-groups": (2, 100_000)}),
        ("focus=1,2|3,4", {"focus": ((1, 2), (3, 4))}),
        ("attended-groups=1.0..4:3", {"attended-groups": (1, 2, 4)}),
        ("mining-learning", {"mining-learning": (False, True)}),
        ("tunables", {"crew": (1, 6, 10, 15, 20), "mood": ("calm", "keen")}),
        ("m*", {"mood": ("calm", "keen")}),
        ({"crew": range(2, 4)}, {"crew": (2, 3)}),
    ],
)
def test_values_are_read_as_people_write_them(miner, vary, expected):
    axes = read_axes(vary, Subject(miner, "native", {}).tunables, ())
    assert {axis.key: axis.values for axis in axes} == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vary": "crow"}, "Did you mean crew"),
        ({"vary": "crew=0..30"}, "from 1 to 20"),
        ({"vary": "crew=9..3"}, "LOW..HIGH"),
        ({"vary": "crew=1..9:999999999"}, "LOW..HIGH"),
        ({"vary": "crew=1.0..9"}, "whole number"),
        ({"vary": "attended-groups=1.5..9", "trials": 3}, "whole number"),
        ({"vary": "owner-grouping=0..1"}, "takes a list"),
        ({"vary": "focus"}, "which values"),
        ({"vary": "x*"}, "No free tunable"),
        ({"vary": "crew", "settings": {"CREW": 2}}, "both set and varied"),
        ({"vary": ["view-width=1..900:50", "grouping-radius=0..900:50"]}, "--trials"),
        ({"confirm": "10-12"}, "must be fresh"),
        ({"trials": 0}, "trials must"),
        ({"agent": "bot:idle"}, "Only a rule agent"),
    ],
)
def test_wrong_usage_is_explained_before_any_game(miner, options, message):
    with pytest.raises(UsageError, match=message):
        sorts.tune("mining", ticks=1, **{"agent": miner, **options})
    assert not Path("sorts-tuning").exists()
