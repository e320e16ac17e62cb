import pytest

from sorts.errors import UserError
from sorts.strategy.base_templates import read_templates
from tests.situations import scenario

TYPES = scenario(ruleset="arms.toml").unit_types
FAMILY = """
[templates.camp]
openings = 2
front = 5
order = ["barracks", "any-armed"]
protected = ["any-producer"]

[templates.fort]
extends = "camp"
front = 9
order = ["tower", "factory"]
barrier = ["barracks"]
"""


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "base.toml").write_text(text, encoding=encoding, newline="\r\n")
    templates = read_templates(tmp_path / "base.toml")
    templates.vet(TYPES)
    return templates.by_name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_child_adds_to_its_parent(tmp_path, encoding):
    fort = read(tmp_path, FAMILY, encoding)["fort"]
    assert (fort.openings, fort.front) == (2, 9)
    zones = [fort.zone(TYPES.named(name)) for name in ("barracks", "factory", "tower")]
    assert zones == ["barrier", "protected", None]
    missing = fort.missing(TYPES, {TYPES.numbers["tower"]: 1})
    assert [kind.name for kind in missing] == ["barracks", "tower", "factory"]


def test_a_class_that_the_ruleset_lacks_is_left_out(tmp_path):
    assert [it.name for it in read(tmp_path, FAMILY)["camp"].missing(scenario().unit_types, {})] == [
        "barracks"
    ]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "templates: must be given"),
        (
            "[templates.a]\nopennings = 1",
            "templates.a.opennings: there is no such key. Did you mean openings",
        ),
        ("[templates.a]\nopenings = 9", "templates.a.openings: must be less than or equal to 4"),
        ("[templates.a]\nfront = nan", "templates.a.front"),
        ('[templates.a]\norder = "tower"', "templates.a.order"),
        (
            '[templates.a]\norder = ["towr"]',
            "templates.a.order: this game has no building 'towr'. Did you mean tower",
        ),
        ('[templates.a]\norder = [""]', "this game has no building ''"),
        ('[templates.a]\ncenter = "tank"', "templates.a.center: this game has no building 'tank'"),
        ('[templates.a]\nextends = "b"', "templates.a.extends: there is no template 'b'"),
        ('[templates.a]\nextends = "b"\n[templates.b]\nextends = "a"', "extends itself"),
        ('[templates.a]\nbarrier = ["tower"]\nprotected = ["tower"]', "may be in only one"),
        ("".join(f"[templates.t{n}]\n" for n in range(65)), "at most 64"),
    ],
)
def test_a_fault_is_named_with_its_file_and_key(tmp_path, text, complaint):
    with pytest.raises(UserError, match=r"base\.toml: ") as error:
        read(tmp_path, text)
    assert complaint in str(error.value)
