"""The releases that suit a machine, from `matrix`."""
