"""All that people are given: standings, the report, feedback, gradebooks and the kit."""
