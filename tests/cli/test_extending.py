"""The worked examples of docs/extending.md, applied to a copy of the package."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
PAGE = (CHECKOUT / "docs" / "extending.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def apply(folder, hunk):
    name, *lines = hunk.splitlines()
    old, new = ("".join(f"\n{line[1:]}" for line in lines if line[0] != other) for other in "+-")
    text = (folder / name).read_text("utf-8")
    assert text.count(old) == 1, f"{name} should hold this once: {old}"
    (folder / name).write_text(text.replace(old, new), "utf-8")


def test_a_new_percept_behaviour_and_command_play_a_new_game(tmp_path):
    for part in ("sorts", "rules", "maps"):
        shutil.copytree(CHECKOUT / part, tmp_path / part)
    for text in blocks("python") + blocks("soar"):
        (tmp_path / text.splitlines()[0].removeprefix("# ")).write_text(text, "utf-8")
    for hunk in re.split(r"^--- ", "".join(blocks("diff")), flags=re.MULTILINE)[1:]:
        apply(tmp_path, hunk)
    (line,) = blocks("sh")
    command = [sys.executable, "-m", *line.split(), "--json"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300, check=False)
    assert run.returncode == 0, run.stderr
    assert 190 <= json.loads(run.stdout)["players"][0]["score"] <= 205
    assert 100 <= int(re.search(r"(\d+) +visit .*: complete", run.stderr)[1]) <= 120
