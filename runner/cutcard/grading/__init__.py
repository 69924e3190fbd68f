"""Turn results into marks, and find what the teacher should look at."""
