# TensorFlow's own install and the Python packages around it.

- id: tensorflow-not-installed
  scope: environment
  severity: error
  title: TensorFlow is not installed for this Python
  why: Each environment has its own packages, and this interpreter finds no tensorflow among them.
  fix: Activate the environment that has TensorFlow, or install it with this Python's own pip.
  does_not_work: Running plain `pip`, if that command belongs to another Python.
  signatures:
    - text: ["Error: No module named 'tensorflow'"]
      exact: "Error: No module named (?:(?:'|\")tensorflow(?:'|\")|tensorflow(?![\\w.]))"
      effect: import-fails

- id: tensorflow-shadowed
  scope: environment
  severity: error
  title: Another module named tensorflow hides the real one
  why: >-
    Python imports the first match on its path, and the script's folder and PYTHONPATH come before
    the installed packages.
  fix: Rename that file or folder, or remove the folder that holds it from PYTHONPATH.
  does_not_work: Reinstalling TensorFlow.
  signatures:
    - text: ["partially initialized module 'tensorflow' has no attribute"]
      effect: import-fails
      could_be: [install-corrupted]
    - text: ["'tensorflow' is not a package", "consider renaming '...tensorflow.py'"]
      effect: import-fails

- id: conflicting-tensorflow-installs
  scope: environment
  severity: error
  title: Two TensorFlow packages were installed into the same tensorflow folder
  why: >-
    tensorflow, tensorflow-cpu and similar packages all install into one folder. The later install
    overwrites the earlier one, but pip still lists both.
  fix: Uninstall all of them, then install one.
  does_not_work: Uninstalling only one, which deletes files that the other needs.
  signatures:
    - text: ["tensorflow/core/kernels/libtfkernel_sobol_op.so: undefined symbol"]
      says: The tensorflow folder holds files of two different builds
      effect: import-fails

