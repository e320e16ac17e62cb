"""Scenario tests: a situation, an agent, and what must or must not happen."""
