# A policy as the first release read it. Every later one must read it the same, so never edit it.
schema: 1
require:
  driver: ">=550.54, <=580"
  tensorflow: [2.10, ">=2.21"]
  gpus: 2
  channels: [conda-forge, nvidia]
ignore:
  gpu-held-by-other-process: nodes are audited while jobs run
severity:
  policy-tensorflow: warning
