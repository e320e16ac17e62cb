"""The keys of a scenario test's file, and where such files are found."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Final, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)

from sorts.errors import UsageError, UserError, explain_fault
from sorts.files import read_toml
from sorts.workbench.check import near_file, rule_file
from sorts.workbench.scenarios.criteria import Criterion, read_criteria

SUFFIX: Final = ".test.toml"
KINDS: Final = ("command", "operator", "rule", "percept", "objects", "score", "outcome")


def _table(given: object) -> dict[str, Criterion]:
    if not isinstance(given, dict):
        raise ValueError('must be a table, such as { type = "tank" }')
    return read_criteria(given)


_Tick = Annotated[int, Field(ge=0, le=1_000_000, strict=True)]
_Names = Annotated[
    list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v), Field(min_length=1)
]
_Criterion = Annotated[Criterion, PlainValidator(Criterion.read)]


class _Section(BaseModel):
    model_config = ConfigDict(
        alias_generator=lambda name: name.rstrip("_").replace("_", "-"), extra="forbid", frozen=True
    )


class Expectation(_Section):
    """One `[[must]]` or `[[must-not]]`."""

    command: _Names | None = None
    operator: _Names | None = None
    rule: _Names | None = None
    percept: str | None = None
    objects: _Criterion | None = None
    score: _Criterion | None = None
    outcome: Literal["win", "draw", "loss"] | None = None
    with_: Annotated[dict[str, Criterion], PlainValidator(_table)] = {}
    from_: _Tick = 0
    by: _Tick | None = None
    then: bool = False

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if getattr(self, kind) is not None)

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in KINDS) != 1:
            raise ValueError(f"give exactly one of: {', '.join(KINDS)}")
        if self.with_ and self.kind not in ("command", "percept", "objects"):
            raise ValueError("`with` goes with command, percept or objects")
        if self.by is not None and self.by < self.from_:
            raise ValueError("`by` must not come before `from`")
        return self

    def __str__(self) -> str:
        subject = getattr(self, self.kind)
        named = " or ".join(subject) if isinstance(subject, list) else getattr(subject, "text", subject)
        details = ", ".join(f"{key} {criterion.text}" for key, criterion in self.with_.items())
        parts = ("then" * self.then, self.kind, named, details and f"with {details}")
        when = (f"from tick {self.from_}" * bool(self.from_), f"by tick {self.by}" * (self.by is not None))
        return " ".join(filter(None, (*parts, *when)))


class TestFile(_Section):
    agent: str
    game: Literal["orts", "microrts"] = "orts"
    opponent: str = "bot:idle"
    ally: str | None = None
    map: str | None = None
    seeds: Annotated[
        str, BeforeValidator(lambda v: ",".join(map(str, v)) if isinstance(v, list) else str(v))
    ] = "1-3"
    pass_on: Annotated[int, Field(ge=1, strict=True)] | None = None
    ticks: _Tick | None = None
    settings: dict[str, Any] = {}
    situation: dict[str, Any] = {}
    must: list[Expectation] = []
    must_not: list[Expectation] = []

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if not self.must and not self.must_not:
            raise ValueError("it expects nothing: add a [[must]] or a [[must-not]]")
        if self.map is None and not self.situation:
            raise ValueError('it needs a [situation], or a map such as map = "tanks"')
        if self.must[:1] and self.must[0].then:
            raise ValueError("must.1.then: there is no [[must]] before it")
        if not self.must and any(expectation.then for expectation in self.must_not):
            raise ValueError("must-not: `then` needs a [[must]] to follow")
        return self


def read_test(path: Path) -> TestFile:
    try:
        return TestFile.model_validate(read_toml(path))
    except ValidationError as error:
        raise UserError("\n".join(f"{path}: {_explain(fault)}" for fault in error.errors()[:20])) from None


def find_tests(place: str) -> list[Path]:
    """A test file, or those under a folder, or those under an agent's folder that test it."""
    path = Path(place)
    rules = None if path.is_dir() else rule_file(place)
    if rules is not None and rules.is_file():
        found = [test for test in _tests_under(rules.parent) if _may_test(test, rules)]
        if not found:
            raise UsageError(
                f"No *{SUFFIX} file under {rules.parent.resolve()} has {place} as its agent. "
                f"To try it on other tests: sorts test FOLDER --agent {shlex.quote(place)}"
            )
        return found
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise UserError(f"{place}: there is no such file or folder.{near_file(path)}")
    found = _tests_under(path)
    if not found:
        raise UsageError(f"There is no *{SUFFIX} file under {path.resolve()}. `sorts new NAME` writes one.")
    return found


def _may_test(test: Path, rules: Path) -> bool:
    """A test whose agent cannot be told is kept, so that its fault is reported."""
    try:
        named = rule_file(read_test(test).agent)
        return named is not None and (test.parent / named).samefile(rules)
    except (UserError, OSError):
        return True


def _tests_under(path: Path) -> list[Path]:
    found = []
    for folder, inner, files in os.walk(path):
        # A virtual environment holds the bundled agents' tests.
        inner[:] = [n for n in inner if n[0] != "." and not os.path.exists(f"{folder}/{n}/pyvenv.cfg")]
        found += [Path(folder, name) for name in files if name.lower().endswith(SUFFIX) and name[0] != "."]
    return sorted(found)


def _explain(fault: Mapping[str, Any]) -> str:
    return explain_fault(fault, lambda keys: Expectation if keys[1:] else TestFile)
