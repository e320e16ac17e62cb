import pytest

from sorts.errors import UserError
from sorts.games.microrts.names import COMPETITION_MAPS
from sorts.games.microrts.scenario import load_scenario
from sorts.lab.games import load_game

MAP = """<rts.PhysicalGameState width="3" height="1">
  <terrain>010</terrain>
  <players><rts.Player ID="0" resources="5"/><rts.Player ID="1" resources="7"/></players>
  <units>
    <rts.units.Unit type="Worker" ID="1" player="0" x="0" y="0" resources="0" hitpoints="1"/>
    <rts.units.Unit type="Base" ID="2" player="1" x="2" y="0" resources="0" hitpoints="10"/>
  </units>
</rts.PhysicalGameState>"""


def test_the_competitions_maps_load_with_their_lengths(engine):
    assert {name: load_scenario(name).ticks for name in COMPETITION_MAPS} == COMPETITION_MAPS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_however_it_was_saved(engine, tmp_path, encoding):
    (path := tmp_path / "my carte é.xml").write_text(MAP, encoding, newline="\r\n")
    scenario = load_scenario(path)
    assert (scenario.terrain, scenario.stocks, scenario.objects[1].cell) == ((".#.",), (5, 7), (2, 0))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</units>", "", "line 8"),
        ("Worker", "Wroker", "Did you mean worker"),
        ('x="2"', 'x="3"', "off the map"),
        ('x="2"', 'x="0"', "two objects stand at 0,0"),
        ('ID="2"', 'ID="1"', "same ID"),
        (' x="2"', "", "'x' is missing"),
        ('width="3"', 'width="99999999"', "1 to 256 cells"),
        ("010", "0x0", "terrain"),
        ('player="1"', 'player="2"', "objects.2.owner"),
    ],
)
def test_a_faulty_map_is_named_with_its_fault(engine, tmp_path, old, new, message):
    (path := tmp_path / "bad.xml").write_text(MAP.replace(old, new))
    with pytest.raises(UserError, match=f"bad.xml: .*{message}"):
        load_scenario(path)


@pytest.mark.parametrize("name", COMPETITION_MAPS)
def test_a_name_needs_no_folder(engine, name):
    assert load_scenario(name.rpartition("/")[2]) == load_scenario(name)


@pytest.mark.parametrize("name", ["basesWorkers8x8A", "8x8/basesWorker8x8A.xml", "mine/basesWorkers8x8A.xml"])
def test_a_near_miss_gets_a_hint(engine, name):
    with pytest.raises(UserError, match=r"Did you mean basesWorkers8x8A\.xml"):
        load_scenario(name)


@pytest.mark.parametrize(
    ("game", "name", "message"),
    [("microrts", "tanks.toml", "is for the ORTS games"), ("tanks", "mine.XML", "is for microrts")],
)
def test_the_other_games_map_is_named_as_such(engine, game, name, message):
    with pytest.raises(UserError, match=message):
        load_game(game, name)
