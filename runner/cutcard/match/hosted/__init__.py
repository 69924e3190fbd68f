"""Hosted games, as the referee sees them. Their engines run in `python_engine`."""
