"""Turn stored matches into standings."""
