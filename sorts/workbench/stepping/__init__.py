"""Stepping through an agent, with the commands that Soar users know."""
