# What goes with what. tfdoctor reads an installed build's own files first; this file fills their
# gaps and plans installs. It is checked when loaded, and a mistake is reported with its place.
#
# Put every version in quotes: without them YAML reads 2.10 as 2.1.
# A range of versions is written as for pip: ">=2.14,<2.16". Each `source` is a key of `sources`.
# docs/adding-a-release.md has the steps for a new TensorFlow release.

sources:
  wheels: metadata, headers and binaries of the wheels for Linux x86_64
  imports: importing the real wheels, with the named package changed
  tested-builds: https://www.tensorflow.org/install/source#tested_build_configurations
  tensorflow-issues: https://github.com/tensorflow/tensorflow/issues (84167, 90291, 98563, 99592, 101746)
  cuda-notes: https://docs.nvidia.com/cuda/cuda-toolkit-release-notes/
  cuda-compatibility: https://docs.nvidia.com/deploy/cuda-compatibility/
  cudnn-matrix: https://docs.nvidia.com/deeplearning/cudnn/ and the kernels in its wheels
  xla: https://github.com/openxla/xla (cuda_root_path.cc, subprocess_compilation.cc), and the wheels

# One row per minor release, oldest first, for the Linux x86_64 CUDA build.
#   patches   every final version, oldest first
#   python    the Pythons that the newest patch has wheels for
#   cudnn     the version compiled against: the same major, with this minor or later, works
#   tensorrt  the end of libnvinfer's soname, if the build uses it
#   targets   sm_XY is machine code for compute capability X.Y; compute_XY adds PTX
releases:
  - {minor: "1.13", patches: 1.13.1 1.13.2, python: 3.6-3.7, cuda: "10.0", cudnn: "7.4", glibc: "2.5",
     targets: sm_35 sm_37 sm_52 sm_60 sm_61 compute_70, source: tested-builds}
  - {minor: "1.14", patches: 1.14.0, python: 3.6-3.7, cuda: "10.0", cudnn: "7.4", glibc: "2.5",
     targets: sm_35 sm_37 sm_52 sm_60 sm_61 compute_70, source: tested-builds}
  - {minor: "1.15", patches: 1.15.0 1.15.2 1.15.3 1.15.4 1.15.5, python: 3.6-3.7, cuda: "10.0", cudnn: "7.6",
     tensorrt: "5", glibc: "2.12", targets: sm_35 sm_37 sm_52 sm_60 sm_61 compute_70, source: wheels}
  - {minor: "2.0", patches: 2.0.0 2.0.1 2.0.2 2.0.3 2.0.4, python: 3.6-3.7, cuda: "10.0", cudnn: "7.6",
     tensorrt: "5", glibc: "2.12", targets: sm_35 sm_37 sm_52 sm_60 sm_61 compute_70, source: wheels}
  - {minor: "2.1", patches: 2.1.0 2.1.1 2.1.2 2.1.3 2.1.4, python: 3.6-3.7, cuda: "10.1", cudnn: "7.6",
     tensorrt: "6", glibc: "2.12", targets: sm_35 sm_37 sm_52 sm_60 sm_61 compute_70, source: wheels}
  - {minor: "2.2", patches: 2.2.0 2.2.1 2.2.2 2.2.3, python: 3.6-3.8, cuda: "10.1", cudnn: "7.6",
     tensorrt: "6", glibc: "2.12", targets: sm_35 sm_37 sm_52 sm_60 sm_61 compute_70, source: wheels}
  - {minor: "2.3", patches: 2.3.0 2.3.1 2.3.2 2.3.3 2.3.4, python: 3.6-3.8, cuda: "10.1", cudnn: "7.6",
     tensorrt: "6", glibc: "2.12", targets: sm_35 sm_37 sm_52 sm_60 sm_61 compute_70, source: wheels}
  - {minor: "2.4", patches: 2.4.0 2.4.1 2.4.2 2.4.3 2.4.4, python: 3.6-3.8, cuda: "11.0", cudnn: "8.0",
     tensorrt: "7", glibc: "2.12", targets: sm_35 sm_50 sm_60 sm_70 sm_75 compute_80, source: wheels}
  - {minor: "2.5", patches: 2.5.0 2.5.1 2.5.2 2.5.3, python: 3.7-3.9, cuda: "11.2", cudnn: "8.1",
     tensorrt: "7", glibc: "2.12", targets: sm_35 sm_50 sm_60 sm_70 sm_75 compute_80, source: wheels}
  - {minor: "2.6", patches: 2.6.0 2.6.1 2.6.2 2.6.3 2.6.4 2.6.5, python: 3.7-3.9, cuda: "11.2", cudnn: "8.1",
     tensorrt: "7", glibc: "2.12", targets: sm_35 sm_50 sm_60 sm_70 sm_75 compute_80, source: wheels}
  - {minor: "2.7", patches: 2.7.0 2.7.1 2.7.2 2.7.3 2.7.4, python: 3.7-3.9, cuda: "11.2", cudnn: "8.1",
     tensorrt: "7", glibc: "2.12", targets: sm_35 sm_50 sm_60 sm_70 sm_75 compute_80, source: wheels}
  - {minor: "2.8", patches: 2.8.0 2.8.1 2.8.2 2.8.3 2.8.4, python: 3.7-3.10, cuda: "11.2", cudnn: "8.1",
     tensorrt: "7", glibc: "2.12", targets: sm_35 sm_50 sm_60 sm_70 sm_75 compute_80, source: wheels}
  - {minor: "2.9", patches: 2.9.0 2.9.1 2.9.2 2.9.3, python: 3.7-3.10, cuda: "11.2", cudnn: "8.1",
     tensorrt: "7", glibc: "2.17", targets: sm_35 sm_50 sm_60 sm_70 sm_75 compute_80, source: wheels}
  - {minor: "2.10", patches: 2.10.0 2.10.1, python: 3.7-3.10, cuda: "11.2", cudnn: "8.1",
     tensorrt: "7", glibc: "2.17", targets: sm_35 sm_50 sm_60 sm_70 sm_75 compute_80, source: wheels}
  - {minor: "2.11", patches: 2.11.0 2.11.1, python: 3.8-3.10, cuda: "11.2", cudnn: "8.1",
     tensorrt: "7", glibc: "2.17", targets: sm_35 sm_50 sm_60 sm_70 sm_75 compute_80, source: wheels}
  - {minor: "2.12", patches: 2.12.0 2.12.1, python: 3.8-3.11, cuda: "11.8", cudnn: "8.6",
     tensorrt: "8", glibc: "2.17", targets: sm_35 sm_50 sm_60 sm_70 sm_75 compute_80, source: wheels}
  - {minor: "2.13", patches: 2.13.0 2.13.1, python: 3.8-3.11, cuda: "11.8", cudnn: "8.6",
     tensorrt: "8", glibc: "2.17", targets: sm_35 sm_50 sm_60 sm_70 sm_75 compute_80, source: wheels}
  - {minor: "2.14", patches: 2.14.0 2.14.1, python: 3.9-3.11, cuda: "11.8", cudnn: "8.6",
     tensorrt: "8", glibc: "2.17", targets: sm_35 sm_50 sm_60 sm_70 sm_75 compute_80, source: wheels}
  - {minor: "2.15", patches: 2.15.0 2.15.0.post1 2.15.1, python: 3.9-3.11, cuda: "12.2", cudnn: "8.9",
     tensorrt: "8.6.1", glibc: "2.17", targets: sm_50 sm_60 sm_70 sm_75 compute_80, source: wheels}
  - {minor: "2.16", patches: 2.16.1 2.16.2, python: 3.9-3.12, cuda: "12.3", cudnn: "8.9",
     tensorrt: "8.6.1", glibc: "2.17", targets: sm_50 sm_60 sm_70 sm_80 compute_90, source: wheels}
  - {minor: "2.17", patches: 2.17.0 2.17.1, python: 3.9-3.12, cuda: "12.3", cudnn: "8.9",
     tensorrt: "8.6.1", glibc: "2.17", targets: sm_60 sm_70 sm_80 sm_89 compute_90, source: wheels}
  - {minor: "2.18", patches: 2.18.0 2.18.1, python: 3.9-3.12, cuda: "12.5", cudnn: "9.3",
     glibc: "2.17", targets: sm_60 sm_70 sm_80 sm_89 compute_90, source: wheels}
  - {minor: "2.19", patches: 2.19.0 2.19.1, python: 3.9-3.12, cuda: "12.5", cudnn: "9.3",
     glibc: "2.17", targets: sm_60 sm_70 sm_80 sm_89 compute_90, source: wheels}
  - {minor: "2.20", patches: 2.20.0, python: 3.9-3.13, cuda: "12.5", cudnn: "9.3",
     glibc: "2.17", targets: sm_60 sm_70 sm_80 sm_89 compute_90, source: wheels}
  - {minor: "2.21", patches: 2.21.0, python: 3.10-3.13, cuda: "12.5", cudnn: "9.3",
     glibc: "2.27", targets: sm_60 sm_70 sm_80 sm_89 compute_90, source: wheels}
  - {minor: "2.22", patches: 2.22.0 2.22.1, python: 3.10-3.14, cuda: "12.5", cudnn: "9.10",
     glibc: "2.27", targets: sm_60 sm_70 sm_80 sm_89 compute_90, source: wheels}

# Early patches with a wheel for a Python that the newest patch dropped.
older_pythons: {"2.5.0": "3.6", "2.5.1": "3.6", "2.5.2": "3.6", "2.6.0": "3.6", "2.6.1": "3.6",
                "2.6.2": "3.6", "2.11.0": "3.7"}

# The releases that `tensorflow` has a wheel of on each platform, for the same Pythons as above.
platforms:
  linux-x86_64: ">=1.13"
  linux-arm64: ">=2.10,!=2.15.0.post1"
  windows-x86_64: ">=1.13,!=2.15.0.post1"
  macos-x86_64: "<2.17,!=2.15.0.post1"
  macos-arm64: ">=2.13,!=2.15.0.post1"

# How releases differ in behaviour, each with the releases that it applies to.
traits:
  gpu-build-is-separate: "<2.1"         # the CUDA build is the tensorflow-gpu distribution
  links-the-driver: "<1.14"             # it cannot be imported without libcuda
  wrapper-opens-cuda: "==2.4.*"         # by the search path of _pywrap_tensorflow_internal.so
  searches-nvidia-wheels: ">=2.14"      # site-packages/nvidia/*/lib is on its search path
  and-cuda-works: ">2.15.0"             # earlier extras pin a TensorRT that does not install
  and-cuda-is-loose: ">=2.20"           # the extra takes the newest cuDNN 9
  needs-nvml: ">=2.21"                  # without it no GPU is listed, and nothing is logged
  asks-cudnn-version: ">=2.21"          # while listing GPUs, which loads cuDNN's first part
  trains-through-xla: ">=2.11"          # Keras' optimizers need ptxas and libdevice
  skips-unfit-ptxas: ">=2.17"           # XLA goes on to the next one
  loads-nccl: ">=2.16"                  # earlier builds have it compiled in
  keras-3: ">=2.16"
  cuda-on-windows: "<2.11"              # later Windows wheels are CPU builds
  clashes-with-pyarrow: "==2.20.*"      # on macOS (tensorflow-issues)
  fails-on-newer-gpus: "<2.4"           # CUDA 10's libraries give errors on Ampere
  fails-on-blackwell: "<2.21"           # later releases are unconfirmed (tensorflow-issues)

