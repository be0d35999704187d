"""The commands about training: `run` watches a program, and `bench` measures the machine."""
