"""Files as people save and type them."""

import json
import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from sorts.files import MAPS, read_text

FILES = {
    "zoë.soar": "# Stratégie\nsource lib/send.soar\nsource parts\\attaque.soar\n",
    "parts/attaque.soar": """#@tunable crew 5 1..5
sp {attack (state <s> ^superstate nil ^in <in>) (<in> ^group <g> ^tunable.crew <crew> -^group.order attack)
    (<g> ^side own ^order none ^id <id> ^nearest-foe <foe>)
    --> (write |à l'attaque|) (<s> ^operator <o> +) (<o> ^name go ^send attack ^group <id> ^target <foe> ^count <crew>)}
""",
    "carte.toml": (MAPS / "five-against-five.toml")
    .read_text()
    .replace('"orts.toml"', "'parts\\règles.toml'"),
    "parts/règles.toml": (MAPS / "orts.toml").read_text(),
    "réglages.toml": "# ± 2°\nCrew = 2\ngrouping_radius = 40.5\n",
}


def save(folder, encoding, newline):
    (folder / "parts").mkdir(parents=True)
    for name, text in FILES.items():
        typed = text if newline == "\n" else text.replace("    ", "\t").rstrip()
        (folder / name).write_text(typed, encoding, newline=newline)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_game_is_the_same_however_its_files_are_saved(sorts, tmp_path, encoding):
    def play(folder, more=""):
        files = f"--agent '{folder}/zoë.soar' --map '{folder}/carte.toml' --settings '{folder}/réglages.toml'"
        _, out, err = sorts(f"play tanks {files} --ticks 20 --json {more}")
        assert "à l'attaque" in err
        return json.loads(out)["digest"]

    save(tmp_path / "plain", "utf-8", "\n")
    save(tmp_path / "Mes Documents", encoding, "\r\n")
    assert play("Mes Documents") == play("plain") != play("plain", "--set crew=3")


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("éàë°§—“”→Руд卑😀\xa0 #|ao\n", max_size=12), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
@example('a = "àZoë"\n', "utf-8")
@example("# coding: cp1252 °", "utf-8")
def test_unicode_is_never_taken_for_another_encoding(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file") == text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("neutrals = “all”", "straight quotes"),
        ("grouping-radius = 1,5", "takes a point"),
        ("a = { b = 1,5 }", "takes a point"),
        ("neutrals = all  # of them", "in quotes"),
        ("owner-grouping = True", "lower case"),
        ("grouping-radius =\xa048", "no-break space"),
        ("```toml", "code fence"),
        ('a = "C:\\Users\\me"', "single quotes"),
        ("Grouping-Radius = -3", "grouping-radius must be a number of points from 0"),
        ("grouping = 3", "Did you mean"),
    ],
)
@pytest.mark.parametrize("command", ["play tanks", "match tanks tanks bot:idle"])
def test_a_slip_in_a_file_is_named_with_its_cause(sorts, tmp_path, command, line, cause):
    (tmp_path / "mine.toml").write_text(line, "utf-8")
    status, _, err = sorts(f"{command} --settings mine.toml --no-check")
    assert (status, err[:11]) == (1, "mine.toml: ")
    assert cause in err


def test_an_ascii_locale_changes_only_how_accents_are_shown(tmp_path):
    (tmp_path / "a.soar").write_text("sp {a (state <s> ^superstate nil) --> (write |café|) (halt)}", "utf-8")
    locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "sorts", "run", tmp_path / "a.soar"]
    assert b"caf\\xe9" in subprocess.check_output(command, env=locale, timeout=60)
    assert (
        json.loads(subprocess.check_output([*command, "--json"], env=locale, timeout=60))["output"] == "café"
    )
