import pytest

from sorts.lab.contest import Contest
from sorts.lab.players import load_player


@pytest.fixture
def contest(tmp_path):
    """A game of these rules against nobody, with any data files beside them."""

    def start(rules, scenario, engine="native", **files):
        for name, text in files.items():
            (tmp_path / f"{name}.toml").write_text(text)
        (tmp_path / "agent.soar").write_text(rules)
        players = [load_player(str(tmp_path / "agent.soar"), engine), load_player("bot:idle")]
        return Contest("full", scenario, players, 0)

    return start
