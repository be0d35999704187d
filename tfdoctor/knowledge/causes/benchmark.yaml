# What only a benchmark can show.

- id: cpu-fallback
  scope: environment
  severity: error
  title: Training runs on the CPU although there is a GPU
  why: >-
    When TensorFlow cannot use a GPU it raises no error. It places the work on the CPU, and the
    only sign is that training is slow.
  fix: Run tfdoctor check, which names the reason.

- id: loss-not-falling
  scope: environment
  severity: error
  title: Training runs, but the model does not learn
  why: >-
    The benchmark's task is learnt within a few steps wherever the arithmetic is right. A loss that
    stays, or is not a number, points to wrong results from a kernel or from the hardware.
  fix: >-
    Run tfdoctor check for a GPU that this build does not support or that reports errors, and try
    the benchmark on another device.

- id: slower-than-baseline
  scope: environment
  severity: warning
  title: The benchmark is slower than its baseline
  why: >-
    The same work took clearly longer than when the baseline was stored. Other jobs, a hot or
    power-capped card, a slower PCIe link, thread settings and a new release can each do that.
  fix: >-
    Repeat it on an idle machine. If it is still slow, compare snapshots from then and now with
    tfdoctor diff.
