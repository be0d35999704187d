# The operating system, the CPU and the process's environment variables.

- id: libstdcxx-too-old
  scope: environment
  severity: error
  title: The C or C++ runtime library is too old
  why: >-
    A compiled module needs a symbol version that the libstdc++ or glibc which loads first does not
    have. libstdc++ can be replaced for one environment; glibc is part of the operating system.
  fix: >-
    Put a newer libstdc++ first on the loader's path; in conda, update libstdcxx-ng. For glibc, use
    a container, a newer system or a build for older systems.
  does_not_work: conda install libgcc, or updating a copy that is not the one that loads.
  signatures:
    - text: ["version `{version:cxx-version}' not found"]
      says: The libstdc++ that loads first lacks {version}
      effect: import-fails
    - text: ["version `GLIBC_{version:version}' not found"]
      says: The system's glibc is older than {version}, which a compiled module needs
      fix: Use a container or a newer operating system, or a build for older systems such as
        conda's.
      effect: import-fails

- id: static-tls-exhausted
  scope: environment
  severity: error
  title: A library loads too late to get thread-local storage
  why: >-
    Libraries such as libgomp need room in a small block that is fixed when the process starts.
    Libraries that were imported earlier have used it up, which is common on ARM machines.
  fix: >-
    Load the library first: name its file in LD_PRELOAD before Python starts, or import the package
    that fails before all others.
  does_not_work: More memory, or reinstalling the package.
  signatures:
    - text:
        - cannot allocate memory in static TLS block
        - cannot load any more object with static TLS
      effect: import-fails

- id: executable-stack-refused
  scope: environment
  severity: error
  title: A library asks for an executable stack, which this system refuses
  why: From glibc 2.41 on, and under WSL1, such a library cannot be loaded into a running program.
  fix: Install a later build of the package, or run `patchelf --clear-execstack` on the library.
  signatures:
    - text: [cannot enable executable stack as shared object requires]
      effect: import-fails

- id: system-library-missing
  scope: environment
  severity: error
  title: A package needs a library of the operating system that cannot be found
  why: Wheels leave out libraries that most systems have, but small images and servers lack some.
  fix: Install the system package that holds the library, or put its folder on LD_LIBRARY_PATH.
  signatures:
    - text:
        - "ImportError: {library=libGL.so.1|libSM.so.6|libXrender.so.1|libgthread-2.0.so.0}: cannot"
      says: A package, most often OpenCV, needs the desktop library {library}
      fix: Replace opencv-python with opencv-python-headless, or install the library.
      effect: import-fails
    - text: ["ImportError: lib"]
      exact: "ImportError: lib(?:python|ffi|ssl|crypto|gomp|hdf5|openblas|f77blas|cblas)[^:]{1,30}:
        cannot open shared"
      effect: import-fails

- id: cpu-lacks-avx
  scope: environment
  severity: error
  title: The CPU lacks instructions that this TensorFlow uses
  why: >-
    Official x86 builds have needed AVX since 1.6. Old and low-power CPUs lack it, and some virtual
    machines hide it from their guests.
  fix: >-
    In a virtual machine, set the guest's CPU type to that of the host. Otherwise use a build
    without AVX, or another machine.
  does_not_work: Any other official release after 1.5.
  signatures:
    - text: ["compiled to use {instructions:name} instructions, but these aren't available"]
      says: This TensorFlow needs {instructions} instructions, which the CPU does not offer
      effect: import-fails
      yields_to: [x86-build-on-arm]
    - text:
        - "{interrupted by signal 4: |received signal }SIGILL"
        - "{exit|error} code {-1073741795|3221225501}"
      says: &illegal The process ran an instruction that the CPU lacks, most often AVX
      effect: import-fails
      yields_to: [x86-build-on-arm]
      could_be: [x86-build-on-arm]
    # This wording is from Python 3.7 or earlier, whose TensorFlow works with any runtime that loads.
    - text: ["DLL load failed: A dynamic link library (DLL) initialization routine failed"]
      says: TensorFlow's own DLL fails as it starts, most often because the CPU lacks AVX
      needs: [native-runtime]
      effect: import-fails
      could_be: [msvc-runtime-missing]
    - text: [Illegal instruction]
      signal: SIGILL
      says: *illegal
      effect: import-fails
      yields_to: [x86-build-on-arm]
      could_be: [x86-build-on-arm]

- id: x86-build-on-arm
  scope: environment
  severity: error
  title: An x86 build of TensorFlow runs under emulation on an ARM machine
  why: Rosetta and QEMU often lack the AVX instructions that x86 builds use, so the import crashes.
  fix: Install TensorFlow again with an arm64 Python, or use an arm64 image.
  does_not_work: --platform linux/amd64, or leaving Rosetta without reinstalling.
  signatures:
    - text:
        - "qemu: uncaught target signal {4|6|11} ("
        - "tensorflow...incompatible architecture (have 'x86_64', need 'arm64"
      effect: import-fails
    - text: ["instructions, but these aren't available", Illegal instruction]
      needs: [arm-host]
      effect: import-fails
    - text: ["mach-o, but wrong architecture", "but is an incompatible architecture (have"]
      says: Python and one of its packages were built for different CPUs
      fix: Make a new environment with an arm64 Python, and install the packages there.
      effect: import-fails
      could_be: [one package that was built for the wrong CPU]
    - text: [illegal hardware instruction, "Illegal instruction: 4"]
      effect: import-fails
      could_be: [cpu-lacks-avx]
    - text: ["does not match the detected host platform (linux/arm64"]
      says: An x86 image runs under emulation on an ARM machine
      severity: warning

