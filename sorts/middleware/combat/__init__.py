"""The attack coordinator: it keeps squads on their targets, positions them, and shares out their fire."""
