"""What a replay of version 1 holds. Only plain data: reading one checks every type, and runs nothing.

Later releases must open these files. Add fields at the end, with defaults; never reorder or reuse one.
"""

from typing import Annotated, Any, Final, Literal

from msgspec import Meta, Struct

from sorts.engine.interface import Value

VERSION: Final = 1
MAX_OBJECTS: Final = 50_000
MAX_EVENTS: Final = 500_000  # on one tick
MAX_TILES: Final = 1024  # along a side
SAMPLE_TICKS: Final = 8  # the most from one sample to the next
SCALE: Final = 4  # the objects' positions are in quarters of a point

_OBJECTS = "id type owner x y hp activity minerals target shooting group held"
_GROUPS = (
    "id type owner side members x y x_min x_max y_min y_max spread hp health strength range minerals moving "
    "digging shooting workers soldiers buildings patches distance sector fighting under_attack held remembered "
    "attended"
)
# The tables, and the names of their columns. All hold whole numbers.
COLUMNS: Final = {
    "objects": (*_OBJECTS.split(), "seen"),  # the world; `seen`, `group` and `held` are the agent's
    "remembered": tuple(_OBJECTS.split()),  # what the agent knows of and does not see
    "groups": tuple(_GROUPS.split()),  # attended or not
    "sectors": tuple(map(str, range(9))),  # a row for each feature: unattended groups that have it
    "tiles": ("terrain", "sight"),  # by rows from the top left
}
UNEXPLORED, EXPLORED, IN_SIGHT = range(3)

Count = Annotated[int, Meta(ge=0, le=2**31 - 1)]
Whole = Annotated[int, Meta(ge=-(2**31), le=2**31 - 1)]
Length = Annotated[float, Meta(ge=0, le=1e9)]
Place = tuple[Annotated[float, Meta(ge=-1e9, le=1e9)], Annotated[float, Meta(ge=-1e9, le=1e9)]]
Extent = Annotated[int, Meta(ge=1, le=2**20)]


class Row(Struct, array_like=True, omit_defaults=True, gc=False):
    """Stored without its field names."""


# The header


class Kind(Struct):
    """As much of a unit type as drawing and grouping need."""

    name: str
    radius: Length
    width: Length
    height: Length
    hp: Count
    speed: Length
    range: Length
    cost: Count
    min_damage: Count
    max_damage: Count
    cooldown: Count
    capacity: Count
    max_diggers: Count
    depot: bool
    makes: tuple[str, ...]
    heal: Count = 0


class RuleText(Struct):
    name: str
    file: str
    line: Annotated[int, Meta(ge=1, le=2**24)]
    text: str


