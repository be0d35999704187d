# Messages that look alarming and are not.

- id: factory-already-registered
  scope: environment
  severity: info
  title: '"Unable to register ... factory" is harmless'
  why: >-
    Two parts of the build register the same plugin, and the first registration stays in use. The
    GPU works, and no change of driver or CUDA removes the line.
  signatures:
    - text:
        - "Unable to register {cuDNN|cuFFT|cuBLAS} factory"
        - Attempting to register factory for plugin

- id: computation-placer-registered
  scope: environment
  severity: info
  title: '"computation placer already registered" is harmless'
  why: >-
    Two parts of the build register the same component. Nothing is lost.
  signatures:
    - text: [computation placer already registered]

- id: absl-log-preamble
  scope: environment
  severity: info
  title: The warning about absl::InitializeLog() is harmless
  why: >-
    It only says that log lines go to standard error.
  signatures:
    - text: ["All log messages before absl::InitializeLog() is called"]

- id: numa-node-unknown
  scope: environment
  severity: info
  title: The NUMA messages are harmless
  why: >-
    The system does not say which memory node is nearest the GPU, so TensorFlow takes node 0. That
    is usual on desktops, WSL2 and Macs, and it shows that a GPU was found.
  signatures:
    - text:
        - NUMA node read from SysFS had negative value
        - could not open file to read NUMA node
        - Could not identify NUMA node of

- id: tensorrt-not-found
  scope: environment
  severity: info
  title: TensorRT is missing or of another version, which does not affect training
  why: >-
    TensorFlow uses TensorRT only to convert a model with TF-TRT. Training and ordinary inference
    use the GPU without it.
  signatures:
    - text:
        - "TF-TRT Warning: {Could not find TensorRT|Cannot dlopen}"
        - Cannot dlopen some TensorRT libraries
        - "Could not {load dynamic|dlopen} library '{lib|}nvinfer"

- id: onednn-notice
  scope: environment
  severity: info
  title: The oneDNN notice is harmless
  why: >-
    Faster CPU kernels are in use. They add numbers in a different order, so the last digits of a
    result can differ.
  signatures:
    - text: [oneDNN custom operations are on]

- id: cpu-instructions-notice
  scope: environment
  severity: info
  title: The notice about CPU instructions is harmless
  why: >-
    The CPU has instructions that this build does not use in all of its operations. A build from
    source might run a little faster on the CPU.
  signatures:
    - text:
        - This TensorFlow binary is optimized
        - Your CPU supports instructions that this TensorFlow binary
        - "instructions, but these are available on your machine"

- id: xla-service-notice
  scope: environment
  severity: info
  title: XLA's status lines are harmless
  why: >-
    They report that the XLA compiler has started or has compiled something.
  signatures:
    - text:
        - this does not guarantee that XLA will be used
        - "XLA service ... executing computations on platform"
        - Compiled cluster using XLA
        - disabling MLIR crash reproducer
        - Not creating XLA devices
    - text: [XLA is disabling parallel compilation]
      says: ptxas is newer than the driver, which only makes XLA compile more slowly

- id: end-of-sequence
  scope: environment
  severity: info
  title: '"End of sequence" is harmless'
  why: A dataset's iterator reports the end of its data with this message.
  signatures:
    - text: ["OUT_OF_RANGE: End of sequence"]
      yields_to: [dataset-exhausted]

- id: unknown-length-epoch
  scope: environment
  severity: info
  title: '"Your input ran out of data" is harmless here'
  why: >-
    Keras did not know the dataset's length, and learnt it by reading to the end. The epoch is
    complete.
  signatures:
    - text: [Your input ran out of data]
      needs: [unknown-length]
      yields_to: [dataset-exhausted]

- id: executor-debug-info
  scope: environment
  severity: info
  title: '"Executor start aborting" is harmless here'
  why: >-
    TensorFlow tries to run parts of a graph without their inputs while it optimises the graph, and
    some releases log each attempt.
  signatures:
    - text: ["you can ignore this message): INVALID_ARGUMENT: You must feed a value for
        placeholder"]

- id: pluggable-device-notice
  scope: environment
  severity: info
  title: The notices from the Metal or DirectML plugin are harmless
  why: >-
    These plugins manage memory themselves, so TensorFlow shows 0 MB or overrides the growth
    setting. The GPU works.
  signatures:
    - text:
        - "with 0 MB memory) -> physical PluggableDevice"
        - Overriding allow_growth setting because force_memory_growth

- id: allocator-soft-limit
  scope: environment
  severity: info
  title: This "ran out of memory" is not a failure
  why: >-
    There was no room for the scratch space of a faster algorithm, so TensorFlow took a slower one.
  signatures:
    - text: [The caller indicates that this is not a failure]

- id: large-host-allocation
  scope: environment
  severity: info
  title: The notice of a large allocation is not a failure
  why: >-
    TensorFlow mentions any single allocation above a tenth of free RAM, and then makes the
    allocation. The notice matters only if the process is killed afterwards.
  signatures:
    - text: ["Allocation of {bytes:number} exceeds 10% of {free |}system memory"]
      yields_to: [host-out-of-memory]

- id: gpu-timer-accuracy
  scope: environment
  severity: info
  title: The warnings about the delay kernel are harmless
  why: >-
    They affect only the time measurements that XLA uses to choose between kernels. Results do not
    change.
  signatures:
    - text: [Delay kernel timed out, Skipping the delay kernel]

- id: protobuf-gencode-warning
  scope: environment
  severity: info
  title: The warning about protobuf's gencode version is harmless
  why: >-
    Generated code that is one major version behind the runtime is still supported.
  signatures:
    - text: [is exactly one major version older than the runtime version]

- id: cuda-runtime-absent-notice
  scope: environment
  severity: info
  title: The CUDA runtime was not found at import, which is harmless if no GPU is wanted
  why: >-
    Despite its wording, the line is about the CUDA runtime library and not the driver. If a GPU
    should be in use, run tfdoctor check to see whether TensorFlow finds it.
  signatures:
    - text:
        - Could not find cuda drivers on your machine
        - Ignore above cudart dlerror
        - "Could not load dynamic library '{library:cuda-runtime}'"
      yields_to: [cuda-library-missing, cuda-library-broken, driver-not-loaded,
        driver-library-not-visible]

- id: graph-optimizer-notice
  scope: environment
  severity: info
  title: The messages from the graph optimizer and the compiler are harmless
  why: >-
    One optional optimization was skipped or did less than it could. The results do not change.
  signatures:
    - text:
        - Error in PredictCost() for the op
        - "layout failed: INVALID_ARGUMENT: Size of values 0 does not match size of permutation"
        - "is not a recognized feature for this target (ignoring feature)"
        - Registers are spilled to local memory in function

- id: pkg-resources-notice
  scope: environment
  severity: info
  title: The warning that pkg_resources is deprecated is harmless
  why: The module still works. It is gone from setuptools 82 on, so keep an earlier setuptools.
  signatures:
    - text: [pkg_resources is deprecated as an API]
