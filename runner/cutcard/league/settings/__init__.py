"""The keys of a league file, and how YAML is read into them without losing its lines."""
