"""The bundled agents' win rates: against the ladder and simpler rules, and with unsourced figures changed."""

import argparse
import re
import tempfile
from pathlib import Path
from statistics import mean

import sorts
from sorts.files import MAPS, RULES

ORIGINAL = Path(__file__).parents[1] / "tests" / "original" / "agents"
RUNGS = {
    "tanks": ["bot:charge", "bot:focus", "bot:kite", "bot:fields"],
    "full": ["bot:turtle", "bot:rush", "bot:boom"],
}
RULE_AGENTS = {
    "tanks": {
        "simple-tanks": str(RULES / "examples" / "simple-tanks.soar"),
        "original style": f"sorts2006:{ORIGINAL / 'game2.soar'}",
    },
    "full": {
        "simple-full": str(RULES / "examples" / "simple-full.soar"),
        "original style": f"sorts2008:{ORIGINAL / 'game3.soar'}",
    },
}


def report(label, match):
    standing, games = match.table[0], match.games
    speed = sum(game.ticks for game in games) / sum(game.seconds.total for game in games)
    print(
        f"{label:<36} won {standing.wins:>3} of {standing.games}"
        f" ({standing.win_rate_low or 0:.0%} to {standing.win_rate_high or 1:.0%}),"
        f" stuck {mean(game.players[0].stuck for game in games):.2%}, {speed:,.0f} ticks a second,"
        f" {sum(bool(game.forfeit) for game in games)} forfeits",
        flush=True,
    )


def unsourced(game):
    """(type, key, value) for each figure of a unit that the ruleset marks as our choice."""
    kind = None
    for line in (MAPS / "orts.toml").read_text().splitlines():
        if heading := re.match(r"\[types\.([\w-]+)\]", line):
            kind = heading[1]
        elif figure := re.match(r"([\w-]+) = ([\d.]+) +# our choice", line):
            # Only tanks act in their game, and there is no fog and no building in it.
            plays = kind == "tank" and figure[1] not in ("sight", "build-time")
            if kind in ("worker", "marine", "tank") and (game == "full" or plays):
                yield kind, figure[1], float(figure[2])


def variants(game):
    """A label, and a scenario's text, for each such figure at 75% and at 125%."""
    for kind, key, value in unsourced(game):
        for share in (0.75, 1.25):
            fractional = key in ("speed", "radius", "range", "sight", "build-reach")
            changed = value * share if fractional else int(value * share + 0.5)
            if key == "min-damage" or changed == value:
                continue
            lines = f"{key} = {changed}\n"
            if key == "max-damage":
                lines += f"min-damage = {int(4 * share)}\n"
            yield (
                f"{kind} {key} {changed:g}",
                f"{(MAPS / f'{game}.toml').read_text()}\n[types.{kind}]\n{lines}",
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", default=list(RUNGS))
    parser.add_argument("--seeds", default="5000-5099", help="each is played from both seats")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--vary", action="store_true", help="change each unsourced figure by 25%%")
    options = parser.parse_args()
    for game in options.games:
        if not options.vary:
            for label, opponent in ({rung: rung for rung in RUNGS[game]} | RULE_AGENTS[game]).items():
                match = sorts.match(game, game, options.seeds, against=opponent, jobs=options.jobs)
                report(f"{game} against {label}", match)
            continue
        for label, text in variants(game):
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder) / "varied.toml").write_text(text)
                match = sorts.match(
                    game, game, options.seeds, against=RUNGS[game], map=path, jobs=options.jobs
                )
                report(f"{game} with {label}", match)


if __name__ == "__main__":
    main()
