"""Running a command's work on a Dask cluster."""
