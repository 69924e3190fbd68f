"""What a mark is given for."""
