"""The types that every layer shares, and small helpers."""

__version__ = "0.1.0"
