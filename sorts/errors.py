"""Faults that are the user's to mend. The command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """A fault in one of the user's files."""

    status = 1


class UsageError(UserError):
    """A wrong argument or setting."""

    status = 2


class MissingExtraError(UserError):
    """An optional dependency is not installed."""

    @classmethod
    def of(cls, extra: str, needed_for: str) -> "MissingExtraError":
        return cls(
            f'{needed_for} needs the `{extra}` extra. In the SORTS folder, run: pip install ".[{extra}]"'
        )


def suggestion(word: str, known: Iterable[str]) -> str:
    """' Did you mean ...?' for a near miss, or nothing."""
    spellings = {name.lower(): name for name in known}
    near = get_close_matches(word.lower(), spellings, n=1)
    return f" Did you mean {spellings[near[0]]}?" if near else ""
