"""`tfdoctor bench`: judges what `agent/bench` has measured."""
