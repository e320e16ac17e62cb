"""Many games: who plays whom, where the games run, where they are kept, and what they show."""