class Header(Struct):
    release: str
    game: str
    seed: str  # as text, since it may have any length
    ticks: Count  # the most that it could last
    width: Extent
    height: Extent
    tile: Extent
    fog: bool
    players: Annotated[list[str], Meta(min_length=1, max_length=64)]
    teams: list[Count]
    player: Count  # the agent, whose mind is recorded
    engine: str  # empty for a bot
    types: Annotated[list[Kind], Meta(min_length=1, max_length=1000)]
    features: list[str]
    scenario: dict[str, Any]  # the map and the ruleset, as the game states them
    settings: dict[str, Any]
    sources: dict[str, str]
    rules: list[RuleText]

    @property
    def tiles(self) -> tuple[int, int]:
        """Down, and across."""
        return -(-self.height // self.tile), -(-self.width // self.tile)


# The agent's mind. A rule is known by its place in the header, and a fact by its tag.


class Fact(Row):
    id: str
    attribute: Value
    value: Value
    support: Literal["input", "architecture", "i", "o"] = "input"
    link: bool = False
    rule: Count | None = None
    acceptable: bool = False


class Preference(Row):
    id: str
    attribute: Value
    value: Value
    mark: str
    referent: Value | None
    rule: Count | None


class Operator(Row):
    id: Value
    name: str | None
    preferences: list[Preference]


class State(Row):
    id: str
    name: str | None
    impasse: str | None
    operator: Value | None
    operator_name: str | None


class Added(Row, tag=0):
    skip: Count  # tags rise by one more than this
    fact: Fact


class Changed(Row, tag=1):
    """The middleware replaced a value. The new fact takes the next tag."""

    age: Count  # the newest tag, less the old fact's
    value: Value


class Removed(Row, tag=2):
    age: Count
    cause: str


class Fired(Row, tag=3):
    rule: Count
    state: str
    persistent: bool
    ages: list[Count]  # of the facts that it matched
    preferences: list[Preference]


class Retracted(Row, tag=4):
    age: Count  # how many firings ago it fired


class Decided(Row, tag=5):
    state: str
    stack: list[State]
    operators: list[Operator]
    candidates: list[Value]
    winner: Value | None
    impasse: str | None


class Repeated(Row, tag=6):
    """A decision just like the one before."""


class Commanded(Row, tag=7):
    node: Count
    name: str
    parameters: list[tuple[str, Value]]
    operator: str | None
    rules: list[Count]  # the one that proposed the operator, and then those that wrote the command


class Answered(Row, tag=8):
    node: Count
    status: str
    reason: str | None
    parameter: str | None
    results: dict[str, Value]


Event = Added | Changed | Removed | Fired | Retracted | Decided | Repeated | Commanded | Answered


class Command(Row):
    given: Commanded
    tick: Count
    answer: Answered
    answered: Count


class Firing(Row):
    fired: Fired
    tick: Count
    newest: int  # the newest tag when it fired


class Mind(Struct):
    """All that the events so far add up to."""

    tag: int = 0
    serial: int = 0  # of the last firing
    facts: dict[int, tuple[Fact, Count]] = {}  # with the tick on which each appeared
    firings: dict[int, Firing] = {}  # those that still match
    decisions: list[tuple[Decided, Count]] = []  # the last one of each state, and its tick; the newest last
    commands: dict[int, Command] = {}  # those that are running, and the last few that ended


# Ticks


class Vision(Row):
    grouping_radius: Length
    owner_grouping: bool
    attended_groups: Count
    focus: Place
    center: Place
    view_width: Length
    view_height: Length
    viewfield_limits_attention: bool
    ordered_stay_attended: bool
    neutrals: Literal["all", "minerals", "none"]
    pinned: list[str]


class Patch(Row):
    """How a table changed. It is cut or padded with zeros to `rows`, and its cells are counted by columns."""

    rows: Count
    gaps: list[Count]  # from one changed cell to the next
    steps: list[Whole]  # what is added to each


class Doing(Row):
    behaviour: str
    state: str


class Order(Row):
    name: str
    role: Value
    node: Count | None  # of the command behind it


class Tick(Struct, omit_defaults=True):
    """What differs from the tick before, or for a keyframe from nothing. None removes an entry."""

    mind: Mind | None = None  # a keyframe's: as it was before this tick's events
    events: list[Event] = []
    tables: dict[str, Patch] = {}
    vision: Vision | None = None
    minerals: list[int] | None = None
    scores: list[int] | None = None
    doing: dict[int, Doing | None] = {}  # by object
    paths: dict[int, list[Whole] | None] = {}  # by object: x, y, x, y...
    orders: dict[int, Order | None] = {}  # by group


class Said(Row):
    """A message that the agent sent or received, or a gift."""

    tick: Count
    sender: Count
    topic: str
    place: Place | None
    text: str
    amount: Whole | None


class Sample(Row):
    """A point of the timeline, which can be read without unpacking any tick. Lists are by player."""

    tick: Count
    scores: list[int]
    workers: list[int]
    army: list[int]  # the soldiers' hit points
    task: str
    fired: list[Count]  # the rules that fired since the last sample
    refused: Count  # commands since then
    messages: list[Said] = []  # since then too


class Ending(Struct):
    winner: Count | None  # a team
    digest: str
    faults: list[str]
    stopped: bool = False  # by `--ticks`, before the game was decided
