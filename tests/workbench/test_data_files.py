"""Mistakes between rules and their data files are named, by `check` and after a game."""

import pytest

from tests.workbench.test_check import findings

PATROL = """#@formation hook.toml
source lib/drill.soar
sp {watch
   :o-support
   (state <s> ^superstate nil ^in.group <g> -^itinerary)
   (<g> ^side own ^kind soldier ^id <id>)
-->
   (<s> ^itinerary <i>)
   (<i> ^group <id> ^formation hook ^order <a>)
   (<a> ^step 1 ^duty patrol ^x 200 ^y 100)}
"""
BUILDER = """#@strategies plans.toml
source lib/strategy.soar
source lib/production.soar
source lib/bases.soar
sp {lay-out (state <s> ^superstate nil) --> (<s> ^template guarded)}
"""
PLANS = """[strategies.few]
weight = 1
time = 600
goals = [{ worker = 8 }]
[strategies.many]
weight = 3
time = 900
goals = [{ worker = 16 }]
"""


@pytest.fixture(autouse=True)
def data_files(tmp_path):
    (tmp_path / "hook.toml").write_text("ranks = 2")
    (tmp_path / "plans.toml").write_text(PLANS)


@pytest.mark.parametrize(
    "text",
    [
        PATROL,
        BUILDER,
        "# @author me\nsp {own (state <s> ^superstate nil) --> (<s> ^formation x ^template y)}",
    ],
)
def test_sound_rules_have_no_findings(tmp_path, text):
    assert findings(tmp_path, text) == []


@pytest.mark.parametrize(
    ("text", "right", "wrong", "message"),
    [
        (PATROL, "^formation hook", "^formation Hook", "Did you mean hook?"),
        (PATROL, "#@formation hook.toml", "", "Load it with `#@formation FILE`."),
        (PATROL, "#@formation", "#@formaton", "Did you mean #@formation?"),
        (PATROL, "#@formation", "# @formation", "Did you mean #@formation?"),
        (PATROL, "^duty patrol", "^duty patorl", "Did you mean patrol?"),
        (PATROL, "^step 1", "", "needs a ^step"),
        (BUILDER, "guarded", "gaurded", "Did you mean guarded?"),
        (BUILDER, "#@strategies plans.toml", "", "no tree to play from"),
    ],
)
def test_check_names_the_mistake(tmp_path, text, right, wrong, message):
    assert message in findings(tmp_path, text.replace(right, wrong))[0][2]


@pytest.mark.parametrize(("name", "hinted"), [("hok.toml", True), ("hook", True), ("camp.toml", False)])
def test_only_a_like_name_is_offered_for_a_missing_file(sorts, tmp_path, name, hinted):
    (tmp_path / "a.soar").write_text(PATROL.replace("hook.toml", name))
    said = sorts("check", "a.soar").err
    assert ("Did you mean hook.toml?" in said) == ("Did you mean" in said) == hinted


def test_the_summary_quotes_a_refused_parameter(sorts, tmp_path):
    (tmp_path / "a.soar").write_text(PATROL.replace("^formation hook", "^formation hok"))
    played = sorts("play", "tanks", "--agent", "a.soar", "--map", "skirmish.toml", "--ticks", 3)
    assert "(first: queue ^formation hok)" in played.out


def test_the_summary_marks_only_the_ally(sorts):
    played = sorts("play", "full", "--map", "allied.toml", "--ally", "bot:idle", "--seat", 1, "--ticks", 1)
    assert played.out.count("(ally)") == played.out.count("bot:idle (ally)") == 1


@pytest.mark.parametrize("seed", range(4))
def test_why_tells_openings_apart_and_shows_the_chosen_one(sorts, tmp_path, seed):
    (tmp_path / "a.soar").write_text(BUILDER)
    sorts("play", "full", "--agent", "a.soar", "--seed", seed, "--ticks", 1, "--replay", "g.sorts")
    said = sorts("why", "g.sorts", "strategy*propose*opening", "--tick", 0).out
    chosen, other = ("few", "many") if "adopt ^strategy few" in said else ("many", "few")
    assert f"^strategy {chosen}) was selected" in said and f"^strategy {other}) lost to" in said
    assert f"^strategy {other}" not in said.partition("What it made")[2]
    assert ("by chance" in said) == (chosen == "few")
