import asyncio
import io
import subprocess
import sys

import pytest
from aiohttp import ClientSession, web
from PIL import Image

from sorts.errors import UsageError
from sorts.lab.replays.reader import Replay
from sorts.lab.single import prepare
from sorts.viewer.live import LiveGame
from sorts.viewer.server import Server, listen
from tests.replays.skirmish import MAP, SAMPLE


def request(method, path, headers=None, secret=True, **options):
    """One request to a server of the sample. Returns its status, body and headers."""

    async def exchange():
        server = Server(Replay(SAMPLE), listen())
        runner = web.AppRunner(server.app)
        await runner.setup()
        await web.SockSite(runner, server.socket).start()
        base = server.url if secret else server.url.rsplit("/", 2)[0] + "/"
        try:
            async with (
                ClientSession() as client,
                client.request(method, base + path, headers=headers, **options) as reply,
            ):
                return reply.status, await reply.read(), reply.headers
        finally:
            await runner.cleanup()

    return asyncio.run(exchange())


def test_it_listens_on_loopback_only_and_names_a_busy_port():
    with listen() as first:
        host, port = first.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(UsageError, match=f"Port {port} cannot be used"):
            listen(port)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
@pytest.mark.parametrize(("method", "path"), [("GET", ""), ("GET", "replay.html"), ("POST", "opening")])
def test_other_sites_are_refused(method, path, headers):
    assert request(method, path, headers)[0] == 403


def test_the_address_is_needed():
    assert request("GET", "", secret=False)[0] == request("POST", "opening", secret=False)[0] == 403
    status, _, headers = request("GET", "")
    assert status == 200 and headers["Content-Security-Policy"] == "frame-ancestors 'none'"


@pytest.mark.parametrize(
    ("path", "body", "words"),
    [
        ("ticks", '{"start": 99}', b"no tick 99"),
        ("ticks", '{"start": -1}', b">= 0"),
        ("ticks", "{", b"truncated"),
        ("why", '{"rule": "dithr", "tick": 1}', b"dither"),
        ("preview", '{"tick": 1, "vision": [1]}', b"length"),
        ("command", '{"name": "stop", "parameters": {}}', b"A replay cannot be changed"),
    ],
)
def test_a_bad_request_gets_its_reason(path, body, words):
    status, text, _ = request("POST", path, data=body)
    assert status == 400 and words in text


def test_the_gif_moves_and_shows_both_sides():
    picture = Image.open(io.BytesIO(request("GET", "replay.gif")[1]))
    colours = {colour for _, colour in picture.convert("RGB").getcolors()}
    assert picture.n_frames > 5 and {(0x58, 0xB4, 0xFF), (0xFF, 0x8A, 0x50)} <= colours


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["view", SAMPLE, "--export", "x.png"], 2, ".html or .gif"),
        (["view", SAMPLE, "--export", "x.gif", "--from", "99"], 2, "no tick 99"),
        (["view", SAMPLE, "--export", "none/x.gif"], 1, "No such file"),
        (["view", __file__], 1, "not a replay"),
        (["play", "tanks", "--agent", "human"], 2, "add --watch"),
    ],
)
def test_mistakes_on_the_command_line(tmp_path, arguments, status, words):
    command = [sys.executable, "-m", "sorts", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=60)
    assert done.returncode == status and words in done.stderr and "Traceback" not in done.stderr


def test_a_live_game_outlasts_a_python_player_that_fails(tmp_path):
    bot = tmp_path / "bot.py"
    text = (
        "from sorts.model.actions import no_actions\n"
        "class Bot:\n"
        "    def __init__(self, *_): pass\n"
        "    def act(self, view):\n"
        "        assert view.tick != {}\n"
        "        return no_actions(len(view.objects))\n"
    )
    bot.write_text(text.format(3))
    game = LiveGame(lambda path: prepare("tanks", bot, "bot:idle", map=MAP, replay=path), tmp_path / "r")
    for fatal, run, last, words in (
        (3, 0, 2, "has stopped"),
        ("0 + 0", 0, 2, "could not start"),
        (999, 1, 9, ""),
    ):
        if fatal != 3:
            bot.write_text(text.format(fatal))
        for _ in range(12):
            game.advance(9)
        assert (game.run, game.replay.last_tick, bool(game.problem)) == (run, last, bool(words))
        assert words in game.problem
    game.close()
