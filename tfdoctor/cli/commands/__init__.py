"""One module per command, each with a `command` function. Only the one that runs is imported."""
