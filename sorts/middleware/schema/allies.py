"""Allied play and healing: their percepts and commands."""

from sorts.middleware.schema.terms import Attribute, CommandType, Percept, flag, integer, place, points

ALLY = Percept(
    "ally",
    "One for each allied player, brought up to date every 8 ticks. Allies share sight, so it needs no message.",
    (
        integer("player", "Its number"),
        integer("workers", "How many it has on the map"),
        integer("buildings", "How many stand or are under construction"),
        integer("strength", "The strength of its soldiers"),
        *place("home", "The centre of what it started with"),
        *place("army", "Its middlemost soldier. Absent if it has none"),
        points("apart", "From there to the middlemost own soldier. Absent if either player has none"),
        *place("between", "Halfway between those two"),
        flag(
            "base-under-attack",
            "Whether a building or worker near its buildings was hit in the last 48 ticks",
        ),
        *place("alarm", "Where that last happened"),
        flag("fighting", "Whether two of its soldiers, or more, fired in the last 48 ticks"),
        *place("front", "What they last shot at"),
        points("front-distance", "From there to the team's nearest building. Absent if it has none"),
    ),
)

MESSAGE = Percept(
    "message",
    "What an ally has said. It stays for 640 ticks, or until that ally speaks on the same topic again.",
    (
        integer("id", "Counts the messages received"),
        integer("tick", "When it arrived", "tick"),
        integer("from", "The sender's number"),
        Attribute("topic", "symbol", "Any word. Minerals arrive under `gift`"),
        points("x", "Its place, if it has one"),
        points("y", "The same, downward"),
        Attribute("text", "symbol", "Its text, if it has one"),
        integer("amount", "Its figure, if it has one"),
    ),
)

HEALER = Percept(
    "healer",
    "One for each type that can heal.",
    (
        Attribute("type", "unit-type", "The type's name"),
        integer("heal", "Hit points restored at a time"),
        points("reach", "From how far"),
    ),
)

ALLY_PERCEPTS = (ALLY, MESSAGE, HEALER)

HEAL = CommandType(
    "heal",
    "order",
    "Heal hurt units, own and allied, until told otherwise. The worst hurt in reach goes first.",
    (
        Attribute("group", "integer", "The id of the own group that acts", required=True),
        integer("target", "An own or allied group to keep behind. The order fails when that is gone"),
        Attribute(
            "role", "symbol", "Any word. The group shows it as `^role` while it is held", default="none"
        ),
    ),
    (
        integer("acting", "The id of the group that carries it out"),
        integer("members", "How many it has left"),
    ),
)

ALLY_COMMANDS = (
    CommandType(
        "say",
        "query",
        "Send allies a message, which arrives on the next tick. Up to 16 go out on one tick.",
        (
            Attribute("topic", "symbol", "One word, such as `attack` or `help`", required=True),
            integer("to", "One ally's number; without it, all hear"),
            Attribute("x", "number", "A place", "points"),
            Attribute("y", "number", "The same, downward", "points"),
            Attribute("text", "symbol", "Up to 200 characters"),
            integer("amount", "Any figure"),
        ),
    ),
    CommandType(
        "give",
        "query",
        "Give an ally minerals. While it waits, it sets aside all that comes in.",
        (
            Attribute("to", "integer", "The ally's number", required=True),
            Attribute("amount", "integer", "How many", "minerals", required=True, least=1),
            Attribute("patience", "integer", "How long it may wait for them", "ticks", default=0, least=0),
        ),
    ),
)
