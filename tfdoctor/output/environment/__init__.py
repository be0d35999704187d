"""The formats of a plan for a new environment."""
