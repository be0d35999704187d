"""The hook that `tfdoctor run` puts into the watched program. It records and never judges."""
