"""Replays: what happened in one game, in one file. docs/replays.md describes the format."""
