"""Turn results into marks, with all that tells people of them."""
