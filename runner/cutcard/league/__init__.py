"""From a league file to standings: config, schedule, workers, store, statistics."""
