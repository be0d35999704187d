"""A snapshot, from `snapshot`."""
