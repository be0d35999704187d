# A Python that is running already, such as a notebook's kernel. Only tfdoctor.check() sees these.

- id: library-path-set-too-late
  scope: environment
  severity: warning
  title: LD_LIBRARY_PATH was changed after Python had started
  why: >-
    The loader reads it once, when the process starts, so the report goes by the value of that
    moment. Commands started with ! do get the new value, which makes it look as if it worked.
  fix: >-
    Export it before Jupyter starts, or put it under "env" in the kernel's kernel.json. Then
    restart the kernel.
  does_not_work: "%env, os.environ or !export in a cell."

- id: kernel-python-differs
  scope: environment
  severity: info
  title: The kernel's Python is not the one that the shell runs
  why: >-
    `!pip install`, and tfdoctor in a terminal, reach the shell's Python. What is installed there
    does not exist for this kernel.
  fix: Install with %pip, which reaches the kernel's Python, or choose another kernel.

- id: kernel-needs-restart
  scope: environment
  severity: warning
  title: TensorFlow was replaced after this process had imported it
  why: >-
    Python keeps what it has imported, and reads the rest from the new files. The report describes
    the new release.
  fix: Restart the kernel.

- id: library-already-loaded
  scope: environment
  severity: warning
  title: This process has already loaded another copy of a CUDA library
  why: >-
    A package such as PyTorch loaded its own copy first. TensorFlow will get that copy here, and
    not the one that the report describes.
  fix: Restart the kernel, and import TensorFlow before that package.
