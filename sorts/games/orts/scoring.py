"""Scores, and who has won."""

from sorts.model.kernel import Table


def scores(scoring: str, accounts: Table) -> list[int]:
    if scoring == "economy":
        points = accounts["gathered"] // 2 + accounts["made"] + accounts["destroyed"] - accounts["lost"]
    else:
        points = accounts[{"minerals": "gathered", "buildings": "razed", "units": "destroyed"}[scoring]]
    return [int(score) for score in points]


def winner(scoring: str, accounts: Table, teams: list[int]) -> int | None:
    """The best of the teams still standing. Of two that razed as many buildings, it is the one that was quicker."""
    points = scores(scoring, accounts)

    def standing(team: int) -> tuple[int, int]:
        members = accounts["team"] == team
        total = sum(score for score, member in zip(points, members, strict=True) if member)
        return total, -int(accounts["last_razed"][members].max()) if scoring == "buildings" else 0

    best = max(map(standing, teams))
    leaders = [team for team in teams if standing(team) == best]
    return leaders[0] if len(leaders) == 1 else None
