"""Every format of every result. `rendering.py` is the way in."""
