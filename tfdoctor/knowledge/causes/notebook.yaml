# A Python that is running already, such as a notebook's kernel. Only tfdoctor.check() sees these.

- id: library-path-set-too-late
  scope: environment
  severity: warning
  title: LD_LIBRARY_PATH was changed after Python had started
  why: >-
    The loader reads LD_LIBRARY_PATH only when the process starts, so the report uses the value that
    it had then. Commands started with ! do get the new value, so the change can seem to have
    worked.
  fix: >-
    Export LD_LIBRARY_PATH before Jupyter starts, or put it under "env" in the kernel's kernel.json.
    Then restart the kernel.
  does_not_work: "%env, os.environ or !export in a cell."

- id: kernel-python-differs
  scope: environment
  severity: info
  title: The kernel's Python is not the one that the shell runs
  why: >-
    `!pip install`, and tfdoctor in a terminal, use the shell's Python. This kernel cannot import
    the packages that are installed there.
  fix: Install with %pip, which uses the kernel's Python, or choose another kernel.

- id: kernel-needs-restart
  scope: environment
  severity: warning
  title: TensorFlow was replaced after this process had imported it
  why: >-
    Python keeps the old modules that it has already imported, and loads all others from the new
    files. The report describes the new release.
  fix: Restart the kernel.

- id: library-already-loaded
  scope: environment
  severity: warning
  title: This process has already loaded another copy of a CUDA library
  why: >-
    A package such as PyTorch loaded its own copy first. TensorFlow will get that copy here, and
    not the one that the report describes.
  fix: Restart the kernel, and import TensorFlow before that package.
