"""The knowledge file: what a player saw of each opponent in earlier games, and how those games ended."""

import json
import os
from pathlib import Path
from typing import Annotated, Final, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sorts.errors import UserError
from sorts.files import MAX_FILE_BYTES, read_text

FORMAT: Final = "sorts-knowledge"
VERSION: Final = 1
KEPT: Final = 200  # the latest games against each opponent
_PATIENCE: Final = 60  # seconds to wait for another writer

_Count = Annotated[int, Field(ge=0, le=10**9)]
_Offset = Annotated[int, Field(ge=-(10**6), le=10**6)]

Outcome = Literal["win", "draw", "loss", "unfinished"]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Attack(_Entry):
    """Maps differ, so its place is measured from home, on the line to the middle of the map."""

    tick: _Count
    ahead: _Offset
    aside: _Offset
    force: Annotated[dict[str, Annotated[int, Field(ge=1, le=10**6)]], Field(min_length=1)]  # by type


class Experience(_Entry):
    """One game, as the player saw it."""

    number: _Count = 0  # among the games against this opponent, from 1
    agent: str = ""
    result: Outcome
    ticks: _Count
    played: tuple[str, ...] = ()  # its own strategies, in order
    opening: str | None = None  # the opponent's, if it was seen well enough to tell
    attacks: tuple[Attack, ...] = ()


Record = tuple[Experience, ...]


class _Contents(_Entry):
    format: str
    version: int
    games: dict[str, dict[str, Record]]  # by game and opponent


class Knowledge:
    def __init__(self, path: Path) -> None:
        self._shown = path
        self.path = Path(os.path.realpath(path))  # so that every link to the file shares its lock

    def record(self, game: str, opponent: str) -> Record:
        """A writer replaces the file whole, so reading takes no lock."""
        return self._read().games.get(game, {}).get(opponent, ())

    def claim(self) -> None:
        """Find out before a game, and not after it, that the file cannot be kept."""
        self._change(None)

    def add(self, game: str, opponent: str, experience: Experience) -> None:
        self._change((game, opponent, experience))

    def _change(self, news: tuple[str, str, Experience] | None) -> None:
        self._read()  # what is not a knowledge file gets no lock file beside it
        draft = Path(f"{self.path}.new")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self.path}.lock", timeout=_PATIENCE):
                contents = self._read()
                if self.path.exists():
                    self.path.open("ab").close()  # replacing it would pass over its being read-only
                if news is None:
                    return
                game, opponent, experience = news
                records = contents.games.setdefault(game, {})
                earlier = records.get(opponent, ())
                number = max((each.number for each in earlier), default=0) + 1
                records[opponent] = (*earlier, experience.model_copy(update={"number": number}))[-KEPT:]
                data = _text(contents).encode()
                if len(data) > MAX_FILE_BYTES:
                    raise UserError(
                        f"{self._shown}: it has reached {MAX_FILE_BYTES >> 20} MB. Name a new file."
                    )
                with draft.open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                if self.path.exists():
                    draft.chmod(self.path.stat().st_mode)
                draft.replace(self.path)
        except Timeout:
            raise UserError(f"{self._shown}: another program has held its lock for {_PATIENCE} s.") from None
        except OSError as error:
            raise UserError(f"{self._shown}: the knowledge cannot be written: {error.strerror}") from None

    def _read(self) -> _Contents:
        text = read_text(self._shown) if os.path.exists(self.path) else ""
        if not text.strip():
            return _Contents(format=FORMAT, version=VERSION, games={})
        try:
            data = json.loads(text)
        except json.JSONDecodeError as error:
            reason = f"this is not valid JSON: {error.msg}{' this place' * error.msg.endswith(' at')}"
            raise self._refusal(reason, f":{error.lineno}:{error.colno}") from None
        except (RecursionError, ValueError):
            raise self._refusal("this is not a knowledge file") from None
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise self._refusal("this is not a knowledge file")
        if data.get("version") != VERSION:
            raise self._refusal(
                f"this SORTS reads version {VERSION}, not {data.get('version')!r:.20}. Upgrade"
            )
        try:
            return _Contents.model_validate(data)
        except ValidationError as error:
            fault = error.errors()[0]
            where = ".".join(str(key + 1 if isinstance(key, int) else key) for key in fault["loc"])
            raise self._refusal(f"{where}: {fault['msg']}") from None

    def _refusal(self, reason: str, place: str = "") -> UserError:
        return UserError(f"{self._shown}{place}: {reason}. The file is left as it is.")


def _text(contents: _Contents) -> str:
    """JSON, with one game to a line."""

    def listed(parts: list[str], brackets: str, depth: int) -> str:
        inner = ",\n".join("  " * (depth + 1) + part for part in parts)
        return f"{brackets[0]}\n{inner}\n{'  ' * depth}{brackets[1]}"

    def record(games: Record) -> str:
        return listed([json.dumps(game.model_dump()) for game in games], "[]", 3)

    games = [
        f"{json.dumps(game)}: "
        + listed([f"{json.dumps(n)}: {record(r)}" for n, r in records.items()], "{}", 2)
        for game, records in contents.games.items()
    ]
    head = [f'"format": "{FORMAT}"', f'"version": {VERSION}']
    return listed([*head, f'"games": {listed(games, "{}", 1)}'], "{}", 0) + "\n"
