"""Tools for testing a game plugin."""

from .conformance import GameConformance, HostedConformance, Simulation, load_game, simulate

__all__ = ["GameConformance", "HostedConformance", "Simulation", "load_game", "simulate"]
