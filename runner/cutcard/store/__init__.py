"""Keep a folder's results. All of cutcard's SQL is here, apart from migrations."""
