"""`sorts why`: what became of one rule on one tick of a replay."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from sorts.cli.options import Json


def why(
    replay: Annotated[Path, typer.Argument(metavar="REPLAY", help="From `sorts play --replay`.")],
    rule: Annotated[str, typer.Argument(metavar="RULE", help="The rule's name.")],
    tick: Annotated[int, typer.Option(min=0, help="The tick to explain.")],
    as_json: Json = False,
) -> None:
    """Explain why a rule did or did not act on a tick of a replay."""
    from sorts.lab.replays.reader import Replay
    from sorts.lab.why.explanation import explain

    explanation = explain(Replay(replay), rule, tick)
    print(json.dumps(asdict(explanation)) if as_json else "\n".join(explanation.lines()))
