import pytest

from sorts.middleware.attachments import find_attachments


@pytest.mark.parametrize("quotes", ["  ", '""', "''", "“”", "‘’"])  # noqa: RUF001
def test_a_data_file_may_be_named_in_any_quotes(tmp_path, quotes):
    (tmp_path / "my café").mkdir()
    (tmp_path / "my café" / "deep.toml").write_text("ranks = 3\n", encoding="utf-16")
    line = f"#@formation {quotes[0]}my café\\deep.toml{quotes[1]}\n"
    attached = find_attachments({str(tmp_path / "agent.soar"): line})
    assert attached.of("formation")["deep"].ranks == 3
