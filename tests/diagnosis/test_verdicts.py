"""Real TensorFlow on a simulated driver: the prediction must be what TensorFlow then does."""

import shutil
from dataclasses import replace

import pytest

from tests.support.cli import faults
from tests.support.cuda_wheels import compile_library, cuda_library, cuda_wheel
from tests.support.environments import NEWEST, OWN_PYTHON, tried_versions
from tests.support.hosts import A100, LAPTOP, SERVER, V100, Gpu, Host
from tests.support.patients import verdict_of

BROKEN, NO_GPU, ONE_GPU, TWO_GPUS = (False, 0), (True, 0), (True, 1), (True, 2)


def assert_diagnosis(patient, outcome, *causes):
    report = patient.check("--quick")
    assert faults(report) == list(causes)
    assert verdict_of(report) == outcome
    assert patient.ask_tensorflow() == outcome
    return report["findings"][0] if causes else None


HOSTS = {
    "healthy": (SERVER, TWO_GPUS),
    "no card": (LAPTOP, NO_GPU),
    "older driver of the same CUDA": (Host((A100,), "525.60.13", 12000), ONE_GPU),
    "no driver": (Host((A100,), None), NO_GPU, "driver-not-loaded"),
    "driver too old": (Host((A100,), "470.256.02", 11040), ONE_GPU, "driver-too-old"),
    "updated without a reboot": (
        Host((A100,), kernel_module="570.86.15", cuda_init_error=803, nvml_init_error=18),
        NO_GPU,
        "driver-library-mismatch",
    ),
    "no NVML": (replace(SERVER, has_nvml=False), NO_GPU, "driver-library-not-visible"),
    "a display card beside a real one": (
        Host((A100, Gpu("NVIDIA T400", (7, 5), 2048, multiprocessors=6))),
        ONE_GPU,
    ),
    "cuDNN without kernels for the card": (Host((V100,)), ONE_GPU, "gpu-too-old"),
    "WSL2 pins little": (
        Host((A100,), "551.86", 12040, wsl=True, pinned_limit_mib=512),
        ONE_GPU,
        "pinned-memory-limited",
    ),
}


@pytest.mark.parametrize("name", HOSTS)
def test_hosts(patient, name):
    patient.host, outcome, *causes = HOSTS[name]
    assert_diagnosis(patient, outcome, *causes)


@pytest.mark.parametrize(
    ("value", "outcome", "causes"),
    [("1", ONE_GPU, []), ("", NO_GPU, ["gpu-hidden-by-env"]), ("7", NO_GPU, ["gpu-hidden-by-env"])],
)
def test_visible_devices(patient, value, outcome, causes):
    patient.variables["CUDA_VISIBLE_DEVICES"] = value
    assert_diagnosis(patient, outcome, *causes)


def test_a_missing_library_is_named(patient):
    patient.uninstall("nvidia-cufft-cu12")
    assert "libcufft.so.11" in assert_diagnosis(patient, NO_GPU, "cuda-library-missing")["summary"]


def test_curand_is_not_needed(patient):
    patient.uninstall("nvidia-curand-cu12")
    assert_diagnosis(patient, TWO_GPUS)


def test_a_library_off_the_search_path_is_located(patient):
    elsewhere = patient.site / "nvidia" / "elsewhere"
    (patient.site / "nvidia" / "cusolver").rename(elsewhere)
    found = assert_diagnosis(patient, NO_GPU, "cuda-library-unreachable")
    assert f"found: {elsewhere}/lib/libcusolver.so.11" in found["evidence"]


def test_a_library_that_kills_its_loader_is_named(patient):
    patient.overwrite("nvidia/cufft/lib/libcufft.so.11", lambda data: data[:5000])
    found = assert_diagnosis(patient, NO_GPU, "cuda-library-broken")
    assert "is truncated" in found["evidence"][0]


def test_junk_on_the_library_path_has_no_fallback(patient, tmp_path):
    (tmp_path / "libcublas.so.12").write_text("not a library")
    patient.variables["LD_LIBRARY_PATH"] = str(tmp_path)
    found = assert_diagnosis(patient, NO_GPU, "cuda-library-broken")
    assert found["remedies"][0]["drop"] == [str(tmp_path)]


def test_a_dangling_link_on_the_library_path_is_passed_over(patient, tmp_path):
    (tmp_path / "libcublas.so.12").symlink_to("gone")
    patient.variables["LD_LIBRARY_PATH"] = str(tmp_path)
    assert_diagnosis(patient, TWO_GPUS)


def test_a_modules_old_cudnn_hides_the_wheels(patient, tmp_path):
    library = cuda_library(tmp_path / "cudnn/9.1.0/lib/libcudnn.so.9", "9.1.0")
    for part in (patient.site / "nvidia/cudnn/lib").glob("libcudnn_*"):
        shutil.copy(part, library.parent)
    patient.variables |= {"LD_LIBRARY_PATH": str(library.parent), "LOADEDMODULES": "cudnn/9.1.0"}
    found = assert_diagnosis(patient, TWO_GPUS, "cudnn-version-mismatch")
    assert found["evidence"][0] == f"loaded: {library}, from module cudnn/9.1.0"


