"""What the probe, the hook and the benchmark all use: child processes and facts of the machine."""
