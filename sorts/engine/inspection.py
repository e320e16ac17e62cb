"""A running agent as plain data, for debuggers and events. Looking never changes anything."""

from typing import Any, Final

from sorts.engine.interface import Value
from sorts.engine.records import (
    IMPASSES,
    OPERATOR_NO_CHANGE,
    STATE_NO_CHANGE,
    Goal,
    Identifier,
    Preference,
    Wme,
)
from sorts.engine.symbols import BINARY, NUMERIC, UNARY, text

Record = dict[str, Any]

_MARKS: Final = {NUMERIC: "=", **{kind: mark for marks in (UNARY, BINARY) for mark, kind in marks.items()}}


def plain(value: object) -> Value:
    """A constant as itself, and an identifier as its name."""
    return value if isinstance(value, int | float | str) else str(value)


def describe_fact(wme: Wme) -> Record:
    support = wme.support
    production = None if support is None else support.match.production
    if wme.given:
        kind = "input" if wme.id.node >= 0 else "architecture"
    else:
        kind = "o" if any(preference.o_support for preference in _preferences(wme)) else "i"
    return {
        "tag": wme.tag,
        "id": str(wme.id),
        "attribute": plain(wme.attribute),
        "value": plain(wme.value),
        "link": isinstance(wme.value, Identifier),
        "acceptable": wme.slot.goal is not None,
        "support": kind,
        "rule": None if production is None else production.name,
    }


def describe_preference(preference: Preference) -> Record:
    production, estimate = preference.match.production, preference.estimate
    return {
        "id": str(preference.id),
        "attribute": plain(preference.attribute),
        "value": plain(preference.value),
        "preference": _MARKS[preference.kind],
        "referent": None if preference.referent is None else plain(preference.current_referent()),
        "support": "o" if preference.o_support else "i",
        "rule": None if production is None else production.name,
        "rl_rule": None if estimate is None else estimate.name,
    }


def describe_state(goal: Goal) -> Record:
    operator = None if goal.operator is None else goal.operator.value
    return {
        "id": str(goal.id),
        "name": name_of(goal.id),
        "impasse": None if goal.above is None else IMPASSES[goal.impasse],
        "operator": None if operator is None else plain(operator),
        "operator_name": name_of(operator),
    }


def describe_stack(top: Goal) -> list[Record]:
    return [describe_state(goal) for goal in _goals(top)]


def describe_operators(goal: Goal) -> list[Record]:
    """Every operator that a preference in this state names."""
    return [
        {
            "id": plain(entry.value),
            "name": name_of(entry.value),
            "preferences": [describe_preference(preference) for preference in _preferences(entry)],
        }
        for entry in goal.proposals.values()
    ]


def describe_impasse(goal: Goal) -> str:
    """The impasse that made a substate, with the usual remedy. It starts from the first of a run of them."""
    while goal.above is not None and goal.above.impasse == goal.impasse == STATE_NO_CHANGE:
        goal = goal.above
    above = goal.above
    assert above is not None
    if goal.impasse == STATE_NO_CHANGE:
        cause = "" if above.above is None else f", which came from {describe_impasse(above).split('.')[0]}"
        remedy = "Propose an operator there, or wait with `soar wait-snc on`."
        return f"a state no-change impasse: no operator is proposed in {above.id}{cause}. {remedy}"
    if goal.impasse == OPERATOR_NO_CHANGE and above.operator is not None:
        operator = name_of(above.operator.value) or text(above.operator.value)
        return f"an operator no-change impasse on {operator}. Applying it must retract its proposal."
    items = [wme.value for wme in goal.id.entries() if wme.given and wme.attribute == "item"]
    names = ", ".join(sorted([name_of(item) or text(item) for item in items])[:20])
    return f"a {IMPASSES[goal.impasse]} impasse among {names}. Preferences must leave one, or mark them `=`."


def name_of(value: object) -> str | None:
    slot = value.slots.get("name") if isinstance(value, Identifier) else None
    names = [] if slot is None else [text(wme.value) for wme in slot.values() if wme.present]
    return names[0] if names else None


def objects(top: Goal) -> list[Identifier]:
    """All that the states link to, nearest first."""
    found = [goal.id for goal in _goals(top)]
    seen = set(found)
    for id in found:
        for wme in id.entries():
            value = wme.value
            if wme.present and isinstance(value, Identifier) and value not in seen:
                seen.add(value)
                found.append(value)
    return found


def all_facts(top: Goal) -> list[Record]:
    facts = [describe_fact(wme) for id in objects(top) for wme in id.entries() if wme.present]
    return sorted(facts, key=lambda fact: fact["tag"])


def all_preferences(top: Goal) -> list[Record]:
    return [describe_preference(p) for id in objects(top) for wme in id.entries() for p in _preferences(wme)]


def _goals(top: Goal) -> list[Goal]:
    goals = [top]
    while (below := goals[-1].below) is not None:
        goals.append(below)
    return goals


def _preferences(wme: Wme) -> list[Preference]:
    found = []
    preference = wme.preferences
    while preference is not None:
        found.append(preference)
        preference = preference.next
    return found
