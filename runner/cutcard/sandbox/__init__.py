"""Start, confine, measure and end one process. This package knows no game."""
