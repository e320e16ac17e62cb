import pytest

from tests.cli.conftest import sorts  # noqa: F401

TREE = """\
[strategies.marines]
weight = 3
time = 600
goals = [{ barracks = 1 }, { marine = 8 }]
keep = ["marine"]
beats = { greed = 80 }

[strategies.greed]
weight = 1
time = 900
goals = [{ worker = 20 }]

[strategies.tanks]
weight = 0
time = 1100
goals = [{ barracks = 1 }, { factory = 1 }, { tank = 3 }]
beats = { marines = 90 }

[strategies.push]
after = ["marines", "tanks"]
time = 2000
purpose = "attack"
goals = [{ barracks = 1 }, { factory = 1 }, { tank = 6 }]
figures = { force = 6 }
"""


@pytest.fixture
def write_tree(tmp_path):
    """Writes the tree above with some changes, and an agent that plays it."""

    def write(*changes, rules=""):
        text = TREE
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            assert old in text
            text = text.replace(old, new, 1)
        (tmp_path / "tree.toml").write_text(text, "utf-8")
        (tmp_path / "agent.soar").write_text(f"#@strategies tree.toml\nsource lib/learning.soar\n{rules}")
        return tmp_path / "tree.toml"

    return write
