"""`sorts new`: a starter agent."""

import shlex
from pathlib import Path
from typing import Annotated

import typer


def new(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="The agent's name, and its new folder.", show_default=False)
    ],
) -> None:
    """Write a starter agent, with its tests."""
    from sorts.workbench.starter import write_starter

    written = write_starter(Path(name.removesuffix(".soar")))
    for path in written:
        print(f"Wrote {path}")
    rules, folder = (shlex.quote(str(path)) for path in (written[0], written[0].parent))
    print(f"\nTry it:\n  sorts check {rules}\n  sorts test {folder}\n  sorts play tanks --agent {rules}")
