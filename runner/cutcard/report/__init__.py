"""Results for people to read: tables, transcripts and the web report."""
