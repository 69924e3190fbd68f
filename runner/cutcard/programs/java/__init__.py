"""Java players, from source or from class files."""
