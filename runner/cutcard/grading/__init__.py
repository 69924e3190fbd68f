"""Grade a class, and write the marks, the feedback and the uploads."""