# The CUDA libraries that a release must load, in its order. One missing means no GPU.
libraries:
  - {tensorflow: "<1.14", names: cudart cudnn, source: wheels}
  - {tensorflow: ">=1.14,<2.4", names: cudart cublas cufft curand cusolver cusparse cudnn, source: wheels}
  - {tensorflow: ">=2.4,<2.14", names: cudart cublas cublasLt cufft curand cusolver cusparse cudnn, source: wheels}
  - {tensorflow: ">=2.14,<2.21", names: cudart cublas cublasLt cufft cusolver cusparse cudnn, source: wheels}
  - {tensorflow: ">=2.21", names: cudart cudnn cublas cublasLt cufft cusolver cusparse, source: wheels}

# The parts that cuDNN loads on first use, by its major version. The first one holds its version.
cudnn_parts:
  "8": ops_infer ops_train cnn_infer cnn_train adv_infer adv_train
  "9": graph ops cnn adv heuristic engines_precompiled engines_runtime_compiled

# Where XLA looks for bin/ptxas and nvvm/libdevice after --xla_gpu_cuda_data_dir, in order.
xla_roots:
  - {root: "{CUDA_HOME}", tensorflow: ">=2.21", source: xla}
  - {root: "{toolkit}", tensorflow: ">=1.13", source: xla}
  - {root: /usr/local/cuda, tensorflow: ">=1.13", source: xla}
  - {root: /opt/cuda, tensorflow: ">=2.19", source: xla}
  - {root: "{tensorflow}/../nvidia/cuda_nvcc", tensorflow: ">=2.14", source: xla}
  - {root: "{tensorflow}/../../nvidia/cuda_nvcc", tensorflow: ">=2.14", source: xla}
  - {root: "{tensorflow}/cuda", tensorflow: ">=2.19", source: xla}
  - {root: "{tensorflow}/../../../..", tensorflow: ">=2.18", source: xla}
ptxas: {rejected: 12.3.103, oldest_tried: "11.8", source: xla}

# CUDA versions. A row holds until the next one. `driver` is the hard minimum on Linux, and
# `windows_driver` on Windows and WSL2: from CUDA 11 on, any driver of the same major will do.
toolkits:
  - {cuda: "10.0", driver: "410.48", windows_driver: "411.31", source: cuda-notes,
     sonames: {cudart: "10.0", cublas: "10.0", cufft: "10.0", curand: "10.0", cusolver: "10.0", cusparse: "10.0"}}
  - {cuda: "10.1", driver: "418.39", windows_driver: "418.96", source: cuda-notes,
     sonames: {cudart: "10.1", cublas: "10", cufft: "10", curand: "10", cusolver: "10", cusparse: "10"}}
  - {cuda: "10.2", driver: "440.33", windows_driver: "441.22", source: cuda-notes,
     sonames: {cudart: "10.2", cublas: "10", cufft: "10", curand: "10", cusolver: "10", cusparse: "10"}}
  - {cuda: "11.0", driver: "450.51.05", windows_driver: "451.48", source: cuda-notes,
     sonames: {cudart: "11.0", cublas: "11", cufft: "10", curand: "10", cusolver: "10", cusparse: "11"}}
  - {cuda: "11.1", driver: "450.80.02", windows_driver: "452.39", source: cuda-compatibility,
     sonames: {cudart: "11.0", cublas: "11", cufft: "10", curand: "10", cusolver: "11", cusparse: "11"},
     wheels: {cudart: "11.8.89", cublas: "11.11.3.6", cufft: "10.9.0.58", curand: "10.3.0.86",
              cusolver: "11.4.1.48", cusparse: "11.7.5.86", cudnn: "8.7.0.84", nvcc: "11.8.89"}}
  - {cuda: "12.0", driver: "525.60.13", windows_driver: "527.41", source: cuda-compatibility,
     sonames: {cudart: "12", cublas: "12", cufft: "11", curand: "10", cusolver: "11", cusparse: "12"}}
  - {cuda: "13.0", driver: "580", windows_driver: "580", source: cuda-compatibility,
     sonames: {cudart: "13", cublas: "13", cufft: "12", curand: "10", cusolver: "12", cusparse: "12"}}

# GPU generations, oldest first. Each starts at `capability` and ends where the next one starts.
# `cuda` and `cudnn` are the versions that support it; `models` are names for `tfdoctor matrix --gpu`.
gpus:
  - {name: Kepler, capability: "3.5", cuda: "<12", cudnn: "<8.9", last_driver: "470", source: cudnn-matrix,
     models: {"3.5": K20 K40, "3.7": K80}}
  - {name: Maxwell, capability: "5.0", cuda: "<13", cudnn: "<9.11", last_driver: "580", source: cudnn-matrix,
     models: {"5.0": M10 GTX750, "5.2": M40 M60 GTX9 TITANX}}
  - {name: Pascal, capability: "6.0", cuda: "<13", cudnn: "<9.11", last_driver: "580", source: cudnn-matrix,
     models: {"6.0": P100, "6.1": P4 P40 P4000 P5000 P6000 GTX10 TITANXP}}
  - {name: Volta, capability: "7.0", cuda: "<13", cudnn: "<9.11", last_driver: "580", source: cudnn-matrix,
     models: {"7.0": V100 TITANV}}
  - {name: Turing, capability: "7.5", cuda: ">=10", cudnn: ">=7.4", source: cudnn-matrix,
     models: {"7.5": T4 GTX16 RTX20 TITANRTX QUADRORTX}}
  - {name: Ampere, capability: "8.0", cuda: ">=11", cudnn: ">=8", source: cudnn-matrix,
     models: {"8.0": A30 A100 A800, "8.6": A2 A10 A10G A16 A40 A2000 A4000 A5000 A6000 RTX30}}
  - {name: Ada, capability: "8.9", cuda: ">=11.8", cudnn: ">=8", source: cudnn-matrix,
     models: {"8.9": L4 L40 L40S RTX40 ADA}}
  - {name: Hopper, capability: "9.0", cuda: ">=11.8", cudnn: ">=8.6", source: cudnn-matrix,
     models: {"9.0": H20 H100 H200 H800 GH200}}
  - {name: Blackwell, capability: "10.0", cuda: ">=12.8", cudnn: ">=9.7", source: cudnn-matrix,
     models: {"10.0": B100 B200 GB200, "12.0": RTX50 RTXPRO}}

# Versions of a dependency outside which the import fails, whatever the wheel's own pins allow.
limits:
  - {tensorflow: "<2.7", package: numpy, needs: "<1.24", cause: numpy-alias-removed, source: imports,
     because: "it uses np.object, which NumPy 1.24 removed"}
  - {tensorflow: "<2.18", package: numpy, needs: "<2", cause: numpy-abi-mismatch, source: imports,
     because: it was compiled for NumPy 1}
  - {tensorflow: ">=2.18,<=2.22.1", package: numpy, needs: "<2.6", cause: dependency-too-new, source: imports,
     because: "it sets an attribute on np.issubdtype, which NumPy 2.6 does not allow"}
  - {tensorflow: "<2.9.1", package: protobuf, needs: "<3.21", cause: protobuf-version-mismatch,
     source: imports, because: protobuf 4 refuses its generated code}
  - {tensorflow: "==2.14.*", package: ml-dtypes, needs: "<0.3", cause: dependency-conflict, source: imports,
     because: its compiled code cannot use the number types of later ones}
  - {tensorflow: ">=2.20", package: ml-dtypes, needs: ">=0.5", cause: dependency-conflict, source: imports,
     because: it uses number types that came with ml_dtypes 0.5}
  - {tensorflow: ">=2.17", package: typing-extensions, needs: ">=4", cause: dependency-conflict,
     source: imports, because: "it uses Self, which came with typing_extensions 4"}

# Compiled packages that TensorFlow or Keras imports if present, and the first version of each that
# was built for NumPy 2.
numpy2_since: {h5py: "3.11", ml-dtypes: "0.4", pandas: "2.2.2", scipy: "1.13"}

# Names that each version of NumPy removed.
numpy_removed: {"1.24": object float int str complex,
                "2": float_ string_ unicode_ complex_ cast Inf NaN NINF PINF product alltrue round_}

# Pairs that import, but fail later, and whose files do not show it. `breaks` names the trial that fails.
# With `when`, the row holds only if those packages, or Python, have such versions.
pairs:
  - {tensorflow: "<2.4", package: h5py, needs: "<3", cause: dependency-conflict, breaks: save, source: imports,
     because: "loading an .h5 model fails with \"'str' object has no attribute 'decode'\""}
  - {tensorflow: "<2.5", package: numpy, needs: "<1.20", cause: dependency-conflict, breaks: lstm, source: imports,
     because: "a recurrent layer fails with \"Cannot convert a symbolic Tensor\""}
  - {tensorflow: "==2.6.*", package: keras, needs: "<2.7", cause: keras-version-mismatch, breaks: dense,
     source: imports, because: "every model fails with \"Another metric with the same name already exists\""}
  - {tensorflow: "==2.6.*", package: tensorflow-estimator, needs: "<2.7", cause: addon-version-mismatch,
     breaks: tensorflow-estimator, source: imports, because: tf.estimator does not load}
  - {tensorflow: ">=2.16", when: "numpy<2", package: keras, needs: "<3.16", cause: keras-version-mismatch,
     breaks: save, source: imports, because: "saving a model fails, because that Keras needs NumPy 2"}
  - {tensorflow: ">=2.16,<2.20", when: "python>=3.12 wrapt>=1.15", package: wrapt, needs: ">=2.2",
     cause: dependency-conflict, breaks: save, source: imports,
     because: "tf.saved_model.save fails with an error about '_DictWrapper' objects"}
  - {tensorflow: "<2", package: keras, needs: "<2.4", cause: keras-version-mismatch, breaks: keras,
     source: imports, because: "`import keras` fails"}
  - {tensorflow: ">=2,<2.2", package: keras, needs: ">=2.3,<2.4", cause: keras-version-mismatch, breaks: keras,
     source: imports, because: "a model made with `import keras` fails"}
  - {tensorflow: "==2.2.*", package: keras, needs: ">=2.3,<2.5", cause: keras-version-mismatch, breaks: keras,
     source: imports, because: "a model made with `import keras` fails"}
  - {tensorflow: ">=2.3,<2.6", package: keras, needs: ">=2.4,<2.5", cause: keras-version-mismatch, breaks: keras,
     source: imports, because: "a model made with `import keras` fails"}

