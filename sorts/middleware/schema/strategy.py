"""Strategy trees, the opponent model, and what is known from earlier games."""

from sorts.middleware.schema.terms import (
    Attribute,
    CommandType,
    Percept,
    choice,
    flag,
    integer,
    place,
    points,
)


def _word(name: str, meaning: str) -> Attribute:
    return Attribute(name, "symbol", meaning)


_OF = _word("strategy", "The strategy's name")
_TYPE = Attribute("type", "unit-type", "The type's name")

STRATEGY = Percept(
    "strategy",
    "One for each strategy in the agent's [tree](strategies.md).",
    (
        _word("name", "Its name"),
        flag("opening", "Whether a game can begin with it"),
        flag("playable", "`no` if only opponents play it"),
        choice("purpose", ("step", "attack"), "What its goals are for"),
        integer("weight", "Its share of the lot among its siblings"),
        integer("time", "When its goals are usually met", "tick"),
        flag("forced", "Whether it lies on the way to the strategy that the user set"),
        flag("adopted", "Whether the player is following it"),
        flag("next", "Whether it may follow the adopted one"),
        flag("fallback", "Whether the adopted one names it as its `fallback`"),
        flag("timely", "Whether a quarter of its time is still to come, or nothing follows it"),
        integer("distance", "The share of its goals, by cost, that the player has yet to buy", "percent"),
        integer("departure", "The same, leaving out what the adopted one would buy anyway", "percent"),
        integer("likelihood", "That the opponent's line runs through it", "percent"),
        integer("advantage", "The games that it should win against the opponent's likely lines", "percent"),
    ),
)

GOAL = Percept(
    "goal",
    "One for each entry in the adopted strategy's `goals` and `keep`.",
    (
        _TYPE,
        integer("count", "How many to have"),
        choice("list", ("goals", "keep"), "The list that it is in"),
        integer("step", "Its place in that list, from 0"),
    ),
)

FIGURE = Percept(
    "figure",
    "One for each of the adopted strategy's `figures`.",
    (_word("name", "Its name"), Attribute("value", "number", "Its value")),
)

PROGRESS = Percept(
    "progress",
    "How the adopted strategy is going. It is there if the agent has a tree.",
    (
        _word("opening", "The first strategy that was adopted. Absent until one is"),
        integer("held", "Since the opening or the last switch; a transition does not reset it", "ticks"),
        flag("overdue", "Whether the strategy has lasted twice as long as the tree allows for it"),
        integer("lost", "The cost of own losses since then. Each counts half after 480 ticks", "minerals"),
        integer("destroyed", "The same, for the enemy's", "minerals"),
    ),
)

OPPONENT = Percept(
    "opponent",
    "The opponent model, which is reviewed every 32 ticks. It is there if the agent has a tree.",
    (
        _word("opening", "Its likeliest opening"),
        _word("strategy", "The likeliest strategy that it is at"),
        integer("confidence", "The likelihood of that opening", "percent"),
        Attribute("telling-type", "unit-type", "The type on which its likely lines will differ most"),
        integer("news", "By how much they will differ when a scout sent now arrives", "minerals"),
        integer("explored", "The share of its base's ground that has ever been seen", "percent"),
        integer("age", "Since that ground was seen, on average. Absent until a building is known", "ticks"),
        flag(
            "attacking",
            "Whether its soldiers, or three workers, were near an own building in the last 64 ticks",
        ),
        *place("base", "Its base. Absent until a building is known"),
        *place("look", "The part of that base which has been out of sight longest"),
    ),
)

SIGHTING = Percept(
    "sighting",
    "One for each type of the enemy's that has been seen, if the agent has a tree.",
    (
        _TYPE,
        integer("seen", "How many different ones have been seen"),
        integer("count", "Those not seen to die. A unit counts half after 960 ticks out of sight"),
    ),
)

RECORD = Percept(
    "record",
    "The latest games against this opponent. It is there if a [knowledge file](learning.md) is named.",
    (integer("games", "How many"), integer("wins", "How many of them were won")),
)

LESSON = Percept(
    "lesson",
    "One for each of the player's own openings, once there is a game on record.",
    (
        _OF,
        integer("games", "The games that began with it"),
        integer("wins", "How many of them were won"),
        integer(
            "promise", "Its results, the latest counting most, or its `advantage` if it has none", "percent"
        ),
    ),
)

HABIT = Percept(
    "habit",
    "The next attack that this opponent usually makes. Absent if there is none on record, or no more.",
    (
        integer("tick", "The earliest that it has come", "tick"),
        integer("due", "Until then, in steps of 32; below 0 once it is late", "ticks"),
        points("x", "Where the attackers were first seen, as it would be on this map"),
        points("y", "The same, downward"),
        Attribute("type", "unit-type", "The commonest type among them"),
        integer("members", "How many came"),
        integer("strength", "Their strength, unhurt"),
    ),
)

STRATEGY_PERCEPTS = (STRATEGY, GOAL, FIGURE, PROGRESS, OPPONENT, SIGHTING, RECORD, LESSON, HABIT)

STRATEGY_COMMANDS = (
    CommandType(
        "adopt",
        "query",
        "Follow a strategy of the tree from now on. It changes percepts only: buying is left to the rules.",
        (Attribute("strategy", "symbol", "Its name", required=True),),
    ),
    CommandType(
        "find-enemy-site",
        "query",
        "Find where the enemy may have founded a base: a free mineral field that has been out of sight, or "
        "unexplored ground, outward from its first base. It fails with `no-site` if there is none.",
        (
            Attribute(
                "age", "number", "How long a field must have been out of sight", "ticks", default=960, least=0
            ),
            Attribute("x", "number", "Where the scout is: nearer places come first", "points"),
            Attribute("y", "number", "The same, downward", "points"),
        ),
        place("found", "The answer"),
    ),
)
