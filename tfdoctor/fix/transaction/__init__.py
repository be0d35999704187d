"""Changes an environment so that it can always be put back, without a package index.

A plan's script carries these modules along and runs them in the target's Python. They use only the
standard library of Python 3.6, and import nothing else of tfdoctor.
"""
