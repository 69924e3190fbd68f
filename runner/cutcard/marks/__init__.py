"""Who is to be marked, what each one's mark is, and how sure that mark is."""
