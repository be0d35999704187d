"""From findings to a plan: merges their remedies, and orders them as steps."""
