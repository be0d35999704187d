from tests.logs.samples import CUDNN, CUDNN_SUMMARY, faults, ids
from tfdoctor.logs import explain_text

NO_DRIVER = "kernel driver does not appear to be running on this host (laptop)\n"
NO_LIBRARIES = "Cannot dlopen some GPU libraries.\n"
OLD_PROTOBUF = "ImportError: cannot import name 'builder' from 'google.protobuf.internal'\n"


def first(log):
    return explain_text(log)[0]


def test_what_ended_the_program_comes_before_what_only_cost_the_gpu():
    assert faults(NO_DRIVER + OLD_PROTOBUF) == ["protobuf-version-mismatch", "driver-not-loaded"]
    found = explain_text(NO_LIBRARIES + OLD_PROTOBUF)
    assert [(finding.id, finding.effect) for finding in found] == [
        ("protobuf-version-mismatch", "import-fails"),
        ("cuda-library-missing", "no-gpus"),
    ]


def test_of_two_unrelated_exceptions_the_final_one_comes_first():
    numpy = "AttributeError: _ARRAY_API not found\n"
    assert faults(numpy + OLD_PROTOBUF) == ["protobuf-version-mismatch", "numpy-abi-mismatch"]
    assert faults(numpy + OLD_PROTOBUF + numpy)[0] == "numpy-abi-mismatch"


def test_a_consequence_is_quoted_under_its_cause():
    (found,) = explain_text(CUDNN + "DNN library initialization failed.\n")
    assert found.summary == CUDNN_SUMMARY
    assert found.evidence == (f"log: {CUDNN.strip()}", "log: DNN library initialization failed.")


def test_a_warning_becomes_an_error_once_the_program_dies_of_it():
    assert first(NO_DRIVER).severity == "warning"
    found = first(
        NO_DRIVER + "x was explicitly assigned to /device:GPU:0 but available devices are"
    )
    assert (found.id, found.severity) == ("driver-not-loaded", "error")


def test_a_guess_names_its_rivals_and_the_command_that_settles_it():
    doubt = first("Illegal instruction (core dumped)").evidence[-1]
    assert "does not rule out x86-build-on-arm" in doubt
    assert "tfdoctor check" in doubt


def test_harmless_lines_come_last():
    assert ids("oneDNN custom operations are on.\n" + CUDNN)[-1] == "onednn-notice"


def test_early_cudnn_versions_are_decoded():
    log = "Loaded runtime CuDNN library: 7201 (compatibility version 7200) but source was"
    assert "cuDNN 7.2.1 loads" in first(log + " compiled with 6021 (compatibility").summary


def test_every_missing_library_is_named_with_the_dependency_at_fault():
    line = "Could not load dynamic library '{}'; dlerror: {}: cannot open shared object file\n"
    found = first(
        line.format("libcudnn.so.8", "libcudnn.so.8")
        + line.format("libcusparse.so.12", "libnvJitLink.so.12")
    )
    assert found.summary == "TensorFlow cannot load libcudnn.so.8 and libcusparse.so.12"
    assert found.evidence[-1] == "missing: the loader cannot find libnvJitLink.so.12"


def test_a_number_does_not_run_on_into_the_next_line():
    found = first("could not allocate pinned host memory of size: 1073741824\n12/50 [==>...]")
    assert "refused: a block of 1 GiB" in found.evidence


def test_a_value_survives_a_wrap_in_its_middle():
    assert first(CUDNN.replace("8.2.1", "8.\n> 2.1")).summary == CUDNN_SUMMARY


def test_a_quote_is_short_and_inert():
    noise = "\x07\x1b]0;title\x07\x1b[2J\x9b\u202e" + "word " * 500
    (line,) = first(noise + "libgomp: Thread creation failed\x1b \x9b" + noise).evidence
    assert line.isprintable()
    assert len(line) < 320
    assert "Thread creation failed" in line


def test_a_failed_compilation_is_blamed_on_libdevice_although_ptxas_is_absent_too():
    log = "Can't find libdevice directory\nCouldn't invoke ptxas --version\nJIT compilation failed."
    assert [(found.id, found.severity) for found in explain_text(log)] == [
        ("libdevice-missing", "error"),
        ("ptxas-missing", "warning"),
    ]


def test_messages_that_only_a_carriage_return_parts_are_both_quoted():
    log = CUDNN + "DNN library initialization failed.\n"
    assert first(log.replace("\n", "\r")).evidence == first(log).evidence