def test_a_wheel_for_another_cuda_overwrote_ours(patient, tmp_path):
    patient.install(cuda_wheel(tmp_path, "cusolver", "11.4.1", cuda=11))
    found = assert_diagnosis(patient, TWO_GPUS, "dependency-conflict")
    assert "loads a cuSOLVER for CUDA 11" in found["summary"]


def test_the_toolkits_stub_hides_the_driver(patient, tmp_path):
    stub = compile_library(tmp_path / "stubs/libcuda.so.1", "int cuInit(void) { return 34; }")
    patient.variables["LD_LIBRARY_PATH"] = str(stub.parent)
    assert_diagnosis(patient, NO_GPU, "stub-libcuda")


@pytest.mark.parametrize(
    ("requirement", "cause"),
    [
        ("protobuf==3.20.3", "protobuf-version-mismatch"),
        ("typing-extensions==3.10.0.2", "dependency-conflict"),
    ],
)
def test_a_dependency_that_is_too_old(patient, requirement, cause):
    patient.install(requirement)
    assert_diagnosis(patient, BROKEN, cause)


def test_a_dependency_that_is_gone(patient):
    patient.uninstall("absl-py")
    assert_diagnosis(patient, BROKEN, "dependency-conflict")


def test_a_script_named_tensorflow(patient):
    (patient.prefix / "tensorflow.py").touch()
    assert_diagnosis(patient, BROKEN, "tensorflow-shadowed")


def test_an_install_without_its_main_library(patient):
    (patient.site / "tensorflow/libtensorflow_cc.so.2").unlink()
    assert_diagnosis(patient, BROKEN, "install-corrupted")


@pytest.mark.parametrize(
    ("name", "value", "outcome"),
    [
        ("TF_XLA_FLAGS", "--tf_xla_no_such_flag", NO_GPU),
        ("TF_XLA_FLAGS", "--tf_xla_auto_jit=true", NO_GPU),
        ("KERAS_BACKEND", "tf", BROKEN),
        pytest.param("KERAS_BACKEND", "jax", TWO_GPUS, marks=pytest.mark.heavy),
    ],
)
def test_a_variable_that_tensorflow_dies_of(patient, name, value, outcome):
    patient.variables[name] = value
    assert_diagnosis(patient, outcome, "environment-variable-invalid")


def test_a_numpy_that_lacks_its_own_library(patient):
    next(patient.site.glob("numpy.libs/*openblas*")).unlink()
    assert_diagnosis(patient, BROKEN, "dependency-conflict")


def test_a_script_named_numpy(patient, tmp_path):
    (tmp_path / "numpy.py").touch()
    patient.variables["PYTHONPATH"] = str(tmp_path)
    assert_diagnosis(patient, BROKEN, "dependency-conflict")


def test_a_trailing_colon_lets_in_the_working_folder(patient):
    (patient.prefix / "libcufft.so.11").touch()
    patient.variables["LD_LIBRARY_PATH"] = "/nowhere:"
    assert assert_diagnosis(patient, NO_GPU, "cuda-library-broken")["remedies"][0]["drop"] == [""]


def test_an_old_libstdcxx_is_the_one_cause(patient, tmp_path):
    compile_library(tmp_path / "libstdc++.so.6", "int a;", "-Wl,--default-symver")
    patient.variables["LD_LIBRARY_PATH"] = str(tmp_path)
    assert_diagnosis(patient, BROKEN, "libstdcxx-too-old")


def test_a_stray_cudnn_without_its_parts_is_to_blame(patient, tmp_path):
    cuda_library(tmp_path / "libcudnn.so.9", "9.99.0")
    patient.variables["LD_LIBRARY_PATH"] = str(tmp_path)
    (found,) = patient.check("--quick")["findings"]
    assert (found["id"], found["remedies"][0]["drop"]) == ("cuda-library-broken", [str(tmp_path)])


def test_an_empty_libdevice_is_none(patient):
    patient.overwrite("nvidia/cuda_nvcc/nvvm/libdevice/libdevice.10.bc", b"")
    assert faults(patient.check("--quick")) == ["libdevice-missing"]


@pytest.mark.parametrize("fault", ["hangs", "crashes"])
def test_a_dead_driver_costs_only_its_own_facts(patient, fault):
    patient.host = replace(SERVER, **{fault: True})
    report = patient.check("--quick", "--timeout", "8")
    assert faults(report) == ["driver-unresponsive"]
    cudnn = tried_versions(NEWEST, OWN_PYTHON)["nvidia-cudnn-cu12"].rpartition(".")[0]
    assert {"name": "cuDNN", "value": f"{cudnn}, pip (nvidia-cudnn-cu12)"} in report["facts"]