- id: install-corrupted
  scope: environment
  severity: error
  title: TensorFlow's files are incomplete or do not match each other
  why: >-
    An interrupted install, or the removal of another package that shared the folder, leaves a
    tensorflow folder that Python finds but that lacks part of the package.
  fix: Uninstall TensorFlow, delete the tensorflow folder that remains, and install it again.
  does_not_work: >-
    Installing without uninstalling first, because pip thinks that the package is already there.
  signatures:
    - text: ["No module named 'tensorflow"]
      exact: "No module named
        (?:'|\")?tensorflow(?:_core)?\\.(?:python|core|_api|tsl|compiler)['\"]?(?![\\w.])"
      effect: import-fails
      yields_to: [tensorflow-shadowed]
    - text:
        - "module 'tensorflow' has no attribute
          '{name=__version__|constant|Variable|float32|Tensor}"
        - "cannot import name '{name:name}' from 'tensorflow{|.python}' (unknown location)"
      effect: import-fails
      yields_to: [tf1-code-on-tf2]
      could_be: [tensorflow-shadowed]
    - text: ["No module named 'tensorflow.python.tools'"]
      effect: import-fails
      yields_to: [tensorflow-shadowed]
      could_be: [a file of the program that has the name of a standard module]
    - text:
        - "ImportError: libtensorflow_{framework|cc}.so.{major:number}: cannot open shared object"
        - "ImportError:
          ...{libtensorflow_framework|libtensorflow_cc|_pywrap_tensorflow_internal}.so{|.1|.2}: {file too short|invalid ELF header}"
      effect: import-fails

- id: cpu-only-build
  scope: environment
  severity: error
  title: This TensorFlow was built without CUDA
  why: A CPU build has no GPU code in it, so no driver, library or setting can make it use a GPU.
  fix: Uninstall every TensorFlow package, then install one GPU build.
  does_not_work: Installing a GPU build beside the CPU one.
  signatures:
    - text: ["Registered devices: [CPU{|, XLA_CPU}]{,|} Registered kernels: <no registered
        kernels>"]
      needs: [gpu-operation]
      effect: first-use-fails
    - text: ["appears to be a GPU, but CUDA is not enabled"]
      effect: first-use-fails

- id: windows-gpu-unsupported
  scope: environment
  severity: error
  title: TensorFlow after 2.10 cannot use a GPU on native Windows
  why: From 2.11 on, the Windows wheels are CPU builds. They print no warning about this.
  fix: Work inside WSL2, or stay with TensorFlow 2.10, CUDA 11.2, cuDNN 8.1 and numpy<2.
  does_not_work: >-
    Any change to CUDA, cuDNN or PATH. PyTorch may see the GPU, but that does not mean that
    TensorFlow can.
  signatures:
    - text: [GPU support is not available on native Windows, GPU support on native-Windows is no
        longer]
      severity: warning
      effect: no-gpus
    - text:
        - "satisfies the requirement tensorflow-gpu{==|>=}2.11"
        - "No matching distribution found for tensorflow-gpu{==|>=}2.11"
        - "{satisfies the requirement|No matching distribution found for|depends on}
          nvidia-nccl-cu1"
        - "Distribution `nvidia-nccl-cu1...doesn't have a source distribution or wheel"
      needs: [windows]
      effect: import-fails
    - text:
        - "satisfies the requirement tensorflow-gpu{==|>=}2.11"
        - "{satisfies the requirement|No matching distribution found for} nvidia-nccl-cu1"
        - "tensorflow[and-cuda] {release:version} depends on nvidia-nccl-cu1"
      says: TensorFlow's GPU packages do not exist for this platform, as on native Windows after
        2.10
      unless: [windows]
      effect: import-fails
      yields_to: [python-version-unsupported]
      could_be: [macOS or another platform without CUDA]

- id: python-version-unsupported
  scope: environment
  severity: error
  title: TensorFlow has no build for this Python
  why: >-
    Each release is compiled for a few versions of 64-bit Python on a few platforms. The newest
    Python usually gets its wheels months late.
  fix: Make an environment with a 64-bit Python that the release supports; see tfdoctor matrix.
  does_not_work: Clearing pip's cache, or asking for an older TensorFlow on a new Python.
  signatures:
    - text:
        - "satisfies the requirement tensorflow{|-cpu|-gpu|-macos|-intel}{pin:requirement} (from
          versions: {none|})"
        - "satisfies the requirement tensorflow{|-cpu|-gpu|-macos|-intel}{pin:requirement} (from
          ...) (from versions: {none|})"
      says: pip finds no TensorFlow at all for this Python and platform
      effect: import-fails
    - text:
        - "satisfies the requirement tensorflow{|-cpu|-gpu|-macos}{==|~=|<=}{release:version}"
        - "No matching distribution found for {package=tensorflow|tensorflow-cpu}"
        - "tensorflow...has no wheels with a matching Python"
        - "Distribution `tensorflow{|-cpu}==...doesn't have a source distribution or wheel"
        - "Unable to find installation candidates for tensorflow{|-cpu} ("
        - "Specifications: - tensorflow{|-gpu}... -> python["
        - "tensorflow...whl is not a supported wheel on this platform"
      says: The release that was asked for is not offered for this Python and platform
      effect: import-fails
      yields_to: [windows-gpu-unsupported, tensorflow-gpu-package-removed]
      could_be: [a release that never existed]
      settled_by: tfdoctor matrix

- id: tensorflow-gpu-package-removed
  scope: environment
  severity: error
  title: The tensorflow-gpu package has been withdrawn
  why: >-
    GPU support has been part of the tensorflow package since 2.1. The last tensorflow-gpu, 2.12.0,
    has no code and fails to install on purpose.
  fix: Require tensorflow instead, in every requirements file and package that names tensorflow-gpu.
  does_not_work: Upgrading pip or setuptools.
  signatures:
    - text:
        - 'The "tensorflow-gpu" package has been removed'
        - tensorflow-gpu-2.12.0.tar.gz
        - "{Failed building wheel for|Failed to build} tensorflow-gpu"
        - "satisfies the requirement
          tensorflow-gpu=={release=2.13|2.14|2.15|2.16|2.17|2.18|2.19|2.20}"
        - '(after name and no valid version specifier) python_version>"3.7"'
        - tf-nightly-gpu-2.12.0.tar.gz
      effect: import-fails

