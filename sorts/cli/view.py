"""`sorts view`, and `sorts play --watch`: the viewer."""

import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sorts.errors import UsageError, UserError

if TYPE_CHECKING:
    from sorts.lab.contest import Contest
    from sorts.lab.players import Entrant
    from sorts.lab.result import Result

Watch = Annotated[
    bool, typer.Option("--watch", help="Show the game in the browser. With --agent human, play it there.")
]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The viewer's port. 0 picks a free one.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the viewer's address.")]


def view(
    replay: Annotated[Path, typer.Argument(metavar="REPLAY", help="From `sorts play --replay`.")],
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write one .html file, or a .gif, and open nothing.")
    ] = None,
    start: Annotated[int, typer.Option("--from", min=0, metavar="TICK", help="Where a GIF starts.")] = 0,
    end: Annotated[int | None, typer.Option("--to", min=0, metavar="TICK", help="Where a GIF ends.")] = None,
    port: Port = 0,
    no_browser: NoBrowser = False,
) -> None:
    """Watch a replay in the browser, or export it."""
    from sorts.lab.replays.reader import Replay

    suffix = None if export is None else export.suffix.lower()
    if suffix not in (None, ".html", ".htm", ".gif"):
        raise UsageError(f"--export takes a name that ends in .html or .gif, not {export}.")
    if (start or end is not None) and suffix != ".gif":
        raise UsageError("--from and --to are for a GIF.")
    if end is not None and end < start:
        raise UsageError(f"--to {end} is before --from {start}.")
    opened = Replay(replay)
    if opened.ending is None:
        print(f"{replay} was cut short. It ends on tick {opened.last_tick}.", file=sys.stderr)
    if export is None:
        from sorts.viewer.server import Server, listen

        opened.frame(0)
        Server(opened, listen(port)).run(not no_browser)
        return
    from sorts.viewer.gif import gif
    from sorts.viewer.page import page

    if export.exists() and export.samefile(replay):
        raise UsageError(f"{export} is the replay itself. Choose another name.")
    data = gif(opened, start, end) if suffix == ".gif" else page(opened).encode()
    try:
        export.write_bytes(data)
    except OSError as error:
        raise UserError(f"{export}: {error.strerror}") from None
    print(f"Wrote {export} ({len(data) / 1e6:.1f} MB).")


def seat_for(agent: str | None, settings: dict[str, object], watch: bool) -> "str | Entrant | None":
    """The first player: a person, or else the name as it was given."""
    if agent != "human":
        return agent
    if not watch:
        raise UsageError("A person plays in the viewer: add --watch.")
    from sorts.viewer.person import Person

    return Person.using(agent, settings)


def watch_game(
    start: Callable[[Path], "Contest"], replay: Path | None, port: int, browser: bool
) -> "tuple[Contest, Result]":
    """Show a live game until Ctrl-C. One that was not played to its end has no result, and exits as Ctrl-C does."""
    from tempfile import TemporaryDirectory

    from sorts.viewer.live import LiveGame
    from sorts.viewer.server import Server, listen

    with listen(port) as socket, TemporaryDirectory(prefix="sorts-") as folder:
        game = LiveGame(start, replay or Path(folder, "live.sorts"))
        try:
            Server(game, socket).run(browser)
            if game.contest.world.over:
                return game.contest, game.contest.result()
        finally:
            game.close()
    raise unfinished(game.contest, replay)


def unfinished(contest: "Contest", replay: Path | None) -> typer.Exit:
    """Say where Ctrl-C left a game, and give the exit that follows."""
    kept = f" The replay so far is in {replay}." if replay is not None and contest.world.tick else ""
    print(f"Stopped on tick {contest.world.tick}, before the game's end.{kept}", file=sys.stderr)
    return typer.Exit(128 + signal.SIGINT)
