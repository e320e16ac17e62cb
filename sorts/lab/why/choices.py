"""What became of an operator in a decision, by Soar's preference semantics."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from sorts.engine.interface import Value
from sorts.lab.replays.records import Decided, Mind, Operator, Preference

RuleName = Callable[[int | None], str | None]
_FRESH = " Its last command is too recent to send again: see ^every."


class Fate(NamedTuple):
    selected: bool
    sentence: str


def standing(mind: Mind, state: str) -> Decided | None:
    """How a state's operators stand now. A state whose choice holds makes no new decision."""
    last = next((decided for decided, _ in mind.decisions if decided.state == state), None)
    if last is None:
        return None
    proposed: dict[Value, list[Preference]] = {}
    names: dict[Value, str] = {}
    selected = None
    for fact, _ in mind.facts.values():
        if fact.attribute == "name":
            names.setdefault(fact.id, str(fact.value))
        elif fact.id == state and fact.attribute == "operator" and fact.acceptable:
            proposed[fact.value] = []
        elif fact.id == state and fact.attribute == "operator":
            selected = fact.value
    for firing in mind.firings.values():
        for made in firing.fired.preferences:
            if made.id == state and made.attribute == "operator" and made.value in proposed:
                proposed[made.value].append(made)
    operators = [Operator(id, names.get(id), preferences) for id, preferences in proposed.items()]
    return Decided(state, last.stack, operators, [], selected, None if selected else last.impasse)


def _worth(operator: Operator) -> float:
    return sum(
        p.referent for p in operator.preferences if p.mark == "=" and isinstance(p.referent, int | float)
    )


def differences(mind: Mind, decided: Decided) -> dict[Value, str]:
    """For each operator, the first few constants that tell it from others of its name."""
    traits: dict[Value, set[str]] = {operator.id: set() for operator in decided.operators}
    for fact, _ in mind.facts.values():
        if fact.id in traits and not fact.link:
            traits[fact.id].add(f" ^{fact.attribute} {fact.value}")
    shared: dict[str | None, set[str]] = {}
    for operator in decided.operators:
        shared[operator.name] = shared.get(operator.name, traits[operator.id]) & traits[operator.id]
    return {o.id: "".join(sorted(traits[o.id] - shared[o.name])[:3]) for o in decided.operators}


def fate(operator: Operator, decided: Decided, rule_name: RuleName, traits: Mapping[Value, str]) -> Fate:
    rivals = {rival.id: rival for rival in decided.operators}

    def title(id: Value | None) -> str:
        rival = rivals.get(id) if id is not None else None
        return f"{rival.name} ({id}{traits[rival.id]})" if rival and rival.name else str(id)

    def cite(made: Preference) -> str:
        words = " ".join(str(word) for word in (made.value, made.mark, made.referent) if word is not None)
        return f"`{words}`, from {rule_name(made.rule) or 'a subgoal'}"

    def marked(candidate: Operator | None, marks: str) -> Preference | None:
        made = candidate.preferences if candidate else []
        return next((p for p in made if p.mark in marks and p.referent is None), None)

    me, winner = title(operator.id), decided.winner
    if decided.impasse == "operator no-change":  # the selection stands, and has just been given a subgoal
        winner = next((state.operator for state in decided.stack if state.id == decided.state), None)
    if winner == operator.id:
        return Fate(True, f"{me} was selected in {decided.state}.")
    lost = f"{me} lost to {title(winner)}" if winner is not None else f"{me} was not selected"
    if made := marked(operator, "-~"):
        how = "rejected" if made.mark == "-" else "prohibited"
        note = _FRESH * (rule_name(made.rule) or "").startswith("send*reject*fresh")
        return Fate(False, f"{lost}: it was {how} by {cite(made)}.{note}")
    for rival in rivals.values():
        if rival is not operator and (made := marked(rival, "!")):
            return Fate(False, f"{lost}: {title(rival.id)} was required by {cite(made)}.")
    running = [rival for rival in rivals.values() if rival is not operator and not marked(rival, "-~")]
    running.sort(key=lambda rival: rival.id != winner)
    for rival in running:
        better = [p for p in rival.preferences if p.mark == ">" and p.referent == operator.id]
        worse = [p for p in operator.preferences if p.mark == "<" and p.referent == rival.id]
        if better or worse:
            return Fate(False, f"{lost}: {title(rival.id)} was better, by {cite((better + worse)[0])}.")
    for rival in running:
        if not marked(operator, ">") and (made := marked(rival, ">")):
            return Fate(False, f"{lost}: {title(rival.id)} was best, by {cite(made)}.")
    if (
        running
        and winner is not None
        and (made := marked(operator, "<"))
        and not marked(rivals.get(winner), "<")
    ):
        return Fate(False, f"{lost}: it was worst, by {cite(made)}.")
    if winner in rivals and operator.id in decided.candidates and _worth(operator) != _worth(rivals[winner]):
        values = f"theirs add up to {_worth(operator):.4g} and {_worth(rivals[winner]):.4g}"
        luck = " The lesser came up by chance." * (_worth(operator) > _worth(rivals[winner]))
        return Fate(
            False, f"{lost}: the exploration policy chose by numeric preferences, and {values}.{luck}"
        )
    if winner is not None:
        how = "one was drawn by chance" if operator.id in decided.candidates else "the selected one stays"
        return Fate(False, f"{lost}: neither was better, so {how}.")
    if decided.impasse in ("tie", "conflict", "constraint-failure"):
        others = ", ".join(title(rival.id) for rival in running[:5])
        remedy = "Preferences must leave one, or mark them `=`."
        return Fate(False, f"{lost}: it is in a {decided.impasse} impasse with {others}. {remedy}")
    return Fate(False, f"{me} was proposed after the tick's last decision in {decided.state}.")
