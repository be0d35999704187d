"""A comparison of two snapshots, from `diff`."""
