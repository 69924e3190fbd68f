"""One match between real processes: a spec goes in, and a result comes out."""
