"""Base templates: files that say what a base has, and on which side of it each building stands."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final

from pydantic import Field

from sorts.errors import UserError, suggestion
from sorts.sections import Section, read_file

if TYPE_CHECKING:
    from sorts.model.unit_types import UnitType, UnitTypes

MAX_TEMPLATES: Final = 64  # in a file
MAX_NAMES: Final = 100  # in a list
ZONES: Final = ("protected", "barrier", "defensive")

# Words that stand for buildings by what they do, so that one template suits any ruleset.
CLASSES: Final[dict[str, Callable[["UnitType"], bool]]] = {
    "any-depot": lambda kind: kind.depot,
    "any-armed": lambda kind: kind.armed,
    "any-producer": lambda kind: bool(kind.makes) and not kind.depot,
}

Names = Annotated[tuple[str, ...], Field(max_length=MAX_NAMES)]
Tiles = Annotated[float, Field(ge=0, le=16, strict=True)]


class Template(Section):
    extends: str | None = None
    center: str = "any-depot"
    openings: Annotated[int, Field(ge=0, le=4, strict=True)] = 1
    opening_width: Tiles = 2
    front: Tiles = 7  # from the centre to the barrier and the defences
    order: Names = ()
    protected: Names = ()
    barrier: Names = ()
    defensive: Names = ()

    def zone(self, kind: "UnitType") -> str | None:
        """Where this type belongs. A list that names it wins over one that has its class."""
        named = (zone for zone in ZONES if kind.name in getattr(self, zone))
        classed = (zone for zone in ZONES[::-1] if any(fits(word, kind) for word in getattr(self, zone)))
        return next(named, next(classed, None))

    def missing(self, types: "UnitTypes", standing: Mapping[int, int]) -> list["UnitType"]:
        """What `order` still asks for, given a base's buildings by type. A class asks for its cheapest type."""
        left, lacking = Counter(standing), []
        made = {name for kind in types for name in kind.makes}
        for word in self.order:
            kinds = [kind for kind in types if fits(word, kind)]
            if present := next((kind for kind in kinds if left[types.numbers[kind.name]] > 0), None):
                left[types.numbers[present.name]] -= 1
            elif kinds := [kind for kind in kinds if kind.name in made]:
                lacking.append(min(kinds, key=lambda kind: kind.cost))
        return lacking


class _File(Section):
    templates: Annotated[dict[str, Template], Field(min_length=1, max_length=MAX_TEMPLATES)]


@dataclass(frozen=True)
class Templates:
    """One file's templates, each with all that it inherits."""

    path: Path
    by_name: Mapping[str, Template]

    def vet(self, types: "UnitTypes") -> None:
        known = [*(kind.name for kind in types if kind.building), *CLASSES]
        for name, template in self.by_name.items():
            lists = {"center": (template.center,)} | {
                key: getattr(template, key) for key in ("order", *ZONES)
            }
            for key, words in lists.items():
                if (word := next((word for word in words if word not in known), None)) is not None:
                    raise UserError(
                        f"{self.path}: templates.{name}.{key}: this game has no building {word!r}."
                        f"{suggestion(word, known)} It may be: {', '.join(known)}"
                    )


def fits(word: str, kind: "UnitType") -> bool:
    return kind.building and (CLASSES[word](kind) if word in CLASSES else word == kind.name)


def read_templates(path: Path) -> Templates:
    given = read_file(path, _File, lambda keys: Template if keys[1:] else _File).templates
    return Templates(path, {name: _inherit(path, given, (name,)) for name in given})


def _inherit(path: Path, given: Mapping[str, Template], line: tuple[str, ...]) -> Template:
    """The last template of a line of descent. Its lists add to its parent's, and its other keys replace them."""
    template, where = given[line[-1]], f"{path}: templates.{line[-1]}"
    if (parent := template.extends) is not None:
        if parent not in given:
            raise UserError(f"{where}.extends: there is no template {parent!r}.{suggestion(parent, given)}")
        if parent in line:
            raise UserError(f"{where}.extends: it extends itself, by way of {' -> '.join((*line, parent))}")
        above = _inherit(path, given, (*line, parent))
        own = {key: getattr(template, key) for key in template.model_fields_set}
        lists = {key: getattr(above, key) + getattr(template, key) for key in ("order", *ZONES)}
        template = above.model_copy(update=own | lists)
    for word, count in Counter(
        word for zone in ZONES for word in dict.fromkeys(getattr(template, zone))
    ).items():
        if count > 1:
            raise UserError(f"{where}: {word!r} may be in only one of {', '.join(ZONES)}")
    return template
