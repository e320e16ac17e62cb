import pytest

from sorts.engine import create, load


@pytest.fixture
def agent(tmp_path):
    """Saves rule text, and gives its path."""

    def save(text, name="agent.soar"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


@pytest.fixture
def ran(agent):
    """Runs rule text, and gives the engine and what it wrote."""

    def run(text, decisions=10, engine="native"):
        written = []
        mind = create(load(agent(text)), engine, output=written.append)
        mind.run(decisions)
        return mind, "".join(written)

    return run
