"""What students and autograders are given."""
