"""The files in which a class's marks go out."""
