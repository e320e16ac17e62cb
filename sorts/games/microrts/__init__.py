"""microRTS: the real engine, run in a child process and translated to the game-neutral model."""
