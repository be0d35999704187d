"""An audit of many nodes."""
