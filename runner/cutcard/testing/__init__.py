"""Tools for testing a game plugin."""

from .conformance import GameConformance, HostedConformance
from .loading import load_game
from .simulation import Simulation, simulate

__all__ = ["GameConformance", "HostedConformance", "Simulation", "load_game", "simulate"]
