"""The keys of a scenario test's file, and where such files are found."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Final, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)

from sorts.errors import UsageError, UserError, explain_fault
from sorts.sections import Section, Words, read_file
from sorts.workbench.check import near_file, rule_file
from sorts.workbench.scenarios.criteria import Criterion
from sorts.workbench.scenarios.selection import Selection

SUFFIX: Final = ".test.toml"
COUNTS: Final = ("objects", "lost", "shots")
ACCOUNTS: Final = ("stock", "gathered", "score")
MEASURES: Final = (*COUNTS, "spread", "distance", "explored", *ACCOUNTS)
KINDS: Final = ("command", "operator", "rule", "percept", *MEASURES, "outcome")

_Tick = Annotated[int, Field(ge=0, le=1_000_000, strict=True)]
_Names = Annotated[Words, Field(min_length=1)]
_Criterion = Annotated[Criterion, PlainValidator(Criterion.read)]
_Selection = Annotated[Selection, PlainValidator(Selection.read)]
_Length = Annotated[float, Field(ge=0, le=100_000)]
_Point = tuple[_Length, _Length]


def _end(given: Any) -> Selection | tuple[float, float]:
    if not isinstance(given, list):
        return Selection.read(given)
    if len(given) != 2 or not all(type(value) in (int, float) for value in given):
        raise ValueError("must be a point, such as [200, 300], or a table of tests")
    return given[0], given[1]


def _route(given: Any) -> Any:
    return [given] if isinstance(given, list) and given and not isinstance(given[0], list) else given


class Condition(Section):
    """A test of a figure of the world."""

    objects: _Criterion | None = None
    lost: _Criterion | None = None
    shots: _Criterion | None = None
    spread: _Criterion | None = None
    distance: _Criterion | None = None
    explored: _Criterion | None = None
    stock: _Criterion | None = None
    gathered: _Criterion | None = None
    score: _Criterion | None = None
    with_: _Selection = Selection()
    sum: Literal["hp", "cost", "minerals", "hit"] | None = None
    percent_of: _Selection | None = None
    to: Annotated[Selection | tuple[float, float], PlainValidator(_end)] | None = None
    player: Annotated[int, Field(ge=0, strict=True)] = 0
    and_: list["Condition"] = []

    @property
    def kind(self) -> str:
        return next(kind for kind in KINDS if getattr(self, kind, None) is not None)

    def selections(self) -> Iterator[tuple[str, Selection]]:
        for key, given in (("with", self.with_), ("percent-of", self.percent_of), ("to", self.to)):
            if isinstance(given, Selection):
                yield key, given

    @model_validator(mode="after")
    def _about_one_thing(self) -> Self:
        if sum(getattr(self, kind, None) is not None for kind in KINDS) != 1:
            raise ValueError(f"give exactly one of: {', '.join(k for k in KINDS if hasattr(self, k))}")
        for key, is_given, kinds in (
            ("with", self.with_, ("command", "percept", *COUNTS, "spread", "distance", "explored")),
            ("sum", self.sum, COUNTS),
            ("percent-of", self.percent_of is not None, COUNTS),
            ("to", self.to is not None, ("distance",)),
            ("player", self.player, (*ACCOUNTS, "explored")),
            ("and", self.and_, MEASURES),
        ):
            if is_given and self.kind not in kinds:
                raise ValueError(f"`{key}` goes with {', '.join(kinds)}")
        if self.kind == "distance" and self.to is None:
            raise ValueError("`distance` needs `to`: a point, or a table of tests")
        return self

    def __str__(self) -> str:
        subject = getattr(self, self.kind)
        parts = (
            self.kind,
            " or ".join(subject) if isinstance(subject, list) else getattr(subject, "text", subject),
            self.sum and f"in {self.sum}",
            self.player and f"of player {self.player}",
            self.percent_of is not None and f"percent of ({self.percent_of})",
            self.with_ and f"with {self.with_}",
            self.to and f"to {self.to}",
            *(f"and {other}" for other in self.and_),
        )
        return " ".join(str(part) for part in parts if part)


class Expectation(Condition):
    """One `[[must]]`, `[[must-not]]` or `[[sometimes]]`."""

    command: _Names | None = None
    operator: _Names | None = None
    rule: _Names | None = None
    percept: str | None = None
    outcome: Literal["win", "draw", "loss"] | None = None
    from_: _Tick = 0
    by: _Tick | None = None
    for_: _Tick = 1
    then: bool = False

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.by is not None and self.by < self.from_:
            raise ValueError("`by` must not come before `from`")
        if self.for_ > 1 and self.kind not in ("percept", *MEASURES):
            raise ValueError("`for` goes with a percept or a figure of the world")
        if self.by is not None and self.for_ > self.by - self.from_ + 1:
            raise ValueError("`for` is longer than the span between `from` and `by`")
        return self

    def __str__(self) -> str:
        when = (
            f"for {self.for_} ticks" * (self.for_ > 1),
            f"from tick {self.from_}" * bool(self.from_),
            f"by tick {self.by}" * (self.by is not None),
        )
        return " ".join(filter(None, ("then" * self.then, super().__str__(), *when)))


class Step(Section):
    """One `[[script]]`: an order to other players' units, or an ally's message. It is given once."""

    do: Literal["move", "attack", "hold", "release", "say"]
    with_: _Selection = Selection()
    topic: str | None = None
    player: Annotated[int, Field(ge=1, strict=True)] = 1
    to: Annotated[list[_Point], BeforeValidator(_route)] = []
    loop: bool = False
    speed: _Length = 0
    targets: _Names | None = None
    tick: _Tick = 0
    when: Condition | None = None

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if (self.do == "say") != (self.topic is not None) or (self.do == "say") == bool(self.with_):
            raise ValueError("`say` needs a `topic`, and every other step a `with`")
        if self.do == "move" and not self.to:
            raise ValueError("`move` needs `to`: a point, or a list of them")
        if self.to and self.do not in ("move", "attack", "say"):
            raise ValueError("`to` goes with move, attack or say")
        return self


class Cue(Section):
    """The keys that a test may add to one of its objects."""

    tag: Annotated[str, Field(pattern=r"^([^\W\d][\w-]*)?$")] = ""
    jitter: _Length | None = None
    tick: _Tick = 0


class TestFile(Section):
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
    jitter: _Length = 0
    rests_on: Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = []
    earlier_games: Annotated[int, Field(ge=0, le=1000, strict=True)] = 0
    script: list[Step] = []
    must: list[Expectation] = []
    must_not: list[Expectation] = []
    sometimes: list[Expectation] = []

    def expectations(self) -> Iterator[tuple[str, Expectation]]:
        """Each with its place in the file."""
        for key, listed in (("must", self.must), ("must-not", self.must_not), ("sometimes", self.sometimes)):
            yield from ((f"{key}.{number}", it) for number, it in enumerate(listed, 1))

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if not any(self.expectations()):
            raise ValueError("it expects nothing: add a [[must]] or a [[must-not]]")
        if self.map is None and not self.situation:
            raise ValueError('it needs a [situation], or a map such as map = "tanks"')
        if self.must[:1] and self.must[0].then:
            raise ValueError("must.1.then: there is no [[must]] before it")
        if not self.must and any(expectation.then for _, expectation in self.expectations()):
            raise ValueError("`then` needs a [[must]] to follow")
        return self


def read_test(path: Path) -> TestFile:
    return read_file(path, TestFile, _model_at)


def take_cues(file: TestFile, path: Path) -> tuple[dict[str, Any], list[Cue]]:
    """The situation as plain scenario keys, and what the test adds to each of its objects."""
    objects, cues = file.situation.get("objects"), []
    if not isinstance(objects, list) or not all(isinstance(it, dict) for it in objects):
        return file.situation, []
    for number, given in enumerate(objects, 1):
        try:
            cues.append(Cue.model_validate({key: given[key] for key in Cue.model_fields if key in given}))
        except ValidationError as error:
            raise UserError(
                f"{path}: objects.{number}.{explain_fault(error.errors()[0], _model_at)}"
            ) from None
    plain = [{key: value for key, value in it.items() if key not in Cue.model_fields} for it in objects]
    return file.situation | {"objects": plain}, cues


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


def _model_at(keys: tuple[int | str, ...]) -> type[Section]:
    if "and" in keys[:-1] or "when" in keys[:-1]:
        return Condition
    return TestFile if not keys[1:] else Step if keys[0] == "script" else Expectation
