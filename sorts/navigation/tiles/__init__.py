"""Ways and building sites for games on a grid, where each object fills one tile."""
