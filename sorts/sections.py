"""What the models of users' TOML files share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Final, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from sorts.errors import UserError, explain_fault
from sorts.files import read_toml

MAX_FAULTS: Final = 20  # that are reported for one file

Words = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


class Section(BaseModel):
    """A table. Its keys have hyphens for underscores, and the field `from_` is the key `from`."""

    model_config = ConfigDict(
        alias_generator=lambda name: name.rstrip("_").replace("_", "-"),
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        serialize_by_alias=True,
    )


_File = TypeVar("_File", bound=Section)


def read_file(path: Path, model: type[_File], model_at: Callable[[Any], type[Section]]) -> _File:
    """`model_at` gives the model that holds a key path, so that a wrong key's message can list the right ones."""
    try:
        return model.model_validate(read_toml(path))
    except ValidationError as error:
        faults = error.errors()[:MAX_FAULTS]
        raise UserError("\n".join(f"{path}: {explain_fault(fault, model_at)}" for fault in faults)) from None
