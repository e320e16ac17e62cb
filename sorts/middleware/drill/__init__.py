"""Formations, marches and lists of orders."""