- id: numpy-abi-mismatch
  scope: environment
  severity: error
  title: A compiled module was built for another NumPy
  why: >-
    Modules compiled against NumPy 1 do not load under NumPy 2, and no module loads under a NumPy
    that is older than the one it was built for. Several TensorFlow releases set no upper bound, so
    pip gives no warning.
  fix: >-
    Install the NumPy that this TensorFlow was built for, which is numpy<2 for TensorFlow before
    2.18.
  does_not_work: Reinstalling the same TensorFlow.
  signatures:
    - text: ["compiled using NumPy 1.x cannot be run in NumPy {version:version}"]
      says: A module that was built for NumPy 1 cannot run under NumPy {version}
      effect: import-fails
    - text:
        - compiled using NumPy 1.x cannot be run in
        - _ARRAY_API not found
        - "ValueError: numpy.{dtype|ndarray|ufunc} size changed"
        - "numpy.{core|_core}.{multiarray|umath|_multiarray_umath} failed to import"
        - "No module named 'numpy.core._multiarray_umath'"
        - "module 'numpy' has no attribute 'bool8'"
        - module compiled against ABI version
        - "was removed in the NumPy 2.0 release"
        - "Unable to convert function return value to a Python type! The signature was () -> handle"
      effect: import-fails
    - text:
        - "module compiled against API version {built:name} but this version of numpy is"
        - "module 'numpy' has no attribute 'dtypes'"
      says: NumPy is older than the one that a module was built for
      fix: Upgrade NumPy within the range that TensorFlow requires, and remove any second copy.
      effect: import-fails

- id: numpy-alias-removed
  scope: environment
  severity: error
  title: Old code uses a name that this NumPy has removed
  why: NumPy 1.24 dropped np.object, np.bool and similar aliases, which early TensorFlow 2 uses.
  fix: Install numpy<1.24, or move to a later TensorFlow.
  does_not_work: numpy<2, which still allows 1.24 to 1.26.
  signatures:
    - text: ["module 'numpy' has no attribute '{name=object|bool|int|float|str|complex|typeDict}"]
      says: The code uses np.{name}, which NumPy 1.24 removed
      effect: import-fails
    - text: ["In the future `np.{name:name}` will be defined as the corresponding NumPy scalar"]
      says: The code uses np.{name}, which NumPy 1.24 removed
      severity: warning

- id: protobuf-version-mismatch
  scope: environment
  severity: error
  title: The installed protobuf is incompatible with TensorFlow
  why: >-
    TensorFlow holds code that one version of protobuf generated, and only some versions of protobuf
    can load it. Old releases declare no upper bound, and installing another package can change the
    version of protobuf.
  fix: >-
    Install a protobuf in the range that this TensorFlow needs. TensorFlow 2.11 and earlier need
    protobuf<3.21.
  does_not_work: protobuf 3.20 for a recent TensorFlow, which needs a later one.
  signatures:
    - text:
        - "Descriptors cannot {not |}be created directly"
        - your generated code is out of date and must be regenerated with protoc
      says: protobuf is too new for code that TensorFlow or a companion package ships
      fix: Install protobuf 3.20 or lower, or move to a TensorFlow that accepts this protobuf.
      effect: import-fails
    - text:
        - "object has no attribute 'GetPrototype'"
        - "FieldDescriptor' object has no attribute 'label'"
        - "unexpected keyword argument 'including_default_value_fields'"
      says: protobuf is too new for code that TensorFlow or a companion package ships
      fix: Install protobuf<6, or move to TensorFlow 2.20 or later.
    - text:
        - "cannot import name '{runtime_version|builder}' from 'google.protobuf"
        - Runtime version cannot be older than the linked gencode version
        - "got an unexpected keyword argument 'serialized_options'"
        - "has no attribute '_internal_create_key'"
      says: protobuf is too old for code that TensorFlow or a companion package ships
      fix: Upgrade protobuf to the range that this TensorFlow requires.
      effect: import-fails
    - text:
        - of the Protocol Buffer runtime library
        - "Couldn't find field google.protobuf."
        - "Detected {incompatible|mismatched} Protobuf Gencode/Runtime {major |}versions"
      effect: import-fails

