"""Plan a league and see it played."""
