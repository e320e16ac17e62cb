"""A person who plays under fog is sent nothing that it hides."""

import asyncio
from contextlib import asynccontextmanager

from aiohttp import ClientSession, web
from msgspec import json

from sorts.lab.replays import recorder
from sorts.lab.replays.frame import Frame
from sorts.lab.replays.records import UNEXPLORED, Tick
from sorts.lab.single import prepare
from sorts.model.view import UNKNOWN
from sorts.viewer.live import LiveGame
from sorts.viewer.person import Person
from sorts.viewer.server import Server, listen

MAP = """
tiles = [64, 16]
ticks = 300
fog = true
stock = 77
objects = [
    {{ type = "tank", owner = 1, at = [950, {}], count = {} }},
    {{ type = "tank", owner = 0, at = [40, 128] }},
    {{ type = "control-center", owner = 1, at = [330, 128] }},
]
"""


def start(folder, y=128, count=3):
    (folder / "map.toml").write_text(MAP.format(y, count))
    person = Person.using("human", {})
    return LiveGame(
        lambda path: prepare("tanks", person, "bot:idle", map=folder / "map.toml", replay=path), folder / "r"
    )


@asynccontextmanager
async def served(game):
    server = Server(game, listen())
    runner = web.AppRunner(server.app)
    await runner.setup()
    await web.SockSite(runner, server.socket).start()
    async with ClientSession() as client:

        async def ask(path, method="POST", **question):
            async with client.request(method, server.url + path, json=question) as reply:
                return await reply.read()

        yield ask
    await runner.cleanup()
    game.close()


async def scout(game, ask):
    """Drive up to the enemy's base and home again, and return all that the server says."""
    said = [await ask("opening")]
    for tick in range(200):
        if tick in (0, 110):
            group = game.replay.frame(tick).rows("groups")[0]["id"]
            await ask("command", name="move", parameters={"group": group, "x": 40 if tick else 270, "y": 128})
        while game.replay.last_tick <= tick:
            game.advance(tick + 1)
        said.append(await ask("ticks", start=tick + 1))
    vision = json.decode(json.encode(game.replay.frame(5).vision))
    said.append(await ask("preview", tick=5, vision=vision))
    return [*said, await ask("sync", run=0, samples=0, until=0), await ask("ticks", start=0)]


def test_worlds_that_differ_only_under_fog_are_sent_alike(tmp_path):
    async def heard(y, count):
        game = start(tmp_path, y, count)
        async with served(game) as ask:
            said = await scout(game, ask)
            return [*said, await ask("replay.html", "GET"), await ask("replay.gif", "GET")]

    said = asyncio.run(heard(128, 3))
    assert said == asyncio.run(heard(60, 7))
    assert b"once it is over" in said[-1]


def test_what_is_seen_is_sent_and_the_rest_follows_at_the_end(tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "KEYFRAME_TICKS", 64)

    def places(frame, table):
        return sorted((row["x"], row["y"], row["owner"]) for row in frame.rows(table) if row.get("seen", 1))

    async def play():
        game = start(tmp_path)
        async with served(game) as ask:
            early = await ask("ticks", start=0)
            frame, enemies = Frame(), set()
            for number, text in enumerate([early, *(await scout(game, ask))[1:201]]):
                (tick,) = json.decode(text, type=list[Tick])
                frame = Frame() if tick.mind else frame
                frame.apply(tick)
                for table in ("objects", "remembered"):
                    assert places(frame, table) == places(game.whole.frame(number), table)
                    enemies |= {table for row in frame.rows(table) if row["owner"] == 1}
                terrain, sight = frame.tables["tiles"]
                assert ((terrain == UNKNOWN) == (sight == UNEXPLORED)).all()
                assert frame.column("objects", "seen").all() and frame.minerals == [77, 0]
            assert enemies == {"objects", "remembered"}
            while game.secret:
                game.advance(300)
            for fogged, objects in ((True, 1), (False, 5)):
                first = json.decode(await ask("ticks", start=0, fogged=fogged), type=list[Tick])[0]
                assert first.tables["objects"].rows == objects
            assert (await ask("replay.gif", "GET")).startswith(b"GIF")

    asyncio.run(play())


def test_a_person_is_told_the_seed_only_after_the_game(tmp_path):
    async def seeds():
        game = start(tmp_path)
        async with served(game) as ask:
            before = await ask("opening")
            while game.secret:
                game.advance(300)
            return [json.decode(said)["header"]["seed"] for said in (before, await ask("opening"))]

    assert asyncio.run(seeds()) == ["", "0"]
