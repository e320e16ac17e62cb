"""Messages, gifts and healing, in the simulator and through the middleware."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sorts
from sorts.errors import UsageError, UserError
from sorts.lab.replays.reader import Replay
from sorts.model.actions import HEAL, REFUSALS, no_actions
from sorts.model.mail import Message
from tests.situations import Commander, thing, world

BASES = [thing("control-center", owner, 60 + 120 * owner, 60) for owner in range(4)]


def teams(*objects, **keys):
    return world(*BASES, *objects, teams=[0, 0, 0, 1], ruleset="arms.toml", **keys)


def idle(game):
    return [no_actions(len(game.view(player).objects)) for player in range(game.players)]


def test_a_message_reaches_only_its_allies_and_only_once():
    game = teams()
    game.view(0).mail.say("attack", (10, 20.4), "now")
    game.view(0).mail.say("hush", to=2)
    game.step(idle(game))
    call = Message(0, None, "attack", (10, 20), "now")
    assert [game.view(n).mail.received for n in range(3)] == [[], [call], [call, Message(0, 2, "hush")]]
    assert game.view(3).mail is None
    game.step(idle(game))
    assert not game.view(2).mail.received


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 2), st.integers(1, 300)), max_size=8))
def test_gifts_neither_make_nor_lose_minerals(gifts):
    game = teams(stock=100)
    for giver, step, amount in gifts:
        game.view(giver).mail.give((giver + step) % 3, amount)
    game.step(idle(game))
    stocks = [game.view(player).minerals for player in range(4)]
    assert (sum(stocks[:3]), stocks[3]) == (300, 100)
    assert min(stocks) >= 0


@pytest.mark.parametrize(
    ("name", "parameters", "reason"),
    [
        ("say", {"topic": "gift"}, "bad-parameter"),
        ("say", {"topic": 3}, "bad-parameter"),
        ("say", {"topic": "hi", "text": "x" * 201}, "bad-parameter"),
        ("say", {"topic": "hi", "to": 3}, "no-ally"),
        ("say", {"topic": "hi", "x": -1, "y": 0}, "off-map"),
        ("give", {"to": 0, "amount": 5}, "no-ally"),
        ("give", {"to": 1, "amount": -5}, "bad-parameter"),
        ("give", {"to": 1, "amount": 101}, "too-few-minerals"),
    ],
)
def test_nonsense_is_refused(name, parameters, reason):
    assert Commander(teams(stock=100)).send(name, **parameters).reason == reason


def test_speech_is_limited_and_needs_an_ally():
    commander = Commander(teams())
    assert [commander.send("say", topic="hi").reason for _ in range(17)] == [None] * 16 + ["rate-limit"]
    assert Commander(world(*BASES[:2])).send("say", topic="hi").reason == "no-ally"


def test_a_gift_is_saved_for_before_anything_is_bought():
    commander = Commander(teams(thing("worker", 0, 60, 110), thing("mineral", None, 60, 140), stock=60))
    gift = commander.send("give", to=1, amount=80, patience=400)
    assert commander.send("train", group=commander.group("control-center"), type="worker").status == "refused"
    commander.send("mine", group=commander.group("worker"))
    assert commander.finish(gift) == ("complete", None)
    commander.run(1)
    assert [commander.world.view(player).minerals for player in (0, 1)] == [0, 140]
    assert commander.finish(commander.send("give", to=1, amount=900, patience=5))[1] == "too-few-minerals"


@pytest.mark.parametrize(
    ("patient", "hp", "refusal"),
    [
        (thing("marine", 1, 230, 300, hp=10), 18, ""),
        (thing("marine", 0, 230, 300, hp=79), 80, ""),
        (thing("marine", 0, 260, 300, hp=10), 10, "out-of-reach"),
        (thing("marine", 3, 230, 300, hp=10), 10, "bad-target"),
        (thing("tower", 0, 240, 300, hp=10), 10, "bad-target"),
    ],
)
def test_a_medic_heals_friendly_units_in_reach_once_in_a_cooldown(patient, hp, refusal):
    game = teams(thing("medic", 0, 200, 300), patient)
    for expected in (refusal, refusal if refusal == "bad-target" else refusal or "busy"):
        actions = idle(game)
        actions[0]["kind"][4], actions[0]["target"][4] = HEAL, 5
        game.step(actions)
        assert (REFUSALS[game.everything()["refusal"][4]], game.everything()["hp"][5]) == (expected, hp)


def test_healers_keep_with_a_group_and_make_it_whole():
    commander = Commander(teams(thing("medic", 0, 60, 400), thing("marine", 0, 150, 300, count=3, hp=20)))
    marines = commander.group("marine")
    assert commander.send("heal", group=marines).reason == "unable"
    commander.send("move", group=marines, x=450, y=450)
    commander.send("hold", group=marines)
    order = commander.send("heal", group=commander.group("medic"), target=marines)
    commander.run(320)
    assert order.status == "running"
    assert commander.all("marine")["hp"].tolist() == [80] * 3


def test_a_python_ally_and_rules_talk_and_the_replay_keeps_it(tmp_path):
    (tmp_path / "ally.py").write_text("""
from sorts.model.actions import no_actions
class Bot:
    def __init__(self, setting, seed): pass
    def act(self, view):
        if view.tick == 3:
            view.mail.say("need-minerals", amount=40)
        for message in view.mail.received:
            if message.topic == "gift":
                view.mail.say("thanks", amount=message.amount)
        return no_actions(len(view.objects))
""")
    (tmp_path / "a.soar").write_text("source lib/allies.soar")
    players = tmp_path / "a.soar", "bot:idle"
    sorts.play("full", *players, ally=tmp_path / "ally.py", map="allied", ticks=12, replay=tmp_path / "r")
    said = {
        (it.sender, it.topic, it.amount)
        for sample in Replay(tmp_path / "r").samples
        for it in sample.messages
    }
    assert said == {(1, "need-minerals", 40), (0, "gift", 40), (0, "agree", None), (1, "thanks", 40)}

    (tmp_path / "ally.py").write_text((tmp_path / "ally.py").read_text().replace("amount=40", "to=2"))
    with pytest.raises(UserError, match=r"ally\.py:7: .*must be an ally's number"):
        sorts.play("full", *players, ally=tmp_path / "ally.py", map="allied", ticks=12)
    with pytest.raises(UsageError, match="Nobody has an ally"):
        sorts.play("full", *players, ally="full")
