"""What tfdoctor knows: releases, causes, what a snapshot implies, and which remedy fits."""
