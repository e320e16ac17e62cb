"""SORTS: a real-time-strategy player whose strategy is Soar production rules."""

__version__ = "0.1.0"
