import json
import subprocess
import sys

import pytest

from sorts.errors import UsageError, UserError
from sorts.lab.replays.reader import Replay
from sorts.lab.replays.records import Decided
from sorts.lab.single import prepare
from sorts.lab.why.conditions import match
from sorts.lab.why.explanation import explain
from tests.replays.skirmish import SAMPLE, SETTINGS, record


@pytest.fixture(scope="module")
def replay(tmp_path_factory):
    path = tmp_path_factory.mktemp("why") / "r"
    record(path, ticks=300)
    return Replay(path)


def why(replay, rule, tick):
    explanation = explain(replay, rule, tick)
    return explanation.verdict, "\n".join(explanation.lines())


def played(tmp_path, rules, settings=SETTINGS):
    (tmp_path / "a.soar").write_text("soar wait-snc on\n" + rules)
    record(tmp_path / "r", tmp_path / "a.soar", 3, settings)
    return Replay(tmp_path / "r")


def test_no_match_marks_the_first_failing_condition_and_gives_the_nearest_values(replay):
    explanation = explain(replay, "big-army", 1)
    assert explanation.verdict == "no-match"
    assert [(step.text, step.count) for step in explanation.conditions] == [
        ("(state <s> ^in.group <g>)", 3),
        ("(<g> ^side own)", 2),
        ("(<g> ^members > 10)", 0),
        ("(<g> ^type tank)", None),
    ]
    assert (
        "^members > 10"
        in replay.header.sources["questions.soar"].split("\n")[explanation.conditions[2].line - 1]
    )
    assert (
        "^members 6)  written by the middleware on tick 0"
        in explanation.sections["At the marked condition"][1]
    )


def test_a_negation_shows_what_blocks_it(replay):
    verdict, text = why(replay, "calm", 7)
    assert verdict == "no-match"
    assert ">>     0  -(<out> ^attack.status running)" in text
    assert "^status running)  written by the middleware on tick 5" in text


def test_a_fact_that_has_gone_says_when_and_why(replay):
    assert "(S1 ^calm yes) was removed on tick 5: retracted." in why(replay, "rest", 7)[1]


def test_a_missing_fact_names_the_rules_that_could_make_it(replay):
    assert "Rules that make ^calm: calm." in why(replay, "rest", 7)[1]


def test_a_match_says_where_its_facts_came_from(replay):
    verdict, text = why(replay, "rest", 2)
    assert verdict == "holds"
    assert "(S1 ^calm yes)  made by calm on tick 0; lasts while that matches" in text


def test_a_loser_names_the_winner_and_the_preference(replay):
    verdict, text = why(replay, "dither", 5)
    assert verdict == "lost"
    assert "lost to strike" in text and "from prefer-strike" in text


@pytest.mark.parametrize(
    ("mine", "theirs", "words"),
    [
        ("+ -", "+", "it was rejected by"),
        ("+ ~", "+", "it was prohibited by"),
        ("+", "+ !", "was required by"),
        ("+", "+ >", "was best, by"),
        ("+ <", "+", "it was worst, by"),
        ("+", "+", "in a tie impasse with b"),
    ],
)
@pytest.mark.parametrize("tick", [0, 2])
def test_each_preference_that_can_decide_is_named(tmp_path, mine, theirs, words, tick):
    rule = "sp {{{0} (state <s> ^superstate nil) --> (<s> ^operator <o> {1}) (<o> ^name {0})}}\n"
    verdict, text = why(played(tmp_path, rule.format("a", mine) + rule.format("b", theirs)), "a", tick)
    assert verdict == "lost" and words in text


@pytest.mark.parametrize("rule", ["wander", "wander*apply"])
def test_a_refusal_is_told_to_the_proposer_and_the_applier(replay, rule):
    verdict, text = why(replay, rule, 3)
    assert verdict == "refused"
    assert "^x 9000 ^y 10, given on tick 3: refused, off-map ^x. The point is outside the map." in text


def test_a_selected_operator_tells_how_its_command_ended(replay):
    verdict, text = why(replay, "strike", 5)
    assert verdict == "selected" and "given on tick 5: complete on tick" in text


