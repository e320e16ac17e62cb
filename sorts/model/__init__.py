"""The game-neutral vocabulary: what a player sees, and what it may do.

Distances are in points, times in ticks, and y grows downward.
"""
