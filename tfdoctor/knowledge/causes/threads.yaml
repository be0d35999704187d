# Thread pools and the limits on them.

- id: thread-oversubscription
  scope: environment
  severity: warning
  title: More threads are asked for than there are CPUs to run them
  why: >-
    When a process has more compute threads than CPUs, the threads take turns. They wait for each
    other and each one uses memory, so training gets slower.
  fix: >-
    Set OMP_NUM_THREADS and TF_NUM_INTRAOP_THREADS to no more than the CPUs that the job may use.
  signatures:
    - text: [bound to OS proc set]
      needs: [thread-flood]

- id: thread-limit-reached
  scope: environment
  severity: error
  title: The limit on threads is too low for TensorFlow
  why: >-
    Each TensorFlow process sizes several thread pools by the machine's core count. It aborts when
    ulimit -u, a cgroup's pids.max or a limit on address space prevents it from starting another
    thread.
  fix: >-
    Set TF_NUM_INTEROP_THREADS, TF_NUM_INTRAOP_THREADS and OMP_NUM_THREADS to small numbers, run
    fewer workers, or have the limit raised.
  does_not_work: Looking at ulimit -u alone, since a cgroup can be stricter.
  signatures:
    - text:
        - "creation via pthread_create() failed"
        - "Check failed: ret == 0 (11 vs. 0)"
        - "libgomp: Thread creation failed"
        - "OMP: Error #34: System unable to allocate necessary resources for OMP thread"
        - "blas_thread_init: pthread_create{ failed|: Resource temporarily unavailable}"
        - "RuntimeError: can't start new thread"
        - "std::system_error' what(): Resource temporarily unavailable"
        - "pthread_create failed: Resource temporarily unavailable"
      effect: first-use-fails

- id: duplicate-openmp-runtime
  scope: environment
  severity: error
  title: Two OpenMP runtimes are loaded in one process
  why: >-
    Packages from different sources each bring a copy of OpenMP. The second copy aborts the process
    when it starts, which may be long after the imports.
  fix: >-
    Install the numerical packages from one source. In conda, installing nomkl removes Intel's
    runtime.
  does_not_work: KMP_DUPLICATE_LIB_OK=TRUE, which hides the clash and can give wrong results.
  signatures:
    - text: ["OMP: Error #15: Initializing", multiple copies of the OpenMP runtime have been linked]
      effect: first-use-fails