- id: msvc-runtime-missing
  scope: environment
  severity: error
  title: The Visual C++ runtime is missing or too old
  why: TensorFlow's Windows binaries need msvcp140.dll and msvcp140_1.dll, which pip does not
    install.
  fix: Install Microsoft's current Visual C++ Redistributable for x64.
  does_not_work: The 2015 redistributable, which has no msvcp140_1.dll.
  signatures:
    - text:
        - "Could not find the DLL(s) '{msvcp140|vcruntime140}"
        - "Could not find '{msvcp140|vcruntime140}...dll'"
        - "{msvcp140|vcruntime140}{_1|}.dll {is missing|was not found}"
      effect: import-fails
    - text: ["DLL load failed while importing _pywrap_{tensorflow_internal|tf2|tfe}"]
      says: TensorFlow's own DLL does not load, most often because the Visual C++ runtime is missing
      effect: import-fails
      yields_to: [cuda-library-missing, python-version-unsupported]
      could_be: [cpu-lacks-avx]
    - text: ["No module named '_pywrap_tensorflow{_internal|}'"]
      says: TensorFlow's own DLL does not load, most often because the Visual C++ runtime is missing
      needs: [windows]
      effect: import-fails
      yields_to: [cuda-library-missing, cpu-lacks-avx, python-version-unsupported]
      could_be: [cpu-lacks-avx, cuda-library-missing]
    - text: ["ImportError: DLL load failed{:| with error code}"]
      says: TensorFlow's own DLL does not load, most often because the Visual C++ runtime is missing
      needs: [native-runtime]
      effect: import-fails
      yields_to: [cuda-library-missing, cpu-lacks-avx, python-version-unsupported]
      could_be: [cpu-lacks-avx, cuda-library-missing]

- id: environment-variable-invalid
  scope: environment
  severity: warning
  title: An environment variable has a value that TensorFlow cannot use
  why: >-
    TensorFlow ignores some values that it cannot parse and aborts on others, such as an XLA flag
    that this release does not know.
  fix: Correct or unset the variable.
  signatures:
    - text: ["Unknown flag{s|} in {variable=XLA_FLAGS|TF_XLA_FLAGS}"]
      says: "{variable} holds a flag that this release does not know"
      severity: error
      effect: first-use-fails
    - text:
        - "{variable=TF_FORCE_GPU_ALLOW_GROWTH} environment variable is set but could not be parsed"
        - "Failed to parse the env-var ${variable:name} into"
      says: TensorFlow cannot read the value of {variable}

- id: process-limit-too-low
  scope: environment
  severity: error
  title: A limit set by ulimit is too low for TensorFlow
  why: >-
    TensorFlow and CUDA's libraries reserve several GiB of address space, although they use little
    of it. Login nodes and some schedulers limit address space, data memory, open files or CPU time.
    The errors then name a library, but its files are not damaged.
  fix: Raise the limit, or work where it is higher, such as in a job. `ulimit -a` shows all limits.
  does_not_work: Reinstalling the library that the error names.
  signatures:
    - text:
        - "library '{library:required-library}'; dlerror: ... {failed to map segment from shared
          object|cannot map zero-fill pages}"
        - "library '{library:cuda-runtime}'; dlerror: ... {failed to map segment from shared
          object|cannot map zero-fill pages}"
      says: "{library} is found, but the process may not map it into memory"
      note: a disk that is mounted with noexec gives the same message (disk-mounted-noexec)
      effect: no-gpus
    - text:
        - "Could not load library {library:cuda-library}. Error: ... {failed to map segment from
          shared object|cannot map zero-fill pages}"
      says: "{library} is found, but the process may not map it into memory"
      effect: first-use-fails
    - text:
        - "{ImportError|OSError|NotFoundError|Original error was}: ... {failed to map
          segment from shared object|cannot map zero-fill pages}"
      says: A library is found, but the process may not map it into memory
      effect: import-fails
      could_be: [disk-mounted-noexec]
    - text: ["OpenBLAS error: Memory allocation still failed after"]
      says: NumPy's OpenBLAS could not allocate the memory for its threads
      effect: import-fails

- id: disk-mounted-noexec
  group: packages
  scope: environment
  severity: error
  title: TensorFlow is on a disk that does not allow code to run
  why: >-
    Some sites mount scratch space or /tmp with the option noexec, and removable disks may have it
    too. No library loads from such a disk, even if its files are not damaged.
  fix: Create the environment on another disk, or have this one mounted without noexec.
  does_not_work: Reinstalling in the same place, or chmod.

- id: too-slow-to-answer
  scope: environment
  severity: warning
  title: TensorFlow or one of its libraries is too slow to be examined
  why: >-
    A network file system, a virus scanner or a busy machine can make the first load very slow, and
    the first step on a new GPU may have to compile kernels. This does not mean that the install is
    damaged.
  fix: >-
    Run tfdoctor again, since a second load is often fast, or use a larger --timeout. If loading
    stays slow, keep the environment on a local disk.
  does_not_work: Reinstalling.

- id: standard-module-hidden
  group: packages
  scope: environment
  severity: error
  title: Another module hides a module of Python's standard library
  why: >-
    The working folder and PYTHONPATH come before the standard library. A script named random.py
    there, or a backport for an old Python such as dataclasses, typing or enum34, is imported in the
    place of the real module. The error then appears in code that is correct.
  fix: Rename the script, delete the backport, or remove its folder from PYTHONPATH.
  does_not_work: Reinstalling TensorFlow or the package that the traceback names.
