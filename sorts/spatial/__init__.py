"""Spatial reasoning, from known terrain and remembered objects only."""
