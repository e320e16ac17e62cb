"""What friends do for each other: messages, gifts and healing. A game without allies or healers runs none of it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sorts.games.orts.scenario import Scenario
from sorts.games.orts.state import within
from sorts.model.actions import BAD_TARGET, BUSY, HEAL, NOTHING, OUT_OF_REACH, UNABLE
from sorts.model.kernel import Table
from sorts.model.mail import GIFT, Mailbox
from sorts.model.unit_types import UnitTypes
from sorts.model.view import AWAY, NOBODY

Treatment = tuple[int, int, int]  # the healer, its patient, and why it is refused or else 0


def mailboxes(scenario: Scenario) -> dict[int, Mailbox]:
    """For the players that have allies."""
    teams, (width, height) = scenario.teams, (side * scenario.tile for side in scenario.tiles)
    allies = [tuple(n for n, t in enumerate(teams) if t == team and n != me) for me, team in enumerate(teams)]
    return {me: Mailbox(me, others, width, height) for me, others in enumerate(allies) if others}


def deliver(boxes: Mapping[int, Mailbox], accounts: Table) -> None:
    stock = accounts["stock"]
    spare = stock.copy()  # a gift cannot be passed on within the tick, or the order of seats would matter
    for box in boxes.values():
        box.received = []
    for sender, box in boxes.items():
        sent, box.sent = box.sent, []
        for message in sent:
            if message.topic == GIFT:
                amount = min(message.amount or 0, int(spare[sender]))
                spare[sender] -= amount
                stock[sender] -= amount
                stock[message.to] += amount
                message = replace(message, amount=amount)
            for ally in box.allies if message.to is None else (message.to,):
                boxes[ally].received.append(message)


def take_treatments(bodies: Table, accounts: Table, types: UnitTypes, actions: Table) -> list[Treatment]:
    """Take the HEALs out of a tick's actions. Like shots, they are judged before anything moves."""
    treatments = []
    for healer in np.flatnonzero(actions["kind"] == HEAL).tolist():
        actions["kind"][healer], patient = NOTHING, int(actions["target"][healer])
        body, other = bodies[healer], bodies[patient]
        kind, its = types[body["type"]], types[other["type"]]
        is_friend = accounts["team"][other["owner"]] == accounts["team"][body["owner"]]
        if not kind.heal:
            refusal = UNABLE
        elif patient in (NOBODY, healer) or not is_friend or its.building or other["activity"] == AWAY:
            refusal = BAD_TARGET
        elif body["reload"] or body["activity"] >= AWAY:
            refusal = BUSY
        else:
            refusal = 0 if within(body, other, float(kind.heal_reach)) else OUT_OF_REACH
        treatments.append((healer, patient, refusal))
    return treatments


def heal(bodies: Table, types: UnitTypes, treatments: list[Treatment]) -> None:
    """This follows the tick's damage, so it comes too late for one who dies of that."""
    for healer, patient, refusal in treatments:
        body, other = bodies[healer], bodies[patient]
        body["refusal"] = refusal
        if not refusal and other["alive"]:
            kind = types[body["type"]]
            other["hp"] += max(min(kind.heal, types[other["type"]].hp - other["hp"]), 0)
            body["reload"], body["target"] = max(kind.cooldown - 1, 0), patient
