"""Keep a folder's results. This is the only SQL."""
