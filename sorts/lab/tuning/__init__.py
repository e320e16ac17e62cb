"""Search for the settings under which an agent plays best."""
