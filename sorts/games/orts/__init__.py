"""A re-creation of the ORTS competition games. Like ORTS, it has no intelligence of its own."""

from sorts.games.orts.scenario import Scenario, load_scenario, read_scenario
from sorts.games.orts.simulator import Simulator
from sorts.games.orts.upper_bound import bound

__all__ = ["Scenario", "Simulator", "bound", "load_scenario", "read_scenario"]
