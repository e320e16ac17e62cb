"""Formation files: the shape of the ranks, who stands in front, and the paths that the force is shared among."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final, Self

from pydantic import Field, PrivateAttr, model_validator

from sorts.errors import UserError, suggestion
from sorts.sections import Section, Words, read_file

if TYPE_CHECKING:
    from sorts.model.unit_types import UnitType, UnitTypes

QUALITIES: Final = ("sturdy", "short-ranged", "slow", "fast")

_Count = Annotated[int, Field(ge=1, le=1000, strict=True)]
_Along = Annotated[float, Field(ge=-2, le=2)]


class Branch(Section):
    """One of `[[paths]]`. A point is (along, to the right), in lengths of the line from the group to its goal."""

    share: Annotated[float, Field(gt=0, le=1000)] = 1
    points: Annotated[list[tuple[_Along, _Along]], Field(max_length=16)] = []


class Formation(Section):
    """With neither `ranks` nor `files`, it is a square block."""

    ranks: _Count | None = None
    files: _Count | None = None
    widen: Annotated[int, Field(ge=0, le=100, strict=True)] = 0
    sweep: Annotated[float, Field(ge=-2, le=2)] = 0
    spacing: Annotated[float, Field(ge=1.1, le=10)] = 1.4
    slack: Annotated[float, Field(ge=0, le=64)] = 0
    front: Annotated[Words, Field(max_length=100)] = []
    paths: Annotated[list[Branch], Field(min_length=1, max_length=8)] = [Branch()]
    _file: str = PrivateAttr("")

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.ranks is not None and self.files is not None:
            raise ValueError("give `ranks` (how deep) or `files` (how wide), and not both")
        if self.widen and self.files is None:
            raise ValueError("widen: it needs `files`, the width of the first rank")
        return self

    def vet(self, types: "UnitTypes") -> None:
        known = (*QUALITIES, *(kind.name for kind in types if kind.speed))
        for word in self.front:
            if word not in known:
                raise UserError(
                    f"{self._file}: front: {word!r:.60} is neither a quality nor a type that moves."
                    f"{suggestion(word, known)} It is one of: {', '.join(known)}"
                )

    def precedence(self, kind: "UnitType") -> tuple[float, ...]:
        """The lower goes in front, and equals share ranks."""
        measures = {
            "sturdy": -kind.hp * (1 + kind.armor / 5),
            "short-ranged": kind.range if kind.armed else float("inf"),
            "slow": kind.speed,
            "fast": -kind.speed,
        }
        return tuple(measures.get(word, word != kind.name) for word in self.front)


BLOCK: Final = Formation(slack=12)  # for a route that is walked with no formation named


def read_formation(path: Path) -> Formation:
    formation = read_file(path, Formation, lambda keys: Branch if keys[1:] else Formation)
    formation._file = str(path)
    return formation
