"""Follows docs/tutorial.md: saves each listing, runs each command, and compares the output but for its figures."""

import re
import shlex
from pathlib import Path

import pytest

from sorts.files import RULES

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text()
LISTINGS = {
    re.match(r"# ([\w/.-]+)", text)[1]: text
    for text in re.findall(r"```(?:soar|toml)\n(.*?)```", PAGE, re.DOTALL)
}
SESSIONS = re.findall(r"```console\n(.*?)```", PAGE, re.DOTALL)


def steps(session):
    """Each command's arguments, what is typed at its prompt, and a pattern for what it shows."""
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        typed = "".join(re.findall(r"^soar> (.*\n)", shown, re.MULTILINE))
        pieces = re.split(r"\s*\.\.\.\s*", shown)
        yield shlex.split(command)[1:], typed, ".*".join(re.escape(blurred(piece)) for piece in pieces)


def blurred(text):
    return " ".join(re.sub(r"\d+", "0", text).split())


@pytest.mark.parametrize("session", SESSIONS, ids=lambda session: "-".join(session.split()[2:4]))
def test_each_command_shows_what_the_page_says(sorts, session):
    for name, text in LISTINGS.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    for arguments, typed, pattern in steps(session):
        outcome = sorts(*arguments, typed=typed)
        shown = outcome.err * ("--trace" in arguments) + outcome.out
        assert re.fullmatch(pattern, blurred(shown)), shown
        assert outcome.status == ("FAIL" in pattern or "error" in pattern)


def test_the_listings_are_the_bundled_files():
    folder = RULES / "tutorial"
    bundled = {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*.*")}
    assert bundled == {name: text for name, text in LISTINGS.items() if name != "typo.soar"}
