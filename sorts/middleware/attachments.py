"""The data files that a rule file names. As with tunables, the line is a comment, so the file is still Soar:

#@strategies plans.toml
#@formation formations/wedge.toml
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Final

from sorts.errors import UserError, suggestion
from sorts.files import RULES, read_text

if TYPE_CHECKING:
    from sorts.model.unit_types import UnitTypes
    from sorts.strategy.tree import Tree

# Each kind's reader, imported only if it is needed. It takes a path, and returns an object whose `vet(types)`
# raises `UserError` if the file does not suit a game's unit types.
READERS: Final[dict[str, str]] = {
    "formation": "sorts.middleware.drill.formation:read_formation",
    "base": "sorts.strategy.base_templates:read_templates",
    "strategies": "sorts.strategy.tree_file:read_tree",
}

_LINE = re.compile(r"^[ \t]*#@([\w-]+)[ \t]*(.*?)[ \t]*$", re.MULTILINE)
_QUOTES: Final = "\"'“”‘’"  # noqa: RUF001


@dataclass(frozen=True)
class Attachments:
    files: Mapping[tuple[str, str], Any] = field(default_factory=dict)  # by kind and name
    texts: Mapping[str, str] = field(default_factory=dict)  # by path

    def of(self, kind: str) -> dict[str, Any]:
        """The files of one kind in the order of loading, each under its file's name without the suffix."""
        return {name: file for (its_kind, name), file in self.files.items() if its_kind == kind}

    def tree(self, tunables: Mapping[str, object]) -> "Tree | None":
        """The first strategy tree that is named, with these values for the tunables in it."""
        return next((tree.tuned(tunables) for tree in self.of("strategies").values()), None)

    def vet(self, types: "UnitTypes") -> None:
        for file in self.files.values():
            file.vet(types)


def find_attachments(sources: Mapping[str, str]) -> Attachments:
    """Read what these rule files name. Of two files with one name, the main rule file's wins."""
    files: dict[tuple[str, str], Any] = {}
    texts: dict[str, str] = {}
    for source, text in sources.items():
        for line in _LINE.finditer(text):
            kind, given = line[1].lower(), line[2].strip(_QUOTES).replace("\\", "/")
            if kind not in READERS:
                continue
            places = (Path(source).parent / given, RULES / given)
            path = next((place for place in places if place.is_file()), None)
            if path is None:
                where = f"{source}:{text.count(chr(10), 0, line.start()) + 1}:1"
                # By stems, as a shared suffix makes any two short names look alike.
                stems = (file.stem for file in Path(source).parent.glob("*.toml"))
                near = suggestion(Path(given).stem, stems)
                near = near and f"{near[:-1]}.toml?"
                raise UserError(
                    f"{where}: there is no file {given!r} beside this one or in the bundled rules.{near} "
                    f"Write `#@{kind} FILE`, alone on its line."
                )
            if (kind, path.stem) not in files:
                files[kind, path.stem] = resolve_name(READERS[kind])(path)
                texts[str(path)] = read_text(path)
    return Attachments(files, texts)
