"""Read a league's settings, plan its matches, have them played, and rank the players."""