- id: keras-version-mismatch
  scope: environment
  severity: error
  title: The installed Keras is not the one that the code needs
  why: >-
    From 2.16 on, tf.keras is Keras 3, which cannot run all code or load all models made for Keras
    2. Earlier releases need the Keras of their own minor version.
  fix: >-
    For Keras 2 on TensorFlow 2.16 or later, install tf-keras of the same minor version and set
    TF_USE_LEGACY_KERAS=1 before the import. Otherwise install the Keras that TensorFlow requires.
  does_not_work: Upgrading TensorFlow.
  signatures:
    - text:
        - "Keras 3, but this is not yet supported"
        - "No module named 'tf_keras'"
        - "Keras cannot be imported. Check that it is installed"
        - "Only instances of `keras.Layer` can be added to a Sequential model. Received:
          <{tensorflow_hub|tensorflow_probability|tf_keras|tensorflow.python.keras}"
        - "File format not supported: ... Keras 3 only supports"
        - "Keras 3 only supports V3 `.keras`"
        - "is not supported in Keras 3"
        - "Unrecognized keyword arguments passed to {layer:name}:
          ...'{groups|time_major|batch_input_shape}'"
        - "Unrecognized keyword arguments: ['batch_shape'"
        - "module 'keras._tf_keras.keras...' has no attribute '{__internal__|experimental|legacy}"
        - "No module named
          'keras.{src.|}{engine|saving.legacy|utils.generic_utils|layers.core|__internal__}"
        - "cannot import name 'dtensor' from 'tensorflow.compat.v2.experimental'"
        - "its parent module {keras.src.engine|keras.engine|keras.src.models|tf_keras}... cannot be
          imported"
        - "Another metric with the same name already exists"
        - "is not available with Keras 3"
        - "module 'keras._tf_keras.keras.backend' has no attribute
          '{get_session|set_session|set_learning_phase}"
        - "module 'tensorflow.compat.v2.__internal__...' has no attribute"
        - "No module named 'tensorflow.keras.layers.experimental"
        - "cannot import name 'ImageDataGenerator' from 'keras.preprocessing.image'"
        - "TensorFlowTrainer.fit() got an unexpected keyword argument
          '{workers|use_multiprocessing|max_queue_size}"
        - "object has no attribute '{fit|predict|evaluate}_generator'"
        - "Argument(s) not recognized: 'lr':"
        - "must end in `.{weights.h5|keras}` (Keras"
        - "Invalid filepath extension for saving. Please add either a `.keras`"
      effect: first-use-fails
    - text:
        - "Only instances of `keras.Layer` can be added"
        - "Could not interpret optimizer identifier: <{keras|tf_keras|tensorflow.python.keras}."
        - A KerasTensor cannot be used as input to a TensorFlow function
        - "Could not locate function '{mse|mae}'. Make sure custom classes"
      effect: first-use-fails
      could_be: [a mistake in the program]

