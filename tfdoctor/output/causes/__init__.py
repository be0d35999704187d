"""The catalogue of causes, from `checks`."""
