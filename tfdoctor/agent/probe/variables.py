"""The environment variables that matter. Each is named, since a prefix could match a secret."""

import os
import sys
from typing import Dict, Optional

from ..shared.common import read

ALLOWED = """
    PATH PYTHONPATH PYTHONNOUSERSITE LD_LIBRARY_PATH LD_PRELOAD VIRTUAL_ENV LOADEDMODULES
    CONDA_PREFIX CONDA_DEFAULT_ENV CONDA_OVERRIDE_CUDA WSL_DISTRO_NAME
    CUDA_VISIBLE_DEVICES CUDA_VISIBLE_DEVICE CUDA_DEVICE_ORDER CUDA_HOME CUDA_PATH CUDA_ROOT
    CUDA_FORCE_PTX_JIT CUDA_LAUNCH_BLOCKING CUDA_CACHE_DISABLE CUDNN_PATH
    NVIDIA_VISIBLE_DEVICES NVIDIA_DRIVER_CAPABILITIES NCCL_SHM_DISABLE NCCL_IB_DISABLE
    XLA_FLAGS TF_XLA_FLAGS TF_FORCE_GPU_ALLOW_GROWTH TF_GPU_ALLOCATOR TF_GPU_HOST_MEM_LIMIT_IN_MB
    TF_MIN_GPU_MULTIPROCESSOR_COUNT TF_ENABLE_ONEDNN_OPTS TF_DISABLE_MKL TF_MKL_ALLOC_MAX_BYTES
    TF_USE_LEGACY_KERAS TF_DETERMINISTIC_OPS TF_CUDNN_DETERMINISTIC TF_CPP_MIN_LOG_LEVEL
    TF_NUM_INTRAOP_THREADS TF_NUM_INTEROP_THREADS KERAS_BACKEND
    PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION SETUPTOOLS_USE_DISTUTILS
    OMP_NUM_THREADS OMP_THREAD_LIMIT MKL_NUM_THREADS OPENBLAS_NUM_THREADS
    KMP_AFFINITY KMP_BLOCKTIME KMP_DUPLICATE_LIB_OK
    SLURM_JOB_ID SLURM_JOB_PARTITION SLURMD_NODENAME SLURM_CPUS_PER_TASK SLURM_CPUS_ON_NODE
    SLURM_JOB_GPUS SLURM_STEP_GPUS SLURM_GPUS_ON_NODE PBS_JOBID LSB_JOBID
""".split()  # noqa: SIM905
READ_AT_START = ("LD_LIBRARY_PATH", "LD_PRELOAD")


def record() -> Dict[str, str]:
    values = {name: os.environ[name] for name in ALLOWED if name in os.environ}
    started_with = at_start()
    if started_with is not None:  # the loader never sees what a sitecustomize sets later
        values = {name: value for name, value in values.items() if name not in READ_AT_START}
        values.update(started_with)
    return values


def at_start() -> Optional[Dict[str, str]]:
    """The loader's variables as this process was given them. None is unknown."""
    block = read("/proc/self/environ", 1 << 24) if sys.platform.startswith("linux") else None
    if not block or "=" not in block:  # setproctitle writes over it
        return None
    pairs = (entry.partition("=") for entry in block.split("\0"))
    return {name: value for name, _, value in pairs if name in READ_AT_START}
