"""The rule engine: Soar's language and decision cycle. It knows nothing of games."""
