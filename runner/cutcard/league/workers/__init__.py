"""Play matches somewhere: in a pool of processes, or on Dask."""
