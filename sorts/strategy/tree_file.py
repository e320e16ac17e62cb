"""Read a strategy tree from TOML, and refuse one that could not be played."""

import re
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Final, Literal

from pydantic import Field, PlainValidator, ValidationError

from sorts.errors import UserError, explain_fault, suggestion
from sorts.files import find_map, read_text, read_toml
from sorts.sections import Section, Words
from sorts.strategy.tree import UNLIMITED, Goal, Strategy, Tech, Tree

VERSION: Final = 1
MAX_STRATEGIES: Final = 64
MAX_LINES: Final = 256
MAX_GOALS: Final = 50
MAX_COUNT: Final = 1000
MAX_TICK: Final = 100_000

_WORD: Final = re.compile(r"[a-z][a-z0-9-]*")
_PLAN_ATTRIBUTES: Final = ("name", "opening", "purpose", "goal", "goals", "strategy")
_HEADING: Final = re.compile(
    r"""\s*\[+\s*strategies\s*\.\s*["']?([^\]."']+?)["']?\s*(?:\.\s*([\w-]+)\s*)?\]"""
)
_KEY: Final = re.compile(r"\s*([\w-]+)\s*[=.]")


def _goals(given: object) -> tuple[Goal, ...]:
    """`[{worker = 8}, "tank"]`, or one table whose keys are in order. A bare type has no limit."""
    goals = []
    for entry in given if isinstance(given, list) else [given]:
        if not isinstance(entry, str | dict):
            raise ValueError("must be a list such as [{barracks = 1}, {marine = 5}]")
        for kind, count in ({entry: UNLIMITED} if isinstance(entry, str) else entry).items():
            if not isinstance(count, str) and not (
                type(count) is int and (0 <= count <= MAX_COUNT or entry == kind)
            ):
                raise ValueError(
                    f"the count of {kind} must be a whole number up to {MAX_COUNT} or a tunable, not {count!r:.40}"
                )
            goals.append(Goal(kind, count))
    if len(goals) > MAX_GOALS:
        raise ValueError(f"there may be {MAX_GOALS} at most")
    return tuple(goals)


def _figure(given: Any) -> int | float | str:
    if isinstance(given, str) or (type(given) in (int, float) and abs(given) <= UNLIMITED):
        return given  # type: ignore[no-any-return]
    raise ValueError(f"must be a number up to {UNLIMITED} or a tunable's name, not {given!r:.40}")


_Goals = Annotated[tuple[Goal, ...], PlainValidator(_goals)]


class _Node(Section, strict=True):
    after: Words = []
    weight: Annotated[int, Field(ge=0, le=UNLIMITED)] = 1
    time: Annotated[int, Field(ge=1, le=MAX_TICK)]
    purpose: Literal["step", "attack"] = "step"
    goals: _Goals
    keep: _Goals = ()
    figures: dict[str, Annotated[int | float | str, PlainValidator(_figure)]] = {}
    beats: dict[str, Annotated[int, Field(ge=0, le=100)]] = {}
    fallback: str | None = None
    played_by: str | None = None


class _File(Section, strict=True):
    version: int = VERSION
    ruleset: str = "orts.toml"
    strategies: Annotated[dict[str, _Node], Field(min_length=1, max_length=MAX_STRATEGIES)]


def read_tree(path: Path) -> Tree:
    data, places = read_toml(path), _places(read_text(path))
    if data.get("version", VERSION) != VERSION:
        raise UserError(
            f"{path}:{places.get(('', 'version'), 1)}:1: this SORTS reads version {VERSION} only."
        )
    try:
        file = _File.model_validate(data)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling says more.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        keys = [*map(str, fault["loc"]), ""]
        name, key = keys[1:3] if len(keys) > 2 else ("", keys[0])
        line = places.get((name, key)) or places.get((name, ""), 1)
        message = explain_fault(fault, lambda keys: _Node if len(keys) > 1 else _File)
        raise UserError(f"{path}:{line}:1: {message}") from None
    strategies = {
        name: Strategy(name, **{**dict(node), "after": tuple(dict.fromkeys(node.after))})
        for name, node in file.strategies.items()
    }
    tree = Tree(str(path), strategies, places, any_game=file.ruleset == "any")
    for strategy in strategies.values():
        _vet_names(tree, strategy)
    _vet_shape(tree)
    if not tree.any_game:
        ruleset = find_map(path.parent, file.ruleset)
        if not ruleset.is_file():
            line = places.get(("", "ruleset"), 1)
            raise UserError(f'{path}:{line}:1: ruleset: there is no {file.ruleset!r}. Name a file, or "any".')
        tree.vet_tech(_tech(ruleset))
    return tree


