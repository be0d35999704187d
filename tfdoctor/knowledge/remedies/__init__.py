"""Builds the remedies that several checks share. They are data, and run nothing."""
