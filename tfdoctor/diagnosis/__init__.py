"""From a snapshot or a log to a report."""