def _places(text: str) -> dict[tuple[str, str], int]:
    """The TOML parser keeps no positions."""
    places: dict[tuple[str, str], int] = {}
    name = ""
    for number, line in enumerate(text.split("\n"), 1):
        if heading := _HEADING.match(line):
            name = heading[1]
            places.setdefault((name, heading[2] or ""), number)
        elif key := _KEY.match(line):
            places.setdefault((name, key[1]), number)
    return places


def _vet_names(tree: Tree, strategy: Strategy) -> None:
    name = strategy.name
    if not _WORD.fullmatch(name):
        raise tree.fault(name, "name", "write it in lower-case letters, digits and hyphens, as rules will.")
    fallback = [] if strategy.fallback is None else [strategy.fallback]
    for key, others in (("after", strategy.after), ("beats", strategy.beats), ("fallback", fallback)):
        for other in others:
            if other not in tree.strategies:
                near = suggestion(other, tree.strategies)
                raise tree.fault(name, key, f"there is no strategy {other!r}.{near}")
    if any(other == name or tree.strategies[other].played_by for other in fallback):
        raise tree.fault(name, "fallback", "must be another strategy of the player's own.")
    for figure in strategy.figures:
        if figure in _PLAN_ATTRIBUTES or not _WORD.fullmatch(figure):
            taken = ", ".join(_PLAN_ATTRIBUTES)
            raise tree.fault(name, "figures", f"{figure!r} must be a lower-case word other than: {taken}.")
    for goal in strategy.goals:
        if goal.number == UNLIMITED:
            raise tree.fault(name, "goals", f"give {goal.type} a count, or move it to `keep`.")
    for other, share in strategy.beats.items():
        back = tree.strategies[other].beats.get(name, 0)
        if share + back > 100:
            message = f"it cannot win {share}% against {other}, which wins {back}% against it."
            raise tree.fault(name, "beats", message)


def _vet_shape(tree: Tree) -> None:
    strategies = tree.strategies
    try:
        TopologicalSorter({name: strategy.after for name, strategy in strategies.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1]
        raise tree.fault(cycle[0], "after", f"this goes round in a circle: {', '.join(cycle)}.") from None
    for name, strategy in strategies.items():
        for parent in map(strategies.__getitem__, strategy.after):
            if strategy.time <= parent.time:
                raise tree.fault(
                    name, "time", f"must be later than {parent.time}, the time of {parent.name}."
                )
        ours = [parent for parent in strategy.after if not strategies[parent].played_by]
        if strategy.after and strategy.after[0] not in ours and not strategy.played_by:
            message = f"only opponents play {strategy.after[0]}, so it cannot be the first that this follows."
            raise tree.fault(name, "after", message)
    openings = tree.following(None)
    if not any(opening.weight for opening in openings if not opening.played_by):
        raise tree.fault(openings[0].name, "weight", "an opening of the player's own needs a weight above 0.")
    if next(islice(tree.lines(), MAX_LINES, None), None):
        raise UserError(f"{tree.path}:1:1: there are over {MAX_LINES} ways through this tree, the limit.")


def _tech(path: Path) -> dict[str, Tech]:
    """From a ruleset, or from a scenario and its ruleset. The game reports any faults in those."""
    data = read_toml(path)
    files = [read_toml(find_map(path.parent, str(data["ruleset"])))] if "ruleset" in data else []
    types: dict[str, dict[str, Any]] = {}
    try:
        for file in (*files, data):
            for name, figures in file.get("types", {}).items():
                types[name] = types.get(name, {}) | figures
        return {
            name: Tech(
                tuple(maker for maker, its in types.items() if name in its.get("makes", ())),
                tuple(figures.get("needs", ())),
                bool(figures.get("depot") or figures.get("capacity")),
            )
            for name, figures in types.items()
        }
    except (AttributeError, TypeError):
        raise UserError(f"{path}:1:1: this is not a ruleset: its `types` cannot be read.") from None
