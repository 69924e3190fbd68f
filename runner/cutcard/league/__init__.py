"""Read a league file into a `League`."""
