"""What one release needs, from `matrix RELEASE`."""
