"""What a teacher should look at before the marks go out. No flag changes a mark."""
