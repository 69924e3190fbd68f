"""Tools for testing a game plugin."""

from .conformance import GameConformance
from .loading import load_game
from .simulation import Simulation, simulate

__all__ = ["GameConformance", "Simulation", "load_game", "simulate"]
