"""Results on disk, in SQLite. Each is committed as it arrives."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import TypeAdapter

from sorts.errors import UserError
from sorts.lab.result import Result

FORMAT = 1
_APPLICATION = int.from_bytes(b"SORT")


class Store:
    """One table, `games(key, result)`: a fixture's key, and its `sorts play --json` object."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._results = TypeAdapter(Result)
        with self._explained():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(path, timeout=60, isolation_level=None)
            try:
                self._claim()
            except BaseException:
                self._db.close()
                raise

    def _claim(self) -> None:
        db = self._db
        db.execute("BEGIN IMMEDIATE")
        marks = (
            "SELECT * FROM pragma_application_id, pragma_user_version, (SELECT count(*) FROM sqlite_master)"
        )
        application, version, tables = db.execute(marks).fetchone()
        if not application and not tables:
            db.execute("CREATE TABLE games (key TEXT PRIMARY KEY, result TEXT NOT NULL)")
            db.execute(f"PRAGMA application_id = {_APPLICATION}")
            db.execute(f"PRAGMA user_version = {FORMAT}")
        elif application != _APPLICATION:
            raise UserError(f"{self._path}: this is another program's database. Give --store a new file.")
        elif version > FORMAT:
            raise UserError(f"{self._path}: a later version of SORTS wrote this store. Upgrade to read it.")
        db.execute("COMMIT")

    def get(self, key: str) -> Result | None:
        with self._explained():
            row = self._db.execute("SELECT result FROM games WHERE key = ?", (key,)).fetchone()
            return None if row is None else self._results.validate_json(row[0])

    def put(self, key: str, result: Result) -> None:
        with self._explained():
            self._db.execute("INSERT OR IGNORE INTO games VALUES (?, ?)", (key, json.dumps(result.to_dict())))

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, ValueError) as error:
            raise UserError(f"{self._path}: this cannot be used as a store of results: {error}") from None
