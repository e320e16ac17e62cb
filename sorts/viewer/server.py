"""Serve the viewer to this machine's browser, and to nobody else."""

import asyncio
import os
import secrets
import socket
import sys
import webbrowser
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from threading import Thread
from typing import Annotated, Final, TypeVar

from aiohttp import web
from msgspec import DecodeError, Meta, Struct, json

from sorts.errors import UsageError, UserError
from sorts.lab.replays.preview import preview
from sorts.lab.replays.reader import Replay
from sorts.lab.replays.records import Count, Vision
from sorts.lab.why.explanation import explain
from sorts.viewer.gif import gif
from sorts.viewer.live import LiveGame
from sorts.viewer.page import opening, page, progress

_LOOPBACK: Final = "127.0.0.1"
_HEADERS: Final = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_T = TypeVar("_T")
_Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class _Sync(Struct):
    run: int
    samples: Count  # how many the page has
    until: int  # the tick that it is about to show


class _Ticks(Struct):
    start: Count
    fogged: bool = False  # the page has yet to learn that the game is over, and the fog lifted


class _Why(Struct):
    rule: str
    tick: Count


class _Preview(Struct):
    tick: Count
    vision: Vision


class _Command(Struct):
    name: Annotated[str, Meta(max_length=100)]
    parameters: dict[str, Annotated[int, Meta(ge=-(2**62), le=2**62)] | float | str]


def listen(port: int = 0) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise UsageError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. Leave out --port."
        ) from None


class Server:
    """Its address holds a secret, which keeps out other users of the machine as well as other sites."""

    def __init__(self, shown: Replay | LiveGame, listening: socket.socket) -> None:
        self._shown = shown
        self.socket = listening
        self._secret = secrets.token_urlsafe(12)
        self.url = f"http://{_LOOPBACK}:{self.socket.getsockname()[1]}/{self._secret}/"
        self.app = web.Application(middlewares=[self._guard], client_max_size=2**16)
        gets = {"": self._page, "replay.html": self._html, "replay.gif": self._gif}
        posts = (
            self._opening,
            self._sync,
            self._ticks,
            self._why,
            self._preview,
            self._pin,
            self._command,
            self._restart,
        )
        self.app.add_routes(web.get(f"/{self._secret}/{name}", handler) for name, handler in gets.items())
        self.app.add_routes(web.post(f"/{self._secret}/{handler.__name__[1:]}", handler) for handler in posts)

    def run(self, open_browser: bool) -> None:
        """Until Ctrl-C."""
        print(f"The viewer is at {self.url}\nPress Ctrl-C to stop.", file=sys.stderr, flush=True)
        if open_browser:
            Thread(target=webbrowser.open, args=[self.url], daemon=True).start()
        web.run_app(self.app, sock=self.socket, print=None, access_log=None, shutdown_timeout=1)

    @property
    def _replay(self) -> Replay:
        return self._shown.replay if isinstance(self._shown, LiveGame) else self._shown

    @property
    def _settled(self) -> Replay:
        """One that a live game will not change while another thread exports it."""
        if not isinstance(self._shown, LiveGame):
            return self._shown
        if self._shown.secret:
            raise UsageError("A game under fog can be exported once it is over.")
        return Replay(self._replay.path)

    @property
    def _game(self) -> LiveGame:
        if not isinstance(self._shown, LiveGame):
            raise UsageError("A replay cannot be changed.")
        return self._shown

    @web.middleware
    async def _guard(self, request: web.Request, handler: _Handler) -> web.StreamResponse:
        # Any port will do in the name, so that a tunnel works. A name that merely leads here will not.
        host = request.headers.get("Host", "")
        if (
            host.partition(":")[0] not in (_LOOPBACK, "localhost")
            or request.headers.get("Origin", f"http://{host}") != f"http://{host}"
            or request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
            or not secrets.compare_digest(
                request.raw_path.encode("utf-8", "replace")[1 : len(self._secret) + 1], self._secret.encode()
            )
        ):
            raise web.HTTPForbidden(text="Open the address that `sorts` printed.", headers=_HEADERS)
        try:
            response = await handler(request)
        except (UserError, DecodeError, UnicodeError) as error:
            response = web.Response(status=400, text=str(error))
        response.headers.update(_HEADERS)
        return response

    async def _page(self, _: web.Request) -> web.Response:
        return web.Response(text=page(), content_type="text/html")

    async def _html(self, _: web.Request) -> web.Response:
        return web.Response(text=await asyncio.to_thread(page, self._settled), content_type="text/html")

    async def _gif(self, _: web.Request) -> web.Response:
        return web.Response(body=await asyncio.to_thread(gif, self._settled), content_type="image/gif")

    async def _opening(self, _: web.Request) -> web.Response:
        game = self._shown if isinstance(self._shown, LiveGame) else None
        live = game and {
            "live": True,
            "human": game.mouse is not None,
            "run": game.run,
            "pins": game.pins,
            "header": game.header,
        }
        return _answer(opening(self._replay) | (live or {}))

    async def _sync(self, request: web.Request) -> web.Response:
        asked, game = await _read(request, _Sync), self._game
        game.advance(asked.until if asked.run == game.run else -1)
        return _answer(progress(game.replay, asked.samples) | {"run": game.run, "problem": game.problem})

    async def _ticks(self, request: web.Request) -> web.Response:
        asked = await _read(request, _Ticks)
        fogged = self._game.fogged if asked.fogged else None
        return _answer(list((fogged or self._replay).ticks(asked.start)))

    async def _why(self, request: web.Request) -> web.Response:
        asked = await _read(request, _Why)
        return _answer(asdict(explain(self._replay, asked.rule, asked.tick)))

    async def _preview(self, request: web.Request) -> web.Response:
        asked = await _read(request, _Preview)
        frame = preview(self._replay.header, self._replay.frame(asked.tick), asked.vision)
        return _answer(
            {name: grid.ravel().tolist() for name, grid in frame.tables.items() if name != "tiles"}
        )

    async def _pin(self, request: web.Request) -> web.Response:
        pins = await _read(request, Vision)
        if min(pins.view_width, pins.view_height) <= 0:
            raise UsageError("The viewfield must have a size.")
        self._game.pin(pins if pins.pinned else None)
        return _answer(None)

    async def _command(self, request: web.Request) -> web.Response:
        asked = await _read(request, _Command)
        self._game.command(asked.name, asked.parameters)
        return _answer(None)

    async def _restart(self, _: web.Request) -> web.Response:
        self._game.restart()
        return _answer(None)


async def _read(request: web.Request, kind: type[_T]) -> _T:
    return json.decode(await request.read(), type=kind)


def _answer(data: object) -> web.Response:
    return web.Response(body=json.encode(data), content_type="application/json")
