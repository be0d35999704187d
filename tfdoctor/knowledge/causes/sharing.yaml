# Settings of a GPU that limit who may use it, and for how long.

- id: gpu-exclusive-mode
  group: driver
  scope: environment
  severity: error
  title: The GPU is in exclusive mode, and something else is using it
  why: >-
    In the compute mode Exclusive_Process a card accepts only one CUDA context. A second one is
    refused however much memory is free, even if it belongs to a worker of the same job or to a
    library such as OpenCL.
  fix: >-
    Let only one process and one library use each GPU: keep workers and data generators on the CPU,
    and give each task its own card. Or ask for the compute mode Default (nvidia-smi -c DEFAULT).
  does_not_work: Memory growth, or a smaller batch.
  signatures:
    - text:
        - "CUDA-capable device{s are|(s) is/are} busy or unavailable"
        - CUDA_ERROR_DEVICE_UNAVAILABLE
        - "cuDevicePrimaryCtxRetain: CUDA_ERROR_INVALID_DEVICE"
      says: The GPU refused a new context, most often because it is in exclusive mode and in use
      effect: first-use-fails
      yields_to: [gpu-hardware-fault, cuda-init-before-fork]
      could_be: [a virtual GPU without a licence, gpu-hardware-fault]
      settled_by: nvidia-smi -q -d COMPUTE
    - text: [CUDA_ERROR_CONTEXT_ALREADY_IN_USE, "cuCtxSetCurrent(context) (0 vs. 216)"]
      effect: first-use-fails

- id: gpu-watchdog-timeout
  group: driver
  scope: environment
  severity: error
  title: The system stopped a GPU kernel that ran for too long
  why: A card that drives a display may be busy with one kernel for only a few seconds.
  fix: >-
    Use a smaller batch, or a card without a display. On Windows, an administrator can raise
    TdrDelay in the registry.
  signatures:
    - text: [CUDA_ERROR_LAUNCH_TIMEOUT, the launch timed out and was terminated]
      effect: first-use-fails
