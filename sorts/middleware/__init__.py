"""Between the rules and the game: the link schema, command dispatch and the coordinators."""
