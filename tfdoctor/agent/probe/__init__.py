"""Records facts about the machine and the environment, and never judges them."""
