"""`tfdoctor run`: starts the program, and judges what `agent/hook` has recorded in it."""
