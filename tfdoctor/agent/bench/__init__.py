"""The benchmark itself. It measures and never judges."""
