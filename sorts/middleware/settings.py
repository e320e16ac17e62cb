"""A rule agent's settings: how it sees, and how fast it may think and act."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from sorts.engine.interface import Value
from sorts.errors import SettingError, suggestion
from sorts.middleware.tunables import Tunable

RATE_WINDOW = 480  # ticks: a game minute
ALL_GROUPS = 100_000

_Groups = Annotated[int, BeforeValidator(lambda count: ALL_GROUPS if count == "all" else count)]
_Point = Annotated[tuple[float, float], BeforeValidator(lambda p: p.split(",") if isinstance(p, str) else p)]


def _setting(default: object, allowed: str, meaning: str, **limits: Any) -> Any:
    return Field(default, title=allowed, description=meaning, **limits)


class Settings(BaseModel):
    """A part of vision that is given a value here is pinned: rules cannot change it."""

    model_config = ConfigDict(
        alias_generator=lambda name: name.replace("_", "-"), extra="forbid", frozen=True, allow_inf_nan=False
    )

    grouping_radius: float = _setting(
        48, "a number of points from 0 to 1000000", "Like objects this near are one group", ge=0, le=1e6
    )
    owner_grouping: bool = _setting(False, "yes or no", "Whether groups mix the types of one owner")
    attended_groups: _Groups = _setting(
        16,
        "a whole number from 0 to 100000, or all",
        "The most groups on the input link",
        ge=0,
        le=ALL_GROUPS,
    )
    view_width: float | None = _setting(
        None,
        "a number of points from 1 to 1000000",
        "The viewfield's width; at first the map's",
        ge=1,
        le=1e6,
    )
    focus: _Point | None = _setting(
        None,
        "two numbers, X,Y",
        "The centre of attention, and of a pinned viewfield; at first the middle of the map",
    )
    decisions_per_tick: int = _setting(
        5, "a whole number from 1 to 1000", "Decision cycles in each tick", ge=1, le=1000
    )
    commands_per_minute: int = _setting(
        300, "a whole number from 0 to 1000000", "Orders accepted in any 480 ticks", ge=0, le=1_000_000
    )
    viewfield_limits_attention: bool = _setting(
        True, "yes or no", "Whether groups outside the viewfield are ignored"
    )
    ordered_stay_attended: bool = _setting(
        False, "yes or no", "Whether held groups stay on the input link, over and above `attended-groups`"
    )
    neutrals: Literal["all", "minerals", "none"] = _setting(
        "minerals", "all, minerals or none", "Which neutral objects form groups"
    )
    memory_ticks: int = _setting(
        480,
        "a whole number from 0 to 1000000",
        "How long a unit that left sight is remembered; 0 remembers nothing at all",
        ge=0,
        le=1_000_000,
    )
    mining_learning: bool = _setting(
        True, "yes or no", "Whether workers are reassigned from measured trip times"
    )
    strategy: str | None = _setting(
        None, "a strategy's name", "Play the way to this strategy of the agent's tree, and never switch"
    )

    def pinned(self, key: str) -> bool:
        return key.replace("-", "_") in self.model_fields_set


KEYS = {str(field.alias): field for field in Settings.model_fields.values()}


def read_settings(
    given: Mapping[str, object], tunables: Mapping[str, Tunable]
) -> tuple[Settings, dict[str, Value]]:
    """The settings, and every tunable's value. Case and `_` for `-` do not matter in a key."""
    fixed = {}
    values = {name: tunable.default for name, tunable in tunables.items()}
    declared = {_plain(name): tunable for name, tunable in tunables.items()}
    for typed, value in given.items():
        key = _plain(typed)
        if key in KEYS and not (key == "strategy" and key in declared):  # the word is free for a tunable
            fixed[key] = value
        elif tunable := declared.get(key):
            try:
                values[tunable.name] = tunable.read(value)
            except ValueError:
                raise SettingError(f"{key} must be {tunable.allowed}, not {value!r}.", typed) from None
        else:
            known = [*KEYS, *tunables]
            raise SettingError(
                f"There is no setting {typed!r}.{suggestion(key, known)} The settings are: {', '.join(known)}.",
                typed,
            )
    try:
        return Settings.model_validate(fixed), values
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        typed = [typed for typed in given if _plain(typed) == key][-1]
        raise SettingError(f"{key} must be {KEYS[key].title}, not {fixed[key]!r}.", typed) from None


def _plain(key: str) -> str:
    return key.strip().lower().replace("_", "-")
