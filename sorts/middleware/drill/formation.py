"""Formation files: the shape of the ranks, who stands in front, and the paths that the force is shared among."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Final, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    model_validator,
)

from sorts.errors import UserError, explain_fault, suggestion
from sorts.files import read_toml

if TYPE_CHECKING:
    from sorts.model.unit_types import UnitType, UnitTypes

QUALITIES: Final = ("sturdy", "short-ranged", "slow", "fast")

_Count = Annotated[int, Field(ge=1, le=1000, strict=True)]
_Along = Annotated[float, Field(ge=-2, le=2)]


class _Section(BaseModel):
    model_config = ConfigDict(alias_generator=str, extra="forbid", frozen=True, allow_inf_nan=False)


class Branch(_Section):
    """One of `[[paths]]`. A point is (along, to the right), in lengths of the line from the group to its goal."""

    share: Annotated[float, Field(gt=0, le=1000)] = 1
    points: Annotated[list[tuple[_Along, _Along]], Field(max_length=16)] = []


class Formation(_Section):
    """With neither `ranks` nor `files`, it is a square block."""

    ranks: _Count | None = None
    files: _Count | None = None
    widen: Annotated[int, Field(ge=0, le=100, strict=True)] = 0
    sweep: Annotated[float, Field(ge=-2, le=2)] = 0
    spacing: Annotated[float, Field(ge=1.1, le=10)] = 1.4
    slack: Annotated[float, Field(ge=0, le=64)] = 0
    front: Annotated[
        list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v), Field(max_length=100)
    ] = []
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
    try:
        formation = Formation.model_validate(read_toml(path))
    except ValidationError as error:
        raise UserError("\n".join(f"{path}: {_explain(fault)}" for fault in error.errors()[:20])) from None
    formation._file = str(path)
    return formation


def _explain(fault: Mapping[str, Any]) -> str:
    return explain_fault(fault, lambda keys: Branch if keys[1:] else Formation)
