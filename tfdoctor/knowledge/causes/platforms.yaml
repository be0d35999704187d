# Builds for other GPUs than NVIDIA's.

- id: rocm-library-missing
  scope: environment
  severity: error
  title: A ROCm build of TensorFlow cannot load AMD's libraries
  why: >-
    tensorflow-rocm links to one release of ROCm, which pip does not install. CUDA and NVIDIA's
    driver play no part in it.
  fix: Install the ROCm release that this wheel was built for, or use AMD's rocm/tensorflow image.
  signatures:
    - text: ["ImportError: lib{amdhip64|hip_hcc|rccl|rocblas|hsa-runtime64}.so...: cannot open"]
      effect: import-fails
