"""Changes an environment so that it can always be put back, without a package index."""
