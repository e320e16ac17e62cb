import pytest

from sorts.errors import UserError
from sorts.files import MAPS
from sorts.games.orts import Scenario, Simulator, load_scenario

TANKS = (MAPS / "tanks.toml").read_text()


def load(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "my map.toml"
    path.write_bytes(text.encode(encoding))
    return load_scenario("tanks", path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_copy_is_the_same_however_it_is_saved(tmp_path, encoding):
    text = ("# Carte modifiée\n" + TANKS).replace("\n", "\r\n").replace(" = ", "\t=\t").rstrip()
    assert load(tmp_path, text, encoding) == load_scenario("tanks")


def test_a_scenario_overrides_single_figures_of_its_ruleset(tmp_path):
    tank = load(tmp_path, TANKS + "[types.tank]\nspeed = 5").unit_types.named("tank")
    assert (tank.speed, tank.range) == (5, 112)


def test_a_scenario_survives_being_stored_as_data():
    scenario = load_scenario("full")
    assert Scenario.model_validate_json(scenario.model_dump_json()) == scenario


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ticks =", "Ticks =", "Ticks: there is no such key. Did you mean ticks?"),
        ("[64, 64]", "[64, 100000]", "tiles.2: must be less than or equal to 512"),
        ("tank = 10", "tnak = 10", "bases.units.tnak: there is no type 'tnak'. Did you mean tank?"),
        ("tank = 10", "tank = 10000", "the limit is 20000"),
        ("hp = 750", "speed = nan", "types.control-center.speed: must be a finite number"),
        ('"buildings"', '"kills"', "scoring: must be 'minerals', 'buildings', 'economy' or 'units'"),
        ("share = 0.1", "share = 0,1", "line 1"),
        ("orts.toml", "lost.toml", "lost.toml: No such file"),
        ("count = 5", "count = 60", "bases: they do not fit the map"),
    ],
)
def test_a_fault_names_the_key_and_what_is_allowed(tmp_path, old, new, message):
    with pytest.raises(UserError) as error:
        Simulator(load(tmp_path, TANKS.replace(old, new)), 0)
    assert message in str(error.value)
