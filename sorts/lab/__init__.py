"""Where games and players meet: single games, matches, replays and tuning."""
