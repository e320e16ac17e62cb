"""A game's result, for a person to read."""

from collections import Counter

from rich.console import Console
from rich.table import Table

from sorts.agent import Agent
from sorts.lab.contest import Contest
from sorts.lab.result import Result

TICKS_PER_SECOND = 8


def print_summary(contest: Contest, result: Result) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    minutes, seconds = divmod(result.ticks // TICKS_PER_SECOND, 60)
    time = f"{minutes}:{seconds:02} ({result.ticks} ticks)"
    if result.bound is None and result.stopped:
        outcome = f"stopped at {time}{_standing(contest)}"
    else:
        outcome = f"{_outcome(result)} in {time}"
    console.print(f"{result.game}, seed {result.seed}: {outcome}", style="bold", soft_wrap=True)
    table = Table("player", box=None, pad_edge=False)
    table.columns[0].overflow = "fold"
    for name in ("score", "decisions", "commands", "refused", "stuck"):
        table.add_column(name, justify="right")
    teams = contest.world.setting(0).teams
    for seat, player in zip(contest.seats, result.players, strict=True):
        is_ally = seat != contest.seats[0] and teams[seat] == teams[contest.seats[0]]
        figures = (player.decisions, player.commands, player.refused, f"{player.stuck:.1%}")
        table.add_row(
            player.name + " (ally)" * is_ally,
            str(player.score),
            *(map(str, figures) if player.decisions else ()),
        )
    console.print(table)
    for seat, player in zip(contest.seats, result.players, strict=True):
        if player.refusals and isinstance(agent := contest.players[seat], Agent):
            first = {reason: f" (first: {words})" for reason, words in agent.dispatcher.examples.items()}
            reasons = ", ".join(
                f"{reason} {count}{first.get(reason, '')}" for reason, count in player.refusals.items()
            )
            console.print(f"Refused for {player.name}: {reasons}", soft_wrap=True)
    spent = result.seconds
    console.print(
        f"{spent.total:.2f} s: game {spent.game:.2f}, perception {spent.perception:.2f}, rules {spent.rules:.2f}, "
        f"execution {spent.execution:.2f}, other players {spent.others:.2f}. Digest {result.digest}",
        style="dim",
        soft_wrap=True,
    )


def _standing(contest: Contest) -> str:
    teams = contest.world.setting(0).teams
    totals = Counter[int]()
    for team, score in zip(teams, contest.world.scores, strict=True):
        totals[team] += score
    if len(totals) == 1:
        return ""
    (leader, best), (_, second) = totals.most_common(2)
    name = contest.entrants[teams.index(leader)].name
    return ", level on score" if best == second else f", with {name} ahead on score"


def _outcome(result: Result) -> str:
    first = result.players[0]
    if result.bound is not None:
        return f"{first.name} delivered {first.score}, {first.score / max(result.bound, 1):.1%} of the bound"
    if result.winner is None:
        return "a draw"
    return f"{first.name} {'lost' if result.winner else 'won'}"
