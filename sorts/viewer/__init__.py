"""The viewer: a page in the browser, for a replay or a live game."""
