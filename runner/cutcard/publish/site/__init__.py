"""The web report: a static site that opens from disk and makes no network request."""
