"""Tools for testing a game plugin."""

from .conformance import GameConformance
from .simulation import Simulation, simulate

__all__ = ["GameConformance", "Simulation", "simulate"]
