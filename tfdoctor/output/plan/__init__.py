"""A plan, from `fix`."""