# A plan that brings `package` installs nothing later than `at` if the release has the package in `when`.
held_back:
  - {when: "tensorboard<2.21", package: setuptools, at: "80.10.2", source: imports}  # it imports pkg_resources

# Packages whose upper limit in TensorFlow's requirements harms nothing when it is passed.
harmless_limits: typing-extensions
# Companions that test their own upper limits when they are imported.
strict_companions: transformers

# Modules that packages import without requiring them, and what provides each.
providers: {pkg_resources: "setuptools<81", setuptools: setuptools, distutils: setuptools, six: six,
            imghdr: standard-imghdr, importlib_resources: importlib-resources, packaging: packaging}

# Distributions without which the import fails, if the release requires them, and a module of each.
import_needs: {absl-py: absl, astor: astor, astunparse: astunparse, flatbuffers: flatbuffers, gast: gast,
               ml-dtypes: ml_dtypes, numpy: numpy, opt-einsum: opt_einsum, packaging: packaging,
               protobuf: google.protobuf, requests: requests, six: six, termcolor: termcolor,
               typing-extensions: typing_extensions, wrapt: wrapt}
# Exceptions to `import_needs` for some releases or some Pythons. A needed package may have to be in
# `versions`. It is not needed if the module that it replaces (`stands_in_for`) exists.
import_exceptions:
  - {tensorflow: ">=2.22", package: astunparse, needed: false, source: imports}
  - {tensorflow: ">=2.16,<2.19", python: ">=3.12", package: setuptools, needed: true, module: setuptools,
     versions: ">=66.1", stands_in_for: distutils, source: imports}
  - {tensorflow: "<2.8", package: typing-extensions, needed: false, source: imports}
  - {tensorflow: ">=2.6,<2.8", package: keras-preprocessing, needed: true, module: keras_preprocessing,
     source: imports}
  - {tensorflow: "<2.1", package: opt-einsum, needed: false, source: imports}
  - {tensorflow: "<2.1", package: keras-applications, needed: true, module: keras_applications,
     source: imports}
  - {tensorflow: "<2.1", package: keras-preprocessing, needed: true, module: keras_preprocessing,
     source: imports}

# Faults of single releases. A link in the folder `link_into` fixes each `unreachable` library.
defects:
  - {tensorflow: "==2.16.1", text: its search path reaches only one of its own CUDA wheels, source: wheels,
     unreachable: cublas cublasLt cufft cusolver cusparse cudnn, link_into: nvidia/cuda_runtime/lib}
  - {tensorflow: "==2.21.0", text: its search path leaves out its own cuSOLVER wheel, source: wheels,
     unreachable: cusolver, link_into: nvidia/cusparse/lib}
  - {tensorflow: ">=2.14,<=2.15.0", text: "its and-cuda extra pins a TensorRT that does not install",
     source: wheels}

# Companions that must have TensorFlow's own minor version.
same_minor: tensorflow-text tf-keras
# Other companions: each minor version, and the TensorFlow that it supports.
companions:
  tensorflow-addons: {"0.16": ">=2.6,<2.9", "0.17": ">=2.7,<2.10", "0.18": ">=2.8,<2.11", "0.19": ">=2.9,<2.12",
                      "0.20": ">=2.10,<2.13", "0.21": ">=2.11,<2.14", "0.22": ">=2.12,<2.15", "0.23": ">=2.13,<2.16"}
  tensorflow-hub: {"0.12": "<2.16", "0.13": "<2.16", "0.14": "<2.16", "0.15": "<2.16", "0.16": ">=2.14"}
  tensorflow-io: {"0.34": "==2.13.*", "0.35": "==2.14.*", "0.36": "==2.15.*", "0.37": "==2.16.*"}
  tensorflow-probability: {"0.15": ">=2.7,<2.16", "0.16": ">=2.8,<2.16", "0.17": ">=2.9,<2.16",
                           "0.18": ">=2.10,<2.16", "0.19": ">=2.11,<2.16", "0.20": ">=2.12,<2.16",
                           "0.21": ">=2.13,<2.16", "0.22": ">=2.14,<2.16", "0.23": ">=2.15,<2.16",
                           "0.24": ">=2.16", "0.25": ">=2.18"}
# Each minor version of Apple's tensorflow-metal, and the TensorFlow that it supports.
metal: {"0.1": "==2.5.*", "0.2": "==2.6.*", "0.3": "==2.7.*", "0.4": "==2.8.*", "0.5": "==2.9.*",
        "0.6": "==2.10.*", "0.7": "==2.11.*", "0.8": "==2.12.*", "1.0": "==2.13.*", "1.1": ">=2.14,<2.18",
        "1.2": ">=2.18,<2.20"}
# Packages that import Keras 2, with the versions that do. Beside Keras 3 they need tf-keras.
need_keras_2: {tensorflow-hub: ">=0", tensorflow-probability: ">=0", transformers: "<5"}

# The minors that conda-forge has built, and the CUDA of their CUDA builds, by the history of
# github.com/conda-forge/tensorflow-feedstock.
conda_forge:
  plain: 1.13 1.14 2.4   # older builds, with no variant in their build string
  cpu: 2.6 2.7 2.8 2.9 2.10 2.11 2.12 2.13 2.14 2.15 2.16 2.17 2.18 2.19
  cuda: {"2.6": "11.2", "2.7": "11.2", "2.8": "11.2", "2.9": "11.2", "2.10": "11.2", "2.11": "11.2", "2.12": "11.2",
         "2.13": "11.8", "2.14": "11.8", "2.15": "12.0", "2.16": "12.0", "2.17": "12.0", "2.18": "12.8", "2.19": "12.8"}
  # conda-forge's name for a package, where the PyPI name is missing there or means another one.
  names: {flatbuffers: python-flatbuffers, ml-dtypes: ml_dtypes, opt-einsum: opt_einsum,
          typing-extensions: typing_extensions}

