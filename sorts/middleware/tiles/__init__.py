"""The coordinators' footwork for games on a grid. Squads, orders and behaviours are those of any game."""
