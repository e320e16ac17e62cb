"""What rules find on the input link."""

from sorts.middleware.schema.allies import ALLY_PERCEPTS
from sorts.middleware.schema.commands import LASTING_ORDERS
from sorts.middleware.schema.economy import ECONOMY_PERCEPTS
from sorts.middleware.schema.strategy import STRATEGY_PERCEPTS
from sorts.middleware.schema.terms import Attribute, Percept, choice, flag, integer, points
from sorts.perception.vision import FEATURES

SIDES = ("own", "ally", "enemy", "neutral")
KINDS = ("worker", "soldier", "building", "mineral", "other", "mixed")
HEALTH_BANDS = ("low", "medium", "high")

# Copied straight from the group summary's field of the same name.
GROUP_FIGURES = (
    integer("id", "Its handle in commands. It survives splits and merges, and is never reused"),
    integer("owner", "The player's number; neutral objects carry the number of players"),
    integer("members", "How many objects it holds"),
    points("x", "The mean of its members' centres"),
    points("y", "The same, downward"),
    points("x-min", "The box around its members' hulls"),
    points("x-max", "The same"),
    points("y-min", "The same"),
    points("y-max", "The same"),
    points("spread", "From its centre to its farthest member"),
    integer("hp", "Its members' hit points, summed"),
    integer("health", "Its members' mean share of their full hit points", "percent"),
    integer(
        "strength", "Fighting value: sqrt(hit points x damage a tick), summed. The greater sum should win"
    ),
    points("range", "Its longest weapon range"),
    integer("minerals", "Carried by its workers, or left in its patches"),
    integer("digging", "Members that are digging"),
    integer("shooting", "Members that fired on this tick"),
)

GROUP_BEARINGS = (
    points("distance", "From its centre to the focus"),
    integer(
        "nearest-foe", "The id of the nearest attended group of the opposing side. Absent if there is none"
    ),
    points("foe-distance", "Between its box and the nearest foe's"),
    points("speed", "Its members' mean speed, a tick"),
)

# These change seldom, so a rule that tests only these outlasts small changes.
GROUP_TRAITS = (
    Attribute("type", "unit-type", "Its members' type", values=("mixed",)),
    choice("side", SIDES, "Whose it is"),
    choice("kind", KINDS, "What its members are for, whatever the game calls them"),
    choice("health-band", HEALTH_BANDS, "Health under 35 is low, and from 70 high"),
    flag("moving", "Whether any member moved on this tick"),
    flag("fighting", "Whether a member fired or was hit in the last 16 ticks"),
    flag("under-attack", "Whether a member was hit in the last 16 ticks"),
    flag("remembered", "Whether it is out of sight, and shown as it was last seen"),
    integer("last-seen", "When a remembered group was last in sight", "tick"),
    integer("ready", "Members that are finished, on the map and not training"),
    flag("held", "Whether its membership is frozen, by an order or by `hold`"),
    choice("order", ("none", *LASTING_ORDERS), "The order that an own group is carrying out"),
    Attribute("role", "symbol", "The `role` given with an own group's order, or `none`"),
)

GROUP = Percept("group", "One for each attended group.", GROUP_FIGURES + GROUP_BEARINGS + GROUP_TRAITS)

SECTOR = Percept(
    "sector",
    "Nine of these divide the viewfield. Each counts the unattended groups in it that have each feature.",
    (
        integer("index", "0 to 8, by rows from the top left"),
        points("x", "Its centre"),
        points("y", "The same, downward"),
        *(integer(name, f"Unattended groups with the feature `{name}`") for name in FEATURES),
    ),
)

VISION = Percept(
    "vision",
    "Where the agent is looking, and how. `look` changes these.",
    (
        points("focus-x", "The groups nearest this point are attended"),
        points("focus-y", "The same, downward"),
        points("center-x", "The centre of the viewfield"),
        points("center-y", "The same, downward"),
        points("view-width", "The viewfield's width"),
        points("view-height", "The viewfield's height"),
        points("grouping-radius", "Like objects no farther apart than this are seen as one group"),
        flag("owner-grouping", "Whether groups mix the types of one owner"),
        integer("attended-groups", "How many groups are attended at most"),
    ),
)

PINNED = Percept(
    "pinned",
    "Which parts of vision the user has fixed with `--set`. Rules cannot change those.",
    tuple(
        flag(name, f"Whether `{name}` is pinned")
        for name in ("focus", "view-width", "grouping-radius", "owner-grouping", "attended-groups")
    ),
)

GAME = Percept(
    "game",
    "What a game's status bar shows.",
    (
        integer("tick", "The time. A game second has 8 ticks", "ticks"),
        integer("minerals", "The stock"),
        integer("spendable", "The stock, less what is reserved or promised to orders"),
        integer("reserved", "Set aside with `reserve`"),
        integer("commands-left", "Orders that may be given now, within the command rate"),
        integer("own-strength", "The strength of all own soldiers"),
        integer(
            "enemy-strength", "The strength of the enemy soldiers that have been seen, and not seen to die"
        ),
        integer("own-buildings", "How many stand or are under construction"),
        integer("enemy-buildings", "How many are known"),
        flag("under-attack", "Whether anything own was hit in the last 16 ticks"),
        flag("base-under-attack", "The same, for own buildings and workers"),
        points("alarm-x", "Where an own building or worker was last hit. Absent until one is"),
        points("alarm-y", "The same, downward"),
    ),
)

MAP = Percept(
    "map",
    "What does not change during a game.",
    (
        points("width", "The map's width"),
        points("height", "The map's height"),
        points("home-x", "The centre of what this player started with"),
        points("home-y", "The same, downward"),
        integer("player", "This player's number"),
        integer("players", "How many play"),
        flag("fog", "Whether there is fog of war"),
        integer("ticks", "The game's official length", "ticks"),
    ),
)

CENSUS = Percept(
    "census",
    "One for each type that a player can own.",
    (
        Attribute("type", "unit-type", "The type's name"),
        choice("kind", KINDS, "What it is for"),
        Attribute("maker", "unit-type", "The type that builds or trains it. Absent if none does"),
        integer("cost", "In minerals"),
        points("range", "Its weapon's range"),
        integer("own", "How many finished ones this player has"),
        integer("idle", "How many of those are in no held group"),
        integer("coming", "How many are ordered or being made"),
        integer("total", "`own` and `coming` together"),
        integer("enemy", "How many of the enemy's have been seen, and not seen to die"),
        flag("affordable", "Whether `spendable` covers its cost"),
        flag("available", "Whether this player has the buildings that it needs"),
    ),
)

OUTCOME = Percept(
    "outcome",
    "How the game ended. Only `sorts train` shows it, after the last tick, so that rules can give a reward.",
    (
        choice("result", ("won", "lost", "draw"), "A game played alone is a draw"),
        integer("score", "This player's score"),
        integer("enemy-score", "The highest score of an opponent, or 0"),
    ),
)

TUNABLE = Percept("tunable", "One attribute for each `#@tunable` line in the rule files, with its value.", ())

PERCEPTS = (
    GROUP,
    SECTOR,
    VISION,
    PINNED,
    GAME,
    MAP,
    CENSUS,
    *ECONOMY_PERCEPTS,
    *STRATEGY_PERCEPTS,
    *ALLY_PERCEPTS,
    OUTCOME,
    TUNABLE,
)