# The dependencies with which each release's newest patch trained. A plan installs nothing newer.
# scripts/try_releases.py writes this section, which must stay the last one.
#   imported  the packages that were imported while it trained
#   pythons   the versions on the newest Python, then what differs on each Python before it
tried:
  "1.13":
    imported: absl-py astor gast h5py keras-applications keras-preprocessing numpy protobuf setuptools six
              tensorflow-estimator termcolor
    pythons:
      "3.7": absl-py==2.1.0 astor==0.8.1 gast==0.7.0 grpcio==1.62.3 h5py==2.10.0 importlib-metadata==6.7.0
             keras-applications==1.0.8 keras-preprocessing==1.1.2 markdown==3.4.4 markupsafe==2.1.5 mock==5.2.0
             numpy==1.21.6 protobuf==3.20.3 setuptools==68.0.0 six==1.17.0 tensorboard==1.13.1
             tensorflow-estimator==1.13.0 termcolor==2.3.0 typing-extensions==4.7.1 werkzeug==2.2.3 wheel==0.42.0
             zipp==3.15.0
      "3.6": absl-py==1.4.0 dataclasses==0.8 grpcio==1.48.2 importlib-metadata==4.8.3 markdown==3.3.7 numpy==1.19.5
             protobuf==3.19.6 setuptools==59.6.0 termcolor==1.1.0 typing-extensions==4.1.1 werkzeug==2.0.3 wheel==0.37.1
             zipp==3.6.0
  "1.14":
    imported: absl-py astor gast h5py importlib-metadata keras-applications keras-preprocessing numpy protobuf
              setuptools six tensorboard tensorflow-estimator termcolor typing-extensions wrapt zipp
    pythons:
      "3.7": absl-py==2.1.0 astor==0.8.1 gast==0.7.0 google-pasta==0.2.0 grpcio==1.62.3 h5py==2.10.0
             importlib-metadata==6.7.0 keras-applications==1.0.8 keras-preprocessing==1.1.2 markdown==3.4.4
             markupsafe==2.1.5 numpy==1.21.6 protobuf==3.20.3 setuptools==68.0.0 six==1.17.0 tensorboard==1.14.0
             tensorflow-estimator==1.14.0 termcolor==2.3.0 typing-extensions==4.7.1 werkzeug==2.2.3 wheel==0.42.0
             wrapt==1.16.0 zipp==3.15.0
      "3.6": absl-py==1.4.0 dataclasses==0.8 grpcio==1.48.2 importlib-metadata==4.8.3 markdown==3.3.7 numpy==1.19.5
             protobuf==3.19.6 setuptools==59.6.0 termcolor==1.1.0 typing-extensions==4.1.1 werkzeug==2.0.3 wheel==0.37.1
             zipp==3.6.0
  "1.15":
    imported: absl-py astor gast h5py importlib-metadata keras-applications keras-preprocessing numpy protobuf
              setuptools six tensorboard tensorflow-estimator termcolor typing-extensions wrapt zipp
    pythons:
      "3.7": absl-py==2.1.0 astor==0.8.1 gast==0.2.2 google-pasta==0.2.0 grpcio==1.62.3 h5py==2.10.0
             importlib-metadata==6.7.0 keras-applications==1.0.8 keras-preprocessing==1.1.2 markdown==3.4.4
             markupsafe==2.1.5 numpy==1.18.5 opt-einsum==3.3.0 protobuf==3.20.3 setuptools==68.0.0 six==1.17.0
             tensorboard==1.15.0 tensorflow-estimator==1.15.1 termcolor==2.3.0 typing-extensions==4.7.1 werkzeug==2.2.3
             wheel==0.42.0 wrapt==1.16.0 zipp==3.15.0
      "3.6": absl-py==1.4.0 dataclasses==0.8 grpcio==1.48.2 importlib-metadata==4.8.3 markdown==3.3.7 protobuf==3.19.6
             setuptools==59.6.0 termcolor==1.1.0 typing-extensions==4.1.1 werkzeug==2.0.3 wheel==0.37.1 zipp==3.6.0
  "2.0":
    imported: absl-py astor certifi charset-normalizer gast h5py idna importlib-metadata keras-applications
              keras-preprocessing numpy protobuf requests setuptools six tensorboard tensorflow-estimator termcolor
              typing-extensions urllib3 wrapt zipp
    pythons:
      "3.7": absl-py==2.1.0 astor==0.8.1 cachetools==4.2.4 certifi==2026.10.19.post1 charset-normalizer==3.5.3
             gast==0.2.2 google-auth==1.35.0 google-auth-oauthlib==0.4.6 google-pasta==0.2.0 grpcio==1.62.3 h5py==2.10.0
             idna==3.10 importlib-metadata==6.7.0 keras-applications==1.0.8 keras-preprocessing==1.1.2 markdown==3.4.4
             markupsafe==2.1.5 numpy==1.18.5 oauthlib==3.2.2 opt-einsum==3.3.0 protobuf==3.20.3 pyasn1==0.5.1
             pyasn1-modules==0.3.0 requests==2.31.0 requests-oauthlib==2.0.0 rsa==4.9.1 setuptools==68.0.0 six==1.17.0
             tensorboard==2.0.2 tensorflow-estimator==2.0.1 termcolor==2.3.0 typing-extensions==4.7.1 urllib3==2.0.7
             werkzeug==2.2.3 wheel==0.42.0 wrapt==1.16.0 zipp==3.15.0
      "3.6": absl-py==1.4.0 certifi==2025.4.26 charset-normalizer==2.0.12 dataclasses==0.8 grpcio==1.48.2
             importlib-metadata==4.8.3 markdown==3.3.7 protobuf==3.19.6 requests==2.27.1 setuptools==59.6.0
             termcolor==1.1.0 typing-extensions==4.1.1 urllib3==1.26.20 werkzeug==2.0.3 wheel==0.37.1 zipp==3.6.0
  "2.1":
    imported: absl-py astor certifi charset-normalizer gast h5py idna importlib-metadata keras-applications
              keras-preprocessing numpy opt-einsum protobuf requests setuptools six tensorboard tensorflow-estimator
              termcolor typing-extensions urllib3 wrapt zipp
    pythons:
      "3.7": absl-py==2.1.0 astor==0.8.1 cachetools==4.2.4 certifi==2026.10.19.post1 charset-normalizer==3.5.3
             gast==0.2.2 google-auth==1.35.0 google-auth-oauthlib==0.4.6 google-pasta==0.2.0 grpcio==1.62.3 h5py==2.10.0
             idna==3.10 importlib-metadata==6.7.0 keras-applications==1.0.8 keras-preprocessing==1.1.0 markdown==3.4.4
             markupsafe==2.1.5 numpy==1.18.5 oauthlib==3.2.2 opt-einsum==3.3.0 protobuf==3.20.3 pyasn1==0.5.1
             pyasn1-modules==0.3.0 requests==2.31.0 requests-oauthlib==2.0.0 rsa==4.9.1 setuptools==68.0.0 six==1.17.0
             tensorboard==2.1.1 tensorflow-estimator==2.1.0 termcolor==2.3.0 typing-extensions==4.7.1 urllib3==2.0.7
             werkzeug==2.2.3 wheel==0.42.0 wrapt==1.16.0 zipp==3.15.0
      "3.6": absl-py==1.4.0 certifi==2025.4.26 charset-normalizer==2.0.12 dataclasses==0.8 grpcio==1.48.2
             importlib-metadata==4.8.3 markdown==3.3.7 protobuf==3.19.6 requests==2.27.1 setuptools==59.6.0
             termcolor==1.1.0 typing-extensions==4.1.1 urllib3==1.26.20 werkzeug==2.0.3 wheel==0.37.1 zipp==3.6.0
  "2.2":
    imported: absl-py astunparse certifi charset-normalizer gast h5py idna importlib-metadata keras-preprocessing numpy
              opt-einsum protobuf requests setuptools six tensorboard termcolor typing-extensions urllib3 wrapt zipp
    pythons:
      "3.8": absl-py==2.3.1 astunparse==1.6.3 cachetools==4.2.4 certifi==2026.10.19.post1 charset-normalizer==3.5.3
             gast==0.3.3 google-auth==1.35.0 google-auth-oauthlib==0.4.6 google-pasta==0.2.0 grpcio==1.70.0 h5py==2.10.0
             idna==3.15 importlib-metadata==8.5.0 keras-preprocessing==1.1.2 markdown==3.7 markupsafe==2.1.5
             numpy==1.18.5 oauthlib==3.3.1 opt-einsum==3.4.0 protobuf==3.20.3 pyasn1==0.6.5 pyasn1-modules==0.4.2
             requests==2.32.4 requests-oauthlib==2.0.0 rsa==4.9.1 setuptools==75.3.4 six==1.17.0 tensorboard==2.2.2
             tensorboard-plugin-wit==1.8.1 tensorflow-estimator==2.2.0 termcolor==2.4.0 urllib3==2.2.3 werkzeug==3.0.6
             wheel==0.45.1 wrapt==2.0.1 zipp==3.20.2
      "3.7": absl-py==2.1.0 grpcio==1.62.3 idna==3.10 importlib-metadata==6.7.0 markdown==3.4.4 oauthlib==3.2.2
             opt-einsum==3.3.0 pyasn1==0.5.1 pyasn1-modules==0.3.0 requests==2.31.0 setuptools==68.0.0 termcolor==2.3.0
             typing-extensions==4.7.1 urllib3==2.0.7 werkzeug==2.2.3 wheel==0.42.0 wrapt==1.16.0 zipp==3.15.0
      "3.6": absl-py==1.4.0 certifi==2025.4.26 charset-normalizer==2.0.12 dataclasses==0.8 grpcio==1.48.2
             importlib-metadata==4.8.3 markdown==3.3.7 protobuf==3.19.6 requests==2.27.1 setuptools==59.6.0
             termcolor==1.1.0 typing-extensions==4.1.1 urllib3==1.26.20 werkzeug==2.0.3 wheel==0.37.1 zipp==3.6.0
  "2.3":
    imported: absl-py astunparse certifi charset-normalizer gast h5py idna importlib-metadata keras-preprocessing numpy
              opt-einsum protobuf requests setuptools six tensorboard termcolor typing-extensions urllib3 wrapt zipp
    pythons:
      "3.8": absl-py==2.3.1 astunparse==1.6.3 certifi==2026.10.19.post1 cffi==1.17.1 charset-normalizer==3.5.3
             cryptography==47.0.0 gast==0.3.3 google-auth==2.50.0 google-auth-oauthlib==1.0.0 google-pasta==0.2.0
             grpcio==1.70.0 h5py==2.10.0 idna==3.15 importlib-metadata==8.5.0 keras-preprocessing==1.1.2 markdown==3.7
             markupsafe==2.1.5 numpy==1.18.5 oauthlib==3.3.1 opt-einsum==3.4.0 protobuf==3.20.3 pyasn1==0.6.5
             pyasn1-modules==0.4.2 pycparser==2.23 requests==2.32.4 requests-oauthlib==2.0.0 setuptools==75.3.4
             six==1.17.0 tensorboard==2.14.0 tensorboard-data-server==0.7.2 tensorflow-estimator==2.3.0 termcolor==2.4.0
             typing-extensions==4.13.2 urllib3==2.2.3 werkzeug==3.0.6 wheel==0.45.1 wrapt==2.0.1 zipp==3.20.2
      "3.7": absl-py==2.1.0 cachetools==5.5.2 google-auth==2.45.0 google-auth-oauthlib==0.4.6 grpcio==1.62.3 idna==3.10
             importlib-metadata==6.7.0 markdown==3.4.4 oauthlib==3.2.2 opt-einsum==3.3.0 pyasn1==0.5.1
             pyasn1-modules==0.3.0 requests==2.31.0 rsa==4.9.1 setuptools==68.0.0 tensorboard==2.11.2
             tensorboard-data-server==0.6.1 tensorboard-plugin-wit==1.8.1 termcolor==2.3.0 typing-extensions==4.7.1
             urllib3==2.0.7 werkzeug==2.2.3 wheel==0.42.0 wrapt==1.16.0 zipp==3.15.0
      "3.6": absl-py==1.4.0 cachetools==4.2.4 certifi==2025.4.26 charset-normalizer==2.0.12 dataclasses==0.8
             google-auth==2.22.0 grpcio==1.48.2 importlib-metadata==4.8.3 markdown==3.3.7 protobuf==3.19.6
             requests==2.27.1 setuptools==59.6.0 tensorboard==2.10.1 termcolor==1.1.0 typing-extensions==4.1.1
             urllib3==1.26.20 werkzeug==2.0.3 wheel==0.37.1 zipp==3.6.0
  "2.4":
    imported: absl-py astunparse certifi charset-normalizer flatbuffers gast h5py idna importlib-metadata
              keras-preprocessing numpy opt-einsum protobuf requests setuptools six tensorboard termcolor
              typing-extensions urllib3 wrapt zipp
    pythons:
      "3.8": absl-py==0.15.0 astunparse==1.6.3 certifi==2026.10.19.post1 cffi==1.17.1 charset-normalizer==3.5.3
             cryptography==45.0.7 flatbuffers==1.12 gast==0.3.3 google-auth==2.50.0 google-auth-oauthlib==0.4.6
             google-pasta==0.2.0 grpcio==1.32.0 h5py==2.10.0 idna==3.15 importlib-metadata==8.5.0
             keras-preprocessing==1.1.2 markdown==3.7 markupsafe==2.1.5 numpy==1.19.5 oauthlib==3.3.1 opt-einsum==3.3.0
             protobuf==3.20.3 pyasn1==0.6.5 pyasn1-modules==0.4.2 pycparser==2.23 requests==2.32.4
             requests-oauthlib==2.0.0 setuptools==75.3.4 six==1.15.0 tensorboard==2.11.2 tensorboard-data-server==0.6.1
             tensorboard-plugin-wit==1.8.1 tensorflow-estimator==2.4.0 termcolor==1.1.0 typing-extensions==3.7.4.3
             urllib3==2.2.3 werkzeug==3.0.6 wheel==0.45.1 wrapt==1.12.1 zipp==3.20.2
      "3.7": cachetools==5.5.2 google-auth==2.45.0 idna==3.10 importlib-metadata==6.7.0 markdown==3.4.4 oauthlib==3.2.2
             pyasn1==0.5.1 pyasn1-modules==0.3.0 requests==2.31.0 rsa==4.9.1 setuptools==68.0.0 urllib3==2.0.7
             werkzeug==2.2.3 wheel==0.42.0 zipp==3.15.0
      "3.6": cachetools==4.2.4 certifi==2025.4.26 charset-normalizer==2.0.12 dataclasses==0.8 google-auth==2.22.0
             importlib-metadata==4.8.3 markdown==3.3.7 protobuf==3.19.6 requests==2.27.1 setuptools==59.6.0
             tensorboard==2.10.1 urllib3==1.26.20 werkzeug==2.0.3 wheel==0.37.1 zipp==3.6.0
  "2.5":
    imported: absl-py astunparse cached-property certifi charset-normalizer flatbuffers gast h5py idna
              importlib-metadata keras-preprocessing numpy opt-einsum packaging protobuf requests setuptools six
              tensorboard termcolor typing-extensions urllib3 wrapt zipp
    pythons:
      "3.9": absl-py==0.15.0 astunparse==1.6.3 certifi==2026.10.19.post1 cffi==2.0.0 charset-normalizer==3.5.3
             cryptography==45.0.7 flatbuffers==1.12 gast==0.4.0 google-auth==2.50.0 google-auth-oauthlib==0.4.6
             google-pasta==0.2.0 grpcio==1.34.1 h5py==3.1.0 idna==3.20 importlib-metadata==8.7.1
             keras-nightly==2.5.0.dev2021032900 keras-preprocessing==1.1.2 markdown==3.9 markupsafe==3.0.4 numpy==1.19.5
             oauthlib==4.0.1 opt-einsum==3.3.0 packaging==26.3 protobuf==3.20.3 pyasn1==0.6.5 pyasn1-modules==0.4.2
             pycparser==2.23 requests==2.32.5 requests-oauthlib==2.0.0 setuptools==82.0.1 six==1.15.0
             tensorboard==2.11.2 tensorboard-data-server==0.6.1 tensorboard-plugin-wit==1.8.1
             tensorflow-estimator==2.5.0 termcolor==1.1.0 typing-extensions==3.7.4.3 urllib3==2.6.3 werkzeug==3.1.9
             wheel==0.48.0 wrapt==1.12.1 zipp==3.23.1
      "3.8": cffi==1.17.1 idna==3.15 importlib-metadata==8.5.0 markdown==3.7 markupsafe==2.1.5 oauthlib==3.3.1
             requests==2.32.4 setuptools==75.3.4 urllib3==2.2.3 werkzeug==3.0.6 wheel==0.45.1 zipp==3.20.2
      "3.7": cached-property==1.5.2 cachetools==5.5.2 google-auth==2.45.0 idna==3.10 importlib-metadata==6.7.0
             markdown==3.4.4 oauthlib==3.2.2 pyasn1==0.5.1 pyasn1-modules==0.3.0 requests==2.31.0 rsa==4.9.1
             setuptools==68.0.0 urllib3==2.0.7 werkzeug==2.2.3 wheel==0.42.0 zipp==3.15.0
  "2.6":
    imported: absl-py astunparse cached-property certifi charset-normalizer flatbuffers gast h5py idna
              importlib-metadata keras keras-preprocessing numpy opt-einsum packaging protobuf requests setuptools six
              tensorboard termcolor typing-extensions urllib3 wrapt zipp
    pythons:
      "3.9": absl-py==0.15.0 astunparse==1.6.3 cachetools==4.2.4 certifi==2026.10.19.post1 charset-normalizer==3.5.3
             clang==5.0 flatbuffers==1.12 gast==0.4.0 google-auth==1.35.0 google-auth-oauthlib==0.4.6
             google-pasta==0.2.0 grpcio==1.74.0 h5py==3.1.0 idna==3.20 importlib-metadata==8.7.1 keras==2.6.0
             keras-preprocessing==1.1.2 markdown==3.9 markupsafe==3.0.4 numpy==1.19.5 oauthlib==4.0.1 opt-einsum==3.3.0
             packaging==26.3 protobuf==3.19.6 pyasn1==0.6.5 pyasn1-modules==0.4.2 requests==2.32.5
             requests-oauthlib==2.0.0 rsa==4.9.1 setuptools==82.0.1 six==1.15.0 tensorboard==2.6.0
             tensorboard-data-server==0.6.1 tensorboard-plugin-wit==1.8.1 tensorflow-estimator==2.6.0 termcolor==1.1.0
             typing-extensions==3.10.0.2 urllib3==2.6.3 werkzeug==3.1.9 wheel==0.48.0 wrapt==1.12.1 zipp==3.23.1
      "3.8": grpcio==1.70.0 idna==3.15 importlib-metadata==8.5.0 markdown==3.7 markupsafe==2.1.5 oauthlib==3.3.1
             requests==2.32.4 setuptools==75.3.4 urllib3==2.2.3 werkzeug==3.0.6 wheel==0.45.1 zipp==3.20.2
      "3.7": cached-property==1.5.2 grpcio==1.62.3 idna==3.10 importlib-metadata==6.7.0 markdown==3.4.4 oauthlib==3.2.2
             pyasn1==0.5.1 pyasn1-modules==0.3.0 requests==2.31.0 setuptools==68.0.0 urllib3==2.0.7 werkzeug==2.2.3
             wheel==0.42.0 zipp==3.15.0
  "2.7":
    imported: absl-py astunparse certifi charset-normalizer flatbuffers gast h5py idna importlib-metadata keras
              keras-preprocessing numpy opt-einsum packaging pillow protobuf requests setuptools six tensorboard
              termcolor typing-extensions urllib3 wrapt zipp
    pythons:
      "3.9": absl-py==2.3.1 astunparse==1.6.3 flatbuffers==2.0.7 gast==0.4.0 google-pasta==0.2.0 grpcio==1.80.1
             h5py==3.14.0 importlib-metadata==8.7.1 keras==2.7.0 keras-preprocessing==1.1.2 libclang==18.1.1
             markdown==3.9 markupsafe==3.0.4 numpy==1.26.4 opt-einsum==3.4.0 packaging==26.3 pillow==11.3.0
             protobuf==3.19.6 setuptools==82.0.1 six==1.17.0 tensorboard==2.20.0 tensorboard-data-server==0.7.2
             tensorflow-estimator==2.7.0 tensorflow-io-gcs-filesystem==0.37.1 termcolor==3.1.0 typing-extensions==4.16.0
             werkzeug==3.1.9 wheel==0.48.0 wrapt==2.5.2 zipp==3.23.1
      "3.8": certifi==2026.10.19.post1 cffi==1.17.1 charset-normalizer==3.5.3 cryptography==47.0.0 google-auth==2.50.0
             google-auth-oauthlib==1.0.0 grpcio==1.70.0 h5py==3.11.0 idna==3.15 importlib-metadata==8.5.0 markdown==3.7
             markupsafe==2.1.5 numpy==1.24.4 oauthlib==3.3.1 pyasn1==0.6.5 pyasn1-modules==0.4.2 pycparser==2.23
             requests==2.32.4 requests-oauthlib==2.0.0 setuptools==75.3.4 tensorboard==2.14.0
             tensorflow-io-gcs-filesystem==0.34.0 termcolor==2.4.0 typing-extensions==4.13.2 urllib3==2.2.3
             werkzeug==3.0.6 wheel==0.45.1 wrapt==2.0.1 zipp==3.20.2
      "3.7": absl-py==2.1.0 cachetools==5.5.2 google-auth==2.45.0 google-auth-oauthlib==0.4.6 grpcio==1.62.3 h5py==3.8.0
             idna==3.10 importlib-metadata==6.7.0 markdown==3.4.4 numpy==1.21.6 oauthlib==3.2.2 opt-einsum==3.3.0
             pyasn1==0.5.1 pyasn1-modules==0.3.0 requests==2.31.0 rsa==4.9.1 setuptools==68.0.0 tensorboard==2.11.2
             tensorboard-data-server==0.6.1 tensorboard-plugin-wit==1.8.1 termcolor==2.3.0 typing-extensions==4.7.1
             urllib3==2.0.7 werkzeug==2.2.3 wheel==0.42.0 wrapt==1.16.0 zipp==3.15.0
  "2.8":
    imported: absl-py astunparse certifi charset-normalizer flatbuffers gast h5py idna importlib-metadata keras
              keras-preprocessing numpy opt-einsum packaging protobuf requests setuptools six tensorboard termcolor
              typing-extensions urllib3 wrapt zipp
    pythons:
      "3.10": absl-py==2.5.1 astunparse==1.6.3 certifi==2026.10.19.post1 cffi==2.1.1 charset-normalizer==3.5.3
              cryptography==51.0.1 flatbuffers==26.12.11 gast==0.7.0 google-auth==2.63.7 google-auth-oauthlib==0.4.6
              google-pasta==0.2.0 grpcio==1.86.1 h5py==3.16.0 idna==3.22 keras==2.8.0 keras-preprocessing==1.1.2
              libclang==18.1.1 markdown==3.10.3 markupsafe==3.0.4 numpy==1.26.4 oauthlib==4.0.1 opt-einsum==3.4.0
              packaging==26.4 protobuf==3.19.6 pyasn1==0.6.5 pyasn1-modules==0.4.2 pycparser==3.11 requests==2.34.2
              requests-oauthlib==2.0.0 setuptools==84.2.1 six==1.17.0 tensorboard==2.8.0 tensorboard-data-server==0.6.1
              tensorboard-plugin-wit==1.8.1 tensorflow-estimator==2.8.0 tensorflow-io-gcs-filesystem==0.37.1
              termcolor==3.3.0 typing-extensions==4.16.0 urllib3==2.8.1 werkzeug==3.1.9 wheel==0.48.0 wrapt==2.5.2
      "3.9": absl-py==2.3.1 cffi==2.0.0 google-auth==2.50.0 grpcio==1.80.1 h5py==3.14.0 idna==3.20
             importlib-metadata==8.7.1 markdown==3.9 packaging==26.3 pycparser==2.23 requests==2.32.5 setuptools==82.0.1
             termcolor==3.1.0 urllib3==2.6.3 zipp==3.23.1
      "3.8": cffi==1.17.1 cryptography==47.0.0 grpcio==1.70.0 h5py==3.11.0 idna==3.15 importlib-metadata==8.5.0
             markdown==3.7 markupsafe==2.1.5 numpy==1.24.4 oauthlib==3.3.1 requests==2.32.4 setuptools==75.3.4
             tensorflow-io-gcs-filesystem==0.34.0 termcolor==2.4.0 typing-extensions==4.13.2 urllib3==2.2.3
             werkzeug==3.0.6 wheel==0.45.1 wrapt==2.0.1 zipp==3.20.2
      "3.7": absl-py==2.1.0 cachetools==5.5.2 google-auth==2.45.0 grpcio==1.62.3 h5py==3.8.0 idna==3.10
             importlib-metadata==6.7.0 markdown==3.4.4 numpy==1.21.6 oauthlib==3.2.2 opt-einsum==3.3.0 pyasn1==0.5.1
             pyasn1-modules==0.3.0 requests==2.31.0 rsa==4.9.1 setuptools==68.0.0 termcolor==2.3.0
             typing-extensions==4.7.1 urllib3==2.0.7 werkzeug==2.2.3 wheel==0.42.0 wrapt==1.16.0 zipp==3.15.0
  "2.9":
    imported: absl-py astunparse certifi charset-normalizer flatbuffers gast h5py idna importlib-metadata keras numpy
              opt-einsum packaging protobuf requests setuptools six tensorboard termcolor typing-extensions urllib3
              wrapt zipp
    pythons:
      "3.10": absl-py==2.5.1 astunparse==1.6.3 certifi==2026.10.19.post1 cffi==2.1.1 charset-normalizer==3.5.3
              cryptography==51.0.1 flatbuffers==1.12 gast==0.4.0 google-auth==2.63.7 google-auth-oauthlib==0.4.6
              google-pasta==0.2.0 grpcio==1.86.1 h5py==3.16.0 idna==3.22 keras==2.9.0 keras-preprocessing==1.1.2
              libclang==18.1.1 markdown==3.10.3 markupsafe==3.0.4 numpy==1.26.4 oauthlib==4.0.1 opt-einsum==3.4.0
              packaging==26.4 protobuf==3.19.6 pyasn1==0.6.5 pyasn1-modules==0.4.2 pycparser==3.11 requests==2.34.2
              requests-oauthlib==2.0.0 setuptools==84.2.1 six==1.17.0 tensorboard==2.9.1 tensorboard-data-server==0.6.1
              tensorboard-plugin-wit==1.8.1 tensorflow-estimator==2.9.0 tensorflow-io-gcs-filesystem==0.37.1
              termcolor==3.3.0 typing-extensions==4.16.0 urllib3==2.8.1 werkzeug==3.1.9 wheel==0.48.0 wrapt==2.5.2
      "3.9": absl-py==2.3.1 cffi==2.0.0 google-auth==2.50.0 grpcio==1.80.1 h5py==3.14.0 idna==3.20
             importlib-metadata==8.7.1 markdown==3.9 packaging==26.3 pycparser==2.23 requests==2.32.5 setuptools==82.0.1
             termcolor==3.1.0 urllib3==2.6.3 zipp==3.23.1
      "3.8": cffi==1.17.1 cryptography==47.0.0 grpcio==1.70.0 h5py==3.11.0 idna==3.15 importlib-metadata==8.5.0
             markdown==3.7 markupsafe==2.1.5 numpy==1.24.4 oauthlib==3.3.1 packaging==26.2 requests==2.32.4
             setuptools==75.3.4 tensorflow-io-gcs-filesystem==0.34.0 termcolor==2.4.0 typing-extensions==4.13.2
             urllib3==2.2.3 werkzeug==3.0.6 wheel==0.45.1 wrapt==2.0.1 zipp==3.20.2
      "3.7": absl-py==2.1.0 cachetools==5.5.2 google-auth==2.45.0 grpcio==1.62.3 h5py==3.8.0 idna==3.10
             importlib-metadata==6.7.0 markdown==3.4.4 numpy==1.21.6 oauthlib==3.2.2 opt-einsum==3.3.0 packaging==24.0
             pyasn1==0.5.1 pyasn1-modules==0.3.0 requests==2.31.0 rsa==4.9.1 setuptools==68.0.0 termcolor==2.3.0
             typing-extensions==4.7.1 urllib3==2.0.7 werkzeug==2.2.3 wheel==0.42.0 wrapt==1.16.0 zipp==3.15.0
  "2.10":
    imported: absl-py astunparse certifi charset-normalizer flatbuffers gast h5py idna importlib-metadata keras numpy
              opt-einsum packaging protobuf requests setuptools six tensorboard termcolor typing-extensions urllib3
              wrapt zipp
    pythons:
      "3.10": absl-py==2.5.1 astunparse==1.6.3 certifi==2026.10.19.post1 cffi==2.1.1 charset-normalizer==3.5.3
              cryptography==51.0.1 flatbuffers==26.12.11 gast==0.4.0 google-auth==2.63.7 google-auth-oauthlib==0.4.6
              google-pasta==0.2.0 grpcio==1.86.1 h5py==3.16.0 idna==3.22 keras==2.10.0 keras-preprocessing==1.1.2
              libclang==18.1.1 markdown==3.10.3 markupsafe==3.0.4 numpy==1.26.4 oauthlib==4.0.1 opt-einsum==3.4.0
              packaging==26.4 protobuf==3.19.6 pyasn1==0.6.5 pyasn1-modules==0.4.2 pycparser==3.11 requests==2.34.2
              requests-oauthlib==2.0.0 setuptools==84.2.1 six==1.17.0 tensorboard==2.10.1 tensorboard-data-server==0.6.1
              tensorboard-plugin-wit==1.8.1 tensorflow-estimator==2.10.0 tensorflow-io-gcs-filesystem==0.37.1
              termcolor==3.3.0 typing-extensions==4.16.0 urllib3==2.8.1 werkzeug==3.1.9 wheel==0.48.0 wrapt==2.5.2
      "3.9": absl-py==2.3.1 cffi==2.0.0 google-auth==2.50.0 grpcio==1.80.1 h5py==3.14.0 idna==3.20
             importlib-metadata==8.7.1 markdown==3.9 packaging==26.3 pycparser==2.23 requests==2.32.5 setuptools==82.0.1
             termcolor==3.1.0 urllib3==2.6.3 zipp==3.23.1
      "3.8": cffi==1.17.1 cryptography==47.0.0 grpcio==1.70.0 h5py==3.11.0 idna==3.15 importlib-metadata==8.5.0
             markdown==3.7 markupsafe==2.1.5 numpy==1.24.4 oauthlib==3.3.1 packaging==26.2 requests==2.32.4
             setuptools==75.3.4 tensorflow-io-gcs-filesystem==0.34.0 termcolor==2.4.0 typing-extensions==4.13.2
             urllib3==2.2.3 werkzeug==3.0.6 wheel==0.45.1 wrapt==2.0.1 zipp==3.20.2
      "3.7": absl-py==2.1.0 cachetools==5.5.2 google-auth==2.45.0 grpcio==1.62.3 h5py==3.8.0 idna==3.10
             importlib-metadata==6.7.0 markdown==3.4.4 numpy==1.21.6 oauthlib==3.2.2 opt-einsum==3.3.0 packaging==24.0
             pyasn1==0.5.1 pyasn1-modules==0.3.0 requests==2.31.0 rsa==4.9.1 setuptools==68.0.0 termcolor==2.3.0
             typing-extensions==4.7.1 urllib3==2.0.7 werkzeug==2.2.3 wheel==0.42.0 wrapt==1.16.0 zipp==3.15.0
  "2.11":
    imported: absl-py astunparse certifi charset-normalizer flatbuffers gast h5py idna importlib-metadata keras numpy
              opt-einsum packaging protobuf requests setuptools six tensorboard termcolor typing-extensions urllib3
              wrapt zipp
    pythons:
      "3.10": absl-py==2.5.1 astunparse==1.6.3 certifi==2026.10.19.post1 cffi==2.1.1 charset-normalizer==3.5.3
              cryptography==51.0.1 flatbuffers==26.12.11 gast==0.4.0 google-auth==2.63.7 google-auth-oauthlib==0.4.6
              google-pasta==0.2.0 grpcio==1.86.1 h5py==3.16.0 idna==3.22 keras==2.11.0 libclang==18.1.1 markdown==3.10.3
              markupsafe==3.0.4 numpy==1.26.4 oauthlib==4.0.1 opt-einsum==3.4.0 packaging==26.4 protobuf==3.19.6
              pyasn1==0.6.5 pyasn1-modules==0.4.2 pycparser==3.11 requests==2.34.2 requests-oauthlib==2.0.0
              setuptools==84.2.1 six==1.17.0 tensorboard==2.11.2 tensorboard-data-server==0.6.1
              tensorboard-plugin-wit==1.8.1 tensorflow-estimator==2.11.0 tensorflow-io-gcs-filesystem==0.37.1
              termcolor==3.3.0 typing-extensions==4.16.0 urllib3==2.8.1 werkzeug==3.1.9 wheel==0.48.0 wrapt==2.5.2
      "3.9": absl-py==2.3.1 cffi==2.0.0 google-auth==2.50.0 grpcio==1.80.1 h5py==3.14.0 idna==3.20
             importlib-metadata==8.7.1 markdown==3.9 packaging==26.3 pycparser==2.23 requests==2.32.5 setuptools==82.0.1
             termcolor==3.1.0 urllib3==2.6.3 zipp==3.23.1
      "3.8": cffi==1.17.1 cryptography==47.0.0 grpcio==1.70.0 h5py==3.11.0 idna==3.15 importlib-metadata==8.5.0
             markdown==3.7 markupsafe==2.1.5 numpy==1.24.4 oauthlib==3.3.1 packaging==26.2 requests==2.32.4
             setuptools==75.3.4 tensorflow-io-gcs-filesystem==0.34.0 termcolor==2.4.0 typing-extensions==4.13.2
             urllib3==2.2.3 werkzeug==3.0.6 wheel==0.45.1 wrapt==2.0.1 zipp==3.20.2
  "2.12":
    imported: absl-py astunparse certifi charset-normalizer flatbuffers gast h5py idna importlib-metadata jax jaxlib
              keras ml-dtypes numpy opt-einsum packaging protobuf requests scipy setuptools six tensorboard termcolor
              typing-extensions urllib3 wrapt zipp
    pythons:
      "3.11": absl-py==2.5.1 astunparse==1.6.3 certifi==2026.10.19.post1 cffi==2.1.1 charset-normalizer==3.5.3
              cryptography==51.0.1 flatbuffers==26.12.11 gast==0.4.0 google-auth==2.63.7 google-auth-oauthlib==1.0.0
              google-pasta==0.2.0 grpcio==1.74.0 h5py==3.16.0 idna==3.22 jax==0.4.38 jaxlib==0.4.38 keras==2.12.0
              libclang==18.1.1 markdown==3.11.5 markupsafe==3.0.4 ml-dtypes==0.5.4 numpy==1.24.3 oauthlib==4.0.1
              opt-einsum==3.4.0 packaging==26.4 protobuf==4.25.9 pyasn1==0.6.5 pyasn1-modules==0.4.2 pycparser==3.12
              requests==2.34.2 requests-oauthlib==2.0.0 scipy==1.15.3 setuptools==84.2.1 six==1.17.0 tensorboard==2.12.3
              tensorboard-data-server==0.7.2 tensorflow-estimator==2.12.0 tensorflow-io-gcs-filesystem==0.37.1
              termcolor==3.4.0 typing-extensions==4.5.0 urllib3==2.8.1 werkzeug==3.1.9 wheel==0.48.0 wrapt==1.14.2
      "3.10": cryptography==45.0.7 markdown==3.10.3 pycparser==3.11 termcolor==3.3.0
      "3.9": absl-py==2.3.1 cffi==2.0.0 google-auth==2.50.0 h5py==3.14.0 idna==3.20 importlib-metadata==8.7.1
             jax==0.4.30 jaxlib==0.4.30 markdown==3.9 packaging==26.3 pycparser==2.23 requests==2.32.5 scipy==1.13.1
             setuptools==82.0.1 termcolor==3.1.0 urllib3==2.6.3 zipp==3.23.1
      "3.8": cffi==1.17.1 grpcio==1.70.0 h5py==3.11.0 idna==3.15 importlib-metadata==8.5.0 jax==0.4.13 markdown==3.7
             markupsafe==2.1.5 ml-dtypes==0.2.0 oauthlib==3.3.1 packaging==26.2 requests==2.32.4 scipy==1.10.1
             setuptools==75.3.4 tensorflow-io-gcs-filesystem==0.34.0 termcolor==2.4.0 urllib3==2.2.3 werkzeug==3.0.6
             wheel==0.45.1 zipp==3.20.2
  "2.13":
    imported: absl-py astunparse certifi charset-normalizer flatbuffers gast h5py idna importlib-metadata keras numpy
              opt-einsum packaging protobuf requests setuptools six tensorboard termcolor typing-extensions urllib3
              wrapt zipp
    pythons:
      "3.11": absl-py==2.5.1 astunparse==1.6.3 certifi==2026.10.19.post1 cffi==2.1.1 charset-normalizer==3.5.3
              cryptography==51.0.1 flatbuffers==26.12.11 gast==0.4.0 google-auth==2.63.7 google-auth-oauthlib==1.0.0
              google-pasta==0.2.0 grpcio==1.74.0 h5py==3.16.0 idna==3.22 keras==2.13.1 libclang==18.1.1 markdown==3.11.5
              markupsafe==3.0.4 numpy==1.24.3 oauthlib==4.0.1 opt-einsum==3.4.0 packaging==26.4 protobuf==4.25.9
              pyasn1==0.6.5 pyasn1-modules==0.4.2 pycparser==3.12 requests==2.34.2 requests-oauthlib==2.0.0
              setuptools==84.2.1 six==1.17.0 tensorboard==2.13.0 tensorboard-data-server==0.7.2
              tensorflow-estimator==2.13.0 tensorflow-io-gcs-filesystem==0.37.1 termcolor==3.4.0
              typing-extensions==4.5.0 urllib3==2.8.1 werkzeug==3.1.9 wheel==0.48.0 wrapt==2.5.2
      "3.10": cryptography==45.0.7 markdown==3.10.3 pycparser==3.11 termcolor==3.3.0
      "3.9": absl-py==2.3.1 cffi==2.0.0 google-auth==2.50.0 h5py==3.14.0 idna==3.20 importlib-metadata==8.7.1
             markdown==3.9 packaging==26.3 pycparser==2.23 requests==2.32.5 setuptools==82.0.1 termcolor==3.1.0
             urllib3==2.6.3 zipp==3.23.1
      "3.8": cffi==1.17.1 grpcio==1.70.0 h5py==3.11.0 idna==3.15 importlib-metadata==8.5.0 markdown==3.7
             markupsafe==2.1.5 oauthlib==3.3.1 packaging==26.2 requests==2.32.4 setuptools==75.3.4
             tensorflow-io-gcs-filesystem==0.34.0 termcolor==2.4.0 urllib3==2.2.3 werkzeug==3.0.6 wheel==0.45.1
             wrapt==2.0.1 zipp==3.20.2
  "2.14":
    imported: absl-py astunparse certifi charset-normalizer flatbuffers gast h5py idna importlib-metadata keras
              ml-dtypes numpy opt-einsum packaging protobuf requests setuptools six tensorboard termcolor
              typing-extensions urllib3 wrapt zipp
    pythons:
      "3.11": absl-py==2.5.1 astunparse==1.6.3 certifi==2026.10.19.post1 cffi==2.1.1 charset-normalizer==3.5.3
              cryptography==51.0.1 flatbuffers==26.12.11 gast==0.7.0 google-auth==2.63.7 google-auth-oauthlib==1.0.0
              google-pasta==0.2.0 grpcio==1.86.1 h5py==3.16.0 idna==3.22 keras==2.14.0 libclang==18.1.1 markdown==3.11.5
              markupsafe==3.0.4 ml-dtypes==0.2.0 numpy==1.26.4 oauthlib==4.0.1 opt-einsum==3.4.0 packaging==26.4
              protobuf==4.25.9 pyasn1==0.6.5 pyasn1-modules==0.4.2 pycparser==3.12 requests==2.34.2
              requests-oauthlib==2.0.0 setuptools==84.2.1 six==1.17.0 tensorboard==2.14.1 tensorboard-data-server==0.7.2
              tensorflow-estimator==2.14.0 tensorflow-io-gcs-filesystem==0.37.1 termcolor==3.4.0
              typing-extensions==4.16.0 urllib3==2.8.1 werkzeug==3.1.9 wheel==0.48.0 wrapt==1.14.2
      "3.10": markdown==3.10.3 pycparser==3.11 termcolor==3.3.0
      "3.9": absl-py==2.3.1 cffi==2.0.0 google-auth==2.50.0 grpcio==1.80.1 h5py==3.14.0 idna==3.20
             importlib-metadata==8.7.1 markdown==3.9 packaging==26.3 pycparser==2.23 requests==2.32.5 setuptools==82.0.1
             termcolor==3.1.0 urllib3==2.6.3 zipp==3.23.1
  "2.15":
    imported: absl-py astunparse certifi charset-normalizer flatbuffers gast h5py idna importlib-metadata keras
              ml-dtypes numpy opt-einsum packaging protobuf requests setuptools six tensorboard termcolor
              typing-extensions urllib3 wrapt zipp
    pythons:
      "3.11": absl-py==2.5.1 astunparse==1.6.3 certifi==2026.10.19.post1 cffi==2.1.1 charset-normalizer==3.5.3
              cryptography==51.0.1 flatbuffers==26.12.11 gast==0.7.0 google-auth==2.63.7 google-auth-oauthlib==1.6.0
              google-pasta==0.2.0 grpcio==1.86.1 h5py==3.16.0 idna==3.22 keras==2.15.0 libclang==18.1.1 markdown==3.11.5
              markupsafe==3.0.4 ml-dtypes==0.3.2 numpy==1.26.4 oauthlib==4.0.1 opt-einsum==3.4.0 packaging==26.4
              protobuf==4.25.9 pyasn1==0.6.5 pyasn1-modules==0.4.2 pycparser==3.12 requests==2.34.2
              requests-oauthlib==2.0.0 setuptools==84.2.1 six==1.17.0 tensorboard==2.15.2 tensorboard-data-server==0.7.2
              tensorflow-estimator==2.15.0 tensorflow-io-gcs-filesystem==0.37.1 termcolor==3.4.0
              typing-extensions==4.16.0 urllib3==2.8.1 werkzeug==3.1.9 wheel==0.48.0 wrapt==1.14.2
      "3.10": markdown==3.10.3 pycparser==3.11 termcolor==3.3.0
      "3.9": absl-py==2.3.1 cffi==2.0.0 google-auth==2.50.0 google-auth-oauthlib==1.3.1 grpcio==1.80.1 h5py==3.14.0
             idna==3.20 importlib-metadata==8.7.1 markdown==3.9 packaging==26.3 pycparser==2.23 requests==2.32.5
             setuptools==82.0.1 termcolor==3.1.0 urllib3==2.6.3 zipp==3.23.1
  "2.16":
    imported: absl-py astunparse certifi charset-normalizer flatbuffers gast h5py idna importlib-metadata keras
              ml-dtypes namex numpy opt-einsum optree packaging protobuf requests rich setuptools six termcolor
              typing-extensions urllib3 wrapt zipp
    pythons:
      "3.12": absl-py==2.5.1 astunparse==1.6.3 certifi==2026.10.19.post1 charset-normalizer==3.5.3 flatbuffers==26.12.11
              gast==0.7.0 google-pasta==0.2.0 grpcio==1.86.1 h5py==3.16.0 idna==3.22 keras==3.15.1 libclang==18.1.1
              markdown==3.11.5 markdown-it-py==4.4.0 markupsafe==3.0.4 mdurl==0.1.2 ml-dtypes==0.3.2 namex==0.1.0
              numpy==1.26.4 opt-einsum==3.4.0 optree==0.20.0 packaging==26.4 protobuf==4.25.9 pygments==2.21.1
              requests==2.34.2 rich==15.0.0 setuptools==84.2.1 six==1.17.0 tensorboard==2.16.2
              tensorboard-data-server==0.7.2 termcolor==3.4.0 typing-extensions==4.16.0 urllib3==2.8.1 werkzeug==3.1.9
              wheel==0.48.0 wrapt==2.5.2
      "3.11": tensorflow-io-gcs-filesystem==0.37.1
      "3.10": keras==3.12.4 markdown==3.10.3 termcolor==3.3.0
      "3.9": absl-py==2.3.1 grpcio==1.80.1 h5py==3.14.0 idna==3.20 importlib-metadata==8.7.1 keras==3.10.0 markdown==3.9
             markdown-it-py==3.0.0 packaging==26.3 requests==2.32.5 setuptools==82.0.1 termcolor==3.1.0 urllib3==2.6.3
             zipp==3.23.1
  "2.17":
    imported: absl-py astunparse certifi charset-normalizer flatbuffers gast h5py idna importlib-metadata keras
              ml-dtypes namex numpy opt-einsum optree packaging protobuf requests rich setuptools six termcolor
              typing-extensions urllib3 wrapt zipp
    pythons:
      "3.12": absl-py==2.5.1 astunparse==1.6.3 certifi==2026.10.19.post1 charset-normalizer==3.5.3 flatbuffers==26.12.11
              gast==0.7.0 google-pasta==0.2.0 grpcio==1.86.1 h5py==3.16.0 idna==3.22 keras==3.15.1 libclang==18.1.1
              markdown==3.11.5 markdown-it-py==4.4.0 markupsafe==3.0.4 mdurl==0.1.2 ml-dtypes==0.4.1 namex==0.1.0
              numpy==1.26.4 opt-einsum==3.4.0 optree==0.20.0 packaging==26.4 protobuf==4.25.9 pygments==2.21.1
              requests==2.34.2 rich==15.0.0 setuptools==84.2.1 six==1.17.0 tensorboard==2.17.1
              tensorboard-data-server==0.7.2 termcolor==3.4.0 typing-extensions==4.16.0 urllib3==2.8.1 werkzeug==3.1.9
              wheel==0.48.0 wrapt==2.5.2
      "3.11": tensorflow-io-gcs-filesystem==0.37.1
      "3.10": keras==3.12.4 markdown==3.10.3 termcolor==3.3.0
      "3.9": absl-py==2.3.1 grpcio==1.80.1 h5py==3.14.0 idna==3.20 importlib-metadata==8.7.1 keras==3.10.0 markdown==3.9
             markdown-it-py==3.0.0 packaging==26.3 requests==2.32.5 setuptools==82.0.1 termcolor==3.1.0 urllib3==2.6.3
             zipp==3.23.1
  "2.18":
    imported: absl-py astunparse certifi charset-normalizer flatbuffers gast h5py idna importlib-metadata keras
              ml-dtypes namex numpy opt-einsum optree packaging protobuf requests rich setuptools six termcolor
              typing-extensions urllib3 wrapt zipp
    pythons:
      "3.12": absl-py==2.5.1 astunparse==1.6.3 certifi==2026.10.19.post1 charset-normalizer==3.5.3 flatbuffers==26.12.11
              gast==0.7.0 google-pasta==0.2.0 grpcio==1.86.1 h5py==3.16.0 idna==3.22 keras==3.16.0 libclang==18.1.1
              markdown==3.11.5 markdown-it-py==4.4.0 markupsafe==3.0.4 mdurl==0.1.2 ml-dtypes==0.7.0 namex==0.1.0
              numpy==2.0.2 opt-einsum==3.4.0 optree==0.20.0 packaging==26.4 protobuf==5.29.6 pygments==2.21.1
              requests==2.34.2 rich==15.0.0 setuptools==84.2.1 six==1.17.0 tensorboard==2.18.0
              tensorboard-data-server==0.7.2 termcolor==3.4.0 typing-extensions==4.16.0 urllib3==2.8.1 werkzeug==3.1.9
              wheel==0.48.0 wrapt==2.5.2
      "3.11": tensorflow-io-gcs-filesystem==0.37.1
      "3.10": keras==3.12.4 markdown==3.10.3 termcolor==3.3.0
      "3.9": absl-py==2.3.1 grpcio==1.80.1 h5py==3.14.0 idna==3.20 importlib-metadata==8.7.1 keras==3.10.0 markdown==3.9
             markdown-it-py==3.0.0 ml-dtypes==0.5.4 packaging==26.3 requests==2.32.5 setuptools==82.0.1 termcolor==3.1.0
             urllib3==2.6.3 zipp==3.23.1
  "2.19":
    imported: absl-py astunparse certifi charset-normalizer flatbuffers gast h5py idna keras ml-dtypes namex numpy
              opt-einsum optree packaging protobuf requests rich setuptools six termcolor typing-extensions urllib3
              wrapt
    pythons:
      "3.12": absl-py==2.5.1 astunparse==1.6.3 certifi==2026.10.19.post1 charset-normalizer==3.5.3 flatbuffers==26.12.11
              gast==0.7.0 google-pasta==0.2.0 grpcio==1.86.1 h5py==3.16.0 idna==3.22 keras==3.16.0 libclang==18.1.1
              markdown==3.11.5 markdown-it-py==4.4.0 markupsafe==3.0.4 mdurl==0.1.2 ml-dtypes==0.7.0 namex==0.1.0
              numpy==2.1.3 opt-einsum==3.4.0 optree==0.20.0 packaging==26.4 protobuf==5.29.6 pygments==2.21.1
              requests==2.34.2 rich==15.0.0 setuptools==84.2.1 six==1.17.0 tensorboard==2.19.0
              tensorboard-data-server==0.7.2 termcolor==3.4.0 typing-extensions==4.16.0 urllib3==2.8.1 werkzeug==3.1.9
              wheel==0.48.0 wrapt==2.5.2
      "3.11": tensorflow-io-gcs-filesystem==0.37.1
      "3.10": keras==3.12.4 markdown==3.10.3 termcolor==3.3.0
      "3.9": absl-py==2.3.1 grpcio==1.80.1 h5py==3.14.0 idna==3.20 importlib-metadata==8.7.1 keras==3.10.0 markdown==3.9
             markdown-it-py==3.0.0 ml-dtypes==0.5.4 numpy==2.0.2 packaging==26.3 requests==2.32.5 setuptools==82.0.1
             termcolor==3.1.0 urllib3==2.6.3 zipp==3.23.1
  "2.20":
    imported: absl-py astunparse certifi charset-normalizer flatbuffers gast h5py idna keras ml-dtypes namex numpy
              opt-einsum optree packaging pillow protobuf requests rich setuptools six termcolor typing-extensions
              urllib3 wrapt
    pythons:
      "3.13": absl-py==2.5.1 astunparse==1.6.3 certifi==2026.10.19.post1 charset-normalizer==3.5.3 flatbuffers==26.12.11
              gast==0.7.0 google-pasta==0.2.0 grpcio==1.86.1 h5py==3.16.0 idna==3.22 keras==3.16.0 libclang==18.1.1
              markdown==3.11.5 markdown-it-py==4.4.0 markupsafe==3.0.4 mdurl==0.1.2 ml-dtypes==0.7.0 namex==0.1.0
              numpy==2.5.5 nvidia-cublas-cu12==12.9.3.13 nvidia-cuda-cupti-cu12==12.9.79 nvidia-cuda-nvcc-cu12==12.9.86
              nvidia-cuda-nvrtc-cu12==12.9.86 nvidia-cuda-runtime-cu12==12.9.79 nvidia-cudnn-cu12==9.29.0.40
              nvidia-cufft-cu12==11.4.1.4 nvidia-curand-cu12==10.3.10.19 nvidia-cusolver-cu12==11.7.5.82
              nvidia-cusparse-cu12==12.5.10.65 nvidia-nccl-cu12==2.32.7 nvidia-nvjitlink-cu12==12.9.86 opt-einsum==3.4.0
              optree==0.20.0 packaging==26.4 pillow==13.0.0 protobuf==7.37.1 pygments==2.21.1 requests==2.34.2
              rich==15.0.0 setuptools==84.2.1 six==1.17.0 tensorboard==2.20.0 tensorboard-data-server==0.7.2
              termcolor==3.4.0 typing-extensions==4.16.0 urllib3==2.8.1 werkzeug==3.1.9 wheel==0.48.0 wrapt==2.5.2
      "3.12": ""
      "3.11": numpy==2.4.6
      "3.10": keras==3.12.4 markdown==3.10.3 numpy==2.2.6 pillow==12.3.0 termcolor==3.3.0
      "3.9": absl-py==2.3.1 grpcio==1.80.1 h5py==3.14.0 idna==3.20 importlib-metadata==8.7.1 keras==3.10.0 markdown==3.9
             markdown-it-py==3.0.0 ml-dtypes==0.5.4 numpy==2.0.2 packaging==26.3 pillow==11.3.0 protobuf==6.33.6
             requests==2.32.5 setuptools==82.0.1 termcolor==3.1.0 urllib3==2.6.3 zipp==3.23.1
  "2.21":
    imported: absl-py astunparse certifi charset-normalizer flatbuffers gast h5py idna keras ml-dtypes namex numpy
              opt-einsum optree packaging protobuf requests rich setuptools six termcolor typing-extensions urllib3
              wrapt
    pythons:
      "3.13": absl-py==2.5.1 astunparse==1.6.3 certifi==2026.10.19.post1 charset-normalizer==3.5.3 flatbuffers==26.12.11
              gast==0.7.0 google-pasta==0.2.0 grpcio==1.86.1 h5py==3.14.0 idna==3.22 keras==3.16.0 libclang==18.1.1
              markdown-it-py==4.4.0 mdurl==0.1.2 ml-dtypes==0.7.0 namex==0.1.0 numpy==2.5.5
              nvidia-cublas-cu12==12.9.3.13 nvidia-cuda-cupti-cu12==12.9.79 nvidia-cuda-nvcc-cu12==12.9.86
              nvidia-cuda-nvrtc-cu12==12.9.86 nvidia-cuda-runtime-cu12==12.9.79 nvidia-cudnn-cu12==9.29.0.40
              nvidia-cufft-cu12==11.4.1.4 nvidia-curand-cu12==10.3.10.19 nvidia-cusolver-cu12==11.7.5.82
              nvidia-cusparse-cu12==12.5.10.65 nvidia-nccl-cu12==2.32.7 nvidia-nvjitlink-cu12==12.9.86 opt-einsum==3.4.0
              optree==0.20.0 packaging==26.4 protobuf==7.37.1 pygments==2.21.1 requests==2.34.2 rich==15.0.0
              setuptools==84.2.1 six==1.17.0 termcolor==3.4.0 typing-extensions==4.16.0 urllib3==2.8.1 wheel==0.48.0
              wrapt==2.5.2
      "3.12": ""
      "3.11": numpy==2.4.6
      "3.10": keras==3.12.4 numpy==2.2.6 termcolor==3.3.0
  "2.22":
    imported: absl-py certifi charset-normalizer flatbuffers gast h5py idna keras ml-dtypes namex numpy opt-einsum
              optree packaging protobuf requests rich six termcolor typing-extensions urllib3 wrapt
    pythons:
      "3.14": absl-py==2.5.1 astunparse==1.6.3 certifi==2026.10.19.post1 charset-normalizer==3.5.3 flatbuffers==26.12.11
              gast==0.7.0 google-pasta==0.2.0 grpcio==1.86.1 h5py==3.15.1 idna==3.22 keras==3.16.0 libclang==18.1.1
              markdown-it-py==4.4.0 mdurl==0.1.2 ml-dtypes==0.7.0 namex==0.1.0 numpy==2.5.5
              nvidia-cublas-cu12==12.9.3.13 nvidia-cuda-cccl-cu12==12.9.27 nvidia-cuda-cupti-cu12==12.9.79
              nvidia-cuda-nvcc-cu12==12.9.86 nvidia-cuda-nvrtc-cu12==12.9.86 nvidia-cuda-runtime-cu12==12.9.79
              nvidia-cudnn-cu12==9.29.0.40 nvidia-cufft-cu12==11.4.1.4 nvidia-curand-cu12==10.3.10.19
              nvidia-cusolver-cu12==11.7.5.82 nvidia-cusparse-cu12==12.5.10.65 nvidia-nccl-cu12==2.32.7
              nvidia-nvjitlink-cu12==12.9.86 nvidia-nvshmem-cu12==3.9.1 opt-einsum==3.4.0 optree==0.20.0 packaging==26.4
              protobuf==7.37.1 pygments==2.21.1 requests==2.34.2 rich==15.0.0 six==1.17.0 termcolor==3.4.0
              typing-extensions==4.16.0 urllib3==2.8.1 wheel==0.48.0 wrapt==2.5.2
      "3.13": h5py==3.14.0
      "3.12": ""
      "3.11": numpy==2.4.6
      "3.10": keras==3.12.4 numpy==2.2.6 termcolor==3.3.0
