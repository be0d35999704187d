# The training steps and trials that `check` runs. `--skip training` leaves them out.

- id: training-failed
  scope: environment
  severity: error
  title: TensorFlow imports, but fails to train a small model
  why: No known cause explains this failure, so the error is shown as it was raised.
  fix: >-
    Try the same release in a new environment; if that works, compare the two environments with
    tfdoctor diff.

- id: companion-failed
  scope: environment
  severity: warning
  title: A package that is used beside TensorFlow fails on first use
  why: >-
    tfdoctor imported the package and used it once. No known cause explains the failure, so the error
    is shown as it was raised.
  fix: Install the version of that package that was released for this TensorFlow, or uninstall it.
