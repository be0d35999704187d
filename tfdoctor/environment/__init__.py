"""What comes before an environment's Python starts: who can write it, and its activation."""
