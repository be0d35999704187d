"""A report, from `check`, `explain`, `run` or `bench`."""
