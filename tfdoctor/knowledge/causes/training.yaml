# The few training steps that `check` runs. `--skip training` leaves them out.

- id: training-failed
  scope: environment
  severity: error
  title: TensorFlow imports, but fails to train a small model
  why: No known cause explains this failure, so the error is shown as it was raised.
  fix: >-
    Try the same release in a new environment; if that works, compare the two environments with
    tfdoctor diff.