def test_the_nearest_firings_are_found_across_keyframes(replay):
    assert (explain(replay, "wander", 299).previous, explain(replay, "wander", 0).next) == (3, 3)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"attended-groups": 3}, "attended-groups was 3"), ({"view-width": 300}, "outside the viewfield")],
)
def test_an_unattended_group_is_pointed_out(tmp_path, settings, cause):
    record(tmp_path / "r", settings=settings)
    verdict, text = why(Replay(tmp_path / "r"), "spot-marine", 1)
    assert verdict == "unattended" and "1 enemy marine at (480, 480)" in text and cause in text


def test_a_foe_that_is_unattended_is_pointed_out(tmp_path):
    record(tmp_path / "r", settings=SETTINGS | {"attended-groups": 1})
    verdict, text = why(Replay(tmp_path / "r"), "strike", 6)
    assert verdict == "unattended" and "2 enemy tank" in text


def test_a_merged_group_is_pointed_out(replay):
    verdict, text = why(replay, "trio", 1)
    assert verdict == "merged" and "grouping-radius 64 merged it into group" in text


def test_a_group_merged_by_owner_is_pointed_out(tmp_path):
    record(tmp_path / "r", settings={"grouping-radius": 300, "owner-grouping": True})
    verdict, text = why(Replay(tmp_path / "r"), "spot-marine", 1)
    assert verdict == "merged" and "owner-grouping merged it" in text


def test_a_misspelt_attribute_is_not_blamed_on_attention(tmp_path):
    rules = "sp {a (state <s> ^io.input-link.group <g>) (<g> ^tpye marine) --> (<s> ^x y)}"
    verdict, text = why(played(tmp_path, rules), "a", 1)
    assert verdict == "no-match" and "no ^tpye. Did you mean type?" in text


def test_generated_rules_can_be_asked_about(tmp_path):
    replay = played(tmp_path, "gp {a (state <s> ^io.input-link.game.tick [1 2]) --> (<s> ^x y)}")
    assert [why(replay, rule, 2)[0] for rule in ("a*1", "a*2")] == ["no-match", "fired"]


def test_the_conditions_agree_with_the_engine_on_a_whole_agent(tmp_path):
    with prepare("full", None, "bot:rush", 1, ticks=400, replay=tmp_path / "r") as contest:
        while not contest.world.over:
            contest.step()
    rules, compared = list(contest.entrants[0].program.rules.values()), 0
    replay = Replay(tmp_path / "r")
    for _, mind, event in replay.thoughts(399):
        # Only a decision that changes nothing finds the matches settled.
        if isinstance(event, Decided) and event.winner is None and len(event.stack) == 1 and compared < 8:
            facts = [
                {name: getattr(fact, name) for name in fact.__struct_fields__}
                for fact, _ in mind.facts.values()
            ]
            live = [firing.fired.rule for firing in mind.firings.values()]
            for number, rule in enumerate(rules):
                if ":o-support" not in rule.flags:
                    assert match(rule, facts).matches == live.count(number), rule.name
            compared += 1
    assert compared == 8


def test_wrong_questions_get_clear_answers(replay, tmp_path):
    with pytest.raises(UsageError, match=r"no rule 'strik'.*nearest are: strike"):
        explain(replay, "strik", 1)
    with pytest.raises(UsageError, match=f"ticks 0 to {replay.last_tick}"):
        explain(replay, "strike", 9999)
    record(tmp_path / "r", "bot:charge", 1, {})
    with pytest.raises(UserError, match="bot:charge has no Soar rules"):
        explain(Replay(tmp_path / "r"), "strike", 0)


def test_the_command_line():
    def run(*arguments):
        command = [sys.executable, "-m", "sorts", "why", *arguments, "--tick", "5"]
        return subprocess.run(command, capture_output=True, text=True, timeout=60)

    assert json.loads(run(SAMPLE, "dither", "--json").stdout)["verdict"] == "lost"
    failed = run(__file__, "dither")
    assert (
        failed.returncode == 1
        and "this is not a replay" in failed.stderr
        and "Traceback" not in failed.stderr
    )