- id: addon-version-mismatch
  scope: environment
  severity: error
  title: A companion package was built for another TensorFlow
  why: >-
    Packages such as tensorflow-text call TensorFlow's C++ interface, which changes with each minor
    release and differs between pip's and conda's builds.
  fix: >-
    Install the companion's release for this TensorFlow, with the same tool (pip or conda) that
    installed TensorFlow.
  does_not_work: Installing the companion without a version, which can replace TensorFlow.
  signatures:
    - text:
        - "NotFoundError: ...{.so|.dylib}: undefined symbol: _Z"
        - "_ops.so: undefined symbol: _ZN{10tensorflow|K10tensorflow|3tsl}"
        - "NotFoundError:
          dlopen(...{tensorflow_text|tensorflow_addons|tensorflow_io|tensorflow_decision_forests}...Symbol not found"
        -
          "{tensorflow_text|tensorflow_addons|tensorflow_decision_forests|horovod/tensorflow}/....so: undefined symbol"
      effect: import-fails
      yields_to: [conflicting-tensorflow-installs, metal-plugin-mismatch]
    - text: ["This version of TensorFlow Probability requires TensorFlow version"]
      effect: import-fails
    - text:
        - "unable to load libtensorflow_io{_plugins|}.so: ... undefined symbol"
        - "The versions of TensorFlow you are currently using is {version:version} and is not
          supported"
      severity: warning

- id: metal-plugin-mismatch
  scope: environment
  severity: error
  title: tensorflow-metal is incompatible with this TensorFlow or macOS
  why: >-
    TensorFlow loads the plugin during its own import, so a plugin built for another release stops
    the import. The plugin does not declare which releases it supports.
  fix: >-
    Install a compatible pair, such as tensorflow-metal 1.1.0 with TensorFlow 2.17, or remove the
    plugin.
  does_not_work: Installing the newest release of both.
  signatures:
    - text:
        - "libmetal_plugin.dylib, {flags:name}): {Symbol not found|Library not loaded}"
        - "Symbol not found: ... Referenced from: ...libmetal_plugin.dylib"
        - 'platform is already registered with name: "METAL"'
      effect: import-fails

- id: native-protobuf-clash
  scope: environment
  severity: error
  title: Two packages bring clashing copies of a native library
  why: >-
    On macOS, TensorFlow 2.20 and PyArrow each carry their own protobuf, and the two get mixed up in
    one process. The process aborts or hangs on a lock, depending on which package is imported
    first.
  fix: Use TensorFlow 2.19, or try another release of PyArrow.
  does_not_work: Changing the order of the imports.
  signatures:
    - text: ["mutex lock failed: Invalid argument", "RAW: Lock blocking"]
      effect: import-fails
      could_be: [a clash between two other packages]

- id: dependency-conflict
  scope: environment
  severity: warning
  title: A package does not meet TensorFlow's requirements
  why: >-
    A later pip install can change a package to a version that TensorFlow does not accept.
    TensorFlow may then fail in whichever part uses that package.
  fix: >-
    Install TensorFlow and the conflicting packages in one command, so that pip resolves them
    together.
  signatures:
    - text: ["tensorflow{|-cpu|-gpu|-intel|-macos} {release:version} {requires|has requirement}
        {requirement:requirement-text}, but you{|'ll} have"]
      says: TensorFlow {release} requires {requirement}, and another version is installed

- id: dependency-too-new
  scope: environment
  severity: error
  title: A package is too new for this TensorFlow
  why: >-
    TensorFlow sets no upper limit on most of its dependencies, so pip installs versions that came
    out after it. Most of them work, but some change a thing that TensorFlow relies on.
  fix: Install the earlier version of that package, and keep TensorFlow as it is.
  does_not_work: Reinstalling TensorFlow, because pip chooses the same newest package again.
  signatures:
    - text: ["'builtin_function_or_method' object has no attribute '_tf_api_names'"]
      says: TensorFlow cannot import with NumPy 2.6 or later
      fix: install "numpy<2.6", and keep TensorFlow as it is
      effect: import-fails

- id: fix-unfinished
  scope: environment
  severity: error
  title: An earlier fix was interrupted, so the environment may be partly changed
  why: >-
    The fix was killed, or the machine went down, before tfdoctor could finish it or undo it. The
    old files were kept, so the undo needs no network.
  fix: Run the undo script in the environment's folder tfdoctor-undo/unfinished.

- id: import-failed
  scope: environment
  severity: error
  title: TensorFlow fails to import
  why: No known cause explains this failure, so the error is shown as it was raised.
  fix: >-
    Try the same release in a new environment; if that works, compare the two environments with
    tfdoctor diff.
